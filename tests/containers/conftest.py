import os
import shutil
import sys
from pathlib import Path

import pytest

from .tools import ROOT, run


@pytest.fixture(scope="package")
def podman():
    if os.geteuid() != 0 or shutil.which("micromamba") is None:
        pytest.skip("assembling base images needs root and micromamba")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(Path(__file__).with_name("containers.conf")))
        yield


@pytest.fixture(scope="package")
def dist(podman, tmp_path_factory):
    """The output of wheels/build. TFDML_TEST_DIST names one that exists already."""
    if "TFDML_TEST_DIST" in os.environ:
        return Path(os.environ["TFDML_TEST_DIST"]).resolve()
    folder = tmp_path_factory.mktemp("dist")
    options = ["--engine=podman", "--image=local", f"--output={folder}"]
    run(sys.executable, ROOT / "wheels/build", *options)
    return folder
