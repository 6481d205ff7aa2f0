"""Random graphs give the same results fused, unfused and on the CPU."""

import random

import numpy as np
import pytest
import tensorflow as tf

from op_table.runner import assert_same
from op_table.schema import Accuracy

STEPS = 12
MAX_ELEMENTS = 4096


# Each step makes a tensor from two earlier ones. All are continuous and keep values small, so that
# a rounding cannot grow into a mismatch.
def function(choose, x, _):
    return choose.choice([tf.negative, tf.abs, tf.tanh, tf.sigmoid, tf.nn.relu])(x)


def combination(choose, x, y):
    if x.shape != y.shape:
        y = fitted(y, [choose.choice([1, dim, dim]) for dim in x.shape])
    return choose.choice([tf.add, tf.subtract, tf.maximum, lambda a, b: a * tf.tanh(b)])(x, y)


def fitted(x, shape):
    count = int(np.prod(shape))
    repeated = tf.tile(tf.reshape(x, [-1]), [-(-count // x.shape.num_elements())])
    return tf.reshape(repeated[:count], shape)


def choice(choose, x, _):
    return tf.where(x > 0, x, x * choose.uniform(0, 1))


def transposition(choose, x, _):
    return tf.transpose(x, choose.sample(range(3), 3))


def reshaping(choose, x, _):
    return tf.reshape(x, choose.sample(list(x.shape), 3))


def slicing(choose, x, _):
    starts = [choose.choice([None, choose.randrange(dim)]) for dim in x.shape]
    return x[tuple(slice(start, None, choose.choice([1, 1, 2, -1])) for start in starts)]


def padding(choose, x, _):
    margins = [[choose.choice([0, 0, 1, 4]) for _ in range(2)] for _ in range(3)]
    return tf.pad(x, margins, constant_values=choose.choice([0, 0.5]))


def joining(choose, x, y):
    return tf.concat([x, fitted(y, x.shape)], choose.randrange(3))


def gathering(choose, x, _):
    axis = choose.randrange(3)
    return tf.gather(x, choose.choices(range(x.shape[axis]), k=choose.choice([3, 8])), axis=axis)


def reduction(choose, x, _):
    reduce = choose.choice([tf.reduce_mean, tf.reduce_max, tf.reduce_min])
    reduced = reduce(x, choose.sample(range(3), choose.choice([1, 1, 2])), keepdims=True)
    return x - reduced if choose.random() < 0.5 else reduced


KINDS = [
    *[function, combination, reduction] * 2,
    *[choice, transposition, reshaping, slicing, padding, joining, gathering],
]


def random_graph(seed, inputs):
    choose = random.Random(seed)
    tensors = list(inputs)
    while len(tensors) < len(inputs) + STEPS:
        result = choose.choice(KINDS)(choose, choose.choice(tensors[-3:]), choose.choice(tensors))
        if result.shape.num_elements() <= MAX_ELEMENTS:
            tensors.append(result)
    return [*tensors[-2:], choose.choice(tensors[len(inputs) :])]


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(6, 150))]
)
def test_fused_unfused_and_cpu_agree(seed, on_gpu):
    numbers = np.random.default_rng(seed)
    shapes = numbers.choice([1, 3, 4, 5, 8, 12], (2, 3))
    arrays = [numbers.uniform(-2, 2, shape).astype(np.float32) for shape in shapes]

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
