"""A failure is an exception of the CPU's type, and the device stays usable."""

import numpy as np
import pytest
import tensorflow as tf

from support import dense

ANY_SHAPE = tf.TensorSpec(None)


def assert_device_works(on_gpu):
    with on_gpu():
        assert (tf.constant([1.0, 2.0]) * 3).numpy().tolist() == [3, 6]


@pytest.mark.parametrize(
    ("operation", "good", "bad"),
    [
        pytest.param(tf.add, (2, 3), (2, 4), id="broadcast"),
        pytest.param(tf.matmul, (3, 2), (2, 2), id="matmul"),
        pytest.param(lambda x, y: tf.reshape(x, tf.shape(y)), (3, 2), (4, 2), id="reshape"),
        pytest.param(lambda x, y: tf.concat([x, y], 0), (1, 3), (1, 2), id="concat"),
    ],
)
def test_cluster_fails_on_bad_shapes_and_then_runs_on_good_ones(operation, good, bad, on_gpu):
    def compute(x, y):
        return operation(x * 2, y + 1) - 1

    x = np.ones((2, 3), "float32")
    with tf.device("/CPU:0"):
        expected = compute(tf.constant(x), tf.ones(good))
        with pytest.raises(tf.errors.OpError) as on_cpu:
            compute(tf.constant(x), tf.ones(bad))

    function = tf.function(compute, input_signature=[ANY_SHAPE, ANY_SHAPE])
    for _ in range(2):
        with pytest.raises(on_cpu.type):
            function(x, np.ones(bad, "float32"))
        with on_gpu():
            np.testing.assert_array_equal(function(x, np.ones(good, "float32")), expected)


def test_failed_step_leaves_its_variables_unlocked(on_gpu):
    v = tf.Variable([1.0, 2.0])
    step = tf.function(lambda x: v.assign_add(v * x), input_signature=[ANY_SHAPE])
    with pytest.raises(tf.errors.InvalidArgumentError):
        step(tf.ones(3))
    with on_gpu():
        assert step(tf.ones(2)).numpy().tolist() == [2, 4]


def test_assertion_on_a_device_value_guards_a_write(gpu_work):
    v = tf.Variable(0.0)

    @tf.function
    def add_if_positive(x):
        with tf.control_dependencies([tf.debugging.assert_positive(x * 2, message="negative")]):
            v.assign_add(x)

    with gpu_work():
        add_if_positive(tf.constant(1.0))
        with pytest.raises(tf.errors.InvalidArgumentError, match="negative"):
            add_if_positive(tf.constant(-5.0))
        add_if_positive(tf.constant(2.0))
    assert v.numpy() == 3


def test_tensor_too_large_for_the_device(on_gpu):
    with pytest.raises(tf.errors.ResourceExhaustedError), tf.device("/GPU:0"):
        tf.fill([1 << 20, 1 << 20], 1.0)
    assert_device_works(on_gpu)


def test_error_in_the_input_pipeline_stops_fit(on_gpu):
    def batches():
        yield from [dense.data(dense.BATCH_SIZE)] * 3
        raise OSError("unreadable file")

    signature = (tf.TensorSpec((None, 3)), tf.TensorSpec((None, 2)))
    dataset = tf.data.Dataset.from_generator(batches, output_signature=signature)
    with pytest.raises(tf.errors.UnknownError, match="unreadable file"):
        dense.model().fit(dataset, shuffle=False, verbose=0)
    assert_device_works(on_gpu)
