"""tfdml-run and the preload loader, against a mock of libtensorflow."""

import shutil
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
OPTIONS = ["session options", "context options"]


@pytest.fixture
def build(run, tmp_path):
    def build(*library_flags, program_flags=()):
        shared = ["cc", "-shared", "-fPIC", *library_flags]
        run(*shared, HERE / "mock_tensorflow.c", "-o", tmp_path / "libtensorflow.so")
        link = [f"-L{tmp_path}", "-Wl,-rpath,$ORIGIN", "-ltensorflow", *program_flags]
        run("cc", HERE / "mock_program.c", *link, "-o", tmp_path / "program")
        return tmp_path / "program"

    return build


def assert_loaded_once_and_first(process, package):
    first, *rest = process.stdout.splitlines()
    core = package.parent / "tensorflow-plugins/libtfdml.so"
    assert Path(first.removeprefix("load ")).resolve() == core.resolve()
    assert rest == OPTIONS
    assert process.stderr == ""


def test_tfdml_run_loads_the_core(run, build, package):
    assert_loaded_once_and_first(run(package / "tfdml-run", build()), package)


def test_ld_preload_works_by_a_relative_path(run, build, package):
    process = run(build(), cwd=package, LD_PRELOAD="lib/libtfdml-preload.so")
    assert_loaded_once_and_first(process, package)


def test_a_module_that_is_opened_late_and_privately_gets_the_core(run, build, package):
    module = build(program_flags=["-shared", "-fPIC"])
    host = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).main())"
    process = run(package / "tfdml-run", sys.executable, "-c", host, module)
    assert_loaded_once_and_first(process, package)


def test_a_program_that_looks_its_functions_up_needs_tensorflow_preloaded(run, build, package):
    library = build().with_name("libtensorflow.so")
    host = """import ctypes, sys
tensorflow = ctypes.CDLL(sys.argv[1])
tensorflow.TF_NewSessionOptions(), tensorflow.TFE_NewContextOptions()"""
    process = run(package / "tfdml-run", sys.executable, "-c", host, library, LD_PRELOAD=library)
    assert_loaded_once_and_first(process, package)


def test_it_works_through_a_link_to_a_folder_with_a_space(run, build, package, tmp_path):
    copy = tmp_path / "My Tools/tfdml"
    (copy / "lib").mkdir(parents=True)
    for name in ("tfdml-run", "lib/libtfdml-preload.so"):
        shutil.copy(package / name, copy / name)
    (tmp_path / "link").symlink_to(copy / "tfdml-run")
    assert_loaded_once_and_first(run(tmp_path / "link", build()), copy)


def test_an_old_tensorflow_runs_on_and_is_told_why(run, build, package):
    process = run(package / "tfdml-run", build("-DTOO_OLD"))
    assert process.stdout.splitlines() == OPTIONS
    assert "0.0.mock lacks TF_OpKernelConstruction_GetNodeDef" in process.stderr


def test_a_failed_load_is_reported_and_the_program_runs_on(run, build, package):
    process = run(package / "tfdml-run", build(), MOCK_FAILURE="no such file")
    assert process.stdout.splitlines()[1:] == OPTIONS
    assert "runs on the CPU: no such file" in process.stderr


def test_other_programs_keep_their_arguments_and_status(run, package):
    process = run(package / "tfdml-run", "sh", "-c", 'echo "$0"; exit 7', "a  $b *", status=7)
    assert (process.stdout, process.stderr) == ("a  $b *\n", "")


def test_without_a_program_it_shows_the_usage(run, package):
    assert run(package / "tfdml-run", status=2).stderr.startswith("usage: tfdml-run")
