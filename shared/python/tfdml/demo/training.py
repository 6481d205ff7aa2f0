"""Trains the demo's models on both devices and judges the results."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

import tfdml
from tfdml.demo import tasks

EPOCHS = 4
BATCH_SIZE = 32
# Rounding differs between devices, and training amplifies it. A wrong gradient gives far more.
TOLERATED_DIFFERENCE = 0.02


def train_and_compare() -> list[str]:
    """Returns what went wrong."""
    if not tf.config.list_physical_devices("GPU"):
        return ["TensorFlow did not load the plugin"]
    return [
        *_compare("ConvNet", tasks.convnet, tasks.convnet, tasks.stripes()),
        *_compare(
            "Bidirectional LSTM",
            partial(tasks.bidirectional_lstm, on_gpu=True),
            partial(tasks.bidirectional_lstm, on_gpu=False),
            tasks.waves(),
        ),
    ]


def _compare(
    title: str, gpu_model: Callable[[], Any], cpu_model: Callable[[], Any], data: tuple[Any, Any]
) -> list[str]:
    print(f"\n{title}")
    losses, dispatches = _train(gpu_model, data, verbose=1)
    with tf.device("/CPU:0"):
        cpu_losses, _ = _train(cpu_model, data, verbose=0)

    difference = np.max(np.abs(losses / cpu_losses - 1))
    print(f"Loss on the GPU: {_sequence(losses)} ({dispatches:,} shader dispatches)")
    print(f"Loss on the CPU: {_sequence(cpu_losses)} (largest difference {difference:.4%})")

    steps = EPOCHS * tasks.SAMPLES // BATCH_SIZE
    checks = {
        "did not train on the GPU": dispatches >= steps,
        "did not learn": losses[-1] < losses[0],
        "disagrees with the CPU": difference <= TOLERATED_DIFFERENCE,
    }
    return [f"{title} {failure}" for failure, passed in checks.items() if not passed]


def _train(build: Callable[[], Any], data: tuple[Any, Any], verbose: int) -> tuple[Any, int]:
    """Returns each epoch's loss and the dispatches that training took."""
    keras.utils.set_random_seed(0)
    model = build()
    before = tfdml.stats()["dispatches"]
    history = model.fit(*data, batch_size=BATCH_SIZE, epochs=EPOCHS, shuffle=False, verbose=verbose)
    return np.array(history.history["loss"]), tfdml.stats()["dispatches"] - before


def _sequence(losses: Any) -> str:
    return " -> ".join(f"{loss:.4f}" for loss in losses)
