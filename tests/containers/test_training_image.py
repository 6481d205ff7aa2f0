"""`tfdml docker`, from a built wheel, against an engine that runs in the simulated WSL."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.error
import urllib.request
import venv

import pytest

from .tools import PYTHON_TAG, ROOT, base_image, run

pytestmark = pytest.mark.full

IMAGE = "localhost/tfdml-test"
SIMULATED_IMAGE = "localhost/tfdml-test-simulated"
JUPYTER_IMAGE = "localhost/tfdml-test-jupyter"

# The simulation's stand-in for a vendor's driver, which needs a newer C library.
SIMULATED_DOCKERFILE = f"""
FROM {IMAGE}
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends libvulkan1
COPY lavapipe /opt/lavapipe
COPY lavapipe.json /usr/share/vulkan/icd.d/
RUN echo /opt/lavapipe > /etc/ld.so.conf.d/0-lavapipe.conf && ldconfig
COPY glibc /usr/lib/x86_64-linux-gnu
ENV TFDML_DIRECTML=off
USER tfdml
"""
LAVAPIPE_JSON = """
{"file_format_version": "1.0.0",
 "ICD": {"library_path": "/opt/lavapipe/libvulkan_lvp.so", "api_version": "1.3.0"}}
"""

TRAIN = """
import os, sys
import keras, numpy as np, tfdml

x = np.random.default_rng(0).normal(size=(256, 8)).astype("float32")
model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(0.1), "mse")
losses = model.fit(x, x.sum(axis=1), epochs=3, verbose=0).history["loss"]
assert losses[-1] < losses[0] / 100
assert tfdml.adapters()[0].api == "d3d12"
assert tfdml.stats()["dispatches"] >= 24
assert not os.access("/usr/lib/wsl/lib", os.W_OK)
model.save(sys.argv[1])
print(tfdml.stats()["shader_compiles"])
"""


@pytest.fixture(scope="module")
def engine(podman, tmp_path_factory):
    """The address of a Docker API whose host has /dev/dxg and /usr/lib/wsl."""
    path = tmp_path_factory.mktemp("engine") / "api.sock"
    service = ["podman", "system", "service", "--time=0", f"unix://{path}"]
    with subprocess.Popen([ROOT / "ci/wsl-sim", *service]) as process:
        while not path.exists():
            assert process.poll() is None
            time.sleep(0.2)
        yield f"unix://{path}"
        process.terminate()


@pytest.fixture(scope="module")
def tfdml_docker(engine, dist, tmp_path_factory):
    """The command's first words. It is installed with the SDK but without TensorFlow."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder)
    install = [sys.executable, "-m", "pip", f"--python={folder}/bin/python", "install"]
    run(*install, "--no-deps", *dist.glob(f"*-{PYTHON_TAG}-*.whl"))
    run(*install, "docker")
    return [ROOT / "ci/wsl-sim", "env", f"DOCKER_HOST={engine}", folder / "bin/tfdml", "docker"]


@pytest.fixture(scope="module")
def build(tfdml_docker):
    base = base_image(f"python{sysconfig.get_python_version()}")
    return lambda *options: run(*tfdml_docker, "build", "--base", base, "--network=host", *options)


@pytest.fixture(scope="module")
def image(build):
    build("--image", IMAGE)
    return IMAGE


@pytest.fixture(scope="module")
def simulated_image(image, tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    downloads = run(
        sys.executable,
        "-c",
        "from simulation.downloads import downloads; print(downloads())",
        env={**os.environ, "PYTHONPATH": f"{ROOT}/ci:{ROOT}/wheels"},
    ).strip()
    for name in ("glibc", "lavapipe"):
        shutil.copytree(f"{downloads}/{name}", folder / name)
    (folder / "Dockerfile").write_text(SIMULATED_DOCKERFILE)
    (folder / "lavapipe.json").write_text(LAVAPIPE_JSON)
    run("podman", "build", "--network=host", "--pull-never", "-t", SIMULATED_IMAGE, folder)
    return SIMULATED_IMAGE


def test_script_trains_and_its_shaders_are_kept(tfdml_docker, simulated_image, tmp_path):
    folder = tmp_path / "my work"
    folder.mkdir()
    (folder / "train.py").write_text(TRAIN)
    cache = f"TFDML_CACHE_DIR=/var/cache/tfdml/test-{time.time_ns()}"
    command = [*tfdml_docker, "run", "--image", simulated_image, "-e", cache]
    command += ["train.py", "my model.keras"]

    assert int(run(*command, cwd=folder)) > 0
    assert (folder / "my model.keras").exists()
    assert int(run(*command, cwd=folder)) == 0


def test_image_has_a_normal_user_and_the_drivers_libraries(image):
    script = """
import ctypes, os, pathlib
for name in ("libedit.so.2", "libstdc++.so.6", "libtinfo.so.6", "libz.so.1"):
    ctypes.CDLL(name)
pathlib.Path(os.environ["TFDML_CACHE_DIR"]).mkdir()
print(os.getuid())
"""
    assert run("podman", "run", "--rm", "--network=none", image, "python", "-c", script) == "1000\n"


def test_streams_and_status_are_passed_on(tfdml_docker, image, tmp_path):
    (tmp_path / "end.py").write_text("import sys; print('out'); sys.stderr.write('err'); exit(7)")
    command = [*tfdml_docker, "run", "--image", image, "end.py"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (process.returncode, process.stdout, process.stderr) == (7, "out\n", "err")


def test_ctrl_c_reaches_the_script(tfdml_docker, image, tmp_path):
    (tmp_path / "wait.py").write_text(
        "import time\ntry:\n print('ready'); time.sleep(300)\nexcept KeyboardInterrupt:\n exit(9)"
    )
    command = [*tfdml_docker, "run", "--image", image, "wait.py"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 9
    assert run("podman", "ps", "--all", "--quiet", f"--filter=ancestor={image}") == ""


def test_missing_image_is_explained(tfdml_docker, tmp_path):
    command = [*tfdml_docker, "run", "--image", "localhost/tfdml-absent"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert process.returncode == 125
    assert "Run: tfdml docker build" in process.stderr


def wait_until_listening(port):
    """Jupyter prints its address before it opens the port."""
    for _ in range(300):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail(f"nothing listens on port {port}")


def test_jupyter_wants_its_token(tfdml_docker, build, tmp_path):
    build("--jupyter", "--image", JUPYTER_IMAGE)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*tfdml_docker, "run", "--jupyter", "--image", JUPYTER_IMAGE, f"--port={port}"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            token = next(filter(None, (re.search(r"token=\w+", line) for line in process.stderr)))
            wait_until_listening(port)
            url = f"http://127.0.0.1:{port}/api/contents"
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(url, timeout=60)
            with urllib.request.urlopen(f"{url}?{token[0]}", timeout=60) as response:
                assert response.status == 200
        finally:
            process.terminate()
            process.stderr.read()
