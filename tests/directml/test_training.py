"""TensorFlow's results with the stand-in, whether it is taken or turned down."""

import pickle

import pytest

from support import directml_runs, training

pytestmark = pytest.mark.once

STEPS = 6
LARGE_PRODUCTS = 3


def call(function):
    return "python", "-c", f"from support import directml_runs; directml_runs.{function}()"


@pytest.fixture(scope="module")
def on_cpu(without_gpu):
    return without_gpu(directml_runs.train_convnet)


@pytest.fixture
def train(with_stand_in, on_cpu, tmp_path):
    """Trains the ConvNet, checks it against the CPU, and returns the run and its messages."""

    def check(**variables):
        process = with_stand_in(*call("save_convnet_run"), tmp_path / "run", **variables)
        run = pickle.loads((tmp_path / "run").read_bytes())
        training.assert_ran_on_gpu(run.training)
        training.assert_follows(run.training, on_cpu)
        return run, process.stderr

    return check


@pytest.mark.parametrize("cases", [[], pytest.param(["--full"], marks=pytest.mark.full)])
def test_the_op_table_passes_through_directml(cases, with_stand_in):
    # DirectML takes dense products of float32 and float16.
    products = "(Conv or MatMul) and not (Sparse or bfloat16 or integers or complex)"
    rows = f"{products} and (test_values or test_gradients)"
    options = ["-q", "-p", "no:cacheprovider", "-p", "support.directml_runs", "-k", rows, *cases]
    with_stand_in("python", "-m", "pytest", "tests/test_ops.py", *options, TFDML_DIRECTML="on")


def test_on_gives_directml_every_product(train):
    run, _ = train(TFDML_DIRECTML="on")
    # Three layers, each with two gradients, but for that of the images.
    assert run.directml_dispatches == STEPS * (3 * 3 - 1)
    assert run.replays > 0


def test_replays_follow_their_tensors(with_stand_in):
    with_stand_in(*call("check_moving_tensors"), TFDML_DIRECTML="on")


def test_auto_takes_what_is_right_and_faster(train):
    run, messages = train(WSL_SIM_DIRECTML="fast", TFDML_LOG="debug")
    assert run.directml_dispatches == STEPS * LARGE_PRODUCTS
    assert messages.count("DirectML is faster") == LARGE_PRODUCTS


@pytest.mark.full
def test_auto_remembers_its_verdicts(train):
    train(WSL_SIM_DIRECTML="fast")
    # A new timing would turn it down.
    run, messages = train(WSL_SIM_DIRECTML="slow", TFDML_LOG="debug")
    assert run.directml_dispatches == STEPS * LARGE_PRODUCTS
    assert "DirectML is" not in messages


@pytest.mark.full
def test_with_determinism_no_timing_changes_a_bit(with_stand_in):
    fast, slow = (
        with_stand_in(*call("print_deterministic_weights"), WSL_SIM_DIRECTML=speed).stdout
        for speed in ("fast", "slow")
    )
    assert fast == slow


@pytest.mark.parametrize(
    ("behaviour", "verdict", "count"),
    [
        ("slow", "us against", LARGE_PRODUCTS),
        ("fast,wrong-when-large", "DirectML is wrong", LARGE_PRODUCTS),
        ("fast,crash", "Going on without it", 1),
        pytest.param("fast,wrong", "Going on without it", 1, marks=pytest.mark.full),
        pytest.param("fast,crash-when-large", "it crashed", LARGE_PRODUCTS, marks=pytest.mark.full),
    ],
)
def test_auto_turns_down_a_bad_library(behaviour, verdict, count, train):
    run, messages = train(WSL_SIM_DIRECTML=behaviour, TFDML_LOG="debug")
    assert messages.count(verdict) == count
    assert (run.directml_dispatches, run.library_loaded) == (0, False)


@pytest.mark.full
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"WSL_SIM_DIRECTML": "refuse"}, "could not compile an operator"),
        ({"TF_DIRECTML_PATH": "/no/such/folder"}, "is not in /no/such/folder"),
    ],
)
def test_on_says_once_why_it_cannot_be_followed(variables, message, train):
    run, messages = train(TFDML_DIRECTML="on", **variables)
    assert messages.count(message) == 1
    assert run.directml_dispatches == 0


@pytest.mark.full
def test_off_never_loads_the_library(train):
    run, messages = train(TFDML_DIRECTML="off", WSL_SIM_DIRECTML="crash")
    assert (run.directml_dispatches, run.library_loaded) == (0, False)
    assert "DirectML" not in messages
