"""Every built-in loss, metric and optimizer trains like the CPU."""

from functools import partial

import keras
import numpy as np
import pytest

from keras_parts.catalog import class_names, parameters

SAMPLES, STEPS, FEATURES, CLASSES = 24, 5, 6, 4

# Arguments for the classes that need some, or whose defaults would test little.
ARGUMENTS = {
    "IoU": (CLASSES, [0, 2]),
    "MeanIoU": (CLASSES,),
    "OneHotIoU": (CLASSES, [0, 2]),
    "OneHotMeanIoU": (CLASSES,),
    "MeanMetricWrapper": (keras.losses.huber,),
    "PrecisionAtRecall": (0.5,),
    "RecallAtPrecision": (0.2,),
    "SensitivityAtSpecificity": (0.5,),
    "SpecificityAtSensitivity": (0.5,),
    "SparseTopKCategoricalAccuracy": (2,),
    "TopKCategoricalAccuracy": (2,),
}


def make(module, name):
    return getattr(module, name)(*ARGUMENTS.get(name, ()))


def data_for(name):
    """Labels are one-hot, unless the class of that name wants their numbers."""
    random = np.random.default_rng(0)
    if name == "CTC":
        x = random.normal(size=(SAMPLES, STEPS, FEATURES))
        return x.astype("float32"), random.integers(1, CLASSES, (SAMPLES, 2))
    x = 2 * random.normal(size=(SAMPLES, FEATURES)).astype("float32")
    labels = random.integers(0, CLASSES, SAMPLES)
    sparse = name.startswith("Sparse") or name in ("Circle", "CategoricalGeneralizedCrossEntropy")
    return x, labels if sparse else np.eye(CLASSES, dtype="float32")[labels]


def classifier(shape=(FEATURES,)):
    hidden = keras.layers.Dense(8, activation="tanh")
    return keras.Sequential(
        [keras.Input(shape), hidden, keras.layers.Dense(CLASSES, activation="softmax")]
    )


def with_loss(name):
    model = classifier(data_for(name)[0].shape[1:])
    model.compile("sgd", make(keras.losses, name))
    return model


class Watch(keras.Layer):
    """Feeds a metric that takes values, and no labels."""

    def __init__(self, metric):
        super().__init__()
        self.metric = metric

    def call(self, x):
        self.metric.update_state(x * x)
        return x


def with_metric(name):
    model = classifier()
    metrics = [make(keras.metrics, name)]
    if name in ("Mean", "Sum"):
        model.add(Watch(metrics.pop()))
    loss = "sparse_categorical_crossentropy" if name.startswith("Sparse") else "mse"
    model.compile("sgd", loss, metrics=metrics)
    return model


def make_optimizer(name):
    optimizers = keras.optimizers
    if name == "LossScaleOptimizer":
        return optimizers.LossScaleOptimizer(optimizers.SGD())
    if name == "MultiOptimizer":
        choices = optimizers.OptimizerMap(optimizers.SGD(), {".*bias": optimizers.Adam()})
        return optimizers.MultiOptimizer(choices)
    return getattr(optimizers, name)(learning_rate=0.05)


def with_optimizer(name):
    model = classifier()
    model.compile(make_optimizer(name), "categorical_crossentropy")
    return model


LOSSES = class_names(keras.losses, keras.losses.Loss)
METRICS = class_names(keras.metrics, keras.metrics.Metric)
OPTIMIZERS = class_names(keras.optimizers, keras.optimizers.Optimizer)


@pytest.mark.parametrize("name", parameters(LOSSES, ["Huber"]))
def test_loss(name, train_like_cpu):
    train_like_cpu(partial(with_loss, name), data_for(name))


@pytest.mark.parametrize("name", parameters(METRICS, ["AUC"]))
def test_metric(name, train_like_cpu):
    train_like_cpu(partial(with_metric, name), data_for(name))


@pytest.mark.parametrize("name", parameters(OPTIMIZERS, ["Lamb"]))
def test_optimizer(name, train_like_cpu):
    train_like_cpu(partial(with_optimizer, name), data_for(name))
