"""Makes Keras hand a GRU's gates to CudnnRNNV3 in cuDNN's order.

Keras uses that order only if TensorFlow says that it is a CUDA build. The op must keep to it all
the same, or graphs that were saved on a CUDA machine would give wrong numbers here. The asking
function is known by its name, because its module has moved between versions of Keras.
"""

from __future__ import annotations

import functools
import inspect
import traceback
from typing import Any


def _keras_gru_is_asking() -> bool:
    return any(
        frame.f_code.co_name in ("_cudnn_gru", "gpu_gru")
        and frame.f_globals.get("__name__", "").startswith(("keras.", "tf_keras."))
        for frame, _ in traceback.walk_stack(inspect.currentframe())
    )


def install(sysconfig: Any) -> None:
    original = sysconfig.get_build_info

    @functools.wraps(original)
    def get_build_info() -> Any:
        info = original()
        return {**info, "is_cuda_build": True} if _keras_gru_is_asking() else info

    sysconfig.get_build_info = get_build_info
