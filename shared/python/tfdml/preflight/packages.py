"""Checks Python, TensorFlow and its plugins from their files, without importing them."""

from __future__ import annotations

import importlib.util
import mmap
import os
import platform
import re
import site
import sys
import sysconfig
from pathlib import Path

from tfdml.preflight.check import Check, parse_version

_LIBRARY = "{}.dll" if sys.platform == "win32" else "lib{}.so"
CORE = _LIBRARY.format("tfdml")
MICROSOFT_PLUGIN = _LIBRARY.format("tfdml_plugin")
TENSORFLOW_DISTRIBUTIONS = ("tensorflow-cpu", "tensorflow", "tf-nightly-cpu", "tf-nightly")
SUPPORTED = {(2, 10), (2, 15), (2, 16), (2, 18), (2, 22)}
WITHOUT_VARIABLE_API = {(2, 19), (2, 20), (2, 21)}
FAILS_TO_COPY = (2, 17)
OLDEST = (2, 10)
# A library's table of exports comes before its code.
EXPORTS_WITHIN_BYTES = 32 << 20

# TensorFlow 2.22 has no wheel for Python 3.9.
_REQUIREMENT = "tensorflow-cpu==2.22.*" if sys.version_info[:2] != (3, 9) else "tensorflow-cpu<2.19"
_INSTALL = f'`pip install "{_REQUIREMENT}" "numpy<2.6"`'


def installed_version(*distributions: str) -> str | None:
    """Of the first that is installed."""
    import importlib.metadata  # Too slow for the loader, which needs no version.

    for name in distributions:
        for found in importlib.metadata.distributions(name=name):
            return found.version
    return None


def _major_and_minor(version: str) -> tuple[int, ...]:
    return parse_version(".".join(re.findall("[0-9]+", version)[:2]))


def _tensorflow_folder() -> Path | None:
    spec = importlib.util.find_spec("tensorflow")
    return Path(spec.origin).parent if spec and spec.origin else None


def _gpu_build() -> str | None:
    """The GPU builds share their folder with tensorflow-cpu, so only the files can tell."""
    folder = _tensorflow_folder()
    if folder is None or not (facts := folder / "python/platform/build_info.py").is_file():
        return None
    found = re.search(r"is_(cuda|rocm)_build['\"][,:] True", facts.read_text())
    return {"cuda": "CUDA", "rocm": "ROCm"}[found[1]] if found else None


def _plugin_files() -> set[Path]:
    """The libraries that TensorFlow loads as plugins."""
    sites = {
        *(entry for entry in map(str, sys.path) if "site-packages" in entry),
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("platlib"),
    }
    places = [Path(folder, "tensorflow-plugins") for folder in sites]
    if chosen := os.environ.get("TF_PLUGGABLE_DEVICE_LIBRARY_PATH"):
        places.append(Path(chosen))
    return {
        path.resolve()
        for place in places
        for path in (place.iterdir() if os.path.isdir(place) else [place])
        if os.path.isfile(path) and re.search(r"\.(so(\.[0-9].*)?|dll)$", path.name)
    }


def _supplies_a_device(library: Path) -> bool:
    if library.stat().st_size == 0:
        return False
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"SE_InitPlugin\0", 0, EXPORTS_WITHIN_BYTES) >= 0


def find_rival() -> Check | None:
    """TensorFlow has room for one supplier of GPUs, and aborts or misbehaves with two."""
    if build := _gpu_build():
        fix = (
            f"Run `pip uninstall -y tensorflow tensorflow-cpu`, then {_INSTALL}. "
            f"To use {build} instead, run `pip uninstall tensorflow-directml-wsl`."
        )
        detail = f"this is TensorFlow's {build} build, which keeps its own GPUs"
        return Check("tensorflow", "fail", detail, fix)
    for path in sorted(_plugin_files()):
        if path.name == MICROSOFT_PLUGIN:
            detail = "Microsoft's tensorflow-directml-plugin is installed too"
            fix = f"Run `pip uninstall tensorflow-directml-plugin`, then {_INSTALL}."
            return Check("tensorflow", "fail", detail, fix)
        if path.name != CORE and _supplies_a_device(path):
            detail = f"another device plugin is installed, {path}"
            return Check("tensorflow", "fail", detail, "Remove its package with `pip uninstall`.")
    return None


def _check_version(version: str) -> Check:
    title = f"TensorFlow {version}"
    series = _major_and_minor(version)
    if series in WITHOUT_VARIABLE_API or series < OLDEST:
        detail = f"{title} lacks functions that the plugin needs"
        return Check("tensorflow", "fail", detail, f"Run {_INSTALL}.")
    numpy = installed_version("numpy")
    if numpy and _major_and_minor(numpy) >= (2, 0) and series == OLDEST:
        detail = f"{title} does not import with NumPy {numpy}"
        return Check("tensorflow", "fail", detail, 'Run `pip install "numpy<2"`.')
    if numpy and _major_and_minor(numpy) >= (2, 6) and series <= max(SUPPORTED):
        detail = f"{title} does not import with NumPy {numpy}"
        return Check("tensorflow", "fail", detail, f"Run {_INSTALL}.")
    if series == FAILS_TO_COPY:
        detail = f"{title} cannot copy from GPU to GPU, which breaks some loops"
        return Check("tensorflow", "warn", detail, f"Run {_INSTALL}.")
    if series not in SUPPORTED:
        return Check("tensorflow", "warn", f"{title} is untested", f"Run {_INSTALL}.")
    return Check("tensorflow", "pass", title)


def check_tensorflow() -> Check:
    if rival := find_rival():
        return rival
    version = installed_version(*TENSORFLOW_DISTRIBUTIONS)
    if version is None or _tensorflow_folder() is None:
        return Check("tensorflow", "fail", "TensorFlow is not installed", f"Run {_INSTALL}.")
    copies = sorted(str(path) for path in _plugin_files() if path.name == CORE)
    if not copies:
        detail = f"{CORE} is in no folder where TensorFlow looks for plugins"
        fix = "Run `pip install --force-reinstall tensorflow-directml-wsl`, with no -e or --target."
        return Check("tensorflow", "fail", detail, fix)
    verdict = _check_version(version)
    if len(copies) > 1 and not verdict.failed:
        detail = f"{verdict.detail}, with several copies of the plugin: {', '.join(copies)}"
        fix = "Run `pip uninstall tensorflow-directml-wsl` in each environment but one."
        return Check("tensorflow", "warn", detail, fix)
    return verdict


def check_python() -> Check:
    """This package would not have imported on a version or a processor that it cannot use."""
    title = f"{platform.python_implementation()} {platform.python_version()}"
    if sys.version_info[:2] == (3, 9):
        fix = "For TensorFlow 2.22, make the environment with Python 3.10 or later."
        return Check("python", "warn", f"{title} is limited to TensorFlow 2.18", fix)
    return Check("python", "pass", f"{title} on {platform.machine()}")
