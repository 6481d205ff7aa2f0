"""TensorFlow cannot move an op on a GPU variable, so each has a kernel for each type."""

import collections
import concurrent.futures
import re

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels, op_def_registry

from op_table import ROWS
from op_table.runner import CPU, GPU, Case, Eager, assert_same
from op_table.schema import Accuracy
from support.gpu import strict_placement

pytestmark = pytest.mark.usefixtures("gpu")

OTHER_RESOURCES = re.compile(
    "Accumulator|Barrier|BoostedTrees|Cache|Collective|Dataset|Iterator|Mutex|Queue|Reader|Rpc"
    "|SeedGenerator|Stack|StatsAggregator|Summary|Table|TensorArray|TensorForest|ImportEvent"
)
# These exist for XLA and for TensorFlow's own tests.
NOT_FOR_SCRIPTS = re.compile("Xla|TPU|^Resource(Create|Initialized|Using)Op$|RefCounting|Refs?In")
# Only graphs have references, and there TensorFlow puts an op's variables where the op can run.
MOVED_WITH_THEIR_VARIABLES = {"DebugGradientRefIdentity", "NegTrain", "RefSelect", "SdcaShrinkL1"}


def kernel_types():
    """By op and device type, the types that there are kernels for. None stands for all."""
    types = collections.defaultdict(lambda: collections.defaultdict(set))
    for kernel in kernels.get_all_registered_kernels().kernel:
        rules = {rule.name: rule.allowed_values.list.type for rule in kernel.constraint}
        allowed = rules.get("T") or rules.get("dtype") or [None]
        types[kernel.op][kernel.device_type.replace("DEFAULT", "GPU")].update(allowed)
    return types


@pytest.mark.once
def test_every_op_on_variables_has_a_kernel_for_every_type():
    types = kernel_types()
    numbers = {
        number
        for number in types["VarHandleOp"]["GPU"]
        if re.fullmatch(r"bool|(b?float|complex|u?int)(8|16|32|64|128)", tf.as_dtype(number).name)
    }
    checked, missing = set(), []
    for name, by_device in types.items():
        definition = op_def_registry.get(name)
        inputs = definition.input_arg if definition else []
        takes_reference = any(argument.is_ref for argument in inputs)
        if not takes_reference and not any(argument.type == tf.resource for argument in inputs):
            continue
        if OTHER_RESOURCES.search(name) or NOT_FOR_SCRIPTS.search(name):
            continue
        checked.add(name)
        wanted = numbers if None in by_device["CPU"] else numbers & by_device["CPU"]
        if takes_reference:
            wanted = wanted & types["VariableV2"]["GPU"]
        if None not in by_device["GPU"] and name not in MOVED_WITH_THEIR_VARIABLES:
            missing += [(name, tf.as_dtype(number).name) for number in wanted - by_device["GPU"]]
    assert {"Assign", "ResourceGather", "RngSkip", "SparseApplyFtrlV2"} <= checked
    assert not missing


@pytest.mark.once
@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, id=row.name)
        for row in ROWS
        if re.match("Resource|Assign", row.op) and "float32" in row.dtypes and not row.reference
    ],
)
def test_float64_gives_the_values_of_the_cpu(row):
    case = Case(row, row.samples[0], "float64")
    arrays = case.draw()
    with strict_placement():
        actual = Eager(case, case.apply, GPU)(arrays)
    assert_same(actual, Eager(case, case.apply, CPU)(arrays), Accuracy.EXACT, row.op)


@pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "function"])
@pytest.mark.parametrize("dtype", ["complex64", "complex128", "int64"])
def test_sparse_access_in_types_that_shaders_lack(dtype, mode):
    v = tf.Variable(np.array([[1], [2], [3]], dtype))
    assert "GPU" in v.device
    before = v.read_value()

    @mode
    def step(rows):
        v.scatter_mul(tf.IndexedSlices(np.array([[2], [4]], dtype), rows))
        v[0].assign(np.array([7], dtype))
        return v.sparse_read(rows), v.gather_nd([[0, 0]])

    gathered, first = step(tf.constant([2, 2]))
    assert (gathered.numpy().tolist(), first.numpy().tolist()) == ([[24], [24]], [7])
    assert (v.numpy().tolist(), before.numpy().tolist()) == ([[7], [2], [24]], [[1], [2], [3]])


def test_error_on_the_host_is_the_cpus_and_changes_nothing():
    v = tf.Variable([1.0, 2.0], dtype=tf.float64)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"not in \[0, 2\)"):
        v.scatter_add(tf.IndexedSlices(np.ones(2), tf.constant([0, 5])))
    assert v.numpy().tolist() == [1, 2]


def test_threads_that_share_a_host_kernel_keep_their_variables_apart():
    def count(step):
        v = tf.Variable(np.zeros(100))
        add = tf.function(lambda: v.assign_add(np.full(100, step)), autograph=False)
        for _ in range(20):
            add()
        return set(v.numpy())

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count, [1.0, 2.0, 3.0, 4.0])) == [{20}, {40}, {60}, {80}]


def test_generator_draws_what_has_no_lowering():
    def draws(device):
        with tf.device(device):
            generator = tf.random.Generator.from_seed(5)
            assert device[1:] in generator.state.device
            return [
                generator.binomial([4], 20.0, 0.3).numpy().tolist(),
                generator.normal([3], dtype=tf.float64).numpy().tolist(),
                generator.state.numpy().tolist(),
            ]

    assert draws(GPU) == draws(CPU)
