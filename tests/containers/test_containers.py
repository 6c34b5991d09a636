"""No image is built here. Compose's own client reads the file, and each service's command is run directly."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from mcp import Client
from mcp.client.oauth import BearerAuth

import deskhand
from deskhand.core.environment import environment
from deskhand.settings import load_settings
from tests.support.cli import start_deskhand
from tests.support.form import until

ROOT = Path(__file__).parents[2]


def compose_config(folder, **values):
    shutil.copy(ROOT / "compose.yaml", folder)
    settings = (ROOT / ".env.example").read_text()
    for name, value in values.items():
        settings = re.sub(rf"(?m)^#?{name}=.*", f"{name}={value}", settings)
    (folder / ".env").write_text(settings)
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    return subprocess.run([*command, "config"], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    done = compose_config(tmp_path, VNC_PASSWORD="pw-12345", DESKHAND_TOKEN="tok", GEMINI_API_KEY="key")
    assert done.returncode == 0, done.stderr
    (tmp_path / ".env").unlink()
    return yaml.safe_load(done.stdout)["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def desktop_env(tmp_path):
    ports = {"VNC_PORT": str(free_port()), "NOVNC_PORT": str(free_port())}
    return os.environ | ports | {"DESKTOP_LISTEN": "127.0.0.1", "DESKTOP_STATE": str(tmp_path / "state")}


def healthy(env):
    return subprocess.run(["bash", ROOT / "docker/health.sh"], env=env, capture_output=True).returncode == 0


@pytest.fixture
def desktop(desktop_env):
    env = desktop_env | {"VNC_PASSWORD": "pw-12345", "VNC_RESOLUTION": "1024x640"}
    process = subprocess.Popen(["bash", ROOT / "docker/desktop.sh"], env=env)
    try:
        until(lambda: process.poll() is not None or healthy(env))
        assert process.poll() is None
        yield process
    finally:
        process.terminate()
        process.wait(60)


@pytest.mark.parametrize(("given", "missing"), [("VNC_PASSWORD", "DESKHAND_TOKEN"), ("DESKHAND_TOKEN", "VNC_PASSWORD")])
def test_compose_has_no_password_or_token_of_its_own(tmp_path, given, missing):
    done = compose_config(tmp_path, **{given: "something"})
    assert done.returncode != 0
    assert f"Set {missing} in .env" in done.stderr


def test_compose_publishes_on_loopback_and_keeps_keys_off_the_desktop(services):
    ports = [port for service in services.values() for port in service["ports"]]
    assert len(ports) == 3
    assert all("127.0.0.1" in str(port) for port in ports)
    assert services["mcp-server"]["environment"]["GEMINI_API_KEY"] == "key"
    assert services["vnc-desktop"]["environment"].keys() == {"VNC_PASSWORD", "VNC_RESOLUTION"}


def test_each_image_is_built_from_files_that_exist_and_does_not_run_as_root(services):
    stages = {part.split()[2]: part for part in (ROOT / "Dockerfile").read_text().split("\nFROM")[1:]}
    kept = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    for service in services.values():
        stage = stages[service["build"]["target"]]
        assert re.findall(r"(?m)^USER (.*)", stage) == ["1000"]
        sources = [name for line in re.findall(r"(?m)^COPY (.*)", stage) for name in line.split()[:-1]]
        assert sources
        assert all(name in kept and (ROOT / name).exists() for name in sources)


def test_the_example_settings_load_as_they_are(tmp_path):
    shutil.copy(ROOT / ".env.example", tmp_path / ".env")
    assert load_settings({"env": environment(tmp_path)})["desktop"] == "localhost::5901"


@pytest.mark.parametrize("password", ["", "short"])
def test_the_desktop_does_not_start_without_a_password(desktop_env, password):
    env = desktop_env | {"VNC_PASSWORD": password}
    done = subprocess.run(["bash", ROOT / "docker/desktop.sh"], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "set VNC_PASSWORD" in done.stderr) == (2, True)
    assert not healthy(env)


def test_the_desktop_is_served_by_vnc_and_novnc_and_stops_whole(desktop, desktop_env):
    assert all(healthy(desktop_env) for _ in range(7))  # more often than TigerVNC lets a stranger knock
    with deskhand.connect(f"ws://127.0.0.1:{desktop_env['NOVNC_PORT']}/websockify", password="pw-12345") as driver:
        assert driver.frame().size == (1024, 640)
    with (
        pytest.raises(deskhand.DeskhandError, match="password"),
        deskhand.connect(f"127.0.0.1::{desktop_env['VNC_PORT']}", password="another"),
    ):
        pass
    programs = psutil.Process(desktop.pid).children()
    assert "VNC_PASSWORD" not in next(each for each in programs if each.name() == "tint2").environ()
    desktop.terminate()
    assert desktop.wait(60) == 0
    assert not any(each.is_running() for each in programs)
    assert not healthy(desktop_env)


def test_the_desktop_ends_when_a_part_of_it_dies(desktop):
    next(each for each in psutil.Process(desktop.pid).children() if each.name() == "openbox").kill()
    assert desktop.wait(60) == 1


async def test_the_servers_command_works_the_desktop(services, desktop, desktop_env, tmp_path):
    service, port = services["mcp-server"], str(free_port())
    here = {"0.0.0.0": "127.0.0.1", "8001": port, "vnc-desktop::5901": f"127.0.0.1::{desktop_env['VNC_PORT']}"}
    here |= {"vnc-desktop": "127.0.0.1", "/data/runs": str(tmp_path / "runs"), "/data/deskhand": str(tmp_path)}
    env = os.environ | {name: here.get(value, value) for name, value in service["environment"].items()}
    check = [sys.executable, *(part.replace("8001", port) for part in service["healthcheck"]["test"][2:])]
    assert subprocess.run(check, capture_output=True).returncode != 0
    with start_deskhand(*(here.get(part, part) for part in service["command"]), env=env) as server:
        try:
            until(lambda: server.poll() is not None or subprocess.run(check, capture_output=True).returncode == 0)
            assert server.poll() is None, server.stderr.read()
            async with Client(f"http://127.0.0.1:{port}/mcp", auth=BearerAuth("tok")) as client:
                result = await client.call_tool("find_text", {"text": "Terminal"})
            assert json.loads(result.content[0].text)["found"]
        finally:
            server.terminate()
