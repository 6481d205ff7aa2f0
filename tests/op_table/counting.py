"""Searches, counts, sparse tensors and fake quantisation."""

import numpy as np

from op_table.indexing import index
from op_table.schema import (
    ALL,
    FLOAT32,
    FLOATS,
    INDICES,
    NUMBERS,
    Accuracy,
    Data,
    Row,
    between,
    call,
    data,
    given,
    special,
    whole,
)


def ascending(rows, length):
    """Small whole numbers, so that many are equal."""
    return Data(lambda random, _: np.sort(random.integers(1, 20, (rows, length))))


def bound(op, **options):
    samples = [call(ascending(3, length), whole(0, 22, 3, 9)) for length in (7, 8, 1, 0, 1025)]
    samples.append(call(ascending(1, 5), special(1, 15), out_type="int64"))
    invalid = [call(ascending(2, 5), data(3, 4)), call(data(5), data(1, 4))]
    return Row(op, NUMBERS, samples, invalid, gradient=False, **options)


SEARCHES = [
    bound("LowerBound"),
    bound("UpperBound", rare=True),
    Row(
        "Bucketize",
        FLOAT32 + INDICES,
        [
            call(whole(-3, 9, 3, 7), [-1, 0, 0, 2.5, 7]),
            call(special(15), [0, 1]),
            call(data(4), []),
        ],
        [call(data(3), [2, 1])],
        gradient=False,
        of_shape=lambda *shape: call(data(*shape), [-1, 2]),
    ),
]

COUNTS = [
    Row(
        "Bincount",
        FLOAT32 + INDICES,
        [
            call(index(9, 3, 7), 6, data(3, 7)),
            call(index(4, 3000), 5, data(0)),
            call(index(4, 0), 2, data(0)),
        ],
        [call(index(4, 3), -1, data(0)), call(index(4, 3), [2], data(0))],
        Accuracy.SUMMED,
        gradient=False,
        rare=True,
    ),
    Row(
        "DenseBincount",
        FLOAT32 + INDICES,
        [
            call(index(9, 3, 7), 6, data(3, 7)),
            call(index(9, 20, dtype="int64"), np.int64(6), data(0)),
            call(index(9, 3, 7), 6, data(0), binary_output=True),
        ],
        [call(index(4, 3), -1, data(0)), call(index(4, 3), 4, data(2))],
        Accuracy.SUMMED,
        gradient=False,
    ),
]

PLACES = given([[0, 1], [0, 4], [2, 0], [3, 3]], "int64")
REPEATED = given([[2, 1], [0, 4], [2, 1], [3, 3]], "int64")
SHAPE = np.int64([4, 5])

SPARSE = [
    Row(
        "SparseToDense",
        ALL,
        [
            call(PLACES, SHAPE, data(4), data()),
            call(given([1, 3], "int32"), [5], data(), data()),
            call(given(2, "int32"), [3], data(), data()),
            call(index(1, 0, 2), [2, 2], data(0), data()),
        ],
        [call(PLACES, SHAPE, data(3), data()), call(PLACES, SHAPE[:1], data(4), data())],
    ),
    Row(
        "SparseTensorDenseAdd",
        NUMBERS,
        [call(REPEATED, data(4), SHAPE, data(4, 5))],
        [call(PLACES, data(4), SHAPE, data(5, 4)), call(PLACES, data(3), SHAPE, data(4, 5))],
        Accuracy.SUMMED,
        rare=True,
    ),
    Row(
        "SparseTensorDenseMatMul",
        FLOATS,
        [
            call(REPEATED, data(4), SHAPE, data(5, 3)),
            call(PLACES, data(4), SHAPE, data(40, 4), adjoint_a=True, adjoint_b=True),
            call(index(1, 0, 2), data(0), SHAPE, data(5, 3)),
        ],
        [call(PLACES, data(4), SHAPE, data(4, 3)), call(PLACES, data(3), SHAPE, data(5, 3))],
        Accuracy.SUMMED,
    ),
]

GRIDS = [{}, {"num_bits": 3, "narrow_range": True}]


def quantization(op, bounds, bad_bounds, **options):
    """The op and its gradient op, for each pair of bounds."""

    def calls(tensors, pairs):
        return [call(*tensors, *pair, **grid) for pair in pairs for grid in GRIDS]

    def make(name, tensors, **more):
        invalid = [*calls(tensors, [bad_bounds])[:1], call(*tensors, *bounds[0], num_bits=1)]
        return Row(name, FLOAT32, calls(tensors, bounds), invalid, Accuracy.SUMMED, **more)

    x = data(2, 5, 7)
    return [make(op, [x], **options), make(f"{op}Gradient", [x, x], gradient=False, rare=True)]


QUANTIZATION = [
    *quantization(
        "FakeQuantWithMinMaxArgs", [(-1.1, 2.0), (0.5, 2.0), (-2.0, -1.0)], (2.0, 1.0), rare=True
    ),
    *quantization(
        "FakeQuantWithMinMaxVars",
        [(between(-2, -1), between(1, 2)), (given(0), given(0))],
        (data(2), data()),
    ),
    *quantization(
        "FakeQuantWithMinMaxVarsPerChannel",
        [(between(-2, 0.5, 7), between(1, 2, 7))],
        (data(5), data(5)),
        rare=True,
    ),
]

ROWS = SEARCHES + COUNTS + SPARSE + QUANTIZATION
