"""Every op of the table against TensorFlow's CPU, eagerly and inside tf.function."""

import collections
import random

import numpy as np
import pytest
import tensorflow as tf

from op_table import ROWS
from op_table.graph_only import GRAPH_ROWS
from op_table.reference_variables import REFERENCE_ROWS
from op_table.runner import CPU, GPU, Case, Eager, Traced, assert_same, reference_for, rounded_like
from op_table.schema import ALL, DTYPE, Accuracy, special
from support.gpu import counted, strict_placement
from tfdml.core import registered_ops

WITHOUT_ROWS = {
    # These have no operands to sample, and are tested below.
    *("Const", "NoOp"),
    # TensorFlow 2.22 cannot place it on any device. It shares the lowering of TopKV2.
    "TopK",
    # The CPU has no kernels for these. See test_cudnn_rnn.py.
    *(op for op, _ in registered_ops() if op.startswith("CudnnRNN")),
}
# The share of rows that get a second case by default.
DRAWN_SHARE = 0.3


@pytest.fixture(autouse=True)
def no_fallback(gpu):
    with strict_placement():
        yield


def parameter(row, index, dtype, by_default):
    marks = [] if by_default and not row.rare else [pytest.mark.full]
    return pytest.param(
        row, row.samples[index], dtype, id=f"{row.name}-{dtype}-{index}", marks=marks
    )


def value_cases():
    """By default: each row's first case, those marked always, and for some rows a drawn one."""
    for row in ROWS:
        cases = [(index, dtype) for dtype in row.dtypes for index in range(len(row.samples))]
        draw = random.Random(row.name)
        drawn = draw.choice(cases) if draw.random() < DRAWN_SHARE else None
        for index, dtype in cases:
            leading = dtype == row.dtypes[0] and (index == 0 or row.samples[index].always)
            yield parameter(row, index, dtype, leading or (index, dtype) == drawn)


def gradient_cases():
    for row in ROWS:
        if row.gradient and "float32" in row.dtypes:
            for index, sample in enumerate(row.samples):
                if all(data.smooth for data in Case(row, sample, "float32").data):
                    yield parameter(row, index, "float32", index == 0)


def invalid_cases():
    for row in ROWS:
        for index, sample in enumerate(row.invalid):
            yield pytest.param(row, sample, id=f"{row.name}-{index}")


def compare(runner, reference, accuracy):
    """Returns the GPU's work on new data, and whether the results have any elements."""
    arrays = runner.case.draw()
    tensors = runner.place(arrays)
    with counted() as work:
        results = runner.run(tensors)
    expected = reference(arrays)
    assert len(results) == len(expected)
    assert_same(results, rounded_like(results, expected), accuracy, type(runner).__name__)
    return work, any(result.size for result in results)


@pytest.mark.parametrize(("row", "sample", "dtype"), list(value_cases()))
def test_values(row, sample, dtype):
    case = Case(row, sample, dtype)
    reference = reference_for(case)

    work, _ = compare(Eager(case, case.apply, GPU), reference, row.accuracy)
    # TensorFlow has host kernels of its own for many int32 ops.
    if not row.builtin and dtype != "int32":
        assert work["clusters_run"] > 0

    if row.stateful:
        reference = reference_for(case, Traced)
    traced = Traced(case, case.apply, GPU)
    for _ in range(2):  # The second call replays the first one's plan on other data.
        work, has_elements = compare(traced, reference, row.accuracy)
        assert work["dispatches"] > 0 or not has_elements
        assert work["clusters_run"] == 1 or row.alone


@pytest.mark.parametrize(("row", "sample", "dtype"), list(gradient_cases()))
def test_gradients(row, sample, dtype):
    case = Case(row, sample, dtype)
    reference = Eager(case, case.gradients, CPU)
    assert reference(case.draw()), "the op has no gradient"
    for mode in (Eager, Traced):
        work, has_elements = compare(mode(case, case.gradients, GPU), reference, Accuracy.SUMMED)
        assert work["dispatches"] > 0 or not has_elements


def error_of(runner, arrays):
    tensors = runner.place(arrays)
    with pytest.raises((tf.errors.OpError, ValueError)) as raised:
        runner.run(tensors)
    return raised


@pytest.mark.parametrize(("row", "sample"), list(invalid_cases()))
def test_errors(row, sample, on_gpu):
    case = Case(row, sample, row.dtypes[0])
    arrays = case.draw()
    for make in (Eager, lambda *arguments: Traced(*arguments, known_rank=False)):
        expected = error_of(make(case, case.apply, CPU), arrays)
        actual = error_of(make(case, case.apply, GPU), arrays)
        assert actual.type is expected.type, f"{actual.value}\ninstead of\n{expected.value}"
        assert "assign a device" not in str(actual.value)

    with on_gpu():
        assert tf.add([1.0, 2.0], [3.0, 4.0]).numpy().tolist() == [4.0, 6.0]


@pytest.mark.parametrize("dtype", ALL)
def test_constants_and_no_ops_join_a_cluster(dtype, on_gpu):
    varied = special(5).draw(None, dtype)
    repeated = np.full(5, varied[1])
    mask = np.array([True, False, True, True, False])

    @tf.function(autograph=False)
    def choose(mask):
        inverse = ~mask
        with tf.control_dependencies([tf.group(inverse)]):
            return tf.where(inverse, tf.constant(repeated), tf.constant(varied))

    with on_gpu() as work:
        result = choose(tf.constant(mask)).numpy()
    assert work["clusters_run"] == 1
    assert_same([result], [np.where(mask, varied, repeated)], Accuracy.EXACT, dtype)


def covered_dtypes(row, attribute):
    """A sample may name a type attribute, as Cast does its target. Others follow the row."""
    named = {sample.attributes.get(attribute, DTYPE) for sample in row.samples}
    return (named - {DTYPE}) | (set(row.dtypes) if DTYPE in named else set())


def test_every_registered_op_and_dtype_has_a_row():
    rows = collections.defaultdict(list)
    for row in ROWS + REFERENCE_ROWS + GRAPH_ROWS:
        rows[row.op].append(row)
    registered = [(op, types) for op, types in registered_ops() if op not in WITHOUT_ROWS]
    assert {op for op, _ in registered} == set(rows)

    missing = [
        (op, attribute, dtype)
        for op, types in registered
        for attribute, dtypes in types.items()
        for dtype in dtypes
        if not any(dtype in covered_dtypes(row, attribute) for row in rows[op])
    ]
    assert not missing
