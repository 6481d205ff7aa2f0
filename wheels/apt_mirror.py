"""Reads another suite from this machine's apt mirror, without root or any change to the system."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path


class AptError(Exception):
    pass


def apt_get(*arguments: str, cwd: Path | None = None) -> str:
    if shutil.which("apt-get") is None:
        raise AptError("this system has no apt-get")
    command = ["apt-get", *arguments]
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise AptError(f"apt-get failed:\n{process.stdout}{process.stderr}")
    return process.stdout


def read_os_release() -> dict[str, str]:
    lines = Path("/etc/os-release").read_text().splitlines()
    return {name: value.strip('"') for name, _, value in (line.partition("=") for line in lines)}


def system_mirror() -> str:
    codename = read_os_release().get("VERSION_CODENAME")
    targets = apt_get("indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)")
    mirrors = dict(line.split(" ", 1) for line in reversed(targets.splitlines()))
    # Other vendors' sources often have the release's name, but not its updates suite.
    mirror = mirrors.get(f"{codename}-updates") or mirrors.get(f"{codename}")
    if mirror is None:
        raise AptError(f"apt has no source for {codename}")
    return mirror


def source_line(suites: Mapping[str, str]) -> str:
    system = read_os_release().get("ID", "")
    if system not in suites:
        raise AptError(f"this system is not {' or '.join(suites)}")
    keyring = f"/usr/share/keyrings/{system}-archive-keyring.gpg"
    return f"deb [arch=amd64 signed-by={keyring}] {system_mirror()} {suites[system]}\n"


class PrivateApt:
    """An apt whose state and downloads are in `scratch`.

    `suites` maps a distribution's ID to a suite and its components.
    """

    def __init__(self, suites: Mapping[str, str], scratch: Path) -> None:
        self._scratch = scratch
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "sources.list").write_text(source_line(suites))
        (scratch / "status").touch()
        # The system's hooks would act on the system's own state.
        (scratch / "apt.conf").write_text("#clear APT::Update;\n")
        self.run("update", "--error-on=any")

    def run(self, *arguments: str) -> str:
        scratch = self._scratch
        options = [
            f"--config-file={scratch}/apt.conf",
            f"-oDir::Etc::SourceList={scratch}/sources.list",
            "-oDir::Etc::SourceParts=-",
            "-oDir::Etc::PreferencesParts=-",
            f"-oDir::State={scratch}",
            f"-oDir::State::Status={scratch}/status",
            f"-oDir::Cache={scratch}",
            "-oAcquire::Languages=none",
        ]
        return apt_get(*options, *arguments, cwd=scratch)

    def download(self, *packages: str) -> list[Path]:
        self.run("download", *packages)
        return sorted(self._scratch.glob("*.deb"))
