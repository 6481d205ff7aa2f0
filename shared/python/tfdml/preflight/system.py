"""What kind of system this is, and whether it passes the GPU through. Opens no device."""

from __future__ import annotations

import enum
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tfdml.preflight import kernel
from tfdml.preflight.check import Check

DXG = Path("/dev/dxg")
WSL_FOLDER = Path("/usr/lib/wsl")
LIBRARIES = ("libdxcore.so", "libd3d12.so", "libd3d12core.so")

START_CONTAINER = (
    "Start the container with `docker run --device=/dev/dxg -v /usr/lib/wsl:/usr/lib/wsl:ro "
    "-e LD_LIBRARY_PATH=/usr/lib/wsl/lib`. `--gpus all` does not replace these."
)


class Kind(enum.Enum):
    WSL2 = "WSL2"
    WSL1 = "WSL1"
    CONTAINER = "a container on WSL2"
    LINUX = "plain Linux"
    WINDOWS = "Windows"


@dataclass(frozen=True)
class System:
    kind: Kind
    release: kernel.Release | None

    @property
    def on_wsl2(self) -> bool:
        return self.kind in (Kind.WSL2, Kind.CONTAINER)

    @property
    def needs_dxg(self) -> bool:
        return self.on_wsl2 and not _vulkan_is_chosen()


def _vulkan_is_chosen() -> bool:
    return os.environ.get("TFDML_BACKEND") == "vulkan"


def detect() -> System:
    if sys.platform == "win32":
        return System(Kind.WINDOWS, None)
    try:
        release = kernel.parse_release(Path("/proc/sys/kernel/osrelease").read_text())
    except (OSError, ValueError):
        release = None
    # os.path, since Path.exists raises where it may not look.
    in_distribution = "WSL_DISTRO_NAME" in os.environ or os.path.exists("/run/WSL")
    if release and release.is_wsl1:
        return System(Kind.WSL1, release)
    # A custom kernel may have any name.
    if not (in_distribution or os.path.exists(DXG) or (release and release.names_wsl)):
        return System(Kind.LINUX, release)
    # A distribution that was made from a Docker image keeps the marker.
    marked = os.path.exists("/.dockerenv") or os.path.exists("/run/.containerenv")
    return System(Kind.CONTAINER if marked and not in_distribution else Kind.WSL2, release)


def check_wsl(system: System) -> Check:
    if system.kind is Kind.WSL1 and not _vulkan_is_chosen():
        return Check("wsl", "fail", "this is WSL1, which has no GPU", kernel.CONVERT_TO_WSL2)
    return Check("wsl", "pass", system.kind.value)


def check_kernel(system: System) -> Check:
    if not system.on_wsl2:
        return Check("kernel", "skip", "matters only under WSL2")
    if system.release is None:
        return Check("kernel", "skip", "the kernel's release cannot be read")
    return kernel.check_wsl_kernel(system.release)


def check_dxg(system: System) -> Check:
    if not system.needs_dxg:
        return Check("dxg", "skip", "matters only for Direct3D 12 under WSL2")
    if not os.path.exists(DXG):
        if system.kind is Kind.CONTAINER:
            return Check("dxg", "fail", f"the container has no {DXG}", START_CONTAINER)
        fix = (
            "In %UserProfile%\\.wslconfig, remove gpuSupport=false and any kernel= line. "
            + kernel.UPDATE_WSL
        )
        return Check("dxg", "fail", f"{DXG} is missing", fix)
    if not os.access(DXG, os.R_OK | os.W_OK):
        return Check("dxg", "fail", f"this user may not open {DXG}", f"Run `sudo chmod 666 {DXG}`.")
    return Check("dxg", "pass", f"{DXG} is present")


def check_libraries(system: System) -> Check:
    if not system.needs_dxg:
        return Check("libraries", "skip", "the files of WSL2 are not needed")
    folder = WSL_FOLDER / "lib"
    missing = [name for name in LIBRARIES if not os.path.exists(folder / name)]
    if missing:
        return broken_libraries(system, f"{folder} lacks {', '.join(missing)}")
    if not os.path.exists(WSL_FOLDER / "drivers"):
        return broken_libraries(system, f"{WSL_FOLDER / 'drivers'} is missing")
    return Check("libraries", "pass", f"{folder} has {', '.join(LIBRARIES)}")


def broken_libraries(system: System, detail: str) -> Check:
    if system.kind is Kind.CONTAINER:
        return Check("libraries", "fail", detail, START_CONTAINER)
    fix = f"In /etc/wsl.conf, remove enabled=false under [gpu]. {kernel.UPDATE_WSL}"
    return Check("libraries", "fail", detail, fix)
