import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAND_IN_FOLDER = "/usr/lib/wsl/drivers/wsl-sim"


@pytest.fixture
def with_stand_in(tmp_path):
    """Runs a command in a simulated WSL of its own that has the DirectML stand-in.

    Keywords set its environment. Shaders are shared with other tests, but verdicts are not.
    """
    shaders = Path(os.environ["TFDML_CACHE_DIR"], "shaders")
    shaders.mkdir(mode=0o700, exist_ok=True)
    (tmp_path / "shaders").symlink_to(shaders)
    import_path = [str(ROOT), str(ROOT / "tests"), os.environ.get("PYTHONPATH")]

    def run(*command, status=0, **environment):
        process = subprocess.run(
            [ROOT / "ci/wsl-sim", *map(str, command)],
            cwd=ROOT,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(filter(None, import_path)),
                "TF_DIRECTML_PATH": STAND_IN_FOLDER,
                "TFDML_CACHE_DIR": str(tmp_path),
                "WSL_SIM_PYTHON": sys.executable,
                **environment,
            },
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    return run
