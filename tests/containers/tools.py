"""Commands that the container tests share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYTHON_TAG = f"cp{sys.version_info.major}{sys.version_info.minor}"


def run(*command, **options):
    """Expects status 0, and returns the standard output."""
    process = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def base_image(kind):
    return run(sys.executable, ROOT / "wheels/local_images.py", kind, "--engine=podman").strip()
