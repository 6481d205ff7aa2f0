"""Reads and updates of variables."""

from op_table.indexing import index, with_strays
from op_table.movement import OPEN, region
from op_table.schema import (
    ALL_BUT_INT32,
    DTYPE,
    Accuracy,
    Row,
    call,
    data,
    divisors,
    variable,
)

# TensorFlow keeps int32 variables on the CPU.
STORED = ALL_BUT_INT32
COUNTED = tuple(dtype for dtype in STORED if dtype != "bool")


def var(*shape):
    return variable(data(*shape))


def whole_update(*shape):
    return call(var(*shape), data(*shape))


WHOLE = [whole_update(*shape) for shape in [(3, 7), (), (0, 2), (4, 260)]]
WRONG_TYPE = call(var(3), data(3, dtype="int64"))


def scatter(op, dtypes, values=data):
    samples = [
        call(var(4, 3), index(4, 6), values(6, 3)),
        call(var(5), index(5, 2, 3, dtype="int64"), values()),
        call(var(4, 8), index(4, 0), values(0, 8)),
        # More rows than indices, and then more than pairs of them.
        call(var(20, 3), index(4, 6), values(6, 3)),
        call(var(90, 3), index(4, 6), values(6, 3)),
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

ROWS = [
    Row(
        "ReadVariableOp",
        STORED,
        [call(var(3, 7), dtype=DTYPE), call(var(), dtype=DTYPE)],
        builtin=True,
    ),
    # An assignment joins a cluster only after a read has shown that the variable exists.
    Row("AssignVariableOp", STORED, WHOLE, [WRONG_TYPE], builtin=True, alone=True),
    *(
        Row(op, COUNTED, WHOLE, [call(var(3, 7), data(7))], of_shape=whole_update)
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
    scatter("ResourceScatterMul", COUNTED),
    scatter("ResourceScatterDiv", COUNTED, divisors),
]
ROWS += [with_strays(row) for row in ROWS if row.op.startswith("ResourceScatter")]
