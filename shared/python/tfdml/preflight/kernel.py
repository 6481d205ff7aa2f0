"""Reads and judges Linux kernel releases."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tfdml.preflight.check import Check, format_version, parse_version

MINIMUM = (5, 10, 43, 3)
UPDATE_WSL = "In PowerShell, run `wsl --update` and then `wsl --shutdown`."
CONVERT_TO_WSL2 = (
    "In PowerShell, run `wsl --set-version DISTRIBUTION 2`; `wsl --list` gives the name."
)

_NUMBER = r"[0-9]{1,6}(?:\.[0-9]{1,6}){1,3}"
_RELEASE = rf"(?<![0-9.])({_NUMBER})(?![0-9.]*[0-9])((?:[-+_](?:[\w.+-]*[\w+])?)?)"
# /proc/version also has the versions of the compiler and the linker, so a number counts only after
# its label, or with the name of WSL attached, or alone.
_PLACES = (
    rf"(?:Linux|Kernel)\s+version:?\s+{_RELEASE}",
    rf"(?=[0-9][\w.+-]*(?:microsoft|wsl)){_RELEASE}",
    rf"Linux\s+\S+\s+{_RELEASE}",
    rf"\A\W*{_RELEASE}\W*\Z",
)


@dataclass(frozen=True)
class Release:
    version: tuple[int, ...]
    suffix: str

    def __str__(self) -> str:
        return format_version(self.version) + self.suffix

    @property
    def names_wsl(self) -> bool:
        return re.search("microsoft|wsl", self.suffix, re.IGNORECASE) is not None

    @property
    def is_wsl1(self) -> bool:
        """WSL1 has no kernel, and claims to be one of two old ones."""
        return self.version in ((3, 4, 0), (4, 4, 0)) and self.names_wsl


def parse_release(text: str) -> Release:
    """Takes a release, or a line of /proc/version or `uname -a`. Raises ValueError."""
    for place in _PLACES:
        found = dict.fromkeys(
            Release(parse_version(number), suffix)
            for number, suffix in re.findall(place, text, re.IGNORECASE)
        )
        if len(found) > 1:
            raise ValueError(f"the text holds several kernels: {', '.join(map(str, found))}")
        if found:
            return next(iter(found))
    raise ValueError(
        f"there is no kernel version in {text[:80]!r}; give the output of `wsl cat /proc/version`"
    )


def check_wsl_kernel(release: Release) -> Check:
    minimum = format_version(MINIMUM)
    if release.is_wsl1:
        return Check("kernel", "fail", f"{release} is WSL1, which has no GPU", CONVERT_TO_WSL2)
    if release.version < MINIMUM:
        fix = f"{UPDATE_WSL} If %UserProfile%\\.wslconfig has a kernel= line, remove it first."
        return Check("kernel", "fail", f"WSL kernel {release} is older than {minimum}", fix)
    return Check("kernel", "pass", f"{release} ({minimum} or later is needed)")


def check_pasted(text: str) -> Check:
    """Judges a kernel by its name alone. Raises ValueError."""
    release = parse_release(text)
    # `wsl --version` prints the number with no name, as in 6.6.87.2-1.
    if release.names_wsl or not re.search("[A-Za-z]", release.suffix):
        return check_wsl_kernel(release)
    fix = "If it is a custom kernel for WSL2, run `tfdml preflight` inside the distribution."
    return Check("kernel", "fail", f"{release} is not the name of a WSL kernel", fix)
