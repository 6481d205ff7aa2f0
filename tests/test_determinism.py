"""With enable_op_determinism and a seed, runs give the same bits."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import config

TRAINING = """
    import hashlib, keras, numpy as np, tensorflow as tf, tfdml
    from keras import layers

    keras.utils.set_random_seed(1)
    tf.config.experimental.enable_op_determinism()
    model = keras.Sequential([
        layers.Embedding(7, 32), layers.Conv1D(8, 3), layers.BatchNormalization(),
        layers.Dropout(0.2), layers.GRU(4), layers.Dense(1),
    ])
    model.compile("adam", "mse")
    model.fit(np.random.randint(7, size=(256, 64)), np.random.rand(256), batch_size=128, verbose=0)
    assert tfdml.stats()["dispatches"] > 0
    print(hashlib.sha256(b"".join(w.tobytes() for w in model.get_weights())).hexdigest())
"""


@pytest.fixture
def determinism():
    config.enable_op_determinism()
    yield
    config.disable_op_determinism()


def test_sums_into_shared_rows_repeat_to_the_bit(on_gpu, request):
    numbers = np.random.default_rng(0)
    values = numbers.standard_normal((4096, 8), np.float32)
    rows = numbers.integers(-1, 5, 4096)

    def sums():
        with on_gpu() as work:
            return tf.math.unsorted_segment_sum(values, rows, 5).numpy(), work

    _, usual_work = sums()
    request.getfixturevalue("determinism")
    first, ordered_work = sums()
    assert ordered_work["dispatches"] > usual_work["dispatches"], "the plan with atomics was reused"
    expected = [values[rows == row].sum(0, np.float64) for row in range(5)]
    np.testing.assert_allclose(first, expected, atol=1e-4)
    assert all(sums()[0].tobytes() == first.tobytes() for _ in range(5))


@pytest.mark.full
def test_two_processes_train_to_the_same_bits(run_python):
    assert run_python(TRAINING).stdout == run_python(TRAINING).stdout
