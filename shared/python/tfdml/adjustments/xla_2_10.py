"""Does for TensorFlow 2.10, whose tf.function is built otherwise, what the module xla does."""

from __future__ import annotations

from typing import Any

from tfdml.adjustments import xla


def install(def_function: Any) -> None:
    if def_function.Function.__module__ != def_function.__name__:
        return  # In later versions this module only repeats another's names.
    tracer_class = def_function.function_lib.Function
    xla_context = xla.unless_replaced(def_function.OptionalXlaContext)
    original_trace = tracer_class._create_graph_function

    # The caller holds the tracer's lock.
    def trace(tracer: Any, args: Any, kwargs: Any) -> Any:
        marked = tracer._function_attributes
        tracer._function_attributes = xla.unmarked(marked)
        try:
            return original_trace(tracer, args, kwargs)
        finally:
            tracer._function_attributes = marked

    def_function.OptionalXlaContext = xla_context
    tracer_class._create_graph_function = trace
