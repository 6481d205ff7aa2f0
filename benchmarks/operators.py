"""Times single ops, through each framework's own functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import keras
import numpy as np

from benchmarks.timing import Measurement, repeated

SIDE = 8192
# So many multiply-adds in one call hide the cost of the call.
CHAIN_MULTIPLY_ADDS = 1 << 35
LONGEST_CHAIN = 64
ONLY_READ = ("sum", "sum rows", "sum columns", "argmax")

Function = Callable[..., Any]


def compiled(function: Function, *arguments: Any) -> Callable[[], Any]:
    """The call as one launch: a tf.function, or a CUDA graph of PyTorch's calls to cuBLAS."""
    if keras.backend.backend() == "torch":
        import torch

        function(*arguments)  # cuBLAS cannot start up during a capture.
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            function(*arguments)
        return partial(graph.replay)
    import tensorflow as tf

    return partial(tf.function(function), *arguments)


@cache
def matrix(rows: int, columns: int) -> Any:
    """Random, and scaled so that a chain of products stays finite."""
    values = np.random.default_rng(0).standard_normal((rows, columns), np.float32)
    return keras.ops.array(values / np.float32(rows**0.5)) + 0


def product(name: str) -> Measurement:
    form, side = name.split()[0], int(name.split()[1])
    length = int(np.clip(CHAIN_MULTIPLY_ADDS // side**3, 1, LONGEST_CHAIN))

    def chain(a: Any, b: Any) -> Any:
        b = keras.ops.transpose(b) if form[1] == "T" else b
        for _ in range(length):
            a = keras.ops.matmul(keras.ops.transpose(a) if form[0] == "T" else a, b)
        return a

    operand = matrix(side, side)
    teraflops = 2e-12 * length * side**3
    return repeated(compiled(chain, operand, operand), lambda seconds: teraflops / seconds)


def tensorflow_ops() -> dict[str, Function]:
    import tensorflow as tf

    return {
        "negate": lambda x, _: -x,
        "add": lambda x, _: x + x,
        "add row": lambda x, row: x + row,
        "sum": lambda x, _: tf.reduce_sum(x),
        "sum rows": lambda x, _: tf.reduce_sum(x, 1),
        "sum columns": lambda x, _: tf.reduce_sum(x, 0),
        "argmax": lambda x, _: tf.argmax(x, 1),
        "transpose": lambda x, _: tf.transpose(x),
        "softmax": lambda x, _: tf.nn.softmax(x),
        "gather": tf.gather,
        "cumsum": lambda x, _: tf.cumsum(x, 1),
        "matmul": lambda x, _: x @ x,
    }


def jax_ops() -> dict[str, Function]:
    import jax

    functions: dict[str, Function] = {
        "negate": lambda x, _: -x,
        "add": lambda x, _: x + x,
        "add row": lambda x, row: x + row,
        "sum": lambda x, _: x.sum(),
        "sum rows": lambda x, _: x.sum(1),
        "sum columns": lambda x, _: x.sum(0),
        "argmax": lambda x, _: x.argmax(1),
        "transpose": lambda x, _: x.T,
        "softmax": lambda x, _: jax.nn.softmax(x),
        "gather": lambda x, rows: x[rows],
        "cumsum": lambda x, _: x.cumsum(1),
        "matmul": lambda x, _: x @ x,
    }
    return {name: jax.jit(function) for name, function in functions.items()}


def native_op(name: str) -> Function:
    return (jax_ops() if keras.backend.backend() == "jax" else tensorflow_ops())[name]


def stream(name: str) -> Measurement:
    x = matrix(SIDE, SIDE)
    second = x[0]
    if name == "gather":
        second = keras.ops.array(np.random.default_rng(0).permutation(SIDE), "int32") + 0
    if name.startswith("softmax"):
        name, width = name.split()
        x = keras.ops.reshape(x, (-1, int(width)))
    function = native_op(name)
    terabytes = 4e-12 * SIDE**2 * (1 if name in ONLY_READ else 2)
    return repeated(lambda: function(x, second), lambda seconds: terabytes / seconds)


def small_op(name: str) -> Measurement:
    x = matrix(8, 8)
    function = native_op(name)
    return repeated(lambda: function(x, x), lambda seconds: 1e6 * seconds)
