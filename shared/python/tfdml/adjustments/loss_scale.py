"""Takes the branches out of the step of Keras's LossScaleOptimizer, which mixed_float16 uses.

A branch on the gradients makes the host wait for the GPU in the middle of every step. Here the
update always runs and each variable then chooses its new or its old value, all in one cluster.
"""

from __future__ import annotations

import functools
from typing import Any

import tensorflow as tf


def install(loss_scale_optimizer: Any) -> None:
    optimizer_class = loss_scale_optimizer.LossScaleOptimizer
    if not hasattr(optimizer_class, "_unscale_grads"):
        return
    apply_with_branches = optimizer_class._common_apply

    @functools.wraps(apply_with_branches)
    def apply(optimizer: Any, grads: Any, trainable_variables: Any = None) -> None:
        # A subclass may have changed what the branches do.
        plain = type(optimizer) is optimizer_class and not tf.distribute.has_strategy()
        if plain and tf.inside_function():
            _apply(optimizer, grads, list(trainable_variables or optimizer._trainable_variables))
        else:
            apply_with_branches(optimizer, grads, trainable_variables)

    optimizer_class._common_apply = apply


def _apply(optimizer: Any, gradients: Any, weights: list[Any]) -> None:
    finite = optimizer.check_finite([_stored_values(gradient) for gradient in gradients])
    variables = [*weights, *optimizer.inner_optimizer.variables]
    old_values = [tf.convert_to_tensor(variable) for variable in variables]

    # With zeros, no variable ever holds a NaN, even if the step fails halfway.
    unscaled = optimizer._unscale_grads(gradients, weights)
    optimizer.inner_optimizer.apply([_or_zeros(finite, grad) for grad in unscaled], weights)
    for variable, old_value in zip(variables, old_values):
        variable.assign(tf.where(finite, variable, old_value))

    counter, scale = optimizer.step_counter, optimizer.dynamic_scale
    grows = tf.equal(counter, optimizer.dynamic_growth_steps - 1)
    scale.assign(scale * tf.where(finite, tf.where(grows, 2.0, 1.0), 0.5))
    counter.assign(tf.where(finite & ~grows, counter + 1, tf.zeros_like(counter)))


def _stored_values(gradient: Any) -> Any:
    """Keras would spread an embedding's few rows over its whole table to check them."""
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def _or_zeros(keep: tf.Tensor, gradient: Any) -> Any:
    if isinstance(gradient, tf.IndexedSlices):
        values = _or_zeros(keep, gradient.values)
        return tf.IndexedSlices(values, gradient.indices, gradient.dense_shape)
    return None if gradient is None else tf.where(keep, gradient, tf.zeros((), gradient.dtype))
