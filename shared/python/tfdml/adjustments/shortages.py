"""Makes a host tensor that does not fit on the GPU a ResourceExhaustedError.

TensorFlow allocates the target of such a copy without checking it, and then reports an
InternalError, on CUDA too. No plugin is called in between, so only Python can correct it.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import errors_impl

_SYMPTOM = "Dst tensor is not initialized"
_CAUSE = (
    "The GPU is out of memory for a tensor from the host, or that tensor is over the limit of"
    " 2 GiB (less on some adapters). Try a smaller batch."
)


class CopyOutOfMemoryError(errors_impl.ResourceExhaustedError, errors_impl.InternalError):  # type: ignore[misc]
    """Still an InternalError, for scripts that know what TensorFlow raises."""

    def __init__(self, node_def: Any, op: Any, message: str, *args: Any) -> None:
        explained = message if _CAUSE in message else f"{message}\n{_CAUSE}"
        code = errors_impl.RESOURCE_EXHAUSTED
        errors_impl.OpError.__init__(self, node_def, op, explained, code, *args)


def install(errors: Any) -> None:
    internal_error = errors.InternalError

    # TensorFlow's C++ calls the class itself, so there is no one function to wrap.
    def new(cls: Any, *args: Any, **kwargs: Any) -> Any:
        message = args[2] if len(args) > 2 else kwargs.get("message")
        is_shortage = cls is internal_error and _SYMPTOM in str(message)
        return Exception.__new__(CopyOutOfMemoryError if is_shortage else cls, *args)

    internal_error.__new__ = staticmethod(new)
