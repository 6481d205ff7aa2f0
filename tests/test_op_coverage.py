"""Which ops have kernels, and that the docs and the op table keep up with them."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels

import op_page
from op_table import ROWS
from op_table.runner import Case
from tfdml.core import registered_ops

pytestmark = pytest.mark.once

# The ops that Microsoft's tensorflow-directml-plugin registers.
MICROSOFT_OPS = (Path(__file__).parent / "op_table" / "microsoft_ops.txt").read_text().split()


def test_every_op_of_microsofts_plugin_has_a_kernel(gpu):
    on_gpu = {k.op for k in kernels.get_all_registered_kernels().kernel if k.device_type == "GPU"}
    # TensorFlow's own kernel for this serves every device.
    assert set(MICROSOFT_OPS) - on_gpu <= {"AssignVariableOp"}


def test_at_least_420_ops_are_registered():
    assert len(registered_ops()) >= 420


def test_op_page_is_current():
    assert op_page.PAGE.read_text() == op_page.current_page(), "run python ci/op_page.py"


def edges_of(x):
    """The kinds of edge that one input is."""
    dtype = tf.as_dtype(x.dtype)
    kinds = {
        "empty": x.size == 0,
        "scalar": x.ndim == 0,
        "rank 8": x.ndim == 8,
        "odd length": x.size % 2 == 1 and x.size > 1,
        "just under a group": x.size == 1023,
        "just over a group": x.size == 1025,
    }
    if dtype.is_floating:
        kinds.update(nan=np.isnan(x).any(), infinite=np.isinf(x).any(), negative=(x < 0).any())
    elif dtype.is_integer:
        kinds.update({"negative": (x < 0).any(), "above 2^32": int(x.max(initial=0)) > 2**32})
    return {kind for kind, holds in kinds.items() if holds}


@pytest.mark.parametrize("op", ["AddV2", "Maximum", "SelectV2", "Sum", "Transpose", "Pack"])
def test_table_gives_an_op_every_kind_of_edge(op):
    row = next(row for row in ROWS if row.op == op)
    shapes = {"empty", "scalar", "rank 8", "odd length", "just under a group", "just over a group"}
    values = {"float16": {"nan", "infinite"}, "int64": {"above 2^32"}, "int8": set()}
    for dtype, wanted in values.items():
        inputs = [x for sample in row.samples for x in Case(row, sample, dtype).draw()]
        found = set().union(*(edges_of(x) for x in inputs if x.dtype == dtype))
        assert shapes | wanted | {"negative"} <= found, dtype
