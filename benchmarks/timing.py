"""The one way in which every repeatable piece of work is timed."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

import keras

# Takes the seconds that it may spend, and gives the suite's figure.
Measurement = Callable[[float], float]

FEWEST_REPEATS = 2
FEWEST_ROUNDS = 3
ROUNDS_IN_BUDGET = 3
# Enough for tfdml to turn a repeated eager call into a graph, and to settle on how it calls that.
WARM_UP_CALLS = 28
LONGEST_WARM_UP_SECONDS = 10


def warm_up(timed_round: Callable[[int], float]) -> None:
    """Compiles, and then repeats the work until it has settled, unless it is slow."""
    timed_round(FEWEST_REPEATS)
    deadline = time.perf_counter() + LONGEST_WARM_UP_SECONDS
    for _ in range(WARM_UP_CALLS // FEWEST_REPEATS):
        if time.perf_counter() < deadline:
            timed_round(FEWEST_REPEATS)


def best_seconds(timed_round: Callable[[int], float], budget: float, most: int = 10**6) -> float:
    """The time of one repeat in the best round. Each round sizes the next to suit the device."""
    round_seconds = budget / ROUNDS_IN_BUDGET
    deadline = time.perf_counter() + budget - round_seconds
    repeats, best = FEWEST_REPEATS, math.inf
    counts: list[int] = []
    # A new count may set new shapes, so the largest must have run twice.
    while len(counts) < FEWEST_ROUNDS or counts[-1] != counts[-2] or time.perf_counter() < deadline:
        best = min(best, timed_round(repeats) / repeats)
        counts.append(repeats)
        repeats = max(FEWEST_REPEATS, min(most, 2 ** round(math.log2(round_seconds / best))))
    return best


def repeated(work: Callable[[], Any], figure: Callable[[float], float]) -> Measurement:
    """Compiles `work` now. Its measurement turns the seconds of one call into the figure."""

    def timed_round(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            result = work()
        wait_for(result)
        return time.perf_counter() - start

    warm_up(timed_round)
    return lambda budget: figure(best_seconds(timed_round, budget))


def milliseconds(seconds: float) -> float:
    return 1000 * seconds


def wait_for(result: Any) -> None:
    backend = keras.backend.backend()
    if backend == "jax":
        import jax

        jax.block_until_ready(result)
    elif backend == "torch":
        import torch

        torch.cuda.synchronize()
    else:
        import tensorflow as tf

        tf.test.experimental.sync_devices()
