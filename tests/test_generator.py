"""tf.random.Generator keeps its state on the GPU and draws the CPU's numbers."""

import numpy as np
import pytest
import tensorflow as tf


def draws(generator):
    return [
        generator.normal([5]),
        generator.uniform([2, 3], dtype=tf.float16),
        generator.truncated_normal([9]),
        generator.uniform([4], 0, 1000, tf.int64),
        generator.make_seeds(2),
    ]


@pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "function"])
def test_each_call_moves_on_as_on_the_cpu(mode, on_gpu):
    def three_calls():
        generator = tf.random.Generator.from_seed(11)
        step = mode(lambda: draws(generator))
        return [x.numpy() for _ in range(3) for x in step()] + [generator.state.numpy()]

    with tf.device("/CPU:0"):
        expected = three_calls()
    with on_gpu():
        actual = three_calls()

    assert not np.array_equal(actual[0], actual[5])
    for got, wanted in zip(actual, expected):
        if wanted.dtype == np.float32:
            np.testing.assert_allclose(got, wanted, atol=1e-5)
        else:
            np.testing.assert_array_equal(got, wanted)


def test_large_multinomial_has_the_right_frequencies(on_gpu):
    chances = np.float32([0.1, 0, 0.6, 0.3])
    with on_gpu():
        logits = tf.math.log(tf.tile(chances[None], [200, 1]))
        classes = tf.random.stateless_categorical(logits, 500, [1, 2]).numpy()
    frequencies = np.bincount(classes.ravel(), minlength=4) / classes.size
    assert frequencies[1] == 0
    np.testing.assert_allclose(frequencies, chances, atol=0.006)  # Four standard deviations.
