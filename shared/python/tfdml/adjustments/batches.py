"""Cuts batches out of NumPy arrays directly, in the order that Keras would have.

tf.data passes each batch between several threads, which takes longer than a small model's step, and
it needs tens of milliseconds to set up.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import tensorflow as tf
from keras.src import tree
from keras.src.trainers.data_adapters import array_slicing
from keras.src.trainers.data_adapters.array_data_adapter import ArrayDataAdapter
from tensorflow.python.data.ops.iterator_ops import OwnedIterator

from tfdml.adjustments.host_arrays import copy_rows, host_tensor, is_numeric_array

# Past this, tf.data's prefetching wins its cost back in fit and evaluate.
MOST_BATCH_BYTES = 1 << 21
# Another thread gathers about this much at a time, so that small batches share one hand-over.
CHUNK_BYTES = 1 << 22


def install(trainer: Any) -> None:
    iterator_class = trainer.TFEpochIterator
    original = iterator_class.__init__

    @functools.wraps(original)
    def initialise(
        iterator: Any, distribute_strategy: Any = None, *rest: Any, **options: Any
    ) -> None:
        is_default = distribute_strategy is tf.distribute.get_strategy()
        is_plain = is_default and not tf.distribute.has_strategy() and tf.executing_eagerly()
        if rest or not is_plain or not _are_numeric_arrays(options.get("x")):
            original(iterator, distribute_strategy, *rest, **options)
            return
        trainer.EpochIterator.__init__(iterator, **options)
        iterator._distribute_strategy = distribute_strategy
        is_prediction = "y" not in options and is_numeric_array(options["x"])
        iterator._distributed_dataset = _batches_of(iterator.data_adapter, is_prediction)

    iterator_class.__init__ = initialise


def _batches_of(adapter: Any, is_prediction: bool) -> Any:
    if _is_whole(adapter):
        if is_prediction:
            return ArrayBatches(adapter)
        if _has_small_batches(adapter):
            return _WithShortcut(adapter)
    return adapter.get_tf_dataset()


class ArrayBatches:
    """Yields what the adapter's dataset would, as tensors in host memory."""

    def __init__(self, adapter: ArrayDataAdapter) -> None:
        self._count, self._batch_size = adapter._num_samples, adapter._batch_size
        self._layout = tree.lists_to_tuples(adapter._inputs)
        # This casts floats as Keras does.
        sliceables = array_slicing.convert_to_sliceable(adapter._inputs, target_backend="numpy")
        self._arrays = [sliceable.array for sliceable in tree.flatten(sliceables)]
        self._orders = _orders_of(adapter) if adapter._shuffle else None
        batch_bytes = _batch_bytes(self._arrays, self._batch_size)
        self._chunk_size = max(CHUNK_BYTES // batch_bytes, 1) * self._batch_size

    def __iter__(self) -> Iterator[Any]:
        order = (
            next(iter(self._orders)).numpy() if self._orders is not None else np.arange(self._count)
        )
        for chunk in self._chunks(order):
            for first in range(0, len(chunk[0]), self._batch_size):
                tensors = [host_tensor(array[first : first + self._batch_size]) for array in chunk]
                yield tree.pack_sequence_as(self._layout, tensors)

    def _chunks(self, order: np.ndarray) -> Iterator[list[np.ndarray]]:
        """Runs of whole batches. Each is gathered while the one before it is in use."""

        def gather(first: int) -> list[np.ndarray]:
            rows = order[first : first + self._chunk_size]
            return [copy_rows(array, rows) for array in self._arrays]

        chunk = gather(0)
        # Its thread ends when this is dropped. Joining it could deadlock in the garbage collector.
        helper = ThreadPoolExecutor(1, "tfdml-batches")
        for first in range(self._chunk_size, self._count, self._chunk_size):
            try:
                upcoming: Callable[[], list[np.ndarray]] = helper.submit(gather, first).result
            except RuntimeError:  # Pools refuse work once the main thread has ended.
                upcoming = functools.partial(gather, first)
            yield chunk
            chunk = upcoming()
        yield chunk


class ArrayIterator(OwnedIterator):  # type: ignore[misc]
    """Only steps.py takes the shortcut. For a model's own step function this is tf.data's iterator.

    The dataset holds a copy of the arrays, so it is made only if something else is asked for.
    """

    def __init__(self, shortcut: Iterator[Any], dataset: Callable[[], tf.data.Dataset]) -> None:
        self.shortcut = shortcut
        self._pending_dataset = dataset

    def __getattr__(self, name: str) -> Any:
        if (dataset := self.__dict__.pop("_pending_dataset", None)) is not None:
            with tf.init_scope():
                super().__init__(dataset())
        return super().__getattribute__(name)


class _WithShortcut:
    def __init__(self, adapter: ArrayDataAdapter) -> None:
        self._batches = ArrayBatches(adapter)
        # The shuffle depends on the adapter's count of epochs, which goes on.
        self._dataset = functools.cache(copy.copy(adapter).get_tf_dataset)

    def __iter__(self) -> ArrayIterator:
        return ArrayIterator(iter(self._batches), self._dataset)


def _orders_of(adapter: ArrayDataAdapter) -> tf.data.Dataset:
    """Keras's own shuffle, applied to the samples' numbers as one batch."""
    numbers = copy.copy(adapter)
    numbers._inputs = np.arange(adapter._num_samples)
    numbers._batch_size, numbers._partial_batch_size = adapter._num_samples, 0
    return numbers.get_tf_dataset()


def _are_numeric_arrays(structure: Any) -> bool:
    return all(map(is_numeric_array, tree.flatten(structure)))


def _is_whole(adapter: Any) -> bool:
    """Whether the adapter yields all samples of plain arrays, in one order for a whole epoch."""
    return (
        type(adapter) is ArrayDataAdapter
        and adapter._shuffle != "batch"
        and getattr(adapter, "_num_data_shards", 1) == 1
        and _are_numeric_arrays(adapter._inputs)
    )


def _has_small_batches(adapter: ArrayDataAdapter) -> bool:
    return _batch_bytes(tree.flatten(adapter._inputs), adapter._batch_size) <= MOST_BATCH_BYTES


def _batch_bytes(arrays: list[np.ndarray], batch_size: int) -> int:
    return int(sum(array[0].nbytes for array in arrays) * batch_size)
