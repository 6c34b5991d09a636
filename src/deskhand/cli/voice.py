"""A spoken task. Only the flags are here, so that `deskhand run --help` loads no audio library."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cyclopts import Parameter

from deskhand.core.errors import UsageError, require_extra

if TYPE_CHECKING:
    from deskhand.cli.ask import Keyboard


@Parameter(name="*", group="Voice")
@dataclass(frozen=True, kw_only=True)
class VoiceFlags:
    voice: bool = False
    """Speak the task, and confirm what was heard."""
    voice_file: Path | None = None
    """Take the task from a recording."""
    transcriber: Literal["whisper", "google"] | None = None
    """Default: whisper, on this machine. With google, the recording is sent to Google."""
    voice_model: str | None = None
    """Whisper's hub name or folder. Default: openai/whisper-base."""
    voice_language: str | None = None
    """The spoken language, such as en or de-CH. Default: Whisper detects it; Google takes en-US."""


async def hear_task(flags: VoiceFlags | None, keyboard: "Keyboard", task: str | None) -> str | None:
    """Return the spoken task, once a person has confirmed it. Without voice flags, `task`."""
    if flags is None or flags == VoiceFlags():
        return task
    if not flags.voice and not flags.voice_file:
        raise UsageError("--transcriber, --voice-model and --voice-language need --voice or --voice-file.")
    if task is not None:
        raise UsageError("Give the task in words or by voice, not both.")
    require_extra("voice", "Voice input", "faster_whisper", "safetensors", "sounddevice")
    from deskhand.cli.dictation import dictate
    from deskhand.core.environment import environment

    return await dictate(flags, keyboard, environment())
