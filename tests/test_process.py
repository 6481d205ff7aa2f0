"""Loading and unloading the plugin. run_python asserts exit status 0."""

import signal
import subprocess
import sys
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
    print(tfdml.stats()["shader_compiles"])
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
        import sys, tfdml, tfdml.cli, tfdml.loader
        tfdml.loader.activate()
        assert tfdml.adapters() and tfdml.stats()["dispatches"] == 0
        assert "tensorflow" not in sys.modules and "keras" not in sys.modules
        """
    )


@pytest.mark.once
@pytest.mark.full
def test_second_process_finds_its_shaders_on_disk(gpu, run_python, tmp_path):
    first, second = (run_python(COMPUTE_ON_GPU, TFDML_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert int(first.stdout) > 0
    assert int(second.stdout) == 0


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


def test_exit_with_work_in_flight(gpu, run_python):
    run_python(
        """
        import tensorflow as tf, tfdml
        v = tf.Variable(tf.ones((256, 256)))
        step = tf.function(lambda: v.assign(tf.tanh(v @ v)))
        unread = [step() for _ in range(20)]
        assert tfdml.stats()["dispatches"] >= 20
        """
    )


@pytest.mark.once
@pytest.mark.full
def test_ctrl_c_stops_fit(gpu):
    script = """if True:
        import keras, numpy as np, signal, tfdml
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = keras.Sequential([keras.Input((512,)), keras.layers.Dense(512)])
        model.compile("sgd", "mse")
        x = np.zeros((4096, 512), "float32")
        model.fit(x[:256], x[:256], batch_size=256, verbose=0)
        try:
            model.fit(x, x, batch_size=256, epochs=10**6, verbose=2)
        except KeyboardInterrupt:
            assert tfdml.stats()["dispatches"] > 0
            print("interrupted")
    """
    command = [sys.executable, "-u", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("Epoch 2/") for line in process.stdout)
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=120)
        finally:
            process.kill()
    assert output.endswith("interrupted\n")
    assert process.returncode == 0
