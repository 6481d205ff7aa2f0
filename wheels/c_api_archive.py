"""Makes the C API archive from a wheel, so that both hold the very same core."""

from __future__ import annotations

import argparse
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[1]
PYTHON_SUFFIXES = {".py", ".pyi", ".typed"}


def place_in_archive(member: PurePosixPath) -> PurePosixPath | None:
    """None for what only Python needs. The rest stays where the core looks for it."""
    if member.parts[0].endswith(".dist-info"):
        return PurePosixPath("licenses", member.name) if "licenses" in member.parts else None
    if member.suffix in PYTHON_SUFFIXES or member.name.startswith("_native."):
        return None
    if member.parent.name == "docker":
        return None
    return member


def unpack_native_files(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            place = place_in_archive(PurePosixPath(member.filename))
            if member.is_dir() or place is None:
                continue
            if place.is_absolute() or ".." in place.parts:
                raise SystemExit(f"{wheel.name} holds a file outside itself: {place}")
            target = folder / place
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(archive.read(member))
            executable = (member.external_attr >> 16) & 0o100
            target.chmod(0o755 if executable else 0o644)
    if not any(folder.glob("tensorflow-plugins/*tfdml.*")):
        raise SystemExit(f"{wheel.name} does not hold the core.")


def make_archive(wheel: Path, output: Path) -> Path:
    _, version, *_, platforms = wheel.stem.split("-")
    name = f"tfdml-{version}-{platforms.split('.')[0]}"
    for_windows = platforms.startswith("win")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        unpack_native_files(wheel, folder)
        shutil.copytree(ROOT / "examples/c_api", folder / "examples")
        shutil.copy(ROOT / "docs/c-api.md", folder)
        if for_windows:
            shutil.copy(ROOT / "docs/windows.md", folder)
        else:
            (folder / "bin").mkdir()
            (folder / "bin/tfdml-run").symlink_to("../tfdml/tfdml-run")
        kind = "zip" if for_windows else "gztar"
        return Path(shutil.make_archive(str(output.resolve() / name), kind, scratch, name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="a wheel of this project, for any Python")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    arguments = parser.parse_args()
    if arguments.wheel.suffix != ".whl" or not zipfile.is_zipfile(arguments.wheel):
        parser.error(f"{arguments.wheel} is not a wheel")
    print(make_archive(arguments.wheel, arguments.output))


if __name__ == "__main__":
    main()
