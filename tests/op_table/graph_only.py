"""Ops that cannot run eagerly: TensorFlow has retired them, or replaces them in a graph."""

from op_table.schema import ALL, FLOATS, NUMBERS, Accuracy, Row, between, call, data
from op_table.volumes import FILTERS, HALVING, POOLED, VOLUMES

IMAGES = data(2, 3, 4, 5)
VECTOR = data(5)
VARIANCE = between(0.5, 2, 5)


def global_normalization(op, *last_inputs):
    samples = [call(IMAGES, VECTOR, VARIANCE, *last_inputs, 1e-3, scale) for scale in (True, False)]
    return Row(op, FLOATS, samples, accuracy=Accuracy.SUMMED)


def volume_gradient(op):
    sample = call(data(*VOLUMES), data(*FILTERS), data(*POOLED, 2), **HALVING)
    return Row(op, ("float32", "float16"), [sample], accuracy=Accuracy.SUMMED)


GRAPH_ROWS = [
    Row(
        "AdjustContrast",
        ("float32", "int32", "int16", "int8", "uint8"),
        [call(between(0, 100, 2, 5, 4, 3), 1.5, 10.0, 90.0)],
        accuracy=Accuracy.SUMMED,
    ),
    Row("BatchMatrixDiag", ALL, [call(data(2, 4))]),
    Row("BatchMatrixDiagPart", ALL, [call(data(2, 4, 4))]),
    Row("BatchMatrixSetDiag", ALL, [call(data(2, 4, 4), data(2, 4))]),
    Row("BatchMatrixBandPart", NUMBERS, [call(data(2, 4, 5), 1, 2)]),
    global_normalization("BatchNormWithGlobalNormalization", VECTOR, VECTOR),
    global_normalization("BatchNormWithGlobalNormalizationGrad", VECTOR, IMAGES),
    volume_gradient("Conv3DBackpropFilter"),
    volume_gradient("Conv3DBackpropInput"),
    Row("ParallelConcat", ALL, [call([data(1, 3, 5)] * 3, [3, 3, 5])]),
]
