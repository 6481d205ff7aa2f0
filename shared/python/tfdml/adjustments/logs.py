"""Changes when and how Keras reads a step's logs back from the GPU.

Reading waits for all queued work. Keras does it after every step, so the host and the GPU take
turns, and under a bare `except`, which swallows Ctrl-C and device errors.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from keras.src.callbacks.callback_list import CallbackList
from keras.src.utils import python_utils

Logs = dict[str, Any]


def install(trainer: Any) -> None:
    pythonify_logs = _reading_first(python_utils.pythonify_logs)
    hooks = {
        name: _withholding_unread_logs(getattr(CallbackList, name))
        for name in ("on_train_batch_end", "on_test_batch_end", "on_predict_batch_end")
    }

    python_utils.pythonify_logs = pythonify_logs
    if hasattr(trainer, "pythonify_logs"):
        trainer.pythonify_logs = pythonify_logs
    for name, hook in hooks.items():
        setattr(CallbackList, name, hook)


def _reading_first(pythonify_logs: Callable[[Logs | None], Logs]) -> Callable[[Logs | None], Logs]:
    """Waits for the values outside Keras's `except`. Keras calls this for nested dicts too."""

    @functools.wraps(pythonify_logs)
    def wrapper(logs: Logs | None) -> Logs:
        if not logs:
            return {}
        return pythonify_logs({name: _on_host(value) for name, value in logs.items()})

    return wrapper


def _on_host(value: Any) -> Any:
    if isinstance(value, tf.__internal__.EagerTensor) and value.dtype.is_numeric:
        return np.array(value.numpy())
    return value


def _withholding_unread_logs(hook: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(hook)
    def wrapper(self: Any, batch: int, logs: Logs | None = None) -> None:
        wanted = any(_reads_logs(callback, hook.__name__) for callback in self.callbacks)
        hook(self, batch, logs if wanted else None)

    return wrapper


def _reads_logs(callback: Any, hook_name: str) -> bool:
    """Whether the callback's hook may use the logs now. Code that is not Keras's own always may."""
    hook = getattr(callback, hook_name)
    module = getattr(hook, "__module__", None)
    if module == "keras.src.callbacks.callback":
        return hook_name == "on_train_batch_end" and _reads_logs(callback, "on_batch_end")
    if module == "keras.src.callbacks.progbar_logger":
        return hook_name != "on_predict_batch_end" and _progress_bar_reads_logs(callback, hook_name)
    if module in ("keras.src.callbacks.model_checkpoint", "keras.src.callbacks.backup_and_restore"):
        return bool(callback.save_freq != "epoch")
    if module == "keras.src.callbacks.tensorboard":
        return bool(callback.update_freq != "epoch")
    return True


def _progress_bar_reads_logs(logger: Any, hook_name: str) -> bool:
    silent_validation = hook_name == "on_test_batch_end" and logger._called_in_fit
    if logger.verbose != 1 or silent_validation:
        return False
    bar = logger.progbar
    shows_latest_values = getattr(bar, "stateless_metrics", None) == set()
    if not shows_latest_values:  # Older bars average over the steps.
        return True
    return bool(time.time() - bar._last_update >= bar.interval)
