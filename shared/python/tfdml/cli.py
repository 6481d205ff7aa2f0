"""The `tfdml` command."""

from __future__ import annotations

import argparse
import signal
from collections.abc import Sequence

import tfdml
from tfdml import demo, info, selftest
from tfdml.docker import command as docker
from tfdml.preflight import command as preflight


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tfdml", description="TensorFlow on DirectX 12 and Vulkan GPUs."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {tfdml.__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    as_json = argparse.ArgumentParser(add_help=False)
    as_json.add_argument("--json", action="store_true", dest="as_json", help="print JSON")

    checks = commands.add_parser(
        "preflight", parents=[as_json], help="check that a GPU will work, and say how to fix it"
    )
    checks.add_argument(
        "--kernel",
        dest="kernel_text",
        metavar="TEXT",
        help="judge only this kernel release or line of /proc/version",
    )
    checks.set_defaults(run=preflight.run)
    commands.add_parser(
        "info", parents=[as_json], help="print what a bug report needs"
    ).set_defaults(run=info.run)
    commands.add_parser(
        "selftest", help="compare every family of kernels with the CPU, and time them"
    ).set_defaults(run=selftest.run)
    commands.add_parser(
        "demo", help="train two small models on the GPU and compare them with the CPU"
    ).set_defaults(run=demo.run)
    docker.add_commands(commands.add_parser("docker", help="train in a container"))

    options = vars(parser.parse_args(argv))
    try:
        status: int = options.pop("run")(**options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
