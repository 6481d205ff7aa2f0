"""Runs the cases on both devices. This is the child process, and the only part with TensorFlow."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import tensorflow as tf

import tfdml
from tfdml.selftest import Outcome
from tfdml.selftest.cases import Case, all_cases

TIMING_SECONDS = 0.2


def _read(results: Any) -> list[Any]:
    """Waits for all work before it, since a GPU has one queue."""
    return [np.asarray(result) for result in tf.nest.flatten(results)]


def _measure(case: Case, device: str) -> tuple[list[Any], float]:
    """Returns the results and the seconds of one call."""
    with tf.device(device):
        function = tf.function(case.build(), autograph=False)
        inputs = [tf.identity(value) for value in case.inputs]
        function(*inputs)  # The first call compiles, and the second records what later ones replay.
        _read(function(*inputs))
        calls = 0
        start = time.perf_counter()
        while calls == 0 or time.perf_counter() - start < TIMING_SECONDS:
            results = function(*inputs)
            calls += 1
        arrays = _read(results)
        seconds = (time.perf_counter() - start) / calls
    return arrays, seconds


def relative_error(actual: Any, expected: Any) -> float:
    """Infinite for NaN, for another shape, and for any difference in integers."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return math.inf
    if expected.dtype.kind != "f":
        return 0.0 if np.array_equal(actual, expected) else math.inf
    error = float(np.abs(actual.astype("float64") - expected).max() / np.abs(expected).max())
    return math.inf if math.isnan(error) else error


def run_case(case: Case, counter: str) -> Outcome:
    """`counter` is the one of tfdml.stats() that must rise."""
    try:
        expected, cpu_seconds = _measure(case, "/CPU:0")
        before = tfdml.stats()[counter]
        actual, gpu_seconds = _measure(case, "/GPU:0")
    except tf.errors.OpError as failure:
        return Outcome(case.name, f"{type(failure).__name__}: {' '.join(failure.message.split())}")
    if tfdml.stats()[counter] == before:
        return Outcome(case.name, f"it did not run where it should: no {counter}")
    error = max(map(relative_error, actual, expected))
    if error > case.tolerance:
        return Outcome(case.name, f"differs from the CPU by {error:.1e} of the largest value")
    return Outcome(case.name, "", error, gpu_seconds, cpu_seconds)


def run_cases(engine: str) -> Iterator[Any]:
    """Yields the names of the cases, and then the outcome of each."""
    if not tf.config.list_physical_devices("GPU"):
        raise SystemExit("TensorFlow sees no GPU")
    tf.config.set_soft_device_placement(False)
    with_directml = engine == "on"
    cases = [case for case in all_cases() if case.for_directml or not with_directml]
    yield [case.name for case in cases]
    for case in cases:
        yield asdict(run_case(case, "directml_dispatches" if with_directml else "dispatches"))
