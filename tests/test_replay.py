"""A recorded plan is reused when it fits, and only then."""

import concurrent.futures

import numpy as np
import tensorflow as tf

RANDOM = np.random.default_rng(0)


def integers(*shape):
    """Small whole numbers, whose sums are exact in any order."""
    return RANDOM.integers(-4, 5, size=shape).astype("float32")


def layer(x, w):
    return tf.reduce_sum(tf.nn.relu(x @ w), axis=0)


def expected_layer(x, w):
    return np.maximum(x @ w, 0).sum(axis=0)


def any_shape_layer():
    matrix = tf.TensorSpec([None, None])
    return tf.function(layer, input_signature=[matrix, matrix])


def test_replay_follows_inputs_and_outputs_that_move(gpu_work):
    def many_layers(x, w):  # A plan of few dispatches is recorded anew instead.
        for _ in range(12):
            x = tf.sign(x @ w)
        return x

    function = tf.function(many_layers)
    arrays = [(integers(9, 5), integers(5, 5)) for _ in range(20)]
    with tf.device("/GPU:0"):
        inputs = [(tf.identity(x), tf.identity(w)) for x, w in arrays]
        for _ in range(2):
            function(*inputs[0])

    # All tensors stay alive, so none shares an address, and none is read until all are queued.
    with gpu_work() as work, tf.device("/GPU:0"):
        outputs = [function(*pair) for pair in inputs]
    for output, pair in zip(outputs, arrays):
        with tf.device("/CPU:0"):
            np.testing.assert_array_equal(output, many_layers(*map(tf.constant, pair)))
    assert work["replays"] == work["clusters_run"] == len(inputs)
    assert work["plans_built"] == work["shader_compiles"] == 0


def test_one_tensor_as_two_inputs_and_then_two_tensors(on_gpu):
    function = any_shape_layer()
    a, b = integers(5, 5), integers(5, 5)
    with on_gpu():
        tensors = {id(array): tf.identity(array) for array in (a, b)}
        for x, w in [(a, a), (a, b), (b, a), (b, b)]:
            result = function(tensors[id(x)], tensors[id(w)])
            np.testing.assert_array_equal(result, expected_layer(x, w))


def test_shapes_may_change_and_come_back(on_gpu):
    function = any_shape_layer()

    def run_all_shapes():
        for rows, inner, columns in [(9, 5, 7), (1, 5, 7), (0, 5, 7), (130, 5, 7), (9, 0, 7)]:
            x, w = integers(rows, inner), integers(inner, columns)
            np.testing.assert_array_equal(function(x, w), expected_layer(x, w))

    with on_gpu():
        run_all_shapes()
    with on_gpu() as work:
        run_all_shapes()
    assert work["plans_built"] == 0


def test_many_shapes_do_not_need_many_shaders(on_gpu):
    function = tf.function(lambda x: x * 2 + 1, input_signature=[tf.TensorSpec([None])])
    with on_gpu() as work:
        for size in [*range(1, 300), 1, 2, 3]:
            x = integers(size)
            np.testing.assert_array_equal(function(x), x * 2 + 1)
    assert work["shader_compiles"] <= 10


def test_integers_that_set_a_shape_or_an_axis_select_the_plan(on_gpu):
    function = tf.function(lambda x, shape, axis: tf.reduce_sum(tf.reshape(x, shape), axis))
    x = integers(12)
    with on_gpu():
        for shape, axis in [((3, 4), 0), ((3, 4), 1), ((4, 3), 1), ((3, 4), 0)]:
            result = function(tf.constant(x), tf.constant(shape), tf.constant(axis))
            np.testing.assert_array_equal(result, x.reshape(shape).sum(axis))


def test_integers_that_are_data_do_not(on_gpu):
    table = integers(20, 3)
    function = tf.function(lambda table, ids: tf.gather(table, ids + 1) * 2)
    with on_gpu() as work:
        for _ in range(8):
            ids = RANDOM.integers(19, size=5, dtype="int32")
            result = function(tf.constant(table), tf.constant(ids))
            np.testing.assert_array_equal(result, table[ids + 1] * 2)
    assert work["plans_built"] == 1


def test_replayed_random_numbers_follow_their_seed(on_gpu):
    def draw(seed):
        return tf.random.stateless_uniform([6], seed)

    function = tf.function(draw)
    for seed in ([1, 2], [1, 3], [7, 2], [1, 2]):
        with tf.device("/CPU:0"):
            expected = draw(seed)
        with on_gpu():
            np.testing.assert_array_equal(function(tf.constant(seed)), expected)


def test_threads_share_a_function(gpu_work):
    function = any_shape_layer()
    arrays = [(integers(9 + index % 3, 5), integers(5, 7)) for index in range(60)]
    with gpu_work(), concurrent.futures.ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda pair: function(*pair).numpy(), arrays))
    for result, pair in zip(results, arrays):
        np.testing.assert_array_equal(result, expected_layer(*pair))


def test_long_eager_chain_without_a_read(on_gpu):
    with on_gpu() as work:
        x, one = tf.zeros(5), tf.ones(5)
        for _ in range(3000):
            x = x + one
        assert x.numpy().tolist() == [3000] * 5
    assert work["submits"] < work["clusters_run"] / 10
