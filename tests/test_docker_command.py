"""`tfdml docker`, as far as it goes without an engine. tests/containers has the rest."""

import csv
import os
import shlex
import subprocess
import zipfile
from pathlib import Path

import pytest

from tfdml import cli
from tfdml.docker import context

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with an awkward name and a script, and no engine."""
    folder = tmp_path / """it's a "folder", with: $(all)"""
    folder.mkdir()
    (folder / "train.py").touch()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    return folder


def printed_words(capsys, *arguments):
    """What a shell would hand to docker."""
    assert cli.main(["docker", "run", "--print", *arguments]) == 0
    script = "docker() { printf '%s\\0' \"$@\"; }\n" + capsys.readouterr().out
    output = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True)
    return output.stdout.split("\0")[:-1]


def test_printed_line_has_the_gpu_flags_and_survives_a_shell(capsys, folder):
    arguments = ["--print", "two words", "$HOME; `x`", "", "a\nb"]
    words = printed_words(capsys, "-e", "NAME=a 'b'", "train.py", *arguments)

    assert words[words.index("tfdml") + 1 :] == ["python", "/workspace/train.py", *arguments]
    assert {
        "--device=/dev/dxg",
        "--env=LD_LIBRARY_PATH=/usr/lib/wsl/lib",
        "--env=NAME=a 'b'",
        f"--user={os.getuid()}:{os.getgid()}",
    } <= set(words)
    mounts = [word.removeprefix("--mount=") for word in words if word.startswith("--mount=")]
    assert list(csv.reader(mounts)) == [
        ["type=bind", "source=/usr/lib/wsl", "target=/usr/lib/wsl", "readonly"],
        ["type=bind", f"source={folder}", "target=/workspace"],
        ["type=volume", f"source=tfdml-shaders-{os.getuid()}", "target=/var/cache/tfdml"],
    ]
    assert not any(word.startswith("--publish") for word in words)


def test_jupyter_is_published_on_loopback_only(capsys):
    words = printed_words(capsys, "--jupyter", "--port", "9000")
    assert words[-2:] == ["--publish=127.0.0.1:9000:8888", "tfdml-jupyter"]


def test_absolute_script_path_is_translated(capsys, folder):
    assert printed_words(capsys, "--", str(folder / "train.py"))[-1] == "/workspace/train.py"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run absent.py", "there is no script absent.py"),
        (f"run {shlex.quote(__file__)}", "the only folder that the container sees"),
        ("build --wheel train.py", "train.py is not a wheel"),
        ("build", "no Docker engine answers"),
    ],
)
def test_mistakes_are_explained(capsys, line, message):
    assert cli.main(["docker", *shlex.split(line)]) == 125
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--port=0", "--port=x", "--env=NAME", "--env==value"])
def test_bad_options_are_refused(capsys, option):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["docker", "run", "--print", option])
    assert "is not" in capsys.readouterr().err


def test_context_holds_the_installed_build(tmp_path):
    context.write_context(tmp_path, None)
    assert (tmp_path / "Dockerfile").is_file()
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("tfdml/cli.py") == Path(cli.__file__).read_bytes()
        assert archive.getinfo("tfdml/directml-trial").external_attr >> 16 & 0o100
        assert not [name for name in archive.namelist() if ".." in name or name.endswith(".pyc")]
