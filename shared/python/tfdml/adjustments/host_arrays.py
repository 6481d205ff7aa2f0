"""NumPy arrays as tensors in host memory, which a cluster uploads along with its work."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf


def is_numeric_array(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype.kind in "biuf" and x.dtype.isnative and x.size > 0


def as_host_tensor(array: np.ndarray) -> tf.Tensor:
    """The tensor may share the array's memory."""
    return tf.__internal__.EagerTensor(array, "/job:localhost/replica:0/task:0/device:CPU:0")
