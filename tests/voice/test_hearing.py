"""From a file to a confirmed task, with each transcriber."""

import base64
import json
import shutil
import wave
from pathlib import Path

import av
import numpy as np
import pytest

from deskhand.cli.voice import VoiceFlags, hear_task
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.voice.audio import RATE, read_recording
from deskhand.voice.whisper import Whisper
from tests.support.loopback import Http, Rejection, ScriptedServer

WORDS = "Please open the settings and save the file"


class Typed:
    def __init__(self, *lines):
        self._lines = iter(lines)

    async def ask(self, _question):
        return next(self._lines, None)


class GoogleSpeech(ScriptedServer):
    """Cloud Speech-to-Text v1. A reply is the transcript of each stretch of speech."""

    def serves(self, path):
        return path == "/v1/speech:recognize"

    def check(self, path, headers, body):
        config = body["config"]
        if headers.get("x-goog-api-key") != "test-key":
            raise Rejection("API key not valid. Please pass a valid API key.")
        if config["encoding"] != "LINEAR16" or not 8000 <= config["sampleRateHertz"] <= 48000:
            raise Rejection("Invalid recognition 'config'.")

    def render(self, reply, body):
        results = [{"alternatives": [{"transcript": text}, {"transcript": "less likely"}]} for text in reply]
        return {"results": results} if results else {}


@pytest.fixture
def google(monkeypatch):
    with GoogleSpeech([["open the settings", " and save"]]) as server:
        monkeypatch.setenv("GOOGLE_SPEECH_BASE_URL", server.url)
        monkeypatch.setenv("GOOGLE_SPEECH_API_KEY", "test-key")
        yield server


def wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return Path(path)


async def hear(path, *lines, **flags):
    return await hear_task(VoiceFlags(voice_file=path, **flags), Typed(*lines), None)


def test_a_safetensors_folder_is_converted_once_and_hears_a_phone_recording(tiny, speak, tmp_path, capsys):
    with av.open(str(speak(WORDS))) as source, av.open("memo.m4a", "w") as memo:
        stream = memo.add_stream("aac", rate=48_000, layout="stereo")
        for frame in (*source.decode(audio=0), None):
            memo.mux(stream.encode(frame))
    env = {"DESKHAND_HOME": str(tmp_path)}
    Whisper(str(tiny), None, env, print)
    heard = Whisper(str(tiny), "en-GB", env, print).transcribe(read_recording(Path("memo.m4a")))
    assert heard.rstrip(".").replace(",", "") == WORDS
    assert capsys.readouterr().out.count("Converting") == 1


def test_a_hub_model_that_is_already_here_is_used_without_the_hub(converted, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    env = {"DESKHAND_HOME": str(tmp_path)}
    with pytest.raises(UsageError, match="Cannot get the Whisper model openai/whisper-tiny"):
        Whisper("tiny", None, env, print)
    shutil.copytree(converted, tmp_path / "cache/whisper/openai--whisper-tiny.v1")
    with pytest.raises(UsageError, match=r"does not know the language 'xx'.* de "):
        Whisper("tiny", "xx", env, print)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "does not hold a Whisper model"),
        ({"config.json": json.dumps({"model_type": "llama"})}, "does not hold a Whisper model"),
        ({"config.json": json.dumps({"model_type": "whisper"})}, "neither model.bin"),
        ({"config.json": json.dumps({"model_type": "whisper"}), "model.safetensors": "cut"}, "damaged or incomplete"),
        ({"model.bin": "cut"}, "no tokenizer.json"),
        ({"model.bin": "cut", "tokenizer.json": "{}"}, "Cannot load"),
    ],
)
def test_a_folder_that_is_no_model_is_told_why(files, words, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(UsageError, match=words):
        Whisper(str(folder), None, {"DESKHAND_HOME": str(tmp_path)}, print)


async def test_silence_noise_and_what_is_no_recording_reach_no_transcriber(google, speak):
    Path("notes.txt").write_text("not sound")
    Path("empty.wav").touch()
    Path("list.ffconcat").write_text(f"ffconcat version 1.0\nfile {speak(WORDS).name}\n")
    for path, words in (
        (wav("silence.wav", np.zeros(3 * RATE)), "no speech"),
        (wav("fan.wav", np.random.default_rng(1).normal(0, 0.1, 3 * RATE)), "no speech"),
        (wav("none.wav", np.zeros(0)), "no speech|not a recording"),
        (wav("long.wav", np.zeros(301 * RATE)), "longer than 5 minutes"),
        (Path("notes.txt"), "not a recording"),
        (Path("empty.wav"), "not a recording"),
        (Path("list.ffconcat"), "not a recording"),
        (Path("absent.wav"), "No such file"),
    ):
        with pytest.raises(UsageError, match=words):
            await hear(path, "y", transcriber="google")
    assert not google.paths


async def test_google_gets_the_sound_and_gives_the_task(google, speak):
    path = speak(WORDS)
    assert await hear(path, "", transcriber="google", voice_language="en-GB") == "open the settings and save"
    (request,) = google.requests
    sent = np.frombuffer(base64.b64decode(request["audio"]["content"]), "<i2") / 32767
    assert (request["config"]["languageCode"], request["config"]["sampleRateHertz"]) == ("en-GB", RATE)
    assert np.allclose(sent, read_recording(path), atol=1e-4)
    assert "test-key" not in google.paths[0]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Http(403, {"error": {"message": "test-key may not use this API"}}), r"HTTP 403.*\[key\] may not"),
        (Http(200, b"<html>"), "not a transcript"),
        (Http(0), "Cannot reach"),
        ([], "No words"),
    ],
)
async def test_googles_failures_are_explained(google, speak, reply, words):
    google.replies = [reply]
    with pytest.raises(DeskhandError, match=words):
        await hear(speak(WORDS), "y", transcriber="google")


async def test_google_is_never_a_fallback(google, speak):
    with pytest.raises(UsageError, match="no Whisper model"):
        await hear(speak(WORDS), "y", voice_model="./missing")
    assert not google.paths


async def test_the_person_has_the_last_word(google, speak):
    path = speak(WORDS)
    assert await hear(path, "yy", "Close the window", transcriber="google") == "Close the window"
    assert await hear(path, "e", "", "e", "Quit", transcriber="google") == "Quit"
    for lines in (["n"], ["No"], ["no thanks"], ["No, stop!"]):
        with pytest.raises(UsageError, match="turned down"):
            await hear(path, *lines, transcriber="google")


async def test_flags_that_do_not_go_together():
    assert await hear_task(None, Typed(), "typed") == "typed"
    with pytest.raises(UsageError, match="not both"):
        await hear_task(VoiceFlags(voice=True), Typed(), "typed")
    with pytest.raises(UsageError, match="need --voice"):
        await hear_task(VoiceFlags(transcriber="google"), Typed(), "typed")
