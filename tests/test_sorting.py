"""tf.sort and tf.argsort against NumPy."""

import numpy as np
import pytest
import tensorflow as tf


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((40, 9, 3), 1), pytest.param((300_001,), 0, marks=pytest.mark.full)],
    ids=["short lines", "one long line"],
)
def test_sorting_is_stable(shape, axis, dtype, on_gpu):
    random = np.random.default_rng(0)
    # Many ties, and integers that differ in either word.
    x = (random.integers(-3, 3, shape) * 2**33 + random.integers(-3, 3, shape)).astype(dtype)
    with on_gpu():
        order = tf.argsort(x, axis, stable=True)
        descending = tf.sort(x, axis, "DESCENDING")
    np.testing.assert_array_equal(order, np.argsort(x, axis, kind="stable"))
    np.testing.assert_array_equal(descending, np.flip(np.sort(x, axis), axis))


def test_nan_sorts_above_infinity(on_gpu):
    x = np.float32([1, np.nan, -np.inf, 3, np.inf, np.nan, -2])
    with on_gpu():
        ascending = tf.sort(x)
        highest = tf.math.top_k(x, 3).indices
    np.testing.assert_array_equal(ascending, np.sort(x))
    assert highest.numpy().tolist() == [1, 5, 4]
