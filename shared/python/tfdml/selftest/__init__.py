"""`tfdml selftest`: checks each family of kernels, and DirectML, against TensorFlow's CPU."""

from __future__ import annotations

from dataclasses import dataclass

from tfdml import child, directml, info
from tfdml.preflight import command

PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Outcome:
    name: str
    failure: str = ""
    error: float | None = None
    """The largest difference from the CPU, as a share of the result's largest value."""
    gpu_seconds: float | None = None
    cpu_seconds: float | None = None

    def __str__(self) -> str:
        if self.failure or self.gpu_seconds is None or self.cpu_seconds is None:
            return f"FAIL  {self.name:<38}{self.failure}"
        return (
            f"pass  {self.name:<38}error {self.error:7.1e}   "
            f"GPU {1000 * self.gpu_seconds:8.2f} ms   CPU {1000 * self.cpu_seconds:8.2f} ms"
        )


def _show(outcome: Outcome, position: str = "") -> Outcome:
    print(info.anonymous(f"{position:<8}{outcome}"), flush=True)
    return outcome


def _run_cases(engine: str) -> list[Outcome]:
    """`engine` is the value of TFDML_DIRECTML. A crash ends the run and is its last outcome."""
    settings = {"TFDML_DIRECTML": engine, "KERAS_BACKEND": "tensorflow"}
    items = child.stream(
        "tfdml.selftest.runner:run_cases", engine, seconds=PATIENCE_SECONDS, settings=settings
    )
    names: list[str] = []
    outcomes: list[Outcome] = []
    try:
        names = next(items)
        for item in items:
            outcomes.append(_show(Outcome(**item), f"{len(outcomes) + 1}/{len(names)}"))
    except child.ChildError as error:
        stage = [*names, "exit"][len(outcomes)] if names else "starting TensorFlow"
        outcomes.append(_show(Outcome(stage, f"the process {error}")))
    return outcomes


def _run_directml(status: directml.Status | None) -> list[Outcome]:
    if status is None or status.library is None:
        print(f"\nDirectML is not tested: {info.anonymous(status and status.problem)}")
        return []
    print("\nDirectML", flush=True)
    return _run_cases("on")


def run() -> int:
    """Returns the exit status."""
    checks, findings = command.run_checks()
    if failed := [check for check in checks if check.failed]:
        print(*map(command.format_check, failed), sep="\n")
        print("\nThere is no working GPU to test.")
        return 1

    print(f"Testing {findings.gpus[0].name}, which takes about a minute.")
    print("To report the result, paste everything from here on.\n", flush=True)
    print(info.format_report(info.collect()))
    print("\nThe plugin's kernels", flush=True)
    outcomes = _run_cases("off") + _run_directml(findings.engine)
    passed = sum(not outcome.failure for outcome in outcomes)
    print(f"\n{passed} passed, {len(outcomes) - passed} failed.")
    return 0 if passed == len(outcomes) else 1
