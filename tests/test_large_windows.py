"""Pooling over windows with more taps than one thread should visit, or than lavapipe lets it."""

import numpy as np
import pytest
import tensorflow as tf


def pooled_and_gradient(pool, images, window):
    with tf.GradientTape() as tape:
        tape.watch(images)
        pooled = pool(images, window, window, "VALID")
    return pooled.numpy(), tape.gradient(pooled, images).numpy()


@pytest.mark.parametrize("window", [(300, 300), (1, 90_000), (90_000, 1)])
@pytest.mark.parametrize("pool", [tf.nn.avg_pool2d, tf.nn.max_pool2d])
def test_one_window_over_a_whole_image(pool, window, on_gpu):
    # The last tap is the largest, and the sum is exact in any order.
    images = np.ones((1, *window, 2), "float32")
    images[0, -1, -1] = 90_001
    with tf.device("/CPU:0"):
        expected = pooled_and_gradient(pool, tf.constant(images), window)
    with on_gpu():
        actual = pooled_and_gradient(pool, tf.constant(images), window)
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, rtol=1e-6)


@pytest.mark.parametrize(
    ("window", "strides"), [((9, 10), (4, 5)), ((70, 3), (60, 2)), ((2, 70), (1, 50))]
)
def test_positions_are_of_first_maxima_and_never_on_padding(window, strides, on_gpu):
    images = np.random.default_rng(0).integers(30, size=(2, 75, 80, 3)).astype("float32")
    images[1] = -np.inf

    with on_gpu():
        _, positions = tf.nn.max_pool_with_argmax(images, window, strides, "SAME")
    with tf.device("/CPU:0"):
        _, expected = tf.nn.max_pool_with_argmax(np.maximum(images, 0), window, strides, "SAME")
    np.testing.assert_array_equal(positions, expected)


def same_pooling(pool, images, window, strides):
    with tf.GradientTape() as tape:
        tape.watch(images)
        results = tf.nest.flatten(pool(images, window, strides, "SAME"))
    return [each.numpy() for each in [*results, tape.gradient(results[0], images)]]


@pytest.mark.parametrize("side", [9, 14, 2**31 - 1])
@pytest.mark.parametrize("pool", [tf.nn.avg_pool2d, tf.nn.max_pool2d, tf.nn.max_pool_with_argmax])
def test_a_window_may_dwarf_its_image(pool, side, on_gpu):
    images = np.random.default_rng(0).permutation(180).reshape(2, 5, 6, 3).astype("float32")
    with tf.device("/CPU:0"):
        # From this side on, every window covers whole rows.
        expected = same_pooling(pool, tf.constant(images), (3, min(side, 99)), (2, 2))
    with on_gpu():
        actual = same_pooling(pool, tf.constant(images), (3, side), (2, 2))
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, rtol=1e-6)


@pytest.mark.usefixtures("gpu")
def test_many_windows_of_millions_of_taps_are_refused():
    signal = tf.zeros((1, 1, 1 << 22, 1))
    with pytest.raises(tf.errors.UnimplementedError, match="limited to 1048576 taps"):
        tf.nn.max_pool2d(signal, (1, 1 << 21), 1, "VALID")
