"""What the command and the import say on working and broken machines, in the simulated WSL."""

import pytest

from support.simulation import plugin_lines, preflight, run_script, simulate

pytestmark = pytest.mark.once

IDS = [
    *("wsl", "kernel", "windows", "dxg", "libraries", "adapter", "driver", "directml"),
    *("tensorflow", "python", "device"),
]
OLD_KERNEL = "--kernel=4.19.104-microsoft-standard"
NO_DXG, NO_LIBRARIES = "--without=dxg", "--without=libraries"
OLD_NVIDIA = "--adapter=vendor=nvidia,driver=27.21.14.5671"

COMPUTE_ON_CPU = """
    import tensorflow as tf
    assert not tf.config.list_physical_devices("GPU")
    x = tf.constant([[1.0, 2.0]]) @ tf.constant([[3.0], [4.0]])
    assert x.numpy().item() == 11 and "CPU" in x.device
"""

# The machine, the check that fails, the cause, and a part of the fix.
BROKEN = {
    "WSL1": (
        ["--kernel=4.4.0-19041-Microsoft", NO_DXG, NO_LIBRARIES],
        *("wsl", "this is WSL1", "wsl --set-version"),
    ),
    "old kernel": ([OLD_KERNEL, NO_DXG], "kernel", "older than 5.10.43.3", "wsl --update"),
    "no dxg": ([NO_DXG], "dxg", "/dev/dxg is missing", "gpuSupport"),
    "no libraries": ([NO_LIBRARIES], "libraries", "lacks libdxcore.so", "/etc/wsl.conf"),
    "bare container": (
        ["--container", NO_DXG, NO_LIBRARIES],
        *("dxg", "the container has no /dev/dxg", "--device=/dev/dxg -v /usr/lib/wsl:/usr/lib/wsl"),
    ),
    "old NVIDIA driver": (
        [f"{OLD_NVIDIA},defect=no-device"],
        *("driver", "456.71, which is older than 460.20", "nvidia.com"),
    ),
    "old Intel driver": (
        ["--adapter=vendor=intel,driver=27.20.100.8280,defect=no-device"],
        *("driver", "older than 28.20.100.8322", "intel.com"),
    ),
    "old AMD driver": (
        ["--adapter=vendor=amd,driver=26.20.15029.27017,defect=no-device"],
        *("driver", "older than 20.20.01.05", "amd.com"),
    ),
    "software adapter": (
        ["--adapter=name=Microsoft Basic Render Driver,vendor=microsoft,kind=software"],
        *("adapter", "Basic Render Driver: it is a software adapter", "install the latest driver"),
    ),
    "no adapter": (["--without=adapters"], "adapter", "lists no adapter", "the latest driver"),
}
ALSO_BROKEN = {
    "container without libraries": (
        ["--container", NO_LIBRARIES],
        *("libraries", "lacks libdxcore.so", "-v /usr/lib/wsl:/usr/lib/wsl"),
    ),
    "custom kernel": (["--kernel=6.9.1-mine", NO_DXG], "dxg", "/dev/dxg is missing", "kernel="),
    "old kernel, no adapter": (
        [OLD_KERNEL, "--without=adapters"],
        *("kernel", "older than 5.10.43.3", "wsl --update"),
    ),
    "no int64": (["--adapter=defect=no-int64"], "adapter", "Int64ShaderOps", "nvidia.com"),
    "no shader model 6": (
        ["--adapter=defect=no-shader-model-6"],
        *("adapter", "lacks shader model 6.0", "nvidia.com"),
    ),
}
# Only the command can tell these.
FOUND_BY_COMMAND = {
    "old Windows": (["--windows=19043", NO_LIBRARIES], "windows", "19043", "Windows Update"),
    "crash": (["--adapter=defect=crash"], "device", "crashed (Segmentation fault)", "nvidia.com"),
    "old driver crashes": ([f"{OLD_NVIDIA},defect=crash"], "driver", "456.71", "nvidia.com"),
    "no pipelines": (["--adapter=defect=no-pipelines"], "device", "driver error", "nvidia.com"),
}
SET_UPS = BROKEN | ALSO_BROKEN | FOUND_BY_COMMAND


@pytest.mark.parametrize("name", SET_UPS)
def test_command_gives_cause_and_fix(name):
    machine, failing, cause, fix = SET_UPS[name]
    ok, checks = preflight(machine)
    assert not ok
    assert checks[failing]["status"] == "fail"
    assert cause in checks[failing]["detail"]
    assert fix in checks[failing]["fix"]


@pytest.mark.parametrize(
    "name", [*BROKEN, *(pytest.param(name, marks=pytest.mark.full) for name in ALSO_BROKEN)]
)
def test_tensorflow_says_why_and_uses_the_cpu(name):
    machine, _, cause, _ = SET_UPS[name]
    (line,) = plugin_lines(run_script(machine, COMPUTE_ON_CPU))
    assert cause in line
    assert "`tfdml preflight`" in line


@pytest.mark.parametrize(
    ("machine", "kind"), [([], "WSL2"), (["--container"], "a container on WSL2")]
)
def test_working_machine(machine, kind):
    ok, checks = preflight(machine)
    assert ok
    assert list(checks) == IDS
    assert {check["status"] for check in checks.values()} <= {"pass", "skip"}
    assert checks["wsl"]["detail"] == kind
    assert checks["device"]["status"] == "pass"


def test_working_device_overrules_versions():
    ok, checks = preflight([OLD_KERNEL, "--windows=19043", OLD_NVIDIA])
    assert ok
    assert [name for name in IDS if checks[name]["status"] == "warn"] == [
        *("kernel", "windows", "driver")
    ]


def test_broken_second_gpu_is_a_warning():
    ok, checks = preflight(["--adapter=name=First", "--adapter=name=Second,defect=no-pipelines"])
    assert ok
    assert checks["device"]["status"] == "warn"
    assert "GPU:1: Direct3D 12 could not" in checks["device"]["detail"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [("DML_VISIBLE_DEVICES", "-1"), ("DML_VISIBLE_DEVICES", "first"), ("TFDML_BACKEND", "metal")],
)
def test_setting_at_fault_is_named(variable, value):
    ok, checks = preflight([], **{variable: value})
    assert not ok
    assert f"unset {variable}" in checks["adapter"]["fix"]


def test_checklist_is_readable_and_needs_no_tensorflow():
    process = simulate([NO_DXG], "-X", "importtime", "-m", "tfdml", "preflight")
    assert process.returncode == 1
    assert "FAIL  dxg         /dev/dxg is missing\n                  Fix: " in process.stdout
    assert "| tfdml.cli" in process.stderr
    assert "tensorflow" not in process.stderr


def test_import_opens_nothing_so_a_fork_can_use_the_gpu():
    process = run_script(
        [OLD_KERNEL, OLD_NVIDIA],
        """
        import os, pathlib, sys

        def forbid_processes(event, arguments):
            if event == "subprocess.Popen":
                assert ".exe" not in str(arguments[1])

        sys.addaudithook(forbid_processes)
        import tensorflow as tf, keras, tfdml
        assert "libdxcore" not in pathlib.Path("/proc/self/maps").read_text()
        if os.fork() == 0:
            x = tf.constant([1.0, 2.0]) * 3
            print(x.numpy(), x.device[-5:], tfdml.stats()["dispatches"] > 0, flush=True)
            os._exit(0)
        assert os.wait()[1] == 0
        """,
    )
    assert process.stdout == "[3. 6.] GPU:0 True\n"
    assert not plugin_lines(process)
