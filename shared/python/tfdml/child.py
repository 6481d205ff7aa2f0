"""Runs work that uses the GPU in another process, so that a driver's crash or hang can be reported.

`stream(work)` runs a generator function there and yields what it yields, which must suit JSON.
"""

from __future__ import annotations

import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

# The first entry of the path is the working directory, whose files must not stand in for modules.
_START = """
import sys
if sys.path[0] == "": del sys.path[0]
sys.path.append(sys.argv.pop(1))
import tfdml.child
tfdml.child.serve(*sys.argv[1:])
"""


class ChildError(Exception):
    """The process crashed, hung or raised."""


def stream(
    work: str, *arguments: str, seconds: float, settings: Mapping[str, str] | None = None
) -> Iterator[Any]:
    """`work` reads "module:function". `seconds` limits the wait for each item and for the exit."""
    command = [sys.executable, "-c", _START, str(Path(__file__).parents[1]), work, *arguments]
    environment = {**os.environ, **(settings or {})}
    hung = threading.Event()
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        assert process.stdout is not None

        def give_up() -> None:
            hung.set()
            process.kill()

        try:
            while True:
                watchdog = threading.Timer(seconds, give_up)
                watchdog.start()
                try:
                    line = process.stdout.readline()
                    if not line.endswith(b"\n"):
                        status = process.wait()
                        break
                finally:
                    watchdog.cancel()
                yield json.loads(line)
        finally:
            process.kill()
        if hung.is_set():
            raise ChildError(f"did not answer in {seconds:g} s")
        if status < 0:
            raise ChildError(f"crashed ({signal.strsignal(-status)})")
        if status > 0:
            log.seek(0)
            last_line = log.read().strip().rpartition("\n")[2]
            raise ChildError(f"ended with status {status}: {last_line}")


def serve(work: str, *arguments: str) -> None:
    # Drivers print too, so the items get standard output to themselves.
    with os.fdopen(os.dup(1), "w") as items:
        os.dup2(2, 1)
        module, function = work.split(":")
        for item in getattr(importlib.import_module(module), function)(*arguments):
            print(json.dumps(item), file=items, flush=True)
