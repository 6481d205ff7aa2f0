"""The manylinux wheels hold what they should, and work on the oldest system that they serve."""

import hashlib
import subprocess
import sys
import zipfile

import pytest

from .tools import ROOT, base_image, run

pytestmark = pytest.mark.full

DIRECTML_SHA256 = "77469c8c07c47b64d981df3810ad2ae030d15f939ec09df5d98b81d1ac9b50e5"
NOTICES = {
    "Apache-2.0.txt",
    "DirectML_LICENSE.txt",
    "DirectML_ThirdPartyNotices.txt",
    "DirectX-Headers.txt",
    "DirectXShaderCompiler.txt",
    "LICENSE",
    "ncurses.txt",
    "protozero.txt",
    "pybind11.txt",
    "xxHash.txt",
}

INSTALL_AND_TRAIN = """
if command -v cc c++ gcc g++ clang; then exit 1; fi
getconf GNU_LIBC_VERSION
python3 -m venv /venv
/venv/bin/pip install --quiet --upgrade pip
/venv/bin/pip install --quiet --no-compile /dist/*-cp39-*.whl
/venv/bin/tfdml demo
"""


def test_every_python_has_a_wheel_with_one_core_and_all_notices(dist):
    assert len(list(dist.glob("*.tar.gz"))) == 1
    cores = set()
    for minor in range(9, 15):
        (path,) = dist.glob(f"*-cp3{minor}-cp3{minor}-manylinux_2_31_x86_64.whl")
        assert path.stat().st_size <= 45_000_000
        with zipfile.ZipFile(path) as wheel:
            assert {name.rpartition("/")[2] for name in wheel.namelist()} >= NOTICES
            directml = wheel.read("tfdml/lib/libdirectml.so")
            assert hashlib.sha256(directml).hexdigest() == DIRECTML_SHA256
            assert wheel.getinfo("tfdml/directml-trial").external_attr >> 16 & 0o100
            cores.add(wheel.getinfo("tensorflow-plugins/libtfdml.so").CRC)
    assert len(cores) == 1


def test_every_wheel_imports_in_its_python(dist):
    script = """
    for python in /opt/python/*/bin/python; do
      $python -m pip install --quiet --no-deps --no-index --find-links /dist tensorflow-directml-wsl
      $python -m tfdml --version
    done
    """
    options = ["--rm", "--network=none", f"--volume={dist}:/dist:ro"]
    output = run("podman", "run", *options, base_image("manylinux"), "sh", "-ec", script)
    assert [line.split()[0] for line in output.splitlines()] == ["tfdml"] * 6


def test_demo_trains_on_glibc_2_31_without_a_compiler(dist):
    options = ["--rm", "--network=host", f"--volume={dist}:/dist:ro", "--env=TFDML_DIRECTML=off"]
    output = run("podman", "run", *options, base_image("oldest"), "sh", "-ec", INSTALL_AND_TRAIN)
    assert output.startswith("glibc 2.31")
    assert "agree with the CPU" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "must not carry the fallback"), (["--dxc-source", ROOT], "not a clean checkout")],
)
def test_release_takes_only_microsofts_dxc(podman, options, message):
    command = [sys.executable, ROOT / "wheels/build", "--engine=podman", "--image=local"]
    process = subprocess.run(
        [*command, "--release", *options], capture_output=True, text=True, check=False
    )
    assert process.returncode != 0
    assert message in process.stderr
