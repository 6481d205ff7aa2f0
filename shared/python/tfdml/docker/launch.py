"""What a training container is given, and the same as a `docker run` line."""

from __future__ import annotations

import csv
import io
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tfdml.docker import DockerError

GPU_DEVICE = "/dev/dxg"
WSL_FOLDER = "/usr/lib/wsl"
WORKSPACE = "/workspace"
SHADER_CACHE = "/var/cache/tfdml"
JUPYTER_PORT = 8888
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Mount:
    kind: Literal["bind", "volume"]
    source: str
    target: str
    read_only: bool = False

    def as_option(self) -> str:
        """Docker reads the value as CSV, so a folder's name may hold commas and quotes."""
        fields = [f"type={self.kind}", f"source={self.source}", f"target={self.target}"]
        row = io.StringIO()
        csv.writer(row).writerow([*fields, "readonly"] if self.read_only else fields)
        return "--mount=" + row.getvalue().removesuffix("\r\n")


@dataclass(frozen=True)
class Launch:
    image: str
    command: list[str]
    """Empty for the image's own command."""
    user: str
    environment: list[str]
    mounts: list[Mount]
    jupyter_port: int | None

    def as_shell_line(self) -> str:
        words = ["docker", "run", "--rm", "--init", "--pull=never", f"--device={GPU_DEVICE}"]
        words += [mount.as_option() for mount in self.mounts]
        words += [f"--env={setting}" for setting in self.environment]
        words += [f"--workdir={WORKSPACE}", f"--user={self.user}"]
        if self.jupyter_port is not None:
            words.append(f"--publish={LOOPBACK}:{self.jupyter_port}:{JUPYTER_PORT}")
        return shlex.join([*words, self.image, *self.command])


def python_command(script: str, arguments: Sequence[str]) -> list[str]:
    folder, path = Path.cwd(), Path(script).resolve()
    if not path.exists():
        raise DockerError(f"there is no script {script}")
    if not path.is_relative_to(folder):
        raise DockerError(f"{path} is outside {folder}, the only folder that the container sees")
    return ["python", f"{WORKSPACE}/{path.relative_to(folder)}", *arguments]


def plan(
    image: str, script_line: Sequence[str], environment: Sequence[str], jupyter_port: int | None
) -> Launch:
    return Launch(
        image=image,
        command=python_command(script_line[0], script_line[1:]) if script_line else [],
        # Files that the script writes then belong to the caller.
        user=f"{os.getuid()}:{os.getgid()}",
        environment=[f"LD_LIBRARY_PATH={WSL_FOLDER}/lib", *environment],
        mounts=[
            Mount("bind", WSL_FOLDER, WSL_FOLDER, read_only=True),
            Mount("bind", str(Path.cwd()), WORKSPACE),
            Mount("volume", f"tfdml-shaders-{os.getuid()}", SHADER_CACHE),
        ],
        jupyter_port=jupyter_port,
    )
