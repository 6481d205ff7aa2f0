"""Keras's mixed policies train on the GPU alone, and follow training in float32."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from support import training
from support.gpu import counted

POLICIES = ["mixed_float16", "mixed_bfloat16"]
# How far the losses may be from those in float32.
LOSS_TOLERANCE = {"mixed_float16": 3e-3, "mixed_bfloat16": 2e-2}


@pytest.fixture(autouse=True)
def default_policy_afterwards():
    yield
    keras.config.set_dtype_policy("float32")


class Classifier:
    """Builds a compiled model with a convolution, normalisations, attention and dense layers."""

    def __init__(self, policy):
        self.policy = policy

    def __call__(self):
        keras.config.set_dtype_policy(self.policy)
        images = keras.Input((6, 6, 2))
        x = keras.layers.Conv2D(4, 3, padding="same", use_bias=False)(images)
        x = keras.layers.Activation("gelu")(keras.layers.BatchNormalization()(x))
        x = keras.layers.Reshape((9, 4))(keras.layers.MaxPooling2D()(x))
        x = keras.layers.LayerNormalization()(x + keras.layers.MultiHeadAttention(1, 4)(x, x))
        x = keras.layers.Dense(3)(keras.layers.GlobalAveragePooling1D()(x))
        model = keras.Model(images, keras.layers.Softmax(dtype="float32")(x))
        optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.1), 1024.0)
        model.compile(optimizer, "sparse_categorical_crossentropy")
        return model


@pytest.mark.parametrize("policy", POLICIES)
def test_training_with_loss_scaling_follows_float32(policy, gpu, without_gpu):
    images = np.random.default_rng(0).normal(size=(16, 6, 6, 2)).astype("float32")
    data = images, np.arange(16) % 3
    actual = training.train(Classifier(policy), data, batch_size=8)
    expected = without_gpu(training.train, Classifier("float32"), data, batch_size=8)

    training.assert_ran_on_gpu(actual)
    losses = actual.history["loss"]
    np.testing.assert_allclose(losses, expected.history["loss"], LOSS_TOLERANCE[policy])
    assert losses[1] < losses[0]


def test_overflow_skips_the_step_and_halves_the_scale(gpu_work):
    keras.config.set_dtype_policy("mixed_float16")
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    model.compile(keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(), 2.0**30), "mse")
    before = model.get_weights()
    with gpu_work():
        model.train_on_batch(np.ones((4, 3), "float32"), np.full((4, 2), 9, "float32"))

    assert model.optimizer.dynamic_scale.numpy() == 2.0**29
    for old, new in zip(before, model.get_weights()):
        np.testing.assert_array_equal(new, old)


def test_scale_grows_and_shrinks_as_on_the_cpu_in_one_cluster(gpu_work, without_gpu):
    with gpu_work():
        actual, clusters = train_through_an_overflow()
    expected, _ = without_gpu(train_through_an_overflow)
    assert clusters == 1
    for ours, theirs in zip(actual, expected):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-7)


def train_through_an_overflow():
    """Returns all variables, and the clusters of the last step."""
    keras.utils.set_random_seed(0)
    layers = [keras.Input((2,), dtype="int32"), keras.layers.Embedding(5, 3), keras.layers.Dense(1)]
    model = keras.Sequential(layers)
    optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.AdamW(), 8.0, 2)
    model.compile(optimizer, "mse")
    step = tf.function(model.train_step)
    for target in [1.0, 2.0, 1.0, np.inf, 3.0]:
        batch = tf.constant([[0, 3]]), tf.fill([1, 2, 1], target)
        with counted() as work:
            step(batch)
    return [value.numpy() for value in model.weights + optimizer.variables], work["clusters_run"]


def dispatches_for_loss_scaling(layer_count):
    def dispatches(optimizer):
        layers = [keras.layers.Dense(8) for _ in range(layer_count)]
        model = keras.Sequential([keras.Input((8,)), *layers])
        model.compile(optimizer, "mse")
        batch = np.ones((4, 8), "float32")
        model.train_on_batch(batch, batch)
        with counted() as work:
            model.train_on_batch(batch, batch)
        return work["dispatches"]

    scaled = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD())
    return dispatches(scaled) - dispatches(keras.optimizers.SGD())


@pytest.mark.usefixtures("gpu")
def test_finite_checks_of_many_layers_share_dispatches():
    assert 0 < dispatches_for_loss_scaling(24) <= dispatches_for_loss_scaling(8) + 4


def test_overflow_in_one_of_an_embeddings_repeated_rows_skips_the_step(gpu_work):
    table = keras.Variable(np.ones((5, 2), "float32"))
    optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(), 8.0)
    optimizer.build([table])

    @tf.function
    def step(rows):
        optimizer.apply([tf.IndexedSlices(rows, tf.constant([3, 3]), tf.constant([5, 2]))], [table])

    with gpu_work():
        step(tf.constant([[np.inf, 1], [1, 1]], tf.float32))
        step(tf.constant([[1, 1], [np.inf, 1]], tf.float32))
    assert optimizer.dynamic_scale.numpy() == 2
    assert (table.numpy() == 1).all()


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16])
def test_sums_and_products_accumulate_in_float32(dtype, on_gpu):
    # In 16 bits, a running sum of ones would stop growing at 2048 or at 256.
    ones = np.ones((4, 8192), dtype.as_numpy_dtype)
    with on_gpu():
        x = tf.constant(ones)
        results = [tf.reduce_sum(x, 1), tf.matmul(x, x, transpose_b=True), tf.cumsum(x, 1)[:, -1]]
    for result in results:
        assert result.dtype == dtype
        assert (result.numpy().astype("float32") == 8192).all()
