"""What the DirectML tests run in a process of its own. Also a pytest plugin for the op table."""

import dataclasses
import hashlib
import pickle
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from benchmarks.models import FULL_SIZE

from op_table.runner import Case
from support import training
from support.gpu import counted, gpu_work

# Only the second convolution and its gradients are then large enough for `auto` to try.
BATCH_SIZE = 4


def train_convnet():
    workload = FULL_SIZE["convnet"]
    data = workload.data(3 * BATCH_SIZE)
    return training.train(workload.compiled_model, data, batch_size=BATCH_SIZE)


@dataclasses.dataclass
class Run:
    training: training.Training
    directml_dispatches: int
    replays: int
    library_loaded: bool


def save_convnet_run():
    with counted() as work:
        result = train_convnet()
    loaded = "libdirectml" in Path("/proc/self/maps").read_text()
    run = Run(result, work["directml_dispatches"], work["replays"], loaded)
    Path(sys.argv[1]).write_bytes(pickle.dumps(run))


def print_deterministic_weights():
    keras.utils.set_random_seed(1)
    tf.config.experimental.enable_op_determinism()
    workload = FULL_SIZE["convnet"]
    model = workload.compiled_model()
    with gpu_work() as work:
        model.fit(*workload.data(3 * BATCH_SIZE), batch_size=BATCH_SIZE, verbose=0)
    assert work["directml_dispatches"] == 0
    print(hashlib.sha256(b"".join(array.tobytes() for array in model.get_weights())).hexdigest())


def check_moving_tensors():
    """Every call has new inputs and outputs, memory grows, and the host never waits in between."""
    layers, calls = 5, 8

    def network(x, weights, bias):
        for _ in range(layers):
            x = tf.tanh(tf.nn.relu(x @ weights + bias))
        return x @ weights

    random = np.random.default_rng(0)
    shapes = [(33, 20), (20, 20), (20,)]
    arrays = [[random.normal(0, 0.4, s).astype("f4") for s in shapes] for _ in range(calls)]
    with tf.device("/CPU:0"):
        expected = [network(*map(tf.constant, call)).numpy() for call in arrays]

    traced = tf.function(network)
    kept, results = [], []
    with counted() as work, tf.device("/GPU:0"):
        for index, call in enumerate(arrays):
            kept.append([tf.identity(array) for array in call])
            results.append(traced(*kept[-1]))
            if index == calls // 2:
                kept.append(tf.ones([8 << 20]))
    assert work["directml_dispatches"] == calls * (layers + 1)
    assert work["replays"] == calls - 1
    np.testing.assert_allclose(results, expected, atol=1e-5)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Fails a case of the op table in which DirectML did none of the work."""
    with counted() as work:
        result = yield
    case = Case(**item.callspec.params)
    arrays = case.draw()
    # A product with a single row or column is a reduction, which DirectML is not offered.
    has_vector = case.row.op == "MatMul" and any(1 in array.shape for array in arrays)
    if all(array.size for array in arrays) and not has_vector:
        assert work["directml_dispatches"] > 0
    return result
