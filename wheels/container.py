"""The part of wheels/build that runs in the container. Its arguments are Python versions.

/work outlives the container, so a second run compiles only what has changed.
"""

from __future__ import annotations

import filecmp
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from build_cache import say

CHECKOUT = Path("/checkout")
DXC_SOURCE = Path("/dxc")
OUTPUT = Path("/output")
WORK = Path("/work")
TOOLS = WORK / "tools"
SOURCE = WORK / "source"


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def install_tools() -> None:
    run(sys.executable, "-m", "venv", TOOLS)
    os.environ["PATH"] = f"{TOOLS}/bin:{os.environ['PATH']}"
    run("pip", "install", "--quiet", "pip>=25.1")  # The first with --group.
    groups = [f"--group={CHECKOUT}/pyproject.toml:{group}" for group in ("build", "manylinux")]
    run("pip", "install", "--quiet", *groups)


def mirror(new: Path, old: Path) -> None:
    """Unchanged files keep their times. An sdist's own times are all the same."""
    for path in list(old.rglob("*")):
        if path.is_file() and not (new / path.relative_to(old)).exists():
            path.unlink()
    for path in new.rglob("*"):
        target = old / path.relative_to(new)
        if path.is_file() and not (target.exists() and filecmp.cmp(path, target, shallow=False)):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)


def build_sdist(scratch: Path) -> None:
    run("pyproject-build", "--sdist", "--no-isolation", "--outdir", scratch, CHECKOUT)
    (sdist,) = scratch.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(scratch, filter="data")
    mirror(scratch / sdist.name.removesuffix(".tar.gz"), SOURCE)
    shutil.copy(sdist, OUTPUT)


def build_dxc() -> Path:
    build, prefix = WORK / "dxc-build", WORK / "dxc"
    configure = ["cmake", "-S", DXC_SOURCE, "-B", build, "-G", "Ninja"]
    configure += ["-C", DXC_SOURCE / "cmake/caches/PredefinedParams.cmake"]
    unwanted = ["LLVM_ENABLE_TERMINFO", "LLVM_INCLUDE_TESTS", "CLANG_INCLUDE_TESTS"]
    unwanted += ["HLSL_INCLUDE_TESTS", "SPIRV_BUILD_TESTS"]
    run(*configure, "-DCMAKE_BUILD_TYPE=MinSizeRel", *(f"-D{option}=OFF" for option in unwanted))
    run("cmake", "--build", build, "--target", "dxcompiler")
    prefix.mkdir(exist_ok=True)
    run("strip", "-o", prefix / "libdxcompiler.so", build / "lib/libdxcompiler.so")
    for header in ("dxcapi.h", "WinAdapter.h"):
        shutil.copy(DXC_SOURCE / "include/dxc" / header, prefix)
    return prefix


def build_wheel(version: str, dxc_prefix: Path | None, scratch: Path) -> None:
    say(f"Building the wheel for Python {version}")
    tag = "cp" + version.replace(".", "")
    # With one build folder for all Pythons, only the extension module is compiled again.
    settings = [f"build-dir={WORK}/build", f"cmake.define.TFDML_DXC_PREFIX={dxc_prefix or ''}"]
    pip_wheel = [f"/opt/python/{tag}-{tag}/bin/python", "-m", "pip", "wheel", "--verbose"]
    pip_wheel += [f"--config-settings={setting}" for setting in settings]
    run(*pip_wheel, "--no-deps", "--wheel-dir", scratch / tag, SOURCE)
    (wheel,) = (scratch / tag).glob("*.whl")
    run("python", "-B", SOURCE / "wheels/repair.py", wheel, OUTPUT)


def main() -> None:
    os.environ["CMAKE_PREFIX_PATH"] = str(WORK / "inputs")
    os.environ["CMAKE_BUILD_PARALLEL_LEVEL"] = str(len(os.sched_getaffinity(0)))
    install_tools()
    dxc_prefix = build_dxc() if DXC_SOURCE.exists() else None
    with tempfile.TemporaryDirectory() as scratch:
        build_sdist(Path(scratch))
        for version in sys.argv[1:]:
            build_wheel(version, dxc_prefix, Path(scratch))
    if dxc_prefix is None:
        say("These wheels carry the fallback copy of DXC. Do not publish them.")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"wheels/build: {error}") from None
