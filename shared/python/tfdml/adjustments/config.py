"""Makes TensorFlow's default settings agree with what the core insists on.

The core turns some graph passes off and lets memory grow. Where the settings say otherwise,
TensorFlow prints a table of warnings for every graph.
"""

from __future__ import annotations

from typing import Any

# The same passes as in plugin/graph_optimizer.cc.
_PASSES_TURNED_OFF = (
    "arithmetic_optimization",
    "layout_optimizer",
    "remapping",
)


def install(context: Any) -> None:
    original = context.Context.config

    def config(self: Any) -> Any:
        settings = original.fget(self)
        if self.get_visible_devices("GPU"):
            settings.gpu_options.allow_growth = True
            passes = settings.graph_options.rewrite_options
            for name in _PASSES_TURNED_OFF:
                if getattr(passes, name) == passes.DEFAULT:
                    setattr(passes, name, passes.OFF)
            if passes.memory_optimization == passes.DEFAULT_MEM_OPT:
                passes.memory_optimization = passes.NO_MEM_OPT
        return settings

    context.Context.config = property(config, doc=original.__doc__)
