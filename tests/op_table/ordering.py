"""Sorting, and reductions over sorted segments."""

import numpy as np

from op_table.schema import (
    FLOATS,
    NUMBERS,
    Accuracy,
    Data,
    Row,
    always,
    between,
    call,
    data,
    given,
    whole,
)

# The CPU's order of NaN depends on where it stands, so test_sorting.py has that.
EXTREMES = given([1, np.inf, 0, -0.0, -np.inf, 3e38, 0, np.inf, -1e-30, -0.0])

SORTING_ROWS = [
    Row(
        "TopKV2",
        NUMBERS,
        [
            call(whole(0, 9, 3, 37), 5),
            always(call(data(2, 2500), 2500)),
            call(data(300, 2, 7), 7),
            call(data(5, 1024), 1000),
            call(whole(0, 50, 3, 1025), 2),
            call(whole(0, 99, 9000), 1500),
            call(data(4, 5000), 1),
            call(data(3, 1), 1),
            call(data(3, 4), 0),
            call(data(0, 4), 2),
        ],
        [call(data(3, 4), 5), call(data(3, 4), -1), call(data(), 0), call(data(3, 4), [1])],
    ),
    Row(
        "TopKV2",
        FLOATS,
        [call(EXTREMES, 10), call(EXTREMES, np.int64(6), index_type="int64")],
        gradient=False,
        label="extremes",
        rare=True,
    ),
    Row(
        "NthElement",
        NUMBERS,
        [
            call(between(0, 100, 3, 37), 5),
            call(whole(0, 9, 2, 3, 1500), 700, reverse=True),
            call(data(6), 0),
            call(data(0, 4), 3),
        ],
        [call(data(3, 4), 4), call(data(3, 4), -1), call(data(), 0)],
        rare=True,
    ),
]


def sorted_ids(segments, count, dtype="int32"):
    return Data(lambda random, _: np.sort(random.integers(0, segments, count)), dtype)


def segment_samples(make):
    return [
        call(make(6, 3), given([1, 1, 2, 5, 5, 5], "int32")),
        call(make(40), sorted_ids(30, 40, "int64")),
        call(make(9, 2, 4), sorted_ids(3, 9)),
        call(make(0, 3), sorted_ids(1, 0)),
    ]


BAD_SEGMENTS = [
    call(data(3, 2), given(ids, "int32")) for ids in ([0, 2, 1], [-1, 0, 0], [0, 1], [[0, 1, 2]])
]


def sorted_segments(op, dtypes, make=data, **options):
    samples = segment_samples(make)
    return Row(op, dtypes, samples, BAD_SEGMENTS, Accuracy.SUMMED, alone=True, **options)


SEGMENT_ROWS = [
    sorted_segments("SegmentSum", NUMBERS),
    sorted_segments("SegmentMax", NUMBERS),
    sorted_segments("SegmentMin", NUMBERS, rare=True),
    sorted_segments("SegmentMean", FLOATS, rare=True),
    sorted_segments("SegmentProd", NUMBERS, lambda *shape: whole(1, 3, *shape), rare=True),
]

PICKS = [
    (whole(0, 7, 6, dtype="int32"), given([1, 1, 2, 5, 5, 5], "int32")),
    (whole(0, 7, 50, dtype="int64"), sorted_ids(6, 50, "int64")),
]
UNEQUAL = (whole(0, 7, 6, dtype="int32"), sorted_ids(6, 5))


def sparse_segments(op, dtypes, rare):
    def row(suffix, dtypes, rows, *more, **options):
        samples = [call(rows, *pick, *more) for pick in PICKS]
        invalid = [call(rows, *UNEQUAL, *more)]
        return Row(op + suffix, dtypes, samples, invalid, Accuracy.SUMMED, **options)

    return [
        row("", dtypes, data(7, 3), alone=True, rare=rare),
        row("WithNumSegments", dtypes, data(7, 2, 2), 8, rare=True),
        row("Grad", FLOATS, data(6, 3), 9, gradient=False, rare=True),
        row("GradV2", FLOATS, data(6, 3), 9, gradient=False, alone=True, rare=rare),
    ]


ROWS = [
    *SORTING_ROWS,
    *SEGMENT_ROWS,
    *sparse_segments("SparseSegmentMean", FLOATS, rare=False),
    *sparse_segments("SparseSegmentSum", NUMBERS, rare=True),
    *sparse_segments("SparseSegmentSqrtN", FLOATS, rare=True),
]
