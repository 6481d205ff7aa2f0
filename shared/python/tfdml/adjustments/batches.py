"""Cuts small batches out of NumPy arrays directly, in the order that Keras would have.

tf.data passes each batch between several threads, which takes longer than a small model's step, and
it needs tens of milliseconds to set up.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from keras.src import tree
from keras.src.trainers.data_adapters import array_slicing
from keras.src.trainers.data_adapters.array_data_adapter import ArrayDataAdapter

from tfdml.adjustments.host_arrays import as_host_tensor, is_numeric_array

# Past these, tf.data's prefetching wins its cost back.
MOST_BATCH_BYTES = 1 << 21
MOST_PREDICTED_BYTES = 1 << 26


def install(trainer: Any) -> None:
    iterator_class = trainer.TFEpochIterator
    original = iterator_class.__init__

    @functools.wraps(original)
    def initialise(
        iterator: Any, distribute_strategy: Any = None, *rest: Any, **options: Any
    ) -> None:
        is_default = distribute_strategy is tf.distribute.get_strategy()
        is_plain = is_default and not tf.distribute.has_strategy() and tf.executing_eagerly()
        if is_plain and not rest and "y" not in options and is_numeric_array(options["x"]):
            trainer.EpochIterator.__init__(iterator, **options)
            if _suits_prediction(iterator.data_adapter):
                iterator._distribute_strategy = distribute_strategy
                iterator._distributed_dataset = ArrayBatches(iterator.data_adapter)
                return
        original(iterator, distribute_strategy, *rest, **options)
        if is_plain and _has_small_batches(iterator.data_adapter):
            batches = ArrayBatches(iterator.data_adapter)
            iterator._distributed_dataset = _WithShortcut(iterator._distributed_dataset, batches)

    iterator_class.__init__ = initialise


class ArrayBatches:
    """Yields what the adapter's dataset would, as tensors in host memory."""

    def __init__(self, adapter: ArrayDataAdapter) -> None:
        self._count, self._batch_size = adapter._num_samples, adapter._batch_size
        self._layout = tree.lists_to_tuples(adapter._inputs)
        # This casts floats as Keras does.
        sliceables = array_slicing.convert_to_sliceable(adapter._inputs, target_backend="numpy")
        self._arrays = [sliceable.array for sliceable in tree.flatten(sliceables)]
        self._orders = _orders_of(adapter) if adapter._shuffle else None

    def __iter__(self) -> Iterator[Any]:
        order = (
            next(iter(self._orders)).numpy() if self._orders is not None else np.arange(self._count)
        )
        for first in range(0, self._count, self._batch_size):
            rows = order[first : first + self._batch_size]
            tensors = [as_host_tensor(array[rows]) for array in self._arrays]
            yield tree.pack_sequence_as(self._layout, tensors)


class _WithShortcut:
    """A model's own step function gets tf.data's iterator. Only steps.py takes the shortcut."""

    def __init__(self, dataset: tf.data.Dataset, batches: ArrayBatches) -> None:
        self._dataset, self._batches = dataset, batches

    def __iter__(self) -> Any:
        iterator = iter(self._dataset)
        iterator.tfdml_shortcut = iter(self._batches)
        return iterator


def _orders_of(adapter: ArrayDataAdapter) -> tf.data.Dataset:
    """Keras's own shuffle, applied to the samples' numbers as one batch."""
    numbers = copy.copy(adapter)
    numbers._inputs = np.arange(adapter._num_samples)
    numbers._batch_size, numbers._partial_batch_size = adapter._num_samples, 0
    return numbers.get_tf_dataset()


def _has_small_batches(adapter: Any) -> bool:
    if type(adapter) is not ArrayDataAdapter or adapter._shuffle == "batch":
        return False
    arrays = tree.flatten(adapter._inputs)
    if not all(map(is_numeric_array, arrays)) or getattr(adapter, "_num_data_shards", 1) != 1:
        return False
    sample_bytes = sum(array[0].nbytes for array in arrays)
    return bool(sample_bytes * adapter._batch_size <= MOST_BATCH_BYTES)


def _suits_prediction(adapter: Any) -> bool:
    is_small = sum(array.nbytes for array in tree.flatten(adapter._inputs)) <= MOST_PREDICTED_BYTES
    return not adapter._shuffle and (is_small or _has_small_batches(adapter))
