"""Convolutions, pooling, batch normalisation and resizing."""

from dataclasses import replace

import tensorflow as tf

from op_table import references
from op_table.schema import (
    FLOAT32,
    FLOATS,
    SIGNED,
    Accuracy,
    Row,
    always,
    between,
    call,
    data,
    given,
    whole,
)

ONES = [1, 1, 1, 1]
TWOS = [1, 2, 2, 1]
INTEGER_PIXELS = ("uint8", "uint16", *SIGNED)
PIXELS = FLOATS + INTEGER_PIXELS


def summed(op, samples, invalid=(), **options):
    return Row(op, FLOATS, samples, invalid, Accuracy.SUMMED, **options)


def conv(images, filters, stride=(1, 1), padding="SAME", **attributes):
    strides = [1, *stride, 1]
    return call(data(*images), data(*filters), strides=strides, padding=padding, **attributes)


def nchw_conv(images, filters):
    return call(
        data(*images),
        data(*filters),
        strides=[1, 1, 2, 2],
        padding="EXPLICIT",
        explicit_paddings=[0, 0, 0, 0, 1, 2, 0, 1],
        data_format="NCHW",
    )


EXPLICIT = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 1, 0, 3, 0, 0]}

# The gradient test runs both backward ops on each of these.
CONVOLUTIONS = [
    conv((2, 7, 6, 3), (3, 3, 3, 5)),
    always(conv((2, 12, 12, 16), (3, 3, 16, 36), (2, 2))),
    conv((1, 9, 8, 4), (2, 3, 4, 8), (2, 3), "VALID"),
    conv((2, 5, 5, 2), (3, 2, 2, 3), **EXPLICIT),
    conv((3, 6, 6, 8), (1, 1, 8, 12)),
    conv((3, 7, 7, 8), (1, 1, 8, 4), (2, 2)),
    conv((1, 23, 23, 3), (7, 7, 3, 64), (2, 2)),
    conv((2, 1, 50, 5), (1, 5, 5, 31)),
    conv((1, 4, 4, 2), (5, 5, 2, 1)),
    conv((2, 10, 10, 3), (2, 2, 3, 4), (3, 3), "VALID"),
    conv((2, 8, 8, 32), (3, 3, 32, 32)),
    conv((1, 9, 7, 33), (3, 3, 33, 65)),
    conv((1, 5, 5, 127), (3, 3, 127, 129)),
    conv((1, 3, 3, 512), (3, 3, 512, 8), padding="VALID"),
    conv((8, 48, 48, 4), (3, 3, 4, 128)),
    conv((4, 64, 64, 64), (2, 2, 64, 64)),
    conv((0, 5, 5, 2), (3, 3, 2, 4)),
]
GROUPED_OR_DILATED = [
    conv((2, 7, 6, 6), (3, 3, 3, 10)),
    conv((2, 8, 8, 16), (3, 3, 4, 32), (2, 2)),
    conv((2, 6, 6, 4), (3, 3, 1, 8)),
    conv((2, 9, 8, 3), (3, 2, 3, 5), dilations=[1, 2, 3, 1]),
    conv((1, 13, 12, 8), (3, 3, 4, 8), (2, 2), "VALID", dilations=TWOS),
    conv((1, 13, 12, 4), (3, 3, 4, 4), (2, 3), dilations=[1, 3, 2, 1]),
]
BAD_CONVOLUTIONS = [
    conv((2, 5, 5, 3), (3, 3, 2, 4)),
    conv((5, 5, 3), (3, 3, 3, 4)),
    conv((2, 5, 5, 3), (3, 3, 3)),
    conv((2, 2, 2, 3), (5, 5, 3, 4), padding="VALID"),
    conv((2, 5, 5, 3), (3, 3, 3, 4), (0, 0)),
    conv((2, 5, 5, 3), (3, 3, 3, 4), padding="EXPLICIT", explicit_paddings=[0, 0, 1, 1]),
    call(data(2, 5, 5, 3), data(3, 3, 3, 4), strides=[2, 1, 1, 1], padding="SAME"),
    call(data(2, 5, 5, 3), data(3, 3, 3, 4), strides=[1, 1], padding="SAME"),
]
DEPTHWISE = [
    conv((2, 7, 6, 3), (3, 3, 3, 1)),
    conv((2, 9, 9, 8), (3, 3, 8, 1), (2, 2)),
    conv((2, 6, 7, 3), (2, 3, 3, 2), padding="VALID"),
    conv((2, 5, 5, 4), (3, 2, 4, 1), **EXPLICIT),
    conv((2, 5, 5, 1), (3, 3, 1, 4)),
    conv((4, 40, 40, 36), (5, 5, 36, 1)),
]


def backward_convolutions(op, outputs):
    """`outputs` is the number of channels that a filter of shape [3, 3, 4, 2] gives."""
    images, filters, window = [2, 7, 6, 4], [3, 3, 4, 2], {"strides": TWOS, "padding": "SAME"}
    fitting, unfitting = data(2, 4, 3, outputs), [data(2, 4, 4, outputs), data(2, 4, 3, 5), data(4)]
    return [
        summed(
            f"{op}BackpropInput",
            [call(images, data(*filters), fitting, **window)],
            [
                *(call(images, data(*filters), gradient, **window) for gradient in unfitting),
                call([2, 7, 6], data(*filters), fitting, **window),
            ],
        ),
        summed(
            f"{op}BackpropFilter",
            [call(data(*images), filters, fitting, **window)],
            [call(data(*images), filters, gradient, **window) for gradient in unfitting],
        ),
    ]


CONVOLUTION_ROWS = [
    summed("Conv2D", CONVOLUTIONS, BAD_CONVOLUTIONS),
    summed("Conv2D", GROUPED_OR_DILATED, reference=references.grouped_convolution, label="grouped"),
    summed(
        "Conv2D",
        [nchw_conv((2, 3, 7, 6), (3, 3, 3, 5))],
        reference=references.through_nhwc(tf.raw_ops.Conv2D),
        label="nchw",
    ),
    *backward_convolutions("Conv2D", 2),
    summed(
        "Conv2DBackpropInput",
        [call([7, 6], data(3, 3, 4, 2), data(2, 4, 3, 2), strides=TWOS, padding="SAME")],
        label="spatial",
        gradient=False,
    ),
    summed("DepthwiseConv2dNative", DEPTHWISE, BAD_CONVOLUTIONS),
    summed(
        "DepthwiseConv2dNative",
        [conv((0, 5, 5, 2), (3, 3, 2, 1))],
        gradient=False,  # The CPU leaves the filter's gradient unset.
        label="empty",
    ),
    summed(
        "DepthwiseConv2dNative",
        [conv((2, 9, 8, 4), (3, 2, 4, 2), (2, 1), dilations=[1, 2, 3, 1])],
        reference=references.depthwise_convolution,
        label="dilated",
    ),
    summed(
        "DepthwiseConv2dNative",
        [nchw_conv((2, 3, 7, 6), (3, 3, 3, 2))],
        reference=references.through_nhwc(tf.raw_ops.DepthwiseConv2dNative),
        label="nchw",
    ),
    *backward_convolutions("DepthwiseConv2dNative", 8),
]


def pool(images, size=(2, 2), stride=(2, 2), padding="VALID", **attributes):
    return call(images, ksize=[1, *size, 1], strides=[1, *stride, 1], padding=padding, **attributes)


POOLS = [
    pool(data(2, 7, 6, 3), (3, 3), padding="SAME"),
    pool(data(2, 8, 8, 8)),
    pool(whole(0, 2, 2, 6, 7, 4), (3, 2), (1, 1), "SAME"),
    pool(data(1, 9, 9, 5), (2, 2), (3, 4)),
    pool(data(1, 17, 17, 4), (17, 17)),
    pool(data(0, 4, 4, 2)),
    pool(data(2, 8, 7, 4), (7, 6), (1, 1)),
    pool(whole(0, 9, 2, 14, 23, 3), (9, 11), (2, 3), "SAME"),
    pool(whole(0, 99, 2, 150, 210, 4), (70, 66), (40, 66), "SAME"),
    pool(data(0, 70, 70, 2), (70, 70)),
]
BAD_POOLS = [
    pool(data(4, 4, 2)),
    pool(data(1, 4, 4, 2), (0, 2)),
    pool(data(1, 4, 4, 2), stride=(0, 1)),
    pool(data(1, 2, 2, 2), (5, 5), (1, 1)),
    call(data(2, 4, 4, 2), ksize=[2, 1, 1, 1], strides=ONES, padding="VALID"),
    call(data(2, 4, 4, 2), ksize=[1, 2, 2, 2], strides=ONES, padding="VALID"),
]
NCHW_POOL = call(
    data(2, 3, 7, 6), ksize=[1, 1, 3, 2], strides=[1, 1, 2, 1], padding="SAME", data_format="NCHW"
)
WINDOW = {"ksize": TWOS, "strides": TWOS, "padding": "VALID"}


def max_pool_gradient(op):
    images, pooled = data(2, 6, 4, 3), data(2, 3, 2, 3)
    invalid = [
        call(images, pooled, data(2, 3, 3, 3), **WINDOW),
        call(data(6), pooled, pooled, **WINDOW),
    ]
    return summed(op, [call(images, pooled, pooled, **WINDOW)], invalid, gradient=False)


def max_pool_second_gradient(op, **options):
    """The CPU looks for the pooled values in the images, so it needs the true ones."""
    window = {"ksize": [1, 3, 2, 1], "strides": TWOS, "padding": "SAME"}
    images, pooled = data(2, 7, 4, 3), data(2, 4, 2, 3)

    def reference(orig_input, orig_output, **arguments):
        if orig_input.shape.rank == 4:
            orig_output = tf.raw_ops.MaxPool(input=orig_input, **window)
        return getattr(tf.raw_ops, op)(orig_input=orig_input, orig_output=orig_output, **arguments)

    samples = [call(x, pooled, images, **window) for x in (images, whole(0, 2, 2, 7, 4, 3))]
    invalid = [call(data(6), pooled, images, **window)]
    return summed(op, samples, invalid, gradient=False, reference=reference, **options)


def dilation(*tensors, stride=(1, 1), rate=(1, 1), padding="SAME"):
    return call(*tensors, [1, *stride, 1], [1, *rate, 1], padding)


def dilation_gradient(op):
    operands = [data(2, 7, 6, 3), data(3, 2, 3)]
    samples = [dilation(*operands, data(2, 7, 6, 3))]
    invalid = [dilation(*operands, data(2, 7, 5, 3))]
    return summed(op, samples, invalid, gradient=False, rare=True)


MORPHOLOGY_ROWS = [
    summed(
        "Dilation2D",
        [
            dilation(data(2, 7, 6, 3), data(3, 2, 3)),
            dilation(data(1, 9, 9, 4), data(2, 3, 4), stride=(2, 3), rate=(3, 2), padding="VALID"),
            dilation(data(1, 8, 7, 2), data(3, 3, 2), stride=(2, 1), rate=(2, 2)),
            dilation(data(0, 4, 4, 2), data(2, 2, 2)),
        ],
        [dilation(data(1, 4, 4, 2), data(2, 2, 3)), dilation(data(4, 4, 2), data(2, 2, 2))],
        rare=True,
    ),
    dilation_gradient("Dilation2DBackpropInput"),
    dilation_gradient("Dilation2DBackpropFilter"),
]

POOLING_ROWS = [
    Row("MaxPool", INTEGER_PIXELS, POOLS, label="integers"),
    Row("MaxPoolV2", INTEGER_PIXELS, POOLS[:1], rare=True, label="integers"),
    max_pool_second_gradient("MaxPoolGradGrad"),
    max_pool_second_gradient("MaxPoolGradGradV2", rare=True),
    summed("MaxPool", POOLS, BAD_POOLS),
    summed("MaxPoolV2", POOLS[:2], BAD_POOLS),
    summed("AvgPool", POOLS, BAD_POOLS),
    summed(
        "MaxPool",
        [
            pool(data(2, 5, 6, 2), (3, 4), **EXPLICIT),
            call(data(2, 3, 3, 6), ksize=[1, 1, 1, 3], strides=[1, 1, 1, 3], padding="VALID"),
        ],
        gradient=False,
        label="unusual",
    ),
    *(
        summed(op, [NCHW_POOL], reference=references.through_nhwc(kernel), label="nchw")
        for op, kernel in [("MaxPool", tf.raw_ops.MaxPool), ("AvgPool", tf.raw_ops.AvgPool)]
    ),
    max_pool_gradient("MaxPoolGrad"),
    max_pool_gradient("MaxPoolGradV2"),
    summed(
        "AvgPoolGrad",
        [call([2, 6, 4, 3], data(2, 3, 2, 3), **WINDOW)],
        [call([6, 4], data(2, 3, 2, 3), **WINDOW)],
    ),
]


def statistics(channels, count):
    """Vectors that are float32 whatever the images are. The last is a variance."""
    variance = replace(between(0.5, 2, channels), dtype="float32")
    return [*[data(channels, dtype="float32")] * (count - 1), variance]


def batch_norm(shape, channels, **attributes):
    return call(data(*shape), *statistics(channels, 4), epsilon=1e-3, **attributes)


def batch_norm_gradient(op, shape, channels, **attributes):
    reserved = [given(0, "float32")] if op.endswith("V3") else []
    return call(data(2, 5, 4, 3), data(*shape), *statistics(channels, 3), *reserved, **attributes)


def defined_batch_norm(op):
    """The CPU leaves a third reserve space unset, and in inference the other two as well."""

    def reference(**arguments):
        results = list(getattr(tf.raw_ops, op)(**arguments))
        if not arguments.get("is_training", True):
            results[3:5] = results[1:3]
        return results[:5] + [tf.zeros([])] * len(results[5:])

    return reference


BATCH_NORMS = [
    batch_norm((2, 5, 4, 3), 3),
    batch_norm((4, 9, 9, 8), 8, exponential_avg_factor=0.1),
    batch_norm((2, 5, 4, 3), 3, is_training=False),
    batch_norm((2, 5, 4, 3), 5, data_format="NCHW"),
]
VOLUME_NORMS = [
    batch_norm((2, 3, 2, 4, 6), 6, data_format="NDHWC"),
    batch_norm((2, 3, 2, 4, 6), 3, data_format="NCDHW"),
]


def batch_norm_rows(version, dtypes, samples, **options):
    forward, backward = f"FusedBatchNorm{version}", f"FusedBatchNormGrad{version}"
    options["accuracy"] = Accuracy.SUMMED
    return [
        Row(
            forward,
            dtypes,
            samples,
            [batch_norm((2, 5, 4, 3), 4), batch_norm((2, 5, 3), 3)],
            reference=defined_batch_norm(forward),
            **options,
        ),
        Row(
            backward,
            dtypes,
            [
                batch_norm_gradient(backward, (2, 5, 4, 3), 3, is_training=on)
                for on in (True, False)
            ],
            [batch_norm_gradient(backward, *bad) for bad in [((2, 5, 5, 3), 3), ((2, 5, 4, 3), 4)]],
            gradient=False,
            **options,
        ),
    ]


NORMALIZATION_ROWS = [
    *batch_norm_rows("", FLOAT32, BATCH_NORMS, rare=True),
    *batch_norm_rows("V2", FLOATS, BATCH_NORMS, rare=True),
    *batch_norm_rows("V3", FLOATS, BATCH_NORMS + VOLUME_NORMS),
]

SAMPLINGS = [{"half_pixel_centers": True}, {"align_corners": True}, {}]
SIZES = [[10, 8], [7, 13], [2, 3], [1, 1]]
RESIZES = [call(between(0, 100, 2, 5, 4, 3), size, **how) for size in SIZES for how in SAMPLINGS]
BAD_RESIZES = [
    call(data(5, 4, 3), [2, 2]),
    call(data(1, 5, 4, 3), [0, 2]),
    call(data(1, 5, 4, 3), [2]),
    call(data(1, 5, 4, 3), [2, 2], align_corners=True, half_pixel_centers=True),
]

RESIZE_ROWS = [
    Row("ResizeNearestNeighbor", PIXELS, RESIZES, BAD_RESIZES),
    Row("ResizeBilinear", PIXELS, RESIZES, BAD_RESIZES, Accuracy.SUMMED),
    summed(
        "ResizeNearestNeighborGrad",
        [call(data(2, 7, 8, 3), [3, 4])],
        BAD_RESIZES[:3],
        gradient=False,
    ),
    summed(
        "ResizeBilinearGrad",
        [call(data(2, 7, 8, 3, dtype="float32"), data(2, 3, 4, 3))],
        [call(data(7, 8, 3), data(2, 3, 4, 3))],
        gradient=False,
    ),
]

ROWS = CONVOLUTION_ROWS + POOLING_ROWS + MORPHOLOGY_ROWS + NORMALIZATION_ROWS + RESIZE_ROWS
