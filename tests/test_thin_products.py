"""Products and convolutions that would leave their tiles nearly empty take other ways."""

import numpy as np
import pytest
import tensorflow as tf

from support.profiles import dispatch_labels

SLOW = pytest.mark.full
EXPLICIT = [[0, 0], [2, 0], [1, 2], [0, 0]]


def small_integers(*shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(shape).integers(-3, 4, shape).astype("float32")


@pytest.fixture
def labels_if_exact(on_gpu, tmp_path):
    """Compares a function with the CPU, and gives the labels of its dispatches."""

    def run(function, *arrays, dtype="float32"):
        with tf.device("/CPU:0"):
            expected = tf.cast(function(*arrays), dtype)
        with on_gpu(), tf.profiler.experimental.Profile(str(tmp_path)):
            actual = tf.function(function)(*(array.astype(dtype) for array in arrays)).numpy()
        np.testing.assert_array_equal(actual, expected)
        return " ".join(dispatch_labels(tmp_path))

    return run


@pytest.mark.parametrize(
    ("a", "b", "transposed"),
    [
        ((5000, 3, 3), (5000, 3, 4), False),
        pytest.param((90, 1, 5, 2), (80, 3, 5), True, marks=SLOW),
        pytest.param((2, 900_000), (900_000, 2), False, marks=SLOW),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", pytest.param("float16", marks=SLOW)])
def test_tiny_matrices_take_no_tiles(labels_if_exact, a, b, transposed, dtype):
    def product(a, b):
        return tf.matmul(a, b, transposed, transposed)

    labels = labels_if_exact(product, small_integers(*a), small_integers(*b), dtype=dtype)
    assert "reduce" in labels
    assert "tile" not in labels


@pytest.mark.parametrize(
    ("filters", "options", "dtype"),
    [
        ((3, 3, 64, 3), {"padding": "SAME"}, "float32"),
        pytest.param((3, 3, 64, 1), {"padding": "SAME"}, "float16", marks=SLOW),
        pytest.param((3, 4, 96, 4), {"padding": EXPLICIT}, "float32", marks=SLOW),
        pytest.param((9, 9, 32, 1), {"padding": "VALID"}, "float32", marks=SLOW),
        pytest.param((3, 2, 96, 2), {"padding": "SAME", "dilations": 3}, "float32", marks=SLOW),
        pytest.param((5, 3, 1, 1), {"padding": "SAME"}, "float32", marks=SLOW),
    ],
)
def test_convolution_to_few_channels(labels_if_exact, filters, options, dtype):
    def convolve(x, weights):
        return tf.nn.conv2d(x, weights, 1, **options)

    x = small_integers(4, 61, 70, filters[2])
    assert "stencil" in labels_if_exact(convolve, x, small_integers(*filters), dtype=dtype)


@pytest.mark.parametrize(
    ("filters", "strides", "padding"),
    [
        ((5, 4, 3, 64), 2, "SAME"),
        pytest.param((3, 3, 1, 64), 1, "VALID", marks=SLOW),
        pytest.param((3, 4, 4, 96), (1, 2), EXPLICIT, marks=SLOW),
        pytest.param((16, 16, 3, 96), 16, "VALID", marks=SLOW),
        pytest.param((4, 4, 1, 1), 3, "SAME", marks=SLOW),
    ],
)
def test_input_gradient_of_few_channels(labels_if_exact, filters, strides, padding):
    shape = (8, 99, 112, filters[2])
    with tf.device("/CPU:0"):
        result = tf.nn.conv2d(tf.zeros(shape), tf.zeros(filters), strides, padding)

    def gradient(dy, weights):
        return tf.nn.conv2d_transpose(dy, weights, shape, strides, padding)

    assert "stencil" in labels_if_exact(
        gradient, small_integers(*result.shape), small_integers(*filters)
    )


@pytest.mark.parametrize(
    ("filters", "padding"),
    [
        ((3, 3, 64, 3), "SAME"),
        pytest.param((4, 5, 32, 1), "VALID", marks=SLOW),
        pytest.param((3, 4, 64, 2), EXPLICIT, marks=SLOW),
    ],
)
def test_filter_gradient_of_few_outputs(labels_if_exact, filters, padding):
    x = small_integers(4, 61, 70, filters[2])
    with tf.device("/CPU:0"):
        result = tf.nn.conv2d(x, tf.zeros(filters), 1, padding)

    def gradient(x, dy):
        return tf.compat.v1.nn.conv2d_backprop_filter(x, filters, dy, [1, 1, 1, 1], padding)

    rows, columns, inputs, outputs = filters
    swapped = f"[1,{rows * columns * outputs},{inputs},"
    labels = labels_if_exact(gradient, x, small_integers(*result.shape))
    assert swapped in labels.replace(" ", "")
