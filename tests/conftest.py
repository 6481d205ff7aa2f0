"""Options, environment and fixtures that every suite shares."""

import concurrent.futures
import multiprocessing
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

# True in the simulated WSL and in a real one.
UNDER_WSL = Path("/dev/dxg").exists()

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked full")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: slow; runs only with --full")
    config.addinivalue_line("markers", "once: needs no second run on the other graphics API")

    # The core reads its settings when TensorFlow is imported, which collection does.
    shader_cache = tempfile.TemporaryDirectory(prefix="tfdml-shaders-")
    config.add_cleanup(shader_cache.cleanup)
    os.environ["TFDML_CACHE_DIR"] = shader_cache.name
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # The reference is TensorFlow's own CPU kernels. oneDNN's differ on NaN and in their errors.
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    if not UNDER_WSL:
        os.environ["TFDML_ALLOW_SOFTWARE"] = "1"


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full"):
        return
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
    items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def gpu():
    """The adapter behind /GPU:0. Its absence is a failure, never a skip."""
    import tensorflow as tf

    import tfdml

    adapters = tfdml.adapters()
    assert tf.config.list_physical_devices("GPU"), f"TensorFlow sees no GPU among {adapters}"
    adapter = next(adapter for adapter in adapters if adapter.gpu_number == 0)
    assert adapter.api == ("d3d12" if UNDER_WSL else "vulkan")
    return adapter


@pytest.fixture
def gpu_work(gpu):
    """`with gpu_work() as work:` fails unless the block gives the GPU work."""
    from support.gpu import gpu_work

    return gpu_work


@pytest.fixture
def on_gpu(gpu):
    """`with on_gpu() as work:` is gpu_work on /GPU:0 with soft placement off."""
    from support.gpu import on_gpu

    return on_gpu


@pytest.fixture(scope="session")
def without_gpu():
    """`without_gpu(function, *args)` calls a module's function in a process of plain TensorFlow."""
    with concurrent.futures.ProcessPoolExecutor(
        max_workers=1,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=os.putenv,
        initargs=("DML_VISIBLE_DEVICES", "-1"),
    ) as process:
        yield lambda *call, **keywords: process.submit(*call, **keywords).result()


@pytest.fixture
def train_like_cpu(gpu, without_gpu):
    """Trains a model here and in plain TensorFlow, and asserts that the two runs agree."""
    from support import training

    def check(build, data, *, without_gradient=None, on_cpu=None, **fit_options):
        actual = training.train(build, data, **fit_options)
        expected = without_gpu(training.train, build, data, **fit_options)
        training.assert_ran_on_gpu(actual, on_cpu)
        assert expected.dispatches == 0
        training.assert_follows(actual, expected, without_gradient)

    return check


@pytest.fixture
def run_python():
    """Runs a script in a new interpreter and expects status 0. Keywords set its environment."""

    def run(script, *arguments, **environment):
        process = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)],
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process

    return run
