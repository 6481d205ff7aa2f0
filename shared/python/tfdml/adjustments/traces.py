"""Remembers which trace fits which tensors, since tf.function's search outlasts a small graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import tensorflow as tf

from tfdml.adjustments.inline import allow_inlining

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
    has_computed_captures = any(map(callable, concrete_function._captured_inputs))
    fixed_captures = None if has_computed_captures else concrete_function.captured_inputs
    allow_inlining(concrete_function._inference_function)

    def call(tensors: Sequence[tf.Tensor]) -> Any:
        captures = fixed_captures or concrete_function.captured_inputs
        result = concrete_function._call_flat(list(tensors), captures)
        # A call under a GradientTape makes two more graphs. Another thread may be at that now.
        for taped in list(concrete_function._first_order_tape_functions.values()):
            if taped._backward is not None:
                allow_inlining(taped._forward)
                allow_inlining(taped._backward._inference_function)
        return result

    return call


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
