from __future__ import annotations

import shutil
import subprocess
from pathlib import Path


def run(*command: object, cwd: Path | None = None) -> str:
    """Stays quiet unless the command fails."""
    words = [str(word) for word in command]
    if shutil.which(words[0]) is None:
        raise SystemExit(f"wsl-sim: {words[0]} is missing. ci/test --set-up installs it.")
    process = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise SystemExit(f"{process.stdout}{process.stderr}wsl-sim: {' '.join(words)} failed.")
    return process.stdout
