"""The benchmark command measures what it says it measures. No time is asserted."""

import json
import os
import subprocess
import sys

import pytest
from benchmarks import chart, report
from benchmarks.jobs import REPOSITORY
from benchmarks.models import FULL_SIZE, SCALED_DOWN
from benchmarks.other_models import OTHER_KINDS
from benchmarks.suites import SUITES

pytestmark = pytest.mark.once


def benchmark(*arguments, **environment):
    quick = ["--suites", "fit", "--items", "floor", "--seconds", "0.1"]
    return subprocess.run(
        [sys.executable, "-m", "benchmarks", *quick, *arguments],
        cwd=REPOSITORY,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def results_of(suite, *rows):
    common = {"suite": suite, "device": "X", "peak_gb": None}
    return [
        {**common, "runner": runner, "item": item, "figure": figure}
        for runner, item, figure in rows
    ]


def test_the_suites_name_every_model():
    assert tuple(FULL_SIZE) == tuple(SCALED_DOWN) == SUITES["fit"].items
    assert tuple(OTHER_KINDS) == SUITES["other"].items


def test_speed_up_is_over_the_fastest_peer():
    times = results_of("call", ("d3d12", "mlp", 2), ("jax", "mlp", 8), ("torch", "mlp", 5))
    rates = results_of("matmul", ("d3d12", "NN 256", 3), ("jax", "NN 256", 4), ("jax", "NN 333", 5))
    tables = report.markdown(times + rates)
    assert "| mlp | 2.00 | 8.00 | 5.00 | 2.50 |" in tables
    assert "| NN 256 | 3.00 | 4.00 | 0.750 |" in tables
    assert "| NN 333 |  | 5.00 |  |" in tables


def test_chart_shows_the_speed_up(tmp_path):
    chart.draw(results_of("fit", ("d3d12", "mlp", 10), ("jax", "mlp", 37)), tmp_path / "chart.svg")
    assert ">3.7<" in (tmp_path / "chart.svg").read_text()


@pytest.mark.full
def test_runners_use_their_devices(gpu, tmp_path):
    process = benchmark("--runners", gpu.api, "cpu", "--json", tmp_path / "results.json")
    assert process.returncode == 0, process.stderr
    ours, cpu = json.loads((tmp_path / "results.json").read_text())
    assert (ours["device"], cpu["device"]) == (gpu.name, "CPU")
    assert ours["peak_gb"] > 0


@pytest.mark.full
def test_tfdml_runner_fails_without_a_gpu(gpu):
    process = benchmark("--runners", gpu.api, DML_VISIBLE_DEVICES="-1")
    assert process.returncode == 1
    assert "no result for fit floor" in process.stderr
