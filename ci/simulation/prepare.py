"""Makes the simulation's folder: `wsl` becomes /usr/lib/wsl, and `glibc` is what vkd3d needs."""

from __future__ import annotations

import platform
import shutil
import subprocess
from pathlib import Path

from build_cache import cached, say

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/wsl_sim"

# No stable release has a vkd3d that runs DXIL. Versions in these suites move and cannot be pinned.
DEVELOPMENT_SUITES = {"debian": "unstable main", "ubuntu": "devel main universe"}
PACKAGES = ("libvkd3d1", "libvkd3d-shader1", "libvkd3d-headers", "libc6")


def run(*command: object, cwd: Path | None = None) -> str:
    """Stays quiet unless the command fails."""
    words = [str(word) for word in command]
    if shutil.which(words[0]) is None:
        raise SystemExit(f"wsl-sim: {words[0]} is missing. ci/test --set-up installs it.")
    process = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise SystemExit(f"{process.stdout}{process.stderr}wsl-sim: {' '.join(words)} failed.")
    return process.stdout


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


def fill_vkd3d(folder: Path, scratch: Path) -> None:
    say("wsl-sim: downloading vkd3d")
    (scratch / "lists/partial").mkdir(parents=True)
    (scratch / "sources.list").write_text(development_source())
    private_state = [
        f"-oDir::Etc::SourceList={scratch}/sources.list",
        "-oDir::Etc::SourceParts=-",
        "-oDir::Etc::PreferencesParts=-",
        f"-oDir::State::Lists={scratch}/lists",
        "-oDir::State::Status=/dev/null",
        f"-oDir::Cache={scratch}",
        "-oAcquire::Languages=none",
    ]
    # The system's hooks would act on the system's own state.
    (scratch / "apt.conf").write_text("#clear APT::Update;\n")
    apt = ["apt-get", "-c", scratch / "apt.conf", *private_state]
    run(*apt, "update", "--error-on=any")
    run(*apt, "download", *PACKAGES, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg", "-x", package, folder)


def vkd3d_root() -> Path:
    return cached("vkd3d", PACKAGES, fill_vkd3d)


def configure(build: Path) -> None:
    run("cmake", "-S", SOURCES, "-B", build, "-G", "Ninja", f"-DVKD3D_ROOT={vkd3d_root()}")


def fill_simulation(folder: Path, scratch: Path) -> None:
    configure(scratch / "build")
    say("wsl-sim: building the simulated libraries")
    run("cmake", "--build", scratch / "build")
    run("cmake", "--install", scratch / "build", "--prefix", folder / "wsl")
    (folder / "glibc").mkdir()
    for library in (vkd3d_root() / "usr/lib/x86_64-linux-gnu").glob("*.so.*"):
        if not library.name.startswith("libvkd3d"):
            shutil.copy(library, folder / "glibc")


def prepared_folder() -> Path:
    inputs = [Path(__file__), SOURCES / "CMakeLists.txt", ROOT / "shared/core/device/device.h"]
    inputs += sorted([*SOURCES.rglob("*.cc"), *SOURCES.rglob("*.h")])
    return cached("wsl-sim", [path.read_bytes() for path in inputs], fill_simulation)
