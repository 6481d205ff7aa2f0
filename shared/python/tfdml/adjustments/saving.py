"""Keeps a checkpoint from being overwritten once the GPU has been lost.

Keras empties the file before it reads the first weight, so a save that fails would also destroy
the last good one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf


def install(saving_api: Any) -> None:
    saving_api.save_model = _after_reading_a_weight(saving_api.save_model)
    saving_api.save_weights = _after_reading_a_weight(saving_api.save_weights)


def _after_reading_a_weight(save: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(save)
    def checked_save(model: Any, *args: Any, **kwargs: Any) -> Any:
        # The read waits for all earlier work, and raises if any of it was lost. Weights of other
        # types may be on the CPU.
        all_weights = getattr(model, "weights", [])
        weights = [weight for weight in all_weights if "float" in str(weight.dtype)]
        if weights and tf.executing_eagerly():
            min(weights, key=lambda weight: tf.TensorShape(weight.shape).num_elements()).numpy()
        return save(model, *args, **kwargs)

    return checked_save
