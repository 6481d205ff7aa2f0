"""Gets vkd3d, a recent lavapipe and their C library, without touching the system's packages."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from apt_mirror import AptError, PrivateApt
from build_cache import cached, say
from simulation.commands import run

# No stable release has a vkd3d that runs DXIL. Versions in these suites move and cannot be pinned.
DEVELOPMENT_SUITES = {"debian": "unstable main", "ubuntu": "devel main universe"}
PACKAGES = ("libvkd3d1", "libvkd3d-headers", "mesa-vulkan-drivers")
LIBRARIES = "usr/lib/x86_64-linux-gnu"
LAVAPIPE = "libvulkan_lvp.so"


def download_packages(scratch: Path) -> list[Path]:
    """PACKAGES and all that they depend on."""
    try:
        apt = PrivateApt(DEVELOPMENT_SUITES, scratch)
        plan = apt.run("install", "--simulate", "--no-install-recommends", *PACKAGES)
        return apt.download(*re.findall(r"^Inst (\S+)", plan, re.MULTILINE))
    except AptError as problem:
        raise SystemExit(f"wsl-sim: {problem}\nSee --export for a way without apt.") from None


def fill_downloads(folder: Path, scratch: Path) -> None:
    say("wsl-sim: downloading vkd3d and lavapipe")
    glibc, others = scratch / "glibc", scratch / "others"
    for package in download_packages(scratch):
        name = package.name.split("_")[0]
        if name.startswith("libvkd3d"):
            run("dpkg", "-x", package, folder / "vkd3d")
        else:
            run("dpkg", "-x", package, glibc if name == "libc6" else others)

    (folder / "glibc").mkdir()
    for library in (glibc / LIBRARIES).glob("*.so.*"):
        shutil.copy(library, folder / "glibc")

    (folder / "lavapipe").mkdir()
    lavapipe = others / LIBRARIES / LAVAPIPE
    loader = folder / "glibc/ld-linux-x86-64.so.2"
    needs = run(loader, "--library-path", f"{loader.parent}:{lavapipe.parent}", "--list", lavapipe)
    for name in [LAVAPIPE, *re.findall(r"^\s*(lib\S+) =>", needs, re.MULTILINE)]:
        if (lavapipe.parent / name).exists():
            shutil.copy(lavapipe.parent / name, folder / "lavapipe")


def downloads() -> Path:
    """A folder of three: `vkd3d` as its packages unpack, `glibc` and `lavapipe` as libraries."""
    return cached("wsl-sim-downloads", Path(__file__).read_bytes(), fill_downloads)
