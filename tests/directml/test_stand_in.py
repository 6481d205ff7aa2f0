"""The stand-in computes from its descriptors, and fails each misuse with its own message."""

import pytest

pytestmark = pytest.mark.once

SCENARIOS = "/usr/lib/wsl/drivers/wsl-sim/directml-scenarios"
VIOLATION_STATUS = 70

MISUSES = {
    "empty_tensor": "a tensor has a size of zero",
    "understate_size": "TotalTensorSizeInBytes is 12 for a tensor of 16",
    "wrong_output_size": "the sizes of a GEMM's matrices do not agree",
    "omit_optional_input": "2 inputs are bound, but there are 3",
    "misalign_input": "the first input is not aligned to 16 bytes",
    "misalign_temporary": "the temporary resource is not aligned to 256 bytes",
    "bind_too_little": "the output has 12 bytes but needs 16",
    "bind_upload_heap": "the second input is not in a default heap",
    "work_in_place": "the output overlaps the first input",
    "skip_initializer": "an operator was never initialized",
    "skip_barrier": "with no barrier between them",
    "skip_heap": "a descriptor handle is not one of its heap's",
    "rebind_static": "was rewritten after it was recorded",
    "rebind_in_flight": "is rewritten while in flight",
    "dispatch_without_restoring": "the root signature of a dispatch is not its pipeline's",
}


def test_a_replay_follows_new_bindings(with_stand_in):
    process = with_stand_in(SCENARIOS, "multiply_and_swap")
    assert process.stdout == "19 22 43 50\n23 34 31 46\n"


@pytest.mark.parametrize("scenario", MISUSES)
def test_misuse_fails(scenario, with_stand_in):
    assert MISUSES[scenario] in with_stand_in(SCENARIOS, scenario, status=VIOLATION_STATUS).stderr
