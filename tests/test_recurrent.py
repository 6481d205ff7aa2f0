"""LSTM and GRU through CudnnRNNV3, against Keras's own loop on the CPU."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import tfdml

# Up to 256 units one kernel loops over time; wider layers take a product per step.
SIZES = [
    pytest.param(3, 1100, 4, id="cut in time", marks=pytest.mark.full),
    pytest.param(3, 5, 6, id="odd units"),
    pytest.param(2, 3, 260, id="wide"),
    pytest.param(1, 1, 8, id="one step", marks=pytest.mark.full),
    pytest.param(4, 9, 128, id="usual", marks=pytest.mark.full),
    pytest.param(2, 4, 255, id="widest odd loop", marks=pytest.mark.full),
    pytest.param(2, 4, 256, id="widest loop", marks=pytest.mark.full),
]
FEATURES = 7

# Keras says this of any layer that is given a mask as an argument.
pytestmark = pytest.mark.filterwarnings("ignore:.*does not support masking")


def outputs_and_gradients(layer, weights, x, states, mask):
    """Weighs every output by fixed noise, so that each path carries a gradient."""
    layer.build(x.shape)
    layer.set_weights(weights)

    @tf.function
    def run(x, states, mask):
        with tf.GradientTape() as tape:
            tape.watch([x, states])
            outputs = layer(x, initial_state=states, mask=mask, training=True)
            noise = [np.random.default_rng(1).normal(size=y.shape) for y in outputs]
            loss = sum(tf.reduce_sum(y * n) for y, n in zip(outputs, noise))
        return [*outputs, *tape.gradient(loss, [x, *states, *layer.trainable_weights])]

    arguments = tf.nest.map_structure(tf.constant, (x, states, mask))
    graph = run.get_concrete_function(*arguments).graph
    return [y.numpy() for y in run(*arguments)], {op.type for op in graph.get_operations()}


@pytest.mark.parametrize("kind", [keras.layers.LSTM, keras.layers.GRU])
@pytest.mark.parametrize(("batch", "steps", "units"), SIZES)
def test_outputs_states_and_gradients_with_sequence_lengths(kind, batch, steps, units):
    random = np.random.default_rng(0)

    def normal(*shape):
        return random.normal(size=shape).astype("float32")

    lstm = kind is keras.layers.LSTM
    width = units * (4 if lstm else 3)
    bias = normal(width) if lstm else normal(2, width)
    weights = [normal(FEATURES, width) / 3, normal(units, width) / units**0.5, bias]
    x = normal(batch, steps, FEATURES)
    states = [normal(batch, units) for _ in range(2 if lstm else 1)]
    mask = np.arange(steps) < np.linspace(steps, 1, batch).round()[:, None]
    options = {"return_sequences": True, "return_state": True, "zero_output_for_mask": True}

    with tf.device("CPU:0"):
        layer = kind(units, use_cudnn=False, **options)
        expected, _ = outputs_and_gradients(layer, weights, x, states, mask)
    before = tfdml.stats()["dispatches"]
    actual, ops = outputs_and_gradients(kind(units, **options), weights, x, states, mask)

    assert {"CudnnRNNV3", "CudnnRNNBackpropV3"} <= ops
    assert tfdml.stats()["dispatches"] > before
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5 * np.abs(wanted).max())


def run_lstm(time_major=True, params=4 * 2 * (3 + 2 + 2), lengths=(4, 2), **attributes):
    x = np.sin(np.arange(24, dtype="float32")).reshape(4, 2, 3)
    state = tf.zeros([1, 2, 2] if time_major else [2, 1, 2])
    return tf.raw_ops.CudnnRNNV3(
        input=x if time_major else x.swapaxes(0, 1),
        input_h=state,
        input_c=state,
        params=np.cos(np.arange(params, dtype="float32")),
        sequence_lengths=lengths,
        time_major=time_major,
        **attributes,
    )


def test_time_major_is_the_transpose_of_batch_major():
    output = run_lstm(time_major=True).output.numpy()
    assert output[:2].all()
    assert not output[2:, 1].any()
    np.testing.assert_array_equal(output, run_lstm(time_major=False).output.numpy().swapaxes(0, 1))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"params": 5}, tf.errors.InvalidArgumentError),
        ({"lengths": (4,)}, tf.errors.InvalidArgumentError),
        ({"direction": "bidirectional"}, tf.errors.InvalidArgumentError),
    ],
)
def test_bad_arguments_raise(arguments, error):
    with pytest.raises(error):
        run_lstm(**arguments)


def test_gru_gates_are_in_the_order_of_cudnn():
    reset, update, candidate, recurrent_candidate, hidden = 2.0, -1.0, 0.3, 0.7, 0.5
    biases = [reset, update, candidate, 0, 0, recurrent_candidate]
    output = tf.raw_ops.CudnnRNNV3(
        input=[[[0.0]]],
        input_h=[[[hidden]]],
        input_c=0.0,
        params=[0.0] * 6 + biases,
        sequence_lengths=[1],
        rnn_mode="gru",
    ).output
    r, z = 1 / (1 + np.exp([-reset, -update]))
    expected = z * hidden + (1 - z) * np.tanh(candidate + r * recurrent_candidate)
    np.testing.assert_allclose(output, [[[expected]]], rtol=1e-6)
    assert not tf.sysconfig.get_build_info()["is_cuda_build"]
