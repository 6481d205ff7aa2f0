"""The plugin steps aside for whatever else supplies TensorFlow's GPU."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

import tfdml
from support.simulation import plugin_lines, preflight, run_script

pytestmark = pytest.mark.once

CORE = Path(tfdml.__file__).parents[1] / "tensorflow-plugins/libtfdml.so"


def imitate_cuda_build(site):
    """Links to all of the installed TensorFlow but the file that names its build."""
    source = Path(importlib.util.find_spec("tensorflow").origin).parent.parent
    for name in ("tensorflow", "python", "platform"):
        source, site = source / name, site / name
        site.mkdir()
        for entry in source.iterdir():
            if entry.name not in ("python", "platform", "build_info.py", "__pycache__"):
                (site / entry.name).symlink_to(entry)
    text = (source / "build_info.py").read_text()
    (site / "build_info.py").write_text(text.replace("cuda_build', False", "cuda_build', True"))


def add_plugin(name):
    def add(site):
        (site / "tensorflow-plugins").mkdir()
        shutil.copy(CORE, site / "tensorflow-plugins" / name)

    return add


RIVALS = {
    "CUDA": (imitate_cuda_build, "CUDA build", "pip uninstall -y tensorflow"),
    "Microsoft": (add_plugin("libtfdml_plugin.so"), "Microsoft's", "tensorflow-directml-plugin"),
    "unknown": (add_plugin("libother.so"), "libother.so", "pip uninstall"),
}


@pytest.fixture
def beside(tmp_path):
    """Installs something in a second site-packages, and returns the environment that sees it."""

    def install(add):
        site = tmp_path / "site-packages"
        site.mkdir()
        add(site)
        folders = filter(None, [str(site), os.environ.get("PYTHONPATH")])
        return {"PYTHONPATH": os.pathsep.join(folders)}

    return install


@pytest.mark.parametrize("name", RIVALS)
def test_command_names_the_rival(name, beside):
    add, cause, fix = RIVALS[name]
    ok, checks = preflight([], **beside(add))
    assert not ok
    assert cause in checks["tensorflow"]["detail"]
    assert fix in checks["tensorflow"]["fix"]


@pytest.mark.parametrize(
    "name", ["Microsoft", *(pytest.param(n, marks=pytest.mark.full) for n in ("CUDA", "unknown"))]
)
def test_import_leaves_the_gpu_type_to_the_rival(name, beside):
    add, cause, _ = RIVALS[name]
    script = """
        import tensorflow as tf
        from tensorflow.python.framework import kernels
        assert not tf.config.list_physical_devices("GPU")
        matmul = kernels.get_registered_kernels_for_op("MatMul").kernel
        assert "GPU" not in {kernel.device_type for kernel in matmul}
        assert tf.constant(2.0) * 3 == 6
    """
    lines = plugin_lines(run_script([], script, **beside(add)))
    assert lines
    assert all(cause in line for line in lines)


def test_second_copy_is_a_warning(beside):
    ok, checks = preflight([], **beside(add_plugin(CORE.name)))
    assert ok
    assert checks["tensorflow"]["status"] == "warn"
    assert "several copies" in checks["tensorflow"]["detail"]


def test_plugin_without_a_device_is_no_rival(beside):
    def add(site):
        (site / "tensorflow-plugins").mkdir()
        shutil.copy(tfdml._native.__file__, site / "tensorflow-plugins/libkernels.so")

    assert preflight([], **beside(add))[1]["tensorflow"]["status"] == "pass"
