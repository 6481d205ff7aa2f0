"""Arithmetic, activations, comparisons and conversions."""

from dataclasses import replace

import numpy as np

from op_table import references
from op_table.schema import (
    ALL,
    BOOL,
    FLOAT32,
    FLOATS,
    HALVES,
    INDICES,
    INTEGERS,
    NUMBERS,
    SIGNED,
    SPECIAL_FLOATS,
    Accuracy,
    Row,
    always,
    between,
    call,
    data,
    divisors,
    given,
    special,
    whole,
)

COUNT = len(SPECIAL_FLOATS)
NEAR_ONE = [0.499, 0.501, 0.9999, -0.999999, 1.0001]
SPECIAL_PAIRS = call(special(COUNT, 1), special(COUNT))


def positive(*shape):
    return between(0.05, 5, *shape)


def few(*shape):
    return whole(0, 3, *shape)


def unary(op, dtypes=FLOATS, values=data, edges=None, **options):
    def of_shape(*shape):
        return call(values(*shape))

    samples = [of_shape(3, 7), call(edges or special(COUNT))]
    return Row(op, dtypes, samples, accuracy=Accuracy.POINTWISE, of_shape=of_shape, **options)


def binary(op, dtypes=NUMBERS, left=data, right=data, extra=(SPECIAL_PAIRS,), **options):
    def of_shape(*shape):
        return call(left(*shape), right(*shape))

    broadcasts = [((2, 1, 8), (5, 1)), ((0, 3), (3,)), ((1028,), ())]
    samples = [of_shape(3, 7), *(call(left(*a), right(*b)) for a, b in broadcasts), *extra]
    invalid = [call(left(2, 3), right(4))]
    return Row(op, dtypes, samples, invalid, Accuracy.POINTWISE, of_shape=of_shape, **options)


def division(op, dtypes, **options):
    exact = call(given(np.arange(1, 100)), given(np.arange(1, 100)))
    return binary(
        op, dtypes, right=divisors, extra=[exact, call(special(7), divisors(9, 1))], **options
    )


def predicate(op, dtypes=NUMBERS, extra=()):
    return binary(op, dtypes, extra=[SPECIAL_PAIRS, call(few(33), few(33)), *extra], gradient=False)


def paired(op, first=data, second=data, dtypes=FLOATS, **attributes):
    """An op whose two operands have one shape, as those of a gradient op do."""

    def of_shape(*shape):
        return call(first(*shape), second(*shape), **attributes)

    samples = [of_shape(3, 7)]
    invalid = [call(first(2, 3), second(4), **attributes)]
    return Row(op, dtypes, samples, invalid, Accuracy.POINTWISE, gradient=False, of_shape=of_shape)


def approximate_equality():
    row = paired("ApproximateEqual", tolerance=1.5)
    on_the_bound = call(given([1.5, 2]), given([0, 0]), tolerance=1.5)
    return replace(row, samples=[*row.samples, on_the_bound])


def sweep(op, low, high, edges=(), **options):
    """A function on its whole domain, and at the places where its formula changes."""
    row = unary(op, values=lambda *shape: between(low, high, *shape), **options)
    return replace(row, samples=[*row.samples, call(given(edges))] if edges else row.samples)


ARITHMETIC = [
    binary("Add", (*FLOATS, *SIGNED, "uint8")),
    binary("AddV2"),
    binary("Sub"),
    binary("Mul"),
    binary("Maximum"),
    binary("Minimum"),
    binary("SquaredDifference", FLOATS + INDICES),
    binary("Pow", FLOATS, positive, extra=[SPECIAL_PAIRS, call(data(9, 1), given([-3, 0, 2, 5]))]),
    binary("Pow", SIGNED, right=lambda *shape: whole(0, 9, *shape), extra=[], label="integers"),
    division("Div", NUMBERS),
    binary("RealDiv", FLOATS, right=divisors),
    division("FloorDiv", NUMBERS, gradient=False),
    division("TruncateDiv", NUMBERS, gradient=False),
    division("FloorMod", FLOATS),
    division("FloorMod", INTEGERS, label="integers"),
    division("Mod", FLOATS + INDICES, gradient=False),
    division("TruncateMod", FLOATS + INDICES, gradient=False),
    binary("DivNoNan", FLOATS, right=few),
    binary("MulNoNan", FLOATS, right=few),
    binary("Xdivy", FLOATS, few, divisors),
    binary("Xlogy", FLOATS, few, positive),
    binary("Xlog1py", FLOATS, few, positive),
    Row(
        "AddN",
        NUMBERS,
        [call([data(3, 5)] * 3), call([data()]), call([data(0)] * 2), call([data(8)] * 40)],
        [call([data(2, 3), data(3)])],
        Accuracy.SUMMED,
        of_shape=lambda *shape: call([data(*shape)] * 2),
    ),
    Row(
        "Cross",
        NUMBERS,
        [call(data(*shape), data(*shape)) for shape in [(2, 5, 3), (3,), (0, 3)]],
        [call(data(2, 4), data(2, 4)), call(data(2, 3), data(3)), call(data(), data())],
        Accuracy.SUMMED,
    ),
    replace(
        binary("NextAfter", FLOAT32, extra=[call(special(7, 1), special(COUNT))], rare=True),
        accuracy=Accuracy.EXACT,
    ),
    Row(
        "ClipByValue",
        NUMBERS,
        [call(data(3, 7), whole(0, 2), whole(2, 9)), call(data(9), few(9), whole(3, 9, 9))],
        [call(data(2, 3), data(3), data(3))],
        gradient=False,
        reference=references.clip_by_value,
    ),
]

FUNCTIONS = [
    *(unary(op, FLOATS + SIGNED) for op in ("Neg", "Abs", "Sign")),
    unary("Square", NUMBERS),
    unary("Round", FLOATS + INDICES, gradient=False),
    *(unary(op, gradient=False) for op in ("Floor", "Ceil", "Rint", "IsNan", "IsInf", "IsFinite")),
    *(unary(op) for op in ("Exp", "Expm1", "Tanh", "Sigmoid", "Erf", "Erfc")),
    *(unary(op, edges=given([np.nan, np.inf, 0, 1e-7, 40, -1000])) for op in ("Sin", "Cos")),
    *(unary(op, values=positive) for op in ("Sqrt", "Rsqrt", "Log", "Log1p", "Reciprocal")),
    *(paired(op, positive) for op in ("SqrtGrad", "RsqrtGrad", "ReciprocalGrad")),
    *(paired(op) for op in ("TanhGrad", "SigmoidGrad")),
    unary("Inv", values=positive, rare=True),
    replace(paired("InvGrad", positive), rare=True),
    sweep("Tan", -1.5, 1.5, [3, -100, 1.57]),
    *(sweep(op, -0.95, 0.95, NEAR_ONE) for op in ("Asin", "Acos", "Atanh", "Erfinv")),
    sweep("Atan", -3, 3, [0.414, 0.415, 1e-20, -1e20]),
    binary("Atan2", FLOATS),
    *(sweep(op, -4, 4, [1e-10, 9.9, -10.1, 89, -90]) for op in ("Sinh", "Cosh")),
    sweep("Asinh", -9, 9, [1e-10, 9999, -10001, 3e38]),
    sweep("Acosh", 1.05, 9, [1.000001, 9999, 10001, 3e38]),
    sweep("Ndtri", 0.02, 0.98, [1e-30, 1e-9, 0.249, 0.251, 0.50001, 0.999999]),
    sweep("Lgamma", 0.05, 12, [1e-20, 0.49, 1.001, 1.999, 7.99, 8, 1e6, -0.3, -3, -7.5, -100.2]),
    # Its gradient needs Polygamma, which runs on the CPU.
    sweep("Digamma", 0.05, 12, [1e-20, 1.46, 1e6, -0.3, -3, -7.6, -100.2], gradient=False),
]

ACTIVATIONS = [
    unary("Relu", NUMBERS),
    unary("Relu6", NUMBERS),
    *(unary(op) for op in ("LeakyRelu", "Elu", "Selu", "Softplus", "Softsign")),
    *(paired(op, data, lambda *s: whole(-2, 9, *s), NUMBERS) for op in ("ReluGrad", "Relu6Grad")),
    *(paired(op) for op in ("EluGrad", "SeluGrad", "SoftplusGrad", "SoftsignGrad")),
    paired("LeakyReluGrad", alpha=1.5),
    Row(
        "BiasAdd",
        NUMBERS,
        [
            call(data(5, 7), data(7)),
            call(data(2, 3, 4, 8), data(8)),
            call(data(2, 3, 4, 5), data(3), data_format="NCHW"),
            call(data(2, 3, 4), data(3), data_format="NCHW"),
            call(data(0, 3), data(3)),
        ],
        [call(data(5, 7), data(5)), call(data(7), data(7)), call(data(5, 7), data(1, 7))],
    ),
    Row("BiasAddV1", NUMBERS, [call(data(2, 5, 7), data(7))], [call(data(7), data(7))], rare=True),
    Row(
        "BiasAddGrad",
        NUMBERS,
        [call(data(5, 7)), call(data(2, 3, 4, 5), data_format="NCHW"), call(data(0, 3))],
        [call(data(7))],
        Accuracy.SUMMED,
        gradient=False,
    ),
]

MISMATCH = call(few(2, 3), few(4), incompatible_shape_error=False)
SHIFTS = {"right": lambda *shape: whole(-3, 70, *shape)}

LOGIC = [
    *(predicate(op, NUMBERS + BOOL, [MISMATCH]) for op in ("Equal", "NotEqual")),
    *(predicate(op) for op in ("Less", "LessEqual", "Greater", "GreaterEqual")),
    unary("LogicalNot", BOOL),
    *(binary(op, BOOL) for op in ("LogicalAnd", "LogicalOr")),
    approximate_equality(),
    *(
        Row(
            op,
            FLOATS,
            [call(positive(*shape), "here") for shape in [(3, 7), (), (0,)]],
            [call(given([1, bad]), "here") for bad in (np.nan, np.inf, -np.inf)],
            gradient=False,
            alone=True,
            rare=op.endswith("V2"),
        )
        for op in ("CheckNumerics", "CheckNumericsV2")
    ),
    unary("Invert", INTEGERS),
    unary("PopulationCount", INTEGERS),
    *(binary(op, INTEGERS) for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor")),
    *(binary(op, INTEGERS, **SHIFTS) for op in ("LeftShift", "RightShift")),
    Row(
        "Select",
        ALL,
        [
            call(data(*condition, dtype="bool"), data(3, 7), data(3, 7))
            for condition in [(3, 7), (3,), ()]
        ],
        [
            call(data(7, dtype="bool"), data(3, 7), data(3, 7)),
            call(data(3, 7, dtype="bool"), data(3, 7), data(7)),
        ],
    ),
    Row(
        "SelectV2",
        ALL,
        [
            call(data(3, 1, dtype="bool"), data(3, 7), data(7)),
            call(data(dtype="bool"), data(), data()),
            call(data(COUNT, dtype="bool"), special(COUNT), data(2, 1)),
            call(data(0, dtype="bool"), data(0), data()),
        ],
        [call(data(2, dtype="bool"), data(3), data(3))],
        of_shape=lambda *shape: call(data(*shape, dtype="bool"), data(*shape), data()),
    ),
]

CAST = Row(
    "Cast",
    ALL,
    # Floats stay within every integer type, since C++ leaves the rest undefined.
    [call(between(0, 127, 3, 7), DstT=target) for target in ("int32", *ALL)],
    gradient=False,
)

CONVERSIONS = [
    CAST,
    replace(
        CAST,
        label="integers",
        dtypes=INTEGERS + BOOL,
        samples=[call(values(67), DstT=to) for to in ALL for values in (data, special)],
        of_shape=lambda *shape: call(data(*shape), DstT="int16"),
    ),
    replace(
        CAST,
        label="floats",
        dtypes=FLOATS,
        samples=[
            *(call(between(-3, 3, 67), DstT=target) for target in SIGNED),
            *(call(special(COUNT), DstT=target) for target in FLOATS + BOOL),
            *(call(data(67), DstT=target, Truncate=True) for target in HALVES),
            always(call(given([0, 1e-7, 6e-5, 65519, 65520, 1 + 2**-11]), DstT="float16")),
        ],
    ),
    Row(
        "Cast",
        FLOAT32,
        [call(between(-9e18, 9e18, 67), DstT="int64")],
        gradient=False,
        label="wide",
    ),
]

BY_WIDTH = {
    1: ("int8", "uint8"),
    2: ("int16", "uint16", *HALVES),
    4: ("float32", "int32", "uint32"),
    8: ("int64", "uint64"),
}


def bitcast(width):
    samples = [
        # Small whole numbers, because GPUs need not keep the bits of a NaN.
        call(whole(60, 70, 5, max(wider // width, 1)), type=target)
        for wider, targets in BY_WIDTH.items()
        for target in targets
    ]
    invalid = [call(data(5, 3), type="int64")] if width < 8 else []
    return Row("Bitcast", BY_WIDTH[width], samples, invalid, gradient=False, label=f"{width}-byte")


ROWS = ARITHMETIC + FUNCTIONS + ACTIVATIONS + LOGIC + CONVERSIONS + [bitcast(w) for w in BY_WIDTH]
