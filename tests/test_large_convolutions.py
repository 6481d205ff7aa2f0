"""Convolutions large enough for the paths that the op table's sizes never reach."""

import numpy as np
import pytest
import tensorflow as tf

import tfdml


def convolution_and_gradients(x, filters, padding):
    with tf.GradientTape() as tape:
        tape.watch([x, filters])
        y = tf.nn.conv2d(x, filters, 1, padding)
    weights = np.random.default_rng(1).normal(size=y.shape).astype("float32")
    return [y, *tape.gradient(y, [x, filters], output_gradients=tf.constant(weights, y.dtype))]


@pytest.mark.parametrize(
    ("image", "outputs", "padding"),
    [
        ((6, 14, 11, 64), 72, "SAME"),
        pytest.param((2, 26, 26, 67), 65, "VALID", marks=pytest.mark.full),
        pytest.param((4, 13, 16, 64), 64, [[0, 0], [3, 0], [0, 2], [0, 0]], marks=pytest.mark.full),
    ],
)
def test_winograd_follows_float64(image, outputs, padding):
    random = np.random.default_rng(0)
    x = random.normal(size=image).astype("float32")
    filters = random.normal(size=(3, 3, image[-1], outputs)).astype("float32")
    with tf.device("CPU:0"):
        wide = [tf.constant(array, tf.float64) for array in (x, filters)]
        expected = convolution_and_gradients(*wide, padding)

    before = tfdml.stats()["dispatches"]
    actual = convolution_and_gradients(tf.constant(x), tf.constant(filters), padding)

    # Each of the three is a product between transforms; a direct one takes two dispatches at most.
    assert tfdml.stats()["dispatches"] - before >= 12
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=2e-5 * np.std(wanted))


def test_winograd_rounds_halves_once(on_gpu):
    random = np.random.default_rng(0)
    x = random.normal(size=(6, 14, 11, 64)).astype("float16")
    filters = random.normal(size=(3, 3, 64, 72)).astype("float16")
    with tf.device("CPU:0"):
        expected = tf.nn.conv2d(x.astype("float64"), filters.astype("float64"), 1, "SAME")

    with on_gpu() as work:
        actual = tf.nn.conv2d(x, filters, 1, "SAME")

    assert work["dispatches"] >= 4
    np.testing.assert_allclose(actual, expected, rtol=2**-11, atol=2e-5 * np.std(expected))
