"""What asks for XLA runs through the plugin's compiler."""

import pickle
from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf

from support import dense


@pytest.mark.parametrize("jit_compile", ["auto", True, False])
def test_fit(jit_compile, train_like_cpu):
    """https://github.com/keras-team/keras/issues/18434"""
    build = partial(dense.model, jit_compile=jit_compile)
    train_like_cpu(build, dense.data(), batch_size=dense.BATCH_SIZE)


def test_predict_evaluate_and_single_batches(gpu_work):
    model = dense.model(jit_compile=True)
    x, y = dense.data()
    expected = dense.outputs(model, x)
    loss = pytest.approx(np.mean((expected - y) ** 2), rel=1e-5)

    with gpu_work():
        np.testing.assert_allclose(model.predict(x, batch_size=4, verbose=0), expected, atol=1e-5)
    with gpu_work():
        np.testing.assert_allclose(model.predict_on_batch(x), expected, atol=1e-5)
    with gpu_work():
        assert model.evaluate(x, y, batch_size=4, verbose=0) == loss
    with gpu_work():
        assert model.train_on_batch(x, y) == loss


def cube(x):
    return x * x * x


def test_function_and_its_gradient(on_gpu):
    x = tf.constant([1.0, 2.0])
    with on_gpu(), tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(cube, jit_compile=True)(x)
    with on_gpu():
        gradient = tape.gradient(y, x)
    assert y.numpy().tolist() == [1, 8]
    assert gradient.numpy().tolist() == [3, 12]


def test_nested_function_joins_its_callers_cluster(on_gpu):
    inner = tf.function(cube, jit_compile=True)
    outer = tf.function(lambda x: inner(x + 1) - 1)
    x = tf.constant([1.0, 2.0])
    with on_gpu() as work:
        assert outer(x).numpy().tolist() == [7, 26]
    assert work["clusters_run"] == 1


def test_eager_grouped_convolution(on_gpu):
    images, kernel = tf.constant([[[[1.0, 2.0, 3.0, 4.0]]]]), tf.ones((1, 1, 2, 2))
    with on_gpu():
        assert keras.ops.conv(images, kernel).numpy().ravel().tolist() == [3, 7]


def test_float16_mean_accumulates_in_float32(gpu_work):
    # Keras turns to XLA here because this sum overflows in float16.
    x = tf.constant(np.full(5000, 100, "float16"))
    with gpu_work():
        assert keras.ops.mean(x).numpy() == 100


@pytest.mark.once
def test_xla_stays_when_the_user_hides_the_gpus(gpu, run_python):
    run_python(
        """
        import tensorflow as tf
        assert tf.config.list_physical_devices("GPU")
        tf.config.set_visible_devices([], "GPU")
        double = tf.function(lambda x: 2 * x, jit_compile=True)
        assert double(tf.constant(2.0)) == 4
        assert "multiply" in double.experimental_get_compiler_ir(tf.constant(2.0))("hlo")
        """
    )


def unpickled_function_uses_xla(pickled):
    function = pickle.loads(pickled).get_concrete_function(tf.TensorSpec([]))
    return function.function_def.attr["_XlaMustCompile"].b


@pytest.mark.once
def test_pickled_function_keeps_its_mark(gpu, without_gpu):
    pickled = pickle.dumps(tf.function(cube, jit_compile=True))
    assert without_gpu(unpickled_function_uses_xla, pickled)
    assert not unpickled_function_uses_xla(pickled)
