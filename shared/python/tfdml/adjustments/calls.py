"""Speeds up `model(x)` outside tf.function, for models made of Keras's own layers."""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf
from keras.src.backend.common import global_state
from tensorflow.python.eager import record
from tensorflow.python.ops import gradients_util

from tfdml.adjustments.host_arrays import as_host_tensor, is_numeric_array
from tfdml.adjustments.repeats import Repeats, is_keras_code, may_replay


def install(functional: Any) -> None:
    eager_call = functional.Functional.call

    @functools.wraps(eager_call)
    def call(model: Any, inputs: Any, training: Any = None, mask: Any = None, **more: Any) -> Any:
        if not tf.executing_eagerly():
            return eager_call(model, inputs, training, mask, **more)
        tensors = [
            as_host_tensor(x.copy()) if is_numeric_array(x) else x for x in tf.nest.flatten(inputs)
        ]
        # Layers take `training` from the outermost call.
        context = global_state.get_global_attribute("current_call_ctx")
        modes = training, getattr(context, "training", None)
        if more or not _is_plain_call(tensors, mask, modes):
            return eager_call(model, inputs, training, mask, **more)
        repeats = Repeats.of(model, _parts_of)
        if repeats.parts is None or (record.could_possibly_record() and not _suits_a_tape(model)):
            return eager_call(model, inputs, training, mask)

        is_watched = bool(gradients_util.PossibleTapeGradientTypes(tensors))
        layout = tf.nest.map_structure(lambda _: None, inputs)

        def run(*values: tf.Tensor) -> Any:
            if tf.inside_function() and not is_watched:  # A graph's gradient covers every input.
                values = tuple(map(tf.stop_gradient, values))
            return eager_call(model, tf.nest.pack_sequence_as(layout, values), training, mask)

        return repeats.run((modes, is_watched, repr(layout)), run, tensors)

    functional.Functional.call = call


def _is_plain_call(tensors: list[Any], mask: Any, modes: tuple[Any, ...]) -> bool:
    masks = [*tf.nest.flatten(mask), *(getattr(x, "_keras_mask", None) for x in tensors)]
    return (
        may_replay(tensors)
        and all(each is None for each in masks)
        and all(mode is None or isinstance(mode, bool) for mode in modes)
    )


def _parts_of(model: Any) -> list[Any] | None:
    layers = model._flatten_layers()
    operations = [op for layer in layers for op in getattr(layer, "_operations", ())]
    parts = list({id(part): part for part in [*layers, *operations]}.values())
    qualifies = all(is_keras_code(part) and not _has_side_results(part) for part in parts)
    return parts if qualifies else None


def _has_side_results(layer: Any) -> bool:
    """Masks and activity losses travel beside a layer's outputs, and would stay in the graph."""
    makes_mask = getattr(layer, "mask_zero", False) or hasattr(layer, "mask_value")
    return makes_mask or getattr(layer, "activity_regularizer", None) is not None


def _suits_a_tape(model: Any) -> bool:
    # A tape cannot see that one output of a graph derives from another, nor skip frozen layers.
    frozen = {not layer.trainable for layer in _weighted_layers(model)}
    return len(model.outputs) == 1 and len(frozen) <= 1


def _weighted_layers(model: Any) -> list[Any]:
    parts = model._tfdml_repeats.parts
    return [part for part in parts if getattr(part, "_trainable_variables", None)]
