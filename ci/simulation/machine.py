"""The options that say which machine is simulated, and what is wrong with it."""

from __future__ import annotations

import argparse
from dataclasses import dataclass

# In the order of Defect in tests/wsl_sim/layer/machine.h.
DEFECTS = ["none", "no-device", "crash", "no-shader-model-6", "no-int64", "no-pipelines"]
KINDS = ["discrete", "integrated", "software"]
VENDORS = {"nvidia": 0x10DE, "amd": 0x1002, "intel": 0x8086, "microsoft": 0x1414}
ADAPTER_DEFAULTS = {
    "name": "Simulated GPU",
    "vendor": "nvidia",
    "driver": "32.0.15.6094",
    "kind": "discrete",
    "defect": "none",
    "memory": "0",  # In MiB. Zero stands for the host's.
}
BASIC_RENDER_DEVICE = 0x8C


@dataclass(frozen=True)
class Machine:
    kernel: str
    windows: int
    without: list[str]
    container: bool
    adapters: list[str] | None
    faults: list[str]

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument_group("the simulated machine").add_argument
        add("--kernel", default="6.6.87.2-microsoft-standard-WSL2", metavar="RELEASE")
        add("--windows", default=26100, type=int, metavar="BUILD")
        add("--without", action="append", default=[], choices=["dxg", "libraries", "adapters"])
        add("--container", action="store_true", help="look like a container on WSL2")
        add(
            "--adapter",
            action="append",
            type=parse_adapter,
            metavar="KEY=VALUE,...",
            help=f"one for each adapter, fastest first; keys: {', '.join(ADAPTER_DEFAULTS)}",
        )
        add(
            "--fault",
            action="append",
            default=[],
            metavar="EFFECT:POINT[:SKIP[:TIMES]]",
            help="make calls of Direct3D 12 fail, as in hung:submit:10; see docs/testing.md",
        )

    @staticmethod
    def from_options(options: argparse.Namespace) -> Machine:
        adapters = [] if "adapters" in options.without else options.adapter
        return Machine(
            options.kernel,
            options.windows,
            options.without,
            options.container,
            adapters,
            options.fault,
        )

    def adapter_lines(self) -> str | None:
        """What libdxcore.so reads. None stands for the host's own GPU."""
        return None if self.adapters is None else "\n".join(self.adapters)


def parse_adapter(text: str) -> str:
    """Returns the adapter's line for libdxcore.so."""
    given = {key: value for key, _, value in (item.partition("=") for item in text.split(","))}
    adapter = {**ADAPTER_DEFAULTS, **given}
    choices = {"vendor": list(VENDORS), "kind": KINDS, "defect": DEFECTS}
    for key, value in given.items():
        if key not in ADAPTER_DEFAULTS or not value.strip():
            raise argparse.ArgumentTypeError(f"{key!r} is not a known key with a value")
        if value not in choices.get(key, [value]):
            raise argparse.ArgumentTypeError(f"{key} must be one of {', '.join(choices[key])}")
    words = adapter["driver"].split(".")
    if len(words) != 4 or not all(word.isdecimal() and int(word) < 2**16 for word in words):
        raise argparse.ArgumentTypeError("driver must be four 16-bit numbers, as in 32.0.15.6094")
    if not adapter["memory"].isdecimal():
        raise argparse.ArgumentTypeError("memory must be a whole number of MiB")

    software = adapter["kind"] == "software"
    numbers = [
        VENDORS[adapter["vendor"]],
        BASIC_RENDER_DEVICE if software else 1,
        sum(int(word) << (16 * place) for place, word in enumerate(reversed(words))),
        int(not software),
        int(adapter["kind"] == "integrated"),
        DEFECTS.index(adapter["defect"]),
        int(adapter["memory"]) << 20,
    ]
    return " ".join([*map(str, numbers), *adapter["name"].split()])
