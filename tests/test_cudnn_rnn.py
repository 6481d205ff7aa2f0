"""Every generation and option of the CudnnRNN ops, against the same formulas on the CPU."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest
import tensorflow as tf

STEPS, BATCH, FEATURES, UNITS = 4, 3, 5, 6
GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}
full = partial(pytest.param, marks=pytest.mark.full)


@dataclass
class Model:
    mode: str
    layers: int = 1
    directions: int = 1
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @property
    def attributes(self):
        direction = "bidirectional" if self.directions == 2 else "unidirectional"
        return {"rnn_mode": self.mode, "direction": direction}

    @property
    def sweeps(self):
        return self.layers * self.directions

    def canonical_shapes(self):
        """A matrix for each gate on the input and then the recurrent side, and as many biases."""
        matrices = []
        for sweep in range(self.sweeps):
            width = FEATURES if sweep < self.directions else self.directions * UNITS
            matrices += [(UNITS, width)] * GATES[self.mode] + [(UNITS, UNITS)] * GATES[self.mode]
        return matrices + [(UNITS,)] * len(matrices)

    def draw(self, *shape):
        return self.random.uniform(-0.6, 0.6, shape).astype("float32")

    def draw_inputs(self):
        """The sequence, both states and the weights, time-major."""
        count = sum(np.prod(shape) for shape in self.canonical_shapes())
        states = [self.draw(self.sweeps, BATCH, UNITS) for _ in range(2)]
        return [self.draw(STEPS, BATCH, FEATURES) * 3, *states, self.draw(count)]

    def split(self, params):
        shapes = self.canonical_shapes()
        pieces = tf.split(params, [np.prod(shape) for shape in shapes])
        return [tf.reshape(piece, shape) for piece, shape in zip(pieces, shapes)]


def step(mode, inputs, recurrent, hidden, cell):
    if mode == "lstm":
        i, f, c, o = (a + b for a, b in zip(inputs, recurrent))
        cell = tf.sigmoid(f) * cell + tf.sigmoid(i) * tf.tanh(c)
        return tf.sigmoid(o) * tf.tanh(cell), cell
    if mode == "gru":
        reset, update = (tf.sigmoid(inputs[k] + recurrent[k]) for k in range(2))
        return update * hidden + (1 - update) * tf.tanh(inputs[2] + reset * recurrent[2]), cell
    return (tf.tanh if mode == "rnn_tanh" else tf.nn.relu)(inputs[0] + recurrent[0]), cell


def reference(model, x, hiddens, cells, params, lengths=(STEPS,) * BATCH, between_layers=1.0):
    gates = GATES[model.mode]
    tensors = model.split(params)
    pairs = list(zip(tensors, tensors[len(tensors) // 2 :]))
    finals = []

    def sweep(index, x, order):
        hidden, cell, outputs = hiddens[index], cells[index], [None] * STEPS
        for t in order:
            own = pairs[2 * gates * index : 2 * gates * (index + 1)]
            sides = [x[t]] * gates + [hidden] * gates
            sums = [tf.matmul(v, w, transpose_b=True) + b for v, (w, b) in zip(sides, own)]
            new = step(model.mode, sums[:gates], sums[gates:], hidden, cell)
            running = t < np.array(lengths)[:, None]
            hidden, cell = tf.where(running, new[0], hidden), tf.where(running, new[1], cell)
            outputs[t] = tf.where(running, hidden, 0.0)
        finals.append((hidden, cell))
        return tf.stack(outputs)

    orders = [range(STEPS), range(STEPS)[::-1]][: model.directions]
    for layer in range(model.layers):
        x = x * between_layers if layer else x
        first = layer * model.directions
        x = tf.concat([sweep(first + k, x, order) for k, order in enumerate(orders)], 2)
    return [x, *(tf.stack(states) for states in zip(*finals))]


def cudnn(op, model, x, hiddens, cells, params, lengths=None, **attributes):
    """Takes and gives time-major tensors, whatever the op is told."""

    def reordered(x):
        is_time_major = attributes.get("time_major", True) or x.shape.rank != 3
        return x if is_time_major else tf.transpose(x, [1, 0, 2])

    if lengths is not None:
        attributes["sequence_lengths"] = lengths
    results = getattr(tf.raw_ops, op)(
        input=reordered(x),
        input_h=reordered(hiddens),
        input_c=reordered(cells),
        params=params,
        **model.attributes,
        **attributes,
    )
    return [reordered(result) for result in results[:3]]


def results_and_gradients(model, run, arrays, dtype="float32"):
    """Weighs every result by fixed noise. Only an LSTM has cells."""
    inputs = [tf.constant(array) for array in arrays]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        results = run(model, *(tf.cast(x, dtype) for x in inputs))
        results = [tf.cast(y, "float32") for y in results[: 3 if model.mode == "lstm" else 2]]
        noise = [np.random.default_rng(1).normal(size=y.shape) for y in results]
        loss = sum(tf.reduce_sum(y * n) for y, n in zip(results, noise))
    return [*results, *tape.gradient(loss, inputs, unconnected_gradients="zero")]


def assert_close(actual, expected, tolerance=1e-5):
    assert len(actual) == len(expected)
    for index, (got, wanted) in enumerate(zip(actual, expected)):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(
            got, wanted, tolerance, tolerance * np.abs(wanted).max(), err_msg=f"result {index}"
        )


LENGTHS = {"lengths": [4, 1, 3]}


@pytest.mark.parametrize(
    ("op", "model", "options"),
    [
        pytest.param("CudnnRNNV3", Model("gru", 2, 2), LENGTHS, id="deep two-way GRU"),
        full("CudnnRNN", Model("rnn_tanh"), {}, id="first generation, tanh"),
        full("CudnnRNN", Model("lstm"), {}, id="first generation, LSTM"),
        full("CudnnRNNV2", Model("lstm", 3), {}, id="second generation, deep LSTM"),
        full("CudnnRNNV2", Model("rnn_relu", 2, 2), {}, id="second generation, two-way relu"),
        full("CudnnRNNV3", Model("rnn_tanh", 1, 2), LENGTHS, id="two-way tanh"),
        full("CudnnRNNV3", Model("lstm", 2, 2), {**LENGTHS, "time_major": False}, id="batch major"),
    ],
)
def test_results_and_gradients(op, model, options, on_gpu):
    arrays = model.draw_inputs()
    with tf.device("/CPU:0"):
        run = partial(reference, lengths=options.get("lengths", [STEPS] * BATCH))
        expected = results_and_gradients(model, run, arrays)
    compute = partial(results_and_gradients, model, partial(cudnn, op, **options), arrays)
    with on_gpu():
        assert_close(tf.function(compute, autograph=False)(), expected)


@pytest.mark.full
@pytest.mark.parametrize(("dtype", "tolerance"), [("float16", 4e-3), ("bfloat16", 3e-2)])
@pytest.mark.parametrize("op", ["CudnnRNN", "CudnnRNNV2", "CudnnRNNV3"])
def test_halves_eagerly(op, dtype, tolerance, on_gpu):
    model = Model("lstm", 2)
    arrays = model.draw_inputs()
    options = LENGTHS if op == "CudnnRNNV3" else {}
    with tf.device("/CPU:0"):
        expected = results_and_gradients(model, partial(reference, **options), arrays)
    with on_gpu():
        actual = results_and_gradients(model, partial(cudnn, op, **options), arrays, dtype)
    assert_close(actual, expected, tolerance)


@pytest.mark.full
def test_dropout_acts_between_layers_and_reaches_the_gradients(on_gpu):
    """The second layer hands its input on unchanged, which shows what was dropped."""
    model, rate = Model("rnn_relu", 2), 0.4
    x, hiddens, cells, params = model.draw_inputs()
    with tf.device("/CPU:0"):
        tensors = [tensor.numpy() for tensor in model.split(params)]
    tensors[2], tensors[3] = np.eye(UNITS), np.zeros((UNITS, UNITS))
    tensors[4], tensors[6], tensors[7] = np.full(UNITS, 30), np.zeros(UNITS), np.zeros(UNITS)
    tensors[1] /= 10  # With the large bias, this keeps the first layer's results positive.
    arrays = [x, hiddens, cells, np.concatenate([t.ravel() for t in tensors], dtype="float32")]

    run = partial(cudnn, "CudnnRNN", dropout=rate, seed=1, seed2=2)
    with on_gpu():
        first, second = (results_and_gradients(model, run, arrays) for _ in range(2))
        inferred = run(model, *map(tf.constant, arrays), is_training=False)[0]

    kept = first[0].numpy() != 0
    assert 0.4 < kept.mean() < 0.8
    assert (kept != (second[0].numpy() != 0)).any()
    with tf.device("/CPU:0"):
        dropping = partial(reference, between_layers=kept / (1 - rate))
        assert_close(first, results_and_gradients(model, dropping, arrays))
        assert_close([inferred], reference(model, *map(tf.constant, arrays))[:1])


@pytest.mark.parametrize("dtype", ["float32", full("float16"), full("bfloat16")])
@pytest.mark.parametrize(
    ("version", "model"), [("", Model("gru", 2)), full("V2", Model("lstm", 2, 2))]
)
def test_weight_converters(version, model, dtype, on_gpu):
    with tf.device("/CPU:0"):
        params = tf.cast(model.draw_inputs()[3], dtype)
        expected = model.split(params)
    count = len(expected) // 2
    sizes = {"num_layers": model.layers, "num_units": UNITS, "input_size": FEATURES}
    sizes.update(model.attributes)
    names = ["num_params_weights", "num_params_biases"] if version else ["num_params"]

    with on_gpu():
        size = tf.raw_ops.CudnnRNNParamsSize(T=dtype, S="int32", **sizes)
        weights, biases = getattr(tf.raw_ops, f"CudnnRNNParamsToCanonical{version}")(
            params=params, **dict.fromkeys(names, count), **sizes
        )
        joined = getattr(tf.raw_ops, f"CudnnRNNCanonicalToParams{version}")(
            weights=weights, biases=biases, **sizes
        )
    assert size.numpy().tolist() == [len(params)]
    for got, wanted in zip([*weights, *biases, joined], [*expected, params]):
        np.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize(
    ("model", "attributes", "error"),
    [
        (Model("lstm", 1, 2), {}, tf.errors.InvalidArgumentError),
        (Model("gru"), {}, tf.errors.InvalidArgumentError),
        (Model("lstm"), {"dropout": 1.5}, tf.errors.InvalidArgumentError),
        (Model("lstm"), {"num_proj": 2}, tf.errors.UnimplementedError),
        (Model("lstm"), {"input_mode": "skip_input"}, tf.errors.UnimplementedError),
    ],
)
def test_attributes_that_do_not_fit_one_lstm_layer_raise(model, attributes, error, gpu):
    inputs = map(tf.constant, Model("lstm").draw_inputs())
    with pytest.raises(error):
        cudnn("CudnnRNNV3", model, *inputs, **LENGTHS, **attributes)
