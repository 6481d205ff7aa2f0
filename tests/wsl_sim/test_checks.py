"""The simulated WSL passes correct programs, and fails each misuse with its own message."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

WSL_SIM = Path(__file__).parents[2] / "ci/wsl-sim"
SCENARIOS = "/usr/lib/wsl/drivers/wsl-sim/scenarios"
VIOLATION_STATUS = 70

MISUSES = {
    "dispatch_after_copy": "is used as UNORDERED_ACCESS but is in state COPY_DEST",
    "copy_after_dispatch": "is used as COPY_SOURCE but is in state UNORDERED_ACCESS",
    "read_fresh_constants": "is used as VERTEX_AND_CONSTANT_BUFFER but is in state COPY_DEST",
    "copy_twice": "two copies write the same bytes",
    "copy_within_buffer": "is used as COPY_DEST but is in state COPY_SOURCE",
    "copy_into_upload": "is used as COPY_DEST but is in state GENERIC_READ",
    "transition_from_wrong_state": "a transition starts from COPY_DEST but",
    "transition_to_same_state": "the same state before and after",
    "transition_readback": "cannot change state",
    "create_upload_in_wrong_state": "is created in the wrong state",
    "map_default_buffer": "cannot be mapped",
    "copy_past_end": "a copy of 16 bytes at offset 32753 runs past the end",
    "misalign_constants": "is not aligned to 256 bytes",
    "constants_past_end": "a root constant buffer of 16384 bytes at offset 16640 runs past",
    "misalign_view": "is not aligned to 16 bytes",
    "view_past_end": "a view of 32768 bytes at offset 16 runs past the end",
    "view_without_flag": "does not allow unordered access",
    "query_past_end": "a query is past the end",
    "misalign_query_results": "are not aligned to 8 bytes",
    "too_many_groups": "65536 groups along one axis",
    "use_unwritten_descriptor": "descriptor 0 of a table was never written",
    "use_view_of_released_buffer": "that was released",
    "dispatch_without_arguments": "root parameter 0 of a dispatch is not set",
    "record_while_closed": "is used while closed",
    "submit_while_open": "an open command list is submitted",
    "reset_allocator_while_open": "is reset while its list is open",
    "call_after_release": "ID3D12Resource is used after its last Release",
    "release_at_exit": "ID3D12Resource is used after libd3d12.so has unloaded its core",
    "resubmit_in_flight": "is submitted again while in flight",
    "reset_allocator_in_flight": "a command allocator is reset while in flight",
    "release_buffer_in_flight": "a default buffer of 32768 bytes is released while in flight",
    "release_pipeline_in_flight": "a pipeline is released while in flight",
    "release_fence_in_flight": "a fence is released while in flight",
    "rewrite_descriptor_in_flight": "descriptor 0 is rewritten while in flight",
    "replay_with_released_buffer": "was released after it was recorded",
    "replay_with_new_descriptor": "descriptor 0 was rewritten after it was recorded",
    "execute_two_lists_at_once": "in state COPY_DEST for the next list of its call",
    "draw": "not simulated: method 12 of ID3D12GraphicsCommandList",
}


def simulate(*command, **environment):
    return subprocess.run(
        [WSL_SIM, *command],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_replayed_list_computes():
    process = simulate(SCENARIOS, "square_and_replay")
    assert (process.returncode, process.stdout, process.stderr) == (0, "4 9 16\n", "")


@pytest.mark.parametrize("scenario", ["promote_to_two_read_states", "copy_side_by_side"])
def test_correct_use_passes(scenario):
    process = simulate(SCENARIOS, scenario)
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.parametrize("scenario", MISUSES)
def test_misuse_fails(scenario):
    process = simulate(SCENARIOS, scenario)
    assert MISUSES[scenario] in process.stderr
    assert process.returncode == VIOLATION_STATUS


def test_a_command_cannot_hide_a_violation():
    process = simulate("sh", "-c", f"{SCENARIOS} too_many_groups 2>/dev/null; true")
    assert MISUSES["too_many_groups"] in process.stderr
    assert process.returncode == VIOLATION_STATUS


@pytest.mark.parametrize(
    ("command", "status"),
    [(["sh", "-c", "exit 3"], 3), (["sh", "-c", "kill $$"], 143), (["no-such-command"], 127)],
)
def test_the_status_is_passed_on(command, status):
    assert simulate(*command).returncode == status


def test_an_exported_folder_looks_like_wsl(tmp_path):
    assert simulate("--export", tmp_path / "copy").returncode == 0
    script = """
import ctypes, os, pathlib, sys
assert "microsoft-standard-WSL2" in pathlib.Path("/proc/version").read_text()
assert "microsoft-standard-WSL2" in pathlib.Path("/proc/sys/kernel/osrelease").read_text()
assert pathlib.Path("/dev/dxg").is_char_device()
assert os.path.samefile("/usr/lib/wsl", sys.argv[1])
assert ctypes.CDLL("/usr/lib/wsl/lib/libdxcore.so").tfdml_simulated_wsl
print(sys.prefix)
"""
    settings = {"WSL_SIM_FOLDER": str(tmp_path / "copy"), "WSL_SIM_PYTHON": sys.executable}
    process = simulate("python", "-c", script, tmp_path / "copy/wsl", **settings)
    assert (process.stdout, process.stderr) == (sys.prefix + "\n", "")
