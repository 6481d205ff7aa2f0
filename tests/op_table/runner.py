"""Runs one sample of the table on a device, eagerly or inside tf.function."""

import copy
import inspect
import zlib

import numpy as np
import tensorflow as tf

from op_table.schema import DTYPE, HALVES, Accuracy, Data

CPU = "/CPU:0"
GPU = "/GPU:0"


class Case:
    """A sample in one dtype."""

    def __init__(self, row, sample, dtype):
        self.row = row
        self.dtype = dtype
        self.op = getattr(tf.raw_ops, row.op)
        names = inspect.signature(self.op).parameters
        self.arguments = {**dict(zip(names, sample.arguments)), **sample.attributes}
        self.data = [leaf for leaf in tf.nest.flatten(self.arguments) if isinstance(leaf, Data)]
        self.random = np.random.default_rng(zlib.crc32(row.name.encode()))

    def draw(self):
        with np.errstate(over="ignore"):
            return [data.draw(self.random, self.dtype) for data in self.data]

    def apply(self, tensors, device):
        """The op's results, followed by the new values of its variables."""
        remaining = iter(tensors)

        def resolve(leaf):
            if isinstance(leaf, Data):
                return next(remaining).handle if leaf.variable else next(remaining)
            return tf.as_dtype(self.dtype) if leaf is DTYPE else leaf

        op = self.row.reference if device == CPU and self.row.reference else self.op
        results = tf.nest.flatten(op(**tf.nest.map_structure(resolve, self.arguments)))
        variables = [tensor for tensor, data in zip(tensors, self.data) if data.variable]
        return [x for x in results if tf.is_tensor(x)] + [x.read_value() for x in variables]

    def gradients(self, tensors, device):
        """The gradient of the first result, under uneven weights, for each float argument."""
        sources = [
            x for x, data in zip(tensors, self.data) if x.dtype.is_floating and not data.host
        ]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            result = self.apply(tensors, device)[0]
        positions = tf.range(tf.size(result, tf.int64))
        weights = tf.reshape(tf.cast(positions % 7, tf.float32) - 2.5, tf.shape(result))
        found = tape.gradient(result, sources, weights)
        return [tf.convert_to_tensor(gradient) for gradient in found if gradient is not None]


class Eager:
    """Calls `compute`, which is a method of the case, on arrays."""

    def __init__(self, case, compute, device):
        self.case = case
        self.compute = compute
        self.device = device

    def place(self, arrays):
        tensors = []
        for array, data in zip(arrays, self.case.data):
            with tf.device(CPU if data.host else self.device):
                tensors.append(tf.Variable(array) if data.variable else tf.constant(array))
        return tensors

    def run(self, tensors):
        with tf.device(self.device):
            return [result.numpy() for result in self.compute(tensors, self.device)]

    def __call__(self, arrays):
        return self.run(self.place(arrays))


class Traced(Eager):
    """Traces once, for arguments of unknown size, so that TensorFlow can fold nothing.

    Arguments and results pass through a choice on a flag that lives on the device. That makes even
    int32 values device data, and the function is one cluster only if the op has joined it.
    """

    def __init__(self, case, compute, device, known_rank=True):
        super().__init__(case, compute, device)
        self.known_rank = known_rank
        self.function = None
        with tf.device(device):
            self.flag = tf.constant(True)

    def guarded(self, flag, tensors):
        def guard(x):
            return tf.where(flag, x, tf.zeros([], x.dtype))

        pairs = zip(tensors, self.case.data)
        with tf.device(self.device):
            inputs = [x if data.host or data.variable else guard(x) for x, data in pairs]
            return [guard(result) for result in self.compute(inputs, self.device)]

    def signature(self, x):
        if isinstance(x, tf.Variable):
            return x
        if not self.known_rank:
            return tf.TensorSpec(None, x.dtype)
        is_static = self.case.row.static_shapes
        return tf.TensorSpec(x.shape if is_static else [None] * x.shape.rank, x.dtype)

    def run(self, tensors):
        with tf.device(self.device):
            if self.function is None:
                traced = tf.function(self.guarded, autograph=False)
                self.function = traced.get_concrete_function(
                    self.flag, [self.signature(x) for x in tensors]
                )
            return [result.numpy() for result in self.function(self.flag, tensors)]


class InFloat32:
    """The reference for arithmetic on halves, which rounds each result once.

    The CPU's own kernels round every intermediate value, and many do not exist.
    """

    def __init__(self, mode, case):
        self.dtype = tf.as_dtype(case.dtype).as_numpy_dtype
        wide = copy.copy(case)
        wide.dtype = "float32"
        self.runner = mode(wide, wide.apply, CPU)

    def __call__(self, arrays):
        return self.runner([x.astype("float32") if x.dtype == self.dtype else x for x in arrays])


def reference_for(case, mode=Eager):
    has_halves = case.dtype in HALVES and any(data.dtype is None for data in case.data)
    if has_halves and case.row.accuracy is not Accuracy.EXACT:
        return InFloat32(mode, case)
    return mode(case, case.apply, CPU)


def rounded_like(results, expected):
    """Rounds float32 references where the op gives halves."""
    with np.errstate(over="ignore"):
        return [
            wanted.astype(got.dtype) if got.dtype.name in HALVES else wanted
            for got, wanted in zip(results, expected)
        ]


def assert_same(actual, expected, accuracy, context):
    assert len(actual) == len(expected), context
    for index, (got, wanted) in enumerate(zip(actual, expected)):
        where = f"result {index}, {context}"
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), where
        if np.iscomplexobj(wanted):
            got, wanted = (np.stack([z.real, z.imag]) for z in (got, wanted))
        dtype = tf.as_dtype(wanted.dtype)
        if not dtype.is_floating:
            np.testing.assert_array_equal(got, wanted, where)
            continue
        got, wanted = got.astype(np.float64), wanted.astype(np.float64)
        relative, absolute = tolerances(accuracy, dtype, wanted)
        np.testing.assert_allclose(got, wanted, relative, absolute, err_msg=where)


def tolerances(accuracy, dtype, expected):
    if accuracy is Accuracy.EXACT:
        return 0, 0
    relative = {tf.float32: 1e-5, tf.float16: 2e-3, tf.bfloat16: 1.6e-2}[dtype]
    if accuracy is Accuracy.POINTWISE:
        return relative, relative / 10
    return relative, relative * np.abs(expected[np.isfinite(expected)]).max(initial=1)
