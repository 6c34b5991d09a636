"""Type a text exactly, or refuse before sending any of it.

A server gives a character that its layout lacks one of a few spare keycodes, and when those run out it drops such
characters in silence. So only what is sure to be on the keyboard goes as keys, and the rest is pasted.
Where it cannot be pasted, a few such characters go as keys, one at a time, and each must show on the screen.
"""

import asyncio
import contextlib
from itertools import groupby

from deskhand.core.address import VncOptions
from deskhand.core.errors import ActionError, DesktopError
from deskhand.desktops.text import NEW_KEYMAP, bursts, keys_of, lines_of, refusal, shows_change, tap_and_paste
from deskhand.desktops.vnc.clipboard import MAX_PASTE, Clipboard
from deskhand.desktops.vnc.keyboard import Keyboard
from deskhand.desktops.vnc.link import Link
from deskhand.vision.settle import Watcher

_MOST_UNCONFIRMED = 64
"""Characters sent before waiting for the server to catch up."""
_OFTEN_DEAD = set("^`~")
"""The ASCII characters that many layouts have only as dead keys."""
_MOST_LENT = 16
"""Of the 19 keycodes that X leaves unused. Three are kept for `_OFTEN_DEAD`."""
_TO_SHOW = 0.15
"""For what was typed before to show, or it would pass for the next character."""
QEMU_EVENT = 0.012
"""QEMU hands its guest an event every 10 ms, and drops what overflows its queue."""
HINT = "If the desktop's keyboard has it, say so with ?layout= or ?typing=keys in the address."


class Typist:
    def __init__(self, link: Link, keyboard: Keyboard, clipboard: Clipboard, options: VncOptions) -> None:
        self._link, self._keyboard, self._clipboard, self._options = link, keyboard, clipboard, options
        self._lent: set[str] = set()

    async def type(self, text: str, interval: float | None, secret: bool) -> None:
        keys = keys_of(text, secret=secret)
        interval = self._options.key_delay if interval is None else interval
        if not (lacking := self._keyboard.lacks(keys)):
            await self._tap(keys, interval)
        elif secret:
            raise refusal(lacking, f"It may not arrive as a key, and a secret is never pasted. {HINT}", secret=True)
        elif self._keyboard.held:
            raise refusal(lacking, "It is not on the keyboard, and keys are being held.", secret=False)
        elif any(len("".join(line).encode()) > MAX_PASTE for line in lines_of(keys)):
            raise ActionError(f"A line that has to be pasted can be at most {MAX_PASTE} bytes. Nothing was typed.")
        else:
            async with self._clipboard.borrowed():
                if await self._clipboard.can_paste(lacking[0]):
                    await tap_and_paste(keys, lacking, lambda run: self._tap(run, interval), self._clipboard.paste)
                elif self._keyboard.improvises and self._clipboard.may_echo:  # on TightVNC, Chromium lost such keys
                    await self._tap_and_watch(keys, lacking, interval)
                else:
                    raise refusal(lacking, f"This server may drop it as a key, and cannot paste. {HINT}", secret=False)

    async def _tap(self, keys: list[str], interval: float | None) -> None:
        link, keyboard = self._link, self._keyboard
        await self._introduce(_OFTEN_DEAD.intersection(keys))
        await (link.catch_up() if link.slow else link.flush())  # for the latest word on Caps Lock
        locked = link.client.caps_lock and any(key != key.swapcase() for key in keys if len(key) == 1)
        try:
            if locked:
                await self._toggle_caps_lock()
            unconfirmed = 0
            interval = max(interval or 0, 2 * QEMU_EVENT if link.client.is_qemu else 0)
            async for burst in bursts(keys, interval, link.pace):
                if unconfirmed >= _MOST_UNCONFIRMED * (16 if link.slow else 1):
                    await link.flush()
                    unconfirmed = 0
                events = [event for key in burst for event in keyboard.tap(key)]
                link.send(b"".join(events))
                unconfirmed += len(burst)
                if link.client.is_qemu:
                    await asyncio.sleep(QEMU_EVENT * (len(events) - 2))  # for a modifier
        finally:
            if locked:
                with contextlib.suppress(DesktopError):
                    await self._toggle_caps_lock()

    async def _tap_and_watch(self, keys: list[str], lacking: list[str], interval: float | None) -> None:
        """Type through a server that drops a character when it is out of keycodes: each such one must show."""
        link = self._link
        if len(self._lent.union(lacking)) > _MOST_LENT:
            why = f"This server cannot paste, and has keycodes for only {_MOST_LENT} characters beyond its keyboard's."
            raise refusal(lacking, f"{why} {HINT}", secret=False)
        if capitals := [key for key in lacking if key != key.lower() and key > "\xff"]:
            raise refusal(capitals, f"This server cannot paste, and may type it in lower case. {HINT}", secret=False)
        await self._introduce(set(lacking) - self._lent)
        self._lent.update(lacking)
        watcher = Watcher(link.frame)
        for unsure, run in groupby(keys, set(lacking).__contains__):
            if not unsure:
                await self._tap(list(run), interval)
                continue
            for key in run:
                await link.flush()
                before = await watcher.look()
                before = (await watcher.settle(before, patience=_TO_SHOW, lag=link.round_trip)).frame
                await self._tap([key], interval)
                if not await shows_change(link.frame, before, self._options.timeout / 2):
                    raise DesktopError(f"Only part of the text was typed: the screen shows no sign of {key!r}.")

    async def _introduce(self, keys: set[str]) -> None:
        """Send a release of each key ahead of typing it.

        x11vnc maps a missing character on seeing even its release, which gives applications time to learn of it.
        """
        if keys and self._keyboard.improvises:
            for key in keys:
                self._keyboard.up(key)
            await self._link.pace()
            await asyncio.sleep(NEW_KEYMAP)

    async def _toggle_caps_lock(self) -> None:
        self._keyboard.down("capslock")
        self._keyboard.up("capslock")
        await self._keyboard.hear_caps_lock()
