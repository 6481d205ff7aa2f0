"""A cache of downloaded and built inputs, which all of a user's checkouts share."""

from __future__ import annotations

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def say(message: str) -> None:
    print(f"-- {message}", file=sys.stderr)


def cached(name: str, identity: object, fill: Callable[[Path, Path], None]) -> Path:
    """Returns the folder for `identity`, which `fill(folder, scratch)` writes on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tfdml-build"
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"{name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
    if folder.exists():
        return folder
    with open(cache / f"{name}.lock", "w") as lock:
        if sys.platform != "win32":  # There, builds must not fill one cache at the same time.
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                unfinished = Path(scratch, "unfinished")
                unfinished.mkdir()
                fill(unfinished, Path(scratch))
                unfinished.rename(folder)
    return folder
