"""Runs the checks of ci/test, or the named ones, in the environment that ci/test has set up."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "wheels"))

from simulation import prepare  # noqa: E402
from validation_layer import run_validated  # noqa: E402

TOOLS = Path(sys.executable).parent
BUILD = ROOT / "build/venv"
SIMULATION_BUILD = ROOT / "build/wsl_sim"
CORE_TESTS = "tests/core/tfdml_core_tests"
RUNTIME_TESTS = "tests/core/tfdml_runtime_tests"
INSTALL_TESTS = "tests/test_install.py"
NATIVE_TESTS = "tests/native"
CONTAINER_TESTS = "tests/containers"
VERSION_TESTS = "tests/versions"
OWN_STEP_TESTS = (INSTALL_TESTS, NATIVE_TESTS, CONTAINER_TESTS, VERSION_TESTS)
FULL_ONLY_STEPS = ("sanitizers", "install", "versions", "containers")
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--durations=10"]

Check = Callable[[], bool]


def run(*command: object, label: str = "", variables: dict[str, str] | None = None) -> bool:
    """Shows the output as it comes. A label tells apart commands that run side by side."""
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=ROOT,
        env={**os.environ, "PYTHONUNBUFFERED": "1", **(variables or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(label + line, end="", flush=True)
    if process.returncode != 0:
        print(f"{label}FAILED with status {process.returncode}", flush=True)
    return process.returncode == 0


def run_together(checks: Iterable[Check], workers: int) -> bool:
    with ThreadPoolExecutor(workers) as pool:
        results = [pool.submit(check) for check in checks]
    return all(result.result() for result in results)


def ruff() -> bool:
    return all([run(TOOLS / "ruff", "check"), run(TOOLS / "ruff", "format", "--diff")])


def mypy() -> bool:
    return run(TOOLS / "mypy")


def clang_format() -> bool:
    files = [
        path
        for folder in ("examples", "linux", "shared", "tests", "windows")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".cc", ".h")
    ]
    return run(TOOLS / "clang-format", "--dry-run", "--Werror", *files)


def clang_tidy() -> bool:
    prepare.configure(SIMULATION_BUILD)
    checks = [
        partial(run, TOOLS / "clang-tidy", "--quiet", "-p", build, entry["file"])
        for build in (BUILD, SIMULATION_BUILD)
        for entry in json.loads((build / "compile_commands.json").read_text())
    ]
    print(f"{len(checks)} files", flush=True)
    return run_together(checks, workers=len(os.sched_getaffinity(0)))


def on_both_apis(command: list[str], second_run_options: list[str]) -> bool:
    """Runs the command in the simulated WSL and, at the same time, on the machine's own API."""
    python = {"WSL_SIM_PYTHON": sys.executable}
    simulated = partial(run, ROOT / "ci/wsl-sim", *command, label="[wsl-sim] ", variables=python)
    second_run = partial(run, *command, *second_run_options)

    def native() -> bool:
        if Path("/dev/dxg").exists():
            return second_run(label="[wsl]     ")
        return run_validated(lambda variables: second_run(label="[vulkan]  ", variables=variables))

    return run_together([simulated, native], workers=2)


def core_tests() -> bool:
    return all(
        [
            on_both_apis([str(BUILD / CORE_TESTS)], ["--test-suite=device"]),
            on_both_apis([str(BUILD / RUNTIME_TESTS)], []),
        ]
    )


def sanitized_core_tests(sanitizers: str) -> bool:
    build = ROOT / "build" / sanitizers.replace(",", "-")
    # Unoptimised, which builds several times faster.
    flags = f"-fsanitize={sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -DNDEBUG -g1"
    settings = [f"-DCMAKE_CXX_FLAGS={flags}", "-DCMAKE_BUILD_TYPE=None", "-DTFDML_BUILD_TESTS=ON"]
    programs = [CORE_TESTS, RUNTIME_TESTS]
    variables = {
        "TFDML_BACKEND": "vulkan",
        # Drivers keep what they allocate, and DXC deletes objects with the wrong size.
        "ASAN_OPTIONS": "detect_leaks=0:new_delete_type_mismatch=0",
        # Both synchronise in ways that the sanitizer cannot see.
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1",
    }
    return (
        run("cmake", "-B", build, "-G", "Ninja", f"-DPython_EXECUTABLE={sys.executable}", *settings)
        and run("cmake", "--build", build, "--target", *programs)
        and all(run(build / program, variables=variables) for program in programs)
    )


def python_tests(full: bool) -> bool:
    own_steps = [f"--ignore={path}" for path in OWN_STEP_TESTS]
    command = [*PYTEST, *own_steps, *(["--full"] if full else [])]
    return on_both_apis(command, ["-m", "not once"])


def native_tests(full: bool) -> bool:
    return run(*PYTEST, NATIVE_TESTS, *(["--full"] if full else []))


def windows_build() -> bool:
    return run(sys.executable, "wheels/windows.py", "--check")


def install_tests() -> bool:
    # Not in the simulation, where a build would link to the wrong C library.
    return run(*PYTEST, "--full", INSTALL_TESTS)


def main() -> int:
    steps: dict[str, Check] = {
        "ruff": ruff,
        "mypy": mypy,
        "clang-format": clang_format,
        "core": core_tests,
        "pytest": lambda: python_tests(arguments.full),
        "windows": windows_build,
        "native": lambda: native_tests(arguments.full),
        "clang-tidy": clang_tidy,
        "sanitizers": lambda: all([*map(sanitized_core_tests, ("address,undefined", "thread"))]),
        "install": install_tests,
        "versions": partial(run, *PYTEST, "--full", VERSION_TESTS),
        "containers": partial(run, *PYTEST, "--full", "-rs", CONTAINER_TESTS),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow tests and steps")
    parser.add_argument("steps", nargs="*", metavar="STEP", help=", ".join(steps))
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(steps):
        parser.error(f"there is no step {min(unknown)}")
    usual = [name for name in steps if arguments.full or name not in FULL_ONLY_STEPS]
    chosen = arguments.steps or usual

    summary = []
    all_passed = True
    for name in chosen:
        print(f"\n==> {name}", flush=True)
        start = time.monotonic()
        passed = steps[name]()
        all_passed &= passed
        verdict = "passed" if passed else "FAILED"
        summary.append(f"{name:<13}{verdict}{time.monotonic() - start:6.0f} s")
    print("", *summary, sep="\n")
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
