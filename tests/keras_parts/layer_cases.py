"""How to put each built-in layer into a small model."""

from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from keras import layers

SAMPLES = 6
VECTOR = (6,)
SEQUENCE = (7, 4)
IMAGE = (8, 8, 3)
VOLUME = (4, 5, 4, 2)
SPATIAL = {"1D": SEQUENCE, "2D": IMAGE, "3D": VOLUME}


def normal(random, shape):
    return random.normal(size=shape).astype("float32")


def pixels(random, shape):
    return random.uniform(0, 255, shape).astype("float32")


def tokens(random, shape):
    return random.integers(0, 9, shape, dtype="int32")


def words(random, shape):
    return tf.constant(random.choice(["a b", "b", "c a", "d"], shape))


@dataclass(frozen=True)
class Case:
    connect: Callable  # Takes the layer's class and a tensor, and gives a tensor.
    shape: tuple
    draw: Callable = normal
    # A trainable layer then comes first, so that the layer's own gradient is used.
    differentiable: bool = True


def plain(shape, *arguments, **options):
    return Case(lambda kind, x: kind(*arguments, **options)(x), shape)


def preprocessing(shape, draw, *arguments, **options):
    return Case(plain(shape, *arguments, **options).connect, shape, draw, differentiable=False)


def augmentation(*arguments, **options):
    return preprocessing(IMAGE, pixels, *arguments, **options)


def around(shape, make_inner):
    return Case(lambda kind, x: kind(make_inner())(x), shape)


def of_two(shape, **options):
    return Case(lambda kind, x: kind(**options)([x, layers.Dense(shape[-1])(x)]), shape)


def attention(**options):
    return Case(lambda kind, x: kind(**options)(x, x, use_causal_mask=True), SEQUENCE)


def cell(*arguments, **options):
    return Case(lambda kind, x: layers.RNN(kind(*arguments, **options))(x), SEQUENCE)


def reversible_embedding(kind, x):
    layer = kind(9, 4)
    return layer(layer(x), reverse=True)


def bounding_boxes(kind, x):
    given = {"images": x, "bounding_boxes": {"boxes": x[:, :5, :4, 0], "labels": x[:, :5, 4, 0]}}
    return kind(3, bounding_box_format="xyxy")(given)["bounding_boxes"]["boxes"]


def spatial_cases(suffix, shape):
    rank = len(shape) - 1
    cases = {
        "AdaptiveAveragePooling": plain(shape, 3),
        "AdaptiveMaxPooling": plain(shape, 3),
        "AveragePooling": plain(shape, 3, 2, "same"),
        "MaxPooling": plain(shape, 3, 2, "same"),
        "GlobalAveragePooling": plain(shape),
        "GlobalMaxPooling": plain(shape),
        "Conv": plain(shape, 3, 2, strides=2, padding="same"),
        "Cropping": plain(shape, 1),
        "SpatialDropout": plain(shape, 0.3),
        "UpSampling": plain(shape),
        "ZeroPadding": plain(shape),
        "ConvLSTM": plain((2, *shape), 2, 2),
    }
    if rank < 3:
        cases["DepthwiseConv"] = plain(shape, 3, depth_multiplier=2)
        cases["SeparableConv"] = plain(shape, 4, 3)
    return {
        **{name + suffix: case for name, case in cases.items()},
        f"Conv{suffix}Transpose": plain(shape, 3, 3, strides=2),
    }


CORE = {
    "Activation": plain(VECTOR, "gelu"),
    "ActivityRegularization": plain(VECTOR, l1=0.1, l2=0.1),
    "AlphaDropout": plain(VECTOR, 0.3),
    "Dense": plain(VECTOR, 5),
    "Dropout": plain(VECTOR, 0.3),
    "EinsumDense": plain(SEQUENCE, "abc,cde->abde", (7, 2, 3), bias_axes="de"),
    "Embedding": preprocessing(VECTOR, tokens, 9, 4),
    "GaussianDropout": plain(VECTOR, 0.3),
    "GaussianNoise": plain(VECTOR, 0.3),
    "Lambda": plain(VECTOR, keras.ops.square),
    "Permute": plain(IMAGE, (3, 1, 2)),
    "RepeatVector": plain(VECTOR, 3),
    "Reshape": plain(IMAGE, (-1, 6)),
    "ReversibleEmbedding": Case(reversible_embedding, VECTOR, tokens, differentiable=False),
    "TernaryDense": plain(VECTOR, 5),
    **dict.fromkeys(["ELU", "LeakyReLU", "PReLU", "ReLU", "Softmax"], plain(VECTOR)),
    **dict.fromkeys(["Flatten", "Identity", "Masking"], plain(SEQUENCE)),
}
MERGING = {
    **dict.fromkeys(
        ["Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract"],
        of_two(SEQUENCE),
    ),
    "Dot": of_two(SEQUENCE, axes=2, normalize=True),
    "AdditiveAttention": of_two(SEQUENCE),
    "Attention": of_two(SEQUENCE, use_scale=True),
    "GroupedQueryAttention": attention(head_dim=3, num_query_heads=4, num_key_value_heads=2),
    "MultiHeadAttention": attention(num_heads=2, key_dim=3),
}
NORMALIZING = {
    **dict.fromkeys(
        ["BatchNormalization", "LayerNormalization", "RMSNormalization", "UnitNormalization"],
        plain(SEQUENCE),
    ),
    "GroupNormalization": plain(SEQUENCE, 2),
    "SpectralNormalization": around(VECTOR, lambda: layers.Dense(5)),
}
RECURRENT = {
    **dict.fromkeys(["GRU", "LSTM", "SimpleRNN"], plain(SEQUENCE, 5)),
    **dict.fromkeys(["GRUCell", "LSTMCell", "SimpleRNNCell"], cell(5)),
    "Bidirectional": around(SEQUENCE, lambda: layers.GRU(5, return_sequences=True)),
    "RNN": around(SEQUENCE, lambda: [layers.GRUCell(3), layers.SimpleRNNCell(2)]),
    "StackedRNNCells": Case(
        lambda kind, x: layers.RNN(kind([layers.LSTMCell(3), layers.GRUCell(2)]))(x), SEQUENCE
    ),
    "TimeDistributed": around(SEQUENCE, lambda: layers.Dense(5)),
}
PREPROCESSING = {
    "CategoryEncoding": preprocessing(VECTOR, tokens, 9, "count"),
    "Discretization": preprocessing(VECTOR, normal, [-1.0, 0.0, 0.5]),
    "HashedCrossing": Case(lambda kind, x: kind(5)((x, x + 1)), (1,), tokens, differentiable=False),
    "Hashing": preprocessing(VECTOR, tokens, 5),
    "IntegerLookup": preprocessing(VECTOR, tokens, vocabulary=[1, 3, 4]),
    "StringLookup": preprocessing(VECTOR, words, vocabulary=["b", "d"]),
    "TextVectorization": preprocessing(
        (1,), words, vocabulary=["a", "b"], output_sequence_length=3
    ),
    "Normalization": plain(VECTOR, mean=1.0, variance=2.0),
    "Rescaling": plain(VECTOR, 0.5, 1.0),
    "Pipeline": around(IMAGE, lambda: [layers.Rescaling(2.0), layers.RandomFlip()]),
    "MelSpectrogram": plain((96,), fft_length=32, sequence_stride=16, num_mel_bins=4),
    "STFTSpectrogram": plain((96, 1), frame_length=16, frame_step=8, window=None),
    "CenterCrop": plain(IMAGE, 5, 4),
    "Resizing": plain(IMAGE, 5, 11),
    "MaxNumBoundingBoxes": Case(bounding_boxes, IMAGE),
}
AUGMENTING = {
    **dict.fromkeys(
        [
            *("AugMix", "AutoContrast", "CutMix", "MixUp", "Mosaic", "RandAugment"),
            *("RandomElasticTransform", "RandomErasing", "RandomFlip", "RandomGaussianBlur"),
            *("RandomGrayscale", "RandomInvert", "RandomPerspective"),
        ],
        augmentation(),
    ),
    **dict.fromkeys(
        [
            *("RandomBrightness", "RandomColorDegeneration", "RandomContrast", "RandomHue"),
            *("RandomRotation", "RandomSaturation", "RandomSharpness", "RandomZoom"),
        ],
        augmentation(0.4),
    ),
    **dict.fromkeys(["RandomShear", "RandomTranslation", "Solarization"], augmentation(0.3, 0.2)),
    "ContrastLimitedAdaptiveHistogramEqualization": augmentation(tile_grid_size=(2, 2)),
    "Equalization": augmentation(bins=8),
    "RandomColorJitter": augmentation((0, 255), 0.2, 0.2, 0.2, 0.2),
    "RandomCrop": augmentation(5, 4),
    "RandomPosterization": augmentation(4),
}

CASES = {**CORE, **MERGING, **NORMALIZING, **RECURRENT, **PREPROCESSING, **AUGMENTING}
for suffix, shape in SPATIAL.items():
    CASES.update(spatial_cases(suffix, shape))

# The float ops of these layers that have no GPU kernel.
ON_CPU = {
    "AugMix": "^StatelessRandomGamma|float64",
    "CutMix": "^StatelessRandomGamma",
    "MixUp": "^StatelessRandomGamma",
    "RandAugment": "float64",
    "RandomPerspective": "^MatrixSolve",
}

WITHOUT_CASES = {
    "FlaxLayer": "needs JAX",
    "JaxLayer": "needs JAX",
    "TorchModuleWrapper": "needs PyTorch",
    "InputLayer": "is in every model",
    "Wrapper": "is abstract",
    "TFSMLayer": "has a test of its own",
}


def data_for(name):
    random = np.random.default_rng(0)
    case = CASES[name]
    return case.draw(random, (SAMPLES, *case.shape)), normal(random, (SAMPLES, 2))


def model_with(name):
    case = CASES[name]
    dtype = {tokens: "int32", words: "string"}.get(case.draw, "float32")
    x = inputs = keras.Input(case.shape, SAMPLES, dtype)
    if case.differentiable:
        x = layers.Dense(case.shape[-1])(x)
    x = keras.ops.cast(case.connect(getattr(layers, name), x), "float32")
    x = layers.Flatten()(x / 255 if case.draw is pixels else x)
    model = keras.Model(inputs, layers.Dense(2)(x))
    model.compile(keras.optimizers.SGD(1e-3), "mse")
    return model
