"""The short way from eager arithmetic to its op behaves as TensorFlow's long one does."""

import concurrent.futures
import itertools

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import op_callbacks

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("gpu")]

OPERATORS = ["__add__", "__sub__", "__mul__", "__truediv__"]


def outcome(function, *operands):
    """The result or the error, and the ops that ran."""
    ran = []

    def note(op, *_, **__):
        ran.append(op)

    op_callbacks.add_op_callback(note)
    try:
        result = function(*operands)
        return result.dtype, result.device, result.numpy().tolist(), ran
    except (tf.errors.OpError, TypeError, ValueError) as error:
        return type(error), str(error), ran
    finally:
        op_callbacks.remove_op_callback(note)


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_give_the_same_results_and_errors(name):
    short, long = getattr(tf.__internal__.EagerTensor, name), getattr(tf.Tensor, name)
    assert short is not long
    tensors = [tf.constant([1, 2], dtype) for dtype in ("float32", "float16", "int32")]
    others = [tf.constant([1.0, 2, 3]), tf.Variable([4.0, 5]), 2, 0.5, np.float32([3, 4]), None]
    for x, y in itertools.product(tensors, [*tensors, *others]):
        assert outcome(short, x, y) == outcome(long, x, y)


def test_operators_and_reductions_are_taped_and_traced(gpu_work):
    x, y = tf.constant([[1.0, 2]]), tf.constant([[4.0, 8]])

    def gradient():
        with tf.GradientTape() as tape:
            tape.watch(x)
            total = tf.reduce_sum((x + y) * (x - y) / y)
        return tape.gradient(total, x)

    for function in (gradient, tf.function(gradient)):
        with gpu_work():
            np.testing.assert_allclose(function(), [[0.5, 0.5]])


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 0, 3)])
def test_a_reduction_over_all_axes_makes_their_list_once(shape, monkeypatch):
    array = np.full(shape, 2, np.float32)
    x = tf.constant(array)
    tf.reduce_sum(x)
    monkeypatch.setattr(np, "arange", None)
    assert tf.reduce_sum(x).numpy() == array.sum()
    assert tf.reduce_prod(x, keepdims=True).shape == (1,) * len(shape)


def test_threads_do_not_get_each_others_host_inputs(gpu_work):
    x = tf.ones((2, 3, 4))

    def shapes_seen(axis):
        results = (tf.reshape(tf.reduce_sum(x, axis), [axis + 1, -1]) for _ in range(5000))
        return {tuple(result.shape) for result in results}

    with gpu_work(), concurrent.futures.ThreadPoolExecutor(3) as threads:
        assert list(threads.map(shapes_seen, range(3))) == [{(1, 12)}, {(2, 4)}, {(3, 2)}]
