"""Threads share a device. A forked child cannot, and is told so."""

import concurrent.futures
import os
import signal
import threading
import traceback

import numpy as np
import pytest
import tensorflow as tf

import tfdml
from support.gpu import on_gpu
from support.isolation import isolated, plugin_lines

THREADS = 8


def test_eight_threads_share_a_device(gpu_work):
    total = tf.Variable(0.0)
    start = threading.Barrier(THREADS)

    @tf.function(input_signature=[tf.TensorSpec([None, 8])])
    def shared_step(x):
        total.assign_add(1.0)
        for _ in range(10):  # Enough dispatches to be replayed.
            x = x @ tf.eye(8) + 1
        return x

    def work(thread):
        own = tf.Variable(np.full(3, thread, "float32"))
        start.wait()
        for step in range(30):
            # Some shapes are new to all threads at once, and some tensors need a new heap.
            rows = 20000 * (thread + 1) if step == 15 else 1 + step % 5
            x = np.full((rows, 8), 100 * thread + step, "float32")
            np.testing.assert_array_equal(shared_step(x), x + 10)
            np.testing.assert_array_equal(own.assign_add(tf.ones(3) * 2), thread + 2 * step + 2)

    with gpu_work() as counts, concurrent.futures.ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))
    assert total.numpy() == THREADS * 30
    assert counts["replays"] > 0


def run_in_fork(action):
    child = os.fork()
    if child == 0:
        signal.alarm(120)
        try:
            action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


@isolated
def test_a_child_of_a_process_that_uses_the_gpu():
    with on_gpu():
        kept = [tf.constant([1.0, 2.0]) * 3]
        unsent = tf.constant([5.0, 6.0]) * 3

    def leave_the_gpu_alone():
        kept.clear()
        with tf.device("/CPU:0"):
            assert (tf.constant(2.0) * 3).numpy() == 6

    def use_the_gpu():
        for use in (kept[0].numpy, lambda: kept[0] * kept[0], lambda: tf.constant([7.0, 8.0]) * 3):
            with pytest.raises(tf.errors.FailedPreconditionError, match="spawn"):
                use()

    run_in_fork(leave_the_gpu_alone)
    run_in_fork(use_the_gpu)
    with on_gpu():
        assert (kept[0] + unsent).numpy().tolist() == [18, 24]


@isolated
def test_a_child_of_a_process_that_has_only_listed_the_gpu_gets_the_cpu():
    assert tf.config.list_physical_devices("GPU")

    def compute():
        assert (tf.constant(2.0) * 3).numpy() == 6
        assert tfdml.stats()["clusters_run"] == 0

    run_in_fork(compute)
    (line,) = plugin_lines()
    assert "spawn" in line
    with on_gpu():
        assert (tf.constant(2.0) * 3).numpy() == 6
