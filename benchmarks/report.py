"""Results as Markdown."""

from __future__ import annotations

from typing import Any

from benchmarks.runners import RUNNERS

Result = dict[str, Any]


def progress_line(result: Result) -> str:
    line = (
        f"{result['runner']} {result['model']}: {_figure(result['step_ms'])} ms a step, "
        f"first epoch {_figure(result['first_epoch_s'])} s"
    )
    if counts := result["per_step"]:
        line += (
            f", {counts['dispatches']:.0f} dispatches and {counts['submits']:.1f} submits a step"
        )
    return line


def markdown(results: list[Result]) -> str:
    devices = {result["runner"]: result["device"] for result in results}
    ours = [runner for runner in devices if RUNNERS[runner].api]
    peers = [runner for runner in devices if not RUNNERS[runner].api]
    step_ms, first_epoch_s = _by_runner(results, "step_ms"), _by_runner(results, "first_epoch_s")

    step_columns = {RUNNERS[runner].title: step_ms[runner] for runner in devices}
    for peer in peers:
        for runner in ours:
            step_columns[f"{peer} ÷ {runner}"] = {
                model: milliseconds / step_ms[runner][model]
                for model, milliseconds in step_ms[peer].items()
                if model in step_ms[runner]
            }

    models = list(dict.fromkeys(result["model"] for result in results))
    return "\n\n".join(
        [
            "Milliseconds a step. A ratio above 1 means that tfdml is faster.",
            _table(models, step_columns),
            "Seconds for the first epoch, which traces and compiles.",
            _table(models, {RUNNERS[runner].title: first_epoch_s[runner] for runner in devices}),
            "\n".join(f"- {RUNNERS[runner].title}: {name}" for runner, name in devices.items()),
        ]
    )


def _by_runner(results: list[Result], figure: str) -> dict[str, dict[str, float]]:
    figures: dict[str, dict[str, float]] = {}
    for result in results:
        figures.setdefault(result["runner"], {})[result["model"]] = result[figure]
    return figures


def _table(models: list[str], columns: dict[str, dict[str, float]]) -> str:
    rows = [["Model", *columns], ["---", *["---:"] * len(columns)]]
    for model in models:
        cells = (
            _figure(cells[model]) if model in cells else "failed" for cells in columns.values()
        )
        rows.append([model, *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
