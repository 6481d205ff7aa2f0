"""Remembers which trace fits which tensors, since tf.function's search outlasts a small graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import tensorflow as tf

MOST_SIGNATURES = 1024

Trace = Callable[[Sequence[tf.Tensor]], Any]


def runs_graphs_on(values: Sequence[Any]) -> bool:
    """Whether a tf.function would now run its graph at once, and the values are plain tensors."""
    return (
        tf.executing_eagerly()
        and all(isinstance(value, tf.__internal__.EagerTensor) for value in values)
        and not tf.config.functions_run_eagerly()
    )


def layout_of(structure: Any) -> Any:
    """The same lists, tuples and dicts, with None for each leaf."""
    return tf.nest.map_structure(lambda _: None, structure)


def signature_of(tensors: Sequence[tf.Tensor], key: Hashable = None) -> Hashable:
    """`key` must cover all else that selects a trace."""
    return key, *[(tensor._datatype_enum(), tensor._shape_tuple()) for tensor in tensors]


def flat_caller(concrete_function: Any) -> Trace:
    """The function as one that takes a flat list of tensors, and does not check them."""
    call = concrete_function._call_flat
    if any(map(callable, concrete_function._captured_inputs)):  # These are computed at each call.
        return lambda tensors: call(list(tensors), concrete_function.captured_inputs)
    captures = concrete_function.captured_inputs
    return lambda tensors: call(list(tensors), captures)


class Traces:
    """Calls a tf.function of one argument."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self._traces: dict[Hashable, Trace] = {}

    def call(self, argument: Any, tensors: Sequence[tf.Tensor], layout: Hashable = None) -> Any:
        """`tensors` are the argument's leaves, and `layout` stands for the rest of it."""
        signature = signature_of(tensors, layout)
        if (trace := self._traces.get(signature)) is not None:
            return trace(tensors)
        result = self.function(argument)  # A first call may also create variables.
        if len(self._traces) < MOST_SIGNATURES:
            self._traces[signature] = flat_caller(self.function.get_concrete_function(argument))
        return result
