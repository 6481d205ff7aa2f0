"""The adjustments to Keras's loop save waits and change nothing that a user can see."""

import gc
import re
import threading

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras.src.utils import python_utils

from support import dense, training
from tfdml import loader

pytestmark = [pytest.mark.once, pytest.mark.usefixtures("gpu")]

STEPS = 12
EPOCH_END_AND_TRAIN_END = 2


@pytest.fixture
def reads(monkeypatch):
    """Counts the logs that Keras's callback list converts to Python values."""
    converted = []
    pythonify_logs = python_utils.pythonify_logs

    def counting(logs):
        if logs:
            converted.append(logs)
        return pythonify_logs(logs)

    monkeypatch.setattr(python_utils, "pythonify_logs", counting)
    return converted


def fit(**options):
    keras.utils.set_random_seed(0)
    x, y = dense.data(STEPS * dense.BATCH_SIZE)
    options = {"batch_size": dense.BATCH_SIZE, "verbose": 0, "shuffle": False, **options}
    return dense.model().fit(x, y, **options).history


@pytest.mark.parametrize("verbose", [0, 2])
def test_steps_are_not_read_for_callbacks_that_act_by_epoch(verbose, reads, tmp_path, gpu_work):
    callbacks = [
        keras.callbacks.EarlyStopping("loss"),
        keras.callbacks.ModelCheckpoint(tmp_path / "model.keras"),
        keras.callbacks.BackupAndRestore(tmp_path / "backup"),
        keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: None),
    ]
    with gpu_work():
        fit(callbacks=callbacks, verbose=verbose)
    assert len(reads) == EPOCH_END_AND_TRAIN_END


def test_predictions_are_not_read_batch_by_batch(reads):
    model, (x, _) = dense.model(), dense.data()
    predictions = model.predict(x, batch_size=dense.BATCH_SIZE)
    np.testing.assert_allclose(predictions, dense.outputs(model, x), atol=1e-5)
    assert reads == []


@pytest.mark.parametrize(("interval", "redraws"), [(1e6, 1), (0, STEPS)])
def test_progress_bar_reads_only_to_redraw(interval, redraws, reads, monkeypatch, capsys):
    class ProgressBar(keras.utils.Progbar):
        def __init__(self, **options):
            super().__init__(interval=interval, **options)

    monkeypatch.setattr("keras.src.callbacks.progbar_logger.Progbar", ProgressBar)
    history = fit(verbose=1)

    shown = re.findall(r"loss: ([\d.]+)", capsys.readouterr().out)
    assert len(shown) == redraws + 1
    assert shown[-1] == f"{history['loss'][0]:.4f}"
    assert len(reads) == redraws + EPOCH_END_AND_TRAIN_END


@pytest.mark.parametrize("hook", ["on_batch_end", "on_train_batch_end", "on_test_batch_end"])
@pytest.mark.parametrize("by_subclass", [True, False])
def test_users_callback_gets_plain_values_at_every_step(hook, by_subclass):
    seen = []
    if by_subclass:
        methods = {hook: lambda self, batch, logs: seen.append(logs)}
        callback = type("Recorder", (keras.callbacks.Callback,), methods)()
    else:
        callback = keras.callbacks.LambdaCallback(**{hook: lambda batch, logs: seen.append(logs)})

    history = fit(callbacks=[callback], validation_data=dense.data(STEPS * dense.BATCH_SIZE))

    assert len(seen) == STEPS
    assert all(type(logs) is dict and type(logs["loss"]) is float for logs in seen)
    assert seen[-1]["loss"] == history["val_loss" if "test" in hook else "loss"][0]


def test_terminate_on_nan_stops_at_the_first_step():
    model, (x, y) = dense.model(), dense.data()
    callbacks = [keras.callbacks.TerminateOnNaN()]
    model.fit(x * np.nan, y, batch_size=dense.BATCH_SIZE, callbacks=callbacks, verbose=0)
    assert int(model.optimizer.iterations.numpy()) == 1


def test_checkpoint_by_step_can_name_its_file_after_the_loss(tmp_path):
    path = tmp_path / "{loss:.6f}.weights.h5"
    history = fit(
        callbacks=[keras.callbacks.ModelCheckpoint(path, save_weights_only=True, save_freq=STEPS)]
    )
    assert [file.name for file in tmp_path.iterdir()] == [f"{history['loss'][0]:.6f}.weights.h5"]


@pytest.mark.parametrize(
    "error", [KeyboardInterrupt(), tf.errors.InternalError(None, None, "lost")]
)
@pytest.mark.parametrize("verbose", [0, 1])
def test_exception_while_reading_logs_stops_fit(error, verbose, monkeypatch):
    model, pending = dense.model(), [error]
    read = tf.__internal__.EagerTensor._numpy

    def fail_first_read_of_a_loss(tensor):
        if pending and tensor.dtype == tf.float32 and tensor.shape == ():
            raise pending.pop()
        return read(tensor)

    model.fit(*dense.data(), batch_size=dense.BATCH_SIZE, verbose=0)
    monkeypatch.setattr(tf.__internal__.EagerTensor, "_numpy", fail_first_read_of_a_loss)
    with pytest.raises(type(error)):
        model.fit(*dense.data(), batch_size=dense.BATCH_SIZE, verbose=verbose)


def two_input_model():
    inputs = {name: keras.Input((3,), name=name) for name in ("b", "a")}
    model = keras.Model(inputs, keras.layers.Dense(2)(inputs["a"] - 2 * inputs["b"]))
    model.compile("sgd", "mse")
    return model


def test_dict_inputs_and_sample_weights_keep_their_places(train_like_cpu):
    x, y = dense.data(14)
    train_like_cpu(
        two_input_model,
        ({"b": x, "a": x[::-1]}, y),
        sample_weight=np.linspace(0, 2, 14),
        batch_size=dense.BATCH_SIZE,
    )


def fit_on_generator():
    keras.utils.set_random_seed(0)
    x, y = dense.data(12)
    batches = tf.data.Dataset.from_generator(
        lambda: ((x[:size], y[:size]) for size in (4, 4, 7, 4, 7, 2)),
        output_signature=(tf.TensorSpec((None, 3)), tf.TensorSpec((None, 2))),
    )
    model = dense.model()
    losses = model.fit(batches, epochs=2, shuffle=False, verbose=0).history["loss"]
    return losses, int(model.optimizer.iterations.numpy())


def test_dataset_of_unknown_length_and_batch_size(gpu_work, without_gpu):
    with gpu_work():
        losses, steps = fit_on_generator()
    expected_losses, expected_steps = without_gpu(fit_on_generator)
    assert steps == expected_steps == 12
    np.testing.assert_allclose(losses, expected_losses, training.LOSS_TOLERANCE)


class CountingModel(keras.Sequential):
    python_runs = 0

    def train_step(self, data):
        type(self).python_runs += 1
        return super().train_step(data)


def count_python_runs():
    """Returns how often Python ran the step: first as traces, then with functions run eagerly."""
    CountingModel.python_runs = 0
    model = CountingModel([keras.Input((3,)), keras.layers.Dense(2, activation="tanh")])
    model.compile("sgd", "mse")
    model.fit(*dense.data(), batch_size=dense.BATCH_SIZE, epochs=2, verbose=0)
    traces = CountingModel.python_runs
    tf.config.run_functions_eagerly(True)
    try:
        model.fit(*dense.data(), batch_size=dense.BATCH_SIZE, verbose=0)
    finally:
        tf.config.run_functions_eagerly(False)
    return traces, CountingModel.python_runs - traces


@pytest.mark.filterwarnings("ignore:Even though the")
def test_step_is_traced_no_more_often_and_can_still_run_eagerly(gpu_work, without_gpu):
    with gpu_work():
        assert count_python_runs() == without_gpu(count_python_runs)


@pytest.mark.parametrize(
    ("first_lines", "adjusted"),
    [
        pytest.param("import keras", True, id="Keras first"),
        pytest.param(
            "import tfdml.loader; tfdml.loader.KNOWN_KERAS_VERSIONS.clear()",
            False,
            id="unknown",
            marks=pytest.mark.full,
        ),
    ],
)
def test_only_known_keras_versions_are_adjusted(first_lines, adjusted, run_python):
    process = run_python(
        f"""
        {first_lines}
        import tensorflow, keras
        print(hasattr(keras.callbacks.CallbackList.on_train_batch_end, "__wrapped__"))
        """
    )
    assert process.stdout.split() == [str(adjusted)]
    assert "tfdml" not in process.stderr


def test_failed_adjustment_is_a_warning(caplog):
    loader._install("xla", re)
    assert "tfdml left re as it is" in caplog.text


def test_arrays_reach_the_gpu_a_batch_at_a_time():
    model = keras.Sequential([keras.Input((4096,)), keras.layers.Dense(1)])
    x = np.ones((1024, 4096), np.float32)
    tf.config.experimental.reset_memory_stats("GPU:0")
    before = tf.config.experimental.get_memory_info("GPU:0")["current"]
    model.predict(x, batch_size=64, verbose=0)
    assert 0 < tf.config.experimental.get_memory_info("GPU:0")["peak"] - before < x.nbytes / 2


def batches_seen(shuffle):
    """What each step gets, over two epochs that end in a partial batch."""
    seen = []

    class Recorder(keras.Model):
        def train_step(self, data):
            tf.numpy_function(lambda *arrays: seen.append(arrays), tf.nest.flatten(data), [])
            return {"loss": tf.zeros(())}

    keras.utils.set_random_seed(0)
    model = Recorder()
    model.compile(jit_compile=False)
    x = {"b": np.arange(14.0).reshape(7, 2), "a": np.arange(7, dtype=np.uint8)}
    model.fit(x, np.arange(7), 3, 2, verbose=0, shuffle=shuffle, sample_weight=np.arange(7.0))
    return [[(array.dtype.name, array.tolist()) for array in arrays] for arrays in seen]


@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize(("chunk_bytes", "chunks"), [(1, 3), (150, 2), (1000, 1)])
def test_batches_cut_from_arrays_are_those_of_tf_data(
    shuffle, chunk_bytes, chunks, without_gpu, monkeypatch
):
    from tfdml.adjustments import batches

    cut = []
    copy_rows = batches.copy_rows
    monkeypatch.setattr(batches, "copy_rows", lambda x, rows: cut.append(x) or copy_rows(x, rows))
    monkeypatch.setattr(batches, "CHUNK_BYTES", chunk_bytes)
    assert batches_seen(shuffle) == without_gpu(batches_seen, shuffle)
    assert len(cut) == 2 * chunks * 4


def test_no_thread_outlives_an_epoch_that_stops_early(monkeypatch):
    from tfdml.adjustments import batches

    monkeypatch.setattr(batches, "CHUNK_BYTES", 1)
    helpers = []

    def stop(*_arguments, **_options):
        helpers.extend(each for each in threading.enumerate() if "tfdml-batches" in each.name)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(callbacks=[keras.callbacks.LambdaCallback(on_train_batch_end=stop)])
    gc.collect()
    (helper,) = helpers
    helper.join(timeout=30)
    assert not helper.is_alive()


def test_predict_may_be_the_first_op_and_outlast_the_main_thread(run_python):
    script = """
        import threading
        import keras, numpy as np
        from tfdml.adjustments import batches

        def predict():
            threading.main_thread().join()
            print(model.predict(np.arange(5.0), batch_size=2, verbose=0).tolist())

        batches.CHUNK_BYTES = 1
        model = keras.Sequential([keras.Input(()), keras.layers.Rescaling(2)])
        threading.Thread(target=predict).start()
    """
    assert run_python(script).stdout == "[0.0, 2.0, 4.0, 6.0, 8.0]\n"


@pytest.fixture
def copied_bytes(monkeypatch):
    """The size of each array that tf.data is given a copy of."""
    sizes = []
    from_tensors = tf.data.Dataset.from_tensors

    def noting(tensors, name=None):
        sizes.extend(x.nbytes for x in tf.nest.flatten(tensors) if isinstance(x, np.ndarray))
        return from_tensors(tensors, name)

    monkeypatch.setattr(tf.data.Dataset, "from_tensors", staticmethod(noting))
    return sizes


def test_tf_data_gets_the_arrays_only_for_a_step_function_of_the_models_own(copied_bytes):
    x, y = dense.data(STEPS * dense.BATCH_SIZE)

    def history(own_function):
        keras.utils.set_random_seed(0)
        model = dense.model()
        if own_function:
            model.train_function = tf.function(lambda batches: model.train_step(next(batches)))
        return model.fit(x, y, batch_size=dense.BATCH_SIZE, epochs=2, verbose=0).history["loss"]

    expected = history(own_function=False)
    assert x.nbytes not in copied_bytes
    np.testing.assert_allclose(history(own_function=True), expected, rtol=1e-6)
    assert copied_bytes.count(x.nbytes) == 1


def test_a_trace_serves_only_batches_of_its_own_layout_and_types():
    class Reporter(keras.Model):
        def test_step(self, data):
            x = data[0]
            return {"first": tf.cast(x["a"] if "a" in x else -x["b"], "float32")[0]}

    model = Reporter()
    model.compile()
    for x, expected in [({"a": [1.0]}, 1), ({"b": [2.0]}, -2), ({"b": [3]}, -3), ({"a": [4.0]}, 4)]:
        arrays = {name: np.array(values) for name, values in x.items()}
        logs = model.evaluate(arrays, np.zeros(1), verbose=0, return_dict=True)
        assert logs == {"first": expected}


@pytest.mark.parametrize("order", ["C", "F"])
def test_large_batches_are_copies_of_their_rows(order):
    from tfdml.adjustments import host_arrays

    array = np.arange(7 * 4099, dtype=np.float32).reshape((7, -1), order=order)
    rows = np.array([5, 0, 6])
    expected = array[rows]
    cut = host_arrays.host_tensor(host_arrays.copy_rows(array, rows))
    tensors = [cut, host_arrays.host_copy(array[rows])]
    array[...] = 0
    for tensor in tensors:
        np.testing.assert_array_equal(tensor, expected)
