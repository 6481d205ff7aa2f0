"""Lets `predict` slice a small NumPy array itself. tf.data takes tens of ms to set up."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import tensorflow as tf
from keras.src.trainers.data_adapters.array_data_adapter import ArrayDataAdapter

# Past this, tf.data's prefetching wins its cost back.
MOST_BYTES = 1 << 26


def install(trainer: Any) -> None:
    iterator_class = trainer.TFEpochIterator
    original = iterator_class.__init__

    @functools.wraps(original)
    def initialise(iterator: Any, *arguments: Any, **options: Any) -> None:
        is_prediction = not arguments and "y" not in options and options.get("shuffle") is False
        if not (is_prediction and _is_small(options["x"]) and _is_plain(options)):
            original(iterator, *arguments, **options)
            return
        iterator._distribute_strategy = options.pop("distribute_strategy")
        trainer.EpochIterator.__init__(iterator, **options)
        iterator._distributed_dataset = _Batches(iterator.data_adapter)

    iterator_class.__init__ = initialise


class _Batches:
    def __init__(self, adapter: ArrayDataAdapter) -> None:
        self._adapter = adapter

    def __iter__(self) -> Any:
        for batch in self._adapter.get_numpy_iterator():
            yield tf.nest.map_structure(tf.convert_to_tensor, batch)


def _is_small(x: Any) -> bool:
    is_array = type(x) is np.ndarray and x.ndim > 0 and x.dtype.kind in "biuf"
    return is_array and 0 < x.nbytes <= MOST_BYTES


def _is_plain(options: dict[str, Any]) -> bool:
    is_default_strategy = options["distribute_strategy"] is tf.distribute.get_strategy()
    return is_default_strategy and not tf.distribute.has_strategy() and tf.executing_eagerly()
