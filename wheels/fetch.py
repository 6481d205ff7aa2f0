"""Puts a third-party input of the build into the user's cache and prints its folder."""

from __future__ import annotations

import argparse
import ctypes
import hashlib
import shutil
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

import directml_header
import package_index
import pins
from build_cache import cached, say

DXC_LIBRARY = "libdxcompiler.so"
DXC_FILES = (DXC_LIBRARY, "dxcapi.h", "WinAdapter.h")
TENSORFLOW_INCLUDE = "tensorflow/include/"
TENSORFLOW_C_HEADERS = (
    "tensorflow/c/",
    "tensorflow/core/platform/ctstring",
    "tsl/platform/ctstring",
    "tsl/platform/platform.h",
    "xla/tsl/c/",
)


def fill_tensorflow_headers(folder: Path, scratch: Path) -> None:
    say(f"Downloading {pins.TENSORFLOW.filename} for its C headers")
    with zipfile.ZipFile(package_index.download(pins.TENSORFLOW, scratch)) as wheel:
        for member in wheel.namelist():
            header = member.removeprefix(TENSORFLOW_INCLUDE)
            if header.startswith(TENSORFLOW_C_HEADERS) and header.endswith(".h"):
                (folder / header).parent.mkdir(parents=True, exist_ok=True)
                (folder / header).write_bytes(wheel.read(member))


def find_dxc_files(prefix: Path, names: tuple[str, ...] = DXC_FILES) -> list[Path]:
    files = []
    for name in names:
        # Microsoft's Windows release has a folder for each processor.
        matches = (path for path in prefix.rglob(name) if path.parent.name not in ("arm64", "x86"))
        path = next(matches, None)
        if path is None:
            raise FileNotFoundError(f"{prefix} holds no {name}")
        files.append(path)
    return files


def copy_dxc(files: list[Path], folder: Path, origin: str) -> None:
    for path in files:
        shutil.copyfile(path, folder / path.name)
    (folder / "ORIGIN").write_text(origin + "\n")


def fill_dxc_from_conda_forge(folder: Path, scratch: Path) -> None:
    client = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if client is None:
        raise FileNotFoundError("no conda client is installed")
    prefix = scratch / "conda"
    create = [client, "create", "--yes", "--no-deps", "--prefix", str(prefix)]
    create += ["--override-channels", "--channel", "conda-forge", pins.DXC_CONDA_PACKAGE]
    if subprocess.run(create, capture_output=True, check=False).returncode != 0:
        raise FileNotFoundError(f"{Path(client).name} could not get {pins.DXC_CONDA_PACKAGE}")
    copy_dxc(find_dxc_files(prefix), folder, f"conda-forge's {pins.DXC_CONDA_PACKAGE}")
    # It is shipped without conda's C++ runtime, so it has to load with the system's.
    ctypes.CDLL(str(folder / DXC_LIBRARY))


def drop_shutdown_function(library: Path) -> None:
    """Empties the fallback's DT_FINI_ARRAY, whose one job can hang a process as it exits.

    It locks a mutex that the library's static destructors have already freed.
    """
    fini_array_size = 28
    entry = struct.pack("<QQ", fini_array_size, 16)
    before, after = library.read_bytes().split(entry)
    library.write_bytes(before + struct.pack("<QQ", fini_array_size, 0) + after)


def extract_fallback(members: dict[str, str], folder: Path, scratch: Path) -> None:
    with tarfile.open(package_index.download(pins.DXC_FALLBACK, scratch)) as archive:
        for name, member in members.items():
            content = archive.extractfile(member)
            assert content is not None
            (folder / name).write_bytes(content.read())


def fill_dxc_from_fallback(folder: Path, scratch: Path) -> None:
    extract_fallback(pins.DXC_FALLBACK_MEMBERS, folder, scratch)
    drop_shutdown_function(folder / DXC_LIBRARY)
    origin = (
        f"the fallback, a third party's build of DXC 1.6 from {pins.DXC_FALLBACK.filename},"
        " without its shutdown function"
    )
    (folder / "ORIGIN").write_text(origin + "\n")


def fill_dxc(folder: Path, scratch: Path) -> None:
    try:
        fill_dxc_from_conda_forge(folder, scratch)
    except OSError as problem:
        say(f"conda-forge's DXC is not available: {problem}")
        fill_dxc_from_fallback(folder, scratch)


def cache_own_dxc(prefix: str, names: tuple[str, ...]) -> Path:
    try:
        files = find_dxc_files(Path(prefix), names)
    except FileNotFoundError as problem:
        raise SystemExit(f"TFDML_DXC_PREFIX: {problem}.") from None
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    origin = f"the builder's own copy, SHA-256 {digests[0]}"
    return cached("dxc", digests, lambda folder, _: copy_dxc(files, folder, origin))


def fetch_dxc(prefix: str) -> Path:
    if not prefix:
        identity = (pins.DXC_CONDA_PACKAGE, pins.DXC_FALLBACK, drop_shutdown_function.__name__)
        return cached("dxc", identity, fill_dxc)
    return cache_own_dxc(prefix, DXC_FILES)


def fetch_windows_dxc(prefix: str) -> Path:
    """From Microsoft's release, unpacked at `prefix`, or else from the fallback."""
    members = pins.DXC_FALLBACK_WINDOWS_MEMBERS
    if not prefix:

        def fill(folder: Path, scratch: Path) -> None:
            extract_fallback(members, folder, scratch)
            origin = f"the fallback, a third party's copy of DXC from {pins.DXC_FALLBACK.filename}"
            (folder / "ORIGIN").write_text(origin + "\n")

        return cached("dxc-windows", (pins.DXC_FALLBACK, members), fill)
    return cache_own_dxc(prefix, tuple(members))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", choices=["directml-header", "dxc", "tensorflow-headers"])
    parser.add_argument("--prefix", default="", help="an unpacked DXC release to use")
    parser.add_argument("--platform", choices=["linux", "windows"], default="linux")
    arguments = parser.parse_args()
    if arguments.input == "dxc":
        fetch = fetch_windows_dxc if arguments.platform == "windows" else fetch_dxc
        print(fetch(arguments.prefix))
    elif arguments.input == "directml-header":
        print(directml_header.header_folder())
    else:
        identity = (pins.TENSORFLOW, TENSORFLOW_C_HEADERS)
        print(cached("tensorflow-headers", identity, fill_tensorflow_headers))


if __name__ == "__main__":
    main()
