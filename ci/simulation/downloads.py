"""Gets vkd3d, a recent lavapipe and their C library, without touching the system's packages."""

from __future__ import annotations

import platform
import re
import shutil
from pathlib import Path

from build_cache import cached, say
from simulation.commands import run

# No stable release has a vkd3d that runs DXIL. Versions in these suites move and cannot be pinned.
DEVELOPMENT_SUITES = {"debian": "unstable main", "ubuntu": "devel main universe"}
PACKAGES = ("libvkd3d1", "libvkd3d-headers", "mesa-vulkan-drivers")
LIBRARIES = "usr/lib/x86_64-linux-gnu"
LAVAPIPE = "libvulkan_lvp.so"


def development_source() -> str:
    """An apt source for the development suite, on the mirror that this machine already uses."""
    release = platform.freedesktop_os_release()
    system, codename = release["ID"], release.get("VERSION_CODENAME")
    if system not in DEVELOPMENT_SUITES:
        raise SystemExit("wsl-sim: set-up needs Debian or Ubuntu. See --export for other systems.")
    targets = run(
        "apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"
    )
    mirrors = dict(line.split(" ", 1) for line in reversed(targets.splitlines()))
    # Other vendors' sources often have the release's name, but not its updates suite.
    mirror = mirrors.get(f"{codename}-updates") or mirrors.get(f"{codename}")
    if mirror is None:
        raise SystemExit(f"wsl-sim: apt has no source for {codename}.")
    keyring = f"/usr/share/keyrings/{system}-archive-keyring.gpg"
    return f"deb [arch=amd64 signed-by={keyring}] {mirror} {DEVELOPMENT_SUITES[system]}\n"


def download_packages(scratch: Path) -> list[Path]:
    """PACKAGES and all that they depend on, through an apt with a state of its own."""
    (scratch / "lists/partial").mkdir(parents=True)
    (scratch / "sources.list").write_text(development_source())
    (scratch / "status").touch()
    # The system's hooks would act on the system's own state.
    (scratch / "apt.conf").write_text("#clear APT::Update;\n")
    apt = [
        "apt-get",
        f"--config-file={scratch}/apt.conf",
        f"-oDir::Etc::SourceList={scratch}/sources.list",
        "-oDir::Etc::SourceParts=-",
        "-oDir::Etc::PreferencesParts=-",
        f"-oDir::State={scratch}",
        f"-oDir::State::Status={scratch}/status",
        f"-oDir::Cache={scratch}",
        "-oAcquire::Languages=none",
    ]
    run(*apt, "update", "--error-on=any")
    plan = run(*apt, "install", "--simulate", "--no-install-recommends", *PACKAGES)
    run(*apt, "download", *re.findall(r"^Inst (\S+)", plan, re.MULTILINE), cwd=scratch)
    return sorted(scratch.glob("*.deb"))


def fill_downloads(folder: Path, scratch: Path) -> None:
    say("wsl-sim: downloading vkd3d and lavapipe")
    glibc, others = scratch / "glibc", scratch / "others"
    for package in download_packages(scratch):
        name = package.name.split("_")[0]
        if name.startswith("libvkd3d"):
            run("dpkg", "-x", package, folder / "vkd3d")
        else:
            run("dpkg", "-x", package, glibc if name == "libc6" else others)

    (folder / "glibc").mkdir()
    for library in (glibc / LIBRARIES).glob("*.so.*"):
        shutil.copy(library, folder / "glibc")

    (folder / "lavapipe").mkdir()
    lavapipe = others / LIBRARIES / LAVAPIPE
    loader = folder / "glibc/ld-linux-x86-64.so.2"
    needs = run(loader, "--library-path", f"{loader.parent}:{lavapipe.parent}", "--list", lavapipe)
    for name in [LAVAPIPE, *re.findall(r"^\s*(lib\S+) =>", needs, re.MULTILINE)]:
        if (lavapipe.parent / name).exists():
            shutil.copy(lavapipe.parent / name, folder / "lavapipe")


def downloads() -> Path:
    """A folder of three: `vkd3d` as its packages unpack, `glibc` and `lavapipe` as libraries."""
    return cached("wsl-sim-downloads", Path(__file__).read_bytes(), fill_downloads)
