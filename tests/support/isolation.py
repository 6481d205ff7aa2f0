"""Runs a test in a process of its own, for those that change settings or ruin the device.

Each is forked from one that has imported TensorFlow and Keras, but has not looked for a GPU yet.
"""

import functools
import importlib
import multiprocessing
import os
import tempfile
from pathlib import Path

import pytest

LONGEST_TEST_SECONDS = 1800
SKIPPED_STATUS = 77

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["pytest", "tensorflow", "keras"])


def isolated(test):
    """The test may set os.environ before it uses the GPU. Its arguments must be picklable."""

    @functools.wraps(test)
    def run_elsewhere(**arguments):
        with tempfile.NamedTemporaryFile("r", errors="replace") as output:
            call = (test.__module__, test.__name__, arguments, output.name)
            process = _processes.Process(target=_run, args=call)
            process.start()
            process.join(LONGEST_TEST_SECONDS)
            process.kill()
            process.join()
            printed = output.read()
        if process.exitcode == SKIPPED_STATUS:
            pytest.skip(printed.splitlines()[-1])
        print(printed)
        assert process.exitcode == 0, printed[-4000:]

    return run_elsewhere


def _run(module, name, arguments, output):
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    try:
        getattr(importlib.import_module(module), name).__wrapped__(**arguments)
    except pytest.skip.Exception as reason:
        print(reason)
        raise SystemExit(SKIPPED_STATUS) from None


def printed():
    """All that an isolated test's process has written so far."""
    return Path("/proc/self/fd/2").read_text(errors="replace")


def plugin_lines():
    return [line for line in printed().splitlines() if line.startswith("tfdml: ")]
