"""Work that would keep a slow GPU busy past Windows's timeout is cut up, with the same results."""

import pytest

from support.simulation import run_script

pytestmark = [pytest.mark.once, pytest.mark.full]

# Each call sums 2^30 terms, from inputs so small that they fit any adapter.
SCRIPT = """
    import numpy as np, tensorflow as tf, tfdml

    @tf.function
    def distances(x):
        return tf.reduce_sum(tf.abs(x[:, None] - x[None, :]), 1)

    x = np.random.default_rng(0).integers(100, size=1 << 15, dtype=np.int32)
    expected = np.abs(np.arange(100)[:, None] - np.arange(100)) @ np.bincount(x)
    np.testing.assert_array_equal(distances(tf.constant(x)), expected[x])
    print(tfdml.stats()["dispatches"], tfdml.stats()["submits"])
"""


def test_an_integrated_gpu_gets_a_long_reduction_in_pieces():
    process = run_script(["--adapter", "kind=integrated"], SCRIPT)
    dispatches, submits = map(int, process.stdout.split())
    assert submits >= dispatches >= 2
