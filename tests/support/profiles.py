"""Reads what TensorFlow's profiler has written."""

import tensorflow as tf

if tf.__version__.startswith("2.10."):
    from tensorflow.core.profiler.protobuf import xplane_pb2
else:
    from tensorflow.tsl.profiler.protobuf import xplane_pb2


def planes_in(folder):
    (path,) = folder.rglob("*.xplane.pb")
    return {plane.name: plane for plane in xplane_pb2.XSpace.FromString(path.read_bytes()).planes}


def stats_of(event, plane):
    names = plane.stat_metadata
    return {names[stat.metadata_id].name: names[stat.ref_value].name for stat in event.stats}


def dispatched_ops(plane):
    """Each as "name:Type"."""
    stats = (stats_of(event, plane) for line in plane.lines for event in line.events)
    return {op for stat in stats for op in stat.get("fused_ops", "").split()}


def dispatch_labels(folder):
    return [event.name for event in planes_in(folder)["/device:GPU:0"].event_metadata.values()]
