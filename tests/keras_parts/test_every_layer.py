"""Every built-in layer trains like the CPU."""

from functools import partial

import keras
import pytest

from keras_parts.catalog import class_names, parameters
from keras_parts.layer_cases import CASES, ON_CPU, SAMPLES, WITHOUT_CASES, data_for, model_with

NAMES = [name for name in class_names(keras.layers, keras.Layer) if name not in WITHOUT_CASES]


def test_every_layer_has_a_case():
    assert sorted(CASES) == NAMES


@pytest.mark.parametrize("name", parameters(NAMES, ["RandomRotation"]))
def test_layer(name, train_like_cpu):
    train_like_cpu(
        partial(model_with, name), data_for(name), on_cpu=ON_CPU.get(name), batch_size=SAMPLES
    )


def model_around_export(path):
    model = keras.Sequential(
        [keras.Input((6,)), keras.layers.Dense(4), keras.layers.TFSMLayer(path)]
    )
    model.compile("sgd", "mse")
    return model


@pytest.mark.full
@pytest.mark.once
def test_saved_model_as_a_layer(train_like_cpu, tmp_path):
    inner = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2, activation="tanh")])
    inner.export(str(tmp_path), verbose=False)
    train_like_cpu(partial(model_around_export, str(tmp_path)), data_for("Dense"))
