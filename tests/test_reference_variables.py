"""TensorFlow 1's reference variables live and train on the GPU."""

import numpy as np
import pytest
import tensorflow as tf

from op_table.reference_variables import TWINS
from op_table.runner import CPU, GPU, Case, assert_same, reference_for, rounded_like
from op_table.schema import Data
from support.gpu import counted

v1 = tf.compat.v1

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.fixture
def session():
    """An op without a GPU kernel is an error in it."""
    with tf.Graph().as_default(), v1.Session() as opened, tf.device(GPU):
        yield opened


def reference(value, **options):
    return v1.Variable(value, use_resource=False, **options)


def run_in_session(twin, case, arrays):
    """Gives the twin the case's arguments. Returns its result and its variables' new values."""
    feeds, variables = {}, []
    remaining = iter(arrays)

    def resolve(leaf):
        if not isinstance(leaf, Data):
            return leaf
        array = next(remaining)
        if leaf.variable:
            variables.append(reference(array))
            return variables[-1]
        placeholder = v1.placeholder(array.dtype)
        feeds[placeholder] = array
        return placeholder

    with tf.Graph().as_default(), v1.Session() as session, tf.device(GPU):
        arguments = tf.nest.map_structure(resolve, case.arguments)
        result = twin.op(**dict(zip(twin.arguments, arguments.values())))
        session.run(v1.variables_initializer(variables))
        return session.run(result, feeds), session.run(variables)


def table_cases():
    for row, origin in TWINS:
        for dtype in row.dtypes:
            for index, sample in enumerate(row.samples):
                leads = (dtype, index) == (row.dtypes[0], 0) and not row.rare
                marks = [] if leads else [pytest.mark.full]
                name = f"{row.name}-{dtype}-{index}"
                yield pytest.param(row, origin, sample, dtype, id=name, marks=marks)


@pytest.mark.parametrize(("row", "origin", "sample", "dtype"), list(table_cases()))
def test_op_does_what_its_resource_twin_does_on_the_cpu(row, origin, sample, dtype):
    case = Case(origin, sample, dtype)
    arrays = case.draw()
    with counted() as work:
        result, variables = run_in_session(Case(row, sample, dtype), case, arrays)
    expected = reference_for(case)(arrays)
    assert_same(variables, rounded_like(variables, expected), row.accuracy, row.op)
    assert any(result.tobytes() == variable.tobytes() for variable in variables)
    assert work["clusters_run"] > 0 or row.builtin


def test_read_sees_an_update_that_it_waits_for(session, gpu_work):
    v = reference([1.0, 2.0])
    before = v * 2
    with tf.control_dependencies([before]):
        update = v1.assign_add(v, [10.0, 10.0])
    with tf.control_dependencies([update]):
        after = v * 3
    session.run(v.initializer)
    with gpu_work():
        assert session.run(before + after + 0).tolist() == [35, 40]


def test_uninitialised_variable_raises(session):
    v = reference([1.0, 2.0])
    assert not session.run(v1.is_variable_initialized(v))
    for fetch in (v * 2, v1.assign_add(v, [1.0, 1.0]), v1.scatter_add(v, [0], [1.0])):
        with pytest.raises(tf.errors.FailedPreconditionError, match="uninitialized"):
            session.run(fetch)
    session.run(v.initializer)
    assert session.run(v1.is_variable_initialized(v))


def test_assign_checks_the_shape_unless_told_not_to(session):
    v = reference([1.0, 2.0])
    value = v1.placeholder(tf.float32)
    session.run(v.initializer)
    with pytest.raises(tf.errors.InvalidArgumentError, match="shapes of both tensors"):
        session.run(v1.assign(v, value), {value: [3, 4, 5]})
    session.run(v1.assign(v, value, validate_shape=False), {value: [3, 4, 5]})
    assert session.run(v).tolist() == [3, 4, 5]


@pytest.mark.parametrize("dtype", ["float64", "complex64", "complex128"])
def test_wide_types_go_through_the_host(dtype, session):
    v = reference(np.array([1, 2, 3], dtype))
    session.run(v.initializer)
    session.run(v1.assign_add(v, np.array([2**-20, 0, 0], dtype)))
    assert session.run(v1.scatter_sub(v, [2, 2], np.ones(2, dtype))).tolist() == [1 + 2**-20, 2, 1]


def test_count_up_to(session):
    v = reference(np.int64(0))
    step = v1.count_up_to(v, 2)
    session.run(v.initializer)
    assert [session.run(step), session.run(step)] == [0, 1]
    with pytest.raises(tf.errors.OutOfRangeError):
        session.run(step)


def train_classifier(optimizer, device, folder):
    """An embedding, a loop and a dense layer. Returns the losses, and the weights as restored."""
    random = np.random.default_rng(0)
    tokens, labels = random.integers(7, size=(8, 3)), random.integers(2, size=8)
    config = v1.ConfigProto(allow_soft_placement=True)
    with tf.Graph().as_default(), v1.Session(config=config) as session, tf.device(device):
        weights = [reference(random.normal(size=(n, m)).astype("f")) for n, m in [(7, 4), (4, 2)]]
        fed = v1.placeholder(tf.int64, [None, 3])
        steps = tf.nn.embedding_lookup(weights[0], tf.transpose(fed))
        logits = tf.scan(lambda state, step: tf.tanh(state + step), steps)[-1] @ weights[1]
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        v1.get_variable_scope().set_use_resource(False)
        step = optimizer().minimize(loss, v1.train.get_or_create_global_step())
        saver = v1.train.Saver()

        session.run(v1.global_variables_initializer())
        losses = []
        for _ in range(3):
            losses.append(session.run(loss, {fed: tokens}))
            session.run(step, {fed: tokens})
        checkpoint = saver.save(session, str(folder / "model"))
        session.run(v1.global_variables_initializer())
        saver.restore(session, checkpoint)

        metadata = v1.RunMetadata()
        options = v1.RunOptions(output_partition_graphs=True)
        restored = session.run(weights, options=options, run_metadata=metadata)
        nodes = [node for graph in metadata.partition_graphs for node in graph.node]
        assert all(device[1:] in node.device for node in nodes if node.op == "VariableV2")
        return losses, *restored


@pytest.mark.parametrize(
    "optimizer",
    [
        pytest.param(lambda: v1.train.AdamOptimizer(0.1), id="Adam"),
        pytest.param(lambda: v1.train.AdagradOptimizer(0.1), id="Adagrad", marks=pytest.mark.full),
        pytest.param(
            lambda: v1.train.MomentumOptimizer(0.1, 0.9), id="momentum", marks=pytest.mark.full
        ),
    ],
)
def test_training_and_checkpoints_follow_the_cpu(optimizer, gpu_work, tmp_path):
    with gpu_work():
        actual = train_classifier(optimizer, GPU, tmp_path)
    for result, expected in zip(actual, train_classifier(optimizer, CPU, tmp_path)):
        np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5)
