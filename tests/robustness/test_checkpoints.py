"""A device removal never spoils the last checkpoint, and a new process resumes from it."""

from collections.abc import Callable
from typing import NamedTuple

import keras
import numpy as np
import pytest
import tensorflow as tf

from support import dense, faults
from support.gpu import gpu_work
from support.isolation import isolated

pytestmark = pytest.mark.once


class Method(NamedTuple):
    saver: Callable  # Gives the callback that saves into a folder after each epoch.
    restore: Callable  # Gives the saved model.


def each_epoch(save):
    class Saver(keras.callbacks.Callback):
        def __init__(self, folder):
            super().__init__()
            self.folder = folder

        def on_epoch_end(self, epoch, logs=None):
            save(self.model, self.folder)

    return Saver


def into_new_model(load):
    def restore(folder):
        model = dense.model()
        model.optimizer.build(model.trainable_variables)
        load(model, folder)
        return model

    return restore


def whole_model(name, **options):
    return Method(
        each_epoch(lambda model, folder: model.save(folder / name, **options)),
        lambda folder: keras.saving.load_model(
            folder / name, {"mse": keras.losses.mean_squared_error}
        ),
    )


def weights(name, **options):
    return Method(
        each_epoch(lambda model, folder: model.save_weights(folder / name, **options)),
        into_new_model(lambda model, folder: model.load_weights(folder / name)),
    )


def restore_backup(model, folder):
    backup = keras.callbacks.BackupAndRestore(str(folder))
    history = model.fit(*dense.data(8), epochs=2, verbose=0, callbacks=[backup])
    assert history.epoch == []


def tensorflow_checkpoint(model):
    return tf.train.Checkpoint(state=[v.value for v in model.weights + model.optimizer.variables])


METHODS = {
    "ModelCheckpoint": Method(
        lambda folder: keras.callbacks.ModelCheckpoint(folder / "model.keras"),
        whole_model("model.keras").restore,
    ),
    "BackupAndRestore": Method(
        lambda folder: keras.callbacks.BackupAndRestore(str(folder)), into_new_model(restore_backup)
    ),
    "save": whole_model("model.keras"),
    "save-h5": whole_model("model.h5"),
    "save-folder": whole_model("model", zipped=False),
    "save_weights": weights("model.weights.h5"),
    "save_weights-shards": weights("model.weights.json", max_shard_size=30 / 2**30),
    "save_weights-url": Method(
        each_epoch(lambda model, folder: model.save_weights(f"file://{folder}/model.weights.h5")),
        weights("model.weights.h5").restore,
    ),
    "Checkpoint": Method(
        each_epoch(lambda model, folder: tensorflow_checkpoint(model).write(f"{folder}/state")),
        into_new_model(
            lambda model, folder: (
                tensorflow_checkpoint(model).read(f"{folder}/state").assert_consumed()
            )
        ),
    ),
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@isolated
def train_until_removed(method, moment, folder):
    keras.config.disable_traceback_filtering()
    last_good = {}

    def note_second_epoch(epoch, _):
        if epoch == 2:
            np.save(folder.with_name("kernel.npy"), model.get_weights()[0])
            last_good.update(contents(folder))
            if moment == "step":
                faults.inject("hung:submit:1")

    def remove_after_first_read(epoch, logs):
        if epoch == 2:
            assert np.isfinite(logs["loss"])
            faults.inject("hung:copy:1")

    model, saver = dense.model(), METHODS[method].saver(folder)
    hooks = {"on_epoch_begin": note_second_epoch, "on_epoch_end": remove_after_first_read}
    callbacks = [keras.callbacks.LambdaCallback(**hooks), saver]
    with pytest.raises(tf.errors.InternalError, match="device hung") as raised:
        model.fit(*dense.data(8), dense.BATCH_SIZE, epochs=5, verbose=0, callbacks=callbacks)
    was_saving = any(entry.locals.get("self") is saver for entry in raised.traceback)
    assert was_saving == (moment == "save")
    # What a script does in its `finally`.
    with pytest.raises(tf.errors.InternalError, match="device hung"):
        saver.on_epoch_end(2, {})
    assert contents(folder) == last_good


@isolated
def resume(method, folder):
    model = METHODS[method].restore(folder)
    assert (model.get_weights()[0] == np.load(folder.with_name("kernel.npy"))).all()
    if method == "save-h5":  # Keras cannot train with the optimizer from such a file.
        model.compile("sgd", "mse")
    else:
        assert model.optimizer.iterations.numpy() == 4
    with gpu_work():
        history = model.fit(*dense.data(8), dense.BATCH_SIZE, epochs=5, shuffle=False, verbose=0)
    assert history.history["loss"][-1] < history.history["loss"][0]


@pytest.mark.parametrize(
    ("method", "moment"),
    [
        ("ModelCheckpoint", "save"),
        pytest.param("ModelCheckpoint", "step", marks=pytest.mark.full),
        *(pytest.param(name, "save", marks=pytest.mark.full) for name in list(METHODS)[1:]),
    ],
)
def test_a_new_process_resumes_from_the_last_checkpoint(method, moment, tmp_path):
    folder = tmp_path / "checkpoints"
    folder.mkdir()
    train_until_removed(method=method, moment=moment, folder=folder)
    resume(method=method, folder=folder)
