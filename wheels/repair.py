"""Turns a wheel into a manylinux wheel, checks it and adds DirectML."""

from __future__ import annotations

import argparse
import fnmatch
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import package_index
import pins
from build_cache import cached, say

PLATFORM = "manylinux_2_31_x86_64"
MAX_BYTES = 45_000_000
CORE = "tensorflow-plugins/libtfdml.so"
EXPORTS_MAP = Path(__file__).parents[1] / "linux/exports.map"
DIRECTML_FOLDER = "tensorflow-plugins/directml"
# These belong to the user's system, driver or TensorFlow.
NEVER_BUNDLED = ("libdxcore*", "libd3d12*", "libvulkan*", "libtensorflow*")


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def refuse(what: str, offenders: Iterable[str]) -> None:
    if names := sorted(offenders):
        raise SystemExit(f"The wheel {what}: {', '.join(names)}")


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def check_contents(root: Path) -> None:
    names = [path.name for path in root.rglob("*")]
    refuse("must not bundle", (name for name in names if matches(name, NEVER_BUNDLED)))
    public, _ = EXPORTS_MAP.read_text().split("local:")
    entry_points = re.findall(r"([\w*]+);", public)
    table = output_of("nm", "--dynamic", "--defined-only", root / CORE)
    symbols = [line.split()[-1] for line in table.splitlines()]
    refuse("has a core that exports", (s for s in symbols if not matches(s, entry_points)))


def drop_builders_library_paths(root: Path) -> None:
    """A compiler may add its own folder, which auditwheel leaves in the files it skips."""
    for path in root.rglob("*"):
        if path.is_file() and path.read_bytes().startswith(b"\x7fELF"):
            folders = output_of("patchelf", "--print-rpath", path).strip().split(":")
            kept = ":".join(folder for folder in folders if folder.startswith("$ORIGIN"))
            change = ["--force-rpath", "--set-rpath", kept] if kept else ["--remove-rpath"]
            if kept != ":".join(folders):
                output_of("patchelf", *change, path)


def fill_directml(folder: Path, scratch: Path) -> None:
    say(f"Downloading {pins.DIRECTML.filename} for its DirectML library")
    with zipfile.ZipFile(package_index.download(pins.DIRECTML, scratch)) as wheel:
        for name, member in pins.DIRECTML_MEMBERS.items():
            (folder / name).write_bytes(wheel.read(f"{DIRECTML_FOLDER}/{member}"))


def add_directml(root: Path) -> None:
    """Comes after the repair, which would patch a library that must stay as Microsoft made it."""
    for path in cached("directml", pins.DIRECTML, fill_directml).iterdir():
        shutil.copy(path, root / "tfdml/lib")


def auditwheel_repair(wheel: Path, folder: Path, *options: str) -> None:
    command = ["auditwheel", "repair", "--plat", PLATFORM, "--only-plat", "--wheel-dir", folder]
    output_of(*command, "--zip-compression-level=0", *options, wheel)


def repair(wheel: Path, output: Path, scratch: Path) -> None:
    auditwheel_repair(wheel, scratch)
    (repaired,) = scratch.glob("*.whl")
    print(output_of("auditwheel", "show", repaired), flush=True)

    output_of("wheel", "unpack", "--dest", scratch / "unpacked", repaired)
    (root,) = (scratch / "unpacked").iterdir()
    check_contents(root)
    drop_builders_library_paths(root)
    add_directml(root)
    output_of("wheel", "pack", "--dest-dir", scratch, root)
    # `auditwheel show` cannot be told that WSL supplies these. A trial repair fails on a wrong tag.
    wsl_libraries = ["--exclude=libd3d12.so", "--exclude=libdxcore.so"]
    auditwheel_repair(repaired, scratch / "discarded", *wsl_libraries)

    size = repaired.stat().st_size
    if size > MAX_BYTES:
        raise SystemExit(f"{repaired.name} has {size} bytes, more than {MAX_BYTES}.")
    shutil.copy(repaired, output)
    say(f"{repaired.name}: {size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        repair(arguments.wheel, arguments.output, Path(scratch))


if __name__ == "__main__":
    main()
