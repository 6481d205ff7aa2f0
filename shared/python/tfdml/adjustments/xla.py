"""Sends functions marked jit_compile=True to the plugin's compiler. XLA has none for this GPU.

Keras marks its steps so whenever it sees a GPU, and a few of its ops always. The mark stays on the
function and is ignored trace by trace, so pickles and SavedModels keep it. The core ignores the
marks in graphs that were traced elsewhere.
"""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.saved_model import save_context

_MUST_COMPILE = "_XlaMustCompile"
_NO_INLINE = "_noinline"


def _replaces_xla() -> bool:
    gpu_is_visible = bool(context.context().get_visible_devices("GPU"))
    return gpu_is_visible and not save_context.in_save_context()


def unmarked(attributes: dict[str, Any] | None) -> dict[str, Any] | None:
    """The attributes that a function should be traced with now."""
    if not attributes or not attributes.get(_MUST_COMPILE) or not _replaces_xla():
        return attributes
    return {key: attributes[key] for key in attributes.keys() - {_MUST_COMPILE, _NO_INLINE}}


def unless_replaced(xla_context: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wraps TensorFlow's OptionalXlaContext."""
    return lambda is_compiled: xla_context(is_compiled and not _replaces_xla())


def install(polymorphic_function: Any) -> None:
    tracing = polymorphic_function.tracing_compilation
    xla_context = unless_replaced(polymorphic_function.OptionalXlaContext)
    original_trace = tracing._create_concrete_function

    def trace(function_type: Any, type_context: Any, func_graph: Any, options: Any) -> Any:
        options = dataclasses.replace(options, attributes=unmarked(options.attributes))
        return original_trace(function_type, type_context, func_graph, options)

    # Raises if this TensorFlow's function takes other arguments than its replacement.
    inspect.signature(original_trace).bind(*inspect.signature(trace).parameters)
    polymorphic_function.OptionalXlaContext = xla_context
    tracing._create_concrete_function = trace
