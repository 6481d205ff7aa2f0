"""Tests of what ships outside Python. They compile C, so they start outside the simulated WSL."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run():
    """Runs a command and checks its status. Keywords set its environment."""

    def run(*command, status=0, cwd=None, **environment):
        process = subprocess.run(
            [str(word) for word in command],
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            cwd=cwd,
            input="",  # Python under Wine does not start without a pipe here.
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    return run


@pytest.fixture(scope="session")
def package():
    """The folder of the installed package."""
    import tfdml

    return Path(tfdml.__file__).parent
