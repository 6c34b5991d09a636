"""What it means to type a text, on any desktop."""

import asyncio
import time
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from itertools import groupby

from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.frame import Frame
from deskhand.core.keys import CONTROL_KEYS
from deskhand.vision.settle import compare

NEW_KEYMAP = 0.25
"""For applications to load a changed keymap. Chromium drops a key that comes sooner."""
SAME_KEY = 0.003
"""Before a key goes down again. With no time between, LibreOffice takes it for auto-repeat, and types 77 as 7."""
JITTER = 0.25
"""The share of a round trip by which a network is taken to bring two messages closer together."""
NOT_SHOWN = "The text was pasted, but the screen shows no sign of it."

_BURST = 64
_AT_FULL_SPEED = 1024
_PER_SECOND = 400
"""After the first thousand keys. Keys that have been sent cannot be called back, so were we to run far ahead of the
application, it would go on receiving them long after a stop."""


def keys_of(text: str, *, secret: bool) -> list[str]:
    """Return a key for each character. Every kind of line ending is one Enter."""
    text = text.replace("\r\n", "\n")
    if bad := [c for c in dict.fromkeys(text) if c not in CONTROL_KEYS and unicodedata.category(c) in ("Cc", "Cs")]:
        raise refusal(bad, "No key stands for that.", secret=secret)
    return [CONTROL_KEYS.get(character, character) for character in text]


def refusal(characters: Iterable[str], why: str, *, secret: bool) -> ActionError:
    distinct = list(dict.fromkeys(characters))
    named = ", ".join(map(repr, distinct[:5])) + (f" and {len(distinct) - 5} more" if len(distinct) > 5 else "")
    return ActionError(f"Cannot type {'a character of the secret' if secret else named}, so nothing was typed. {why}")


def check_clipboard_text(text: str) -> None:
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise ActionError("The clipboard cannot hold a NUL or half of a surrogate pair.")


async def bursts(
    keys: list[str], interval: float | None, pace: Callable[[], Awaitable[None]]
) -> AsyncIterator[list[str]]:
    """Yield the keys, in groups, each handed over when it is due. `pace` is the desktop's."""
    start = 0
    for end in range(1, len(keys) + 1):
        repeats = end < len(keys) and keys[end] == keys[end - 1]
        if not (repeats or interval or end - start == _BURST or end == len(keys)):
            continue
        yield keys[start:end]
        if repeats:
            await pace()
        if end < len(keys):
            paced = (end - start) / _PER_SECOND if end >= _AT_FULL_SPEED else 0
            await asyncio.sleep(max(interval or 0, paced, SAME_KEY if repeats else 0))
        start = end


def lines_of(keys: list[str]) -> list[list[str]]:
    """Return the runs of characters, and the runs of named keys between them."""
    return [list(run) for _, run in groupby(keys, lambda key: len(key) == 1)]


async def shows_change(look: Callable[[], Awaitable[Frame]], before: Frame, seconds: float) -> bool:
    """Wait for more than a caret to change, and say whether it did."""
    deadline = time.monotonic() + seconds
    while all(change.is_caret for change in await compare(before, await look())):
        if time.monotonic() >= deadline:
            return False
        await asyncio.sleep(0.02)
    return True


async def tap_and_paste(
    keys: list[str],
    lacking: Iterable[str],
    tap: Callable[[list[str]], Awaitable[None]],
    paste: Callable[[str], Awaitable[bool]],
) -> None:
    """Type the keys, and paste each line that has a lacking character.

    Enter and Tab stay keys: pasted, they would not submit a form, run a command or move to the next field.
    `paste` says whether an application took the text.
    """
    pasted = set(lacking)
    for index, run in enumerate(lines_of(keys)):
        if pasted.isdisjoint(run):
            await tap(run)
        elif not await paste("".join(run)):
            problem = "no application took the text when it was pasted with Shift+Insert"
            if index == 0:
                raise ActionError(f"Nothing was typed: {problem}. Click a text field first.")
            raise DesktopError(f"Only the start of the text was typed: {problem}.")
