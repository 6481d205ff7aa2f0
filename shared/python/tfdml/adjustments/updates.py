"""Speeds up `optimizer.apply_gradients` outside tf.function, for Keras's own optimizers."""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf

from tfdml.adjustments.repeats import Repeats, is_keras_code, may_replay


def install(base_optimizer: Any) -> None:
    eager_apply = base_optimizer.BaseOptimizer.apply

    @functools.wraps(eager_apply)
    def apply(optimizer: Any, grads: Any, trainable_variables: Any = None) -> Any:
        if not (tf.executing_eagerly() and optimizer.built and isinstance(grads, (list, tuple))):
            return eager_apply(optimizer, grads, trainable_variables)
        weights = None if trainable_variables is None else list(trainable_variables)
        leaves = tf.nest.flatten(grads, expand_composites=True)
        tensors = [leaf for leaf in leaves if leaf is not None]
        constraints = [
            getattr(weight, "constraint", None) for weight in _updated(optimizer, weights)
        ]
        if not may_replay(tensors) or any(constraints):
            return eager_apply(optimizer, grads, weights)
        present = tuple(leaf is not None for leaf in leaves)

        def run(*values: tf.Tensor) -> None:
            remaining = iter(values)
            flat = [next(remaining) if is_present else None for is_present in present]
            eager_apply(optimizer, tf.nest.pack_sequence_as(grads, flat, True), weights)

        key = present, tuple(map(type, grads)), _Identities(weights or [])
        Repeats.of(optimizer, _parts_of).run(key, run, tensors)
        return None

    base_optimizer.BaseOptimizer.apply = apply


class _Identities(tuple):  # type: ignore[type-arg]
    """A key for variables, which compare by value. It holds them, so that no id is reused."""

    def __hash__(self) -> int:
        return hash(tuple(map(id, self)))

    def __eq__(self, other: Any) -> bool:
        return list(map(id, self)) == list(map(id, other))


def _updated(optimizer: Any, weights: list[Any] | None) -> list[Any]:
    return list(optimizer._trainable_variables) if weights is None else weights


def _parts_of(optimizer: Any) -> list[Any] | None:
    schedule = optimizer._learning_rate
    parts = [optimizer, schedule] if callable(schedule) else [optimizer]
    # A schedule's lists of boundaries and values may be changed in place.
    holds_lists = len(parts) > 1 and any(isinstance(v, list) for v in vars(schedule).values())
    return parts if not holds_lists and all(map(is_keras_code, parts)) else None
