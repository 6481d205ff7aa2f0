"""Times Keras's fit, each runner in a process of its own, and prints a Markdown table."""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import MODEL_NAMES, report
from benchmarks.runners import RESULT_MARK, RUNNERS

REPOSITORY = Path(__file__).resolve().parent.parent
UNDER_WSL = Path("/dev/dxg").exists()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODEL_NAMES, default=MODEL_NAMES)
    parser.add_argument(
        "--runners",
        nargs="+",
        choices=RUNNERS,
        help="default: vulkan (outside WSL), d3d12, cpu, and jax where it has CUDA",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=3.0,
        help="time for each model after its first epoch (default: %(default)s)",
    )
    parser.add_argument("--small", action="store_true", help="use the scaled-down models")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the results here")
    parser.add_argument(
        "--d3d12-prefix",
        type=shlex.split,
        default=[] if UNDER_WSL else [str(REPOSITORY / "ci" / "wsl-sim")],
        metavar="COMMAND",
        help="runs `python` where Direct3D 12 exists (default outside WSL: ci/wsl-sim)",
    )
    parser.add_argument(
        "--jax-python", metavar="PATH", help="the interpreter that has JAX (default: this one)"
    )
    return parser.parse_args()


def default_runners(arguments: argparse.Namespace) -> list[str]:
    runners = ["d3d12", "cpu"] if UNDER_WSL else ["vulkan", "d3d12", "cpu"]
    if arguments.jax_python or importlib.util.find_spec("jax_plugins"):
        runners.append("jax")
    return runners


def interpreter(runner: str, arguments: argparse.Namespace) -> list[str]:
    if RUNNERS[runner].api == "d3d12" and arguments.d3d12_prefix:
        return [*arguments.d3d12_prefix, "python"]
    if RUNNERS[runner].backend == "jax" and arguments.jax_python:
        return [arguments.jax_python]
    return [sys.executable]


def run(runner: str, arguments: argparse.Namespace) -> Iterator[report.Result]:
    """Yields a runner's results as its process prints them."""
    command = [*interpreter(runner, arguments), "-m", "benchmarks.measure", runner]
    command += [*arguments.models, f"--seconds={arguments.seconds}"]
    if arguments.small:
        command.append("--small")

    with tempfile.TemporaryDirectory(prefix="tfdml-shaders-") as empty_cache:
        environment = {
            "TFDML_CACHE_DIR": empty_cache,
            **os.environ,
            **RUNNERS[runner].environment(),
        }
        with subprocess.Popen(
            command, cwd=REPOSITORY, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            for line in process.stdout or ():
                if line.startswith(RESULT_MARK):
                    yield json.loads(line.removeprefix(RESULT_MARK))
                else:
                    sys.stderr.write(line)
    if process.returncode != 0:
        raise ChildProcessError(f"exit status {process.returncode}")


def main() -> int:
    arguments = parse_arguments()
    results: list[report.Result] = []
    failures = []
    for runner in arguments.runners or default_runners(arguments):
        try:
            for result in run(runner, arguments):
                results.append(result)
                print(report.progress_line(result), file=sys.stderr)
                if arguments.json:  # Saved each time, so that a run cut short keeps its results.
                    arguments.json.write_text(json.dumps(results, indent=2) + "\n")
        except OSError as error:
            failures.append(f"{runner}: {error}")
        measured = {result["model"] for result in results if result["runner"] == runner}
        if missing := [model for model in arguments.models if model not in measured]:
            failures.append(f"{runner}: no result for {', '.join(missing)}")

    if results:
        print(report.markdown(results))
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
