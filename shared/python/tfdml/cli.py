"""The `tfdml` command."""

from __future__ import annotations

import argparse
import signal
from collections.abc import Sequence

import tfdml
from tfdml import demo


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tfdml", description="TensorFlow on DirectX 12 and Vulkan GPUs."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {tfdml.__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    commands.add_parser(
        "demo", help="train two small models on the GPU and compare them with the CPU"
    ).set_defaults(run=demo.run)

    arguments = parser.parse_args(argv)
    try:
        status: int = arguments.run()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
