"""`tfdml info` and `tfdml selftest`."""

import dataclasses
import json
import os
import re
import sys
import time

import numpy as np
import pytest

import tfdml
from support.simulation import preflight, simulate
from tfdml import child, cli, info

STAND_IN_FOLDER = "/usr/lib/wsl/drivers/wsl-sim"
WINDOWS = {
    "caption": "Microsoft Windows 11 Pro",
    "version": "10.0.26100",
    "memory_kib": 32 * 2**20,
    "drivers": [{"version": "32.0.15.6094", "date": "2024-08-14T00:00:00"}],
}


@pytest.mark.once
def test_info_describes_the_machine(tmp_path):
    powershell = tmp_path / "powershell.exe"
    powershell.write_text(f"#!/bin/sh\necho '\ufeff{json.dumps(WINDOWS)}'\n")
    powershell.chmod(0o755)
    process = simulate(
        ["--adapter=name=Card", "--adapter=vendor=amd,driver=31.0.1.2,defect=no-int64"],
        *("-m", "tfdml", "info", "--json"),
        PATH=f"{tmp_path}:{os.environ['PATH']}",
    )
    report = json.loads(process.stdout)
    assert None not in report["system"].values()
    assert report["system"]["windows"] == "Microsoft Windows 11 Pro 10.0.26100"
    assert report["system"]["kernel"] == "6.6.87.2-microsoft-standard-WSL2"
    assert None not in report["versions"].values()
    assert report["versions"]["plugin"] == tfdml.__version__
    first, second = report["adapters"]
    assert (first["description"], first["vendor"], first["use"]) == ("Card", "NVIDIA", "GPU:0")
    assert (first["driver_date"], first["driver_model"]) == ("2024-08-14", "WDDM 3.2")
    assert re.fullmatch(r"up to 1[12]_[012]", first["feature_levels"])
    assert first["dedicated_memory"].endswith(" GiB")
    assert second["driver_date"] is None
    assert "Int64ShaderOps" in second["use"]


@pytest.mark.once
def test_info_works_on_a_broken_machine_and_names_nobody(tmp_path):
    process = simulate(
        ["--container", "--without=dxg", "--kernel=6.9.1-zelda-WSL2"],
        *("-m", "tfdml", "info"),
        LOGNAME="zelda",
        TFDML_CACHE_DIR=os.path.expanduser("~/shaders"),
        TF_DIRECTML_PATH="/mnt/c/Users/Zelda Fitz/directml",
    )
    assert process.returncode == 0
    assert "the container has no /dev/dxg" in process.stdout
    assert re.search(r"windows_build +unknown", process.stdout)
    assert "~/shaders" in process.stdout
    assert not re.search("zelda|fitz", process.stdout, re.IGNORECASE)


@pytest.mark.once
def test_host_name_is_removed(monkeypatch):
    monkeypatch.setattr(info.platform, "node", lambda: "desk-7")
    assert info.anonymous({"a": ["on desk-7, not desk-77"]}) == {"a": ["on HOST, not desk-77"]}


def test_preflight_runs_a_kernel_through_this_api(capsys):
    assert cli.main(["preflight"]) == 0
    api = "Direct3D 12" if os.path.exists("/dev/dxg") else "Vulkan"
    assert f"GPU:0: a kernel ran through {api}" in capsys.readouterr().out


def chatter_then(ending):
    print("a driver talks")
    yield 1
    if ending == "hang":
        time.sleep(600)
    raise ValueError("no good")


@pytest.mark.once
@pytest.mark.parametrize(
    ("ending", "message"),
    [("raise", "ValueError: no good"), pytest.param("hang", "not answer", marks=pytest.mark.full)],
)
def test_child_that_fails_keeps_its_earlier_items(ending, message):
    settings = {"PYTHONPATH": os.pathsep.join(sys.path)}
    items = child.stream(f"{__name__}:chatter_then", ending, seconds=20, settings=settings)
    assert next(items) == 1
    with pytest.raises(child.ChildError, match=message):
        next(items)


@pytest.mark.full
def test_selftest_passes(capsys):
    status = cli.main(["selftest"])
    output = capsys.readouterr().out
    assert status == 0, output
    assert re.search(r"20/20 +pass +GRU +error .* GPU .* ms +CPU .* ms", output)
    assert "Adapter 0" in output


@pytest.mark.once
def test_selftest_needs_a_gpu():
    process = simulate(["--without=dxg"], "-m", "tfdml", "selftest")
    assert process.returncode == 1
    assert "/dev/dxg is missing" in process.stdout


@pytest.mark.once
def test_selftest_judges_a_case(gpu):
    from tfdml.selftest import cases, runner

    right = cases.Case("right", lambda: lambda x: x * x, [np.arange(5000, dtype="float32")])
    assert runner.run_case(right, "dispatches").failure == ""

    for wrong_by in (1.001, np.nan):
        factors = iter([1.0, wrong_by])  # The CPU's, then the GPU's.

        def build(factors=factors):
            factor = next(factors)
            return lambda x: x * x * factor

        outcome = runner.run_case(dataclasses.replace(right, build=build), "dispatches")
        assert "differs from the CPU" in outcome.failure

    idle = dataclasses.replace(right, build=lambda: lambda x: x)
    assert "did not run" in runner.run_case(idle, "dispatches").failure


@pytest.mark.once
@pytest.mark.full
def test_selftest_covers_directml():
    process = simulate([], "-m", "tfdml", "selftest", TF_DIRECTML_PATH=STAND_IN_FOLDER)
    assert process.returncode == 0, process.stdout
    assert re.search(r"\nDirectML\n1/5 +pass +matrix product", process.stdout)


@pytest.mark.once
@pytest.mark.parametrize(("folder", "status"), [(STAND_IN_FOLDER, "pass"), ("/nowhere", "warn")])
def test_preflight_looks_for_directml(folder, status):
    ok, checks = preflight([], TF_DIRECTML_PATH=folder)
    assert ok
    assert checks["directml"]["status"] == status
    assert folder in checks["directml"]["detail"]
