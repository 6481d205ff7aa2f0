"""TensorFlow's profiler gets each dispatch, its time on the GPU and the ops that it computes."""

import pytest
import tensorflow as tf

from support.gpu import counted
from support.profiles import dispatched_ops, planes_in, stats_of

pytestmark = pytest.mark.usefixtures("gpu")


def profile(action, folder):
    """Returns the profile's planes by name, and the counters' rise."""
    with counted() as work, tf.profiler.experimental.Profile(str(folder)):
        action()
    return planes_in(folder), work


def span(line, event):
    start = line.timestamp_ns * 1000 + event.offset_ps
    return start, start + event.duration_ps


def test_each_dispatch_has_its_time_and_its_ops(tmp_path):
    weights, x = tf.Variable(tf.ones((8, 8))), tf.ones((8, 8))

    @tf.function
    def step(x):
        hidden = tf.tanh(tf.matmul(x, weights, name="product"), name="squash")
        weights.assign_sub(tf.exp(hidden, name="grow") * 0.01)

    def two_steps():
        with tf.profiler.experimental.Trace("two_steps"):
            step(x)
            step(x)

    step(x)  # So the plan is older than the profile.
    planes, work = profile(two_steps, tmp_path)

    plane = planes["/device:GPU:0"]
    (line,) = plane.lines
    assert len(line.events) == work["dispatches"] > 0
    assert all(plane.event_metadata[event.metadata_id].name for event in line.events)
    stats = [stats_of(event, plane) for event in line.events]
    assert [stat["tf_op"] for stat in stats].count("product:MatMul") == 2
    assert {"product:MatMul", "squash:Tanh", "grow:Exp"} <= dispatched_ops(plane)

    host = planes["/host:CPU"]
    ((first, last),) = (
        span(thread, event)
        for thread in host.lines
        for event in thread.events
        if host.event_metadata[event.metadata_id].name == "two_steps"
    )
    spans = [span(line, event) for event in line.events]
    assert all(first < start <= end < last for start, end in spans)
    assert sum(end - start for start, end in spans) > 0


def test_profile_holds_only_its_own_work_and_changes_no_result(tmp_path):
    x = tf.constant([1.0, 4.0])
    results = []
    for folder, op in [("first", tf.sqrt), ("second", tf.square)]:
        tf.negative(x)
        planes, _ = profile(lambda op=op: results.append(op(x)), tmp_path / folder)
        plane = planes["/device:GPU:0"]
        (event,) = plane.lines[0].events
        assert stats_of(event, plane)["tf_op"].lower().endswith(f":{op.__name__}")
    assert [result.numpy().tolist() for result in results] == [[1, 2], [1, 16]]
