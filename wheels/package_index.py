"""Downloads a pinned archive from whichever index pip is configured to use.

`pip download` would run a source archive's setup.py, so this drives pip's finder directly.
"""

from __future__ import annotations

import hashlib
import logging
from pathlib import Path
from typing import Any

from pip._internal.cli.cmdoptions import make_target_python
from pip._internal.commands import create_command

from pins import Archive


def tags_of(archive: Archive) -> list[str]:
    """A pinned archive need not match the Python that runs the build."""
    if not archive.filename.endswith(".whl"):
        return ["--python-version=3.12"]
    python, _, platform = archive.filename.removesuffix(".whl").split("-")[-3:]
    return [f"--python-version={python.removeprefix('cp')}", f"--platform={platform}"]


def download(archive: Archive, folder: Path) -> Path:
    logging.getLogger("pip").setLevel(logging.ERROR)
    command: Any = create_command("download")
    options, _ = command.parse_args(tags_of(archive))
    with command.main_context():
        session = command.get_default_session(options)
        finder = command._build_package_finder(options, session, make_target_python(options))
        candidates = finder.find_all_candidates(archive.project)
        urls = {each.link.filename: each.link.url_without_fragment for each in candidates}
        if archive.filename not in urls:
            raise SystemExit(f"pip's index is unreachable or does not offer {archive.filename}.")
        response = session.get(urls[archive.filename], headers={"Accept-Encoding": "identity"})
        response.raise_for_status()

    digest = hashlib.sha256(response.content).hexdigest()
    if digest != archive.sha256:
        raise SystemExit(f"{archive.filename} has the SHA-256 {digest}, not {archive.sha256}.")
    path = folder / archive.filename
    path.write_bytes(response.content)
    return path
