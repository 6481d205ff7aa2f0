"""Processes end with status 0, and Ctrl-C ends training.

In the simulated WSL, any call of Direct3D 12 after its exit handler aborts the process.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import keras
import numpy as np
import pytest

from support.gpu import gpu_work
from support.isolation import isolated


@pytest.mark.parametrize("runs", [1, pytest.param(25, marks=pytest.mark.full)])
def test_exit_status_is_zero(runs, gpu):
    command = [sys.executable, Path(__file__).with_name("exiting.py"), str(runs)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr[-4000:]
    statuses = json.loads(process.stdout)
    assert statuses == dict.fromkeys(statuses, [0] * runs), process.stderr[-4000:]
    assert len(statuses) == 4


@pytest.mark.once
@pytest.mark.full
@pytest.mark.parametrize("reads_every_step", [False, True])
@isolated
def test_ctrl_c_stops_fit(reads_every_step):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    model = keras.Sequential([keras.Input((512,)), keras.layers.Dense(512)])
    model.compile("sgd", "mse")
    x = np.zeros((1024, 512), "float32")
    model.fit(x, x, batch_size=256, verbose=0)
    callbacks = [keras.callbacks.TerminateOnNaN()] if reads_every_step else []

    # A signal that was swallowed would leave `fit` running. Most arrive during a wait for the GPU.
    for delay in (0.2, 0.3, 0.4):
        timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
        start_timer = keras.callbacks.LambdaCallback(
            on_epoch_begin=lambda epoch, _, timer=timer: epoch == 1 and timer.start()
        )
        with gpu_work(), pytest.raises(KeyboardInterrupt):
            model.fit(x, x, 256, epochs=2000, verbose=0, callbacks=[start_timer, *callbacks])
