"""Creates the variables of the optimizer and the metrics before the first step of fit is traced.

tf.function traces twice if the first trace creates variables. Keras itself creates them ahead on
its other backends and under tf.distribute.
"""

from __future__ import annotations

import contextlib
from typing import Any

import tensorflow as tf
from keras.src import backend, tree
from keras.src.backend.common.keras_tensor import KerasTensor
from keras.src.trainers.data_adapters.data_adapter_utils import unpack_x_y_sample_weight

from tfdml.adjustments.repeats import is_keras_code


def create_variables(model: Any, batch: Any) -> None:
    if model.optimizer.built or not model.trainable_weights:
        return
    # A layer whose build failed here would keep some weights, and get them again in the step.
    if not all(layer.built for layer in model._flatten_layers()):
        return

    def build() -> None:
        if not model.optimizer.built:
            with contextlib.suppress(Exception):
                _build_objectives_from_declared_outputs(model, batch)
            model._symbolic_build(data_batch=batch)

    # Not eagerly: a build must have the effects that it has in the step's own first trace.
    traced_build = tf.function(build, autograph=False)
    traced_build._omit_frequent_tracing_warning = True  # Else each model counts as a retrace.
    try:
        traced_build()
    except Exception:
        # The step raises its own errors, but would take a half-built optimizer for a whole one.
        if model.optimizer.built:
            raise


def _build_objectives_from_declared_outputs(model: Any, batch: Any) -> None:
    """Keras would trace the whole model to learn the shapes of its outputs."""
    if not all(map(is_keras_code, model._flatten_layers())):
        return
    outputs = getattr(model, "_functional", model).output
    if any(None in output.shape[1:] for output in tree.flatten(outputs)):
        return
    specs = tree.map_structure(lambda each: KerasTensor(each.shape, each.dtype.name), batch)
    x, y, weights = unpack_x_y_sample_weight(specs)
    samples = tree.flatten(x)[0].shape[0]
    predictions = tree.map_structure(
        lambda each: KerasTensor((each.shape[0] or samples, *each.shape[1:]), each.dtype),
        outputs,
    )
    backend.compute_output_spec(model.compute_metrics, x, y, predictions, weights)
    backend.compute_output_spec(model._compute_loss, x, y, predictions, weights, training=False)
