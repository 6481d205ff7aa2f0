"""Fourier transforms, and complex64 in other ops."""

from dataclasses import replace

import numpy as np

from op_table.schema import ALL, COMPLEX, FLOAT32, Accuracy, Row, between, call, data, given


def row(op, dtypes, samples, invalid=(), accuracy=Accuracy.SUMMED, rare=True, **options):
    return Row(op, dtypes, samples, invalid, accuracy, gradient=False, rare=rare, **options)


# Lengths with large prime factors, and then those that take up to three products.
LENGTHS = [2 * 101, 67, 67 * 71, 1, 2, 12, 64, 65, 400, 1024, 4096, 8192, 1 << 17]
SIGNALS = {
    "": [*((3, length) for length in LENGTHS), (7,), (0, 4)],
    "2D": [(2, 6, 70), (1, 5), (67, 4)],
    "3D": [(2, 3, 4, 5), (66, 1, 8)],
}
TO_COMPLEX = {"Tcomplex": "complex64"}
TO_REAL = {"Treal": "float32"}


def transforms(suffix, shapes):
    axes = int(suffix[:1] or 1)
    whole = [call(data(*shape)) for shape in shapes]
    too_flat = [call(data(*[4] * (axes - 1)))]

    def real(too_long, types):
        """The inverse reads only the lower half of its input, and the last sample crops it."""
        cube = data(*[8] * axes)
        samples = [call(data(*shape), list(shape[-axes:]), **types) for shape in shapes]
        samples.append(call(cube, [5] * axes, **types))
        lengths = [too_long] * axes, [4] * (axes + 1), [-1] * axes
        return samples, [call(cube, length, **types) for length in lengths]

    return [
        row(f"FFT{suffix}", COMPLEX, whole, too_flat, rare=axes > 1),
        row(f"IFFT{suffix}", COMPLEX, whole, too_flat),
        row(f"RFFT{suffix}", FLOAT32, *real(9, TO_COMPLEX)),
        row(f"IRFFT{suffix}", COMPLEX, *real(16, TO_REAL), rare=axes != 2),
    ]


EXTREMES = given([0, 3e30 + 4e30j, 3e-30 - 4e-30j, -2, -1j, complex(np.inf, 1), complex(-0.0, 0)])


def real_valued(op, accuracy):
    samples = [call(z, Tout="float32") for z in (data(3, 7), EXTREMES, data(0))]
    return row(op, COMPLEX, samples, accuracy=accuracy)


def arithmetic(op, *samples):
    return row(op, COMPLEX, samples, label="complex")


PAIR = call(data(3, 1, 7), data(4, 7))
WITH_ZEROS = call(data(3), given([0, 2j, 1e25 + 1e25j]))

ARITHMETIC_ROWS = [
    row(
        "Complex",
        FLOAT32,
        [call(data(3, 7), data(7), Tout="complex64")],
        [call(data(3), data(2), Tout="complex64")],
        Accuracy.EXACT,
    ),
    row("Conj", COMPLEX, [call(data(3, 7)), call(EXTREMES)], accuracy=Accuracy.EXACT),
    real_valued("Real", Accuracy.EXACT),
    real_valued("Imag", Accuracy.EXACT),
    real_valued("ComplexAbs", Accuracy.POINTWISE),
    real_valued("Angle", Accuracy.POINTWISE),
    *(arithmetic(op, PAIR) for op in ("Add", "AddV2", "Sub", "Mul", "Div", "RealDiv")),
    arithmetic("DivNoNan", PAIR, WITH_ZEROS),
    *(arithmetic(op, call(data(3, 7))) for op in ("Neg", "Square", "Exp")),
    arithmetic("AddN", call([data(3, 7)] * 3)),
    *(arithmetic(op, call(data(3, 7, 2), [1])) for op in ("Sum", "Mean")),
    arithmetic("UnsortedSegmentSum", call(data(4, 3), given([2, 0, 2, -1], "int32"), 3)),
    arithmetic("MatMul", call(data(3, 7), data(5, 7), transpose_b=True)),
    arithmetic("BatchMatMulV2", call(data(2, 7, 3), data(5, 7), adj_x=True, adj_y=True)),
    row(
        "Cast",
        COMPLEX,
        [call(given([0, 2.5 - 1j, 100 + 3j]), DstT=target) for target in ALL],
        accuracy=Accuracy.EXACT,
        label="from complex",
    ),
    row(
        "Cast",
        ALL,
        [call(between(0, 127, 3, 7), DstT="complex64")],
        accuracy=Accuracy.EXACT,
        label="to complex",
    ),
]

MOVING_OPS = [
    *("Fill", "ZerosLike", "OnesLike", "Identity", "Snapshot", "StopGradient", "Reshape"),
    *("ExpandDims", "Squeeze", "Shape", "ShapeN", "Size", "Rank", "Transpose", "ReverseV2"),
    *("BroadcastTo", "Tile", "ConcatV2", "Pack", "Unpack", "Split", "SplitV", "Slice"),
    *("StridedSlice", "StridedSliceGrad", "Pad", "PadV2", "GatherV2", "SelectV2"),
]


def moving_rows(rows):
    """The first sample of each op that moves elements of any type, now on complex numbers."""
    firsts = [next(row for row in rows if row.op == op) for op in MOVING_OPS]
    changes = {"dtypes": COMPLEX, "invalid": (), "label": "complex", "rare": True}
    return [replace(row, samples=row.samples[:1], **changes) for row in firsts]


ROWS = [
    *(row for suffix, shapes in SIGNALS.items() for row in transforms(suffix, shapes)),
    *ARITHMETIC_ROWS,
]
