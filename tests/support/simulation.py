"""Runs Python in a simulated WSL of a test's own choosing."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

WSL_SIM = Path(__file__).parents[2] / "ci/wsl-sim"


def simulate(machine, *arguments, **environment):
    """`machine` has the options of ci/wsl-sim, and `arguments` go to Python."""
    inherited = {
        name: value for name, value in os.environ.items() if name != "TFDML_ALLOW_SOFTWARE"
    }
    return subprocess.run(
        [WSL_SIM, *machine, "python", *arguments],
        env={**inherited, "WSL_SIM_PYTHON": sys.executable, **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def run_script(machine, script, **environment):
    process = simulate(machine, "-c", textwrap.dedent(script), **environment)
    assert process.returncode == 0, process.stdout + process.stderr
    return process


def preflight(machine, **environment):
    """Returns the verdict and the checks by id, once the exit status is seen to agree."""
    process = simulate(machine, "-m", "tfdml", "preflight", "--json", **environment)
    assert process.stdout, process.stderr
    report = json.loads(process.stdout)
    assert process.returncode == (0 if report["ok"] else 1)
    assert all(check["fix"] for check in report["checks"] if check["status"] in ("warn", "fail"))
    return report["ok"], {check["id"]: check for check in report["checks"]}


def plugin_lines(process):
    return [line for line in process.stderr.splitlines() if line.startswith("tfdml")]
