"""Runs an eager call that keeps coming back as a graph, which the core fuses into one cluster.

Only Keras's own code qualifies, since a trace would skip the side effects of anyone else's.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from types import FunctionType, MethodType
from typing import Any

import tensorflow as tf
from keras.src.backend.common.stateless_scope import in_stateless_scope

from tfdml.adjustments.traces import Trace, flat_caller, runs_graphs_on, signature_of

# By then the calls have cost about as much as a trace does.
CALLS_BEFORE_TRACE = 8
MOST_TRACES = 8
MOST_COUNTED_SIGNATURES = 256
# What a model holds for fit, evaluate and predict. Its call uses none of them.
_TRAINING_ONLY = {"loss", "train_function", "test_function", "predict_function"}

Function = Callable[..., Any]


def may_replay(tensors: Sequence[Any]) -> bool:
    return runs_graphs_on(tensors) and not tf.distribute.has_strategy() and not in_stateless_scope()


def is_keras_code(part: Any) -> bool:
    """Whether an object's class, and every function or callable that it holds, are Keras's own."""
    held = [value for name, value in vars(part).items() if name not in _TRAINING_ONLY]
    callables = [value for value in held if callable(value)]
    return all(map(_comes_from_keras, [part, *callables]))


def _comes_from_keras(value: Any) -> bool:
    # A wrapper takes the __module__ of what it wraps, but keeps its own globals.
    function = value.__func__ if isinstance(value, MethodType) else value
    if isinstance(function, FunctionType):
        return str(function.__globals__.get("__name__")).startswith("keras.src.")
    return type(value).__module__.startswith("keras.src.")


@dataclass
class Repeats:
    """The traces of one model or optimizer. They last while no attribute of its parts changes."""

    parts: list[Any] | None
    """None if the owner does not qualify."""
    attributes: list[Any]
    calls: dict[Hashable, int] = field(default_factory=dict)
    traces: dict[Hashable, Trace] = field(default_factory=dict)

    @staticmethod
    def of(owner: Any, find_parts: Callable[[Any], list[Any] | None]) -> Repeats:
        known: Repeats | None = vars(owner).get("_tfdml_repeats")
        if known is None or not known._is_current():
            # Past Keras's own __setattr__, which would track it.
            known = vars(owner)["_tfdml_repeats"] = Repeats(find_parts(owner), [])
            known.attributes = _attributes_of(known.parts or [])
        return known

    def _is_current(self) -> bool:
        now = _attributes_of(self.parts or [])
        return len(now) == len(self.attributes) and all(map(operator.is_, now, self.attributes))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the owner starts afresh."""
        return type(None), ()

    def run(self, key: Hashable, function: Function, tensors: Sequence[tf.Tensor]) -> Any:
        """Returns function(*tensors). `key` must cover all else that the result depends on."""
        signature = signature_of(tensors, key)
        if (trace := self.traces.get(signature)) is not None:
            return trace(tensors)
        if self._is_due(signature):
            try:
                return self._trace_and_run(signature, function, tensors)
            except tf.errors.OpError:
                raise
            except Exception:  # Some code works only eagerly. None of it has run yet.
                self.parts, self.attributes = None, []
                self.traces.clear()
        return function(*tensors)

    def _is_due(self, signature: Hashable) -> bool:
        if self.parts is None or len(self.traces) >= MOST_TRACES:
            return False
        if len(self.calls) >= MOST_COUNTED_SIGNATURES:
            self.calls.clear()
        self.calls[signature] = self.calls.get(signature, 0) + 1
        is_repeated = self.calls[signature] > CALLS_BEFORE_TRACE
        return is_repeated and bool(tf.config.list_logical_devices("GPU"))

    def _trace_and_run(
        self, signature: Hashable, function: Function, tensors: Sequence[tf.Tensor]
    ) -> Any:
        specs = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in tensors]
        trace = flat_caller(tf.function(function, autograph=False).get_concrete_function(*specs))
        result = trace(tensors)
        self.traces[signature] = trace
        return result


def _attributes_of(parts: list[Any]) -> list[Any]:
    return list(chain.from_iterable(vars(part).values() for part in parts))
