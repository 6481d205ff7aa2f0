"""Gathers, scatters and diagonals."""

from dataclasses import replace

import numpy as np
import tensorflow as tf

from op_table.schema import (
    ALL,
    BOOL,
    FLOATS,
    NUMBERS,
    Accuracy,
    Row,
    always,
    call,
    data,
    divisors,
    given,
    special,
    whole,
)


def index(limit, *shape, dtype="int32"):
    return whole(0, limit, *shape, dtype=dtype)


def outside(op, sample, reference):
    """An index out of range reads zeros and writes nothing, where the CPU would raise."""
    return Row(op, FLOATS, [sample], reference=reference, gradient=False, label="outside")


STRAYS = given([-1, 2, 4, 2**32 + 1], "int64")
STRAY_PAIRS = given([[0, 3], [1, 2], [-1, 0], [2**32, 1]], "int64")
MASK = np.array([False, True, False, False])

STITCHES = [
    call([[0, 3], np.int32([[1, 4], [2, 5]])], [data(2, 3), data(2, 2, 3)]),
    call([np.int32([0, 1, 2]), np.int32(1)], [data(3), data()]),
]
BAD_STITCHES = [call([[0, 1]], [data(3)]), call([[0], [1]], [data(1, 2), data(1, 3)])]

GATHERS = [
    Row("Gather", ALL, [call(data(5, 7), index(5, 2, 4))], [call(data(), index(1, 2))], rare=True),
    Row(
        "GatherV2",
        ALL,
        [
            call(data(5, 7), index(5, 2, 4), 0),
            call(data(3, 5, 8), index(5, 9, dtype="int64"), -2),
            call(data(3, 5), index(5), 1),
            call(data(2, 5, 3), index(5, 2, 4), 1, batch_dims=1),
            call(data(2, 3, 5, 2), index(5, 2, 4), 2, batch_dims=-1),
            call(data(5, 2), index(5, 0), 0),
        ],
        [
            call(data(5), index(5, 2), 1),
            call(data(), index(1, 2), 0),
            call(data(2, 5), index(5, 3, 4), 1, batch_dims=1),
            call(data(2, 5, 3), index(2, 2, 5), 1, batch_dims=2),
        ],
        of_shape=lambda *shape: call(data(5, 2), index(5, *shape), 0),
    ),
    outside("GatherV2", call(data(4), STRAYS, 0), lambda params, **_: tf.where(MASK, params[2], 0)),
    Row(
        "GatherNd",
        ALL,
        [
            call(data(4, 5, 3), index(4, 6, 2)),
            call(data(4, 5), index(4, 2, 3, 2, dtype="int64")),
            call(data(4, 8), given([2], "int32")),
            call(data(4, 2), given([[]] * 3, "int32")),
            call(data(4, 2), index(4, 0, 1)),
        ],
        [call(data(4), index(4, 3, 2)), call(data(4), index(4)), call(data(0, 2), index(1, 3, 1))],
    ),
    outside(
        "GatherNd",
        call(data(2, 3), STRAY_PAIRS),
        lambda params, **_: tf.where(MASK, params[1, 2], 0),
    ),
    Row(
        "OneHot",
        ALL,
        [
            call(whole(-1, 7, 9, dtype="int32"), 5, data(), data()),
            call(index(4, 2, 3, dtype="uint8"), 300, data(), data(), axis=1),
            call(STRAYS, 4, data(), data(), axis=0),
            call(index(4), 0, data(), data()),
        ],
        [
            call(index(4, 3), -1, data(), data()),
            call(index(4, 3), 4, data(2), data()),
            call(index(4, 3), 4, data(), data(), axis=2),
        ],
        gradient=False,
    ),
    Row(
        "ReverseSequence",
        ALL,
        [
            call(data(4, 5, 3), index(6, 4), 1),
            call(data(5, 2, 4), index(6, 4, dtype="int64"), 0, batch_dim=2),
        ],
        [call(data(4, 5), index(3, 3), 1), *(call(data(4, 5), index(3, 4), d) for d in (0, 2, -1))],
    ),
    Row("DynamicStitch", ALL, STITCHES, BAD_STITCHES),
    # It leaves the winner of equal indices open.
    Row("ParallelDynamicStitch", ALL, STITCHES[:1], BAD_STITCHES, rare=True),
    Row(
        "DynamicPartition",
        ALL,
        [
            call(data(9, 3), index(3, 9), 4),
            call(data(2, 1500), index(2, 2, 1500), 2),
            call(data(3), index(2), 2),
            call(data(0, 3), index(2, 0), 2),
        ],
        [call(data(3), index(2, 4), 2), call(data(2), given([0, 2], "int32"), 2)],
        gradient=False,
        alone=True,
    ),
    Row(
        "Where",
        BOOL + NUMBERS,
        [
            call(whole(0, 2, 3, 4, 5)),
            call(whole(0, 2, 5000)),
            call(special(15)),
            call(given([0, 0])),
            call(data(0, 2)),
        ],
        gradient=False,
        reference=lambda condition: tf.where(tf.cast(condition, tf.bool)),
        alone=True,
    ),
]


def tensor_scatter(op, dtypes, **options):
    samples = [
        call(data(4, 3), index(4, 9, 1), data(9, 3)),
        call(data(3, 4, 5), index(3, 2, 4, 3, dtype="int64"), data(2, 4)),
        call(data(4, 3), index(4, 0, 1), data(0, 3)),
        call(data(20, 3), index(4, 9, 1), data(9, 3)),
        call(data(90, 3), index(4, 9, 1), data(9, 3)),
    ]
    invalid = [
        call(data(4, 3), index(4, 9, 1), data(9, 2)),
        call(data(4, 3), index(4, 9, 1), data(8, 3)),
        call(data(4), index(4, 9, 2), data(9)),
    ]
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED, **options)


def with_strays(row):
    """The same scatter into four rows, with equal indices and with some that are out of range."""
    first = row.samples[0].arguments[0]
    column = np.s_[:, None] if "Nd" in row.op or "Tensor" in row.op else np.s_[:]
    indices = np.int64([3, -1, 1, 4, 3, 2**32 + 1])
    inside = np.flatnonzero((indices >= 0) & (indices < 4))

    def reference(indices, updates, **arguments):
        kept = {"indices": tf.gather(indices, inside), "updates": tf.gather(updates, inside)}
        return getattr(tf.raw_ops, row.op)(**arguments, **kept)

    sample = call(first, given(indices[column], "int64"), divisors(6, 3))
    changes = {"reference": reference, "gradient": False, "rare": True, "label": "outside"}
    return replace(row, samples=[sample], invalid=[], **changes)


def in_place(op, dtypes, reference):
    """The CPU's kernels would overwrite the sample."""
    samples = [call(data(4, 3), given([1, -1, 6], "int32"), data(3, 3))]
    return Row(
        op,
        dtypes,
        samples,
        gradient=False,
        reference=lambda x, i, v: reference(x, i[:, None] % 4, v),
        rare=True,
    )


def segments(op, dtypes=NUMBERS, extra=(), accuracy=Accuracy.SUMMED):
    samples = [
        call(data(9, 3), whole(-1, 4, 9, dtype="int32"), 5),
        call(data(2, 5), index(3, 2, 5, dtype="int64"), np.int64(3)),
        call(data(0, 3), index(3, 0), 2),
        *extra,
    ]
    invalid = [call(data(9, 3), index(4, 8), 4), call(data(9), index(4, 9), -1)]
    return Row(op, dtypes, samples, invalid, accuracy)


SCATTERS = [
    Row(
        "ScatterNd",
        NUMBERS + BOOL,
        [
            call(index(4, 9, 1), data(9, 3), [4, 3]),
            call(index(3, 2, 4, 2, dtype="int64"), data(2, 4), np.int64([3, 5])),
            call(index(4, 0, 1), data(0, 3), [4, 3]),
        ],
        [call(index(4, 9, 1), data(9, 3), shape) for shape in ([4, 2], [4], [-4, 3], [0, 3])],
        Accuracy.SUMMED,
    ),
    outside(
        "ScatterNd",
        call(STRAY_PAIRS, data(4), np.int64([2, 3])),
        lambda updates, **_: tf.scatter_nd([[1, 2]], updates[1:2], [2, 3]),
    ),
    tensor_scatter("TensorScatterUpdate", ALL),
    *(tensor_scatter(f"TensorScatter{kind}", NUMBERS) for kind in ("Add", "Sub", "Min", "Max")),
    tensor_scatter("ScatterNdNonAliasingAdd", NUMBERS, rare=True),
    in_place("InplaceUpdate", ALL, tf.tensor_scatter_nd_update),
    in_place("InplaceAdd", NUMBERS, tf.tensor_scatter_nd_add),
    in_place("InplaceSub", NUMBERS, tf.tensor_scatter_nd_sub),
    segments("UnsortedSegmentSum", extra=[always(call(data(3000, 8), index(5, 3000), 5))]),
    segments("UnsortedSegmentProd"),
    segments("UnsortedSegmentMin", accuracy=Accuracy.EXACT),
    segments("UnsortedSegmentMax", accuracy=Accuracy.EXACT),
]

DIAGONAL_TYPES = ("float32", "float16", "int32", "int64")
ALIGNMENTS = ["RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"]


def earlier(op, samples, invalid, dtypes=ALL):
    return Row(op, dtypes, samples, invalid, static_shapes=True, rare=True)


DIAGONALS = [
    earlier("MatrixDiagPart", [call(data(2, 3, 5)), call(data(0, 0))], [call(data(3))]),
    earlier("MatrixDiag", [call(data(2, 4)), call(data(0))], [call(data())]),
    earlier("MatrixSetDiag", [call(data(2, 3, 4), data(2, 3))], [call(data(3, 4), data(4))]),
    earlier("MatrixDiagPartV2", [call(data(2, 3, 4), [-2, 3], data())], [call(data(3), 0, data())]),
    earlier(
        "MatrixDiagV2",
        [call(data(2, 4, 3), [-1, 2], 3, -1, data())],
        [call(data(3), 0, 2, 2, data())],
    ),
    earlier(
        "MatrixSetDiagV2",
        [call(data(4, 3), data(4, 3), [-2, 1])],
        [call(data(3, 4), data(4), 0)],
    ),
    Row("Diag", DIAGONAL_TYPES, [call(data(*s)) for s in [(2, 3), (1,), (0,)]], [call(data())]),
    Row(
        "DiagPart",
        DIAGONAL_TYPES,
        [call(data(*shape, *shape)) for shape in [(2, 3), (1,), (0,)]],
        [call(data(2, 3)), call(data(3))],
    ),
    Row(
        "MatrixDiagPartV3",
        ALL,
        [
            call(data(2, 4, 4), 0, data()),
            call(data(3, 5), -1, data()),
            call(data(5, 3), [1, 2], data()),
            *(call(data(2, 3, 4), [-2, 3], data(), align=align) for align in ALIGNMENTS),
        ],
        [call(data(3), 0, data()), call(data(3, 3), 3, data()), call(data(3, 3), [1, 0], data())],
        static_shapes=True,
    ),
    Row(
        "MatrixDiagV3",
        ALL,
        [
            call(data(2, 4), 0, -1, -1, data()),
            call(data(3), 2, -1, -1, data()),
            call(data(3), -1, 4, 6, data()),
            *(call(data(2, 4, 3), [-1, 2], 3, -1, data(), align=align) for align in ALIGNMENTS),
        ],
        [
            call(data(3), 0, 2, 2, data()),
            call(data(3), 0, 4, 4, data()),
            call(data(2, 3), [-1, 1], -1, -1, data()),
        ],
        static_shapes=True,
    ),
    Row(
        "MatrixSetDiagV3",
        ALL,
        [
            call(data(2, 3, 4), data(2, 3), 0),
            *(call(data(4, 3), data(4, 3), [-2, 1], align=align) for align in ALIGNMENTS),
        ],
        [call(data(3, 4), data(4), 0), call(data(3, 4), data(1), 4)],
        static_shapes=True,
    ),
    Row(
        "MatrixBandPart",
        ALL,
        [call(data(2, 4, 5), *band) for band in [(-1, 0), (1, 2), (0, -1)]],
        [call(data(4), 0, 0), call(data(4, 5), 5, 0), call(data(4, 5), [0], 0)],
    ),
]

ROWS = GATHERS + SCATTERS + DIAGONALS
ROWS += [with_strays(row) for row in SCATTERS if row.op.startswith("TensorScatter")]
