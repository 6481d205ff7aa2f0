"""Optimizer steps, dense and sparse."""

import tensorflow as tf

from op_table.schema import (
    FLOAT32,
    FLOATS,
    Accuracy,
    Row,
    between,
    call,
    data,
    distinct,
    given,
    variable,
)

# In a layout, w is the weights, s a slot, m a slot for a mean that is to be squared, h a
# hyperparameter, p an exponent, t the number of the step and g the gradient.
ONLY_DENSE = {
    "GradientDescent": "whg",
    "Adam": "wsshhhhhhg",
    "AdamWithAmsgrad": "wssshhhhhhg",
    "AdaMax": "wsshhhhhg",
    "AddSign": "wshhhhg",
    "PowerSign": "wshhhhg",
}
DENSE_AND_SPARSE = {
    "Momentum": "wshgh",
    "KerasMomentum": "wshgh",
    "Adagrad": "wshg",
    "AdagradV2": "wshhg",
    "AdagradDA": "wssghhht",
    "Adadelta": "wsshhhg",
    "RMSProp": "wsshhhhg",
    "CenteredRMSProp": "wmsshhhhg",
    "ProximalGradientDescent": "whhhg",
    "ProximalAdagrad": "wshhhg",
    "Ftrl": "wssghhhp",
    "FtrlV2": "wssghhhhp",
}
FLAGS = {
    **dict.fromkeys(["Adam", "Momentum", "KerasMomentum"], "use_nesterov"),
    **dict.fromkeys(["Adagrad", "AdagradV2"], "update_slots"),
    **dict.fromkeys(["Ftrl", "FtrlV2"], "multiply_linear_by_lr"),
}
COMMON = {"ResourceApplyAdam", "ResourceApplyKerasMomentum", "ResourceSparseApplyAdagradV2"}


def step(layout, shape, attributes=None, **replaced):
    parts = {
        "w": variable(data(*shape)),
        "s": variable(between(0.1, 1, *shape)),
        "m": variable(between(-0.3, 0.3, *shape)),
        "h": between(0.1, 0.9),
        "p": given(-0.5),
        "t": given(3, "int64"),
        "g": data(*shape),
        **replaced,
    }
    return call(*(parts[letter] for letter in layout), **(attributes or {}))


def variants(name):
    """Attributes and replaced parts that choose another formula."""
    flags = [({FLAGS[name]: on}, {}) for on in (True, False)] if name in FLAGS else []
    return flags + ([({}, {"p": given(-0.75)})] if name.startswith("Ftrl") else [])


def dense(name, layout):
    op = f"ResourceApply{name}"
    samples = [step(layout, (3, 7))]
    samples += [step(layout, (9,), attributes, **parts) for attributes, parts in variants(name)]
    invalid = [step(layout, (3, 7), g=data(7)), step(layout, (3, 7), h=data(2))]
    options = {"of_shape": lambda *shape: step(layout, shape), "rare": op not in COMMON}
    return Row(op, FLOATS, samples, invalid, Accuracy.SUMMED, **options)


def sparse_step(layout, shape, indices, count, attributes=None, **replaced):
    parts = {"g": data(count, *shape[1:]), "i": indices, **replaced}
    return step(layout.replace("g", "gi"), shape, attributes, **parts)


def sparse(name, layout):
    op = f"ResourceSparseApply{name}"
    samples = [
        sparse_step(layout, (6, 5), distinct(6, 4), 4),
        sparse_step(layout, (90,), distinct(90, 5, "int64"), 5),
        sparse_step(layout, (4, 2, 3), distinct(4, 0), 0),
        *(
            sparse_step(layout, (6, 2), distinct(6, 4), 4, attributes, **parts)
            for attributes, parts in variants(name)
        ),
    ]
    invalid = [sparse_step(layout, (6, 5), distinct(6, 4), 3)]
    return Row(op, FLOATS, samples, invalid, Accuracy.SUMMED, rare=op not in COMMON)


def untidy(name, layout):
    """Gradients of equal indices are added up, and those of indices out of range are dropped."""
    op = f"ResourceSparseApply{name}"

    def reference(grad, indices, **arguments):
        inside = (indices >= 0) & (indices < 6)
        rows, slots = tf.unique(indices[inside])
        totals = tf.math.unsorted_segment_sum(grad[inside], slots, tf.size(rows))
        return getattr(tf.raw_ops, op)(grad=totals, indices=rows, **arguments)

    sample = sparse_step(layout, (6, 5), given([4, 1, -1, 4, 6, 2**32 + 1, 4], "int64"), 7)
    options = {"reference": reference, "rare": op not in COMMON, "label": "untidy"}
    return Row(op, FLOAT32, [sample], accuracy=Accuracy.SUMMED, **options)


ROWS = [
    *(dense(*entry) for entry in {**ONLY_DENSE, **DENSE_AND_SPARSE}.items()),
    *(make(*entry) for entry in DENSE_AND_SPARSE.items() for make in (sparse, untidy)),
]
