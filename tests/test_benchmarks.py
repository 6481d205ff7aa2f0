"""The benchmark command measures what it says it measures. No time is asserted."""

import json
import os
import subprocess
import sys

import pytest
from benchmarks import MODEL_NAMES, report
from benchmarks.__main__ import REPOSITORY
from benchmarks.models import FULL_SIZE, SCALED_DOWN

pytestmark = pytest.mark.once


def benchmark(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "benchmarks", "--models", "floor", "--seconds", "0.1", *arguments],
        cwd=REPOSITORY,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def test_every_model_has_both_sizes():
    assert tuple(FULL_SIZE) == tuple(SCALED_DOWN) == MODEL_NAMES


def test_table_has_ratios_and_shows_gaps():
    results = [
        {"runner": runner, "device": "X", "model": model, "step_ms": ms, "first_epoch_s": 1}
        for runner, model, ms in [("d3d12", "mlp", 2), ("cpu", "mlp", 5), ("cpu", "bilstm", 1750)]
    ]
    table = report.markdown(results)
    assert "| Model | tfdml, Direct3D 12 | tensorflow-cpu | cpu ÷ d3d12 |" in table
    assert "| mlp | 2.00 | 5.00 | 2.50 |" in table
    assert "| bilstm | failed | 1,750 | failed |" in table


@pytest.mark.full
def test_runners_use_their_devices(gpu, tmp_path):
    process = benchmark("--runners", gpu.api, "cpu", "--json", tmp_path / "results.json")
    assert process.returncode == 0, process.stderr
    ours, cpu = json.loads((tmp_path / "results.json").read_text())
    assert (ours["device"], cpu["device"]) == (gpu.name, "CPU")
    assert ours["per_step"]["dispatches"] >= 1
    assert f"cpu ÷ {gpu.api}" in process.stdout


@pytest.mark.full
def test_tfdml_runner_fails_without_a_gpu(gpu):
    process = benchmark("--runners", gpu.api, DML_VISIBLE_DEVICES="-1")
    assert process.returncode == 1
    assert "no result for floor" in process.stderr
