"""Which DirectML library the core may use, and whether it works."""

from __future__ import annotations

from dataclasses import dataclass

from tfdml import _native


@dataclass(frozen=True)
class Status:
    mode: str
    """One of "auto", "on" and "off"."""
    library: str | None
    """The path of the library, or None if there is none that may be used."""
    version: str | None
    problem: str | None
    """Why there is no library."""


def status() -> Status:
    """Finds the library without loading it."""
    found = _native.directml_status()
    return Status(
        mode=found.mode,
        library=found.library or None,
        version=found.version or None,
        problem=found.problem or None,
    )


def trial(gpu_number: int = 0) -> str | None:
    """Checks DirectML against the project's kernels in a child process, which takes seconds.

    Returns why it failed, or None if it passed.
    """
    return _native.directml_trial(gpu_number) or None
