"""Spectra and their gradients stay on the GPU."""

import numpy as np
import pytest
import tensorflow as tf


def spectrogram(x):
    return tf.abs(tf.signal.stft(x, frame_length=96, frame_step=32, fft_length=128))


def round_trip(x):
    return tf.signal.inverse_stft(tf.signal.stft(x, 64, 16) * (0.5 + 1j), 64, 16)


def low_pass(x):
    spectrum = tf.signal.rfft2d(tf.reshape(x, [2, 20, 20]))
    return tf.signal.irfft2d(spectrum * tf.cast(tf.range(11) < 4, tf.complex64))


def phase(x):
    return tf.sin(tf.math.angle(tf.signal.ifft(tf.complex(x, x * x))))


def cosine_transform(x):
    return tf.signal.dct(x, norm="ortho")


@pytest.mark.parametrize(
    "function",
    [
        spectrogram,
        *(
            pytest.param(function, marks=pytest.mark.full)
            for function in (round_trip, low_pass, phase, cosine_transform)
        ),
    ],
)
def test_result_and_gradient(function, on_gpu):
    signal = np.random.default_rng(0).normal(size=(2, 400)).astype("float32")

    def compute(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return y, tape.gradient(y, x, tf.cos(y))

    with tf.device("/CPU:0"):
        expected = compute(tf.constant(signal))
    with on_gpu():
        actual = tf.function(compute, autograph=False)(tf.constant(signal))
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, 1e-4, 1e-4 * np.abs(wanted).max())
