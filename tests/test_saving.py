"""What is saved on the GPU loads without the plugin, and the other way round."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from support import dense

pytestmark = pytest.mark.once


def load_and_predict(path, x):
    model = keras.models.load_model(path)
    return model.predict(x, verbose=0), int(model.optimizer.iterations.numpy())


def test_keras_file_with_optimizer_state(tmp_path, gpu_work, without_gpu):
    model, (x, y) = dense.model(), dense.data()
    with gpu_work():
        model.fit(x, y, batch_size=dense.BATCH_SIZE, verbose=0)
    model.save(tmp_path / "model.keras")

    predictions, steps = without_gpu(load_and_predict, tmp_path / "model.keras", x)
    np.testing.assert_allclose(predictions, dense.outputs(model, x), atol=1e-5)
    assert steps == 3


def test_a_save_follows_a_link_and_keeps_the_mode(tmp_path):
    file, link = tmp_path / "file", tmp_path / "latest.keras"
    file.touch(mode=0o600)
    link.symlink_to(file)
    dense.model().save(link)
    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o600
    assert keras.models.load_model(link).count_params() == 8


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_save_asks_before_it_overwrites(answer, tmp_path, monkeypatch):
    file, questions = tmp_path / "model.weights.h5", []
    file.write_bytes(b"old")
    monkeypatch.setattr("builtins.input", lambda question: questions.append(question) or answer)
    dense.model().save_weights(file, overwrite=False)
    assert [str(file) in question for question in questions] == [True]
    assert (file.read_bytes() == b"old") == (answer == "n")


def double_in_checkpoint(prefix):
    v = tf.Variable([0.0, 0.0])
    checkpoint = tf.train.Checkpoint(v=v)
    checkpoint.read(prefix).assert_consumed()
    v.assign_add(v)
    checkpoint.write(prefix)
    return v.numpy().tolist()


def test_checkpoint_moves_both_ways(tmp_path, gpu_work, without_gpu):
    prefix = tf.train.Checkpoint(v=tf.Variable([1.0, 2.0])).write(str(tmp_path / "state"))
    assert without_gpu(double_in_checkpoint, prefix) == [2, 4]
    with gpu_work():
        assert double_in_checkpoint(prefix) == [4, 8]


def save_compiled_module(path):
    module = tf.Module()
    module.scale = tf.Variable(3.0)
    module.apply = tf.function(lambda x: x * module.scale + 1, jit_compile=True)
    module.apply(tf.constant([0.0, 0.0]))
    tf.saved_model.save(module, path, signatures=module.apply.get_concrete_function(tf.zeros(2)))


def run_compiled_module(path):
    module, x = tf.saved_model.load(path), tf.constant([1.0, 2.0])
    by_signature = module.signatures["serving_default"](x=x)["output_0"]
    assert module.apply.function_spec.jit_compile
    return module.apply(x).numpy().tolist(), by_signature.numpy().tolist()


@pytest.mark.parametrize("saved_on_gpu", [True, False])
def test_saved_model_with_jit_compile_runs_anywhere(saved_on_gpu, tmp_path, gpu_work, without_gpu):
    path = str(tmp_path)
    if saved_on_gpu:
        save_compiled_module(path)
    else:
        without_gpu(save_compiled_module, path)

    assert without_gpu(run_compiled_module, path) == ([4, 7], [4, 7])
    with gpu_work():
        assert run_compiled_module(path) == ([4, 7], [4, 7])


def serve(path, x):
    loaded = tf.saved_model.load(path)
    return loaded.serve(x).numpy(), loaded.signatures["serving_default"](x)["output_0"].numpy()


def test_exported_lstm_runs_without_a_gpu(tmp_path, gpu_work, without_gpu):
    model = keras.Sequential([keras.Input((4, 3)), keras.layers.LSTM(2)])
    x = tf.constant(dense.data(8)[0].reshape(2, 4, 3))
    with gpu_work():
        expected = model.predict(x, verbose=0)
    model.export(str(tmp_path), verbose=False)

    for outputs in without_gpu(serve, str(tmp_path), x):
        np.testing.assert_allclose(outputs, expected, atol=1e-5)
