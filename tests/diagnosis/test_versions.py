"""Verdicts on kernel releases, driver versions and TensorFlow's version."""

import json

import pytest

from tfdml import Adapter, cli
from tfdml.preflight import drivers, packages

pytestmark = pytest.mark.once

BUILDER = "(oe-user@oe-host) (gcc version 8.2.0 (GCC)) #1 SMP"
WSL1, OLD, GOOD = "is WSL1", "older than 5.10.43.3", "5.10.43.3 or later"
KERNELS = {
    "3.4.0-Microsoft": WSL1,
    "Linux version 4.4.0-19041-Microsoft (Microsoft@Microsoft.com) (gcc version 5.4.0 (GCC) ) "
    "#488-Microsoft Mon Sep 01 13:43:00 PST 2020": WSL1,
    f"Linux version 4.19.104-microsoft-standard {BUILDER} Wed Feb 19 06:37:35 UTC 2020": OLD,
    f"Linux version 4.19.121-microsoft-WSL2-standard {BUILDER} Thu May 14 20:25:24 UTC 2020": OLD,
    f"Linux version 4.19.121-microsoft-standard {BUILDER} Fri Jun 19 21:06:10 UTC 2020": OLD,
    "4.19.128-microsoft-standard": OLD,
    "5.4.72-microsoft-standard-WSL2": OLD,
    "Linux version 5.10.16.3-microsoft-standard-WSL2 (oe-user@oe-host) (x86_64-msft-linux-gcc "
    "(GCC) 9.3.0, GNU ld (GNU Binutils) 2.34.0.20200220) #1 SMP Fri Apr 2 22:23:49 UTC 2021": OLD,
    "5.10.43.2-microsoft-standard-WSL2": OLD,
    "5.10.43.3-microsoft-standard-WSL2": GOOD,
    "5.10.43.3-microsoft-standard": GOOD,
    "5.10.102.1-microsoft-standard-WSL2": GOOD,
    "5.15.90.1-microsoft-standard-WSL2": GOOD,
    "Linux version 5.15.153.1-microsoft-standard-WSL2 (root@941d701f84f1)": GOOD,
    "6.6.87.2-microsoft-standard-WSL2": GOOD,
    "6.18.33.2-microsoft-standard-WSL2": GOOD,
    "7.0.2-builder-WSL2-xanmod1": GOOD,
    "Linux pc 6.6.87.2-microsoft-standard-WSL2+ #1 SMP x86_64 GNU/Linux": GOOD,
    "PS C:\\> wsl uname -r\n5.4.72-microsoft-standard-WSL2\nPS C:\\>": OLD,
    "WSL version: 2.6.1.0\nKernel version: 6.6.87.2-1\nWindows version: 10.0.26100.1": GOOD,
    "5.15.90.1": GOOD,
    "6.8.0-45-generic": "not the name of a WSL kernel",
}


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "\ufeff{}\r\n", " \t{}\xa0 ", '"{}"'])
@pytest.mark.parametrize("text", KERNELS, ids=lambda text: text[:48])
def test_kernel(text, form, capsys):
    status = cli.main(["preflight", "--json", "--kernel", form.format(text)])
    report = json.loads(capsys.readouterr().out)
    (check,) = report["checks"]
    good = KERNELS[text] == GOOD
    assert (status, report["ok"], check["status"]) == (
        (0, True, "pass") if good else (1, False, "fail")
    )
    assert KERNELS[text] in check["detail"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no kernel version"),
        ("microsoft-standard-WSL2", "no kernel version"),
        ("Linux version unknown (gcc version 8.2.0 (GCC))", "no kernel version"),
        ("Microsoft Windows [Version 10.0.19045.1]", "no kernel version"),
        ("192.168.100.200.300", "no kernel version"),
        ("4.4.0-19041-Microsoft 6.6.87.2-microsoft-standard-WSL2", "several kernels"),
    ],
)
def test_text_without_one_kernel(text, cause, capsys):
    assert cli.main(["preflight", "--kernel", text]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("vendor", "version", "status", "shown"),
    [
        (0x10DE, "27.21.14.6020", "pass", "460.20"),
        (0x10DE, "27.21.14.6019", "fail", "460.19"),
        (0x10DE, "31.0.15.1601", "pass", "516.01"),
        (0x10DE, "32.0.16.502", "pass", "605.02"),
        (0x8086, "28.20.100.8322", "pass", "28.20.100.8322"),
        (0x8086, "27.20.100.9466", "pass", "27.20.100.9466"),
        (0x8086, "31.0.101.2111", "pass", "31.0.101.2111"),
        (0x8086, "30.0.100.8321", "fail", "older than 28.20.100.8322"),
        (0x1002, "27.20.2001.5002", "pass", "27.20.2001.5002"),
        (0x1002, "32.0.31035.1003", "pass", "32.0.31035.1003"),
        (0x1002, "25.20.15003.1002", "fail", "older than 20.20.01.05"),
        (0x1002, "0.0.0.0", "pass", "no known minimum"),
        (0x5143, "1.2.3.4", "pass", "no known minimum"),
    ],
)
def test_driver(vendor, version, status, shown):
    fields = dict.fromkeys(Adapter.__dataclass_fields__)
    fields.update(name="Card", api="d3d12", vendor_id=vendor, driver_version=version)
    check = drivers.check_drivers([Adapter(**fields)])
    assert check.status == status
    assert shown in check.detail


@pytest.mark.parametrize(
    ("tensorflow", "numpy", "status", "shown"),
    [
        ("2.22.1", "2.5.5", "pass", "2.22.1"),
        ("2.18.0rc1", "2.0.2", "pass", "2.18.0rc1"),
        ("2.22.1", "2.6.0", "fail", "NumPy 2.6.0"),
        ("2.10.1", "1.26.4", "pass", "2.10.1"),
        ("2.10.1", "2.0.2", "fail", "NumPy 2.0.2"),
        ("2.12.0", "1.23.5", "warn", "untested"),
        ("2.17.1", "1.26.4", "warn", "breaks some loops"),
        ("2.20.0", "2.1.0", "fail", "lacks functions"),
        ("2.9.3", "1.23.0", "fail", "lacks functions"),
        ("2.23.0", "2.6.0", "warn", "untested"),
        (None, None, "fail", "not installed"),
    ],
)
def test_tensorflow_version(tensorflow, numpy, status, shown, monkeypatch):
    monkeypatch.setattr(
        packages, "installed_version", lambda *names: numpy if "numpy" in names else tensorflow
    )
    check = packages.check_tensorflow()
    assert check.status == status
    assert shown in check.detail
    assert ("pip install" in check.fix) == (status != "pass")
