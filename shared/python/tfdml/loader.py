"""What the core runs in the middle of `import tensorflow`, and if it then finds no GPU.

TensorFlow is half imported then, and Keras perhaps too, so `activate` only arranges for each
adjustment to be installed once the module that it changes has been imported.
"""

from __future__ import annotations

import functools
import importlib
import logging
from types import ModuleType

from tfdml.adjustments import gpus_are_hidden

KNOWN_KERAS_VERSIONS = {f"3.{minor}" for minor in range(10, 17)}

# The module of tfdml.adjustments, and the module whose import installs it.
_ADJUSTMENTS = (
    ("gru", "tensorflow._api.v2.sysconfig"),
    ("gru", "tensorflow._api.v2.compat.v2.sysconfig"),
    ("gru", "tensorflow.compat.v2.sysconfig"),
    ("sessions", "tensorflow.python.client.session"),
    ("shortages", "tensorflow.python.framework.errors_impl"),
    ("config", "tensorflow.python.eager.context"),
    ("devices", "tensorflow.python.eager.context"),
    ("operators", "tensorflow.python.ops.math_ops"),
    ("turns", "tensorflow.python.pywrap_tfe"),
    ("xla", "tensorflow.python.eager.polymorphic_function.polymorphic_function"),
    ("xla_2_10", "tensorflow.python.eager.def_function"),
    ("logs", "keras.src.backend.tensorflow.trainer"),
    ("steps", "keras.src.backend.tensorflow.trainer"),
    ("saving", "keras.src.saving.saving_api"),
    ("saving", "tf_keras.src.saving.saving_api"),
    ("saving", "keras.saving.save"),
    ("saving", "keras.engine.training"),
    ("arrays", "keras.src.trainers.data_adapters.array_data_adapter"),
    ("loss_scale", "keras.src.optimizers.loss_scale_optimizer"),
    ("calls", "keras.src.models.functional"),
    ("updates", "keras.src.optimizers.base_optimizer"),
    ("batches", "keras.src.backend.tensorflow.trainer"),
    ("predictions", "keras.src.backend.tensorflow.trainer"),
    ("export", "keras.src.models.model"),
)

# These rely only on public signatures.
_FOR_ANY_KERAS = {"saving"}

_logger = logging.getLogger("tfdml")


def obstacle() -> str:
    """Why the core must go inert. Empty if it need not. Never raises."""
    return _ask_preflight("obstacle")


def outdated_parts() -> str:
    """The kernel or driver whose age may be why there is no GPU. Never raises."""
    return _ask_preflight("outdated_parts")


def _ask_preflight(question: str) -> str:
    try:
        return str(getattr(importlib.import_module("tfdml.preflight.at_import"), question)())
    except Exception as error:  # A check that breaks says nothing against the GPU.
        _logger.warning("tfdml could not check this system: %r", error)
        return ""


@functools.cache
def activate() -> None:
    """Never raises. Only the first call has an effect."""
    try:
        import wrapt

        for name, target in _ADJUSTMENTS:
            wrapt.register_post_import_hook(functools.partial(_install, name), target)
    except Exception as error:
        _logger.warning("tfdml could not adjust TensorFlow and Keras: %r", error)


def _install(name: str, target: ModuleType) -> None:
    try:
        if target.__name__.startswith("keras.") and not _keras_is_adjustable(name):
            return
        importlib.import_module(f"tfdml.adjustments.{name}").install(target)
    except Exception as error:  # It would otherwise fail the user's import.
        _logger.warning("tfdml left %s as it is: %r", target.__name__, error)


def _keras_is_adjustable(adjustment: str) -> bool:
    try:
        from keras.src.backend.config import backend
        from keras.src.version import __version__
    except ImportError:  # Keras 2 shares the names of a few other modules.
        return adjustment in _FOR_ANY_KERAS

    if gpus_are_hidden():
        return False
    major_and_minor = ".".join(__version__.split(".")[:2])
    is_known = major_and_minor in KNOWN_KERAS_VERSIONS
    return (is_known or adjustment in _FOR_ANY_KERAS) and backend() == "tensorflow"
