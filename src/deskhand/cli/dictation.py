"""From speech to a task. Nothing that was only heard is ever run: a person reads it first."""

import asyncio
import contextlib
import re
import signal
import sys
from collections.abc import Callable, Mapping
from functools import partial

from deskhand.cli.ask import Keyboard, discard_typeahead
from deskhand.cli.output import tell
from deskhand.cli.voice import VoiceFlags
from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.core.threads import in_daemon_thread
from deskhand.voice import microphone
from deskhand.voice.audio import Audio, read_recording, speech_in

Transcriber = Callable[[Audio], str]


async def dictate(flags: VoiceFlags, keyboard: Keyboard, env: Mapping[str, str]) -> str:
    if path := flags.voice_file:
        recording = await asyncio.to_thread(read_recording, path)
        if not await asyncio.to_thread(speech_in, recording):  # Whisper makes words up for silence
            raise UsageError(f"There is no speech in {path}.")
    else:
        await asyncio.to_thread(microphone.check)  # before a model is downloaded for nothing
    transcribe = await in_daemon_thread(_open_transcriber, flags, env)
    while True:
        if not path:
            if await keyboard.ask("Press Enter, then say the task:") is None:
                raise UsageError("--voice starts on Enter, and standard input has ended. Use --voice-file.")
            recording = await microphone.record(partial(tell, style="cyan"))
        if not (heard := await in_daemon_thread(transcribe, recording)):
            raise UsageError("No words could be made out. Speak closer to the microphone, or set --voice-language.")
        if task := await _confirm(heard, keyboard, can_repeat=not path):
            return task


def _open_transcriber(flags: VoiceFlags, env: Mapping[str, str]) -> Transcriber:
    notify = partial(tell, style="dim")
    if flags.transcriber == "google":
        from deskhand.voice.google import Google

        if flags.voice_model:
            raise UsageError("--voice-model names a Whisper model, and does not go with --transcriber google.")
        return Google(flags.voice_language, env, notify).transcribe
    from deskhand.voice.whisper import Whisper

    return Whisper(flags.voice_model, flags.voice_language, env, notify).transcribe


async def _confirm(heard: str, keyboard: Keyboard, *, can_repeat: bool) -> str | None:
    """Return the task, or None to record again."""
    discard_typeahead()  # an Enter pressed to end the recording must not confirm what has not been read
    tell(f"Heard: {one_line(heard, 20_000)}", "bold")
    question = f"Run it? [Y]es, [e]dit, {'[r]ecord again, ' * can_repeat}[n]o, or type the task:"
    while (line := await keyboard.ask(question)) is not None:
        # Whatever could be an answer, even a mistyped one, must not be run as a task.
        match re.findall(r"\w+", line.lower()) if line else ["y"]:
            case ["y" | "yes"]:
                return heard
            case ["n" | "no", *_]:
                raise UsageError("The transcript was turned down, so nothing was run.")
            case ["r" | "record"] | ["record", "again"] if can_repeat:
                return None
            case ["e" | "edit"]:
                if edited := await _edit(heard, keyboard):
                    return edited
            case [first, _, *_] if first not in ("y", "yes"):
                return line
    raise UsageError("Nobody confirmed the transcript, so nothing was run. Answer y on standard input.")


async def _edit(text: str, keyboard: Keyboard) -> str | None:
    if sys.platform == "win32" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return await keyboard.ask("Task:")
    import readline

    # On the main thread, and with Python's own Ctrl-C, or readline would not put the terminal back as it was.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    readline.set_startup_hook(lambda: readline.insert_text(one_line(text, 20_000)))
    try:
        with contextlib.suppress(EOFError):
            return input("Task: ").strip()
        return None
    finally:
        readline.set_startup_hook()
        signal.signal(signal.SIGINT, before)
