"""Makes TensorFlow's default settings agree with what the core insists on.

The core turns some graph passes off and lets memory grow. Where the settings say otherwise,
TensorFlow prints a table of warnings for every graph.
"""

from __future__ import annotations

from typing import Any

from tfdml import _native


def agree_with_core(settings: Any) -> None:
    """Changes a ConfigProto."""
    settings.gpu_options.allow_growth = True
    passes = settings.graph_options.rewrite_options
    for name in _native.disabled_passes():
        if getattr(passes, name) == passes.DEFAULT:
            off = passes.NO_MEM_OPT if name == "memory_optimization" else passes.OFF
            setattr(passes, name, off)


def install(context: Any) -> None:
    original = context.Context.config

    def config(self: Any) -> Any:
        settings = original.fget(self)
        if self.get_visible_devices("GPU"):
            agree_with_core(settings)
            if hasattr(settings, "pluggable_device_options"):  # Newer versions read these instead.
                settings.pluggable_device_options.allow_growth = True
        return settings

    context.Context.config = property(config, doc=original.__doc__)
