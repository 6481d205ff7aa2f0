"""Proof that work ran on the GPU."""

import contextlib

import tensorflow as tf

import tfdml


@contextlib.contextmanager
def counted():
    """Yields a dict that, once the block ends, holds how far each of tfdml.stats() rose in it."""
    before = tfdml.stats()
    work = {}
    yield work
    work.update({name: total - before[name] for name, total in tfdml.stats().items()})


@contextlib.contextmanager
def gpu_work(*, dispatches=True):
    """Like counted, but fails unless the block ran a cluster and, by default, a shader.

    Views, empty results and shape arithmetic need no shader: pass dispatches=False for them.
    """
    with counted() as work:
        yield work
    assert work["clusters_run"] > 0, "the plugin ran nothing"
    if dispatches:
        assert work["dispatches"] > 0, "the plugin ran no shader"


@contextlib.contextmanager
def strict_placement():
    """Makes an op without a kernel for its device an error instead of a move to the CPU."""
    was_soft = tf.config.get_soft_device_placement()
    tf.config.set_soft_device_placement(False)
    try:
        yield
    finally:
        tf.config.set_soft_device_placement(was_soft)


@contextlib.contextmanager
def on_gpu(*, dispatches=True):
    with gpu_work(dispatches=dispatches) as work, strict_placement(), tf.device("/GPU:0"):
        yield work
