"""One process of a benchmark. It prepares its items, waits for its turn and measures them."""

from __future__ import annotations

import argparse
import importlib
import json
import sys
import traceback
from typing import Any

import keras

from benchmarks.runners import READY_LINE, RESULT_MARK, RUNNERS, Runner
from benchmarks.suites import SUITES
from benchmarks.timing import Measurement


def device_name(runner: Runner) -> str:
    """Names the device in use, and fails if it is not the runner's."""
    if runner.backend == "jax":
        import jax

        return str(jax.devices("cuda")[0].device_kind)
    if runner.backend == "torch":
        import torch

        return str(torch.cuda.get_device_name())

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


def dispatches(runner: Runner) -> int:
    if runner.api is None:
        return 0
    import tfdml

    return tfdml.stats()["dispatches"]


def peak_gigabytes(runner: Runner) -> float | None:
    if runner.api is None:
        return None
    import tensorflow as tf

    return float(tf.config.experimental.get_memory_info("GPU:0")["peak"]) / 1e9


def prepare(suite: str, item: str, runner: Runner) -> Measurement:
    module, function = SUITES[suite].preparer.split(".")
    keras.utils.set_random_seed(0)
    before = dispatches(runner)
    preparer = getattr(importlib.import_module(f"benchmarks.{module}"), function)
    measurement: Measurement = preparer(item)
    if runner.api and dispatches(runner) == before:
        raise RuntimeError(f"{item} did not run on the GPU")
    return measurement


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", choices=RUNNERS)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("items", nargs="+")
    parser.add_argument("--seconds", type=float, required=True)
    arguments = parser.parse_args()
    runner = RUNNERS[arguments.runner]
    device = device_name(runner)

    measurements = {}
    for item in arguments.items:
        try:
            measurements[item] = prepare(arguments.suite, item, runner)
        except Exception:  # The other items are still worth their time; the driver sees the gap.
            traceback.print_exc()
    print(
        f"prepared {arguments.suite} {' '.join(measurements)} on {arguments.runner}",
        file=sys.stderr,
    )

    print(READY_LINE, end="", flush=True)
    sys.stdin.readline()
    for item, measurement in measurements.items():
        result: dict[str, Any] = {"suite": arguments.suite, "item": item}
        result.update(runner=arguments.runner, device=device, figure=measurement(arguments.seconds))
        print(RESULT_MARK + json.dumps({**result, "peak_gb": peak_gigabytes(runner)}), flush=True)
    print(READY_LINE, end="", flush=True)
    sys.stdin.readline()


if __name__ == "__main__":
    main()
