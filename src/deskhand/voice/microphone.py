"""Recording from the default microphone until the speaker stops."""

import asyncio
import queue
from typing import Any

import av
import numpy as np

from deskhand.core.errors import UsageError
from deskhand.models.base import Notify
from deskhand.voice.audio import RATE, Audio, AudioBuffer, speech_in

# All in seconds.
PAUSE = 1.5
PATIENCE = 8
LONGEST = 58  # Google takes a minute at most
_DEAD = 10
_LOOK_BACK = 4


def check() -> int:
    """Return the microphone's own sample rate."""
    try:
        import sounddevice
    except OSError:
        raise UsageError(
            "--voice needs PortAudio. On Debian or Ubuntu: sudo apt-get install libportaudio2. Or use --voice-file."
        ) from None
    try:
        return int(sounddevice.query_devices(kind="input")["default_samplerate"])
    except (sounddevice.PortAudioError, ValueError):
        raise UsageError("No microphone was found. Connect one, or give a recording with --voice-file.") from None


async def record(notify: Notify) -> Audio:
    rate = check()
    import sounddevice

    blocks: queue.SimpleQueue[Audio] = queue.SimpleQueue()

    def keep(block: Audio, *_: Any) -> None:
        blocks.put(block.copy())

    try:
        with sounddevice.InputStream(rate, channels=1, dtype="float32", latency="high", callback=keep):
            notify("Listening. A pause ends the recording.")
            return await _until_pause(blocks, rate, notify)
    except sounddevice.PortAudioError as error:
        raise UsageError(f"Cannot record from the microphone: {error.args[0]}.") from None


async def _until_pause(blocks: "queue.SimpleQueue[Audio]", rate: int, notify: Notify) -> Audio:
    buffer, spoke_until = AudioBuffer(), None
    while buffer.seconds < LONGEST:
        await asyncio.sleep(0.2)
        judged = max(0, buffer.seconds - _LOOK_BACK)
        await asyncio.to_thread(_drain, blocks, rate, buffer)
        if speech := await asyncio.to_thread(speech_in, buffer.audio[int(judged * RATE) :]):
            spoke_until = judged + speech[1]
        if spoke_until is not None and buffer.seconds - spoke_until > PAUSE:
            return buffer.audio
        if spoke_until is None and buffer.seconds > PATIENCE:
            raise UsageError(f"No speech was heard in {PATIENCE} s. Is the microphone muted, or not the default one?")
    notify(f"The recording was cut off at {LONGEST} s.")
    return buffer.audio[: LONGEST * RATE]


def _drain(blocks: "queue.SimpleQueue[Audio]", rate: int, buffer: AudioBuffer) -> None:
    try:
        taken = [blocks.get(timeout=_DEAD)]
    except queue.Empty:
        raise UsageError("The microphone stopped sending sound. Was it unplugged?") from None
    taken += [blocks.get() for _ in range(blocks.qsize())]
    frame = av.AudioFrame.from_ndarray(np.concatenate(taken).reshape(1, -1), "flt", "mono")
    frame.sample_rate = rate
    buffer.add(frame)
