"""Five models of kinds that the six do not cover, each small and with ten times the arithmetic."""

from __future__ import annotations

from functools import partial

import keras
from keras import layers

from benchmarks.models import Workload

TOKENS = 5000
TABLE_ROWS = 20_000


def unet(x: keras.KerasTensor, classes: int, *, filters: int) -> keras.KerasTensor:
    skips = []
    for depth in range(3):
        x = layers.Conv2D(filters << depth, 3, padding="same", activation="relu")(x)
        x = layers.Conv2D(filters << depth, 3, padding="same", activation="relu")(x)
        skips.append(x)
        x = layers.MaxPooling2D()(x)
    for depth in reversed(range(3)):
        x = layers.Conv2DTranspose(filters << depth, 3, strides=2, padding="same")(x)
        x = layers.Concatenate()([x, skips[depth]])
        x = layers.Conv2D(filters << depth, 3, padding="same", activation="relu")(x)
    return layers.Conv2D(classes, 1, activation="softmax")(x)


def gpt(x: keras.KerasTensor, classes: int, *, width: int) -> keras.KerasTensor:
    x = layers.Embedding(TOKENS, width)(x)
    for _ in range(2):
        normal = layers.LayerNormalization()(x)
        attention = layers.MultiHeadAttention(width // 32, 32, dropout=0.1)
        x = x + attention(normal, normal, use_causal_mask=True)
        hidden = layers.Dense(4 * width, activation="gelu")(layers.LayerNormalization()(x))
        x = x + layers.Dense(width)(hidden)
    return layers.Dense(classes, activation="softmax")(x)


def gru(x: keras.KerasTensor, classes: int, *, units: int) -> keras.KerasTensor:
    x = layers.Embedding(TOKENS, units // 2)(x)
    x = layers.GRU(units, return_sequences=True)(x)
    x = layers.GRU(units)(x)
    return layers.Dense(classes, activation="softmax")(x)


def tcn(x: keras.KerasTensor, classes: int, *, filters: int) -> keras.KerasTensor:
    x = layers.Conv1D(filters, 1)(x)
    for dilation in (1, 2, 4, 8, 16, 32):
        causal = partial(layers.Conv1D, filters, 3, padding="causal", dilation_rate=dilation)
        gated = causal(activation="tanh")(x) * causal(activation="sigmoid")(x)
        x = x + layers.Conv1D(filters, 1)(gated)
    return layers.Dense(classes, activation="softmax")(layers.GlobalMaxPooling1D()(x))


def dlrm(x: keras.KerasTensor, classes: int, *, width: int) -> keras.KerasTensor:
    tables = [layers.Embedding(TABLE_ROWS, width)(x[:, field]) for field in range(x.shape[1])]
    features = keras.ops.stack(tables, axis=1)
    pairs = layers.Flatten()(layers.Dot(axes=2)([features, features]))
    x = layers.Concatenate()([pairs, *tables])
    for _ in range(3):
        x = layers.Dense(16 * width, activation="relu")(x)
    return layers.Dense(classes, activation="softmax")(x)


OTHER_KINDS = {
    "unet": Workload(partial(unet, filters=16), (64, 64, 3), 3, batch_size=16, labelled_axes=2),
    "unet-10x": Workload(partial(unet, filters=32), (96, 96, 3), 3, batch_size=18, labelled_axes=2),
    "gpt": Workload(partial(gpt, width=128), (64,), TOKENS, 16, TOKENS, labelled_axes=1),
    "gpt-10x": Workload(partial(gpt, width=256), (200,), TOKENS, 18, TOKENS, labelled_axes=1),
    "gru": Workload(partial(gru, units=160), (50,), 10, 32, vocabulary=TOKENS),
    "gru-10x": Workload(partial(gru, units=512), (50,), 10, 32, vocabulary=TOKENS),
    "tcn": Workload(partial(tcn, filters=48), (500, 6), 10, batch_size=16),
    "tcn-10x": Workload(partial(tcn, filters=96), (1250, 6), 10, batch_size=16),
    "dlrm": Workload(partial(dlrm, width=16), (8,), 2, 1024, vocabulary=TABLE_ROWS),
    "dlrm-10x": Workload(partial(dlrm, width=32), (8,), 2, 2560, vocabulary=TABLE_ROWS),
}
