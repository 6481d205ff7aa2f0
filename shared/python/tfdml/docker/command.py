"""The arguments of `tfdml docker`."""

from __future__ import annotations

import argparse
import functools
import signal
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tfdml.docker import DockerError, launch
from tfdml.docker.context import write_context

# What `docker run` returns for a failure of its own, which tells it from a script's.
FAILURE_STATUS = 125


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--jupyter", action="store_true", help="use the JupyterLab image")
    common.add_argument("--image", help="the image's name (default: tfdml or tfdml-jupyter)")

    builder = commands.add_parser("build", parents=[common], help="build the training image")
    builder.add_argument(
        "--base",
        default=f"python:{sysconfig.get_python_version()}-slim",
        metavar="IMAGE",
        help="a Debian or Ubuntu image with the wheel's Python (default: %(default)s)",
    )
    builder.add_argument("--wheel", type=Path, help="install this, not the running build")
    builder.add_argument("--network", help="the network for the build's downloads, such as host")
    builder.set_defaults(run=functools.partial(_report_errors, build))

    runner = commands.add_parser("run", parents=[common], help="run a script on the GPU")
    runner.add_argument(
        "--print", action="store_true", dest="only_print", help="only show the `docker run` line"
    )
    runner.add_argument(
        "-e", "--env", action="append", default=[], type=_setting, metavar="NAME=VALUE"
    )
    runner.add_argument(
        "--port", type=_port, default=launch.JUPYTER_PORT, help="JupyterLab's port on 127.0.0.1"
    )
    runner.add_argument(
        "script_line",
        nargs=argparse.REMAINDER,
        metavar="SCRIPT [ARGUMENT ...]",
        help="a Python script below the working folder (default: the demo)",
    )
    runner.set_defaults(run=functools.partial(_report_errors, run))


def build(
    jupyter: bool, image: str | None, base: str, wheel: Path | None, network: str | None
) -> int:
    _require_sdk()
    from tfdml.docker import engine

    with tempfile.TemporaryDirectory() as folder:
        write_context(Path(folder), wheel)
        target = "jupyter" if jupyter else "train"
        engine.build(Path(folder), image or _default_image(jupyter), target, base, network)
    return 0


def run(
    jupyter: bool,
    image: str | None,
    only_print: bool,
    env: list[str],
    port: int,
    script_line: list[str],
) -> int:
    if script_line[:1] == ["--"]:
        script_line = script_line[1:]
    image = image or _default_image(jupyter)
    planned = launch.plan(image, script_line, env, port if jupyter else None)
    if only_print:
        print(planned.as_shell_line())
        return 0

    for path in (launch.GPU_DEVICE, launch.WSL_FOLDER):
        if not Path(path).exists():
            raise DockerError(f"{path} is missing, and only WSL2 has it. Run: tfdml preflight")
    _require_sdk()
    from tfdml.docker import engine

    return engine.run(planned)


def _default_image(jupyter: bool) -> str:
    return "tfdml-jupyter" if jupyter else "tfdml"


def _require_sdk() -> None:
    # Any folder named `docker` on the path is found too, but has no origin.
    spec = find_spec("docker")
    if spec is None or spec.origin is None:
        raise DockerError("this needs the Docker SDK. Run: pip install docker")


def _setting(text: str) -> str:
    if text.find("=") < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return text


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def _report_errors(action: Callable[..., int], **options: Any) -> int:
    try:
        if sys.platform != "linux":
            raise DockerError("run this inside a WSL distribution")
        return action(**options)
    except BrokenPipeError:  # As in `tfdml docker run train.py | head`.
        return 128 + signal.SIGPIPE
    except (DockerError, OSError) as error:
        print(f"tfdml docker: {error}", file=sys.stderr)
        return FAILURE_STATUS
