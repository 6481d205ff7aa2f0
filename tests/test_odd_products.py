"""Products so large that their matrices are padded to whole quads."""

import numpy as np
import pytest
import tensorflow as tf


@pytest.mark.parametrize("transpose_a", [True, pytest.param(False, marks=pytest.mark.full)])
@pytest.mark.parametrize("transpose_b", [True, pytest.param(False, marks=pytest.mark.full)])
def test_padding_changes_no_result(on_gpu, transpose_a, transpose_b):
    numbers = np.random.default_rng(0)
    a, b = (numbers.integers(-9, 9, shape).astype("float32") for shape in [(601, 503), (503, 554)])
    with on_gpu() as work:
        stored_a, stored_b = a.T if transpose_a else a, b.T if transpose_b else b
        actual = tf.matmul(stored_a, stored_b, transpose_a, transpose_b).numpy()
    assert work["dispatches"] >= 3
    np.testing.assert_array_equal(actual, a @ b)
