"""The graphs that TensorFlow really executes: optimised, placed and split by device."""

import contextlib

import tensorflow as tf
from tensorflow.python.eager import context

# These hand a tensor on and compute nothing.
PLUMBING = {
    *("_Arg", "_Retval", "_Send", "_Recv", "_HostSend", "_HostRecv"),
    *("Const", "Identity", "IdentityN", "NoOp"),
    *("Enter", "Exit", "Merge", "NextIteration", "Switch"),
    *("IteratorGetNextAsOptional", "OptionalFromValue", "OptionalGetValue"),
}


@contextlib.contextmanager
def executed_nodes():
    """Yields a list that, once the block ends, holds the nodes of the functions it first ran."""
    nodes = []
    context.enable_run_metadata()
    try:
        yield nodes
        for function in context.export_run_metadata().function_graphs:
            for partition in function.partition_graphs:
                nodes.extend(partition.node)
    finally:
        context.disable_run_metadata()


def float_ops_on_cpu(nodes):
    return sorted(
        f"{node.op} {node.name}"
        for node in nodes
        if "CPU" in node.device and node.op not in PLUMBING and _handles_floats(node)
    )


def _handles_floats(node):
    types = [dtype for value in node.attr.values() for dtype in (value.type, *value.list.type)]
    return any(dtype and tf.as_dtype(dtype).is_floating for dtype in types)
