"""Gets DirectML.h for systems whose DirectX-Headers are older than 1.614, and so lack it."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
from pathlib import Path

import pins
from apt_mirror import AptError, PrivateApt
from build_cache import cached, say

PACKAGE = "directx-headers-dev"
HEADER = Path("usr/include/directx/DirectML.h")


def fill_header(folder: Path, scratch: Path) -> None:
    say(f"Downloading a newer {PACKAGE} for its {HEADER.name}")
    try:
        (package,) = PrivateApt(pins.DIRECTML_HEADER_SUITES, scratch).download(PACKAGE)
    except AptError as problem:
        raise SystemExit(
            f"Cannot download {HEADER.name}: {problem}\nInstall DirectX-Headers 1.614 or later."
        ) from None
    subprocess.run(["dpkg", "-x", package, scratch / "package"], check=True)
    header = scratch / "package" / HEADER
    digest = hashlib.sha256(header.read_bytes()).hexdigest()
    if digest != pins.DIRECTML_HEADER_SHA256:
        raise SystemExit(
            f"{HEADER.name} of {package.name} has the SHA-256 {digest}, "
            f"not {pins.DIRECTML_HEADER_SHA256}."
        )
    shutil.copy(header, folder)


def header_folder() -> Path:
    return cached("directml-header", pins.DIRECTML_HEADER_SHA256, fill_header)
