"""The benchmark models, each at full size and scaled down. They work on any Keras backend."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import keras
import numpy as np
from keras import layers


@dataclass(frozen=True)
class Workload:
    """A model and the kind of data that it trains on."""

    architecture: Callable[[keras.KerasTensor, int], keras.KerasTensor]
    """Maps the inputs and the number of outputs to the outputs."""
    input_shape: tuple[int, ...]
    outputs: int
    """The number of classes, or 1 for a regression."""
    batch_size: int
    vocabulary: int | None = None
    """Set when the inputs are token ids."""
    labelled_axes: int = 0
    """How many leading axes of a sample have a class for each position."""

    def compiled_model(self) -> keras.Model:
        inputs = keras.Input(self.input_shape, dtype="int32" if self.vocabulary else "float32")
        model = keras.Model(inputs, self.architecture(inputs, self.outputs))
        loss = "mse" if self.outputs == 1 else "sparse_categorical_crossentropy"
        model.compile(optimizer="adam", loss=loss)
        return model

    def data(self, samples: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns random inputs and targets, the same on every call."""
        random = np.random.default_rng(0)
        shape = (samples, *self.input_shape)
        x: np.ndarray
        if self.vocabulary:
            x = random.integers(self.vocabulary, size=shape, dtype=np.int32)
        else:
            x = random.random(shape, dtype=np.float32)
        if self.outputs == 1:
            return x, random.random((samples, 1), dtype=np.float32)
        size = (samples, *self.input_shape[: self.labelled_axes])
        return x, random.integers(self.outputs, size=size, dtype=np.int32)


def one_weight(x: keras.KerasTensor, outputs: int) -> keras.KerasTensor:
    """So little arithmetic that its time is that of Keras's loop."""
    return layers.Dense(outputs, use_bias=False)(x)


def mlp(x: keras.KerasTensor, classes: int, *, width: int) -> keras.KerasTensor:
    x = layers.Dense(width, activation="relu")(x)
    x = layers.Dropout(0.2)(x)
    x = layers.Dense(width, activation="relu")(x)
    return layers.Dense(classes, activation="softmax")(x)


def convnet(x: keras.KerasTensor, classes: int, *, filters: int) -> keras.KerasTensor:
    x = layers.Conv2D(filters, 3, activation="relu")(x)
    x = layers.MaxPooling2D()(x)
    x = layers.Conv2D(2 * filters, 3, activation="relu")(x)
    x = layers.MaxPooling2D()(x)
    x = layers.Flatten()(x)
    x = layers.Dropout(0.5)(x)
    return layers.Dense(classes, activation="softmax")(x)


def bilstm(x: keras.KerasTensor, outputs: int, *, units: int) -> keras.KerasTensor:
    x = layers.Bidirectional(layers.LSTM(units, return_sequences=True))(x)
    x = layers.Flatten()(x)
    x = layers.Dense(units // 2, activation="relu")(x)
    return layers.Dense(outputs)(x)


def transformer(
    x: keras.KerasTensor, classes: int, *, vocabulary: int, width: int, blocks: int
) -> keras.KerasTensor:
    heads = 4
    x = layers.Embedding(vocabulary, width)(x)
    for _ in range(blocks):
        attended = layers.MultiHeadAttention(heads, width // heads)(x, x)
        x = layers.LayerNormalization()(x + layers.Dropout(0.1)(attended))
        hidden = layers.Dense(4 * width, activation="gelu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(width)(hidden))
    x = layers.GlobalAveragePooling1D()(x)
    return layers.Dense(classes, activation="softmax")(x)


def application(
    x: keras.KerasTensor, classes: int, *, build: Callable[..., keras.Model]
) -> keras.KerasTensor:
    return build(input_tensor=x, weights=None, classes=classes).output


def shortened_application(
    x: keras.KerasTensor, classes: int, *, build: Callable[..., keras.Model], last_layer: str
) -> keras.KerasTensor:
    """The first blocks of one of Keras's applications, under a classifier."""
    with keras.device("cpu"):  # Spares the GPU the weights that are dropped.
        whole = build(input_shape=x.shape[1:], weights=None, include_top=False)
    first_blocks = keras.Model(whole.input, whole.get_layer(last_layer).output)
    x = keras.models.clone_model(first_blocks)(x)
    x = layers.GlobalAveragePooling2D()(x)
    return layers.Dense(classes, activation="softmax")(x)


FULL_SIZE = {
    "floor": Workload(one_weight, (1,), outputs=1, batch_size=32),
    "mlp": Workload(partial(mlp, width=512), (784,), outputs=10, batch_size=128),
    "convnet": Workload(partial(convnet, filters=32), (28, 28, 1), outputs=10, batch_size=128),
    "bilstm": Workload(partial(bilstm, units=128), (60, 8), outputs=1, batch_size=32),
    "transformer": Workload(
        partial(transformer, vocabulary=20_000, width=256, blocks=4),
        (128,),
        outputs=2,
        batch_size=32,
        vocabulary=20_000,
    ),
    "mobilenet": Workload(
        partial(application, build=keras.applications.MobileNetV2),
        (96, 96, 3),
        outputs=10,
        batch_size=32,
    ),
    "resnet50": Workload(
        partial(application, build=keras.applications.ResNet50),
        (224, 224, 3),
        outputs=1000,
        batch_size=32,
    ),
}

SCALED_DOWN = {
    "floor": FULL_SIZE["floor"],
    "mlp": Workload(partial(mlp, width=48), (60,), outputs=10, batch_size=16),
    "convnet": Workload(partial(convnet, filters=8), (14, 14, 1), outputs=10, batch_size=8),
    "bilstm": Workload(partial(bilstm, units=12), (7, 8), outputs=1, batch_size=8),
    "transformer": Workload(
        partial(transformer, vocabulary=100, width=16, blocks=1),
        (12,),
        outputs=2,
        batch_size=8,
        vocabulary=100,
    ),
    "mobilenet": Workload(
        partial(
            shortened_application,
            build=partial(keras.applications.MobileNetV2, alpha=0.35),
            last_layer="block_2_add",
        ),
        (32, 32, 3),
        outputs=10,
        batch_size=4,
    ),
    "resnet50": Workload(
        partial(
            shortened_application, build=keras.applications.ResNet50, last_layer="conv2_block2_out"
        ),
        (32, 32, 3),
        outputs=10,
        batch_size=4,
    ),
}
