"""`deskhand run --voice` and `--voice-file`, as a user runs them."""

import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.chat_server import ChatServer, text_of
from tests.support.cli import deskhand, deskhand_json, start_deskhand
from tests.support.scripted import model_flags
from tests.support.terminal import Terminal

WORDS = "Please open the settings and save the file"


def plain(text):
    return " ".join(re.findall(r"\w+", text.lower()))


@pytest.fixture
def model():
    with ChatServer([{"type": "done"}]) as server:
        server.flags = model_flags(server)
        yield server


@contextlib.contextmanager
def running(*arguments):
    with start_deskhand(*arguments) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, words):
    assert any(words in line for line in process.stderr), f"it ended without saying {words!r}"


def test_a_recording_becomes_the_task_once_it_is_confirmed(form, model, speak, converted):
    voice = ["--voice-file", speak(WORDS), "--voice-model", converted]
    done = deskhand("run", *voice, *form.flags, *model.flags, "--json", stdin="y\n")
    assert json.loads(done.stdout)["success"]
    assert f"heard {plain(WORDS)} run it" in plain(done.stderr)
    assert plain(WORDS) in plain(text_of(model.requests[0]))


def test_nothing_runs_when_nobody_confirms(model, speak, converted):
    voice = ["--voice-file", speak(WORDS), "--voice-model", converted]
    code, result = deskhand_json("run", *voice, "--desktop", "sandbox", *model.flags, "--no-hitl")
    assert code == 2 and "Nobody confirmed" in result["error"]
    assert not model.requests and not Path("runs").exists()


def test_the_transcript_can_be_edited_in_a_terminal(form, model, speak, converted):
    voice = ["--voice-file", speak(WORDS), "--voice-model", converted, "--voice-language", "en"]
    with Terminal("run", *voice, *form.flags, *model.flags) as terminal:
        terminal.type("\n")  # too early to be an answer
        terminal.wait_for("Run it?")
        terminal.type("e\n")
        terminal.wait_for("Task: Please")
        terminal.type("\x01Now \x05 twice\n")  # to the start of the line, and to its end
        assert terminal.process.wait(90) == 0
    assert f"now {plain(WORDS)} twice" in plain(text_of(model.requests[0]))


def test_speaking_into_a_microphone_ends_by_itself(form, model, speak, converted, microphone):
    speech = speak(WORDS)
    with running("run", "--voice", "--voice-model", converted, *form.flags, *model.flags) as process:
        print(file=process.stdin, flush=True)
        wait_for(process, "Listening")
        microphone(speech)
        wait_for(process, "Heard")
        assert not model.requests
        _, errors = process.communicate("\n", timeout=90)
    assert process.returncode == 0, errors
    assert "settings" in plain(text_of(model.requests[0]))


def test_a_silent_microphone_is_reported(model, converted, microphone):
    done = deskhand("run", "--voice", "--voice-model", converted, "--desktop", "sandbox", *model.flags, stdin="\n")
    assert done.returncode == 2 and "No speech was heard" in done.stderr


def test_no_microphone_is_reported_before_any_download():
    done = deskhand("run", "--voice", stdin="\n")
    assert done.returncode == 2 and "No microphone was found" in done.stderr and "Downloading" not in done.stderr


def test_a_missing_extra_gives_the_install_command():
    code = (
        "import sys; sys.modules['faster_whisper'] = None; from deskhand.cli.app import main; main(['run', '--voice'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=150)
    assert done.returncode == 2 and ' "faster-whisper>' in done.stderr and "Traceback" not in done.stderr
