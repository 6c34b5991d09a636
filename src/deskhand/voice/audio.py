"""Sound in the one form that the transcribers take, and where in it somebody speaks."""

from pathlib import Path

import av
import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

from deskhand.core.errors import UsageError

RATE = 16_000
LONGEST_FILE = 300
"""Seconds."""

Audio = NDArray[np.float32]
"""One channel at `RATE`, from -1 to 1."""


class AudioBuffer:
    """Gathers sound of any rate, format and number of channels."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler("flt", "mono", RATE)
        self._pieces: list[Audio] = [np.zeros(0, np.float32)]
        self.seconds = 0.0

    def add(self, frame: av.AudioFrame | None) -> None:
        """Add sound, or None at the end for what the resampler still holds."""
        for resampled in self._resampler.resample(frame):
            self._pieces.append(np.asarray(resampled.to_ndarray()[0], np.float32))
            self.seconds += resampled.samples / RATE

    @property
    def audio(self) -> Audio:
        return np.nan_to_num(np.concatenate(self._pieces)).clip(-1, 1)


def read_recording(path: Path) -> Audio:
    buffer = AudioBuffer()
    try:
        # With no protocol allowed, a playlist cannot make FFmpeg open other files or addresses.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            for frame in container.decode(audio=0):
                buffer.add(frame)
                if buffer.seconds > LONGEST_FILE:
                    raise UsageError(f"{path} is longer than {LONGEST_FILE // 60} minutes.")
            buffer.add(None)
    except (av.FFmpegError, IndexError, ValueError):
        raise UsageError(f"{path} is not a recording. WAV, MP3, M4A, FLAC, Ogg and WebM all work.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    return buffer.audio


def speech_in(audio: Audio) -> tuple[float, float] | None:
    """Return the seconds at which speech begins and ends.

    A trained detector, because a fan or a keyboard is loud too.
    """
    options = VadOptions(min_speech_duration_ms=150, min_silence_duration_ms=100, speech_pad_ms=0)
    spans = get_speech_timestamps(audio, options) if len(audio) else []
    return (spans[0]["start"] / RATE, spans[-1]["end"] / RATE) if spans else None
