"""Cuts the host's time for each batch of predict."""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf

from tfdml.adjustments.traces import Traces, runs_graphs_on


def install(trainer: Any) -> None:
    trainer_class = getattr(trainer, "TensorFlowTrainer", None) or trainer.Trainer
    make_function = trainer_class.make_predict_function
    ragged_concat = trainer.potentially_ragged_concat

    @functools.wraps(make_function)
    def make_remembering_function(model: Any, *arguments: Any, **options: Any) -> None:
        make_function(model, *arguments, **options)
        if isinstance(model.predict_function, tf.types.experimental.PolymorphicFunction):
            model.predict_function = _Remembering(model.predict_function)

    @functools.wraps(ragged_concat)
    def concat(outputs: list[Any]) -> Any:
        return tf.concat(outputs, 0) if _have_like_rows(outputs) else ragged_concat(outputs)

    trainer_class.make_predict_function = make_remembering_function
    trainer.potentially_ragged_concat = concat


def _have_like_rows(outputs: list[Any]) -> bool:
    """Keras would find this out with several ops for each output."""
    if not all(isinstance(output, tf.__internal__.EagerTensor) for output in outputs):
        return False
    shapes = [output._shape_tuple() for output in outputs]
    return len(shapes) > 1 and all(shapes) and len({shape[1:] for shape in shapes}) == 1


class _Remembering:
    """Stands in for the tf.function of `predict`, and remembers the traces for one plain input."""

    def __init__(self, function: Any) -> None:
        self._traces = Traces(function)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._traces.function, name)

    def __call__(self, batches: Any) -> Any:
        if type(batches) is list and len(batches) == 1 and runs_graphs_on(batches):
            return self._traces.call(batches, batches)
        return self._traces.function(batches)
