"""Running out of memory is an error that a script can catch and go on from.

TensorFlow's allocator waits ten seconds before it gives up, so each such failure takes that long.
"""

import os
import pickle

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.client import device_lib

import tfdml
from support import dense, faults
from support.gpu import counted, gpu_work, on_gpu
from support.isolation import isolated, plugin_lines

MIB = 1 << 20
CODES = ["out-of-memory", "other-out-of-memory"]


def offered_mebibytes():
    (device,) = [d for d in device_lib.list_local_devices() if d.name.endswith("GPU:0")]
    return round(device.memory_limit / MIB)


def wide_model():
    """Its activations take 32 KiB a sample."""
    layers = [keras.Input((4,)), keras.layers.Dense(8192, "relu"), keras.layers.Dense(2)]
    model = keras.Sequential(layers)
    model.compile(keras.optimizers.SGD(1e-3), "mse")
    return model


def train(model, batch_size):
    x = np.ones((batch_size, 4), "float32")
    return model.train_on_batch(x, x[:, :2])


def assert_large_batch_fails_and_small_one_trains(model, between=lambda: None):
    before = model.get_weights()
    with pytest.raises(tf.errors.ResourceExhaustedError):
        train(model, 4096)
    between()
    for old, new in zip(before, model.get_weights()):
        np.testing.assert_array_equal(old, new)
    with gpu_work():
        losses = [train(model, 8) for _ in range(4)]
    assert losses[-1] < losses[0]


@pytest.mark.once
@isolated
def test_over_the_memory_limit():
    os.environ["TFDML_MEMORY_LIMIT_MB"] = "64"
    assert_large_batch_fails_and_small_one_trains(wide_model())


def copy_in_a_graph(array):
    with tf.device("/CPU:0"):
        on_host = tf.constant(array)

    @tf.function
    def total():
        with tf.device("/CPU:0"):
            doubled = on_host * 2
        with tf.device("/GPU:0"):
            return tf.reduce_sum(doubled)

    return total()


def copy_as_a_batch(array):
    return dense.model().fit(array, array[:, :2], batch_size=len(array), verbose=0)


@pytest.mark.once
@pytest.mark.full
@pytest.mark.parametrize("copy", [tf.constant, tf.Variable, copy_in_a_graph, copy_as_a_batch])
@isolated
def test_a_host_tensor_that_does_not_fit(copy):
    os.environ["TFDML_MEMORY_LIMIT_MB"] = "16"
    with pytest.raises(tf.errors.ResourceExhaustedError, match=r"out of memory|OOM") as raised:
        copy(np.ones((2 * MIB, 3), "float32"))
    assert raised.value.error_code == tf.errors.RESOURCE_EXHAUSTED
    with gpu_work():
        copy_as_a_batch(np.ones((8, 3), "float32"))


def test_only_a_failed_copy_becomes_a_shortage():
    failed_copy = tf.errors.InternalError(None, None, "Dst tensor is not initialized.")
    unpickled = pickle.loads(pickle.dumps(failed_copy))
    assert isinstance(unpickled, tf.errors.ResourceExhaustedError)
    assert isinstance(unpickled, tf.errors.InternalError)
    assert unpickled.message == failed_copy.message
    assert type(tf.errors.InternalError(None, None, message="other")) is tf.errors.InternalError


@pytest.mark.once
@pytest.mark.full
@pytest.mark.parametrize("code", CODES)
@isolated
def test_when_the_driver_has_no_memory(code):
    model = wide_model()
    train(model, 8)
    faults.inject(f"{code}:allocate:0:1000000")
    assert_large_batch_fails_and_small_one_trains(model, between=faults.clear)


@pytest.mark.once
@pytest.mark.parametrize("limit", [1, 256, 1800, 3000, 6000])
@isolated
def test_tensorflow_gets_the_limit(limit):
    faults.choose_adapter("memory=8192")
    os.environ["TFDML_MEMORY_LIMIT_MB"] = str(limit)
    assert offered_mebibytes() == limit


@pytest.mark.once
@isolated
def test_a_discrete_card_offers_its_own_budget():
    faults.choose_adapter("memory=3000")
    os.environ["TFDML_MEMORY_LIMIT_MB"] = "20000"
    assert tfdml.adapters()[0].memory_bytes == 3000 * MIB
    assert 2600 < offered_mebibytes() <= 3000


def make_replayed_step():
    """Ten dispatches: the first run joins the open list, and the next two are recorded."""
    state = tf.Variable(tf.eye(8))

    @tf.function
    def step(identity):
        value = state
        for _ in range(10):
            value = value @ identity
        return state.assign(value * 2)[0, 0]

    identity = tf.eye(8)
    return lambda: step(identity).numpy()


@pytest.mark.once
@pytest.mark.parametrize(
    ("code", "point"), [(CODES[0], "allocate"), (CODES[1], "list"), (CODES[1], "pipeline")]
)
@isolated
def test_a_passing_shortage_costs_only_the_caches(code, point):
    step = make_replayed_step()
    assert (tf.ones(4) * 3).numpy().sum() == 12
    faults.inject(f"{code}:{point}")
    assert [step() for _ in range(5)] == [2, 4, 8, 16, 32]
    assert faults.pending() == 0
    with counted() as work:
        assert (tf.ones(4) * 3).numpy().sum() == 12
    assert work["plans_built"] > 0


@pytest.mark.once
@isolated
def test_upload_memory_is_given_up_for_a_tensor():
    faults.choose_adapter("kind=integrated,memory=120")
    with on_gpu():
        uploaded = tf.constant(np.ones(15 * MIB // 4, "float32")) + 1
        assert uploaded.numpy().min() == 2
    del uploaded
    staging = faults.resident_bytes()
    faults.inject("out-of-memory:allocate")
    with on_gpu():
        large = tf.fill([40 * MIB // 4], 1.0)
        assert tf.reduce_min(large).numpy() == 1
    assert faults.pending() == 0
    # The new heap has 64 MiB at most.
    assert faults.resident_bytes() <= staging + 64 * MIB - 8 * MIB


@pytest.mark.once
@isolated
def test_work_that_is_lost_for_lack_of_memory_is_never_followed_by_stale_data():
    count = tf.Variable(0.0)
    assert count.assign_add(1).numpy() == 1
    faults.inject("out-of-memory:close")
    count.assign_add(1)
    for _ in range(2):
        with pytest.raises(tf.errors.InternalError, match=r"out of memory.*restart"):
            count.numpy()


@pytest.mark.once
@isolated
def test_no_room_for_a_scalar_is_an_error_and_no_endless_loop():
    tf.config.list_logical_devices()
    faults.inject("out-of-memory:allocate:0:1000000")
    with pytest.raises(tf.errors.InternalError, match="out of memory"), tf.device("/GPU:0"):
        (tf.constant(1.0) * 2).numpy()
    assert len(plugin_lines()) == 1


def test_memory_info_counts_temporaries(on_gpu):
    @tf.function
    def outer_product_times(x):
        return tf.reduce_sum((x @ tf.transpose(x)) @ x)

    x = tf.ones([1024, 16])
    tf.config.experimental.reset_memory_stats("GPU:0")
    with on_gpu():
        assert outer_product_times(x).numpy() == 1024 * 16 * 1024 * 16
    memory = tf.config.experimental.get_memory_info("GPU:0")
    assert memory["peak"] - memory["current"] >= 4 * MIB


@pytest.mark.parametrize(
    ("shape", "dtype", "limit"),
    [([1 << 30], "float32", r"limit of \d+ bytes"), ([1 << 16, 1 << 16], "int8", "2147483647")],
)
def test_a_tensor_over_a_limit_is_refused_before_memory_is_sought(shape, dtype, limit, gpu):
    with pytest.raises(tf.errors.ResourceExhaustedError, match=limit), tf.device("/GPU:0"):
        tf.fill(shape, tf.ones([], dtype))
