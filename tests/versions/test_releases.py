"""One build of the core on every TensorFlow that the package admits, and on one that it does not.

These tests compile, so they start outside the simulated WSL.
"""

import re

import environments
import pytest
from packaging.specifiers import SpecifierSet

from tfdml.preflight import packages

pytestmark = pytest.mark.full

# Python's version, and the packages.
RELEASES = {
    "2.10": ("3.10", ("tensorflow-cpu==2.10.1", "numpy<2")),
    "2.15": ("3.11", ("tensorflow-cpu==2.15.1",)),
    "2.16": ("3.9", ("tensorflow-cpu==2.16.2", "keras==3.10.0")),
    "2.18": ("3.12", ("tensorflow-cpu==2.18.1", "keras==3.16.*")),
    "2.22-tf_keras": ("3.13", ("tensorflow-cpu==2.22.1", "numpy<2.6", "tf_keras==2.22.*")),
}
PORTABLE_SUITES = [
    f"tests/test_{name}.py"
    for name in ("any_keras", "control_flow", "reference_variables", "sessions", "variables")
]
# This one compares with the CPU through parts of Keras 3.
NOT_PORTABLE = "steps_per_execution"


@pytest.fixture(scope="module", params=RELEASES)
def environment(request, tmp_path_factory):
    variables = {"TF_USE_LEGACY_KERAS": "1"} if request.param.endswith("tf_keras") else {}
    folder = tmp_path_factory.mktemp("release")
    return environments.create(*RELEASES[request.param], folder, **variables)


def test_demo_trains_through_direct3d(environment):
    simulation = [environments.ROOT / "ci/wsl-sim"]
    process = environment.run("-m", "tfdml", "demo", launcher=simulation)
    assert "API: Direct3D 12" in process.stdout
    assert "agree with the CPU" in process.stdout
    assert "tfdml" not in process.stderr


def test_portable_suites_pass(environment):
    options = [
        "-q",
        "--tb=line",
        "--show-capture=no",
        "-p",
        "no:cacheprovider",
        "-k",
        f"not {NOT_PORTABLE}",
    ]
    environment.run("-m", "pytest", *options, *PORTABLE_SUITES)


def test_without_the_variable_api_the_plugin_says_why_and_leaves_the_cpu(tmp_path):
    environment = environments.create("3.12", ("tensorflow-cpu==2.21.0", "numpy<2.6"), tmp_path)
    script = """
import tensorflow as tf
assert not tf.config.list_physical_devices("GPU")
assert tf.Variable(1.0).assign_add(2.0) == 3
"""
    process = environment.run("-c", script)
    (line,) = [line for line in process.stderr.splitlines() if line.startswith("tfdml")]
    assert "offering no GPU: TensorFlow 2.21.0 lacks" in line
    assert "tensorflow-cpu==2.22" in environment.run("-m", "tfdml", "preflight", status=1).stdout


def test_declared_versions_are_the_tested_ones():
    project = (environments.ROOT / "pyproject.toml").read_text()
    declared = SpecifierSet(re.search('"tensorflow-cpu(.*)"', project)[1])
    tested = {tuple(map(int, name.split("-")[0].split("."))) for name in RELEASES}
    assert {(2, minor) for minor in range(40) if f"2.{minor}.1" in declared} == tested
    assert tested == packages.SUPPORTED
