"""A tiny regression model, for tests of what surrounds a step. Its users share their shaders."""

import keras
import numpy as np

BATCH_SIZE = 4


def model(**compile_options):
    dense = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, activation="tanh")])
    dense.compile("sgd", "mse", **compile_options)
    return dense


def data(samples=10):
    x = np.random.default_rng(0).normal(size=(samples, 3)).astype("float32")
    return x, x[:, :2] / 2


def outputs(dense, x):
    """What the model computes, in NumPy."""
    kernel, bias = dense.get_weights()
    return np.tanh(x @ kernel + bias)
