"""tf.distribute's strategies, with their default settings, train as one device does."""

import concurrent.futures
import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from support import simulation

pytestmark = pytest.mark.once

MODEL = """
import json, keras, numpy as np, tensorflow as tf, tfdml

random = np.random.default_rng(0)
tokens = random.integers(9, size=(16, 5))
scores = random.normal(size=(16, 1)).astype("float32")

def build():
    keras.utils.set_random_seed(0)
    stack = [keras.layers.Embedding(9, 3), keras.layers.Flatten(), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input((5,), dtype="int32"), *stack])
    model.compile("adam", "mse")
    return model

def fit(model):
    model.fit(tokens, scores, batch_size=8, epochs=2, shuffle=False, verbose=0)

def report(strategy, model):
    dispatches = tfdml.stats()["dispatches"]
    with tf.device("/CPU:0"):
        reference = build()
        fit(reference)
    copies = [strategy.experimental_local_results(weight.value) for weight in model.weights]
    flat = lambda weights: [float(x) for weight in weights for x in np.ravel(weight.numpy())]
    print(json.dumps({
        "replicas": strategy.num_replicas_in_sync,
        "dispatches": dispatches,
        "weights": {replica[0].device[-5:]: flat(replica) for replica in zip(*copies)},
        "expected": flat(reference.weights),
    }))
"""

MIRRORED = """
strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    model = build()
fit(model)
report(strategy, model)
"""

# Keras 3's own fit does not run on several workers, on any device.
WORKER = """
strategy = tf.distribute.MultiWorkerMirroredStrategy()
with strategy.scope():
    model = build()

def step(tokens, scores):
    with tf.GradientTape() as tape:
        loss = tf.nn.compute_average_loss(tf.square(model(tokens) - scores)[:, 0])
    model.optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

run = tf.function(lambda batch: strategy.run(step, batch))
batches = tf.data.Dataset.from_tensor_slices((tokens, scores)).batch(8).repeat(2)
for batch in strategy.experimental_distribute_dataset(batches):
    run(batch)
report(strategy, model)
"""


def assert_trained_like_the_cpu(process, devices):
    assert process.returncode == 0, process.stdout + process.stderr
    assert "PluggableGraphOptimizer failed" not in process.stderr
    report = json.loads(process.stdout)
    assert report["replicas"] == 2
    assert report["dispatches"] > 0
    assert list(report["weights"]) == devices
    for weights in report["weights"].values():
        np.testing.assert_allclose(weights, report["expected"], atol=1e-5)


def test_mirrored_strategy_on_two_adapters():
    machine = ["--adapter", "name=First", "--adapter", "name=Second"]
    process = simulation.simulate(machine, "-c", MODEL + MIRRORED)
    assert_trained_like_the_cpu(process, ["GPU:0", "GPU:1"])


def free_loopback_addresses():
    with socket.socket() as first, socket.socket() as second:
        for listener in (first, second):
            listener.bind(("127.0.0.1", 0))
        return [f"127.0.0.1:{listener.getsockname()[1]}" for listener in (first, second)]


@pytest.mark.full
def test_multi_worker_strategy_on_two_processes(gpu):
    cluster = {"worker": free_loopback_addresses()}

    def work(index):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        return subprocess.run(
            [sys.executable, "-c", MODEL + WORKER],
            env={**os.environ, "TF_CONFIG": config, "DML_VISIBLE_DEVICES": "0", "no_proxy": "*"},
            capture_output=True,
            text=True,
            check=False,
            timeout=300,  # A worker would wait for ever for one that has failed.
        )

    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        for process in threads.map(work, range(2)):
            assert_trained_like_the_cpu(process, ["GPU:0"])
