"""The files from which the training image is built."""

from __future__ import annotations

import csv
import io
import shutil
import zipfile
from importlib import metadata
from pathlib import Path

from tfdml.docker import DockerError

PROJECT = "tensorflow-directml-wsl"
# An installer writes these, and will write them again.
INSTALLER_FILES = {"INSTALLER", "RECORD", "REQUESTED", "direct_url.json"}


def repack_installation(folder: Path) -> None:
    """Makes a wheel of the installed package, so that the image gets this very build."""
    try:
        installed = metadata.distribution(PROJECT)
    except metadata.PackageNotFoundError:
        raise DockerError(f"pip did not install this copy of {PROJECT}; give --wheel") from None
    files = [
        file
        for file in installed.files or ()
        if file.hash and file.name not in INSTALLER_FILES and ".." not in file.parts
    ]
    description = (installed.read_text("WHEEL") or "").splitlines()
    tag = next(line.removeprefix("Tag: ") for line in description if line.startswith("Tag: "))
    release = f"{PROJECT.replace('-', '_')}-{installed.version}"
    record_name = f"{release}.dist-info/RECORD"

    record = io.StringIO()
    rows = csv.writer(record)
    with zipfile.ZipFile(folder / f"{release}-{tag}.whl", "w") as wheel:
        # Entries without times keep the engine's cache of layers valid.
        for file in files:
            assert file.hash is not None
            entry = zipfile.ZipInfo(str(file))
            entry.external_attr = Path(file.locate()).stat().st_mode << 16
            wheel.writestr(entry, file.read_binary())
            rows.writerow([file, f"{file.hash.mode}={file.hash.value}", file.size])
        rows.writerow([record_name, "", ""])
        wheel.writestr(zipfile.ZipInfo(record_name), record.getvalue())


def write_context(folder: Path, wheel: Path | None) -> None:
    shutil.copy(Path(__file__).with_name("Dockerfile"), folder)
    if wheel is None:
        repack_installation(folder)
    elif wheel.is_file() and wheel.suffix == ".whl":
        shutil.copy(wheel, folder)
    else:
        raise DockerError(f"{wheel} is not a wheel")
