"""Hypothesis strategies that turn a sample of the op table into a call that may be invalid."""

import inspect
import math
from dataclasses import replace

import numpy as np
import tensorflow as tf
from hypothesis import strategies as st
from tensorflow.python.framework import op_def_registry

from op_table.runner import Case
from op_table.schema import Data, call

# Either small, or so large that no tensor of that size can exist.
SMALL_INTEGERS = st.integers(-4, 9)
INTEGERS = SMALL_INTEGERS | st.sampled_from(
    [2**31 - 1, -(2**31), 2**31, 2**32 + 1, 2**62, 2**63 - 1, -(2**63)]
)
REALS = st.sampled_from([0.0, -1.0, 2.5, 1e30, -1e30, math.inf, -math.inf, math.nan])
WORDS = st.sampled_from(["", "?", "SAME", "VALID", "EXPLICIT", "NCHW", "NHWC", "NCDHW", "a,...->"])


@st.composite
def changed_lists(draw, items, change_item, new_items):
    """One item is changed, removed or added, or all are removed."""
    items = list(items)
    action = draw(st.sampled_from(["change", "change", "change", "remove", "add", "clear"]))
    if action == "add" or not items:
        items.insert(draw(st.integers(0, len(items))), draw(new_items))
        return items
    position = draw(st.integers(0, len(items) - 1))
    if action == "change":
        items[position] = draw(change_item(items[position]))
    elif action == "remove":
        del items[position]
    return [] if action == "clear" else items


@st.composite
def spoiled_arrays(draw, array):
    """Has another shape, or a wild element."""
    kind = array.dtype.kind
    if array.size and kind in "iuf" and draw(st.booleans()):
        spoiled = array.copy()
        with np.errstate(all="ignore"):
            wild = np.array(draw(REALS if kind == "f" else INTEGERS)).astype(array.dtype)
        spoiled.flat[draw(st.integers(0, array.size - 1))] = wild
        return spoiled
    sizes = st.integers(0, 5)
    return np.resize(array, draw(changed_lists(array.shape, lambda _: sizes, sizes)))


def spoiled_values(value, dtype):
    if isinstance(value, Data):
        arrays = spoiled_arrays(value.draw(np.random.default_rng(0), dtype))
        return arrays.map(lambda array: replace(value, make=lambda *_: array))
    if isinstance(value, (list, tuple)):
        new_items = st.sampled_from(value) if value else INTEGERS
        return changed_lists(value, lambda item: spoiled_values(item, dtype), new_items)
    if isinstance(value, np.ndarray):
        return spoiled_arrays(value)
    by_type = {bool: st.booleans(), int: INTEGERS, float: REALS, str: WORDS}
    return by_type.get(type(value), st.just(value))


@st.composite
def spoiled_cases(draw, row):
    """One or two arguments or attributes are spoiled, those with a default included."""
    # For int32, and for some whole rows, the kernels are TensorFlow's own.
    dtype = draw(st.sampled_from([name for name in row.dtypes if name != "int32"] or row.dtypes))
    parameters = inspect.signature(getattr(tf.raw_ops, row.op)).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default not in (p.empty, None)}
    arguments = {**defaults, **Case(row, draw(st.sampled_from(row.samples)), dtype).arguments}
    # TensorFlow itself sets memory aside for each output, however many there are.
    counts = {output.number_attr for output in op_def_registry.get(row.op).output_arg}
    for name in draw(st.lists(st.sampled_from(list(arguments)), min_size=1, max_size=2)):
        values = SMALL_INTEGERS if name in counts else spoiled_values(arguments[name], dtype)
        arguments[name] = draw(values)
    return Case(row, call(**arguments), dtype)


def describe(case):
    def shown(leaf):
        if not isinstance(leaf, Data):
            return leaf
        array = leaf.draw(np.random.default_rng(0), case.dtype)
        values = array.tolist() if array.size <= 12 else ""
        return f"{array.dtype}{list(array.shape)} {values}"

    return f"{case.row.name} {tf.nest.map_structure(shown, case.arguments)}"
