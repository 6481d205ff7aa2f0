"""Does for a session that brings settings of its own what the module config does for the others."""

from __future__ import annotations

import copy
import functools
from typing import Any

from tensorflow.core.protobuf.config_pb2 import ConfigProto
from tensorflow.python.eager import context

from tfdml.adjustments.config import agree_with_core


def _runs_on_this_gpu(target: Any, config: Any) -> bool:
    return (
        isinstance(config, ConfigProto)
        and not target  # Another process may have a GPU of another kind.
        and config.device_count.get("GPU") != 0
        and bool(context.context().get_visible_devices("GPU"))
    )


def install(session_module: Any) -> None:
    original = session_module.BaseSession.__init__

    @functools.wraps(original)
    def open_session(self: Any, target: Any = "", graph: Any = None, config: Any = None) -> None:
        if _runs_on_this_gpu(target, config):
            config = copy.deepcopy(config)
            agree_with_core(config)
        original(self, target, graph, config)

    session_module.BaseSession.__init__ = open_session
