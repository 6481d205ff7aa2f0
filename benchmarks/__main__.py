"""Times tfdml beside its peers, and prints Markdown tables."""

from __future__ import annotations

import argparse
import importlib.util
import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.jobs import REPOSITORY, Job, Result, run_together
from benchmarks.runners import RUNNERS
from benchmarks.suites import SUITES

UNDER_WSL = Path("/dev/dxg").exists()
# These time the preparation itself, so more company would change their figures.
START_UP_SUITES = ("cold", "warm")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--items", nargs="+", metavar="NAME", help="only these models or ops")
    parser.add_argument(
        "--runners",
        nargs="+",
        choices=RUNNERS,
        default=available_runners(),
        help="default: %(default)s",
    )
    parser.add_argument(
        "--seconds", type=float, default=2.0, help="time for each figure (default: %(default)s)"
    )
    parser.add_argument(
        "--jobs", type=int, default=1, help="processes that prepare at once (default: 1)"
    )
    parser.add_argument(
        "--start-up-jobs", type=int, default=1, help="the same for cold and warm (default: 1)"
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=1800,
        help="seconds after which a process that is still preparing fails (default: %(default)s)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the results here")
    parser.add_argument("--load", type=Path, metavar="FILE", help="report saved results instead")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the suite fit here")
    parser.add_argument(
        "--d3d12-prefix",
        type=shlex.split,
        default=[] if UNDER_WSL else [str(REPOSITORY / "ci" / "wsl-sim")],
        metavar="COMMAND",
        help="runs `python` where Direct3D 12 exists (default outside WSL: ci/wsl-sim)",
    )
    parser.add_argument(
        "--peer-python",
        default=sys.executable,
        metavar="PATH",
        help="the interpreter that has JAX and PyTorch (default: this one)",
    )
    return parser.parse_args()


def available_runners() -> list[str]:
    runners = ["d3d12", "cpu"] if UNDER_WSL else ["vulkan", "d3d12", "cpu"]
    if importlib.util.find_spec("jax_plugins"):
        runners += ["jax", "jax-tf32"]
    if importlib.util.find_spec("torch"):
        runners.append("torch")
    return runners


def interpreter(runner: str, arguments: argparse.Namespace) -> tuple[str, ...]:
    if RUNNERS[runner].api == "d3d12" and arguments.d3d12_prefix:
        return (*arguments.d3d12_prefix, "python")
    return (sys.executable if RUNNERS[runner].backend == "tensorflow" else arguments.peer_python,)


def jobs_of(name: str, arguments: argparse.Namespace) -> list[Job]:
    suite = SUITES[name]
    items = tuple(item for item in suite.items if item in (arguments.items or suite.items))
    shares = [items] if suite.one_process and items else [(item,) for item in items]
    runners = [runner for runner in suite.runners if runner in arguments.runners]
    return [
        Job(name, runner, share, interpreter(runner, arguments))
        for share in shares
        for runner in runners
    ]


def waves(arguments: argparse.Namespace) -> Iterator[list[Job]]:
    """The jobs, in the groups that run together."""
    steady = [name for name in arguments.suites if name not in START_UP_SUITES]
    phases = [(steady, arguments.jobs)]
    phases += [
        ([name], arguments.start_up_jobs) for name in START_UP_SUITES if name in arguments.suites
    ]
    for names, size in phases:
        jobs = [job for name in names for job in jobs_of(name, arguments)]
        for first in range(0, len(jobs), size):
            yield jobs[first : first + size]


def measure(arguments: argparse.Namespace) -> tuple[list[Result], list[str]]:
    """Returns the results, and the names of those that failed."""
    results: list[Result] = []
    wanted = []
    with tempfile.TemporaryDirectory(prefix="tfdml-benchmark-") as caches:
        for wave in waves(arguments):
            wanted += [f"{job.suite} {item} on {job.runner}" for job in wave for item in job.items]
            for result in run_together(wave, arguments.seconds, arguments.patience, Path(caches)):
                results.append(result)
                name = f"{result['suite']} {result['item']} on {result['runner']}"
                wanted.remove(name)
                print(f"{name}: {report.rounded(result['figure'])}", file=sys.stderr)
                if arguments.json:  # Saved each time, so that a run cut short keeps its results.
                    arguments.json.write_text(json.dumps(results, indent=2) + "\n")
    return results, wanted


def main() -> int:
    arguments = parse_arguments()
    failures: list[str] = []
    if arguments.load:
        results = json.loads(arguments.load.read_text())
    else:
        results, failures = measure(arguments)
    print(report.markdown(results))
    if arguments.chart:
        from benchmarks import chart

        chart.draw(results, arguments.chart)
    for name in failures:
        print(f"no result for {name}", file=sys.stderr)
    return 1 if failures or not results else 0


if __name__ == "__main__":
    sys.exit(main())
