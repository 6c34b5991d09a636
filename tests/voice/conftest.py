"""Real synthesised speech, a real Whisper model, and a microphone that only the test can speak into."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download

from tests.support.form import until

HUB_CACHE = constants.HF_HUB_CACHE  # the user's own, read before any test replaces HOME


@pytest.fixture(scope="session")
def tiny():
    """The folder of openai/whisper-tiny: 150 MB, downloaded once for each machine."""
    # One by one, as the product does: some mirrors of the hub serve files and do not list them.
    names = ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors"]
    files = [hf_hub_download("openai/whisper-tiny", name, cache_dir=HUB_CACHE) for name in names]
    return Path(files[0]).parent


@pytest.fixture(scope="session")
def converted(tiny, tmp_path_factory):
    from deskhand.voice.convert import convert

    convert(tiny, folder := tmp_path_factory.mktemp("whisper") / "tiny")
    return folder


@pytest.fixture
def speak(tmp_path):
    def speak(words):
        subprocess.run(
            ["espeak-ng", "-v", "en-us", "-s", "135", "-w", path := tmp_path / "speech.wav", words], check=True
        )
        return path

    return speak


@pytest.fixture(autouse=True)
def sound_devices(tmp_path_factory, monkeypatch):
    """ALSA's whole configuration, with no device: no test can hear the user's own microphone."""
    config = tmp_path_factory.mktemp("alsa") / "asound.conf"
    config.write_text("pcm.none { type file; slave.pcm nothing }\n")  # PortAudio aborts if there is no entry at all
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(config))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{config.parent}/none")
    return config


@pytest.fixture
def microphone(sound_devices, monkeypatch):
    """A private PulseAudio server, whose default source hears what is played. Yields the way to play a file."""
    with tempfile.TemporaryDirectory() as folder:  # short enough for a socket's path
        socket = Path(folder, "socket")
        modules = [
            "module-null-sink rate=44100 norewinds=1",
            f"module-native-protocol-unix auth-anonymous=1 socket={socket}",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--log-level=error"]
        env = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        env["DBUS_SESSION_BUS_ADDRESS"] = env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={folder}/none"
        with subprocess.Popen([*command, *(f"--load={module}" for module in modules)], env=env) as server:
            try:
                until(socket.exists)
                sound_devices.write_text("pcm.default { type pulse }\n")
                monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")
                yield lambda path: subprocess.run(["paplay", path], check=True, timeout=60)
            finally:
                server.terminate()
