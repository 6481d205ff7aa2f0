"""Assembles base images from Debian and conda-forge packages, where no image registry answers.

It needs root, debootstrap and micromamba. The images trust this machine's certificates.
"""

from __future__ import annotations

import argparse
import shutil
import ssl
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pins
from apt_mirror import system_mirror
from build_cache import say

TOOLCHAIN = "/opt/toolchain"
CERTIFICATES = "/etc/ssl/host-certificates.crt"
PYTHON_VERSION = sysconfig.get_python_version()
PYTHON_IMAGE = f"python{PYTHON_VERSION}"


def bootstrap(root: Path, suite: str, packages: Sequence[str] = ()) -> None:
    include = [f"--include={','.join(packages)}"] if packages else []
    command = ["debootstrap", "--variant=minbase", *include, suite, str(root), system_mirror()]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    for package in root.glob("var/cache/apt/archives/*.deb"):
        package.unlink()
    (root / "etc/ssl").mkdir(exist_ok=True)
    shutil.copyfile(ssl.get_default_verify_paths().cafile, f"{root}{CERTIFICATES}")
    (root / "etc/pip.conf").write_text(f"[global]\ncert = {CERTIFICATES}\n")


def install_from_conda_forge(root: Path, prefix: str, *packages: str) -> None:
    create = ["micromamba", "create", "--yes", "--quiet", "--no-pyc", "--override-channels"]
    create += ["--channel=conda-forge", f"--prefix={root}{prefix}", f"--relocate-prefix={prefix}"]
    subprocess.run([*create, *packages], check=True)


def fill_manylinux(root: Path) -> list[str]:
    """Debian 11, whose glibc is 2.31, with a compiler and Pythons where PyPA's image has them."""
    bootstrap(root, "bullseye")
    install_from_conda_forge(root, TOOLCHAIN, "gxx=12", "binutils", "sysroot_linux-64=2.28")
    for version in pins.WHEEL_PYTHONS:
        tag = "cp" + version.replace(".", "")
        install_from_conda_forge(root, f"/opt/python/{tag}-{tag}", f"python={version}", "pip")
    return [
        f"ENV PATH={TOOLCHAIN}/bin:/usr/bin:/bin",
        # PyPA's compiler links the parts of libstdc++ that old systems lack statically by itself.
        'ENV LDFLAGS="-static-libstdc++ -Wl,--exclude-libs,ALL"',
    ]


def fill_oldest(root: Path) -> list[str]:
    """The oldest system that the wheels serve, with Python and lavapipe but no compiler."""
    bootstrap(root, "bullseye", ["python3-venv", "libvulkan1"])
    install_from_conda_forge(root, "/opt/lavapipe", "mesa-lavapipe")
    (driver,) = root.glob("opt/lavapipe/share/vulkan/icd.d/lvp_icd*.json")
    return [f"ENV VK_ICD_FILENAMES=/{driver.relative_to(root)}"]


def fill_python(root: Path) -> list[str]:
    """Stands in for the python:X.Y-slim that matches this interpreter."""
    bootstrap(root, "bookworm")
    install_from_conda_forge(root, "/opt/python", f"python={PYTHON_VERSION}")
    return ["ENV PATH=/opt/python/bin:/usr/sbin:/usr/bin:/sbin:/bin"]


IMAGES = {"manylinux": fill_manylinux, "oldest": fill_oldest, PYTHON_IMAGE: fill_python}


def ensure(kind: str, engine: str) -> str:
    """Returns the image's name. Remove the image to have it assembled again."""
    name = f"localhost/tfdml-base-{kind}"
    inspect = subprocess.run([engine, "image", "inspect", name], capture_output=True, check=False)
    if inspect.returncode == 0:
        return name
    say(f"Assembling {name}")
    with tempfile.TemporaryDirectory() as scratch:
        root, archive = Path(scratch, "root"), Path(scratch, "root.tar")
        changes = [f"--change={instruction}" for instruction in IMAGES[kind](root)]
        subprocess.run(["tar", "-cf", archive, "-C", root, "."], check=True)
        load = [engine, "import", *changes, str(archive), name]
        subprocess.run(load, check=True, stdout=subprocess.DEVNULL)
    return name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=IMAGES)
    parser.add_argument("--engine", choices=["docker", "podman"], default="docker")
    arguments = parser.parse_args()
    print(ensure(arguments.kind, arguments.engine))


if __name__ == "__main__":
    main()
