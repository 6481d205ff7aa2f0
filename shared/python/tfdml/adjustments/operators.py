"""Shortens the way from the commonest eager arithmetic to its op.

TensorFlow's layers of Python for other kinds of operand take longer than the op's launch does.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from tensorflow.python.eager import context
from tensorflow.python.framework import dtypes, ops
from tensorflow.python.ops import gen_math_ops

from tfdml.adjustments import gpus_are_hidden

Operator = Callable[[Any, Any], Any]

# No rule of promotion changes two tensors that both have one of these types.
_PLAIN_TYPES = {each.as_datatype_enum for each in (dtypes.float32, dtypes.float16, dtypes.bfloat16)}
_OPS = {"__add__": "add_v2", "__sub__": "sub", "__mul__": "mul", "__truediv__": "real_div"}


def install(math_ops: Any) -> None:
    if gpus_are_hidden():
        return
    operators = {name: _direct(name, getattr(gen_math_ops, op)) for name, op in _OPS.items()}
    math_ops._ReductionDims = _reusing_axes(math_ops._ReductionDims)
    for name, operator in operators.items():
        setattr(ops.EagerTensor, name, operator)


def _direct(name: str, op: Operator) -> Operator:
    def operator(x: Any, y: Any) -> Any:
        if type(y) is ops.EagerTensor and context.executing_eagerly():
            dtype = x._datatype_enum()
            if dtype in _PLAIN_TYPES and dtype == y._datatype_enum():
                return op(x, y)
        return getattr(super(ops.EagerTensor, x), name)(y)

    return operator


def _reusing_axes(reduction_dims: Callable[..., Any]) -> Callable[..., Any]:
    """A reduction over all axes would run another op each time, to make their list."""

    @functools.wraps(reduction_dims)
    def wrapper(x: Any, axis: Any, *rest: Any) -> Any:
        if axis is None and not rest and type(x) is ops.EagerTensor and context.executing_eagerly():
            return _all_axes(x._rank())
        return reduction_dims(x, axis, *rest)

    return wrapper


def _all_axes(rank: int) -> Any:
    # TensorFlow empties this cache whenever its devices change.
    cache, key = context.context().ones_rank_cache(), ("all axes", rank)
    if (axes := cache.get(key)) is None:
        with ops.device("CPU:0"):
            axes = ops.convert_to_tensor(np.arange(rank, dtype=np.int32))
        cache.put(key, axes)
    return axes
