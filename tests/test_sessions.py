"""TensorFlow 1 sessions may feed and fetch any node, so clusters must keep those visible."""

import numpy as np
import pytest
import tensorflow as tf

v1 = tf.compat.v1


@pytest.fixture
def session(gpu):
    with tf.Graph().as_default(), v1.Session() as opened, tf.device("/GPU:0"):
        yield opened


def test_any_node_can_be_fetched_or_fed(session, gpu_work):
    x = v1.placeholder(tf.float32, [None])
    doubled = x * 2
    shifted = doubled + 1
    total = tf.reduce_sum(shifted * x)

    with gpu_work():
        assert session.run(total, {x: [1, 2]}) == 13
    with gpu_work():
        middle, end = session.run([doubled, total], {x: [1, 2, 3]})
        assert (middle.tolist(), end) == ([2, 4, 6], 34)
    with gpu_work():
        assert session.run(total, {x: [1, 2], doubled: [0, 10]}) == 23
    with gpu_work():
        assert session.run(shifted, {doubled: [5]}).tolist() == [6]


def test_second_output_of_a_node_and_a_shape_can_be_fetched(session, gpu_work):
    x = v1.placeholder(tf.float32, [None])
    _, right = tf.split(x + 1, 2)
    with gpu_work():
        half, shape = session.run([right, tf.shape(right) * 3], {x: [1, 2, 3, 4]})
    assert (half.tolist(), shape.tolist()) == ([4, 5], [6])


def test_missing_feed_is_an_error(session):
    x = v1.placeholder(tf.float32, [], name="forgotten")
    with pytest.raises(tf.errors.InvalidArgumentError, match="forgotten"):
        session.run(x * 2)


def test_training_with_an_op_as_the_target(session, gpu_work):
    x = v1.placeholder(tf.float32, [None, 2])
    weights = tf.Variable([[1.0], [2.0]])
    loss = tf.reduce_sum(tf.square(x @ weights))
    (gradient,) = tf.gradients(loss, [weights])
    step = weights.assign_sub(0.25 * gradient, read_value=False)

    with pytest.raises(tf.errors.InternalError, match="Invalid variable reference"):
        session.run(step, {x: np.eye(2)})
    session.run(v1.global_variables_initializer())
    with gpu_work():
        losses = [session.run([loss, step], {x: np.eye(2)})[0] for _ in range(3)]
    assert losses == [5, 1.25, 0.3125]
    assert session.run(weights).tolist() == [[0.125], [0.25]]


def test_random_node_advances_whichever_fetch_reaches_it(session, gpu_work):
    noise = tf.random.uniform([8], seed=1)
    with gpu_work():
        first, second = session.run(-(noise * 2)), session.run(-(noise + noise))
    assert not np.any(first == second)


def test_session_with_its_own_settings_gets_no_table_of_warnings(gpu_work, capfd):
    config = v1.ConfigProto(allow_soft_placement=True)
    with tf.Graph().as_default(), v1.Session(config=config) as session, gpu_work():
        x = v1.placeholder(tf.float32, [])
        assert session.run(x * x + 1, {x: 2}) == 5
    assert "Plugin's config" not in capfd.readouterr().err
    assert config == v1.ConfigProto(allow_soft_placement=True)
