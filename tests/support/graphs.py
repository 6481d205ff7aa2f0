"""The graphs that TensorFlow really executes: optimised, placed and split by device."""

import contextlib

import tensorflow as tf
from tensorflow.python.eager import context

# These hand a tensor on or look at its shape, and compute nothing from its values.
PLUMBING = {
    *("_Arg", "_DeviceArg", "_Retval", "_DeviceRetval"),
    *("_Send", "_Recv", "_HostSend", "_HostRecv"),
    *("Const", "Identity", "IdentityN", "NoOp", "Shape", "ShapeN"),
    *("Enter", "Exit", "Merge", "NextIteration", "Switch", "_SwitchN"),
    *("IteratorGetNextAsOptional", "OptionalFromValue", "OptionalGetValue"),
}


@contextlib.contextmanager
def executed_nodes():
    """Yields a list that, once the block ends, holds the nodes of the functions it first ran."""
    nodes = []
    context.enable_run_metadata()
    try:
        # The next call hands over the graphs of earlier ones too.
        tf.function(lambda: tf.constant(0), autograph=False)()
        context.export_run_metadata()
        yield nodes
        for function in context.export_run_metadata().function_graphs:
            # TensorFlow wraps each eager op, tf.data's among them, in a function of its own.
            if sum(node.op not in PLUMBING for node in function.pre_optimization_graph.node) > 1:
                nodes.extend(node for graph in function.partition_graphs for node in graph.node)
    finally:
        context.disable_run_metadata()


def float_ops_on_cpu(nodes):
    return sorted(
        f"{node.op} {node.name} ({', '.join(_float_types(node))})"
        for node in nodes
        if "CPU" in node.device and node.op not in PLUMBING and _float_types(node)
    )


def _float_types(node):
    numbers = {dtype for value in node.attr.values() for dtype in (value.type, *value.list.type)}
    return sorted(dtype.name for dtype in map(tf.as_dtype, numbers - {0}) if dtype.is_floating)
