"""Makes threads take turns at eager ops on the GPU.

TensorFlow passes an eager op its host inputs, such as an axis or a shape, through one mailbox for
the whole process. Two threads that run ops of one kind at once may get each other's.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any

from tensorflow.python.eager import context

from tfdml.adjustments import gpus_are_hidden
from tfdml.core import registered_ops

# An op on a variable may run another, and so may an op's callbacks.
_lock = threading.RLock()


def install(pywrap_tfe: Any) -> None:
    if gpus_are_hidden():
        return
    # None of these waits for another thread, as a queue or an iterator does.
    ops = {name for name, _ in registered_ops()}
    fast, slow = pywrap_tfe.TFE_Py_FastPathExecute, pywrap_tfe.TFE_Py_Execute
    pywrap_tfe.TFE_Py_FastPathExecute = _in_turn(fast, ops, op_position=1)
    pywrap_tfe.TFE_Py_Execute = _in_turn(slow, ops, op_position=2)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_forget_other_threads)


def _in_turn(execute: Callable[..., Any], ops: set[str], op_position: int) -> Callable[..., Any]:
    def execute_in_turn(*arguments: Any) -> Any:
        op = arguments[op_position]
        if (op.decode() if isinstance(op, bytes) else op) in ops:
            current = context.context()
            if current._num_gpus and "CPU" not in current.device_name:
                with _lock:
                    return execute(*arguments)
        return execute(*arguments)

    return execute_in_turn


def _forget_other_threads() -> None:
    global _lock
    _lock = threading.RLock()
