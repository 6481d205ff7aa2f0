"""Reductions and scans along rows, at lengths on both sides of each change of kernel."""

import numpy as np
import pytest
import tensorflow as tf

from op_table.runner import assert_same
from op_table.schema import Accuracy

SLOW = pytest.mark.full
LENGTHS = [3, 128, 1001, *(pytest.param(n, marks=SLOW) for n in (2, 8, 68, 2052, 8192, 8193, 8196))]


def normalised_with_gradient(x, weights):
    with tf.GradientTape() as tape:
        tape.watch(x)
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        y = tf.nn.softmax((x - mean) * tf.math.rsqrt(variance + 1e-3))
    return [y, mean, tape.gradient(y, x, weights), tf.argmax(x, -1)]


def compare(on_gpu, function, *arrays):
    def run(function):
        return [result.numpy() for result in function(*map(tf.constant, arrays))]

    with tf.device("/CPU:0"):
        expected = run(function)
    with on_gpu() as work:
        actual = run(tf.function(function))
    assert_same(actual, expected, Accuracy.SUMMED, "results")
    return work


@pytest.mark.parametrize("rows", [37, pytest.param(1, marks=SLOW)])
@pytest.mark.parametrize("length", LENGTHS)
def test_normalisation_and_softmax_along_rows(on_gpu, rows, length):
    x, weights = np.random.default_rng(length).standard_normal((2, rows, length), np.float32)
    compare(on_gpu, normalised_with_gradient, x, weights)


def test_rows_and_columns_of_one_length_are_kept_apart(on_gpu):
    def nested(x):
        totals = tf.reduce_sum(x, 1)
        return [tf.reduce_max(totals), (x - totals[:, None])[:, :, None] * x]

    compare(on_gpu, nested, np.random.default_rng(0).standard_normal((8, 8), np.float32))


def test_softmax_is_one_dispatch(on_gpu):
    x = np.random.default_rng(0).standard_normal((37, 128), np.float32)
    assert compare(on_gpu, lambda x: [tf.nn.softmax(x)], x)["dispatches"] == 1


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((70_001,), 0),
        ((5, 1028), 1),
        ((300, 7), 0),
        *(pytest.param(*case, marks=SLOW) for case in [((2000, 132), 1), ((300, 40_000), 0)]),
    ],
)
def test_long_scans_are_exact_in_integers(on_gpu, shape, axis):
    x = np.random.default_rng(0).integers(-(2**40), 2**40, shape)
    with on_gpu():
        actual = tf.cumsum(x, axis).numpy()
    np.testing.assert_array_equal(actual, x.cumsum(axis))
