"""Trains a small network on the GPU and on the CPU. The argument is the API that must be used."""

import sys

import keras
import numpy as np
import tensorflow as tf

import tfdml


def train(device):
    keras.utils.set_random_seed(0)
    images = np.random.default_rng(0).random((16, 8, 8, 1), dtype=np.float32)
    with tf.device(device):
        layers = [keras.layers.Conv2D(4, 3, activation="relu"), keras.layers.Flatten()]
        model = keras.Sequential([keras.Input((8, 8, 1)), *layers, keras.layers.Dense(1)])
        model.compile("sgd", "mse")
        history = model.fit(images, images.mean(axis=(1, 2)), epochs=3, shuffle=False, verbose=0)
    return history.history["loss"]


def main():
    assert tf.config.list_physical_devices("GPU"), tfdml.adapters()
    assert tfdml.adapters()[0].api == sys.argv[1]
    expected = train("/CPU:0")
    before = tfdml.stats()["dispatches"]
    actual = train("/GPU:0")
    assert tfdml.stats()["dispatches"] > before
    np.testing.assert_allclose(actual, expected, rtol=1e-4)
    print("losses:", actual)


if __name__ == "__main__":
    main()
