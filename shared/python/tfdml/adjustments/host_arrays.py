"""NumPy arrays as tensors in host memory, which a cluster uploads along with its work."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

# TensorFlow takes over an array that is aligned like this, and copies any other.
ALIGNMENT = 64
# Below this, that copy costs less than aligning does.
FEWEST_ALIGNED_BYTES = 1 << 15


def is_numeric_array(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype.kind in "biuf" and x.dtype.isnative and x.size > 0


def host_tensor(array: np.ndarray) -> tf.Tensor:
    """It may share the array's memory."""
    context.ensure_initialized()  # With a model that has no weights, no op has run yet.
    return tf.__internal__.EagerTensor(array, "/device:CPU:0")  # In whichever job this process is.


def host_copy(array: np.ndarray) -> tf.Tensor:
    copy = _empty(array.shape, array.dtype)
    copy[...] = array
    return host_tensor(copy)


def copy_rows(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """array[rows], fit for host_tensor. The rows must exist."""
    if not (array.flags.c_contiguous and array.flags.aligned):  # `take` would copy all of it.
        return np.ascontiguousarray(array[rows])
    copy = _empty((len(rows), *array.shape[1:]), array.dtype)
    # The default mode goes through a buffer.
    return array.take(rows, axis=0, out=copy, mode="clip")


def _empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> np.ndarray:
    size = math.prod(shape) * dtype.itemsize
    if size < FEWEST_ALIGNED_BYTES:
        return np.empty(shape, dtype)
    memory = np.empty(size + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, memory.data, offset=-memory.ctypes.data % ALIGNMENT)
