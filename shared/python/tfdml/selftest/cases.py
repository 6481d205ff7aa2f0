"""One computation for each family of kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf


@dataclass(frozen=True)
class Case:
    name: str
    build: Callable[[], Callable[..., Any]]
    """Runs once on each device, and returns the function to compare."""
    inputs: Sequence[Any]
    for_directml: bool = False
    tolerance: float = 1e-4
    """A share of a result's largest value. Long sums round differently on each device."""


def with_gradients(function: Callable[..., Any]) -> Callable[..., Any]:
    def value_and_gradients(*inputs: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            value = function(*inputs)
        # The value serves as its own gradient, since ones would hide a wrong index.
        sources = [*inputs, *tape.watched_variables()]
        return value, tape.gradient(value, sources, output_gradients=value)

    return value_and_gradients


def elementwise(x: Any, y: Any) -> Any:
    return tf.tanh(x) * tf.sigmoid(y) + tf.math.erf(x) - tf.exp(-x * x) * tf.math.log1p(y * y)


def integers(x: Any) -> Any:
    return (x * 1_000_003 + 7) // 11 % 1_000_000_007, tf.cast(x, tf.int8), x > 0


def movement(x: Any) -> Any:
    padded = tf.pad(tf.transpose(x, [2, 0, 1]), [[1, 0], [0, 2], [1, 1]])
    return tf.concat([padded[::2], tf.reverse(padded, [1])], 0)


def reductions(x: Any) -> Any:
    return tf.reduce_sum(x, 0), tf.reduce_max(x, 1), tf.argmax(x, 1), tf.nn.softmax(x)


def gather_and_scatter(table: Any, rows: Any) -> Any:
    gathered = tf.gather(table, rows)
    return gathered, tf.math.unsorted_segment_sum(gathered, rows // 2, table.shape[0])


def random_numbers(seed: Any) -> Any:
    shape = [512, 1024]
    return tf.random.stateless_uniform(shape, seed), tf.random.stateless_normal(shape, seed)


def pooling(x: Any) -> Any:
    return tf.nn.max_pool2d(x, 3, 2, "SAME") + tf.nn.avg_pool2d(x, 3, 2, "SAME")


def copies(x: Any) -> Any:
    """TensorFlow's lists are filled and copied by the device's byte kernels."""
    rows = tf.TensorArray(x.dtype, size=3, element_shape=x.shape)
    return rows.write(0, x).write(2, -x).stack()


def dense(x: Any, weights: Any, bias: Any) -> Any:
    return tf.tanh(tf.nn.bias_add(x @ weights, bias) / 32)


def in_halves(function: Callable[..., Any], dtype: Any) -> Callable[..., Any]:
    """The CPU rounds the same operands but computes in float32, as its 16-bit sums are coarse."""
    on_gpu = "GPU" in tf.zeros(1).device

    def rounded(*inputs: Any) -> Any:
        halves = [tf.cast(x, dtype) for x in inputs]
        result = function(*(halves if on_gpu else [tf.cast(x, tf.float32) for x in halves]))
        return tf.cast(result, tf.float32)

    return rounded


def recurrent(layer_type: Any) -> Callable[..., Any]:
    # Where a GPU is visible, Keras picks its fused op even for a layer on the CPU.
    on_gpu = "GPU" in tf.zeros(1).device
    layer = layer_type(64, return_sequences=True, use_cudnn=on_gpu)
    layer.build((None, None, 32))
    random = np.random.default_rng(0)
    layer.set_weights([random.normal(0, 0.1, weight.shape) for weight in layer.weights])
    return with_gradients(layer)


def all_cases() -> list[Case]:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Any:
        return random.standard_normal(shape).astype("float32")

    def case(name: str, function: Callable[..., Any], *inputs: Any) -> Case:
        return Case(name, lambda: function, inputs)

    def product(name: str, function: Callable[..., Any], *inputs: Any) -> Case:
        return Case(name, lambda: with_gradients(function), inputs, for_directml=True)

    def halves(name: str, dtype: Any, function: Callable[..., Any], *inputs: Any) -> Case:
        build = partial(in_halves, function, dtype)
        # A few roundings to 11 or to 8 bits.
        tolerance = 4e-3 if dtype == tf.float16 else 3e-2
        return Case(f"{dtype.name} {name}", build, inputs, tolerance=tolerance)

    convolve = partial(tf.nn.conv2d, strides=1, padding="SAME")
    depthwise = partial(tf.nn.depthwise_conv2d, strides=[1, 1, 1, 1], padding="SAME")
    transposed = partial(tf.nn.conv2d_transpose, output_shape=[8, 64, 64, 16], strides=2)
    matrix, images = normal(1000, 1000), normal(8, 32, 32, 32)
    return [
        case("elementwise", with_gradients(elementwise), matrix, normal(1000)),
        case("64-bit and 8-bit integers", integers, random.integers(-(2**40), 2**40, 100_001)),
        case("transpose, pad, slice, concatenate", movement, normal(64, 65, 66)),
        case("copy and fill", copies, normal(333, 1001)),
        case("reductions and softmax", reductions, matrix),
        case("scan", partial(tf.cumsum, axis=1), matrix),
        case("gather and scatter", gather_and_scatter, matrix, random.integers(1000, size=2000)),
        case("random numbers", random_numbers, np.array([1, 2])),
        case("pooling", with_gradients(pooling), images),
        product("matrix product", dense, normal(512, 640), normal(640, 768), normal(768)),
        product("batched matrix product", tf.matmul, normal(16, 96, 64), normal(16, 64, 80)),
        product("convolution", convolve, images, normal(3, 3, 32, 64)),
        product("depthwise convolution", depthwise, images, normal(3, 3, 32, 1)),
        product("transposed convolution", transposed, images, normal(3, 3, 16, 32)),
        halves("elementwise", tf.float16, elementwise, matrix, normal(1000)),
        halves("matrix product", tf.float16, tf.matmul, normal(512, 640), normal(640, 768)),
        halves("convolution", tf.float16, convolve, images, normal(3, 3, 32, 64)),
        halves("softmax", tf.bfloat16, tf.nn.softmax, matrix),
        Case("LSTM", partial(recurrent, keras.layers.LSTM), [normal(16, 24, 32)]),
        Case("GRU", partial(recurrent, keras.layers.GRU), [normal(16, 24, 32)]),
    ]
