"""The commands on Windows: a routine against Notepad, rows, an approval in a console, and MCP on stdio."""

import asyncio
import csv
import json
import os
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from deskhand.core.actions import Type
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.support.chat_server import ChatServer
from tests.support.vnc_servers import wait_for
from tests.support.witnesses import eventually
from tests.wine.conftest import DESKHAND, running

PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
SHOWN = {"command": "expect", "text": "Search", "timeout": 20}
SAVE = {"command": "menu", "path": "File > Save"}


def deskhand(*arguments):
    done = subprocess.run([*DESKHAND, *arguments], **PIPES, errors="replace", timeout=200)
    assert "Traceback" not in done.stdout, done.stdout
    return done


def routine(*steps, **more):
    Path("r.json").write_text(json.dumps({"steps": steps, "timeout": 30, **more}))
    return "r.json"


@pytest.fixture
def notes():
    """The text that Notepad has saved."""
    (path := Path("notes.txt")).write_text("\ufeff", encoding="utf-8")
    with running("notepad", path):
        yield lambda: path.read_text(encoding="utf-8-sig")


def test_doctor():
    done = deskhand("doctor")
    assert done.returncode == 0 and "local shows 800x600" in done.stdout, done.stdout


def test_a_routine_against_notepad(notes):
    steps = (
        SHOWN,
        {"command": "type", "text": "Grüße, Ann\n"},
        {"command": "hotkey", "keys": ["ctrl", "home"]},
        {"command": "menu", "path": "Search > Replace"},
        {"command": "type", "target": "Find What", "text": "Ann"},
        {"command": "type", "target": "Replace With", "text": "Bob"},
        {"command": "click", "target": "Find Next"},  # Replace All crashes Wine 8's Notepad
        {"command": "click", "target": {"text": "Replace", "kind": "button"}, "expect": "could not be found"},
        {"command": "click", "target": "OK"},
        {"command": "click", "target": "Cancel", "expect": {"gone": "Find What"}},
        SAVE,
    )
    done = deskhand("play", routine(*steps), "--desktop", "local")
    assert done.returncode == 0, done.stdout
    assert wait_for(notes, "the file") == "Grüße, Bob\n"


def test_rows_are_entered_once_and_keep_other_runs_off_the_desktop(notes):
    Path("Gäste.csv").write_text("name\nZoë\n日本\nBob\n", encoding="utf-8-sig")
    steps = (SHOWN, {"command": "type", "text": "{{name}}\n"}, SAVE, {"command": "wait", "seconds": 4})
    play = ("play", routine(*steps, params={"name": None}), "--desktop", "local")
    with running(*DESKHAND, *play, "--each", "Gäste.csv", **PIPES, errors="replace") as rows:
        wait_for(lambda: notes() or rows.poll() is not None, "the first row", 120)
        assert "is being driven by" in deskhand(*play, "--set", "name=Eve").stdout
        output = rows.communicate(timeout=200)[0]
        assert rows.returncode == 0, output
    assert deskhand(*play, "--each", "Gäste.csv").returncode == 0
    assert notes() == "Zoë\n日本\nBob\n"
    with Path("Gäste.r.results.csv").open(encoding="utf-8-sig", newline="") as results:
        assert [row["name"] for row in csv.DictReader(results)] == ["Zoë", "日本", "Bob"]
    assert deskhand("runs", "list").returncode == 0


async def test_keys_typed_before_a_question_do_not_answer_it():
    """The run has a console window, which has the keyboard: a "y" goes into it while the model thinks."""

    def think(_):
        asyncio.run_coroutine_threadsafe(gestures.perform(Type(text="y\n")), loop).result()
        asyncio.run_coroutine_threadsafe(asyncio.sleep(2), loop).result()
        return {"type": "move", "x": 790, "y": 590}

    def journal():
        return "".join(path.read_text(encoding="utf-8") for path in Path("runs").glob("*/*.jsonl"))

    loop, desktop = asyncio.get_running_loop(), await open_desktop("local", env=os.environ)
    gestures = Gestures(desktop)
    with ChatServer([think, {"type": "done"}]) as server:
        flags = ("--desktop", "local", "--provider", "llamacpp", "--base-url", server.url)
        with running(*DESKHAND, "run", "Point", *flags, creationflags=subprocess.CREATE_NEW_CONSOLE) as run:
            assert await eventually(lambda: '"waiting"' in journal(), seconds=120), journal()
            await asyncio.sleep(3)
            assert '"answered"' not in journal()
            await gestures.perform(Type(text="n\n"))
            assert await eventually(lambda: run.poll() is not None)
    await desktop.close()
    assert '"answer":"no"' in journal()


async def test_mcp_on_stdio(notes):
    arguments = [*DESKHAND[1:], "mcp", "--desktop", "local"]
    async with Client(StdioServerParameters(command=DESKHAND[0], args=arguments, env=dict(os.environ))) as client:
        for tool, given in (("type", {"text": "Grüße 日本"}), ("hotkey", {"keys": ["ctrl", "s"]})):
            result = await client.call_tool(tool, given)
            assert not result.is_error, result.content[0]
    assert await eventually(notes) == "Grüße 日本"
