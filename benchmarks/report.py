"""Results as Markdown."""

from __future__ import annotations

from statistics import geometric_mean

from benchmarks.jobs import Result
from benchmarks.runners import RUNNERS
from benchmarks.suites import OURS, SUITES

# The fastest of these is the peer. They compute in true float32 on the same GPU.
RIVALS = ("jax", "torch")

Column = dict[str, float]


def markdown(results: list[Result]) -> str:
    parts = ["A speed-up is over the fastest float32 peer on CUDA. Above 1, tfdml is faster."]
    for name, suite in SUITES.items():
        if figures := by_runner(results, name):
            columns = {RUNNERS[runner].title: column for runner, column in figures.items()}
            for runner in OURS:
                if ratios := speed_ups(figures, runner, suite.is_rate):
                    mean = geometric_mean(ratios.values())
                    columns[f"Speed-up, {runner}"] = {**ratios, "Geometric mean": mean}
            parts += [suite.title + ".", _table(columns)]
    if peaks := by_runner(results, "fit", "peak_gb"):
        columns = {RUNNERS[runner].title: column for runner, column in peaks.items()}
        parts += ["Gigabytes of GPU memory at the peak of `fit`.", _table(columns)]
    devices = {RUNNERS[result["runner"]].title: result["device"] for result in results}
    parts.append("\n".join(f"- {title}: {device}" for title, device in devices.items()))
    return "\n\n".join(parts)


def by_runner(results: list[Result], suite: str, field: str = "figure") -> dict[str, Column]:
    figures: dict[str, Column] = {}
    for result in results:
        if result["suite"] == suite and result[field] is not None:
            figures.setdefault(result["runner"], {})[result["item"]] = result[field]
    return figures


def speed_ups(figures: dict[str, Column], runner: str, is_rate: bool) -> Column:
    ratios = {}
    for item, ours in figures.get(runner, {}).items():
        if theirs := [figures[rival][item] for rival in RIVALS if item in figures.get(rival, {})]:
            ratios[item] = ours / max(theirs) if is_rate else min(theirs) / ours
    return ratios


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _table(columns: dict[str, Column]) -> str:
    rows = [["", *columns], ["---", *["---:"] * len(columns)]]
    for item in dict.fromkeys(item for column in columns.values() for item in column):
        cells = (rounded(column[item]) if item in column else "" for column in columns.values())
        rows.append([item, *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
