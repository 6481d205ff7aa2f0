"""Windows in three dimensions, patches, positions of maxima and local response."""

import numpy as np
import tensorflow as tf

from op_table.images import summed
from op_table.schema import FLOATS, NUMBERS, Accuracy, Data, Row, call, data, whole

NDHWC = [0, 2, 3, 4, 1]
NCDHW = [0, 4, 1, 2, 3]
ONES = [1] * 5
TWOS = [1, 2, 2, 2, 1]


def untied(*shape):
    """No two elements are equal, even as bfloat16. MaxPool3DGrad on the CPU serves all ties."""
    count = int(np.prod(shape))
    assert count <= 512
    return Data(lambda random, _: (random.permutation(count).reshape(shape) - count // 2) / 64)


def through_ndhwc(op):
    """Runs `op` on the NDHWC form of NCDHW arguments."""

    def reference(input, data_format, **arguments):
        assert data_format == "NCDHW"
        for name in arguments.keys() & {"ksize", "strides"}:
            arguments[name] = [arguments[name][axis] for axis in NDHWC]
        return tf.transpose(op(input=tf.transpose(input, NDHWC), **arguments), NCDHW)

    return reference


def conv(volumes, filters, stride=(1, 1, 1), padding="SAME", **attributes):
    strides = [1, *stride, 1]
    return call(data(*volumes), data(*filters), strides=strides, padding=padding, **attributes)


def grouped_convolution(input, filter, dilations=ONES, **attributes):
    """One convolution for each group, with the dilation written into the filter as zeros."""
    for axis, dilation in enumerate(dilations[1:4]):
        taps = tf.unstack(filter, axis=axis)
        gaps = [tf.zeros_like(taps[0])] * (dilation - 1)
        filter = tf.stack([x for tap in taps for x in [*gaps, tap]][len(gaps) :], axis)
    groups = input.shape[4] // filter.shape[3]
    pairs = zip(tf.split(input, groups, 4), tf.split(filter, groups, 4))
    return tf.concat([tf.raw_ops.Conv3D(input=x, filter=w, **attributes) for x, w in pairs], 4)


VOLUMES, FILTERS, POOLED = [2, 5, 4, 6, 3], [3, 2, 3, 3, 2], [2, 3, 2, 3]
HALVING = {"strides": TWOS, "padding": "SAME"}

CONVOLUTION_ROWS = [
    summed(
        "Conv3D",
        [
            conv((2, 5, 4, 6, 3), (3, 2, 3, 3, 5), (2, 1, 2)),
            conv((1, 7, 6, 5, 4), (2, 3, 2, 4, 8), (3, 2, 1), "VALID"),
            conv((2, 3, 4, 4, 8), (1, 1, 1, 8, 4)),
            conv((1, 2, 3, 3, 2), (5, 1, 1, 2, 3)),
            conv((2, 6, 16, 16, 32), (3, 3, 3, 32, 64)),
            conv((0, 3, 3, 3, 2), (2, 2, 2, 2, 4)),
        ],
        [
            conv((2, 5, 5, 5, 3), (3, 3, 3, 2, 4)),
            conv((5, 5, 5, 3), (3, 3, 3, 3, 4)),
            conv((2, 5, 5, 5, 3), (3, 3, 3, 4)),
            conv((2, 2, 2, 2, 3), (5, 5, 5, 3, 4), padding="VALID"),
        ],
    ),
    summed(
        "Conv3D",
        [
            conv((2, 6, 5, 4, 6), (2, 3, 2, 3, 10), dilations=[1, 2, 1, 2, 1]),
            conv((1, 5, 5, 5, 4), (3, 3, 3, 1, 8), (2, 2, 2)),
            conv((1, 4, 4, 4, 4), (1, 2, 2, 1, 4)),
            conv((1, 9, 7, 6, 2), (3, 2, 2, 2, 3), (2, 1, 1), "VALID", dilations=[1, 3, 2, 1, 1]),
        ],
        reference=grouped_convolution,
        label="grouped",
    ),
    summed(
        "Conv3D",
        [
            call(
                data(2, 3, 5, 4, 6),
                data(*FILTERS),
                strides=[1, 1, 2, 1, 3],
                padding="SAME",
                data_format="NCDHW",
            )
        ],
        reference=through_ndhwc(tf.raw_ops.Conv3D),
        label="ncdhw",
        rare=True,
    ),
    summed(
        "Conv3DBackpropInputV2",
        [call(VOLUMES, data(*FILTERS), data(*POOLED, 2), **HALVING)],
        [call(VOLUMES, data(*FILTERS), data(2, 3, 3, 3, 2), **HALVING)],
        rare=True,
    ),
    summed(
        "Conv3DBackpropFilterV2",
        [call(data(*VOLUMES), FILTERS, data(*POOLED, 2), **HALVING)],
        [call(data(*VOLUMES), FILTERS, data(2, 3, 3, 3, 2), **HALVING)],
        rare=True,
    ),
]


def pool(volumes, size=(2, 2, 2), stride=(2, 2, 2), padding="VALID"):
    return call(volumes, ksize=[1, *size, 1], strides=[1, *stride, 1], padding=padding)


POOLS = [
    pool(untied(2, 5, 4, 4, 3), (3, 2, 3), (2, 1, 2), "SAME"),
    pool(untied(1, 4, 4, 4, 8)),
    pool(untied(1, 7, 5, 5, 2), (2, 1, 2), (3, 2, 3)),
]
BAD_POOLS = [
    pool(data(4, 4, 4, 2)),
    pool(data(1, 2, 2, 2, 2), (5, 5, 5), (1, 1, 1)),
    call(data(2, 4, 4, 4, 2), ksize=[2, 1, 1, 1, 1], strides=ONES, padding="VALID"),
]
NCDHW_POOL = call(
    untied(2, 3, 5, 4, 4),
    ksize=[1, 1, 3, 2, 2],
    strides=[1, 1, 2, 1, 2],
    padding="SAME",
    data_format="NCDHW",
)
WINDOW = {"ksize": TWOS, **HALVING}


def with_true_output(op):
    """The CPU finds the maxima by comparing with `orig_output`, which a sample cannot draw."""

    def reference(orig_input, orig_output, grad, **window):
        orig_output = tf.raw_ops.MaxPool3D(input=orig_input, **window)
        return op(orig_input=orig_input, orig_output=orig_output, grad=grad, **window)

    return reference


def max_pool_gradient(op, gradient):
    sample = call(untied(2, 5, 4, 3, 3), data(2, 3, 2, 2, 3), gradient, **WINDOW)
    reference = with_true_output(getattr(tf.raw_ops, op))
    return summed(op, [sample], gradient=False, reference=reference, rare=True)


POOLING_ROWS = [
    summed("MaxPool3D", POOLS, BAD_POOLS),
    summed("AvgPool3D", POOLS, BAD_POOLS),
    *(
        summed(op, [NCDHW_POOL], reference=through_ndhwc(kernel), label="ncdhw", rare=True)
        for op, kernel in [("MaxPool3D", tf.raw_ops.MaxPool3D), ("AvgPool3D", tf.raw_ops.AvgPool3D)]
    ),
    max_pool_gradient("MaxPool3DGrad", data(2, 3, 2, 2, 3)),
    max_pool_gradient("MaxPool3DGradGrad", data(2, 5, 4, 3, 3)),
    summed("AvgPool3DGrad", [call(VOLUMES, data(*POOLED, 3), **WINDOW)], rare=True),
]

IMAGE_WINDOW = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
IMAGES = data(2, 5, 6, 3)
# Each image's indices lie within that image, with or without the batch in them.
ARGMAX = whole(0, 90, 2, 3, 3, 3, dtype="int64")


def gather_at_argmax(input, grad, argmax, **_):
    return tf.gather(tf.reshape(grad, [2, -1]), argmax, batch_dims=1)


ARGMAX_ROWS = [
    Row(
        "MaxPoolWithArgmax",
        FLOATS,
        [
            call(whole(-2, 3, 2, 5, 6, 3), **IMAGE_WINDOW),
            call(IMAGES, **IMAGE_WINDOW, include_batch_in_index=True),
            call(data(1, 18, 17, 4), ksize=[1, 17, 17, 1], strides=[1] * 4, padding="VALID"),
        ],
        [call(data(5, 6, 3), **IMAGE_WINDOW)],
    ),
    summed(
        "MaxPoolGradWithArgmax",
        [call(IMAGES, data(2, 3, 3, 3), ARGMAX, **IMAGE_WINDOW)],
        gradient=False,
        rare=True,
    ),
    Row(
        "MaxPoolGradGradWithArgmax",
        FLOATS,
        [call(IMAGES, IMAGES, ARGMAX, **IMAGE_WINDOW)],
        gradient=False,
        reference=gather_at_argmax,
        rare=True,
    ),
]


def patches(images, size, stride, rate, padding):
    return call(images, [1, *size, 1], [1, *stride, 1], [1, *rate, 1], padding)


PATCH_ROWS = [
    Row(
        "ExtractImagePatches",
        NUMBERS,
        [
            patches(data(2, 7, 6, 3), (3, 2), (2, 1), (1, 2), "SAME"),
            patches(data(1, 8, 8, 4), (4, 4), (4, 4), (1, 1), "VALID"),
            patches(data(1, 9, 8, 1), (2, 2), (3, 4), (2, 1), "VALID"),
            patches(data(0, 4, 4, 2), (2, 2), (1, 1), (1, 1), "SAME"),
        ],
        [patches(data(7, 6, 3), (3, 2), (1, 1), (1, 1), "SAME")],
        gradient=False,  # TensorFlow builds it from sparse tensors, on the CPU.
    ),
    Row(
        "ExtractVolumePatches",
        NUMBERS,
        [
            call(data(2, 5, 4, 6, 3), [1, 3, 2, 2, 1], [1, 2, 1, 3, 1], padding)
            for padding in ("SAME", "VALID")
        ],
        [call(data(5, 4, 6, 3), TWOS, TWOS, "SAME")],
        gradient=False,
        rare=True,
    ),
]

RESPONSE = {"depth_radius": 2, "bias": 2.0, "alpha": 0.3, "beta": 0.75}

RESPONSE_ROWS = [
    Row(
        "LRN",
        FLOATS,
        [
            call(data(2, 3, 4, 7), **RESPONSE),
            call(data(2, 3, 4, 3)),
            call(data(1, 2, 2, 96), depth_radius=0, beta=1.0),
        ],
        [call(data(3, 4, 7))],
        Accuracy.SUMMED,
    ),
    summed(
        "LRNGrad",
        [call(*[data(2, 3, 4, 7)] * 3, **RESPONSE)],
        [call(data(2, 3, 4, 7), data(2, 3, 4, 6), data(2, 3, 4, 7))],
        gradient=False,
        rare=True,
    ),
]

ROWS = CONVOLUTION_ROWS + POOLING_ROWS + ARGMAX_ROWS + PATCH_ROWS + RESPONSE_ROWS
