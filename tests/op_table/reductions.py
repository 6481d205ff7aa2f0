"""Reductions, scans, softmax and losses."""

from dataclasses import replace

import numpy as np
import tensorflow as tf

from op_table.schema import (
    BOOL,
    FLOATS,
    INDICES,
    INTEGERS,
    NUMBERS,
    Accuracy,
    Row,
    always,
    between,
    call,
    data,
    given,
    special,
    whole,
)

SMALL = [
    ((3, 7), [1]),
    ((5, 4, 3), [0, -1]),
    ((2, 3, 4, 5), [1, 3]),
    ((6, 8), 0),
    ((4, 3), []),
    ((), []),
    ((0, 3), [0]),
    ((0, 3), [1]),
]
# Lines on both sides of each tile size, along rows and along columns.
TILED = [
    *(((3, length), [1]) for length in (31, 32, 33, 64, 65, 127, 128, 129, 256, 1000)),
    *(((length, width), [0]) for length, width in [(33, 31), (64, 64), (129, 260), (5, 1030)]),
    ((300, 5, 3), [1]),
]
TWO_STAGES = [((70001,), [0]), ((2, 65536), [1]), ((9001, 12), [0]), ((2, 5000, 7), [1])]
BAD_AXES = [call(data(2, 3), [2]), call(data(2, 3), [-3]), call(data(2, 3), [0, 0])]


def reduction(op, dtypes, values=data, extra=(), **options):
    samples = [call(values(*shape), axes) for shape, axes in SMALL]
    samples.append(call(values(2, 3, 4), np.int64([1]), keep_dims=True))
    options["of_shape"] = lambda *shape: call(values(*shape), list(range(0, len(shape), 2))[:3])
    return Row(op, dtypes, [*samples, *extra], BAD_AXES, Accuracy.SUMMED, **options)


def long_lines(op, dtypes, values=data):
    samples = [call(values(*shape), axes) for shape, axes in TWO_STAGES + TILED]
    samples[2] = always(samples[2])
    return Row(op, dtypes, samples, accuracy=Accuracy.SUMMED, gradient=False, label="long")


def near_one(*shape):
    return between(0.5, 1.5, *shape)


def far_apart(*shape):
    """Logarithms too far apart for one scale. Gradients through them lose most digits."""
    return replace(between(-200, 200, *shape), smooth=False)


def extreme_position(op):
    samples = [
        call(whole(0, 3, 5, 9), 1),
        call(data(4, 33, 3), -2, output_type=tf.int32),
        call(data(5000), np.int64(0)),
        call(data(0, 3), 1),
        call(special(5, 6), 1),
    ]
    invalid = [call(data(2, 3), 2), call(data(2, 0), 1), call(data(2, 3), [0, 1]), call(data(), 0)]
    return Row(op, NUMBERS + BOOL, samples, invalid, gradient=False)


def scan(op, dtypes, values, long_values, **options):
    samples = [
        call(values(3, 7), 1),
        call(values(5, 4, 3), -2, exclusive=True),
        call(values(6, 4), 0, reverse=True),
        call(values(2, 9), 1, exclusive=True, reverse=True),
        call(values(1), 0, exclusive=True),
        call(values(0, 2), 0, exclusive=True),
        call(long_values(2, 3001), 1),
        call(long_values(300, 5), 0),
    ]
    invalid = [call(values(2, 3), 2), call(values(2, 3), [0])]
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED, **options)


def softmax(op):
    samples = [call(data(*shape)) for shape in [(5, 10), (7,), (2, 3, 129), (2, 5000), (0, 3)]]
    samples.append(call(given([[1000, 0, -1000], [-np.inf, 0, 1], [np.nan, 0, 1], [np.inf, 0, 1]])))
    options = {"of_shape": lambda *shape: call(data(*shape)), "min_rank": 1}
    return Row(op, FLOATS, samples, [call(data())], Accuracy.POINTWISE, **options)


def nan_for_bad_labels(features, labels):
    valid = (labels >= 0) & (labels < features.shape[1])
    loss, gradient = tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(
        features=features, labels=tf.where(valid, labels, 0)
    )
    return tf.where(valid, loss, np.nan), tf.where(valid[:, None], gradient, np.nan)


def labels(classes, count, dtype="int64"):
    return whole(0, classes, count, dtype=dtype)


EDGES = [call(special(5, 3), [1]), call(whole(0, 3, 4, 6), [1])]

ROWS = [
    reduction("Sum", NUMBERS, extra=EDGES),
    reduction("Mean", FLOATS, extra=EDGES),
    reduction("Mean", INTEGERS, label="integers"),
    reduction("Max", NUMBERS, extra=EDGES),
    reduction("Min", NUMBERS, extra=EDGES),
    reduction("Prod", FLOATS, near_one, EDGES),
    reduction("Prod", INTEGERS, label="integers"),
    reduction("EuclideanNorm", FLOATS, extra=EDGES),
    reduction("All", BOOL, lambda *shape: whole(0, 6, *shape)),
    reduction("Any", BOOL, lambda *shape: whole(0, 2, *shape)),
    long_lines("Sum", (*FLOATS, "int64", "uint8"), lambda *shape: between(-1, 100, *shape)),
    long_lines("Max", (*FLOATS, "int64")),
    Row("L2Loss", FLOATS, [call(data(3, 7)), call(data()), call(data(0))], (), Accuracy.SUMMED),
    extreme_position("ArgMax"),
    extreme_position("ArgMin"),
    scan("Cumsum", NUMBERS, data, data),
    scan("Cumprod", FLOATS, near_one, lambda *shape: between(0.99, 1.01, *shape)),
    scan("Cumprod", INTEGERS, data, data, label="integers"),
    scan("CumulativeLogsumexp", FLOATS, data, far_apart),
    softmax("Softmax"),
    softmax("LogSoftmax"),
    Row(
        "SoftmaxCrossEntropyWithLogits",
        FLOATS,
        [
            call(data(5, 10), between(0, 0.2, 5, 10)),
            call(data(3, 130), between(0, 0.1, 1, 130)),
            call(data(0, 3), data(0, 3)),
        ],
        [call(data(5, 10), data(5, 9)), call(data(5), data(5))],
        Accuracy.SUMMED,
    ),
    Row(
        "SparseSoftmaxCrossEntropyWithLogits",
        FLOATS,
        [
            call(data(5, 10), labels(10, 5)),
            call(data(33, 1000), labels(1000, 33, "int32")),
            call(data(0, 3), labels(3, 0)),
            call(given([[-np.inf, 0, 1], [500, 0, -500]]), given([1, 2], "int64")),
        ],
        [
            call(data(5, 10), labels(10, 4)),
            call(data(5), labels(1, 5)),
            call(data(5, 0), labels(1, 5)),
        ],
        Accuracy.SUMMED,
    ),
    Row(
        "SparseSoftmaxCrossEntropyWithLogits",
        FLOATS,
        [call(data(4, 3), given([-1, 2, 3, 2**32], "int64"))],
        accuracy=Accuracy.SUMMED,
        reference=nan_for_bad_labels,
        label="outside",
    ),
    Row("InTopK", INDICES, [call(data(20, 6, dtype="float32"), whole(0, 6, 20), 2)], rare=True),
    Row(
        "InTopKV2",
        INDICES,
        [
            call(whole(0, 4, 20, 6, dtype="float32"), whole(-1, 7, 20), given(2)),
            call(given([[np.nan, 1], [0, np.inf], [0, 1]], "float32"), given([1, 1, 1]), given(1)),
        ],
        [call(data(3, 4, dtype="float32"), whole(0, 4, 2), given(1))],
    ),
]
