"""Every tile of the product kernel, with ragged edges and a partial last slab."""

import numpy as np
import pytest
import tensorflow as tf

from support.profiles import dispatch_labels

SLOW = pytest.mark.full
# The number of products and their sides m, n and k, by the tile that they get.
SIZES = {
    "128x128": (260, 125, 124, 44),
    "128x64": (520, 125, 60, 204),
    "64x128": (520, 61, 124, 204),
    "64x64": (125, 61, 60, 20),
    "64x32": (120, 61, 30, 44),
    "32x32": (100, 29, 30, 100),
    "16x32": (50, 13, 30, 200),
}
USUAL = [("128x128", False), ("16x32", True)]


def long_epilogue(x):
    for step in range(1, 8):
        x = abs(x - step)
    return x


@pytest.mark.parametrize(
    ("tile", "transposed"),
    [
        pytest.param(tile, transposed, marks=() if (tile, transposed) in USUAL else SLOW)
        for tile in SIZES
        for transposed in (False, True)
    ],
)
def test_a_tile_gives_exact_sums(on_gpu, tmp_path, tile, transposed):
    count, m, n, k = SIZES[tile]
    numbers = np.random.default_rng(0)
    a = numbers.integers(-9, 9, (count, m, k)).astype("float32")
    b = numbers.integers(-9, 9, (count, k, n)).astype("float32")
    a[0, 0, -1], b[0, -1] = np.inf, 1  # A padding zero must never meet it.
    stored = [x.swapaxes(1, 2) if transposed else x for x in (a, b)]
    product = tf.function(lambda a, b: long_epilogue(tf.matmul(a, b, transposed, transposed)))

    with on_gpu(), tf.profiler.experimental.Profile(str(tmp_path)):
        actual = product(*stored).numpy()

    assert any(f"tile {tile} " in label for label in dispatch_labels(tmp_path))
    np.testing.assert_array_equal(actual, long_epilogue(np.einsum("bmk,bkn->bmn", a, b)))
