"""Long runs need no more memory than short ones, and a graph costs in proportion to its size."""

import ctypes
import gc
import resource
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tensorflow as tf

from support import dense, faults
from support.gpu import gpu_work
from support.isolation import isolated

pytestmark = pytest.mark.full

MIB = 1 << 20


class MallocInfo(ctypes.Structure):
    """The ten numbers of glibc's mallinfo2."""

    _fields_ = (("numbers", ctypes.c_size_t * 10),)


def host_bytes():
    """What malloc has handed out, which unlike the resident size ignores fragmentation."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    numbers = mallinfo().numbers
    mapped, in_use = numbers[4], numbers[7]
    return mapped + in_use


def device_bytes():
    """Tensors, and in the simulation every buffer of the device too."""
    tensors = tf.config.experimental.get_memory_info("GPU:0")["current"]
    return tensors + (faults.resident_bytes() if faults.is_simulated() else 0)


def assert_flat(step, count, settled_after):
    for index in range(settled_after):
        step(index)
    before = np.array([host_bytes(), device_bytes()])
    for index in range(settled_after, count):
        step(index)
    host, device = np.array([host_bytes(), device_bytes()]) - before
    print(f"steps {settled_after} to {count}: {host} bytes more on the host, {device} on the GPU")
    assert host < MIB
    assert device < MIB // 4


@isolated
def test_memory_is_flat_over_twenty_thousand_steps():
    model = dense.model()
    x, y = dense.data(dense.BATCH_SIZE)
    with gpu_work():
        assert_flat(lambda _: model.train_on_batch(x, y), 20_000, settled_after=1000)


@pytest.mark.parametrize("runs_per_shape", [1, 3])
@isolated
def test_memory_is_flat_over_two_thousand_shapes(runs_per_shape):
    kernels = [tf.Variable(tf.eye(4)) for _ in range(3)]

    @tf.function(input_signature=[tf.TensorSpec([None, 4])])
    def train(x):
        with tf.GradientTape() as tape:
            for kernel in kernels:
                x = tf.tanh(x @ kernel)
            loss = tf.reduce_mean(x * x)
        for kernel, gradient in zip(kernels, tape.gradient(loss, kernels)):
            kernel.assign_sub(gradient * 0.001)
        return loss

    # The first steps must meet every kind of shader, and the shortest lengths have their own.
    scrambled = [1 + index * 1009 % 2000 for index in range(2000)]
    lengths = sorted(scrambled, key=lambda length: length > 16)

    def step(index):
        x = np.ones((lengths[index], 4), "float32")
        for _ in range(runs_per_shape):
            train(x).numpy()

    with gpu_work() as work:
        assert_flat(step, 2000, settled_after=500)
    assert work["plans_built"] >= 2000


@isolated
def test_memory_is_flat_over_eager_ops_of_new_shapes():
    def step(index):
        x = tf.constant(np.ones(1 + index * 1009 % 4000, "float32"))
        (x * x).numpy()

    with gpu_work():
        assert_flat(step, 4000, settled_after=1500)


def long_chain(x, nodes):
    for _ in range(nodes // 2):
        x = tf.tanh(x + x)
    return x


def deep_network(x, nodes):
    """With its gradient, which keeps every activation alive."""
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = x
        for _ in range(nodes // 5):
            y = tf.tanh(y @ x)
    return tape.gradient(y, x)


def many_branches(x, nodes):
    branches = [tf.reduce_sum(x * float(index)) for index in range(nodes // 5)]
    while len(branches) > 1:
        branches = [tf.add_n(branches[at : at + 2]) for at in range(0, len(branches), 2)]
    return branches[0]


def shape_arithmetic(x, nodes):
    shape = tf.shape(x)
    for _ in range(nodes // 4):
        x = tf.raw_ops.Reshape(tensor=tf.tanh(x), shape=tf.reverse(shape, [0]))
    return x


class Cost(NamedTuple):
    first_run_seconds: float  # Mostly TensorFlow's own graph passes.
    added_peak_bytes: int
    new_shape_seconds: float  # The plugin alone: lowering, planning, shader text and recording.


def processor_seconds(function, x):
    start = time.process_time()
    with gpu_work() as work:
        function(x).numpy()
    assert work["clusters_run"] == work["plans_built"] == 1
    return time.process_time() - start


def cost_of(build, nodes):
    first, *others = (tf.eye(size) for size in (8, 12, 16, 20))
    traced = tf.function(lambda x: build(x, nodes), autograph=False)
    function = traced.get_concrete_function(tf.TensorSpec([None, None]))
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    seconds = processor_seconds(function, first)
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - resident
    own_seconds = min(processor_seconds(function, x) for x in others)
    cost = Cost(seconds, added, own_seconds)
    print(f"{len(function.graph.get_operations())} nodes: {cost}")
    return cost


@pytest.mark.parametrize("build", [long_chain, deep_network, many_branches, shape_arithmetic])
@isolated
def test_compiling_costs_in_proportion_to_the_graph(build):
    cost_of(build, 1000)  # Compiles the shaders.
    small, large = (cost_of(build, nodes) for nodes in (10_000, 100_000))
    growth = Cost(*np.divide(large, small))
    print(growth)
    # Quadratic growth would give 100. Processor caches make linear work give more than 10.
    assert growth.new_shape_seconds < 20
    assert growth.added_peak_bytes < 15
    assert growth.first_run_seconds < 30
