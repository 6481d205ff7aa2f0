"""Samples that every row gets without listing them, and rows for the limit of a dispatch."""

from dataclasses import replace

import tensorflow as tf

from op_table.schema import Accuracy, Data, Row, call, data, given, special

# An elementwise thread takes four elements, and a group of threads 1024.
SHAPES = [
    (),
    (0, 2),
    (2, 1, 3, 1, 2, 2, 1, 3),
    # These end inside a word of 8-bit or 16-bit elements.
    (1,),
    (3, 5),
    (1023,),
    (4, 256),
    (1025,),
]


def of_edge_shapes(row):
    if row.of_shape is None:
        return []
    return [row.of_shape(*shape) for shape in SHAPES if len(shape) >= row.min_rank]


def of_special_values(row):
    """The first sample with NaN, infinities and the ends of integer types, if nothing rounds."""

    def is_free(leaf):
        return isinstance(leaf, Data) and leaf.free_shape is not None and leaf.dtype is None

    def made_special(leaf):
        return replace(special(*leaf.free_shape), variable=leaf.variable) if is_free(leaf) else leaf

    first = row.samples[0]
    if row.accuracy is not Accuracy.EXACT or not any(
        map(is_free, tf.nest.flatten(first.arguments))
    ):
        return []
    return [
        replace(first, arguments=tf.nest.map_structure(made_special, first.arguments), always=False)
    ]


def with_edges(row):
    return replace(row, samples=[*row.samples, *of_edge_shapes(row), *of_special_values(row)])


# A dispatch of more groups than this has a second axis.
MAX_GROUPS = 65535
MAX_THREADS = MAX_GROUPS * 256


def around_dispatch_limit(op, dtype, size, of_size):
    samples = [of_size(size), of_size(size + 1)]
    return Row(op, (dtype,), samples, gradient=False, rare=True, label="dispatch-limit")


def update_of_one_row(width):
    return call(data(1, width), given([[0]], "int32"), data(1, width))


ROWS = [
    around_dispatch_limit("Invert", "uint8", 4 * MAX_THREADS, lambda size: call(data(size))),
    around_dispatch_limit("Max", "uint8", MAX_THREADS, lambda size: call(data(size, 2), 1)),
    around_dispatch_limit("TensorScatterUpdate", "uint8", MAX_THREADS, update_of_one_row),
    around_dispatch_limit("TensorScatterMax", "float32", MAX_THREADS, update_of_one_row),
]
