"""Asks Windows about itself. This starts Windows programs, so the loader never uses it."""

from __future__ import annotations

import re
import subprocess

from tfdml.preflight.check import Check
from tfdml.preflight.system import Kind, System

# Windows 10 21H2. Microsoft's documentation asks for 20150, but this one is known to work.
MINIMUM_BUILD = 19044


def run_program(command: list[str], seconds: float) -> str:
    """Empty if it cannot be run, as in a container or with interop turned off."""
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def find_build(system: System) -> int | None:
    if system.kind is Kind.LINUX:
        return None
    if system.kind is Kind.WSL1:
        found = re.match(r"-([0-9]+)-", system.release.suffix if system.release else "")
    else:
        # The words around the number are translated.
        found = re.search(r"10\.0\.([0-9]+)", run_program(["cmd.exe", "/d", "/c", "ver"], 1.5))
    return int(found[1]) if found else None


def check_windows(system: System) -> Check:
    if system.kind is Kind.LINUX:
        return Check("windows", "skip", "this is not Windows")
    build = find_build(system)
    if build is None:
        return Check("windows", "skip", "Windows cannot be asked for its build from here")
    if build < MINIMUM_BUILD and system.kind is not Kind.WINDOWS:
        detail = f"Windows build {build} is older than {MINIMUM_BUILD}"
        fix = "In Settings > Windows Update, install Windows 10 21H2 or later, or Windows 11."
        return Check("windows", "fail", detail, fix)
    return Check("windows", "pass", f"build {build}")
