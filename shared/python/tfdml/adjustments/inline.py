"""Runs a small graph that keeps coming back on the caller's own thread.

TensorFlow hands each call of a graph to its thread pool and sleeps until that is done, which takes
longer than a small step, above all in a virtual machine. It does not do so for an eager op, even if
that op is the call of a graph. The core decides whether a graph may run so: see inline_call.h.
"""

from __future__ import annotations

import itertools
import threading
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import function_pb2
from tensorflow.python.eager import execute

CALLS_BEFORE_INLINING = 16
# Inlining optimises a graph once more, and a large one gains little.
MOST_NODES = 2000

_CALL_OP = "StatefulPartitionedCall"
_RESOURCE = tf.resource.as_datatype_enum
# The other types may be in host memory. An int32 input is moved.
_OUTPUT_TYPES = {
    each.as_datatype_enum
    for each in (tf.float32, tf.float16, tf.bfloat16, tf.int64, tf.uint8, tf.bool)
}
_INPUT_TYPES = {*_OUTPUT_TYPES, tf.int32.as_datatype_enum, _RESOURCE}

# What TensorFlow raises before anything has run, for a graph that it cannot place or prepare.
_REFUSALS = tf.errors.InvalidArgumentError, tf.errors.NotFoundError, tf.errors.UnimplementedError

# Eager ops of one kind on two threads may get each other's host inputs.
_upload_lock = threading.Lock()


def allow_inlining(atomic_function: Any) -> None:
    context = getattr(atomic_function, "_bound_context", None)
    if context is not None and not isinstance(context, _InliningContext):
        atomic_function._bound_context = _InliningContext(context)


class _InliningContext:
    """Stands in for the eager context through which one function makes its calls."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._calls = itertools.count()
        self._guarded: _GuardedCall | None = None
        self.executing_eagerly = context.executing_eagerly

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def call_function(self, name: bytes, tensor_inputs: list[Any], num_outputs: int) -> Any:
        context = self._context
        if next(self._calls) == CALLS_BEFORE_INLINING:
            definition = context.get_function_def(name)
            if _is_candidate(definition):
                self._guarded = _GuardedCall(definition, context)
        is_plain = not (context.device_name or context.op_callbacks or context.is_async())
        if self._guarded and is_plain and (outputs := self._guarded(tensor_inputs)) is not None:
            return outputs or None
        return context.call_function(name, tensor_inputs, num_outputs)

    def remove_function(self, name: bytes) -> None:
        if self._guarded:
            self._guarded.free()
        self._context.remove_function(name)


class _GuardedCall:
    def __init__(self, definition: Any, context: Any) -> None:
        guarded = _with_guard(definition)
        context.add_function_def(guarded)
        self._name = guarded.signature.name
        self._context = context
        self._is_refused = False
        inputs, outputs = _types_of(guarded.signature)
        self._data_positions = [index for index, each in enumerate(inputs) if each != _RESOURCE]
        self._input_count, self._output_count = len(inputs), len(outputs)
        config = context.function_call_options.config_proto_serialized
        self._attributes = ("Tin", inputs, "Tout", outputs, "f", self._name, "config_proto", config)

    def __call__(self, inputs: list[Any]) -> list[Any] | None:
        """None if nothing has run, and the call must go the usual way."""
        if self._is_refused:
            return None
        try:
            inputs = self._on_device(inputs)
        except tf.errors.OpError:  # The usual way reports it, unless it was another thread's.
            return None
        try:
            *outputs, verdict = execute.quick_execute(
                _CALL_OP, self._output_count, inputs, self._attributes, self._context
            )
            if verdict._rank() == 1:
                return list(outputs)
        except _REFUSALS:
            pass
        self._is_refused = True
        return None

    def free(self) -> None:
        self._context.remove_function(self._name)
        # The kernel belongs to TensorFlow's wrapper of the op. Its other users will make new ones.
        device = f"{self._context.host_address_space()}/device:GPU:0"
        arity = f"Tin_{self._input_count}_Tout_{self._output_count}"
        wrapper = f"__wrapped__{_CALL_OP}_{arity}_device_{device}"
        if self._context.has_function(wrapper):
            self._context.remove_function(wrapper)

    def _on_device(self, inputs: list[Any]) -> list[Any]:
        """TensorFlow's own copies would wait for another thread."""
        positions = [
            index for index in self._data_positions if "CPU" in inputs[index].backing_device
        ]
        if not positions:
            return inputs
        tensors = [inputs[index] for index in positions]
        types = "T", [tensor._datatype_enum() for tensor in tensors]
        with _upload_lock:
            copies = execute.quick_execute(
                "_TfdmlUpload", len(tensors), tensors, types, self._context
            )
        inputs = list(inputs)
        for index, copy in zip(positions, copies):
            inputs[index] = copy
        return inputs


def _types_of(signature: Any) -> tuple[list[int], list[int]]:
    return [each.type for each in signature.input_arg], [each.type for each in signature.output_arg]


def _is_candidate(definition: Any) -> bool:
    inputs, outputs = _types_of(definition.signature)
    return (
        len(definition.node_def) <= MOST_NODES
        and _INPUT_TYPES.issuperset(inputs)
        and _OUTPUT_TYPES.issuperset(outputs)
        and bool(tf.config.list_logical_devices("GPU"))
    )


def _with_guard(definition: Any) -> Any:
    """A function that calls the given one after the guard, and returns the verdict last."""
    guarded = function_pb2.FunctionDef()
    signature = guarded.signature
    signature.name = f"{definition.signature.name}_inline"
    signature.is_stateful = True
    inputs, outputs = _types_of(definition.signature)

    guarded.node_def.add(name="guard", op="_TfdmlInlineGuard")
    call = guarded.node_def.add(name="call", op=_CALL_OP)
    call.attr["f"].func.name = definition.signature.name
    call.attr["Tin"].list.type.extend(inputs)
    call.attr["Tout"].list.type.extend(outputs)
    for index, dtype in enumerate(inputs):
        call.input.append(signature.input_arg.add(name=f"input_{index}", type=dtype).name)
    call.input.append("^guard")
    for index, dtype in enumerate(outputs):
        output = signature.output_arg.add(name=f"output_{index}", type=dtype)
        guarded.ret[output.name] = f"call:output:{index}"

    # TensorFlow drops whatever no output of an eager op waits for, such as updates of variables.
    verdict = guarded.node_def.add(name="done", op="Identity", input=["guard:verdict:0", "^call"])
    verdict.attr["T"].type = tf.float32.as_datatype_enum
    signature.output_arg.add(name="verdict", type=tf.float32.as_datatype_enum)
    guarded.ret["verdict"] = "done:output:0"
    return guarded
