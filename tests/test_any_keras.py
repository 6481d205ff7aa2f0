"""What must train with whichever Keras is `tf.keras`. tests/versions runs this on each one."""

import h5py
import numpy as np
import pytest
import tensorflow as tf

from support.profiles import dispatched_ops, planes_in

keras = tf.keras
layers = keras.layers
random = np.random.default_rng(0)


def assert_follows_the_cpu(build, data, gpu_work, cpu_build=None):
    with tf.device("/CPU:0"):
        reference = (cpu_build or build)()
        # Keras's own are so small that gates in the wrong order would hardly show.
        initial = [random.normal(0, 0.7, array.shape) for array in reference.get_weights()]
        reference.set_weights(initial)
        expected = reference.fit(*data, batch_size=4, epochs=2, shuffle=False, verbose=0)
    model = build()
    model.set_weights(initial)
    with gpu_work():
        actual = model.fit(*data, batch_size=4, epochs=2, shuffle=False, verbose=0)
    np.testing.assert_allclose(actual.history["loss"], expected.history["loss"], rtol=1e-4)
    for weights, wanted in zip(model.get_weights(), reference.get_weights()):
        np.testing.assert_allclose(weights, wanted, atol=1e-4)


def compiled(*stack, optimizer="adam", **options):
    model = keras.Sequential(stack)
    model.compile(optimizer, "mse", **options)
    return model


def labelled(inputs):
    return inputs, random.normal(size=(len(inputs), 1)).astype("float32")


@pytest.mark.parametrize("options", [{}, {"jit_compile": True}], ids=["default", "jit_compile"])
def test_models_and_optimizers_that_ask_for_xla_train(options, gpu_work):
    """https://github.com/microsoft/tensorflow-directml-plugin/issues/332
    https://github.com/keras-team/tf-keras/issues/337
    """

    def build():
        stack = [keras.Input((3, 2)), layers.Flatten(), layers.Dense(8, "relu"), layers.Dense(1)]
        return compiled(*stack, **options)

    assert_follows_the_cpu(build, labelled(random.normal(size=(8, 3, 2))), gpu_work)


@pytest.mark.parametrize("cell", ["LSTM", "GRU"])
def test_default_recurrent_layers_train_on_an_embedding(cell, gpu_work, tmp_path):
    """https://github.com/microsoft/tensorflow-directml-plugin/issues/327
    https://github.com/microsoft/tensorflow-directml-plugin/issues/251
    """

    def build(**options):
        recurrent = layers.Bidirectional(getattr(layers, cell)(4, **options))
        tokens = keras.Input((5,), dtype="int32")
        return compiled(tokens, layers.Embedding(9, 3), recurrent, layers.Dense(1))

    # No Keras gives an unrolled layer to the fused op, which the CPU lacks.
    data = labelled(random.integers(9, size=(8, 5)))
    with tf.profiler.experimental.Profile(str(tmp_path)):
        assert_follows_the_cpu(build, data, gpu_work, lambda: build(unroll=True))
    ops = dispatched_ops(planes_in(tmp_path)["/device:GPU:0"])
    assert any(":CudnnRNNBackprop" in op for op in ops)


def test_callback_counts_in_a_float64_variable(gpu_work):
    """https://github.com/microsoft/tensorflow-directml/issues/376"""
    total = tf.Variable(1.0, dtype=tf.float64)
    assert "GPU" in total.device
    count = keras.callbacks.LambdaCallback(
        on_batch_end=lambda batch, logs: total.assign_add(2.0**-40)
    )
    model = compiled(keras.Input((2,)), layers.Dense(1))
    with gpu_work():
        model.fit(*labelled(np.ones((8, 2))), batch_size=2, callbacks=[count], verbose=0)
    assert total.numpy() == 1 + 2.0**-38


@pytest.mark.parametrize("mode", [lambda f: f, tf.function], ids=["eager", "function"])
def test_unseeded_random_numbers_differ_on_every_call(mode, gpu_work):
    """https://github.com/tensorflow/tensorflow/issues/53505"""
    dropout, ones = layers.Dropout(0.5), tf.ones(64)
    for draw in (lambda: tf.random.uniform((10,)), lambda: dropout(ones, training=True)):
        draw = mode(draw)
        with gpu_work():
            assert len({draw().numpy().tobytes() for _ in range(5)}) == 5


def test_float16_convolution_with_bias_and_relu_in_a_graph(on_gpu):
    """TensorFlow's remapper would fuse these into an op that has no kernel.

    https://github.com/microsoft/tensorflow-directml-plugin/issues/347
    """
    images, kernel, bias = (
        random.integers(-3, 4, shape).astype("float16") for shape in [(2, 5, 6, 3), (3, 3, 3, 4), 4]
    )

    def block(images, layout):
        sums = tf.nn.conv2d(images, kernel, (1, 2), "SAME", layout)
        return tf.nn.relu(tf.nn.bias_add(sums, bias, layout))

    with tf.device("/CPU:0"):
        expected = block(images, "NHWC").numpy()
    with on_gpu():
        actual = tf.function(block)(tf.constant(images.transpose(0, 3, 1, 2)), "NCHW").numpy()
    np.testing.assert_array_equal(actual.transpose(0, 2, 3, 1), expected)


def test_validation_follows_the_cpu_on_a_frozen_normalised_base(gpu_work):
    """https://github.com/microsoft/tensorflow-directml/issues/213"""
    images, labels = labelled(random.normal(size=(8, 6, 6, 2)).astype("float32"))

    def validation_losses(weights):
        base = [layers.Conv2D(4, 3), layers.BatchNormalization(), layers.ReLU()]
        for layer in base:
            layer.trainable = False
        head = [layers.BatchNormalization(momentum=0.5), layers.GlobalAveragePooling2D()]
        model = compiled(keras.Input((6, 6, 2)), *base, *head, layers.Dense(1))
        weights[:] = weights or [array + 0.1 for array in model.get_weights()]
        model.set_weights(weights)
        options = {"batch_size": 4, "epochs": 3, "shuffle": False, "verbose": 0}
        return model.fit(images, labels, validation_split=0.5, **options).history["val_loss"]

    shared_weights = []
    with tf.device("/CPU:0"):
        expected = validation_losses(shared_weights)
    with gpu_work():
        np.testing.assert_allclose(validation_losses(shared_weights), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("method", "name"), [("save", "m.keras"), ("save", "m.h5"), ("save_weights", "m.weights.h5")]
)
def test_a_save_that_fails_halfway_leaves_the_last_file(method, name, tmp_path, monkeypatch):
    def fail(*args, **kwargs):
        raise tf.errors.InternalError(None, None, "the device was removed")

    save = getattr(compiled(keras.Input((2,)), layers.Dense(1)), method)
    save(str(tmp_path / name))
    last_good = (tmp_path / name).read_bytes()
    monkeypatch.setattr(h5py.Group, "create_dataset", fail)
    with pytest.raises(tf.errors.InternalError, match="removed"):
        save(str(tmp_path / name))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [last_good]
