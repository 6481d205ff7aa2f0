"""Environments with other versions of Python and TensorFlow, around the core under test."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pybind11

import conda_forge
import tfdml
from build_cache import cached

ROOT = Path(__file__).parents[2]
PACKAGE = Path(tfdml.__file__).parent
PLUGINS = PACKAGE.parent / "tensorflow-plugins"


@dataclass(frozen=True)
class Environment:
    python: Path
    variables: dict

    def run(self, *arguments, launcher=(), status=0):
        process = subprocess.run(
            [*launcher, self.python, *arguments],
            cwd=ROOT,
            env={**os.environ, **self.variables},
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process


def create(python_version, requirements, folder, **variables):
    """Python and the packages are kept in the cache, and the plugin goes into `folder`."""
    prefix = conda_forge.environment(f"python={python_version}")

    def install(environment, scratch):
        uv = [sys.executable, "-m", "uv", "--quiet", "--no-config"]
        subprocess.run([*uv, "venv", "--python", prefix / "bin/python", environment], check=True)
        # tf_keras asks for the CUDA build, which would take the place of tensorflow-cpu.
        (scratch / "unwanted.txt").write_text("tensorflow")
        options = ["--python", environment, "--excludes", scratch / "unwanted.txt"]
        subprocess.run([*uv, "pip", "install", *options, "pytest", *requirements], check=True)

    environment = cached("tensorflow", (python_version, requirements), install)
    # TensorFlow looks for plugins only in folders of this name.
    site = folder / "site-packages"
    shutil.copytree(PLUGINS, site / PLUGINS.name)
    shutil.copytree(PACKAGE, site / PACKAGE.name, ignore=shutil.ignore_patterns("_native.*"))
    compile_module(prefix / f"include/python{python_version}", site)
    return Environment(environment / "bin/python", {"PYTHONPATH": str(site), **variables})


def compile_module(python_headers, site):
    """The small module that binds the core is the only part that depends on Python's version."""
    includes = (python_headers, pybind11.get_include(), ROOT / "shared/core")
    command = [
        *("c++", "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden"),
        *(f"-I{folder}" for folder in includes),
        f'-DTFDML_VERSION="{tfdml.__version__}"',
        ROOT / "shared/python/native.cc",
        *(f"-L{site / PLUGINS.name}", "-ltfdml", f"-Wl,-rpath,$ORIGIN/../{PLUGINS.name}"),
        *("-o", site / PACKAGE.name / "_native.so"),
    ]
    subprocess.run(command, check=True)
