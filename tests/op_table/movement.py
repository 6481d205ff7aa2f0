"""Ops that make, reshape, cut, join and pad tensors."""

import numpy as np
import tensorflow as tf

from op_table import references
from op_table.schema import (
    ALL,
    ALL_BUT_INT32,
    DTYPE,
    FLOAT32,
    FLOATS,
    INDICES,
    NUMBERS,
    Accuracy,
    Row,
    always,
    call,
    data,
    on_host,
    special,
    whole,
)

TENSORS = [call(data(3, 7)), call(data()), call(data(0, 2)), call(special(16))]


def builtin(op, samples, invalid=(), dtypes=ALL, gradient=False):
    return Row(op, dtypes, samples, invalid, gradient=gradient, builtin=True)


def widened(op, samples, invalid):
    """An op whose CPU kernel lacks bool or uint16."""
    return Row(op, ALL, samples, invalid, reference=references.widened(getattr(tf.raw_ops, op)))


def vectors(*lists):
    return call(*map(on_host, lists))


SHAPE_PAIRS = [
    vectors([2, 1, 3], [4, 1]),
    vectors([1, 3], [1, 3]),
    vectors([], [2, 1]),
    vectors([1, 1], [1]),
    vectors([0, 1], [1, 5]),
]

BUILTIN = [
    builtin("Identity", TENSORS, gradient=True),
    builtin("StopGradient", TENSORS),
    builtin("PreventGradient", TENSORS, dtypes=ALL_BUT_INT32),
    builtin("IdentityN", [call([data(3, 7), data(2, dtype="int64")])]),
    builtin(
        "Reshape",
        [
            call(data(3, 8), [2, -1, 3]),
            call(data(1, 1), np.int64([])),
            call(data(0, 6), [0, -1, 2]),
            call(data(0, 6), [-1, 3]),
        ],
        [call(data(3, 8), shape) for shape in ([5, -1], [-1, -1], [3, 9], [-2, -12], [[3, 8]])],
        gradient=True,
    ),
    builtin(
        "ExpandDims",
        [call(data(3, 7), 1), call(data(), -1), call(data(2), [-2])],
        [call(data(3), 2), call(data(3), [0, 1])],
        gradient=True,
    ),
    builtin(
        "Squeeze",
        [call(data(1, 3, 1)), call(data(1, 3, 1), axis=[-1, 2])],
        [call(data(1, 3), axis=[1]), call(data(1, 3), axis=[2])],
        gradient=True,
    ),
    builtin(
        "EnsureShape",
        [call(data(3, 7), [None, 7])],
        [call(data(3, 7), [None, 6]), call(data(3, 7), [3])],
        gradient=True,
    ),
    *(builtin(op, [*TENSORS[:3], call(data(2), out_type=tf.int64)]) for op in ("Shape", "Size")),
    builtin("ShapeN", [call([data(3, 7), data(), data(0)])]),
    builtin("Rank", TENSORS[:3]),
    builtin("BroadcastArgs", SHAPE_PAIRS, [vectors([2], [3])], INDICES),
    builtin("BroadcastGradientArgs", SHAPE_PAIRS, [vectors([2], [3])], INDICES),
    builtin(
        "ConcatOffset",
        [call(-1, [on_host([2, 3]), on_host([2, 5]), on_host([2, 1])])],
        [call(1, [on_host([2, 3]), on_host([4, 5])]), call(2, [on_host([2, 3])] * 2)],
        ("int32",),
    ),
    builtin("InvertPermutation", [vectors([2, 0, 3, 1])], [vectors([0, 0]), vectors([2])], INDICES),
]

CREATION = [
    Row("Snapshot", ALL, TENSORS, gradient=False),
    Row("DeepCopy", ALL, TENSORS, gradient=False, reference=lambda x: x, rare=True),
    Row("ZerosLike", ALL, TENSORS, gradient=False, of_shape=lambda *shape: call(data(*shape))),
    Row("OnesLike", ALL, TENSORS, gradient=False),
    Row(
        "Empty",
        ALL,
        [call(on_host(shape, "int32"), DTYPE, init=True) for shape in ([3, 7], [0])],
        [call([-1], DTYPE)],
        gradient=False,
        rare=True,
    ),
    Row(
        "Fill",
        ALL,
        [call([3, 7], data()), call(np.int64([]), data()), call([0, 2], data())],
        [call([-1, 2], data()), call([2], data(2)), call([[2]], data())],
    ),
    Row(
        "Range",
        FLOAT32 + INDICES,
        [vectors(3, 1000, 2), vectors(5, -6, -3), vectors(4, 4, 1)],
        [vectors(0, 5, 0), vectors(5, 0, 1), vectors(0, 5, -1), vectors([0, 1], 5, 1)],
        gradient=False,
    ),
    Row("Range", ("int64",), [vectors(-(2**40), 2**41, 2**33 + 1)], label="wide"),
    Row("Range", FLOAT32, [vectors(0.5, 3, 0.3)], (), Accuracy.POINTWISE, False, label="fractions"),
]

LAYOUT = [
    Row(
        "Transpose",
        ALL,
        [
            call(data(2, 3, 5), [2, 0, 1]),
            call(data(65, 36), np.int64([1, 0])),
            always(call(data(2, 36, 33), [0, 2, 1])),
            call(data(2, 3, 2, 2, 3, 4), [4, 1, 0, 3, 2, 5]),
            call(data(0, 3), [1, 0]),
            call(data(), np.int32([])),
        ],
        [call(data(2, 3), order) for order in ([0], [0, 0], [0, 2], [[0, 1]])],
        of_shape=lambda *shape: call(data(*shape), np.int32(range(len(shape)))[::-1]),
    ),
    Row("ConjugateTranspose", ALL, [call(data(2, 3, 5), [2, 0, 1])], rare=True),
    Row(
        "Roll",
        ALL,
        [call(data(3, 7), 2, 1), call(data(3, 4, 5), np.int64([-7, 2**30, 1]), [0, -1, 0])],
        [call(data(), 1, 0), call(data(3), 1, 1), call(data(3), [1, 2], [0])],
        of_shape=lambda *shape: call(data(*shape), 1, 0),
        min_rank=1,
    ),
    Row(
        "Reverse",
        ALL,
        [call(data(2, 3, 5), [True, False, True])],
        [call(data(2, 3), [True])],
        rare=True,
    ),
    Row(
        "ReverseV2",
        ALL,
        [call(data(2, 3, 5), [0, -1]), call(data(3, 8), [1]), call(data(0, 2), [0])],
        [call(data(2, 3), axes) for axes in ([2], [0, 0], 0)],
        of_shape=lambda *shape: call(data(*shape), [0]),
        min_rank=1,
    ),
    Row(
        "BroadcastTo",
        ALL,
        [call(data(3, 1), [2, 3, 5]), call(data(), [8]), call(data(1), [0])],
        [call(data(3, 2), shape) for shape in ([3, 4], [2], [-3, 2], [1, 2])],
    ),
    widened(
        "Tile",
        [call(data(2, 3), [3, 2]), call(data(2, 1, 4), np.int64([1, 5, 1])), call(data(2), [0])],
        [call(data(2, 3), [2]), call(data(2, 3), [-1, 1])],
    ),
    Row(
        "ConcatV2",
        ALL,
        [
            call([data(3, 2), data(3, 5)], 1),
            call([data(2, 8), data(0, 8), data(3, 8)], -2),
            call([data(2, length, 4) for length in range(1, 20)], 1),
            call([special(15), special(3)], 0),
        ],
        [call([data(3, 2), other], 1) for other in (data(4, 2), data(3))]
        + [call([data(2)] * 2, 1)],
        of_shape=lambda *shape: call([data(*shape)] * 2, -1),
        min_rank=1,
    ),
    Row("Concat", ALL, [call(1, [data(3, 2), data(3, 5)])], [call(1, [data(2)] * 2)], rare=True),
    Row(
        "Pack",
        ALL,
        [call([data(3, 2)] * 3, axis=1), call([data()] * 5), call([data(4)], axis=-1)],
        [call([data(3), data(2)]), call([data(3)] * 2, axis=2)],
        of_shape=lambda *shape: call([data(*shape)] * 3),
    ),
    Row(
        "SpaceToDepth",
        ALL,
        [call(data(2, 4, 6, 3), 2)],
        [call(data(2, 4, 5, 3), 2), call(data(4, 4, 3), 2)],
    ),
    Row("DepthToSpace", ALL, [call(data(2, 2, 3, 18), 3)], [call(data(2, 2, 3, 6), 2)]),
    *(
        Row(
            op,
            FLOATS,
            [call(data(2, 4, 4, 6), 2, data_format="NCHW")],
            reference=references.through_nhwc(getattr(tf.raw_ops, op)),
            label="nchw",
        )
        for op in ("SpaceToDepth", "DepthToSpace")
    ),
    Row(
        "SpaceToBatch",
        NUMBERS,
        [call(data(2, 5, 4, 3), [[1, 0], [0, 2]], 2)],
        [call(data(2, 5, 4, 3), [[0, 0], [0, 0]], 2), call(data(4, 4, 3), [[0, 0], [0, 0]], 2)],
        rare=True,
    ),
    Row(
        "BatchToSpace",
        NUMBERS,
        [call(data(8, 3, 2, 3), [[1, 0], [0, 2]], 2)],
        [call(data(6, 3, 2, 3), [[0, 0], [0, 0]], 2)],
        rare=True,
    ),
    widened(
        "SpaceToBatchND",
        [call(data(2, 5, 4, 3), [2, 3], [[1, 0], [0, 2]]), call(data(2, 6), [3], [[0, 0]])],
        [call(data(2, 5), [block], [[0, 0]]) for block in (2, 0)] + [call(data(2), [1], [[0, 0]])],
    ),
    widened(
        "BatchToSpaceND",
        [call(data(12, 3, 2, 3), [2, 3], [[1, 0], [0, 2]]), call(data(6, 2), [3], [[0, 0]])],
        [call(data(5, 2), [2], [[0, 0]]), call(data(4, 2), [2], [[3, 2]])],
    ),
]


def strided(*bounds, **masks):
    """Begin, end and strides on a tensor of shape [4, 5, 6]."""
    return call(data(4, 5, 6), *bounds, **{f"{name}_mask": mask for name, mask in masks.items()})


def region(values):
    """Selects [1:4:2, ::-2], of shape [2, 3], from shape [4, 5]."""
    return [1, 0], [4, 0], [2, -2], values


OPEN = {"begin_mask": 2, "end_mask": 2}

SLICING = [
    Row(
        "Slice",
        ALL,
        [
            call(data(4, 5, 6), [1, 0, 2], [2, -1, 3]),
            call(data(4, 8), np.int64([1, 4]), np.int64([3, 4])),
            call(data(4), [4], [0]),
        ],
        [
            call(data(4), *bounds)
            for bounds in [([3], [2]), ([-1], [1]), ([0], [-2]), ([0, 0], [1])]
        ],
    ),
    Row(
        "StridedSlice",
        ALL,
        [
            strided([1, 4, -5], [3, 0, 100], [1, -2, 2]),
            strided([2, 2], [3, 3], [-1, 1], begin=1, end=2),
            strided([2, 2], [3, 3], [-1, -3], begin=2, end=3),
            strided([0, -1], [0, 0], [1, 1], ellipsis=1, shrink_axis=2),
            strided(
                [0, 1, 0, 0, 2], [0, 2, 0, 0, 5], [1] * 5, new_axis=9, ellipsis=4, shrink_axis=2
            ),
            strided([1, 2, 3], [2, 3, 4], [1, 1, 1], shrink_axis=7),
            strided([3], [1], [1]),
            strided(*np.int64([[-(2**40)], [2**40], [2**35]])),
            call(data(), [0], [0], [1], new_axis_mask=1),
        ],
        [
            strided([0], [1], [0]),
            strided([4], [5], [1], shrink_axis=1),
            strided([1], [0], [-1], shrink_axis=1),
            strided([0] * 4, [1] * 4, [1] * 4),
            strided([0, 0], [1, 1], [1, 1], ellipsis=3),
            strided([0, 0], [1], [1]),
        ],
        of_shape=lambda *shape: call(
            data(*shape), [0, 1], [0, 0], [1, 1], end_mask=2, ellipsis_mask=1
        ),
        min_rank=1,
    ),
    Row(
        "StridedSliceGrad",
        ALL,
        [call([4, 5], *region(data(2, 3)), **OPEN)],
        [call([4, 5], *region(data(3, 2)), **OPEN)],
    ),
    Row(
        "TensorStridedSliceUpdate",
        ALL,
        [call(data(4, 5), *region(values), **OPEN) for values in (data(2, 3), data(3))],
        [call(data(4, 5), *region(data(3, 2)), **OPEN)],
        gradient=False,
    ),
    Row(
        "Split",
        ALL,
        [call(1, data(3, 9), 3), call(-2, data(4, 8), 2), call(0, data(0, 2), 2)],
        [call(1, data(3, 8), 3), call(2, data(3, 8), 2), call([0, 1], data(4, 8), 2)],
    ),
    Row(
        "SplitV",
        ALL,
        [call(data(3, 9), [2, -1, 4], 1, 3), call(data(5, 4), [5, 0], -2, 2)],
        [call(data(9), sizes, 0, 2) for sizes in ([2, 3], [-1, -1], [10, -1], [11, -2], [9])],
    ),
    Row(
        "Unpack",
        ALL,
        [call(data(2, 3, 5), 3, axis=1), call(data(4), 4), call(data(0, 2), 2, axis=-1)],
        [call(data(2, 3), 3), call(data(2, 3), 2, axis=2)],
    ),
]

MARGINS = [[1, 2], [0, 0], [3, 1]]
BAD_MARGINS = [[[1, 1]], [[1, -1], [0, 0]], [1, 1]]
MODES = ["REFLECT", "SYMMETRIC"]

PADDING = [
    Row(
        "Pad",
        ALL,
        [
            call(data(3, 2, 4), MARGINS),
            call(data(2, 3, 3, 8), np.int64([[0, 0], [1, 1], [1, 1], [0, 0]])),
            call(data(0, 2), [[1, 1], [0, 1]]),
            call(data(), np.zeros((0, 2), np.int32)),
        ],
        [call(data(2, 3), margins) for margins in BAD_MARGINS],
    ),
    Row("PadV2", ALL, [call(data(3, 2, 4), MARGINS, data())], [call(data(2), [[1, 1]], data(2))]),
    Row(
        "MirrorPad",
        ALL,
        [
            *(call(data(3, 2, 4), MARGINS, mode) for mode in MODES),
            call(data(2), [[2, 2]], MODES[1]),
        ],
        [call(data(2, 3), margins, "REFLECT") for margins in [*BAD_MARGINS, [[2, 0], [0, 0]]]],
    ),
    Row(
        "MirrorPadGrad",
        NUMBERS,
        [call(data(6, 2, 8), MARGINS, mode) for mode in MODES],
        [call(data(4), [[2, 1]], "REFLECT")],
        Accuracy.SUMMED,
    ),
]

CHANNELS_FIRST = {"src_format": "NDHWC", "dst_format": "NCDHW"}
BAD_FORMATS = [call(whole(0, 4, 4), "NHWC", target) for target in ("NCH", "NCHH", "NCHX")]

DATA_FORMATS = [
    Row(
        "DataFormatDimMap",
        INDICES,
        [call(whole(-4, 4, 3, 7)), call(whole(-5, 5, 20), **CHANNELS_FIRST)],
        BAD_FORMATS,
        rare=True,
    ),
    Row(
        "DataFormatVecPermute",
        INDICES,
        [
            *(call(data(*shape)) for shape in [(4,), (4, 2)]),
            call(data(2), "NHWC", "WCNH"),
            *(call(data(*shape), **CHANNELS_FIRST) for shape in [(5,), (3, 2)]),
        ],
        [*BAD_FORMATS, call(data(3)), call(data(4, 3))],
        rare=True,
    ),
]

ROWS = DATA_FORMATS + BUILTIN + CREATION + LAYOUT + SLICING + PADDING
