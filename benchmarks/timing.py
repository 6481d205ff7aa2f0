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


def best_seconds(timed_round: Callable[[int], float], budget: float, most: int = 10**6) -> float:
    """The time of one repeat in the best round. Each round sizes the next to suit the device."""
    round_seconds = budget / ROUNDS_IN_BUDGET
    deadline = time.perf_counter() + budget - round_seconds
    repeats, best, rounds = FEWEST_REPEATS, math.inf, 0
    while rounds < FEWEST_ROUNDS or time.perf_counter() < deadline:
        best = min(best, timed_round(repeats) / repeats)
        # A power of two, so that later rounds repeat a count, and with it any shapes that it sets.
        repeats = max(FEWEST_REPEATS, min(most, 2 ** round(math.log2(round_seconds / best))))
        rounds += 1
    return best


def repeated(work: Callable[[], Any], figure: Callable[[float], float]) -> Measurement:
    """Compiles `work` now. Its measurement turns the seconds of one call into the figure."""

    def timed_round(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            result = work()
        wait_for(result)
        return time.perf_counter() - start

    timed_round(WARM_UP_CALLS)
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
