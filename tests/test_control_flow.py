"""Branches and loops split a graph into clusters and keep their meaning."""

from functools import partial

import numpy as np
import pytest
import tensorflow as tf

from support import dense


def branch(x):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: tf.tanh(x) * x, lambda: -3 * x) + 1


def switch(x):
    index = tf.cast(tf.argmax(x), tf.int32)
    return tf.switch_case(index, [lambda: x * x, lambda: x + 2, lambda: tf.exp(x)])


def counted_loop(x):
    for _ in tf.range(4):
        x = tf.tanh(x) + 0.5 * x
    return x


def loop_until_large(x):
    while tf.reduce_sum(x * x) < 50:
        x = 2 * x + 0.1
    return x


def branch_in_nested_loops(x):
    for outer in tf.range(3):
        for _ in tf.range(outer):
            x = tf.cond(tf.reduce_sum(x) > 0, lambda x=x: x - 1, lambda x=x: x * -0.7)
    return x


def scan(x):
    return tf.scan(lambda total, item: total * item + 1, x)


def growing_loop(x):
    for _ in tf.range(3):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(x, tf.TensorShape([None]))])
        x = tf.concat([x, x[:2] * 2], axis=0)
    return x


@pytest.mark.parametrize(
    "function",
    [branch, switch, counted_loop, loop_until_large, branch_in_nested_loops, scan, growing_loop],
)
def test_values_and_gradients_match_the_cpu(function, gpu_work):
    def value_and_gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return y, tape.gradient(y, x)

    on_gpu, on_cpu = tf.function(value_and_gradient), tf.function(value_and_gradient)
    for x in ([0.5, 1.0, -0.25], [-0.5, -2.0, 0.25], [9.0, 1.0, 2.0]):
        with tf.device("/CPU:0"):
            expected = on_cpu(tf.constant(x))
        with gpu_work():
            actual = on_gpu(tf.constant(x))
        for result, reference in zip(actual, expected):
            np.testing.assert_allclose(result, reference, rtol=1e-5, atol=1e-6)


def test_only_the_taken_branch_writes(gpu_work):
    positives, negatives = tf.Variable(0.0), tf.Variable(0.0)

    @tf.function
    def record(x):
        if x > 0:
            positives.assign_add(x)
        else:
            negatives.assign_add(x)
        return positives * 10 + negatives

    with gpu_work():
        assert [record(tf.constant(x)).numpy() for x in (1.0, -2.0, 3.0)] == [10, 8, 38]


@pytest.mark.parametrize("iterations", [0, 1, 30])
def test_loop_updates_a_variable_in_order(iterations, gpu_work):
    v = tf.Variable(1.0)

    @tf.function
    def run(count):
        total = v * 0
        for _ in tf.range(count):
            total += v.assign_add(1.0)
        return total + v

    with gpu_work():
        assert run(tf.constant(iterations)) == sum(range(2, iterations + 2)) + iterations + 1


def test_python_function_in_the_middle_of_a_graph(gpu_work):
    v = tf.Variable(1.0)

    @tf.function
    def step(x):
        with tf.control_dependencies([v.assign_add(x * 2)]):
            seen = tf.py_function(lambda: v.numpy() * 10, [], tf.float32)
        v.assign_add(seen)

    with gpu_work():
        step(tf.constant(1.0))
    assert v.numpy() == 33


def test_steps_per_execution(train_like_cpu):
    build = partial(dense.model, steps_per_execution=4)
    train_like_cpu(build, dense.data(22), batch_size=dense.BATCH_SIZE)


@pytest.mark.parametrize("function", [branch, counted_loop, scan])
def test_second_order_gradient_matches_the_cpu(function, gpu_work):
    def curvature(x):
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = tf.square(function(x))
            slope = inner.gradient(y, x)
        return outer.gradient(slope, x)

    x = [0.5, 1.0, -0.25]
    with tf.device("/CPU:0"):
        expected = tf.function(curvature)(tf.constant(x))
    with gpu_work():
        actual = tf.function(curvature)(tf.constant(x))
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


def test_loop_body_is_one_cluster(gpu_work):
    @tf.function
    def iterate(x, count):
        for _ in tf.range(count):
            x = tf.tanh(x * 2) + tf.exp(-x) * tf.sin(x) - 1
        return x

    def dispatches(count):
        with gpu_work() as work:
            iterate(tf.ones(3), tf.constant(count)).numpy()
        return work["dispatches"]

    assert dispatches(12) - dispatches(2) == 10


def list_gradient(x):
    """Two reads of one list make the gradient add two lists, and fill others with zeros."""
    with tf.GradientTape() as tape:
        tape.watch(x)
        rows = tf.TensorArray(x.dtype, size=2, clear_after_read=False).unstack(x)
        y = rows.read(0) * rows.read(1) + rows.read(0)
    return tape.gradient(y, x)


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
def test_gradient_adds_tensor_lists(dtype, gpu):
    x = tf.constant([[1, 2], [3, 4]], dtype)
    with tf.device("/GPU:0"):
        assert tf.function(list_gradient)(x).numpy().tolist() == [[4, 5], [1, 2]]


def test_gradient_of_tensor_lists_leaks_no_memory(gpu_work):
    gradient = tf.function(list_gradient)
    x = tf.ones((2, 1000))

    def memory_after(steps):
        with gpu_work():
            for _ in range(steps):
                gradient(x).numpy()
        return tf.config.experimental.get_memory_info("GPU:0")["current"]

    # A step's own tensors may still be on their way out.
    before = memory_after(2)
    assert memory_after(100) - before < 10 * x.numpy().nbytes
