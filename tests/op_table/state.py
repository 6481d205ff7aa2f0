"""Variables, optimizer steps and random numbers."""

import numpy as np

from op_table.indexing import index
from op_table.movement import OPEN, region
from op_table.schema import (
    ALL_BUT_INT32,
    DTYPE,
    FLOATS,
    INDICES,
    Accuracy,
    Row,
    between,
    call,
    data,
    divisors,
    given,
    on_host,
    variable,
)

# TensorFlow keeps int32 variables on the CPU.
STORED = ALL_BUT_INT32
COUNTED = tuple(dtype for dtype in STORED if dtype != "bool")
NARROW = tuple(dtype for dtype in COUNTED if not dtype.endswith("64"))


def var(*shape):
    return variable(data(*shape))


WHOLE = [call(var(*shape), data(*shape)) for shape in [(3, 7), (), (0, 2), (4, 260)]]
WRONG_TYPE = call(var(3), data(3, dtype="int64"))


def scatter(op, dtypes, values=data):
    samples = [
        call(var(4, 3), index(4, 6), values(6, 3)),
        call(var(5), index(5, 2, 3, dtype="int64"), values()),
        call(var(4, 8), index(4, 0), values(0, 8)),
    ]
    invalid = [call(var(4), index(4, 6), values(5))]
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED)


def scatter_nd(op, dtypes):
    samples = [
        call(var(4, 3), index(4, 6, 1), data(6, 3)),
        call(var(3, 4), index(3, 5, 2, dtype="int64"), data(5)),
        call(var(4, 3), index(4, 1), data(1, 3)),
    ]
    invalid = [call(var(4, 3), index(4, 6, 1), data(6, 2)), call(var(4), index(4, 6, 2), data(6))]
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED)


KINDS = {"Update": STORED, "Add": COUNTED, "Sub": COUNTED, "Min": COUNTED, "Max": COUNTED}

VARIABLES = [
    Row(
        "ReadVariableOp",
        STORED,
        [call(var(3, 7), dtype=DTYPE), call(var(), dtype=DTYPE)],
        builtin=True,
    ),
    # An assignment joins a cluster only after a read has shown that the variable exists.
    Row("AssignVariableOp", STORED, WHOLE, [WRONG_TYPE], builtin=True, alone=True),
    *(
        Row(op, COUNTED, WHOLE, [call(var(3, 7), data(7))])
        for op in ("AssignAddVariableOp", "AssignSubVariableOp")
    ),
    Row(
        "ResourceGather",
        STORED,
        [
            call(var(5, 7), index(5, 2, 4), dtype=DTYPE),
            call(var(2, 5, 3), index(5, 2, 4, dtype="int64"), dtype=DTYPE, batch_dims=1),
        ],
        [call(var(), index(1, 2), dtype=DTYPE)],
    ),
    Row(
        "ResourceGatherNd",
        STORED,
        [call(var(4, 5, 3), index(4, 6, 2), dtype=DTYPE)],
        [call(var(4), index(4, 6, 2), dtype=DTYPE)],
    ),
    Row(
        "ResourceStridedSliceAssign",
        STORED,
        [call(var(4, 5), *region(data(2, 3)), **OPEN)],
        [call(var(4, 5), *region(data(3, 2)), **OPEN)],
    ),
    *(scatter(f"ResourceScatter{kind}", dtypes) for kind, dtypes in KINDS.items()),
    *(scatter_nd(f"ResourceScatterNd{kind}", dtypes) for kind, dtypes in KINDS.items()),
    scatter("ResourceScatterMul", NARROW),
    scatter("ResourceScatterDiv", FLOATS, divisors),
]


def optimizer(op, layout, flag=None):
    """In `layout`, w is the weights, s a slot, h a hyperparameter and g the gradient."""

    def step(shape, attributes=None, **replaced):
        parts = {
            "w": var(*shape),
            "s": variable(between(0.1, 1, *shape)),
            "h": between(0.1, 0.9),
            "g": data(*shape),
            **replaced,
        }
        return call(*(parts[letter] for letter in layout), **(attributes or {}))

    samples = [step((3, 7)), step(()), step((4, 64))]
    samples += [step((9,), {flag: value}) for value in (True, False) if flag]
    invalid = [step((3, 7), g=data(7)), step((3, 7), h=data(2))]
    return Row(op, FLOATS, samples, invalid, Accuracy.SUMMED)


OPTIMIZERS = [
    optimizer("ResourceApplyGradientDescent", "whg"),
    optimizer("ResourceApplyMomentum", "wshgh", "use_nesterov"),
    optimizer("ResourceApplyKerasMomentum", "wshgh", "use_nesterov"),
    optimizer("ResourceApplyAdagradV2", "wshhg", "update_slots"),
    optimizer("ResourceApplyAdadelta", "wsshhhg"),
    optimizer("ResourceApplyRMSProp", "wsshhhhg"),
    optimizer("ResourceApplyAdam", "wsshhhhhhg", "use_nesterov"),
    optimizer("ResourceApplyAdaMax", "wsshhhhhg"),
]

SHAPES = [[3, 7], np.int64([1030]), np.int32([]), [0, 2]]
KEY = data(1, dtype="uint64")
COUNTER = data(2, dtype="uint64")
ABOUT_TO_CARRY = given(np.uint64([2**64 - 2, 2**32 - 1]), "uint64")
BOUNDS = {"minval": on_host(-5), "maxval": on_host(1000)}


def stateless(op, dtypes, accuracy, **attributes):
    samples = [call(shape, KEY, COUNTER, 1, **attributes) for shape in SHAPES]
    samples.append(call([40], KEY, ABOUT_TO_CARRY, 3, **attributes))
    invalid = [
        call([-1], KEY, COUNTER, 1, **attributes),
        call([3], COUNTER, COUNTER, 1, **attributes),
        call([3], KEY, KEY, 1, **attributes),
        call([3], KEY, COUNTER, 2, **attributes),
    ]
    return Row(op, dtypes, samples, invalid, accuracy, gradient=False)


def stateful(op, dtypes, accuracy, **attributes):
    samples = [call(shape, seed=7, seed2=2**40 + 3, **attributes) for shape in SHAPES]
    invalid = [call([-1], **attributes), call([[3]], **attributes)]
    return Row(op, dtypes, samples, invalid, accuracy, gradient=False, stateful=True)


RANDOM = [
    Row(
        "StatelessRandomGetKeyCounter",
        INDICES,
        [call(data(2)), call(given([-1, -7]))],
        [call(data(3)), call(data(1, 2))],
    ),
    stateless("StatelessRandomUniformV2", FLOATS, Accuracy.EXACT, dtype=DTYPE),
    stateless("StatelessRandomNormalV2", FLOATS, Accuracy.SUMMED, dtype=DTYPE),
    stateless("StatelessTruncatedNormalV2", FLOATS, Accuracy.SUMMED, dtype=DTYPE),
    stateless("StatelessRandomUniformIntV2", INDICES, Accuracy.EXACT, **BOUNDS),
    stateless(
        "StatelessRandomUniformFullIntV2",
        (*INDICES, "uint32", "uint64"),
        Accuracy.EXACT,
        dtype=DTYPE,
    ),
    stateful("RandomUniform", FLOATS, Accuracy.EXACT, dtype=DTYPE),
    stateful("RandomStandardNormal", FLOATS, Accuracy.SUMMED, dtype=DTYPE),
    stateful("TruncatedNormal", FLOATS, Accuracy.SUMMED, dtype=DTYPE),
    stateful("RandomUniformInt", INDICES, Accuracy.EXACT, **BOUNDS),
]

ROWS = VARIABLES + OPTIMIZERS + RANDOM
