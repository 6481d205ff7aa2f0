"""Eager calls that tfdml turns into graphs give what the calls themselves would."""

import copy
import gc
import weakref

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from support.gpu import counted
from tfdml.adjustments.repeats import CALLS_BEFORE_TRACE

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("gpu")]

CALLS = CALLS_BEFORE_TRACE + 2
X = np.random.default_rng(0).normal(size=(4, 3)).astype("float32")


def sequential(*middle):
    keras.utils.set_random_seed(0)
    return keras.Sequential([keras.Input((3,)), layers.Dense(3, "tanh"), *middle, layers.Dense(2)])


def last_of_many(call):
    for _ in range(CALLS):
        with counted() as work:
            result = call()
    return result, work["clusters_run"]


def train_by_hand():
    """Returns the weights, and the clusters of the last update."""
    keras.utils.set_random_seed(0)
    stack = [layers.Embedding(5, 3), layers.BatchNormalization(), layers.Dropout(0.3)]
    model = keras.Sequential([keras.Input((2,), dtype="int32"), *stack, layers.Dense(1)])
    optimizer = keras.optimizers.SGD(0.05, momentum=0.5)
    for step in range(2 * CALLS + 1):
        optimizer.learning_rate = 0.05 / (step + 1)
        optimizer.momentum = 0.5 if step < CALLS else 0.25
        with tf.GradientTape() as tape:
            outputs = model(tf.constant([[0, 3], [3, step % 5]]), training=True)
            loss = tf.reduce_mean((outputs - 1) ** 2)
        gradients = tape.gradient(loss, model.trainable_variables)
        with counted() as work:
            optimizer.apply_gradients(zip(gradients, model.trainable_variables))
    return model.get_weights(), work["clusters_run"]


def test_a_loop_written_by_hand_follows_the_cpu(without_gpu):
    actual, clusters = train_by_hand()
    expected, _ = without_gpu(train_by_hand)
    assert clusters == 1
    for ours, theirs in zip(actual, expected):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)


def test_a_repeated_call_is_one_cluster_that_sees_new_weights_and_settings():
    model = sequential(layers.Dropout(0.5))
    first = model.predict(X, verbose=0)
    result, clusters = last_of_many(lambda: model(X))
    assert clusters == 1
    np.testing.assert_allclose(result, first, rtol=1e-5)
    assert not np.allclose(model(X, training=True), first)

    model.layers[-1].bias.assign([1, 1])
    np.testing.assert_allclose(model(X), first + 1, rtol=1e-5)
    model.layers[-1].activation = keras.activations.softmax
    np.testing.assert_allclose(model(X).numpy().sum(1), 1, rtol=1e-5)


def test_code_of_the_users_own_runs_at_every_call():
    calls = []
    model = sequential(layers.Activation(lambda x: calls.append(tf.executing_eagerly()) or x))
    last_of_many(lambda: model(X))
    assert calls.count(True) == CALLS


def test_activity_losses_and_masks_stay_readable():
    regularised = sequential(layers.ActivityRegularization(l2=1))
    last_of_many(lambda: regularised(X))
    assert regularised.losses[0].numpy() > 0

    masked = keras.Sequential([keras.Input((2,)), layers.Embedding(3, 2, mask_zero=True)])
    result, _ = last_of_many(lambda: masked(tf.constant([[1, 0]])))
    assert result._keras_mask.numpy().tolist() == [[True, False]]


@pytest.mark.parametrize("source", ["input", "another output"])
def test_gradients_reach_inputs_and_other_outputs(source):
    model = sequential()
    if source == "another output":
        model = keras.Model(model.inputs[0], [model.layers[0].output, model.outputs[0]])

    def gradient():
        x = tf.constant(X)
        with tf.GradientTape() as tape:
            tape.watch(x)
            *_, before, result = [x, *tf.nest.flatten(model(x))]
        return tape.gradient(result, before).numpy()

    last_of_many(lambda: model(X))
    expected = gradient()
    np.testing.assert_allclose(last_of_many(gradient)[0], expected, rtol=1e-5)


def test_a_model_with_traces_can_be_saved_copied_and_freed(tmp_path):
    model = sequential()
    expected, _ = last_of_many(lambda: model(X))  # noqa: F821
    model.save(tmp_path / "model.keras")
    for twin in [keras.saving.load_model(tmp_path / "model.keras"), copy.deepcopy(model)]:
        np.testing.assert_allclose(twin(X), expected, rtol=1e-5)
    reference = weakref.ref(model._functional)
    del model
    gc.collect()
    assert reference() is None


def test_predict_of_a_small_array_equals_that_of_a_dataset():
    model = sequential()
    x = np.random.default_rng(0).normal(size=(7, 3))
    expected = model.predict(tf.data.Dataset.from_tensor_slices(x).batch(3), verbose=0)
    np.testing.assert_array_equal(model.predict(x, batch_size=3, verbose=0), expected)
