"""One model from each family of keras.applications predicts like the CPU."""

import inspect

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_parts.catalog import parameters
from support.gpu import counted
from support.graphs import executed_nodes, float_ops_on_cpu

SAMPLES = 8
# How far a logit may be from the CPU's, as a share of how much the logits differ between images.
TOLERANCE = 0.01

# The smallest model of each family, and the smallest image that it takes.
SMALLEST = {
    "convnext": ("ConvNeXtTiny", 32),
    "densenet": ("DenseNet121", 32),
    "efficientnet": ("EfficientNetB0", 32),
    "efficientnet_v2": ("EfficientNetV2B0", 32),
    "inception_resnet_v2": ("InceptionResNetV2", 75),
    "inception_v3": ("InceptionV3", 75),
    "mobilenet": ("MobileNet", 32),
    "mobilenet_v2": ("MobileNetV2", 32),
    "mobilenet_v3": ("MobileNetV3Small", 32),
    "nasnet": ("NASNetMobile", 32),
    "resnet": ("ResNet50", 32),
    "resnet_v2": ("ResNet50V2", 32),
    "vgg16": ("VGG16", 32),
    "vgg19": ("VGG19", 32),
    "xception": ("Xception", 71),
}


def build(family):
    name, size = SMALLEST[family]
    keras.backend.clear_session()
    return getattr(keras.applications, name)(
        weights=None, input_shape=(size, size, 3), classes=10, classifier_activation=None
    )


def prepare(family):
    """Gives weights under which every layer matters, and images with their logits.

    As they start, biases and layer scales are zero or nearly so, and batch normalisation lets the
    signal die away. Normalised in earnest, a deep network instead amplifies rounding errors, unless
    most of its units are in their linear range.
    """
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    model = build(family)
    for weight in model.trainable_weights:
        if len(weight.shape) == 1:
            weight.assign_add(random.normal(0, 0.1, weight.shape).astype("float32"))
        else:
            weight.assign(weight * 2**0.5)  # Makes up for what a ReLU cuts off.
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.beta.assign(layer.beta + 1)
        elif isinstance(layer, keras.layers.Dropout):
            layer.rate = 0.0

    brightness = random.uniform(0, 255, (SAMPLES, 1, 1, 3))
    images = (brightness * random.random((SAMPLES, *model.input_shape[1:]))).astype("float32")
    model(images, training=True)
    return model.get_weights(), images, model(images).numpy()


def test_every_family_has_a_model():
    functions = filter(inspect.isfunction, vars(keras.applications).values())
    assert {function.__module__.split(".")[-1] for function in functions} == set(SMALLEST)


@pytest.mark.parametrize("family", parameters(SMALLEST, ["mobilenet"]))
def test_application(family, gpu, without_gpu):
    weights, images, expected = without_gpu(prepare, family)
    spread = expected.std(axis=0).mean()
    assert spread > 0.01 * np.abs(expected).mean(), "the logits hardly depend on the image"

    model = build(family)
    model.set_weights(weights)
    with counted() as work, executed_nodes() as nodes:
        # predict() wraps this in a second function, which executed_nodes() takes for an eager op.
        actual = tf.function(model.predict_step)(tf.constant(images)).numpy()
    assert work["dispatches"] > 0
    assert any("GPU" in node.device for node in nodes)
    assert float_ops_on_cpu(nodes) == []
    np.testing.assert_allclose(actual, expected, rtol=0, atol=TOLERANCE * spread)
