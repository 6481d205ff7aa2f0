"""Times the ways to run a trained model. Each ends with the result in host memory."""

from __future__ import annotations

import time

import keras
import numpy as np

from benchmarks.models import FULL_SIZE
from benchmarks.timing import Measurement, best_seconds, milliseconds, repeated, warm_up
from benchmarks.training import MOST_DATA_BYTES


def predict(name: str) -> Measurement:
    workload = FULL_SIZE[name]
    model = workload.compiled_model()
    batch, _ = workload.data(workload.batch_size)

    def time_batches(count: int) -> float:
        x = np.concatenate([batch] * count)
        start = time.perf_counter()
        model.predict(x, batch_size=workload.batch_size, verbose=0)
        return time.perf_counter() - start

    warm_up(time_batches)
    most = MOST_DATA_BYTES // batch.nbytes
    return lambda budget: milliseconds(best_seconds(time_batches, budget, most))


def predict_one(name: str) -> Measurement:
    model = FULL_SIZE[name].compiled_model()
    x, _ = FULL_SIZE[name].data(1)
    return repeated(lambda: model.predict(x, verbose=0), milliseconds)


def call(name: str) -> Measurement:
    model = FULL_SIZE[name].compiled_model()
    x, _ = FULL_SIZE[name].data(1)
    return repeated(lambda: keras.ops.convert_to_numpy(model(x)), milliseconds)


def session(name: str) -> Measurement:
    """What a program on the C API does. A peer runs its own compiled function instead."""
    model = FULL_SIZE[name].compiled_model()
    x, _ = FULL_SIZE[name].data(1)
    if keras.backend.backend() != "tensorflow":
        return repeated(lambda: model.predict_on_batch(x), milliseconds)

    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(x))
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(frozen.graph.as_graph_def(), name="")
    runner = tf.compat.v1.Session(graph=graph)
    feeds = {frozen.inputs[0].name: x}
    return repeated(lambda: runner.run(frozen.outputs[0].name, feeds), milliseconds)
