"""`tfdml info`: what a bug report needs, and nothing that identifies the user."""

from __future__ import annotations

import contextlib
import getpass
import json
import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tfdml
from tfdml import _native, directml
from tfdml.core import API_TITLES, Adapter
from tfdml.preflight import command, drivers, packages, system, windows

# Has no double quote, which the way from Linux to a Windows command line could mangle.
_WINDOWS_QUERY = """
[Console]::OutputEncoding = [Text.Encoding]::UTF8;
$os = Get-CimInstance Win32_OperatingSystem;
@{
  caption = $os.Caption; version = $os.Version; memory_kib = $os.TotalVisibleMemorySize;
  drivers = @(Get-CimInstance Win32_VideoController | Where-Object DriverDate | ForEach-Object {
    @{ version = $_.DriverVersion; date = $_.DriverDate.ToUniversalTime().ToString('s') } })
} | ConvertTo-Json -Depth 3
"""


def _ask_windows(here: system.System) -> dict[str, Any]:
    if here.kind is system.Kind.LINUX:
        return {}
    query = " ".join(_WINDOWS_QUERY.split())
    answer = windows.run_program(["powershell.exe", "-NoProfile", "-Command", query], seconds=20)
    try:
        return dict(json.loads(answer.encode()))
    except ValueError:
        return {}


def _read_field(path: str, pattern: str) -> str | None:
    try:
        found = re.search(pattern, Path(path).read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return None
    return found[1] if found else None


def _gibibytes(count: int | None) -> str | None:
    return f"{count / 2**30:.1f} GiB" if count else None


def _describe_system(here: system.System, host: dict[str, Any]) -> dict[str, Any]:
    memory_kib = _read_field("/proc/meminfo", r"^MemTotal:\s*(\d+)")
    return {
        "kind": here.kind.value,
        "windows": f"{host['caption']} {host['version']}" if host else None,
        "windows_build": windows.find_build(here),
        "windows_memory": _gibibytes(1024 * (host.get("memory_kib") or 0)),
        "distribution": _read_field("/etc/os-release", r'^PRETTY_NAME="?([^"\n]*)'),
        "kernel": str(here.release) if here.release else None,
        "processor": _read_field("/proc/cpuinfo", r"^model name\s*: (.*)"),
        "processor_threads": os.cpu_count(),
        "memory": _gibibytes(1024 * int(memory_kib or 0)),
    }


def _describe_versions(engine: directml.Status | None) -> dict[str, Any]:
    return {
        "python": platform.python_version(),
        "tensorflow": packages.installed_version(*packages.TENSORFLOW_DISTRIBUTIONS),
        "keras": packages.installed_version("keras"),
        "numpy": packages.installed_version("numpy"),
        "plugin": tfdml.__version__,
        "dxc": _native.shader_compiler_version(),
        "directml": engine and (engine.version or f"none ({engine.problem})"),
    }


def _describe_adapter(adapter: Adapter, host: dict[str, Any]) -> dict[str, Any]:
    vendor = drivers.VENDORS.get(adapter.vendor_id)
    dates = {driver["version"]: driver["date"][:10] for driver in host.get("drivers", [])}
    return {
        "description": adapter.name,
        "api": API_TITLES[adapter.api],
        "vendor": vendor.name if vendor else None,
        "hardware_id": f"{adapter.vendor_id:04x}:{adapter.device_id:04x}",
        "dedicated_memory": _gibibytes(adapter.dedicated_memory_bytes),
        "usable_memory": _gibibytes(adapter.memory_bytes),
        "driver_version": adapter.driver_version,
        "driver_date": dates.get(adapter.driver_version),
        "driver_model": adapter.driver_model,
        "feature_levels": f"up to {adapter.feature_level}" if adapter.feature_level else None,
        "use": adapter.rejection or f"GPU:{adapter.gpu_number}",
    }


def anonymous(value: Any) -> Any:
    """Takes home folders and the names of the user and the host out of all text in `value`."""
    if isinstance(value, dict):
        return {key: anonymous(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(anonymous, value))
    if not isinstance(value, str):
        return value
    if home := os.path.expanduser("~").rstrip("/"):
        value = re.sub(rf"{re.escape(home)}(?![\w.-])", "~", value)
    value = re.sub(r"(/home/|[/\\]Users[/\\])[^/\\\n]+", r"\1USER", value)
    names = {platform.node(): "HOST"}
    with contextlib.suppress(KeyError, OSError):  # A container's user may have no name.
        names[getpass.getuser()] = "USER"
    for name, stand_in in names.items():
        if name:
            value = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", stand_in, value)
    return value


def collect() -> dict[str, Any]:
    """None stands for what the system does not say."""
    here = system.detect()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(_ask_windows, here)
        checks, findings = command.run_checks()
    host = answer.result()
    report = {
        "system": _describe_system(here, host),
        "versions": _describe_versions(findings.engine),
        "adapters": [_describe_adapter(adapter, host) for adapter in findings.adapters],
        "settings": {
            name: value
            for name, value in sorted(os.environ.items())
            if name.startswith(("TFDML_", "TF_DIRECTML_", "DML_"))
        },
        "problems": {
            check.id: check.detail for check in checks if check.status in ("warn", "fail")
        },
    }
    return dict(anonymous(report))


def format_report(report: dict[str, Any]) -> str:
    sections = {"System": report["system"], "Versions": report["versions"]}
    sections |= {f"Adapter {index}": adapter for index, adapter in enumerate(report["adapters"])}
    sections |= {"Settings": report["settings"], "Problems": report["problems"]}
    lines = []
    for title, fields in sections.items():
        if fields:
            lines.append(title)
        for name, value in fields.items():
            text = "unknown" if value is None else str(value).replace("\n", "; ")
            lines.append(f"  {name:<20} {text}")
    return "\n".join(lines)


def run(as_json: bool) -> int:
    report = collect()
    print(json.dumps(report, indent=2) if as_json else format_report(report))
    return 0
