"""A small graph that keeps coming back runs as one eager op, with the same effects."""

import concurrent.futures
import gc

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from tensorflow.python.eager import context

from support.gpu import gpu_work
from tfdml.adjustments.host_arrays import host_copy
from tfdml.adjustments.inline import CALLS_BEFORE_INLINING
from tfdml.adjustments.repeats import CALLS_BEFORE_TRACE
from tfdml.adjustments.traces import Traces

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("gpu")]

CALLS = CALLS_BEFORE_INLINING + 4


@pytest.fixture
def pooled_calls(monkeypatch):
    """The names of the graphs that went to TensorFlow's thread pool."""
    names, call_function = [], context.Context.call_function

    def noting(self, name, *arguments):
        names.append(name)
        return call_function(self, name, *arguments)

    monkeypatch.setattr(context.Context, "call_function", noting)
    return names


def remembered(function):
    """The function of one tensor as one of an array, which reaches it in host memory."""
    traces = Traces(tf.function(function, autograph=False))

    def call(values, dtype="float32"):
        tensor = host_copy(np.array(values, dtype))
        return traces.call(tensor, [tensor])

    return call


def classifier():
    keras.utils.set_random_seed(0)
    stack = [layers.Embedding(5, 3), layers.Flatten(), layers.Dropout(0.3), layers.Dense(3)]
    model = keras.Sequential([keras.Input((2,), dtype="int32"), *stack, layers.Softmax()])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def tokens_and_labels(samples):
    tokens = np.random.default_rng(0).integers(5, size=(samples, 2), dtype=np.int32)
    return tokens, tokens[:, 0] % 3


def test_fit_goes_on_inline_and_follows_the_cpu(train_like_cpu, pooled_calls):
    train_like_cpu(classifier, tokens_and_labels(4 * CALLS), batch_size=4)
    assert sum(b"one_step" in name for name in pooled_calls) == CALLS_BEFORE_INLINING + 1


def train_by_hand():
    keras.utils.set_random_seed(0)
    stack = [layers.Dense(3, "tanh"), layers.BatchNormalization(), layers.Dropout(0.3)]
    model = keras.Sequential([keras.Input((2,)), *stack, layers.Dense(1)])
    optimizer = keras.optimizers.SGD(0.02, momentum=0.5)
    for x in np.random.default_rng(0).normal(size=(CALLS_BEFORE_TRACE + CALLS, 4, 2)):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((model(x.astype("float32"), training=True) - 1) ** 2)
        optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
    return [*model.get_weights(), optimizer.iterations.numpy()]


def test_a_loop_written_by_hand_goes_on_inline_and_follows_the_cpu(without_gpu, pooled_calls):
    with gpu_work():
        actual = train_by_hand()
    counts = [pooled_calls.count(name) for name in set(pooled_calls)]
    assert len(counts) == 3
    assert max(counts) <= CALLS_BEFORE_INLINING + 1
    for ours, theirs in zip(actual, without_gpu(train_by_hand)):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("device", ["GPU:0", "CPU:0"])
def test_each_call_updates_a_variable_once_wherever_that_is(device, pooled_calls):
    with tf.device(device):
        total = tf.Variable(0.0)

    def add(x):
        total.assign_add(tf.reduce_sum(x * 2))

    call = remembered(add)
    with gpu_work():
        for step in range(CALLS):
            call([step, 1])
    assert total.numpy() == sum(2 * step + 2 for step in range(CALLS))
    assert (len(pooled_calls) == CALLS) == (device == "CPU:0")


def test_python_code_in_a_graph_runs_once_a_call(pooled_calls):
    seen = []

    def noting(x):
        tf.numpy_function(seen.append, [x * 2], [])
        return x + 1

    call = remembered(noting)
    assert [call(step).numpy() for step in range(CALLS)] == list(range(1, CALLS + 1))
    assert seen == list(range(0, 2 * CALLS, 2))
    assert len(pooled_calls) == CALLS


def test_integers_that_decide_a_shape_stay_on_the_host(pooled_calls):
    call = remembered(lambda size: tf.fill(size, 1.0) * 2)
    for step in range(CALLS):
        assert call([step % 2 + 1], "int32").numpy().tolist() == [2] * (step % 2 + 1)
    assert len(pooled_calls) == CALLS


def test_seeded_random_numbers_do_not_start_over():
    call = remembered(lambda x: x + tf.random.uniform((), seed=1))
    assert len({float(call(0)) for _ in range(CALLS)}) == CALLS


def test_an_error_is_the_usual_one():
    matrix = tf.TensorSpec([None, None])
    traces = Traces(tf.function(lambda x: x @ x + 1, input_signature=[matrix]))
    square, oblong = tf.ones((2, 2)), tf.ones((2, 3))
    for _ in range(CALLS):
        traces.call(square, [square])
    with pytest.raises(tf.errors.InvalidArgumentError, match="in MatMul node 'matmul'"):
        traces.call(oblong, [oblong])
    np.testing.assert_array_equal(traces.call(square, [square]), np.full((2, 2), 3))


def test_threads_get_their_own_results(pooled_calls):
    call = remembered(lambda x: x * 2 + 1)
    for _ in range(CALLS):
        call(0)
    pooled_calls.clear()
    with gpu_work(), concurrent.futures.ThreadPoolExecutor(4) as threads:
        results = list(threads.map(call, range(2000)))
    assert tf.stack(results).numpy().tolist() == list(range(1, 4000, 2))
    assert not pooled_calls


def test_a_graph_that_has_run_inline_is_freed(pooled_calls):
    def used_bytes():
        gc.collect()
        return tf.config.experimental.get_memory_info("GPU:0")["current"]

    table = np.arange(1 << 18, dtype=np.float32)
    before = used_bytes()
    call = remembered(lambda x: tf.reduce_max(x * table))
    assert [call(1).numpy() for _ in range(CALLS)] == [table[-1]] * CALLS
    assert len(pooled_calls) < CALLS
    assert used_bytes() >= before + table.nbytes
    del call
    assert used_bytes() < before + table.nbytes
