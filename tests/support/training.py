"""Trains a Keras model and compares two such runs."""

import re
from dataclasses import dataclass

import keras
import numpy as np

from support.gpu import counted
from support.graphs import executed_nodes, float_ops_on_cpu

EPOCHS = 2
LOSS_TOLERANCE = 1e-3
# How far a weight tensor may end from the CPU's, as a share of the distance that it travelled.
WEIGHT_TOLERANCE = 0.02


@dataclass
class Training:
    history: dict
    names: list
    initial_weights: list
    weights: list
    dispatches: int
    gpu_nodes: int
    float_ops_on_cpu: list


def train(build, data, **fit_options):
    """Seeds everything, so that initial weights, shuffling and dropout repeat on any device."""
    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(1)
    model = build()
    initial_weights = model.get_weights()
    with counted() as work, executed_nodes() as nodes:
        history = model.fit(*data, **{"epochs": EPOCHS, "verbose": 0, **fit_options})
    return Training(
        history=history.history,
        names=[weight.path for weight in model.weights],
        initial_weights=initial_weights,
        weights=model.get_weights(),
        dispatches=work["dispatches"],
        gpu_nodes=sum("GPU" in node.device for node in nodes),
        float_ops_on_cpu=float_ops_on_cpu(nodes),
    )


def assert_ran_on_gpu(training, on_cpu=None):
    """`on_cpu` matches the float ops that are known to have no GPU kernel."""
    assert training.dispatches > 0
    assert training.gpu_nodes > 0
    assert [op for op in training.float_ops_on_cpu if not (on_cpu and re.search(on_cpu, op))] == []


def assert_follows(actual, expected, without_gradient=None):
    """`without_gradient` matches weights whose true gradient is zero: Adam moves them by noise."""
    assert actual.history.keys() == expected.history.keys()
    for name, values in expected.history.items():
        assert np.isfinite(values).all()
        np.testing.assert_allclose(actual.history[name], values, LOSS_TOLERANCE, err_msg=name)

    for index, name in enumerate(expected.names):
        start, end = expected.initial_weights[index], expected.weights[index]
        np.testing.assert_allclose(actual.initial_weights[index], start, atol=1e-5, err_msg=name)
        if without_gradient and re.search(without_gradient, name):
            continue
        error = np.linalg.norm(actual.weights[index] - end)
        travelled = np.linalg.norm(end - start)
        assert error <= WEIGHT_TOLERANCE * travelled + 1e-6, name
