"""The checks that need the graphics API. All that touches a driver runs in a child process."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tfdml import _native, child, directml
from tfdml.core import API_TITLES, Adapter, adapters
from tfdml.preflight.check import Check, Status
from tfdml.preflight.drivers import update_driver
from tfdml.preflight.system import System

PATIENCE_SECONDS = 30
INSTALL_VULKAN = "Run `sudo apt install libvulkan1 mesa-vulkan-drivers`, or add NVIDIA's driver."
_SETTINGS = ("DML_VISIBLE_DEVICES", "TFDML_ALLOW_SOFTWARE", "TFDML_BACKEND")


@dataclass
class Findings:
    api: str = ""
    problem: str = ""
    """Why the API or a setting could not be used."""
    adapters: list[Adapter] = field(default_factory=list)
    engine: directml.Status | None = None
    probes: list[str] = field(default_factory=list)
    """What went wrong on each GPU, or empty text."""
    crash: str = ""

    @property
    def gpus(self) -> list[Adapter]:
        offered = (adapter for adapter in self.adapters if adapter.gpu_number is not None)
        return sorted(offered, key=lambda adapter: adapter.gpu_number or 0)


def survey_and_probe() -> Iterator[Any]:
    """The child's side."""
    found = adapters()
    yield _native.api(), _native.api_problem(), list(map(asdict, found)), asdict(directml.status())
    for number in range(len(Findings(adapters=found).gpus)):
        yield _native.probe(number)


def _look(findings: Findings, **settings: str) -> None:
    items = child.stream(
        f"{__name__}:survey_and_probe", seconds=PATIENCE_SECONDS, settings=settings
    )
    findings.api, findings.problem, listed, engine = next(items)
    findings.engine = directml.Status(**engine)
    findings.adapters = [Adapter(**adapter) for adapter in listed]
    for probe in items:
        findings.probes.append(probe)


def examine() -> Findings:
    findings = Findings()
    try:
        _look(findings)
    except child.ChildError as error:
        findings.crash = f"the process that opened the GPU {error}"
    if not findings.api:
        # Hidden adapters are listed with their drivers, but not opened.
        with contextlib.suppress(child.ChildError):
            _look(findings, DML_VISIBLE_DEVICES="-1")
        findings.adapters = [
            replace(adapter, rejection="not examined, because a driver failed")
            for adapter in findings.adapters
        ]
    return findings


def _describe(adapter: Adapter) -> str:
    if adapter.gpu_number is None:
        return f"{adapter.name}: {adapter.rejection}"
    return f"{adapter.name}: GPU:{adapter.gpu_number}, {adapter.memory_bytes / 2**30:.1f} GiB"


def _fix_for_adapters(system: System, findings: Findings) -> str:
    for name in _SETTINGS:
        if findings.problem.startswith(name):
            return f"Correct the variable, or run `unset {name}`."
    hardware = [adapter for adapter in findings.adapters if not adapter.software]
    if any("DML_VISIBLE_DEVICES" in (adapter.rejection or "") for adapter in hardware):
        return "Run `unset DML_VISIBLE_DEVICES`."
    if os.environ.get("TFDML_BACKEND") and system.needs_dxg != (findings.api == "d3d12"):
        return "Run `unset TFDML_BACKEND`."
    if hardware:
        return update_driver(hardware[0])
    return INSTALL_VULKAN if findings.api == "vulkan" else update_driver()


def check_adapters(system: System, findings: Findings) -> Check:
    if not findings.api:
        return Check("adapter", "skip", "the adapters could not be listed")
    lines = [findings.problem] if findings.problem else list(map(_describe, findings.adapters))
    detail = "\n".join(lines) or f"{API_TITLES[findings.api]} lists no adapter"
    if any(not adapter.software for adapter in findings.gpus):
        return Check("adapter", "pass", detail)
    fix = _fix_for_adapters(system, findings)
    if findings.gpus:
        return Check("adapter", "warn", f"{detail}; it is software, and slower than the CPU", fix)
    return Check("adapter", "fail", detail, fix)


def _fix_for_device(adapter: Adapter, problem: str) -> str:
    if "libdxcompiler" in problem:
        return "Run `pip install --force-reinstall --no-deps tensorflow-directml-wsl`."
    return update_driver(adapter)


def _fix_for_crash(findings: Findings) -> str:
    hardware = [adapter for adapter in findings.adapters if not adapter.software]
    if len(hardware) > 1:
        return (
            "Update each GPU's driver, or keep to one adapter with `export DML_VISIBLE_DEVICES=0` "
            "(or 1, and so on)."
        )
    return update_driver(*hardware)


def check_device(findings: Findings) -> Check:
    if findings.crash and (not findings.gpus or len(findings.probes) < len(findings.gpus)):
        return Check("device", "fail", findings.crash, _fix_for_crash(findings))
    if not findings.gpus:
        return Check("device", "skip", "there is no GPU to run a kernel on")
    lines, fixes = [], []
    for number, (adapter, problem) in enumerate(zip(findings.gpus, findings.probes)):
        success = f"a kernel ran through {API_TITLES[adapter.api]} and gave the right result"
        lines.append(f"GPU:{number}: {problem or success}")
        if problem:
            fixes.append(_fix_for_device(adapter, problem))
    if findings.crash:
        lines.append(f"afterwards {findings.crash}")
        fixes.append(_fix_for_crash(findings))
    if not fixes:
        return Check("device", "pass", "\n".join(lines))
    # Scripts use GPU:0 unless they ask for another.
    status: Status = "fail" if findings.probes[0] else "warn"
    return Check("device", status, "\n".join(lines), "\n".join(dict.fromkeys(fixes)))


def check_directml(findings: Findings) -> Check:
    """Never fails: the plugin's own kernels do the same work. `tfdml selftest` runs DirectML."""
    status = findings.engine
    if status is None or findings.api != "d3d12":
        return Check("directml", "skip", "matters only with a GPU on Direct3D 12")
    if status.library is None:
        detail = f"{status.problem}; the plugin's own kernels do its work"
        fix = "Optional: set TF_DIRECTML_PATH to a folder that has libdirectml.so."
        asked_for = status.mode == "on" or (status.mode == "auto" and os.getenv("TF_DIRECTML_PATH"))
        return (
            Check("directml", "warn", detail, fix)
            if asked_for
            else Check("directml", "skip", detail)
        )
    return Check("directml", "pass", f"{status.library}, version {status.version}")
