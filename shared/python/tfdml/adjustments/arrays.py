"""Keeps the NumPy arrays given to fit, evaluate and predict in host memory.

Keras makes a tensor of each whole array, which TensorFlow would upload to the GPU and then download
again for tf.data. That costs time, and fails if the data is larger than the GPU's memory.
"""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf


def install(array_data_adapter: Any) -> None:
    get_tf_dataset = array_data_adapter.ArrayDataAdapter.get_tf_dataset

    @functools.wraps(get_tf_dataset)
    def on_host(adapter: Any, *arguments: Any, **options: Any) -> Any:
        with tf.device("CPU:0"):
            return get_tf_dataset(adapter, *arguments, **options)

    array_data_adapter.ArrayDataAdapter.get_tf_dataset = on_host
