"""The cross-compiled wheel and archive under Wine, with conda-forge's Python for Windows.

Wine's Direct3D 12 cannot run DXIL, so kernels run on its Vulkan.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import conda_forge
import windows
from build_cache import cached

pytestmark = pytest.mark.full

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
TENSORFLOW = ["tensorflow-cpu==2.22.1", "numpy<2.6"]
# No dialogs, and none of Wine 8's propsys and ucrtbase, which lack functions that Python calls.
OVERRIDES = "mscoree,mshtml,winedbg.exe,propsys=;ucrtbase=n,b"


def pip_install(folder, *arguments):
    options = ["--quiet", "--no-compile", "--platform=win_amd64", "--only-binary=:all:"]
    command = [sys.executable, "-m", "pip", "install", *options, "--target", folder, *arguments]
    subprocess.run(command, check=True)


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    run(sys.executable, ROOT / "wheels/windows.py", "--unoptimised", "--output", folder)
    (wheel,) = folder.glob("*-win_amd64.whl")
    pip_install(folder / "site-packages", "--no-deps", wheel)
    return folder


@pytest.fixture(scope="module")
def tensorflow_site():
    def fill(folder, _scratch):
        pip_install(folder / "site-packages", *TENSORFLOW)

    return cached("windows-tensorflow", (TENSORFLOW, sys.version_info[:2]), fill) / "site-packages"


@pytest.fixture(scope="module")
def wine(run, folder):
    """Runs a Windows program. Wine offers no graphics API without a display."""

    def wine(*command, **environment):
        session = 'wine "$@"; status=$?; wineserver --kill; exit $status'
        return run(
            *["xvfb-run", "--auto-servernum", "sh", "-c", session, "sh", *command],
            WINEPREFIX=folder / "wine",
            WINEDEBUG="-all",
            WINEDLLOVERRIDES=OVERRIDES,
            WINEPATH=windows.windows_python(),
            **environment,
        )

    return wine


@pytest.fixture(scope="module")
def python(wine, folder, tensorflow_site):
    def python(*arguments, **environment):
        path = f"Z:{folder}/site-packages;Z:{tensorflow_site}"
        program = windows.windows_python() / "python.exe"
        return wine(program, *arguments, PYTHONPATH=path, **environment)

    return python


def test_dxgi_lists_an_adapter_and_directml_is_refused(python):
    script = """
import json, tfdml, tfdml.directml
adapter = tfdml.adapters()[0]
problem = tfdml.directml.status().problem
print(json.dumps([adapter.api, adapter.name, adapter.memory_bytes, problem]))
"""
    api, name, memory_bytes, problem = json.loads(python("-c", script).stdout)
    assert api == "d3d12"
    assert name
    assert memory_bytes > 0
    assert "licence covers only Windows" in problem


def test_keras_trains_like_the_cpu(python):
    process = python(HERE / "train_on_windows.py", "vulkan", TFDML_BACKEND="vulkan")
    assert "losses:" in process.stdout


def test_the_forwarder_gives_a_plain_program_the_gpu(run, wine, folder, tensorflow_site):
    (archive,) = folder.glob("*.zip")
    shutil.unpack_archive(archive, folder)
    home = archive.with_suffix("")
    shutil.copy(home / "tfdml/forwarder/tensorflow.dll", home)
    # The library in TensorFlow's wheel exports the C API, so it can stand in for libtensorflow.
    real = tensorflow_site / "tensorflow/python/_pywrap_tensorflow_common.dll"
    (home / "tensorflow_real.dll").symlink_to(real)
    headers = conda_forge.environment("libtensorflow=2.19.1=cpu*") / "include"
    program = home / "infer.exe"
    inputs = [home / "examples/infer.c", home / "tensorflow.dll"]
    run("x86_64-w64-mingw32-gcc-posix", *inputs, "-idirafter", headers, "-o", program)
    run(sys.executable, home / "examples/make_models.py", folder, DML_VISIBLE_DEVICES=-1)

    command = [program, folder / "frozen.pb", "image", "Identity", 1, 28, 28, 1]
    on_gpu = wine(*command, TFDML_BACKEND="vulkan", TFDML_LOG="debug")
    on_cpu = wine(*command, DML_VISIBLE_DEVICES=-1, TFDML_LOG="debug")
    assert "dispatches" in on_gpu.stderr
    assert "dispatches" not in on_cpu.stderr
    actual, expected = (np.array(each.stdout.split(), dtype=float) for each in (on_gpu, on_cpu))
    assert actual.shape == (10,)
    np.testing.assert_allclose(actual, expected, rtol=1e-5)
