"""Expected results, from simpler CPU ops, for arguments that the CPU's own kernel refuses."""

import tensorflow as tf

IMAGE_ARGUMENTS = {"input", "value", "orig_input", "orig_output", "grad", "out_backprop"}
AXIS_LISTS = {"ksize", "strides", "dilations", "input_sizes", "orig_input_shape"}
NHWC = [0, 2, 3, 1]


def through_nhwc(op, returns_images=True):
    """Runs `op` on the NHWC form of NCHW arguments."""

    def reorder(name, value):
        if name in IMAGE_ARGUMENTS:
            return tf.transpose(value, NHWC)
        if name in AXIS_LISTS:
            return [value[axis] for axis in NHWC]
        if name == "explicit_paddings":
            return [value[2 * axis + end] for axis in NHWC for end in (0, 1)]
        return value

    def reference(data_format, **arguments):
        assert data_format == "NCHW"
        result = op(**{name: reorder(name, value) for name, value in arguments.items()})
        return tf.transpose(result, [0, 3, 1, 2]) if returns_images else result

    return reference


def grouped_convolution(input, filter, **attributes):
    """One convolution for each group, with the dilation written into the filter as zeros."""
    _, rows, columns, _ = attributes.pop("dilations", [1, 1, 1, 1])
    for axis, dilation in enumerate([rows, columns]):
        taps = tf.unstack(filter, axis=axis)
        gaps = [tf.zeros_like(taps[0])] * (dilation - 1)
        filter = tf.stack([x for tap in taps for x in [*gaps, tap]][len(gaps) :], axis)
    groups = input.shape[3] // filter.shape[2]
    pairs = zip(tf.split(input, groups, 3), tf.split(filter, groups, 3))
    return tf.concat([tf.raw_ops.Conv2D(input=x, filter=w, **attributes) for x, w in pairs], 3)


def depthwise_convolution(input, filter, **attributes):
    return grouped_convolution(input, tf.reshape(filter, [*filter.shape[:2], 1, -1]), **attributes)


def widened(op):
    """Runs `op` on int64 in place of bool and uint16."""

    def reference(input, **arguments):
        if input.dtype in (tf.bool, tf.uint16):
            return tf.cast(op(input=tf.cast(input, tf.int64), **arguments), input.dtype)
        return op(input=input, **arguments)

    return reference


def clip_by_value(t, clip_value_min, clip_value_max):
    if t.dtype in (tf.uint32, tf.uint64):
        return tf.maximum(tf.minimum(t, clip_value_max), clip_value_min)
    return tf.raw_ops.ClipByValue(t=t, clip_value_min=clip_value_min, clip_value_max=clip_value_max)
