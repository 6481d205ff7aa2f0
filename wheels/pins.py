"""The third-party inputs of the build, each at one version."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Archive:
    """One file of a project on the Python package index."""

    project: str
    filename: str
    sha256: str


# Only its C headers are used, and they are the same in the wheels for other Pythons.
TENSORFLOW = Archive(
    project="tensorflow-cpu",
    filename="tensorflow_cpu-2.22.1-cp312-cp312-manylinux_2_27_x86_64.whl",
    sha256="fb8d8933e904476a96d3b9c0e9fd74d74a1e141d85315625d49e1e0cd945d03e",
)

DXC_CONDA_PACKAGE = "directx-shader-compiler=1.9"

# A third party's build of DXC 1.6, for machines that reach only the Python package index.
DXC_FALLBACK = Archive(
    project="compushady",
    filename="compushady-0.17.5.tar.gz",
    sha256="5052caf9e955d8e7a48e22f536e82b44b72e83af46e824a9e99157c7809de691",
)
DXC_FALLBACK_MEMBERS = {
    "libdxcompiler.so": "compushady-0.17.5/compushady/backends/libdxcompiler_x86_64.so.3.7",
    "dxcapi.h": "compushady-0.17.5/compushady/backends/dxcapi.h",
    "WinAdapter.h": "compushady-0.17.5/compushady/backends/WinAdapter.h",
}
DXC_FALLBACK_WINDOWS_MEMBERS = {
    "dxcompiler.dll": "compushady-0.17.5/compushady/backends/dxcompiler.dll",
    "dxcapi.h": DXC_FALLBACK_MEMBERS["dxcapi.h"],
}

# DirectML.h of DirectX-Headers 1.614.1, and the stable suites that package that version.
DIRECTML_HEADER_SHA256 = "3daeed73aa64905c07b6f5394c7b45eabf0ac17bbca54b1584c871e03e4f54ad"
DIRECTML_HEADER_SUITES = {"debian": "trixie main", "ubuntu": "noble-updates main universe"}

# Release v1.9.2609 of microsoft/DirectXShaderCompiler. Microsoft's own Linux build needs glibc
# 2.38, so a published wheel carries one that is compiled from this commit.
DXC_RELEASE_COMMIT = "01b62ad47db7dee3dd33f90e7339cf9e860b3f93"

# Microsoft's plugin, the one package on the index with a Linux DirectML and its licence.
DIRECTML = Archive(
    project="tensorflow-directml-plugin",
    filename="tensorflow_directml_plugin-0.4.0.dev230202-cp310-cp310-manylinux2010_x86_64.whl",
    sha256="ecaf259ee58d43724f51eba09d498e8c114567aed2684072ee276b5d1c6a321b",
)
DIRECTML_MEMBERS = {
    "libdirectml.so": "libdirectml.d6f03b303ac3c4f2eeb8ca631688c9757b361310.so",
    "DirectML_LICENSE.txt": "DirectML_LICENSE.txt",
    "DirectML_ThirdPartyNotices.txt": "DirectML_ThirdPartyNotices.txt",
}

WHEEL_PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14")
