"""Judges Windows drivers, each in its vendor's own numbering."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tfdml.core import Adapter
from tfdml.preflight.check import Check, format_version, parse_version

Version = tuple[int, ...]


@dataclass(frozen=True)
class Vendor:
    name: str
    downloads: str
    minimum: Version
    """As Windows numbers it."""
    minimum_title: str
    order: Callable[[Version], Version]
    """The part of a version that tells which driver is newer."""
    title: Callable[[Version], str] = format_version


def _nvidia_release(version: Version) -> Version:
    """27.21.14.6020 is 460.20."""
    return divmod(version[2] % 10 * 10000 + version[3], 100)


VENDORS = {
    0x10DE: Vendor(
        "NVIDIA",
        "https://www.nvidia.com/drivers",
        (27, 21, 14, 6020),
        "460.20",
        order=_nvidia_release,
        title=lambda version: "{}.{:02}".format(*_nvidia_release(version)),
    ),
    # Intel's first two numbers give the driver model, not the age.
    0x8086: Vendor(
        "Intel",
        "https://www.intel.com/content/www/us/en/download-center/home.html",
        (28, 20, 100, 8322),
        "28.20.100.8322",
        order=lambda version: version[2:],
    ),
    # AMD publishes no formula. The Windows number of this package is inferred from its digits.
    0x1002: Vendor(
        "AMD",
        "https://www.amd.com/en/support",
        (27, 20, 2001, 5002),
        "20.20.01.05 (27.20.2001.5002)",
        order=lambda version: version,
    ),
}


def update_driver(adapter: Adapter | None = None) -> str:
    if adapter and adapter.api != "d3d12":
        return "Update the GPU's Vulkan driver."
    vendor = VENDORS.get(adapter.vendor_id) if adapter else None
    source = vendor.downloads if vendor else "the GPU's maker"
    return (
        f"On Windows, not in WSL, install the latest driver from {source}, then `wsl --shutdown`."
    )


def _check_adapter(adapter: Adapter) -> Check:
    vendor = VENDORS.get(adapter.vendor_id) if adapter.api == "d3d12" else None
    # A driver that does not give its version reads as zeros.
    if vendor is None or adapter.driver_version == "0.0.0.0":
        detail = f"{adapter.name} has driver {adapter.driver_version}, with no known minimum"
        return Check("driver", "pass", detail)
    version = parse_version(adapter.driver_version)
    detail = f"{adapter.name} has {vendor.name} driver {vendor.title(version)}"
    if vendor.order(version) < vendor.order(vendor.minimum):
        detail += f", which is older than {vendor.minimum_title}"
        return Check("driver", "fail", detail, update_driver(adapter))
    return Check("driver", "pass", detail)


def check_drivers(adapters: list[Adapter]) -> Check:
    checks = [_check_adapter(adapter) for adapter in adapters if not adapter.software]
    if not checks:
        return Check("driver", "skip", "there is no hardware adapter")
    fixes = dict.fromkeys(check.fix for check in checks if check.failed)
    detail = "\n".join(check.detail for check in checks)
    return Check("driver", "fail" if fixes else "pass", detail, "\n".join(fixes))
