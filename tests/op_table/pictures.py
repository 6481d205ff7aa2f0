"""Colours, crops, projective transforms and resampling."""

import numpy as np

from op_table.images import BAD_RESIZES, PIXELS, SAMPLINGS
from op_table.schema import (
    DTYPE,
    FLOAT32,
    FLOATS,
    INDICES,
    SIGNED,
    Accuracy,
    Data,
    Row,
    between,
    call,
    data,
    given,
    on_host,
    whole,
)

SINGLE_OR_HALF = ("float32", "float16")


def row(op, dtypes, samples, invalid=(), gradient=False, **options):
    return Row(op, dtypes, samples, invalid, Accuracy.SUMMED, gradient, **options)


def number(value):
    return given(value, "float32")


COLORS = [between(0, 1, 2, 5, 4, 3), whole(0, 3, 6, 5, 3), between(0, 255, 2, 1, 3, 3, 3)]


def adjustment(op, amounts, **options):
    samples = [call(images, number(amount)) for images in COLORS for amount in amounts]
    invalid = [call(data(4, 3), number(0.5)), call(COLORS[0], number([0.5, 0.5]))]
    return row(op, SINGLE_OR_HALF, samples, invalid, **options)


COLOR_ROWS = [
    adjustment("AdjustContrastv2", [1.7, -0.5], rare=True),
    adjustment("AdjustHue", [0.3, -0.9]),
    adjustment("AdjustSaturation", [1.6, 0.2], rare=True),
    row("RGBToHSV", FLOATS, [*map(call, COLORS), call(data(3))], [call(data(2, 4))], rare=True),
    row(
        "HSVToRGB",
        FLOATS,
        [call(COLORS[0]), call(data(9, 3)), call(data(0, 3))],
        [call(data(2, 4))],
        rare=True,
    ),
]

IMAGES = between(0, 100, 3, 7, 6, 2)
# Some boxes are flipped, and some reach over the edge.
BOXES = Data(lambda random, _: random.uniform(-0.2, 1.2, (5, 4)), "float32")
WHOLE_IMAGES = given([[0, 0, 1, 1]] * 5, "float32")
OWNERS = whole(0, 3, 5, dtype="int32")
CROP_GRADIENTS = [data(5, 4, 3, 2, dtype="float32"), data(5, 1, 1, 2, dtype="float32")]
CROPPED = (*SINGLE_OR_HALF, *SIGNED, "uint8", "uint16")

CROP_ROWS = [
    row(
        "CropAndResize",
        CROPPED,
        [
            call(IMAGES, BOXES, OWNERS, [4, 3], extrapolation_value=-5.0),
            call(IMAGES, BOXES, OWNERS, [5, 1], method="nearest"),
            call(IMAGES, WHOLE_IMAGES, OWNERS, [13, 11]),
            call(IMAGES, WHOLE_IMAGES, OWNERS, [5, 3], method="nearest"),
            call(IMAGES, number(np.zeros((0, 4))), given([], "int32"), [2, 2]),
        ],
        [
            call(data(7, 6, 2), BOXES, OWNERS, [4, 3]),
            call(IMAGES, BOXES, OWNERS, [0, 3]),
            call(IMAGES, BOXES, whole(0, 3, 4, dtype="int32"), [4, 3]),
        ],
        gradient=True,
    ),
    row(
        "CropAndResizeGradImage",
        SINGLE_OR_HALF,
        [
            call(gradient, BOXES, OWNERS, [3, 7, 6, 2], T=DTYPE, method=method)
            for gradient in CROP_GRADIENTS
            for method in ("bilinear", "nearest")
        ],
        [call(CROP_GRADIENTS[0], BOXES, OWNERS, [3, 7, 6, 5], T=DTYPE)],
        rare=True,
    ),
    row(
        "CropAndResizeGradBoxes",
        CROPPED,
        [call(gradient, IMAGES, BOXES, OWNERS) for gradient in CROP_GRADIENTS],
        rare=True,
    ),
]


def transforms(count):
    """Turns, zooms, shifts far beyond the image, and a little perspective."""
    spread = np.array([1.5, 1.5, 20, 1.5, 1.5, 20, 0.02, 0.02])
    return Data(lambda random, _: random.uniform(-spread, spread, (count, 8)), "float32")


# Halves test the rounding. The last row of the result lies at infinity.
SHIFTS = number(
    [[1, 0, -2.5, 0, 1, 0.5, 0, 0], [1, 0, 1.25, 0, -1, 9, 0, 0], [1, 0, 0, 0, 1, 0, 0, -0.25]]
)
FILL_MODES = ["REFLECT", "WRAP", "CONSTANT", "NEAREST"]


def projective(op, *fill, rare):
    def samples(images, moves, interpolations):
        return [
            call(images, moves, [5, 8], *fill, interpolation=interpolation, fill_mode=mode)
            for interpolation in interpolations
            for mode in FILL_MODES
        ]

    both = ["BILINEAR", "NEAREST"]
    invalid = [
        call(IMAGES, transforms(2), [5, 8], *fill, interpolation="NEAREST"),
        call(IMAGES, transforms(1), [0, 8], *fill, interpolation="NEAREST"),
        call(data(7, 6, 2), transforms(1), [5, 8], *fill, interpolation="NEAREST"),
    ]
    floats = [
        *samples(IMAGES, transforms(3), both),
        *samples(IMAGES, SHIFTS, ["NEAREST"]),
        *samples(between(0, 9, 2, 1, 4, 1), transforms(1), ["BILINEAR"]),
    ]
    # Integers are truncated, so only exact arithmetic can give equal results.
    exact_shifts = number([[1, 0, -2.5, 0, 1, 0.5, 0, 0]])
    integers = samples(IMAGES, exact_shifts, both)
    return [
        row(op, FLOATS, floats, invalid, rare=rare),
        row(op, (*INDICES, "uint8"), integers, label="integers", rare=True),
    ]


SMALL = between(0, 100, 2, 5, 4, 3)
SIZES = [[11, 8], [2, 3], [1, 1], [5, 4]]
KERNELS = [
    *("lanczos3", "lanczos1", "lanczos5", "gaussian"),
    *("box", "triangle", "keyscubic", "mitchellcubic"),
]
PLACEMENTS = [
    (on_host([0.4, 1.7], "float32"), on_host([0.3, -1.1], "float32")),
    (on_host([2.0, 0.5], "float32"), on_host([0, 0], "float32")),
]
LARGER = between(0, 100, 2, 13, 6, 3)

RESAMPLING_ROWS = [
    row(
        "ResizeBicubic",
        PIXELS,
        [call(SMALL, size, **how) for size in SIZES for how in SAMPLINGS],
        BAD_RESIZES,
        gradient=True,
    ),
    row(
        "ResizeBicubicGrad",
        FLOAT32,
        [call(data(2, 7, 3, 3), SMALL, **how) for how in SAMPLINGS],
        rare=True,
    ),
    row(
        "ResizeArea",
        PIXELS,
        [call(LARGER, size, align_corners=align) for size in SIZES for align in (False, True)],
        BAD_RESIZES[:3],
        rare=True,
    ),
    row(
        "ScaleAndTranslate",
        PIXELS,
        [
            *(call(LARGER, [7, 9], *PLACEMENTS[0], kernel_type=kernel) for kernel in KERNELS),
            *(call(LARGER, [26, 3], *PLACEMENTS[1], "box", smooth) for smooth in (True, False)),
        ],
        [
            call(LARGER, [7, 9], on_host([0, 1], "float32"), PLACEMENTS[0][1]),
            call(LARGER, [7, 9], *PLACEMENTS[0], kernel_type="sinc"),
        ],
        gradient=True,
    ),
    row(
        "ScaleAndTranslateGrad",
        FLOAT32,
        [call(data(2, 7, 9, 3), LARGER, *PLACEMENTS[0], antialias=False)],
        rare=True,
    ),
]

ROWS = [
    *COLOR_ROWS,
    *CROP_ROWS,
    *projective("ImageProjectiveTransformV3", number(7), rare=False),
    *projective("ImageProjectiveTransformV2", rare=True),
    *RESAMPLING_ROWS,
]
