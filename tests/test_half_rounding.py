"""Shaders round to float16 as the CPU does, at every boundary."""

import numpy as np
import tensorflow as tf


def test_every_tie_and_its_neighbours(on_gpu):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves + np.append(halves[1:], np.float32(65536))) / 2
    extremes = np.array([1e-30, 1e5, 3e38, np.inf, np.nan], np.float32)
    x = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), extremes])
    x = np.concatenate([x, -x])
    with np.errstate(over="ignore"):
        expected = x.astype(np.float16)
    with on_gpu():
        stored = tf.cast(x, tf.float16).numpy()
        fused = tf.function(lambda x: tf.cast(tf.cast(x, tf.float16), tf.float32))(x).numpy()
    for actual in (stored, fused):
        np.testing.assert_array_equal(actual, expected)
        np.testing.assert_array_equal(np.signbit(actual[x == x]), np.signbit(expected[x == x]))


def test_a_long_odd_array_is_rounded_to_its_end(on_gpu):
    x = np.random.default_rng(0).standard_normal((1 << 20) + 1031, np.float32)
    with on_gpu():
        np.testing.assert_array_equal(tf.cast(x, tf.float16), x.astype(np.float16))
