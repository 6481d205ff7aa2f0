"""The benchmark models train with default compile and fit, as they do on the CPU."""

import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf
from benchmarks.models import FULL_SIZE, SCALED_DOWN

import tfdml
from support import graphs, training

# Softmax or a following batch normalisation cancels what these weights add.
WITHOUT_GRADIENT = {
    "transformer": "key/bias",
    "mobilenet": "project_BN/beta",
    "resnet50": "conv/bias",
}
# Rounding can put one activation on the other side of a ReLU's kink. With batch normalisation
# on a small batch, the difference in the gradients then grows several times over at each step.
CHAOTIC = {"mobilenet", "resnet50"}


@pytest.mark.parametrize(
    "name", ["mlp", "convnet", "bilstm", "transformer", "mobilenet", "resnet50"]
)
def test_scaled_down_model_follows_the_cpu(name, train_like_cpu):
    workload = SCALED_DOWN[name]
    two_batches_and_a_partial_one = workload.data(2 * workload.batch_size + 3)
    train_like_cpu(
        workload.compiled_model,
        two_batches_and_a_partial_one,
        batch_size=workload.batch_size,
        epochs=1 if name in CHAOTIC else training.EPOCHS,
        without_gradient=WITHOUT_GRADIENT.get(name),
    )


@pytest.mark.full
@pytest.mark.parametrize("name", ["mlp", "convnet", "bilstm"])
def test_small_model_at_full_size_follows_the_cpu(name, train_like_cpu):
    workload = FULL_SIZE[name]
    data = workload.data(workload.batch_size + 3)
    train_like_cpu(workload.compiled_model, data, batch_size=workload.batch_size)


@pytest.mark.full
@pytest.mark.parametrize("name", ["mobilenet", "resnet50"])
def test_application_at_full_depth_starts_with_the_loss_of_the_cpu(name, gpu, without_gpu):
    # Fifty batch normalisations on a small batch amplify rounding too much to follow further.
    workload = dataclasses.replace(FULL_SIZE[name], input_shape=(64, 64, 3))
    arguments = (workload.compiled_model, workload.data(4))
    actual = training.train(*arguments, epochs=1)
    expected = without_gpu(training.train, *arguments, epochs=1)

    training.assert_ran_on_gpu(actual)
    np.testing.assert_allclose(
        actual.history["loss"], expected.history["loss"], training.LOSS_TOLERANCE
    )
    assert all(np.isfinite(weight).all() for weight in actual.weights)


class StatsAtEachStep(keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.totals = []

    def on_train_batch_end(self, batch, logs=None):
        self.totals.append(tfdml.stats())


def test_steady_mlp_step_is_one_small_cluster_that_compiles_nothing(gpu):
    workload = FULL_SIZE["mlp"]
    steps = StatsAtEachStep()
    x, y = workload.data(8 * workload.batch_size)
    model = workload.compiled_model()
    model.fit(x, y, batch_size=workload.batch_size, callbacks=[steps], verbose=0)

    steady = steps.totals[3:]
    assert len(steady) == 5
    for before, after in zip(steady, steady[1:]):
        step = {name: after[name] - before[name] for name in after}
        assert step["clusters_run"] == step["replays"] == 1
        assert 0 < step["dispatches"] <= 30
        assert step["shader_compiles"] == step["plans_built"] == 0
        assert step["submits"] == 2  # The batch with the step, and the callback's read of the loss.


@pytest.mark.once
def test_float_op_on_the_cpu_is_noticed(gpu):
    @tf.function
    def step(x):
        with tf.device("/CPU:0"):
            x = tf.sqrt(x, name="misplaced")
        return x + 1

    with graphs.executed_nodes() as nodes:
        step(tf.constant(4.0))
    assert graphs.float_ops_on_cpu(nodes) == ["Sqrt misplaced (float32)"]
