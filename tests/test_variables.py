"""Variables behave as TensorFlow defines, eagerly and inside clusters."""

import concurrent.futures
import contextlib

import numpy as np
import pytest
import tensorflow as tf

pytestmark = pytest.mark.usefixtures("gpu")

both_modes = pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "function"])

# TensorFlow keeps int32 variables on the CPU.
NUMERIC_DTYPES = [
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
    *("int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64"),
]


def variable(value, **options):
    created = tf.Variable(value, **options)
    assert "GPU" in created.device
    return created


def values(*tensors):
    return [tensor.numpy().tolist() for tensor in tensors]


@both_modes
def test_reads_and_writes_keep_their_order(mode, on_gpu):
    v = variable([1.0, 2.0])

    @mode
    def step():
        first = v.read_value()
        v.assign_add([10.0, 10.0])
        second = v.read_value()
        v.assign(v * 2)
        third = v.read_value()
        v.assign_sub(first)
        return first, second, third

    with on_gpu():
        assert values(*step(), v) == [[1, 2], [11, 12], [22, 24], [21, 22]]
        assert values(*step(), v) == [[21, 22], [31, 32], [62, 64], [41, 42]]


@both_modes
def test_swap(mode, on_gpu):
    a, b = variable([1.0, 2.0]), variable([3.0, 4.0])

    @mode
    def swap_and_increment():
        old_a, old_b = a.read_value(), b.read_value()
        a.assign(old_b)
        b.assign(old_a)
        a.assign_add([1.0, 1.0])

    with on_gpu():
        swap_and_increment()
        assert values(a, b) == [[4, 5], [1, 2]]
        swap_and_increment()
        assert values(a, b) == [[2, 3], [4, 5]]


@both_modes
@pytest.mark.parametrize("rearrange", [tf.transpose, lambda x: x[::-1], lambda x: x @ x])
def test_update_that_reads_other_elements_than_it_writes(mode, rearrange, on_gpu):
    start = np.random.default_rng(0).integers(4, size=(70, 70)).astype("float32")
    with tf.device("/CPU:0"):
        expected = start + rearrange(tf.constant(start)).numpy()
    v = variable(start)
    with on_gpu():
        mode(lambda: v.assign_add(rearrange(v.read_value())))()
    np.testing.assert_array_equal(v.numpy(), expected)


@both_modes
def test_earlier_reads_survive_later_writes(mode, on_gpu):
    v = variable([0.0, 0.0])
    increment = mode(lambda: v.assign_add([1.0, 2.0]).read_value())
    with on_gpu():
        reads = [read for _ in range(3) for read in (v.read_value(), increment())]
    assert values(*reads) == [[0, 0], [1, 2], [1, 2], [2, 4], [2, 4], [3, 6]]


@both_modes
def test_variables_assigned_one_tensor_stay_apart(mode, on_gpu):
    shared = tf.constant([1.0, 2.0]) + 0
    a, b = variable(shared), variable([0.0, 0.0])
    b.assign(shared)
    with on_gpu():
        mode(lambda: a.assign_add(b))()
    assert values(a, b, shared) == [[2, 4], [1, 2], [1, 2]]


def test_same_variable_twice(on_gpu):
    @tf.function
    def step(first, second):
        tf.raw_ops.AssignAddVariableOp(resource=first, value=[1.0])
        read = tf.raw_ops.ReadVariableOp(resource=second, dtype=tf.float32)
        tf.raw_ops.AssignAddVariableOp(resource=second, value=[10.0])
        return read

    handle = tf.TensorSpec([], tf.resource)
    one_trace = step.get_concrete_function(handle, handle)
    a, b = variable([0.0]), variable([0.0])
    with on_gpu():
        one_trace(a.handle, b.handle)
        assert values(a, b) == [[1], [10]]
        # TensorFlow does not order the ops of two handles, but it loses neither update.
        assert values(one_trace(a.handle, a.handle)) in ([[1]], [[2]])
        assert values(a, b) == [[12], [10]]
        one_trace(b.handle, a.handle)
        assert values(a, b) == [[22], [11]]


def test_repeated_variable_before_another(on_gpu):
    @tf.function
    def add_one(*handles):
        for handle in handles:
            tf.raw_ops.AssignAddVariableOp(resource=handle, value=[1.0])

    one_trace = add_one.get_concrete_function(*[tf.TensorSpec([], tf.resource)] * 3)
    a, b = variable([0.0]), variable([0.0])
    with on_gpu():
        one_trace(a.handle, a.handle, b.handle)
        one_trace(b.handle, a.handle, a.handle)
    assert values(a, b) == [[4], [2]]


def test_one_trace_serves_other_variables(on_gpu):
    double = tf.function(lambda v: v.assign_add(v))
    variables = [variable([float(n)]) for n in range(1, 5)]
    with on_gpu():
        for v in variables * 2:
            double(v)
    assert values(*variables) == [[4], [8], [12], [16]]
    assert double.experimental_get_tracing_count() == 1


@both_modes
def test_threads_lose_no_update(mode, on_gpu):
    a, b = variable(np.zeros(300, "float32")), variable(np.zeros(300, "float32"))
    ones = tf.ones(300)
    # Opposite orders would deadlock locks that are taken in the order of use.
    steps = [
        mode(lambda: (a.assign_add(ones), b.assign_sub(ones))),
        mode(lambda: (b.assign_sub(ones), a.assign_add(ones))),
    ]

    def work(step):
        for _ in range(25):
            step()
            assert len(set(a.numpy())) == 1, "a read saw half an update"

    with on_gpu(), concurrent.futures.ThreadPoolExecutor(4) as threads:
        list(threads.map(work, steps * 2))
    assert values(a, b) == [[100] * 300, [-100] * 300]


@both_modes
def test_uninitialised_variable_raises_and_can_then_be_used(mode, on_gpu):
    def add_one(handle):
        tf.raw_ops.AssignAddVariableOp(resource=handle, value=[1.0])

    with tf.device("/GPU:0"):
        handle = tf.raw_ops.VarHandleOp(
            dtype=tf.float32, shape=[1], shared_name=f"empty_{mode.__name__.strip('<>')}"
        )
        # TensorFlow's C API sets this error itself, where its CPU kernel says NotFound.
        with pytest.raises(tf.errors.InternalError, match="Invalid variable reference"):
            mode(add_one)(handle)
    with on_gpu():
        tf.raw_ops.AssignVariableOp(resource=handle, value=[2.0])
        mode(add_one)(handle)
        assert values(tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32)) == [[3]]


def test_variable_created_inside_a_function(on_gpu):
    created = []

    @tf.function
    def accumulate(x):
        if not created:
            created.append(tf.Variable(x * 10))
        return created[0].assign_add(x)

    x = tf.constant([1.0, 2.0])
    with on_gpu():
        assert values(accumulate(x), accumulate(x)) == [[11, 22], [12, 24]]


@both_modes
def test_assign_may_change_the_shape(mode, on_gpu):
    v = variable([1.0], shape=tf.TensorShape(None))

    @mode
    def grow():
        v.assign(tf.concat([v, v + 1], axis=0))
        v.assign_add(tf.ones_like(v))

    with on_gpu():
        grow()
        assert values(v) == [[2, 3]]
        grow()
        assert values(v) == [[3, 4, 4, 5]]


@both_modes
def test_update_of_another_shape_raises_and_changes_nothing(mode):
    v = variable([1.0, 2.0], shape=tf.TensorShape(None))
    with pytest.raises(tf.errors.InvalidArgumentError):
        mode(v.assign_add)(tf.ones(3))
    assert values(v) == [[1, 2]]


@both_modes
def test_sparse_and_dense_access_mix(mode, on_gpu):
    v = variable([[1.0], [2.0], [3.0]])
    before = v.read_value()

    @mode
    def step():
        v.scatter_sub(tf.IndexedSlices(tf.constant([[1.0], [2.0]]), tf.constant([2, 2])))
        gathered = v.sparse_read([2, 0])
        v.assign(v * 2)
        return gathered

    with on_gpu():
        assert values(step(), step()) == [[[0], [1]], [[-3], [2]]]
    assert values(v, before) == [[[4], [8], [-6]], [[1], [2], [3]]]


@both_modes
@pytest.mark.parametrize("dtype", NUMERIC_DTYPES)
def test_assign_add_and_sub_in_every_dtype(mode, dtype, gpu_work):
    dtype = tf.as_dtype(dtype)
    if tf.__version__.startswith("2.10.") and dtype.is_integer and dtype != tf.int64:
        pytest.skip("TensorFlow 2.10 keeps most integer variables on the CPU")
    # Values that float32 or a narrower integer could not hold.
    step = {tf.float64: 1 + 2**-40, tf.complex64: 1 + 2j, tf.complex128: 1 + 2**-40 * 1j}.get(
        dtype, dtype.max // 16 if dtype.is_integer else 1
    )
    first, second, third = (
        np.array([n * step for n in multiples], dtype.as_numpy_dtype)
        for multiples in ([5, 6, 7], [4, 5, 6], [1, 3, 2])
    )
    v = variable(np.zeros_like(first))

    @mode
    def update(first, second, third):
        v.assign(first)
        v.assign_add(second)
        v.assign_sub(third)

    # The CPU's kernel adds these, as shaders have no such arithmetic.
    on_host = dtype == tf.float64 or dtype.is_complex
    with contextlib.nullcontext() if on_host else gpu_work():
        update(*map(tf.constant, (first, second, third)))
    assert v.numpy().tolist() == (first + second - third).tolist()


@both_modes
def test_bool_variable(mode, on_gpu):
    v = variable([True, False, True])
    with on_gpu():
        mode(lambda: v.assign(tf.logical_not(v)))()
    assert values(v) == [[False, True, False]]


def test_cpu_variable_in_a_gpu_function(gpu_work):
    with tf.device("/CPU:0"):
        count = tf.Variable(0)
    total = variable(0.0)

    @tf.function
    def step():
        total.assign_add(tf.cast(count.assign_add(1), tf.float32))

    with gpu_work():
        for _ in range(3):
            step()
    assert values(count, total) == [3, 6]


def test_scatters_see_the_old_rows_and_share_updates(on_gpu):
    start = np.arange(12, dtype="float32").reshape(4, 3)

    def run():
        a, b, c = (tf.Variable(start * scale) for scale in (1, 2, 3))

        @tf.function
        def update(rows):
            before = a + 1
            change = tf.IndexedSlices(tf.gather(a, rows[::-1]), rows)
            c.assign_add(a)
            a.scatter_add(change)
            b.scatter_add(change)
            return before, a * 2

        return [*update(tf.constant([0, 3, 3, 1], tf.int64)), a, b, c]

    with tf.device("/CPU:0"):
        expected = values(*run())
    with on_gpu():
        assert values(*run()) == expected
