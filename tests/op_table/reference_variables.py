"""Rows for TensorFlow 1's reference variables, derived from those for resource variables."""

from dataclasses import replace

import tensorflow as tf

from op_table import ROWS
from op_table.schema import BOOL, FLOATS

# TensorFlow keeps reference variables of other types on the CPU.
ON_GPU = (*FLOATS, *BOOL, "int64", "uint32")


def reference_name(op):
    """None if the op has no twin that writes a reference."""
    name = op.removeprefix("Resource").removesuffix("VariableOp")
    is_twin = name != op and hasattr(tf.raw_ops, name) and not name.startswith("Gather")
    return name if is_twin else None


def twin_of(row):
    name = reference_name(row.op)
    undefined = ("uint32",) if name in ("ScatterMax", "ScatterMin") else ()
    dtypes = tuple(dtype for dtype in row.dtypes if dtype in ON_GPU and dtype not in undefined)
    return replace(row, op=name, dtypes=dtypes)


# Each row for references, with the one that it comes from.
TWINS = [(twin_of(row), row) for row in ROWS if reference_name(row.op)]
REFERENCE_ROWS = [twin for twin, _ in TWINS]
