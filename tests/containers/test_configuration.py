"""The hosted workflows and the compose file satisfy their own tools."""

import json
import os
import shutil

import pytest

from .tools import ROOT, run

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    if shutil.which("micromamba") is None:
        pytest.skip("the checkers come from conda-forge, through micromamba")
    prefix = tmp_path_factory.mktemp("tools") / "prefix"
    create = ["micromamba", "create", "--yes", "--override-channels", "--channel=conda-forge"]
    run(*create, f"--prefix={prefix}", "actionlint=1.7.12", "docker-compose=5.5.1")
    return prefix / "bin"


def test_workflows_pass_actionlint(tools):
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    assert run(tools / "actionlint", *workflows, cwd=ROOT) == ""


def test_compose_gives_the_gpu_and_publishes_on_loopback_only(tools, tmp_path):
    command = [tools / "docker-compose", "-f", ROOT / "docker/compose.yaml", "--profile=jupyter"]
    environment = {**os.environ, "PWD": str(tmp_path)}
    services = json.loads(run(*command, "config", "--format=json", env=environment))["services"]

    assert [port["host_ip"] for port in services["jupyter"]["ports"]] == ["127.0.0.1"]
    for service in services.values():
        mounts = {mount["target"]: mount for mount in service["volumes"]}
        assert mounts["/usr/lib/wsl"]["read_only"]
        assert mounts["/workspace"]["source"] == str(tmp_path)
        assert [device["source"] for device in service["devices"]] == ["/dev/dxg"]
