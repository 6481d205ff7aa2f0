"""An update of a few rows of a large variable costs what those rows do."""

import numpy as np
import pytest
import tensorflow as tf

from support.gpu import counted

ROWS = 1 << 20
INDICES = [7, ROWS - 1, 7]


def assign(variable, change):
    variable.scatter_update(change)


def add(variable, change):
    variable.scatter_add(change)


def multiply(variable, change):
    variable.scatter_mul(change)


def descend(variable, change):
    tf.raw_ops.ResourceSparseApplyProximalGradientDescent(
        var=variable.handle, alpha=1.0, l1=0.0, l2=0.0, grad=change.values, indices=change.indices
    )


@pytest.mark.parametrize(
    ("update", "dtype", "expected"),
    [
        (assign, "float32", [4, 3]),
        (assign, "uint8", [4, 3]),
        (add, "float16", [7, 4]),
        (multiply, "int64", [8, 3]),
        (descend, "float32", [-5, -2]),
    ],
)
def test_update_needs_no_memory_for_the_other_rows(update, dtype, expected, on_gpu):
    with on_gpu():
        variable = tf.Variable(tf.ones([ROWS], dtype))
        change = tf.IndexedSlices(tf.constant([2, 3, 4], dtype), tf.constant(INDICES, tf.int64))
        tf.config.experimental.reset_memory_stats("GPU:0")
        before = tf.config.experimental.get_memory_info("GPU:0")["current"]
        with counted() as work:
            update(variable, change)
        peak = tf.config.experimental.get_memory_info("GPU:0")["peak"]

    assert work["dispatches"] > 0
    assert peak - before < ROWS // 10
    wanted = np.ones(ROWS, dtype)
    wanted[INDICES[:2]] = expected
    np.testing.assert_array_equal(variable.numpy(), wanted)
