"""Moves this process into a private mount namespace that looks like WSL2."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path

from simulation.machine import Machine

SYSTEM_LIBRARIES = Path("/lib/x86_64-linux-gnu")

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000

# mount(8) is of no use here: it cannot start while the C library is half replaced.
libc = ctypes.CDLL(None, use_errno=True)


def check(result: int, action: str) -> None:
    if result != 0:
        raise OSError(f"cannot {action}: {os.strerror(ctypes.get_errno())}")


def mount(source: Path | str, target: Path, flags: int, filesystem: bytes | None = None) -> None:
    paths = os.fsencode(source), os.fsencode(target)
    check(libc.mount(*paths, filesystem, ctypes.c_ulong(flags), None), f"mount {target}")


def bind(source: Path, target: Path) -> None:
    mount(source, target, MS_BIND | MS_REC)


def unshare() -> None:
    user, group = os.geteuid(), os.getegid()
    flags = CLONE_NEWNS if user == 0 else CLONE_NEWNS | CLONE_NEWUSER
    check(libc.unshare(flags), "create a mount namespace")
    if user != 0:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    mount("none", Path("/"), MS_REC | MS_PRIVATE)


def change_entries(folder: Path, changes: dict[str, Path | None]) -> None:
    """Covers `folder` with one in memory that has the same entries, but for the changes.

    None removes an entry. A path may be relative to the folder that is covered.
    """
    covered = os.open(folder, os.O_RDONLY)
    original = Path(f"/proc/self/fd/{covered}")
    entries = {entry.name: entry for entry in original.iterdir() if entry.name not in changes}
    entries |= {name: original / path for name, path in changes.items() if path}
    mount("tmpfs", folder, 0, b"tmpfs")
    folder.chmod(0o755)
    for name, entry in entries.items():
        if entry.is_symlink():
            (folder / name).symlink_to(entry.readlink())
            continue
        if entry.is_dir():
            (folder / name).mkdir()
        else:
            (folder / name).touch()
        bind(entry, folder / name)
    os.close(covered)


def replace_text(target: Path, line: str, scratch: Path) -> None:
    (scratch / target.name).write_text(line + "\n")
    bind(scratch / target.name, target)


def lay_over_system(libraries: Iterable[Path]) -> None:
    for library in libraries:
        if (SYSTEM_LIBRARIES / library.name).exists():
            bind(library, SYSTEM_LIBRARIES / library.name)


def enter(folder: Path, scratch: Path, machine: Machine) -> None:
    """After this the process must load no more native modules, since its C library is the old.

    Nothing may be mounted below `scratch`, which the caller deletes with all that is in it.
    """
    unshare()
    version = f"Linux version {machine.kernel} (root@wsl-sim) (gcc (GCC) 11.2.0) #1 SMP"
    replace_text(Path("/proc/version"), version, scratch)
    replace_text(Path("/proc/sys/kernel/osrelease"), machine.kernel, scratch)
    dxg = None if "dxg" in machine.without else Path("null")
    # /dev/ptmx does not work away from its own file system, but its twin in pts does.
    change_entries(Path("/dev"), {"dxg": dxg, "ptmx": Path("pts/ptmx")})
    libraries = None if "libraries" in machine.without else folder / "wsl"
    change_entries(Path("/usr/lib"), {"wsl": libraries})
    if machine.container:
        mount("tmpfs", Path("/run"), 0, b"tmpfs")
        Path("/run/.containerenv").touch()
    # vkd3d needs its suite's C library. Laying it over the system's lets any program run unchanged.
    lay_over_system((folder / "glibc").iterdir())
