"""Sends functions marked jit_compile=True to the plugin's compiler. XLA has none for this GPU.

Keras marks its steps so whenever it sees a GPU, and a few of its ops always. The mark stays on the
function and is ignored trace by trace, so pickles and SavedModels keep it. The core ignores the
marks in graphs that were traced elsewhere.
"""

from __future__ import annotations

import dataclasses
import inspect
from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.saved_model import save_context


def _replaces_xla() -> bool:
    gpu_is_visible = bool(context.context().get_visible_devices("GPU"))
    return gpu_is_visible and not save_context.in_save_context()


def install(polymorphic_function: Any) -> None:
    tracing = polymorphic_function.tracing_compilation
    must_compile = polymorphic_function.attributes_lib.XLA_COMPILE
    no_inline = polymorphic_function.attributes_lib.NO_INLINE
    original_context = polymorphic_function.OptionalXlaContext
    original_trace = tracing._create_concrete_function

    def optional_xla_context(is_compiled: bool | None) -> Any:
        return original_context(is_compiled and not _replaces_xla())

    def trace(function_type: Any, type_context: Any, func_graph: Any, options: Any) -> Any:
        attributes = options.attributes or {}
        if attributes.get(must_compile) and _replaces_xla():
            kept = attributes.keys() - {must_compile, no_inline}
            options = dataclasses.replace(
                options, attributes={key: attributes[key] for key in kept}
            )
        return original_trace(function_type, type_context, func_graph, options)

    # Raises if this TensorFlow's function takes other arguments than its replacement.
    inspect.signature(original_trace).bind(*inspect.signature(trace).parameters)
    polymorphic_function.OptionalXlaContext = optional_xla_context
    tracing._create_concrete_function = trace
