"""The README's chart: the speed of training, with Keras on JAX and CUDA as 1."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.jobs import Result
from benchmarks.report import by_runner, speed_ups
from benchmarks.runners import RUNNERS
from benchmarks.suites import SIX_MODELS

COLOURS = {"d3d12": "#0b62a4", "vulkan": "#7db8e8", "jax-tf32": "#b5b5b5"}
BAR_WIDTH = 0.27


def draw(results: list[Result], path: Path) -> None:
    figures = by_runner(results, "fit")
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.subplots()
    for position, (runner, colour) in enumerate(COLOURS.items()):
        ratios = speed_ups(figures, runner, is_rate=False)
        models = [model for model in SIX_MODELS if model in ratios]
        bars = axes.bar(
            [SIX_MODELS.index(model) + (position - 1) * BAR_WIDTH for model in models],
            [ratios[model] for model in models],
            BAR_WIDTH,
            color=colour,
            label=RUNNERS[runner].title,
        )
        axes.bar_label(bars, fmt="%.1f", fontsize=8)
    axes.axhline(1, color="black", linewidth=0.8, label="JAX, CUDA in float32")
    axes.set_xticks(range(len(SIX_MODELS)), SIX_MODELS)
    axes.set_ylabel("Steps a second, relative")
    axes.set_title(f"Keras fit on {results[0]['device']}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8, loc="upper left")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tfdml"}):
        figure.savefig(path, metadata={"Date": None})
