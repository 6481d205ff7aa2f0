"""The tfdml command."""

import os
import subprocess
import sys

import numpy as np
import pytest

import tfdml
from tfdml import cli
from tfdml.core import API_TITLES
from tfdml.demo import training

pytestmark = pytest.mark.once


def demo(environment):
    command = [sys.executable, "-m", "tfdml", "demo"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"tfdml {tfdml.__version__}\n"


def test_command_is_required(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main([])
    assert "COMMAND" in capsys.readouterr().err


def test_demo_needs_no_setting(gpu):
    process = demo({k: v for k, v in os.environ.items() if k != "TFDML_ALLOW_SOFTWARE"})
    assert process.returncode == 0, process.stdout + process.stderr
    assert f"Adapter: {gpu.name}\nAPI: {API_TITLES[gpu.api]}\n" in process.stdout
    assert ("software adapter" in process.stdout) == gpu.software
    assert process.stdout.count("Loss on the CPU") == 2


def test_demo_fails_without_a_gpu():
    process = demo({**os.environ, "DML_VISIBLE_DEVICES": "-1"})
    assert process.returncode == 1
    assert "offers no usable GPU" in process.stderr


@pytest.mark.parametrize(
    ("losses", "dispatches", "failure"),
    [
        ([2.0, 1.0], 0, "did not train on the GPU"),
        ([2.0, 1.1], 1000, "disagrees with the CPU"),
        ([2.0, float("nan")], 1000, "disagrees with the CPU"),
        ([2.0, 2.0], 1000, "did not learn"),
    ],
)
def test_demo_fails_on_a_bad_run(losses, dispatches, failure, gpu, monkeypatch, capsys):
    def train(build, data, verbose):
        return (np.array(losses), dispatches) if verbose else (np.array([2.0, 1.0]), 0)

    monkeypatch.setattr(training, "_train", train)
    assert cli.main(["demo"]) == 1
    assert f"ConvNet {failure}" in capsys.readouterr().err
