"""Builds and runs through the Docker SDK, which only this module imports."""

from __future__ import annotations

import contextlib
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from docker.client import DockerClient
from docker.errors import APIError, DockerException, ImageNotFound
from docker.models.containers import Container
from docker.types import Mount

from tfdml.docker import DockerError
from tfdml.docker.launch import GPU_DEVICE, JUPYTER_PORT, LOOPBACK, WORKSPACE, Launch


@contextlib.contextmanager
def connect() -> Iterator[DockerClient]:
    try:
        client = DockerClient.from_env()
    except DockerException as error:
        raise DockerError(
            "no Docker engine answers. Start it, turn on Docker Desktop's WSL integration, or "
            f"join the group `docker`.\n  {error}"
        ) from None
    try:
        yield client
    except APIError as error:
        raise DockerError(f"the engine refused: {error.explanation}") from None
    finally:
        client.close()


def build(context: Path, image: str, target: str, base: str, network: str | None) -> None:
    with connect() as client:
        for event in client.api.build(
            path=str(context),
            tag=image,
            target=target,
            buildargs={"BASE": base},
            network_mode=network,
            rm=True,
            forcerm=True,
            decode=True,
        ):
            if "error" in event:
                raise DockerError(f"the build failed: {event['error'].strip()}")
            print(event.get("stream", ""), end="", flush=True)


def create(client: DockerClient, launch: Launch) -> Container:
    port = launch.jupyter_port
    try:
        return client.containers.create(
            launch.image,
            launch.command or None,
            init=True,
            devices=[f"{GPU_DEVICE}:{GPU_DEVICE}:rwm"],
            mounts=[Mount(m.target, m.source, m.kind, m.read_only) for m in launch.mounts],
            environment=launch.environment,
            working_dir=WORKSPACE,
            user=launch.user,
            ports={} if port is None else {f"{JUPYTER_PORT}/tcp": (LOOPBACK, port)},
        )
    except ImageNotFound:
        option = "" if port is None else " --jupyter"
        raise DockerError(
            f"there is no image {launch.image}. Run: tfdml docker build{option}"
        ) from None


@contextlib.contextmanager
def signals_passed_to(container: Container) -> Iterator[None]:
    def forward(number: int, _: object) -> None:
        with contextlib.suppress(APIError):  # It may have just ended.
            container.kill(number)

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def run(launch: Launch) -> int:
    """Returns the container's exit status."""
    with connect() as client:
        container = create(client, launch)
        try:
            # Attaching first loses no output.
            output = container.attach(stream=True, demux=True)
            container.start()
            with signals_passed_to(container):
                for chunks in output:
                    for stream, chunk in zip((sys.stdout, sys.stderr), chunks):
                        stream.buffer.write(chunk or b"")
                        stream.buffer.flush()
                return int(container.wait()["StatusCode"])
        finally:
            container.remove(force=True)
