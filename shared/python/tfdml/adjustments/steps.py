"""Cuts the host's time in each step of fit and evaluate, which bounds small models' speed.

Keras takes each batch out of a tf.Optional, and tf.function then looks for the trace that fits it.
Both cost more than launching the step. This takes the batch directly and remembers the trace.
"""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Callable, MutableMapping
from typing import Any

import tensorflow as tf

from tfdml.adjustments.batches import ArrayIterator
from tfdml.adjustments.first_step import create_variables
from tfdml.adjustments.traces import Traces, layout_of, runs_graphs_on


def install(trainer: Any) -> None:
    trainer_class = getattr(trainer, "TensorFlowTrainer", None) or trainer.Trainer
    make_function = trainer_class._make_function

    @functools.wraps(make_function)
    def make_direct_function(model: Any, step_function: Any) -> Callable[[Any], Any]:
        keras_function: Callable[[Any], Any] = make_function(model, step_function)
        step = inspect.getclosurevars(keras_function).nonlocals.get("one_step_on_data")
        step = inspect.unwrap(step, stop=_is_tf_function) if step else None
        if not _is_tf_function(step):
            return keras_function
        is_keras_train_step = getattr(step_function, "__func__", None) is trainer_class.train_step
        return _direct(model, keras_function, step, builds=is_keras_train_step)

    trainer_class._make_function = make_direct_function


def _is_tf_function(function: Any) -> bool:
    return isinstance(function, tf.types.experimental.PolymorphicFunction)


def _direct(
    model: Any, keras_function: Callable[[Any], Any], step: Any, *, builds: bool
) -> Callable[[Any], Any]:
    """Returns a stand-in for keras_function, which runs `step` on an iterator's next batch."""
    traces = Traces(step)
    # All batches of an iterator have one layout.
    layouts: MutableMapping[Any, str] = weakref.WeakKeyDictionary()

    def function(iterator: Any) -> Any:
        nonlocal builds
        if not _is_plain_step(model, iterator):
            return keras_function(iterator)
        batch = next(iterator.shortcut if isinstance(iterator, ArrayIterator) else iterator)
        tensors = tf.nest.flatten(batch)
        if not runs_graphs_on(tensors):
            return keras_function([batch])
        if iterator not in layouts:
            layouts[iterator] = repr(layout_of(batch))
        if builds:
            builds = False
            create_variables(model, batch)
        return traces.call(batch, tensors, layouts[iterator])

    return function


def _is_plain_step(model: Any, iterator: Any) -> bool:
    return (
        isinstance(iterator, tf.data.Iterator)
        and model.steps_per_execution == 1
        and model._distribute_strategy is None
        and not tf.distribute.has_strategy()
        and tf.executing_eagerly()
        and not tf.config.functions_run_eagerly()
    )
