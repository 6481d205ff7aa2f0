"""Runs workers. Several may import, trace and compile at once, but only one is ever timed."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.runners import READY_LINE, RESULT_MARK, RUNNERS

REPOSITORY = Path(__file__).resolve().parent.parent

Result = dict[str, Any]


@dataclass(frozen=True)
class Job:
    suite: str
    runner: str
    items: tuple[str, ...]
    interpreter: tuple[str, ...]

    def start(self, seconds: float, caches: Path) -> subprocess.Popen[str]:
        # The suite "warm" finds what "cold" has left. All others start with empty caches.
        owner = "cold" if self.suite == "warm" else self.suite
        cache = caches / "-".join([owner, self.runner, self.items[0]])
        cache.mkdir(mode=0o700, exist_ok=True)
        environment = {
            **os.environ,
            **RUNNERS[self.runner].environment(),
            "TFDML_CACHE_DIR": str(cache),
            "__GL_SHADER_DISK_CACHE_PATH": str(cache),
            "MESA_SHADER_CACHE_DIR": str(cache),
        }
        arguments = [self.runner, self.suite, *self.items, f"--seconds={seconds}"]
        return subprocess.Popen(
            [*self.interpreter, "-m", "benchmarks.worker", *arguments],
            cwd=REPOSITORY,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )


def run_together(
    jobs: list[Job], seconds: float, patience: float, caches: Path
) -> Iterator[Result]:
    with ExitStack() as stack:
        workers = [stack.enter_context(job.start(seconds, caches)) for job in jobs]
        _await_preparation(workers, patience)
        for worker in workers:
            if worker.stdin and worker.poll() is None:
                os.write(worker.stdin.fileno(), b"\n")
                yield from _results_until_idle(worker)
        # Exiting is work too, so all exit together, after the last measurement.
        for worker in workers:
            if worker.stdin:
                worker.stdin.close()


def _await_preparation(workers: list[subprocess.Popen[str]], patience: float) -> None:
    """Stops the workers that take too long, so that the others still get measured."""
    with ThreadPoolExecutor(len(workers)) as pool:
        preparing = {pool.submit(list, _results_until_idle(worker)): worker for worker in workers}
        for late in wait(preparing, patience).not_done:
            preparing[late].terminate()


def _results_until_idle(worker: subprocess.Popen[str]) -> Iterator[Result]:
    for line in worker.stdout or ():
        if line == READY_LINE:
            return
        if line.startswith(RESULT_MARK):
            yield json.loads(line.removeprefix(RESULT_MARK))
        else:
            sys.stderr.write(line)
    worker.wait()
