"""Speeds up `model(x)` outside tf.function, for models made of Keras's own layers."""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf
from keras.src.backend.common import global_state
from tensorflow.python.eager import record
from tensorflow.python.ops import gradients_util

from tfdml.adjustments.host_arrays import host_copy, is_numeric_array
from tfdml.adjustments.repeats import Repeats, is_keras_code, may_replay
from tfdml.adjustments.traces import layout_of


def install(functional: Any) -> None:
    eager_call = functional.Functional.call

    @functools.wraps(eager_call)
    def call(model: Any, inputs: Any, training: Any = None, mask: Any = None, **more: Any) -> Any:
        if more or not tf.executing_eagerly():
            return eager_call(model, inputs, training, mask, **more)
        leaves = tf.nest.flatten(inputs)
        # Layers take `training` from the outermost call.
        context = global_state.get_global_attribute("current_call_ctx")
        modes = training, getattr(context, "training", None)
        if not _is_plain_call([x for x in leaves if not is_numeric_array(x)], mask, modes):
            return eager_call(model, inputs, training, mask)
        repeats = Repeats.of(model, _parts_of)
        if repeats.parts is None or (record.could_possibly_record() and not _suits_a_tape(model)):
            return eager_call(model, inputs, training, mask)

        tensors = [host_copy(x) if is_numeric_array(x) else x for x in leaves]
        is_watched = bool(gradients_util.PossibleTapeGradientTypes(tensors))
        layout = layout_of(inputs)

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
