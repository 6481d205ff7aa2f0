"""Injects faults into the simulated WSL around this process. Elsewhere the test is skipped."""

import ctypes
import functools
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "ci"))

from simulation.machine import parse_adapter


def is_simulated():
    return "WSL_SIM_LOG" in os.environ


@functools.cache
def _simulation():
    if not is_simulated():
        pytest.skip("faults can only be injected under ci/wsl-sim")
    library = ctypes.CDLL("/usr/lib/wsl/lib/libdxcore.so")
    library.wsl_sim_pending_faults.restype = ctypes.c_uint64
    library.wsl_sim_resident_bytes.restype = ctypes.c_uint64
    return library


def choose_adapter(description):
    """Like the option --adapter, for a process that has not looked for a GPU yet."""
    _simulation()
    os.environ["WSL_SIM_ADAPTERS"] = parse_adapter(description)


def inject(fault):
    _simulation().wsl_sim_inject(fault.encode())


def clear():
    _simulation().wsl_sim_clear_faults()


def pending():
    """How many more times the injected faults will strike."""
    return _simulation().wsl_sim_pending_faults()


def resident_bytes():
    return _simulation().wsl_sim_resident_bytes()
