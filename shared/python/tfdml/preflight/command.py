"""`tfdml preflight`."""

from __future__ import annotations

import json
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from tfdml.preflight import drivers, gpu, kernel, packages, system, windows
from tfdml.preflight.check import Check

# Each of these only compares a version, so a GPU that works overrules it.
VERSION_CHECKS = {"kernel", "windows", "driver"}
NO_VERSION_STATUS = 2


def run_checks() -> tuple[list[Check], gpu.Findings]:
    here = system.detect()
    wsl, dxg = system.check_wsl(here), system.check_dxg(here)
    libraries = system.check_libraries(here)
    with ThreadPoolExecutor() as pool:
        windows_check = pool.submit(windows.check_windows, here)
        tensorflow = pool.submit(packages.check_tensorflow)
        blocked = wsl.failed or dxg.failed or libraries.failed
        findings = gpu.Findings() if blocked else gpu.examine()

    adapter, device = gpu.check_adapters(here, findings), gpu.check_device(findings)
    if here.needs_dxg and findings.problem.startswith("cannot load"):
        libraries = system.broken_libraries(here, findings.problem)
        adapter = gpu.check_adapters(here, gpu.Findings())
    checks = [
        wsl,
        system.check_kernel(here),
        windows_check.result(),
        dxg,
        libraries,
        adapter,
        drivers.check_drivers(findings.adapters),
        gpu.check_directml(findings),
        tensorflow.result(),
        packages.check_python(),
        device,
    ]
    if device.status in ("pass", "warn"):
        checks = [check.as_warning() if check.id in VERSION_CHECKS else check for check in checks]
    return checks, findings


def format_check(check: Check) -> str:
    label = f"{check.status.upper() if check.failed else check.status}  {check.id:<12}"
    text = f"{check.detail}\nFix: {check.fix}" if check.fix else check.detail
    return label + textwrap.indent(text, " " * len(label)).lstrip()


def run(as_json: bool, kernel_text: str | None) -> int:
    """Returns the exit status."""
    if kernel_text is None:
        checks, _ = run_checks()
    else:
        try:
            checks = [kernel.check_pasted(kernel_text)]
        except ValueError as error:
            print(f"tfdml preflight: {error}", file=sys.stderr)
            return NO_VERSION_STATUS

    ok = not any(check.failed for check in checks)
    if as_json:
        print(json.dumps({"ok": ok, "checks": list(map(asdict, checks))}, indent=2))
    else:
        print(*map(format_check, checks), sep="\n")
        if kernel_text is None:
            print(
                "\nTensorFlow will use the GPU." if ok else "\nThe plugin cannot offer a GPU yet."
            )
    return 0 if ok else 1
