"""Matrix products, Einstein summation and QR decomposition."""

import numpy as np
import tensorflow as tf

from op_table.schema import (
    DTYPE,
    FLOAT32,
    FLOATS,
    INDICES,
    Accuracy,
    Row,
    always,
    call,
    data,
    given,
)


def matmul(m, k, n, transpose_a=False, transpose_b=False):
    a = data(k, m) if transpose_a else data(m, k)
    b = data(n, k) if transpose_b else data(k, n)
    return call(a, b, transpose_a=transpose_a, transpose_b=transpose_b)


# Both sides of each tile size, multiples of 4 and not, and inner dimensions that are cut in pieces.
SIZES = [
    (1, 1, 1),
    (1, 70, 9),
    (9, 70, 1),
    (31, 33, 30),
    (32, 32, 32),
    (33, 31, 36),
    (64, 16, 64),
    (65, 17, 63),
    (127, 40, 129),
    (128, 128, 128),
    (8, 4096, 12),
    (7, 5003, 5),
    (1400, 24, 780),
    (1409, 19, 1411),
    (1536, 64, 1408),
    (16000, 20, 30),
]
FLAGS = [(False, False), (False, True), (True, False), (True, True)]

MATMULS = [
    matmul(5, 7, 3),
    always(matmul(36, 2052, 40, transpose_a=True)),
    always(matmul(1409, 19, 1411, transpose_b=True)),
    *(matmul(*size, *flags) for size in SIZES for flags in FLAGS),
    matmul(0, 3, 2),
    matmul(2, 0, 3),
    call(given([[np.nan, 1], [np.inf, 1], [1, 2]]), given([[1, 0, -1], [1, 1, 1]])),
]

INTEGER_MATMULS = [matmul(*size, *flags) for size, flags in zip(SIZES[3:7], FLAGS)] + [
    matmul(2, 0, 3)
]

BATCHED = [
    call(data(2, 5, 7), data(2, 7, 3)),
    call(data(2, 3, 33, 20), data(2, 3, 65, 20), adj_y=True),
    call(data(3, 64, 32), data(3, 64, 128), adj_x=True),
    call(data(2, 3001, 3), data(2, 4, 3001), adj_x=True, adj_y=True),
    call(data(4, 6), data(6, 5)),
    call(data(0, 2, 3), data(0, 3, 4)),
]
BROADCAST = [
    call(data(2, 1, 5, 7), data(3, 7, 4)),
    call(data(3, 5, 8), data(8, 12)),
    call(data(7, 5), data(3, 7, 2), adj_x=True),
]
BAD_BATCHES = [
    call(data(2, 5, 7), data(2, 6, 3)),
    call(data(2, 5, 7), data(3, 7, 3)),
    call(data(7), data(7, 3)),
]


def typed(samples):
    return [call(*s.arguments, **s.attributes, Tout=DTYPE) for s in samples]


MIXED = call(data(2, 5, 7), data(7, 3, dtype="bfloat16"), Tout="float32")


def einsum(equation, *shapes):
    return call([data(*shape) for shape in shapes], equation)


ROWS = [
    Row(
        "MatMul",
        FLOATS,
        MATMULS,
        [call(data(2, 3), data(4, 5)), call(data(3), data(3, 2)), call(data(1, 2, 3), data(3, 2))],
        Accuracy.SUMMED,
    ),
    Row("MatMul", INDICES, INTEGER_MATMULS, label="integers"),
    *(
        Row(op, INDICES, BATCHED, rare=True, label="integers")
        for op in ("BatchMatMul", "BatchMatMulV2")
    ),
    Row("BatchMatMulV2", INDICES, BROADCAST, rare=True, label="broadcast-integers"),
    Row(
        "Einsum",
        INDICES,
        [einsum("bij,jk->kbi", (2, 3, 4), (4, 5))],
        reference=lambda inputs, equation: tf.constant(np.einsum(equation, *inputs)),
        rare=True,
        label="integers",
    ),
    Row("BatchMatMul", FLOATS, BATCHED, [*BAD_BATCHES, BROADCAST[1]], Accuracy.SUMMED),
    Row("BatchMatMulV2", FLOATS, BROADCAST + BATCHED, BAD_BATCHES, Accuracy.SUMMED),
    Row("BatchMatMulV3", FLOATS, typed(BROADCAST), typed(BAD_BATCHES), Accuracy.SUMMED),
    Row(
        "BatchMatMulV3",
        FLOATS,
        [MIXED],
        accuracy=Accuracy.SUMMED,
        gradient=False,
        reference=lambda x, y, **_: tf.cast(x, tf.float32) @ tf.cast(y, tf.float32),
        label="mixed",
    ),
    Row(
        "Einsum",
        FLOATS,
        [
            einsum("aecd,abcd->acbe", (2, 5, 3, 4), (2, 6, 3, 4)),
            einsum("abc,cde->abde", (2, 5, 8), (8, 3, 4)),
            einsum("...ij,...jk->...ik", (2, 1, 3, 4), (5, 4, 2)),
            einsum("i...j,j->...i", (3, 2, 2, 4), (4,)),
            einsum("i,j->ji", (3,), (5,)),
            einsum("ij,kl->", (2, 3), (4, 5)),
            einsum("iij,jk->ki", (3, 3, 4), (4, 2)),
            einsum("ijk->ki", (2, 3, 4)),
            einsum("ii->", (4, 4)),
            einsum("ij->iji", (2, 3)),
            einsum("ij,jk->ik", (2, 0), (0, 3)),
        ],
        [
            einsum("ij,jk->ik", (2, 3), (4, 5)),
            einsum("ij,jk->ik", (2, 3, 1), (3, 5)),
            einsum("ij,jk", (2, 3), (3, 5)),
            einsum("ij,jk->ik", (2, 3)),
            einsum("...i,...i->...", (2, 3), (4, 3)),
        ],
        Accuracy.SUMMED,
    ),
    Row(
        "Qr",
        FLOAT32,
        [
            call(data(12, 5)),
            call(data(2, 3, 4, 4)),
            call(data(3, 6)),
            call(data(7, 3), full_matrices=True),
            call(data(130, 33)),
            call(data(1, 1)),
            call(given([[2, 1, 0], [0, 0, 1], [0, 0, -3]])),
            call(data(0, 3, 2)),
        ],
        [call(data(4))],
        Accuracy.SUMMED,
        gradient=False,  # It needs MatrixTriangularSolve, which runs on the CPU.
    ),
]
