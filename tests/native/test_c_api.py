"""The C API archive, unpacked, with conda-forge's builds of libtensorflow."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import conda_forge

pytestmark = pytest.mark.full

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SHAPE = (3, 28, 28, 1)
MODELS = {
    "frozen.pb": ("image", "Identity"),
    "saved": ("serve_image", "StatefulPartitionedCall"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("c-api")


@pytest.fixture(scope="module")
def archive(run, folder):
    (wheel,) = (ROOT / "build/wheel").glob("*.whl")  # ci/test has built it.
    made = run(sys.executable, ROOT / "wheels/c_api_archive.py", wheel, "--output", folder)
    run("tar", "-xf", made.stdout.strip(), cwd=folder)
    unpacked = Path(made.stdout.strip().removesuffix(".tar.gz"))
    return shutil.move(unpacked, folder / "archive")


@pytest.fixture(scope="module")
def compile_example(run, folder, archive):
    def compile_example(name, version, *flags):
        prefix = conda_forge.environment(f"libtensorflow={version}=cpu*")
        link = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        link += ["-ltensorflow", "-ltensorflow_framework"]
        source = archive / "examples/infer.c"
        run("cc", "-Wall", source, f"-I{prefix}/include", *flags, *link, "-o", folder / name)
        return folder / name

    return compile_example


@pytest.fixture(scope="module")
def plain_program(compile_example):
    program = compile_example("plain", "2.19.1")
    assert not re.search(b"libtfdml|Pluggable", program.read_bytes())
    return program


@pytest.fixture(scope="module")
def infer(run, folder, archive):
    """Returns a command's output values, its count of dispatches and its messages."""
    run(sys.executable, archive / "examples/make_models.py", folder, DML_VISIBLE_DEVICES=-1)
    counter = folder / "count_dispatches.so"
    run("cc", "-shared", "-fPIC", HERE / "count_dispatches.c", "-o", counter)

    def infer(*command, model="frozen.pb", launcher=()):
        arguments = [folder / model, *MODELS[model], *SHAPE]
        process = run(*launcher, "env", f"LD_PRELOAD={counter}", *command, *arguments)
        dispatches = sum(map(int, re.findall(r"dispatches: (\d+)", process.stderr)))
        values = np.array(process.stdout.split(), dtype=np.float32).reshape(SHAPE[0], 10)
        return values, dispatches, process.stderr

    return infer


def assert_matches_on_gpu(on_gpu, on_cpu):
    assert on_cpu[1] == 0
    assert on_gpu[1] > 0, on_gpu[2]
    np.testing.assert_allclose(on_gpu[0], on_cpu[0], rtol=1e-5)


def test_the_archive_has_licences_and_needs_no_python(archive):
    assert (archive / "licenses/LICENSE").is_file()
    assert [path.name for path in archive.rglob("*.py")] == ["make_models.py"]
    assert not list(archive.rglob("_native*"))


@pytest.mark.parametrize("launcher", [(), (ROOT / "ci/wsl-sim",)], ids=["native", "wsl-sim"])
@pytest.mark.parametrize("model", MODELS)
def test_a_plain_program_gets_the_gpu(infer, archive, plain_program, model, launcher):
    on_gpu = infer(archive / "bin/tfdml-run", plain_program, model=model, launcher=launcher)
    assert_matches_on_gpu(on_gpu, infer(plain_program, model=model))


@pytest.mark.parametrize("model", MODELS)
def test_a_program_can_load_the_plugin(infer, archive, compile_example, plain_program, model):
    core = archive / "tensorflow-plugins/libtfdml.so"
    program = compile_example("aware", "2.19.1", f'-DPLUGIN="{core}"')
    assert_matches_on_gpu(infer(program, model=model), infer(plain_program, model=model))


def test_the_oldest_supported_libtensorflow(infer, archive, compile_example):
    program = compile_example("oldest", "2.15.0")
    assert_matches_on_gpu(infer(archive / "bin/tfdml-run", program), infer(program))


def test_an_older_libtensorflow_runs_on_the_cpu_and_says_why(infer, archive, compile_example):
    program = compile_example("too-old", "2.8.0")
    values, dispatches, messages = infer(archive / "bin/tfdml-run", program)
    assert dispatches == 0
    assert "libtensorflow 2.8.0 lacks" in messages
    np.testing.assert_allclose(values, infer(program)[0], rtol=1e-5)
