"""Loading and unloading the plugin. run_python asserts exit status 0."""

from pathlib import Path

import pytest

import tfdml
from tfdml.core import registered_ops

CORE = Path(tfdml._native.__file__).parent.parent / "tensorflow-plugins" / "libtfdml.so"

COMPUTE_ON_GPU = """
    import tensorflow as tf
    assert len(tf.config.list_physical_devices("GPU")) >= 1
    x = tf.constant([1.0, 2.0]) * 3
    assert x.numpy().tolist() == [3, 6] and "GPU" in x.device
    import tfdml
    assert tfdml.stats()["dispatches"] > 0
"""


@pytest.mark.once
def test_tensorflow_names_the_adapter_before_and_after_its_first_op(gpu, run_python):
    process = run_python(
        """
        import tensorflow as tf
        device = tf.config.list_physical_devices("GPU")[0]
        for _ in range(2):
            print(tf.config.experimental.get_device_details(device)["device_name"])
            tf.constant(1.0) * 2
        """
    )
    assert process.stdout.splitlines() == [gpu.name] * 2


@pytest.mark.once
def test_package_describes_the_core():
    project = Path(__file__).parent.parent / "pyproject.toml"
    assert f'version = "{tfdml.__version__}"' in project.read_text().splitlines()
    assert tfdml.stats().keys() == {
        *("dispatches", "submits", "shader_compiles", "clusters_run", "plans_built", "replays"),
        "directml_dispatches",
    }
    assert any(name == "MatMul" and "float32" in types["T"] for name, types in registered_ops())


@pytest.mark.once
def test_package_does_not_import_tensorflow(gpu, run_python):
    run_python(
        """
        import sys, tfdml
        assert tfdml.directml.status().mode == "auto"
        import tfdml.cli, tfdml.loader
        tfdml.loader.activate()
        assert tfdml.adapters() and tfdml.stats()["dispatches"] == 0
        assert "tensorflow" not in sys.modules and "keras" not in sys.modules
        """
    )


@pytest.mark.once
def test_plugin_loaded_twice(gpu, run_python):
    run_python(COMPUTE_ON_GPU, TF_PLUGGABLE_DEVICE_LIBRARY_PATH=str(CORE))


@pytest.mark.once
def test_hidden_gpus_leave_keras_as_it_was(run_python):
    run_python(
        """
        import keras, tensorflow as tf
        assert not tf.config.list_physical_devices("GPU")
        assert tf.constant(2.0) * 3 == 6
        assert not hasattr(keras.Model._make_function, "__wrapped__")
        """,
        DML_VISIBLE_DEVICES="-1",
    )
