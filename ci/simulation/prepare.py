"""Makes the simulation's folder: `wsl` becomes /usr/lib/wsl, and `glibc` is what vkd3d needs."""

from __future__ import annotations

import shutil
from pathlib import Path

from build_cache import cached, say
from directml_header import header_folder
from simulation.commands import run
from simulation.downloads import downloads

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/wsl_sim"


def configure(build: Path) -> None:
    folders = [f"-DVKD3D_ROOT={downloads()}/vkd3d", f"-DDIRECTML_INCLUDE={header_folder()}"]
    run("cmake", "-S", SOURCES, "-B", build, "-G", "Ninja", *folders)


def fill_simulation(folder: Path, scratch: Path) -> None:
    configure(scratch / "build")
    say("wsl-sim: building the simulated libraries")
    run("cmake", "--build", scratch / "build")
    run("cmake", "--install", scratch / "build", "--prefix", folder / "wsl")
    shutil.copytree(downloads() / "glibc", folder / "glibc")


def prepared_folder() -> Path:
    inputs = [Path(__file__), SOURCES / "CMakeLists.txt", ROOT / "shared/core/device/device.h"]
    inputs += sorted([*SOURCES.rglob("*.cc"), *SOURCES.rglob("*.h"), *SOURCES.rglob("*.hlsl")])
    inputs += [ROOT / "shared/core/device/directml/header.h", ROOT / "linux/directx_headers.h"]
    # A new download has a new time, and may hold other versions.
    identity = [downloads().stat().st_mtime_ns, *(path.read_bytes() for path in inputs)]
    return cached("wsl-sim", identity, fill_simulation)
