"""Each way to install gives a working GPU in a new environment, outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = [pytest.mark.full, pytest.mark.once]

ROOT = Path(__file__).parents[1]

# TensorFlow comes first and alone: the GPU must appear without any other import.
MULTIPLY_ON_GPU = """
import tensorflow as tf

assert tf.config.list_physical_devices("GPU")
tf.config.set_soft_device_placement(False)
with tf.device("/GPU:0"):
    product = tf.matmul([[1.0, 2.0]], [[3.0], [4.0]])
assert product.numpy().item() == 11.0

import importlib.metadata, sys, tfdml

assert tfdml.__file__.startswith(sys.prefix)
assert tfdml.stats()["dispatches"] > 0
files = [path.name for path in importlib.metadata.files("tensorflow-directml-wsl")]
assert {"LICENSE", "DirectXShaderCompiler.txt", "dxc-origin.txt"} <= set(files)
print(tfdml.adapters()[0].api)
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    process = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout.strip()


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def git_url(_folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_pip_install_gives_a_working_gpu(source, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    scripts = tmp_path / "venv/bin"
    run(scripts / "pip", "install", source(tmp_path), cwd=tmp_path)

    assert run(scripts / "tfdml", "--version", cwd=tmp_path).startswith("tfdml ")
    multiply = [scripts / "python", "-c", MULTIPLY_ON_GPU]
    native_api = "d3d12" if Path("/dev/dxg").exists() else "vulkan"
    assert run(*multiply, cwd=tmp_path) == native_api
    assert run(ROOT / "ci/wsl-sim", *multiply, cwd=tmp_path) == "d3d12"
