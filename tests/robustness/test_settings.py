"""A bad value in an environment variable gets one line that names it. A good run prints none."""

import os

import pytest
import tensorflow as tf

from support import faults
from support.gpu import gpu_work
from support.isolation import isolated, plugin_lines, printed

pytestmark = pytest.mark.once


def compute():
    assert (tf.ones([2, 2]) @ tf.ones([2, 2])).numpy().sum() == 8


@isolated
def test_a_good_start_prints_no_warning():
    with gpu_work():
        compute()
    assert not plugin_lines()
    assert not [line for line in printed().splitlines() if line.startswith(("W0000", "E0000"))]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DML_VISIBLE_DEVICES", "gpu0"),
        ("DML_VISIBLE_DEVICES", "7"),
        ("TFDML_ALLOW_SOFTWARE", "yes"),
        ("TFDML_BACKEND", "cuda"),
    ],
)
@isolated
def test_a_bad_choice_of_adapter_leaves_the_cpu(name, value):
    os.environ[name] = value
    compute()
    assert not tf.config.list_physical_devices("GPU")
    (line,) = plugin_lines()
    assert name in line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TFDML_CACHE_DIR", "/dev/null/cache"),
        ("TFDML_CHECK_BOUNDS", "yes"),
        ("TFDML_DIRECTML", "maybe"),
        ("TFDML_MEMORY_LIMIT_MB", "4G"),
        ("TFDML_MEMORY_LIMIT_MB", "0"),
        ("TFDML_MEMORY_LIMIT_MB", "9" * 30),
        ("TF_DIRECTML_PATH", "/dev/null/folder"),
    ],
)
@isolated
def test_another_bad_value_leaves_the_gpu_working(name, value):
    if name == "TF_DIRECTML_PATH" and not faults.is_simulated():
        pytest.skip("only Direct3D 12 looks for DirectML")
    os.environ[name] = value
    with gpu_work():
        compute()
    (line,) = plugin_lines()
    assert name in line


@isolated
def test_an_unknown_log_topic_is_named_and_the_others_work():
    os.environ["TFDML_LOG"] = "verbose,shaders"
    compute()
    assert plugin_lines()[0].startswith('tfdml: TFDML_LOG lists "verbose"')
    assert "tfdml: compiling" in plugin_lines()
