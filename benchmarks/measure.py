"""One runner's process: times models on the device that its environment selects."""

from __future__ import annotations

import argparse
import json
import math
import time
import traceback
from typing import Any

import keras
import numpy as np

from benchmarks.models import FULL_SIZE, SCALED_DOWN, Workload
from benchmarks.runners import RESULT_MARK, RUNNERS, Runner

FEWEST_STEPS = 2
EPOCHS_IN_BUDGET = 4
MOST_DATA_BYTES = 1 << 29


class EpochTimer(keras.callbacks.Callback):  # type: ignore[misc]
    """Times an epoch. Keras reads the epoch's loss first, so the device's work is included."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds = time.perf_counter() - self.start
        if not math.isfinite(logs["loss"]):
            raise RuntimeError(f"the loss is {logs['loss']}")


def time_epoch(model: keras.Model, batch: tuple[np.ndarray, ...], steps: int) -> float:
    x, y = (np.concatenate([array] * steps) for array in batch)
    timer = EpochTimer()
    model.fit(x, y, batch_size=len(batch[0]), callbacks=[timer], verbose=0)
    return timer.seconds


def device_name(runner: Runner) -> str:
    """Names the device in use, and fails if it is not the runner's."""
    if runner.backend == "jax":
        import jax

        return str(jax.devices("cuda")[0].device_kind)

    import tensorflow as tf

    gpus = tf.config.list_physical_devices("GPU")
    if runner.api is None:
        if gpus:
            raise RuntimeError("the CPU runner sees a GPU")
        return "CPU"

    import tfdml

    for adapter in tfdml.adapters():
        if gpus and adapter.gpu_number == 0 and adapter.api == runner.api:
            return adapter.name
    raise RuntimeError(f"TensorFlow has no {runner.api} GPU; the adapters are {tfdml.adapters()}")


def counters(runner: Runner) -> dict[str, int]:
    if runner.api is None:
        return {}
    import tfdml

    return tfdml.stats()


def measure(runner: Runner, workload: Workload, budget_seconds: float) -> dict[str, Any]:
    keras.utils.set_random_seed(0)
    model = workload.compiled_model()
    batch = workload.data(workload.batch_size)
    first_epoch_seconds = time_epoch(model, batch, FEWEST_STEPS)

    # Each epoch sizes the next, so that slow and fast devices spend about the same time.
    most_steps = MOST_DATA_BYTES // batch[0].nbytes
    epoch_seconds = budget_seconds / EPOCHS_IN_BUDGET
    deadline = time.perf_counter() + budget_seconds - epoch_seconds
    steps, total_steps, step_seconds = FEWEST_STEPS, 0, math.inf
    before = counters(runner)
    while total_steps == 0 or time.perf_counter() < deadline:
        step_seconds = min(step_seconds, time_epoch(model, batch, steps) / steps)
        total_steps += steps
        steps = max(FEWEST_STEPS, min(most_steps, int(epoch_seconds / step_seconds)))

    per_step = {name: (n - before[name]) / total_steps for name, n in counters(runner).items()}
    if runner.api and per_step["dispatches"] < 1:
        raise RuntimeError("the steps did not run on the GPU")
    return {
        "step_ms": 1000 * step_seconds,
        "first_epoch_s": first_epoch_seconds,
        "per_step": per_step,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", choices=RUNNERS)
    parser.add_argument("models", nargs="+", choices=FULL_SIZE)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()

    runner = RUNNERS[arguments.runner]
    workloads = SCALED_DOWN if arguments.small else FULL_SIZE
    device = device_name(runner)
    for name in arguments.models:
        try:
            result = measure(runner, workloads[name], arguments.seconds)
        except Exception:  # The other models are still worth their time; the driver sees the gap.
            traceback.print_exc()
        else:
            result = {"runner": arguments.runner, "device": device, "model": name, **result}
            print(RESULT_MARK + json.dumps(result), flush=True)
        keras.backend.clear_session()


if __name__ == "__main__":
    main()
