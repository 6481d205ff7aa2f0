"""The demo's models, and generated data that they can learn."""

from __future__ import annotations

import inspect
from typing import Any

import keras
import numpy as np
from keras import layers

SAMPLES = 640


def convnet() -> Any:
    model = keras.Sequential(
        [
            keras.Input((16, 16, 1)),
            layers.Conv2D(8, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(16, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dropout(0.2),
            layers.Dense(4, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def stripes() -> tuple[Any, Any]:
    """Noisy images of stripes, labelled by which of four ways the stripes run."""
    random = np.random.default_rng(0)
    labels = random.integers(4, size=SAMPLES)
    angles = labels.reshape(-1, 1, 1) * np.pi / 4
    phases = random.uniform(0, 2 * np.pi, size=angles.shape)
    rows, columns = np.indices((16, 16))
    images = np.sin(rows * np.cos(angles) + columns * np.sin(angles) + phases)
    images += random.normal(scale=0.5, size=images.shape)
    return images[..., np.newaxis].astype("float32"), labels


def bidirectional_lstm(*, on_gpu: bool) -> Any:
    # Where a GPU is visible, Keras 3 picks its fused LSTM op even for a model on the CPU.
    can_choose = "use_cudnn" in inspect.signature(layers.LSTM.__init__).parameters
    options = {"use_cudnn": False} if can_choose and not on_gpu else {}
    lstm = layers.LSTM(32, return_sequences=True, **options)
    model = keras.Sequential(
        [
            keras.Input((20, 8)),
            layers.Bidirectional(lstm),
            layers.Flatten(),
            layers.Dense(16, activation="relu"),
            layers.Dense(1),
        ]
    )
    model.compile("adam", "mse")
    return model


def waves() -> tuple[Any, Any]:
    """Twenty noisy steps of eight sine waves, labelled by the first wave's next value."""
    random = np.random.default_rng(0)
    frequencies = random.uniform(0.2, 0.5, size=(SAMPLES, 1, 8))
    phases = random.uniform(0, 2 * np.pi, size=frequencies.shape)
    series = np.sin(frequencies * np.arange(21).reshape(-1, 1) + phases)
    past = series[:, :-1] + random.normal(scale=0.1, size=series[:, :-1].shape)
    return past.astype("float32"), series[:, -1, :1].astype("float32")
