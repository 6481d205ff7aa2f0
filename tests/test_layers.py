"""Layers and optimizers that take their own paths through TensorFlow."""

from functools import partial

import keras
import numpy as np
import pytest
from keras import layers

BATCH_SIZE = 4
SAMPLES = 10
VOCABULARY = 30
full = partial(pytest.param, marks=pytest.mark.full)


def normal(*shape):
    return np.random.default_rng(len(shape)).normal(size=shape).astype("float32")


def padded_tokens():
    """Token ids of several lengths, padded on the right with zeros."""
    random = np.random.default_rng(0)
    tokens = random.integers(1, VOCABULARY, size=(SAMPLES, 6), dtype="int32")
    lengths = random.integers(1, 7, size=(SAMPLES, 1))
    return np.where(np.arange(6) < lengths, tokens, 0), normal(SAMPLES, 1)


def recurrent_model(cell, *, mask, bidirectional=False, **options):
    layer = cell(5, **options)
    model = keras.Sequential(
        [
            keras.Input((6,), dtype="int32"),
            layers.Embedding(VOCABULARY, 4, mask_zero=mask),
            layers.Bidirectional(layer) if bidirectional else layer,
            layers.Dense(1),
        ]
    )
    model.compile("adam", "mse")
    return model


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        pytest.param(layers.LSTM, {"mask": True, "bidirectional": True}, id="masked BiLSTM"),
        pytest.param(layers.GRU, {"mask": True}, id="masked GRU"),
        pytest.param(layers.LSTM, {"mask": True, "use_cudnn": False}, id="masked LSTM loop"),
        full(layers.GRU, {"mask": False}, id="GRU"),
        full(layers.GRU, {"mask": False, "go_backwards": True}, id="backward GRU"),
        full(layers.LSTM, {"mask": False, "dropout": 0.3}, id="LSTM with dropout"),
        full(layers.GRU, {"mask": False, "recurrent_dropout": 0.3}, id="GRU loop with dropout"),
        full(layers.SimpleRNN, {"mask": False}, id="SimpleRNN"),
    ],
)
@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_recurrent_layer(cell, options, train_like_cpu):
    build = partial(recurrent_model, cell, **options)
    train_like_cpu(build, padded_tokens(), batch_size=BATCH_SIZE)


def embedding_model(optimizer, **options):
    model = keras.Sequential(
        [
            keras.Input((6,), dtype="int32"),
            layers.Embedding(VOCABULARY, 4),
            layers.GlobalAveragePooling1D(),
            layers.Dense(2, activation="softmax"),
        ]
    )
    model.compile(optimizer(**options), "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


@pytest.mark.parametrize(
    ("optimizer", "options"),
    [
        pytest.param(keras.optimizers.RMSprop, {}, id="RMSprop"),
        pytest.param(keras.optimizers.SGD, {}, id="SGD"),
        pytest.param(keras.optimizers.AdamW, {"weight_decay": 1.0}, id="AdamW"),
        full(keras.optimizers.SGD, {"momentum": 0.9, "nesterov": True}, id="Nesterov"),
        full(keras.optimizers.Adam, {"global_clipnorm": 0.01}, id="clipped Adam"),
    ],
)
def test_optimizer_with_sparse_gradients(optimizer, options, train_like_cpu):
    tokens, scores = padded_tokens()
    data = tokens, (scores[:, 0] > 0).astype("int64")
    build = partial(embedding_model, optimizer, **options)
    train_like_cpu(build, data, batch_size=BATCH_SIZE, validation_data=data)


def grouped_convolution_model():
    model = keras.Sequential(
        [
            keras.Input((6, 6, 4)),
            layers.Conv2D(6, 1),
            layers.Conv2D(4, 3, groups=2, activation="tanh"),
            layers.GlobalAveragePooling2D(),
        ]
    )
    model.compile("adam", "mse")
    return model


def test_grouped_convolution(train_like_cpu):
    data = normal(SAMPLES, 6, 6, 4), normal(SAMPLES, 4)
    train_like_cpu(grouped_convolution_model, data, batch_size=BATCH_SIZE)


def unet():
    image = keras.Input((8, 8, 1))
    skip = layers.Conv2D(4, 3, padding="same", activation="relu")(image)
    x = layers.MaxPooling2D()(skip)
    x = layers.Conv2D(8, 3, padding="same", activation="relu")(x)
    x = layers.Conv2DTranspose(4, 2, strides=2)(x)
    x = layers.Concatenate()([x, skip])
    model = keras.Model(image, layers.Conv2D(1, 1, activation="sigmoid")(x))
    model.compile("adam", "binary_crossentropy")
    return model


def test_unet(train_like_cpu):
    images = normal(SAMPLES, 8, 8, 1)
    train_like_cpu(unet, (images, (images > 0).astype("float32")), batch_size=BATCH_SIZE)
