"""A simulated machine with several adapters."""

import pytest

from support.simulation import run_script

pytestmark = pytest.mark.once

# The simulated DXCore lists them the other way round until it is asked to sort.
TWO = [
    "--adapter=name=Fast",
    "--adapter=name=Slow,vendor=intel,driver=31.0.101.2111,kind=integrated",
]

COPY_BETWEEN_GPUS = """
    import numpy as np, tensorflow as tf, tfdml
    tf.config.set_soft_device_placement(False)
    for device in tf.config.list_physical_devices("GPU"):
        print(tf.config.experimental.get_device_details(device)["device_name"])

    def there_and_back(x):
        with tf.device("/GPU:0"):
            first = x * 2
        with tf.device("/GPU:1"):
            second = first + 1
        with tf.device("/GPU:0"):
            return second, second * first

    x = np.arange(1001, dtype="float32")
    for function in (there_and_back, tf.function(there_and_back)):
        before = tfdml.stats()["dispatches"]
        second, third = function(tf.constant(x))
        if function is there_and_back:  # A graph returns its results on the default device.
            assert second.device.endswith("GPU:1") and third.device.endswith("GPU:0")
        np.testing.assert_array_equal(second, 2 * x + 1)
        np.testing.assert_array_equal(third, (2 * x + 1) * 2 * x)
        assert tfdml.stats()["dispatches"] - before >= 3
"""


@pytest.mark.parametrize(
    ("visible", "names"),
    [("", "Fast\nSlow\n"), pytest.param("1,0", "Slow\nFast\n", marks=pytest.mark.full)],
)
def test_tensors_copy_between_gpus(visible, names):
    assert run_script(TWO, COPY_BETWEEN_GPUS, DML_VISIBLE_DEVICES=visible).stdout == names


def gpu_numbers(machine, visible=""):
    script = "import tfdml; print(*(adapter.gpu_number for adapter in tfdml.adapters()))"
    return run_script(machine, script, DML_VISIBLE_DEVICES=visible).stdout.strip()


@pytest.mark.parametrize(
    ("visible", "numbers"), [("1,0", "1 0"), ("1", "None 0"), ("0,-1,1", "0 None")]
)
def test_visible_devices_selects_and_orders(visible, numbers):
    assert gpu_numbers(TWO, visible) == numbers


def test_rejected_adapter_leaves_the_next():
    assert gpu_numbers(["--adapter=defect=no-int64", TWO[1]]) == "None 0"


def test_hiding_an_adapter_keeps_its_driver_out():
    assert gpu_numbers(["--adapter=defect=crash", TWO[1]], visible="1") == "None 0"
