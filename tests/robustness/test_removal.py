"""A removed device raises an error with the reason, and never gives a stale number."""

import concurrent.futures

import numpy as np
import pytest
import tensorflow as tf

from support import faults, simulation
from support.gpu import gpu_work, on_gpu
from support.isolation import isolated, plugin_lines

pytestmark = pytest.mark.once

REASONS = {
    "hung": r"device hung \(0x887a0006\).*smaller batch.*checkpoint",
    "reset": r"device reset \(0x887a0007\).*update the driver.*checkpoint",
    "removed": r"device removed \(0x887a0005\).*update the driver.*checkpoint",
}


def raises_removal(effect="hung"):
    return pytest.raises(tf.errors.InternalError, match=REASONS[effect])


def make_counter():
    """Returns a variable, and a step that adds one to it in enough dispatches to be replayed."""
    count = tf.Variable(tf.zeros([8, 8]))

    @tf.function
    def step(identity):
        value = count
        for _ in range(10):
            value = value @ identity
        return count.assign(value + 1)

    return count, lambda: step(tf.constant(np.eye(8, dtype="float32")))


@pytest.mark.parametrize(
    ("effect", "point", "skip"),
    [
        ("hung", "record", 0),
        ("reset", "record", 15),
        ("hung", "copy", 4),
        ("removed", "copy", 5),
        ("hung", "close", 1),
        ("hung", "submit", 0),
        ("reset", "submit", 7),
        ("hung", "wait", 0),
        ("hung", "list", 0),
        ("removed", "allocate", 0),
        ("hung", "pipeline", 0),
    ],
)
@isolated
def test_every_number_is_right_until_the_error(effect, point, skip):
    with gpu_work():
        count, step = make_counter()
        assert count.numpy().sum() == 0
    faults.inject(f"{effect}:{point}:{skip}")
    with raises_removal(effect):
        for expected in range(1, 20):
            assert (step().numpy() == expected).all()
    assert faults.pending() == 0

    for later_use in (count.numpy, step, lambda: tf.ones([3000, 3000]) * 2):
        with raises_removal(effect):
            later_use().numpy()
    assert len(plugin_lines()) == 1
    with tf.device("/CPU:0"):
        assert (tf.constant(2.0) * 3).numpy() == 6


@isolated
def test_removal_wakes_every_waiter():
    with on_gpu():
        tensors = [tf.fill([4], float(index)) * 2 for index in range(4)]
    faults.inject("stall:now")
    with concurrent.futures.ThreadPoolExecutor(5) as pool:
        waiters = [pool.submit(tensor.numpy) for tensor in tensors]
        waiters.append(pool.submit(tf.test.experimental.sync_devices))
        assert not concurrent.futures.wait(waiters, timeout=0.5).done
        faults.inject("hung:now")
        for waiter in waiters:
            with raises_removal():
                waiter.result()


@isolated
def test_a_wait_that_fails_on_a_healthy_device_is_retried():
    _, step = make_counter()
    faults.inject("fail:wait:0:3")
    with gpu_work():
        assert [step().numpy()[0, 0] for _ in range(4)] == [1, 2, 3, 4]
    assert faults.pending() == 0
    assert not plugin_lines()


@pytest.mark.full
def test_a_process_whose_device_was_removed_exits_cleanly():
    script = """
        import tensorflow as tf
        try:
            for _ in range(10):
                (tf.constant([1.0, 2.0]) * 3).numpy()
        except tf.errors.InternalError as error:
            print(error)
    """
    process = simulation.run_script(["--fault", "reset:submit:3"], script)
    assert "device reset" in process.stdout
