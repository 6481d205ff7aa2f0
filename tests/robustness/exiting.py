"""exiting.py RUNS: ends that many processes in each awkward state, and prints their statuses.

Each is forked after the imports, which saves most of its time, and then ends as a script does.
"""

import itertools
import json
import os
import signal
import sys
import tempfile
import threading

import tensorflow as tf

import tfdml


def leave_work_in_flight():
    weights = tf.Variable(tf.ones((256, 256)))
    step = tf.function(lambda: weights.assign(tf.tanh(weights @ weights)), autograph=False)
    return [step() for _ in range(20)]


def start_daemons(work):
    """Returns once each has done some work."""
    started = threading.Semaphore(0)

    def work_for_ever():
        for step in itertools.count():
            work(step)
            if step == 1:
                started.release()

    for _ in range(2):
        threading.Thread(target=work_for_ever, daemon=True).start()
    for _ in range(2):
        started.acquire()


def leave_daemons_computing():
    x = tf.ones((256, 256))
    start_daemons(lambda _: (x @ x).numpy())


def leave_daemons_compiling():
    ops = [tf.sin, tf.cos, tf.exp, tf.tanh, tf.sqrt, tf.floor, tf.sigmoid, tf.abs, tf.sign]
    ops += [tf.math.erf, tf.math.log, tf.math.log1p, tf.math.rsqrt, tf.square, tf.negative]
    x = tf.ones(4)
    start_daemons(lambda step: ops[step % len(ops)](x))


def open_the_gpu_in_a_thread_that_ends():
    thread = threading.Thread(target=leave_work_in_flight)
    thread.start()
    thread.join()
    assert (tf.ones(2) * 2).numpy().sum() == 4


STATES = [
    leave_work_in_flight,
    leave_daemons_computing,
    leave_daemons_compiling,
    open_the_gpu_in_a_thread_that_ends,
]

if __name__ == "__main__":
    statuses = {state.__name__: [] for state in STATES}
    for _, state in itertools.product(range(int(sys.argv[1])), STATES):
        cache = tempfile.mkdtemp(dir=os.environ["TFDML_CACHE_DIR"])
        child = os.fork()
        if child == 0:
            signal.alarm(300)
            if state is leave_daemons_compiling:
                os.environ["TFDML_CACHE_DIR"] = cache
            kept = state()
            sys.exit(0 if tfdml.stats()["dispatches"] > 0 else 1)
        statuses[state.__name__].append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    print(json.dumps(statuses))
