"""The trial program and the search for a library, without TensorFlow."""

import importlib.util
import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

TRIAL_PROGRAM = Path(importlib.util.find_spec("tfdml").origin).with_name("directml-trial")
REPORT = """
import dataclasses, json
from tfdml import directml
report = {**dataclasses.asdict(directml.status()), "trial": directml.trial()}
print(json.dumps({**report, "loaded": "libdirectml" in open("/proc/self/maps").read()}))
"""
KILL_THE_PARENT_OF_A_HUNG_TRIAL = """
import os, select, subprocess, sys, time
from pathlib import Path

parent = subprocess.Popen([sys.executable, "-c", "from tfdml import directml; directml.trial()"])
children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
while parent.poll() is None:
    time.sleep(0.1)
    trial = children.read_text().strip()
    if trial and "stand-in" in Path("/proc", trial, "maps").read_text():
        break
ended = os.pidfd_open(int(trial))
parent.kill()
if not select.select([ended], [], [], 30)[0]:
    os.kill(int(trial), 9)
    sys.exit("the trial program has outlived its parent")
"""

# A batch of 2; then rows and columns as input, output, taps, stride, dilation and padding.
PADDED = "2  9 5 3 2 1 1  7 7 3 1 2 2"
WITH_UNREAD_EDGE = "2  10 4 3 2 1 0  11 3 2 4 1 0"
FLOAT16_PRODUCTS = [
    "matmul float16 0 0  1 5 3 7 0 0",
    "matmul float16 1 1  2 5 7 600 1 1",
    f"convolution float16 1 1  {PADDED}  3 5 1",
    f"convolution float16 1 0  {WITH_UNREAD_EDGE}  4 8 4",
    f"input_gradient float16 1 1  {PADDED}  4 6 2",
    f"input_gradient float16 0 0  {WITH_UNREAD_EDGE}  3 5 1",
    f"filter_gradient float16 0 0  {PADDED}  3 3 3",
    f"filter_gradient float16 0 0  {WITH_UNREAD_EDGE}  4 6 2",
]


@pytest.fixture
def examine(with_stand_in):
    def verdicts(*products, **options):
        products = [" ".join(product.split()) for product in products]
        lines = with_stand_in(TRIAL_PROGRAM, 0, *products, **options).stdout.splitlines()
        return [line for line in lines if line]

    return verdicts


@pytest.fixture
def report(with_stand_in):
    return lambda **variables: json.loads(with_stand_in("python", "-c", REPORT, **variables).stdout)


def test_float16_agrees_with_the_projects_kernels(examine):
    verdicts = examine(*FLOAT16_PRODUCTS, WSL_SIM_DIRECTML="slow")
    assert [line.split(":")[0] for line in verdicts] == ["DirectML is right"] * 8, verdicts


def test_float16_is_checked_closely_enough_to_see_a_fault(examine):
    (verdict,) = examine(FLOAT16_PRODUCTS[0], WSL_SIM_DIRECTML="wrong")
    assert verdict.startswith("DirectML is wrong")


def test_float16_is_left_alone_where_directml_lacks_it(examine):
    (verdict,) = examine(FLOAT16_PRODUCTS[0], WSL_SIM_DIRECTML="no-float16")
    assert "has no float16" in verdict


def test_a_bad_description_never_reaches_the_library(examine):
    (verdict,) = examine("convolution float32 0 0  2  9 2 3 1 1 0  9 7 3 1 1 0  3 5 1")
    assert "the window does not give the output's size" in verdict


def test_text_that_is_no_product_is_refused(examine):
    (verdict,) = examine("matmul float32 0 0 1 2", status=1)
    assert "describes no product" in verdict


def test_the_trial_passes_without_loading_the_library_here(report):
    found = report()
    assert found["library"].endswith("/libdirectml-stand-in.so")
    assert found["version"].startswith("build ")
    assert (found["mode"], found["trial"], found["loaded"]) == ("auto", None, False)


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ("wrong", "DirectML is wrong: element"),
        ("crash", "it crashed"),
        ("refuse", "could not compile an operator"),
        ("old", "could not start with feature level 5.0"),
        pytest.param("hang", "it hung", marks=pytest.mark.full),
    ],
)
def test_the_trial_says_why_it_failed(behaviour, reason, report):
    assert reason in report(WSL_SIM_DIRECTML=behaviour)["trial"]


def test_a_hung_trial_ends_with_its_parent(with_stand_in):
    process = with_stand_in(
        "python", "-c", KILL_THE_PARENT_OF_A_HUNG_TRIAL, WSL_SIM_DIRECTML="hang"
    )
    assert "outlived" not in process.stderr


def test_the_simulation_has_no_library_unless_asked(report):
    found = report(TF_DIRECTML_PATH="")
    assert found["library"] is None
    assert "licence" in found["problem"]


def test_the_simulation_never_takes_a_file_with_microsofts_name(report, tmp_path):
    (tmp_path / "libdirectml.so").touch()
    found = report(TF_DIRECTML_PATH=str(tmp_path), TFDML_DIRECTML="on")
    assert found["library"] is None
    assert found["trial"].startswith(f"libdirectml-stand-in.so is not in {tmp_path},")
