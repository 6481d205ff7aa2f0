"""Keeps exported recurrent layers loadable without a GPU.

Where it sees a GPU, Keras traces LSTM and GRU as cuDNN ops, which no CPU runtime has.
"""

from __future__ import annotations

import contextvars
import functools
import importlib
from typing import Any

from tensorflow.python.saved_model import save_context

# Model.export traces the model before it starts to save it.
_exporting = contextvars.ContextVar("exporting", default=False)


def install(model_module: Any) -> None:
    # In older versions a function of the same name hides this module from `import`.
    rnn: Any = importlib.import_module("keras.src.backend.tensorflow.rnn")
    original_export = model_module.Model.export
    original_is_gpu_available = rnn._is_gpu_available

    @functools.wraps(original_export)
    def export(*args: Any, **kwargs: Any) -> Any:
        token = _exporting.set(True)
        try:
            return original_export(*args, **kwargs)
        finally:
            _exporting.reset(token)

    def is_gpu_available() -> bool:
        saving = _exporting.get() or save_context.in_save_context()
        return not saving and original_is_gpu_available()

    model_module.Model.export = export
    rnn._is_gpu_available = is_gpu_available
