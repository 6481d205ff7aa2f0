"""`tfdml demo`: trains two small models on the GPU and compares them with the CPU."""

from __future__ import annotations

import os
import subprocess
import sys

from tfdml import _native
from tfdml.core import API_TITLES, adapters


def run() -> int:
    """Returns the exit status."""
    gpu = next((adapter for adapter in adapters() if adapter.gpu_number == 0), None)
    if gpu is None:
        return _run_without_hardware()

    print(f"Adapter: {gpu.name}")
    print(f"API: {API_TITLES[gpu.api]}")
    if gpu.software:
        print("This is a software adapter: it runs the GPU's code on the CPU, slowly.")
    sys.stdout.flush()

    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    from tfdml.demo import training  # Imports TensorFlow, which takes seconds.

    failures = training.train_and_compare()
    for failure in failures:
        print(f"tfdml demo: {failure}", file=sys.stderr)
    if not failures:
        print(f"\nBoth models trained on {gpu.name} and agree with the CPU.")
    return 1 if failures else 0


def _run_without_hardware() -> int:
    if "TFDML_ALLOW_SOFTWARE" not in os.environ and any(adapter.software for adapter in adapters()):
        print("There is no hardware GPU, so the demo takes the software adapter.", flush=True)
        # A process chooses its adapters once, and this one has.
        environment = {**os.environ, "TFDML_ALLOW_SOFTWARE": "1"}
        return subprocess.call([sys.executable, "-m", "tfdml", "demo"], env=environment)

    print(f"tfdml demo: {API_TITLES[_native.api()]} offers no usable GPU.", file=sys.stderr)
    if problem := _native.api_problem():
        print(f"  {problem}", file=sys.stderr)
    for adapter in adapters():
        print(f"  {adapter.name}: {adapter.rejection}", file=sys.stderr)
    return 1
