"""Times training: Keras's fit, and a loop written by hand."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from benchmarks.models import FULL_SIZE
from benchmarks.other_models import OTHER_KINDS
from benchmarks.timing import (
    FEWEST_REPEATS,
    Measurement,
    best_seconds,
    milliseconds,
    repeated,
    warm_up,
)

WORKLOADS = {**FULL_SIZE, **OTHER_KINDS}
MOST_DATA_BYTES = 1 << 29


class EpochTimer(keras.callbacks.Callback):  # type: ignore[misc]
    """Times an epoch. Keras reads the epoch's loss first, so the device's work is included."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds = time.perf_counter() - self.start
        if not math.isfinite(logs["loss"]):
            raise RuntimeError(f"the loss is {logs['loss']}")


def epoch_timer(name: str) -> tuple[Callable[[int], float], int]:
    """A function that times an epoch of so many steps, and the most steps that fit in memory."""
    workload = WORKLOADS[name]
    model = workload.compiled_model()
    batch = workload.data(workload.batch_size)

    def time_epoch(steps: int) -> float:
        x, y = (np.concatenate([array] * steps) for array in batch)
        timer = EpochTimer()
        model.fit(x, y, batch_size=workload.batch_size, callbacks=[timer], verbose=0)
        return timer.seconds

    return time_epoch, MOST_DATA_BYTES // batch[0].nbytes


def first_epoch(name: str) -> Measurement:
    time_epoch, _ = epoch_timer(name)
    seconds = time_epoch(FEWEST_REPEATS)
    return lambda _: seconds


def fit(name: str) -> Measurement:
    time_epoch, most_steps = epoch_timer(name)
    warm_up(time_epoch)
    return lambda budget: milliseconds(best_seconds(time_epoch, budget, most_steps))


def mixed_fit(name: str) -> Measurement:
    keras.mixed_precision.set_global_policy("mixed_float16")
    return fit(name)


def eager_loop(name: str) -> Measurement:
    workload = WORKLOADS[name]
    model = workload.compiled_model()
    x, y = (keras.ops.convert_to_tensor(array) for array in workload.data(workload.batch_size))
    gradients_of = GRADIENTS[keras.backend.backend()]

    def step() -> Any:
        model.optimizer.apply(gradients_of(model, x, y), model.trainable_variables)
        return model.trainable_variables[-1].value

    return repeated(step, milliseconds)


def tensorflow_gradients(model: keras.Model, x: Any, y: Any) -> Any:
    import tensorflow as tf

    with tf.GradientTape() as tape:
        loss = model.compute_loss(y=y, y_pred=model(x, training=True))
    return tape.gradient(loss, model.trainable_variables)


def torch_gradients(model: keras.Model, x: Any, y: Any) -> Any:
    import torch

    loss = model.compute_loss(y=y, y_pred=model(x, training=True))
    return torch.autograd.grad(loss, [variable.value for variable in model.trainable_variables])


GRADIENTS = {"tensorflow": tensorflow_gradients, "torch": torch_gradients}
