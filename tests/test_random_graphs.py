"""Random graphs give the same results fused, unfused and on the CPU."""

import random

import numpy as np
import pytest
import tensorflow as tf

from op_table.runner import assert_same
from op_table.schema import Accuracy, between, data

STEPS = 12
MAX_ELEMENTS = 4096
OTHER_DTYPES = ["float16", "int64", "bfloat16", "uint8", "int16"]


# Each step makes a tensor from two earlier ones. On floats all are continuous and keep values
# small, so that a rounding cannot grow into a mismatch. Integers wrap, and must be equal.
def function(choose, x, _):
    if x.dtype.is_floating:
        functions = [tf.negative, tf.abs, tf.tanh, tf.sigmoid, tf.nn.relu, tf.atan, tf.nn.softmax]
        return rounded_once(choose.choice(functions), x)
    return choose.choice([tf.bitwise.invert, tf.square, lambda a: a // 3, lambda a: a % 101])(x)


def rounded_once(op, *operands):
    """The CPU's own kernels round 16-bit floats at every turn."""
    dtype = operands[0].dtype
    if dtype.is_floating and "CPU" in operands[0].device:
        return tf.cast(op(*(tf.cast(x, tf.float32) for x in operands)), dtype)
    return op(*operands)


def combination(choose, x, y):
    if x.shape != y.shape:
        y = fitted(y, [choose.choice([1, dim, dim]) for dim in x.shape])
    if x.dtype.is_floating:
        others = [lambda a, b: a * rounded_once(tf.tanh, b)]
    else:
        others = [tf.multiply, tf.bitwise.bitwise_xor]
    return choose.choice([tf.add, tf.subtract, tf.maximum, *others])(x, y)


def fitted(x, shape):
    count = int(np.prod(shape))
    repeated = tf.tile(tf.reshape(x, [-1]), [-(-count // x.shape.num_elements())])
    return tf.reshape(repeated[:count], shape)


def choice(choose, x, _):
    return tf.where(x > 0, x, x * (choose.uniform(0, 1) if x.dtype.is_floating else 3))


def conversion(choose, x, _):
    others = [tf.float32] if x.dtype.is_floating else [tf.int8, tf.uint16, tf.int32, tf.uint64]
    return tf.cast(tf.cast(x, choose.choice(others)), x.dtype)


def transposition(choose, x, _):
    return tf.transpose(x, choose.sample(range(3), 3))


def reshaping(choose, x, _):
    return tf.reshape(x, choose.sample(list(x.shape), 3))


def slicing(choose, x, _):
    starts = [choose.choice([None, choose.randrange(dim)]) for dim in x.shape]
    return x[tuple(slice(start, None, choose.choice([1, 1, 2, -1])) for start in starts)]


def rolling(choose, x, _):
    return tf.roll(x, choose.randrange(-9, 9), choose.randrange(3))


def padding(choose, x, _):
    margins = [[choose.choice([0, 0, 1, 4]) for _ in range(2)] for _ in range(3)]
    if choose.random() < 0.3:
        return tf.pad(x, np.minimum(margins, 1), "SYMMETRIC")
    return tf.pad(x, margins, constant_values=tf.constant(choose.choice([0, 1]), x.dtype))


def joining(choose, x, y):
    return tf.concat([x, fitted(y, x.shape)], choose.randrange(3))


def gathering(choose, x, _):
    axis = choose.randrange(3)
    return tf.gather(x, choose.choices(range(x.shape[axis]), k=choose.choice([3, 8])), axis=axis)


def scattering(choose, x, y):
    rows = np.int64(choose.choices(range(x.shape[0]), k=choose.choice([2, 5])))[:, None]
    kinds = [tf.tensor_scatter_nd_update, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max]
    scatter = choose.choice(kinds)
    return rounded_once(lambda a, b: scatter(a, rows, b), x, fitted(y, [len(rows), *x.shape[1:]]))


def reduction(choose, x, _):
    total = tf.reduce_mean if x.dtype.is_floating else tf.reduce_sum
    reduce = choose.choice([total, tf.reduce_max, tf.reduce_min])
    axes = choose.sample(range(3), choose.choice([1, 1, 2]))
    reduced = rounded_once(lambda a: reduce(a, axes, keepdims=True), x)
    return x - reduced if choose.random() < 0.5 else reduced


def averaged(total, count):
    return total * 2.0 ** -count.bit_length() if total.dtype.is_floating else total


def running_sum(choose, x, _):
    axis, backwards = choose.randrange(3), choose.random() < 0.5
    total = rounded_once(lambda a: tf.cumsum(a, axis, reverse=backwards), x)
    return averaged(total, x.shape[axis])


def product(choose, x, y):
    if x.dtype in (tf.uint8, tf.int16):  # The GPU has no such products.
        return x
    right = fitted(y, [x.shape[0], x.shape[2], choose.choice([1, 4, 5])])
    return averaged(rounded_once(tf.matmul, x, right), x.shape[2])


KINDS = [
    *[function, combination, reduction] * 3,
    *[choice, conversion, transposition, reshaping, slicing, rolling, padding, joining],
    *[gathering, scattering, running_sum, product],
]


def random_graph(seed, inputs):
    choose = random.Random(seed)
    tensors = list(inputs)
    while len(tensors) < len(inputs) + STEPS:
        result = choose.choice(KINDS)(choose, choose.choice(tensors[-3:]), choose.choice(tensors))
        if result.shape.num_elements() <= MAX_ELEMENTS:
            tensors.append(result)
    return [*tensors[-2:], choose.choice(tensors[len(inputs) :])]


def cases():
    """Every other graph is of float32."""
    for seed in range(300):
        dtype = OTHER_DTYPES[seed // 2 % len(OTHER_DTYPES)] if seed % 2 else "float32"
        yield pytest.param(seed, dtype, marks=[] if seed < 8 else [pytest.mark.full])


@pytest.mark.parametrize(("seed", "dtype"), list(cases()))
def test_fused_unfused_and_cpu_agree(seed, dtype, on_gpu):
    numbers = np.random.default_rng(seed)
    shapes = numbers.choice([1, 3, 4, 5, 8, 12], (2, 3))
    is_float = tf.as_dtype(dtype).is_floating
    inputs = [between(-2, 2, *shape) if is_float else data(*shape) for shape in shapes]
    arrays = [each.draw(numbers, dtype) for each in inputs]

    def run(graph):
        return [result.numpy() for result in graph(seed, [tf.constant(x) for x in arrays])]

    with tf.device("/CPU:0"):
        expected = run(random_graph)
    with on_gpu():
        unfused = run(random_graph)
    with on_gpu() as work:
        fused = run(tf.function(random_graph, autograph=False))

    assert work["clusters_run"] == 1
    assert_same(unfused, expected, Accuracy.SUMMED, "unfused")
    assert_same(fused, expected, Accuracy.SUMMED, "fused")


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_signed_overflow_wraps_inside_a_fused_kernel(dtype, on_gpu):
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(limits.min, limits.max, (4096, 3), dtype)
    with on_gpu():
        actual = tf.function(lambda x: tf.reduce_max(x * x, 1))(x)
    np.testing.assert_array_equal(actual, (x * x).max(1))
