"""The vocabulary that rows are written in."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import tensorflow as tf

FLOAT32 = ("float32",)
HALVES = ("float16", "bfloat16")
FLOATS = FLOAT32 + HALVES
BOOL = ("bool",)
COMPLEX = ("complex64",)
INDICES = ("int64", "int32")
SIGNED = (*INDICES, "int16", "int8")
INTEGERS = (*SIGNED, "uint8", "uint16", "uint32", "uint64")
NUMBERS = FLOATS + INTEGERS
ALL = NUMBERS + BOOL
ALL_BUT_INT32 = tuple(dtype for dtype in ALL if dtype != "int32")

# As an attribute, this stands for the dtype under test.
DTYPE = object()

SPECIAL_FLOATS = [np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 0.5, -2.5, 6, 1e-7, -1e-7, 40, -40, 1e30]


class Accuracy(enum.Enum):
    """How near floats must be to the CPU's. Other types must always be equal."""

    EXACT = enum.auto()
    POINTWISE = enum.auto()  # Each element, relative to itself.
    SUMMED = enum.auto()  # Relative to the largest element, since terms cancel.


@dataclass(frozen=True)
class Data:
    """A tensor argument. It has the dtype under test unless it names one."""

    make: Callable[[np.random.Generator, tf.DType], np.ndarray]
    dtype: str | None = None
    host: bool = False  # The op reads it on the host.
    variable: bool = False
    smooth: bool = True  # Gradients are compared only where all arguments are ordinary numbers.
    free_shape: tuple | None = None  # Its shape, if any numbers at all would do.

    def draw(self, random, dtype):
        dtype = tf.as_dtype(self.dtype or dtype)
        return np.asarray(self.make(random, dtype)).astype(dtype.as_numpy_dtype)


def data(*shape, dtype=None):
    """Floats of both signs, or integers of every magnitude that their type holds."""

    def make(random, dtype):
        if dtype.is_bool:
            return random.random(shape) < 0.5
        if dtype.is_floating:
            return random.uniform(-3, 3, shape)
        if dtype.is_complex:
            return random.uniform(-3, 3, shape) + 1j * random.uniform(-3, 3, shape)
        kind = dtype.as_numpy_dtype
        wide = random.integers(dtype.min, dtype.max, shape, kind, endpoint=True)
        return wide >> random.integers(0, 8 * dtype.size - 1, shape, kind)

    return Data(make, dtype, free_shape=shape)


def divisors(*shape):
    """Like data, but never 0, nor -1, by which the lowest integer cannot be divided."""

    def make(random, dtype):
        values = data(*shape).make(random, dtype)
        return np.where((values > -1.5) & (values < 0.5), 3, values)

    return Data(make)


def between(low, high, *shape):
    return Data(lambda random, _: random.uniform(low, high, shape))


def whole(low, high, *shape, dtype=None):
    """Whole numbers from low to below high. A narrow range gives ties and repeated indices."""
    return Data(lambda random, _: random.integers(low, high, shape), dtype)


def distinct(limit, count, dtype="int32"):
    return Data(lambda random, _: random.permutation(limit)[:count], dtype)


def special(*shape):
    """NaN, infinities and zeros, or the ends of an integer type, repeated to fill the shape."""

    def make(_, dtype):
        if dtype.is_floating:
            return np.resize(SPECIAL_FLOATS, shape)
        if dtype.is_complex:
            pairs = zip(SPECIAL_FLOATS, reversed(SPECIAL_FLOATS))
            return np.resize([complex(*pair) for pair in pairs], shape)
        if dtype.is_bool:
            return np.resize([False, True], shape)
        ends = [dtype.min, dtype.max, 0, 1, dtype.max - 1, dtype.min + 1, dtype.max // 2 + 1]
        return np.resize(np.array(ends, dtype.as_numpy_dtype), shape)

    return Data(make, smooth=False)


def given(values, dtype=None):
    return Data(lambda *_: values, dtype, smooth=False)


def on_host(values, dtype=None):
    """A host argument that, unlike a plain list, TensorFlow cannot fold into a constant."""
    return Data(lambda *_: values, dtype, host=True)


def variable(initial):
    return replace(initial, variable=True, smooth=False)


@dataclass(frozen=True)
class Call:
    arguments: tuple
    attributes: dict
    always: bool = False  # Runs by default too, in the row's first dtype.


def call(*arguments, **attributes):
    """A call of tf.raw_ops. Whatever is not Data is passed as it is."""
    return Call(arguments, attributes)


def always(sample):
    return replace(sample, always=True)


@dataclass(frozen=True)
class Row:
    """An op may have several rows. By default, the first sample runs in the first dtype."""

    op: str
    dtypes: Sequence[str]
    samples: Sequence[Call]
    invalid: Sequence[Call] = field(default=())
    accuracy: Accuracy = Accuracy.EXACT
    gradient: bool = True
    # Computes the expected result on the CPU, where its own kernel cannot.
    reference: Callable | None = None
    builtin: bool = False  # Eagerly, a kernel of TensorFlow's runs.
    alone: bool = False  # It runs outside the cluster of its neighbours.
    stateful: bool = False  # Each kernel has its own stream of results.
    static_shapes: bool = False  # TensorFlow cannot trace it, or its gradient, without them.
    rare: bool = False  # Its values and gradients are compared only with --full.
    # Makes a call from the shape of the main operand. edges.py supplies the shapes.
    of_shape: Callable[..., Call] | None = None
    min_rank: int = 0
    label: str = ""

    @property
    def name(self):
        return f"{self.op}-{self.label}" if self.label else self.op
