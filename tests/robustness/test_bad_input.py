"""Invalid shapes, attributes and indices cause no crash, no hang and no write outside a tensor."""

import faulthandler
import os

import hypothesis
import pytest
import tensorflow as tf
from hypothesis import strategies as st

import tfdml
from op_table import ROWS
from op_table.runner import GPU, Eager
from op_table.schema import call
from robustness.spoiling import describe, spoiled_cases
from support.gpu import on_gpu, strict_placement
from support.isolation import isolated

# Rows at the dispatch limit have tensors of over 100 MB, and only repeat the ops of other rows.
OWN_ROWS = [
    row
    for row in ROWS
    if not row.builtin and row.label != "dispatch-limit" and row.samples[0] != call()
]
LONGEST_CALL_SECONDS = 120
# A broken guard or a fault of the plugin is an InternalError, which is not among these.
REFUSALS = (
    *(tf.errors.InvalidArgumentError, tf.errors.FailedPreconditionError, tf.errors.NotFoundError),
    *(tf.errors.OutOfRangeError, tf.errors.ResourceExhaustedError, tf.errors.UnimplementedError),
    *(OverflowError, TypeError, ValueError),
)


def try_cases(cases, count):
    os.environ["TFDML_CHECK_BOUNDS"] = "1"
    os.environ["TFDML_MEMORY_LIMIT_MB"] = "512"

    @hypothesis.settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases)
    def run(case):
        print(describe(case), flush=True)  # After a crash, the last line is the culprit.
        faulthandler.dump_traceback_later(LONGEST_CALL_SECONDS, exit=True)
        try:
            with strict_placement():
                Eager(case, case.apply, GPU)(case.draw())
        except REFUSALS as refusal:
            assert "tfdml bug" not in str(refusal)

    run()
    with on_gpu():
        assert tf.add([1.0, 2.0], [3.0, 4.0]).numpy().tolist() == [4, 6]


@isolated
def test_rows_at_random():
    try_cases(st.sampled_from(OWN_ROWS).flatmap(spoiled_cases), 100)
    assert tfdml.stats()["clusters_run"] > 10


@pytest.mark.full
@pytest.mark.parametrize("index", range(len(OWN_ROWS)), ids=[row.name for row in OWN_ROWS])
@isolated
def test_every_row(index):
    count = int(os.environ.get("TFDML_TEST_EXAMPLES", "100"))
    try_cases(spoiled_cases(OWN_ROWS[index]), count)
