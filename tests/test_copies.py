"""TensorFlow's own copies to, from and within device memory."""

import numpy as np
import pytest
import tensorflow as tf

pytestmark = pytest.mark.usefixtures("gpu")


def pattern(count, dtype):
    return np.random.default_rng(count).integers(0, 100, size=count).astype(dtype)


def upload(array):
    with tf.device("/GPU:0"):
        tensor = tf.identity(array)
    assert "GPU" in tensor.backing_device
    return tensor


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "float32", "int64", "complex128"])
@pytest.mark.parametrize("count", [0, 1, 3, 1027])
def test_round_trip(dtype, count):
    array = pattern(count, dtype)
    np.testing.assert_array_equal(upload(array), array, strict=True)


def test_round_trip_larger_than_a_staging_buffer():
    array = np.arange(20_000_001, dtype="int64").view("uint8")[:100_000_003]
    assert np.array_equal(upload(array).numpy(), array)


def test_many_uploads_in_flight(on_gpu):
    with on_gpu():
        doubled = [upload(np.full(50_000, n, "float32")) * 2 for n in range(200)]
    for n, tensor in enumerate(doubled):
        assert (tensor.numpy() == 2 * n).all()


def test_freed_memory_is_not_reused_under_queued_work(on_gpu):
    with on_gpu():
        total = tf.zeros(1000)
        for n in range(100):
            total += upload(np.full(1000, n, "float32"))
    assert (total.numpy() == sum(range(100))).all()


def test_prefetch_to_device(on_gpu):
    rows = pattern(60, "float32").reshape(20, 3)
    dataset = tf.data.Dataset.from_tensor_slices(rows)
    total = tf.zeros(3)
    for row in dataset.apply(tf.data.experimental.prefetch_to_device("/GPU:0")):
        assert "GPU" in row.backing_device
        with on_gpu():
            total += row
    np.testing.assert_array_equal(total, rows.sum(axis=0))


@pytest.mark.parametrize("dtype", ["float16", "float32", "int64"])
def test_tensor_list_moves_rows_of_any_alignment(dtype):
    rows = pattern(15, dtype).reshape(5, 3)

    @tf.function
    def rearrange(rows):
        items = tf.TensorArray(rows.dtype, size=5, element_shape=[3]).unstack(rows)
        sparse = tf.TensorArray(rows.dtype, size=3, element_shape=[3]).write(1, items.read(3))
        return items.gather([4, 1, 2]), sparse.stack()

    with tf.device("/GPU:0"):
        gathered, stacked = rearrange(upload(rows))
    assert "GPU" in gathered.backing_device
    np.testing.assert_array_equal(gathered, rows[[4, 1, 2]])
    np.testing.assert_array_equal(stacked, [[0, 0, 0], rows[3], [0, 0, 0]])


def test_tensor_list_between_clusters_and_its_gradient(gpu_work):
    rows = pattern(15, "float32").reshape(5, 3)

    @tf.function
    def squares_and_gradient(rows):
        with tf.GradientTape() as tape:
            tape.watch(rows)
            squares = tf.map_fn(lambda row: row * row, rows + 1)
        return squares, tape.gradient(squares, rows)

    with gpu_work():
        squares, gradient = squares_and_gradient(upload(rows))
    np.testing.assert_array_equal(squares, (rows + 1) ** 2)
    np.testing.assert_array_equal(gradient, 2 * (rows + 1))


def test_op_without_a_kernel_falls_back_between_clusters(gpu_work):
    @tf.function
    def through_text(x):
        return tf.strings.to_number(tf.strings.as_string(x * 2)) + x

    with gpu_work():
        assert through_text(upload(np.float32([1, 2]))).numpy().tolist() == [3, 6]
