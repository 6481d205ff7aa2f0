"""Ops that only graphs can hold, in a graph old enough for all of them, against the CPU."""

import pytest
import tensorflow as tf

from op_table.graph_only import GRAPH_ROWS
from op_table.runner import GPU, Case, Eager, assert_same, reference_for, rounded_like
from support.gpu import gpu_work

OLD_VERSION = 1


class InOldGraph(Eager):
    def __call__(self, arrays):
        with tf.Graph().as_default(), tf.device(self.device):
            tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": OLD_VERSION}))
            inputs = [tf.compat.v1.placeholder(x.dtype, x.shape) for x in arrays]
            # Reversing has a cluster read the results, which ParallelConcat writes in place.
            results = [tf.reverse(x, [0]) for x in self.compute(inputs, self.device)]
            with tf.compat.v1.Session() as session:
                return session.run(results, dict(zip(inputs, arrays)))


def cases():
    for row in GRAPH_ROWS:
        for dtype in row.dtypes:
            for index, sample in enumerate(row.samples):
                marks = [] if (dtype, index) == (row.dtypes[0], 0) else [pytest.mark.full]
                yield pytest.param(row, sample, dtype, id=f"{row.op}-{dtype}-{index}", marks=marks)


@pytest.mark.once
@pytest.mark.parametrize(("row", "sample", "dtype"), list(cases()))
def test_values(row, sample, dtype, gpu):
    case = Case(row, sample, dtype)
    arrays = case.draw()
    # A session does not place softly, so every node is on the GPU.
    with gpu_work(dispatches=dtype != "int32"):
        results = InOldGraph(case, case.apply, GPU)(arrays)
    expected = reference_for(case, InOldGraph)(arrays)
    assert_same(results, rounded_like(results, expected), row.accuracy, row.op)
