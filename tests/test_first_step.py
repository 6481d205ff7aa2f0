"""fit creates variables before it traces its first step, with the results of plain Keras."""

from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf

from support import dense

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("gpu")]


def test_first_epoch_traces_once():
    traces = []

    def loss(y, predictions):
        traces.append(tf.compat.v1.get_default_graph().name)
        return keras.losses.mean_squared_error(y, predictions)

    model = dense.model()
    model.compile("adam", loss, metrics=["mae"])
    model.fit(*dense.data(2 * dense.BATCH_SIZE), batch_size=dense.BATCH_SIZE, verbose=0)
    assert traces.count("one_step_on_data") == 1


@pytest.mark.parametrize(("classes", "accuracy"), [(1, "binary"), (3, "sparse_categorical")])
def test_first_epoch_calls_built_in_layers_once(classes, accuracy, monkeypatch):
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(classes)])
    model.compile("adam", lambda y, outputs: outputs[:, 0] ** 2, metrics=["accuracy"])
    calls, call = [], keras.layers.Dense.call

    def counting(layer, inputs, training=None):
        calls.append(training)
        return call(layer, inputs)

    monkeypatch.setattr(keras.layers.Dense, "call", counting)

    x, y = dense.data(dense.BATCH_SIZE)[0], np.array([[0], [1], [1], [0]])
    expected = getattr(keras.metrics, f"{accuracy}_accuracy")(y, call(model.layers[0], x))
    assert model.fit(x, y, verbose=0).history["accuracy"] == [np.mean(expected)]
    assert calls == [True]


class PullsToStart(keras.optimizers.SGD):
    """Its state starts from computed tensors."""

    def build(self, variables):
        super().build(variables)
        self.starts = [tf.Variable(0.5 * variable) for variable in variables]

    def update_step(self, gradient, variable, learning_rate):
        start = self.starts[self._get_variable_index(variable)]
        self.assign_sub(variable, learning_rate * (gradient + variable - start))


def compiled_with(make_optimizer):
    model = dense.model()
    model.compile(make_optimizer(0.05), "mse")
    return model


@pytest.mark.parametrize(
    "optimizer", [keras.optimizers.Nadam, keras.optimizers.Adafactor, PullsToStart]
)
def test_optimizer_whose_state_starts_from_values(optimizer, train_like_cpu):
    train_like_cpu(partial(compiled_with, optimizer), dense.data(dense.BATCH_SIZE))


def test_an_error_in_building_the_optimizer_reaches_the_user():
    class Refuses(keras.optimizers.SGD):
        def build(self, variables):
            super().build(variables)
            raise ValueError("wrong settings")

    with pytest.raises(ValueError, match="wrong settings"):
        compiled_with(Refuses).fit(*dense.data(dense.BATCH_SIZE), verbose=0)


class Head(keras.layers.Layer):
    def build(self, input_shape):
        self.scale = self.add_weight(shape=(), initializer="ones")
        self.shift = tf.Variable(tf.zeros(()), trainable=False)

    def call(self, x):
        return x * self.scale + self.shift


class PartlyBuilt(keras.Model):
    def __init__(self):
        super().__init__()
        self.body = dense.model()
        self.head = Head()

    def call(self, x):
        return self.head(self.body(x))


def fit_partly_built_model():
    model = PartlyBuilt()
    model.compile("sgd", "mse")
    model.fit(*dense.data(dense.BATCH_SIZE), verbose=0)
    return len(model.weights), len(model.optimizer.variables)


def test_a_layer_that_the_first_step_builds_gets_its_weights_once(without_gpu):
    assert fit_partly_built_model() == without_gpu(fit_partly_built_model)
