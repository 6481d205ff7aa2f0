"""The checks that are cheap enough for the loader. They open no device and start no process."""

from __future__ import annotations

from tfdml.core import adapters
from tfdml.preflight import drivers, packages, system
from tfdml.preflight.check import Check


def _causes(*checks: Check) -> str:
    return "; ".join(check.detail.replace("\n", "; ") for check in checks if check.failed)


def obstacle() -> str:
    """Why the plugin must stay out of this process. Empty if nothing is known against it."""
    if rival := packages.find_rival():
        return rival.detail
    here = system.detect()
    causes = _causes(system.check_wsl(here), system.check_dxg(here), system.check_libraries(here))
    # An old kernel may work, so it is named only where it may be the reason.
    old_kernel = _causes(system.check_kernel(here))
    return f"{old_kernel}; {causes}" if causes and old_kernel else causes


def outdated_parts() -> str:
    """What may explain a survey that found no GPU."""
    return _causes(system.check_kernel(system.detect()), drivers.check_drivers(adapters()))
