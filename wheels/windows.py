"""Cross-compiles the Windows wheel and C API archive with mingw-w64, for this Python's version."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import conda_forge
from c_api_archive import make_archive

ROOT = Path(__file__).resolve().parents[1]
TOOLCHAIN = f"--toolchain={ROOT / 'windows/mingw.cmake'}"
UNOPTIMISED = "None"  # A build type for which CMake has no flags.


def build_folder(build_type: str) -> Path:
    return ROOT / f"build/windows-{build_type.lower()}"


def windows_python() -> Path:
    return conda_forge.environment(f"python={sysconfig.get_python_version()}", "win-64")


def compile_core() -> None:
    folder = build_folder(UNOPTIMISED)
    configure = ["cmake", "-S", str(ROOT), "-B", str(folder), "-G", "Ninja", TOOLCHAIN]
    configure += [f"-DCMAKE_BUILD_TYPE={UNOPTIMISED}", f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run(configure, check=True)
    jobs = len(os.sched_getaffinity(0))
    subprocess.run(["cmake", "--build", folder, f"--parallel={jobs}"], check=True)


def build_wheel(build_type: str, output: Path) -> Path:
    settings = {
        "build-dir": build_folder(build_type),
        "cmake.args": TOOLCHAIN,
        "cmake.build-type": build_type,
        "cmake.define.TFDML_WINDOWS_PYTHON": windows_python(),
    }
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    command += [f"--config-settings={name}={value}" for name, value in settings.items()]
    environment = {**os.environ, "_PYTHON_HOST_PLATFORM": "win_amd64"}
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*command, "--wheel-dir", scratch, ROOT], env=environment, check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        return Path(shutil.copy(wheel, output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--unoptimised", action="store_true", help="build faster, for tests")
    parser.add_argument("--check", action="store_true", help="only see that the DLLs compile")
    arguments = parser.parse_args()
    if arguments.check:
        compile_core()
        return
    wheel = build_wheel(UNOPTIMISED if arguments.unoptimised else "Release", arguments.output)
    print(wheel, make_archive(wheel, arguments.output), sep="\n")


if __name__ == "__main__":
    main()
