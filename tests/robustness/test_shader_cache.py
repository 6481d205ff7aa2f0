"""The disk cache between real processes. tests/core/device_compiler_test.cc has its rules."""

import concurrent.futures
import os
import re

import pytest
import tensorflow as tf

import tfdml
from support.gpu import on_gpu
from support.isolation import isolated, plugin_lines, printed

pytestmark = pytest.mark.once


@isolated
def compute(cache, compiles=None):
    os.environ["TFDML_CACHE_DIR"] = str(cache)
    with on_gpu():
        assert tf.reduce_sum(tf.constant([1.0, 2.0]) * 3).numpy() == 9
    assert compiles in (None, tfdml.stats()["shader_compiles"] > 0)
    assert not plugin_lines()


def entries(cache):
    return sorted((cache / "shaders").iterdir())


def test_processes_share_a_cache_and_mend_it(tmp_path):
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        for racer in [pool.submit(compute, cache=tmp_path) for _ in range(3)]:
            racer.result()
    assert all(re.fullmatch(r"[0-9a-f]{32}\.shader", entry.name) for entry in entries(tmp_path))
    compute(cache=tmp_path, compiles=False)

    truncated, corrupt = entries(tmp_path)[:2]
    good = [truncated.read_bytes(), corrupt.read_bytes()]
    truncated.write_bytes(good[0][:100])
    corrupt.write_bytes(good[1][:-40] + b"x" * 40)
    compute(cache=tmp_path, compiles=True)
    assert [truncated.read_bytes(), corrupt.read_bytes()] == good


@isolated
def test_no_text_of_a_graph_reaches_a_shader_or_a_path(tmp_path):
    os.environ["TFDML_CACHE_DIR"] = str(tmp_path)
    os.environ["TFDML_LOG"] = "shaders"
    mark = "QZQ"
    weights = tf.Variable(tf.ones([4, 4]), name=f"{mark}_variable")

    def step(x):
        with tf.name_scope(f"{mark}/../{mark}"):
            product = tf.raw_ops.Einsum(inputs=[x, weights], equation="QZ,Zq->Qq", name=mark)
            return weights.assign_add(tf.tanh(product, name=f"{mark}.shader"))

    step.__name__ = mark
    with on_gpu():
        tf.function(step)(tf.zeros([4, 4]))
    assert "numthreads" in printed()
    assert "QZ" not in printed()
    assert entries(tmp_path)
    for path in tmp_path.rglob("*"):
        assert mark not in path.name
        assert path.is_dir() or mark.encode() not in path.read_bytes()
