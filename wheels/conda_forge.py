"""Environments of conda-forge's packages, in the cache of build inputs."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from build_cache import cached, say


def environment(package: str, platform: str = "linux-64") -> Path:
    """The prefix with `package` and what it needs. It has been moved, so only libraries work."""

    def fill(folder: Path, _scratch: Path) -> None:
        client = shutil.which("micromamba")
        if client is None:
            raise SystemExit(f"Install micromamba, which fetches conda-forge's {package}.")
        say(f"Downloading conda-forge's {package} for {platform}")
        create = [client, "create", "--yes", "--quiet", "--prefix", str(folder / "prefix")]
        create += ["--platform", platform, "--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, package], check=True)

    return cached("conda", (package, platform), fill) / "prefix"
