"""Run by scripts/check-wheel, against a copy installed with no extras. The name keeps pytest from collecting it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.chat_server import ChatServer
from tests.support.scripted import DONE, model_flags, typed

INSTALLER_ENV = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
"""Taken before a test is given a home of its own, so that uv finds its settings and its cache."""


def installed(program, *arguments):
    command = [Path(os.environ["INSTALLED"], program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_it_runs_a_task_and_writes_its_reports(form):
    with ChatServer([[form.click("Name"), typed("Ada"), form.click("Save")], DONE]) as server:
        done = installed("deskhand", "run", "Save Ada", *form.flags, *model_flags(server), "--auto", "--json")
    assert (done.returncode, form.state.name, form.state.clicked) == (0, "Ada", ["Save"])
    assert "Save Ada" in Path(json.loads(done.stdout)["run_dir"], "report.html").read_text()


def test_it_plays_a_routine_in_its_own_sandbox():
    Path("look.yaml").write_text("- {command: screenshot, path: shots/first.png}")
    assert installed("deskhand", "play", "look.yaml", "--desktop", "sandbox").returncode == 0
    assert Path("shots/first.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["demo"], "local"),
        (["run", "Go", "--provider", "local"], "local"),
        (["run", "Go", "--expect-text", "x"], "ocr"),
        (["run", "--voice"], "voice"),
        (["fleet", "status"], "fleet"),
    ],
)
def test_a_missing_extra_gives_the_install_command(arguments, extra):
    done = installed("deskhand", *arguments)
    assert (done.returncode, f"`{extra}` extra. Run: " in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("program", ["deskhand", "vnc-use", "vnc-use-credentials", "vnc-use-mcp"])
def test_every_program_starts(program):
    assert installed(program, "--help").returncode == 0


def test_the_one_command_that_it_names_lets_it_read_the_screen_and_adds_no_model_runtime(form):
    """The last test, since it changes what is installed."""
    Path("save.yaml").write_text(
        "- {command: type, target: Name, text: Ada}\n- {command: click, target: Save, expect: Saved}"
    )
    refused = installed("deskhand", "play", "save.yaml", *form.flags)
    assert (refused.returncode, form.state.events) == (2, [])
    subprocess.run(shlex.split(refused.stderr.partition("Run: ")[2]), check=True, env=INSTALLER_ENV)

    seen = json.loads(installed("deskhand", "inspect", *form.flags, "--json").stdout)
    assert {("field", "Name"), ("button", "Save")} <= {(each["kind"], each["name"]) for each in seen["controls"]}
    assert installed("deskhand", "play", "save.yaml", *form.flags).returncode == 0
    assert (form.state.name, form.state.clicked) == ("Ada", ["Save"])
    assert installed("python", "-c", "import importlib.util as u; assert not u.find_spec('xllamacpp')").returncode == 0
