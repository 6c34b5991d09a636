"""Locators for Python: a description of a thing on the screen, resolved afresh at each use."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from deskhand.core.actions import Button, Click, Move
from deskhand.core.documents import read_file
from deskhand.core.errors import ActionError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators import answers, choices, fields, inputs, pictures, reading, waiting
from deskhand.locators.actor import Actor
from deskhand.locators.finding import ANSWER_IT, find
from deskhand.locators.targets import Target
from deskhand.screen import matching, values
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Found, Miss
from deskhand.vision import onnx

DEFAULT_TIMEOUT = 15.0


class LocatorError(ActionError):
    """A thing was not found, was not ready, or did not take what was done to it."""

    def __init__(self, message: str, frame: Frame | None = None, places: Sequence[Rect] = ()) -> None:
        super().__init__(message)
        self.frame, self.places = frame, places
        """The screen at the time, and the candidates on it."""


class AsyncScope:
    """A part of the screen to look in: all of it, a window, a group or a row. Words are taken to the letter."""

    def __init__(self, actor: Actor, target: Target) -> None:
        self._actor, self._target = actor, target

    def field(self, label: str) -> "AsyncLocator":
        """Return the field, list or text area of this caption or placeholder."""
        return self._locator(label=matching.literal(label))

    def button(self, text: str) -> "AsyncLocator":
        """Return the button with these words on it. A tab or a menu's item also counts, where no button has them."""
        return self._locator(text=matching.literal(text), kind="button")

    def checkbox(self, text: str) -> "AsyncLocator":
        """Return the check box, switch or radio button of this caption."""
        return self._locator(text=matching.literal(text), kind="checkbox")

    def text(self, text: str) -> "AsyncLocator":
        """Return these words. To be clicked they must be all that their line says; to be seen, only be in it."""
        return self._locator(text=matching.literal(text))

    def image(self, path: str | Path) -> "AsyncLocator":
        """Return what a PNG, JPEG or BMP file shows."""
        return self._locator(image=pictures.Picture.decode(str(path), read_file(Path(path), pictures.MAX_BYTES)))

    def row(self, text: str) -> "AsyncLocator":
        """Return the row that has these words in it: itself, or a scope for the things in it."""
        return AsyncLocator(self._actor, replace(self._target, row=matching.literal(text)))

    def window(self, title: str) -> "AsyncLocator":
        """Return the window or group of this title: itself, or a scope for the things in it."""
        return AsyncLocator(self._actor, Target(within=matching.literal(title)))

    def table(self, heading: str = "") -> "AsyncTable":
        """Return the only table, or the one that has this heading."""
        return AsyncTable(self._actor, Target(text=matching.literal(heading), within=self._target.within))

    async def menu(self, path: str | Sequence[str], *, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Choose an item such as `"File > Export > PDF"`. On a thing, from its context menu."""
        items = choices.menu_path(path) if isinstance(path, str) else list(path)
        async with failing(self._actor, f"menu {' > '.join(items)}", *items):
            own = self._itself()
            owner = (await find(self._actor, own, timeout))[0] if own else None
            await choices.choose(self._actor, items, owner, timeout, within=self._target.within)

    def _locator(self, **parts: object) -> "AsyncLocator":
        return AsyncLocator(self._actor, replace(Target(row=self._target.row, within=self._target.within), **parts))  # type: ignore[arg-type]

    def _itself(self) -> Target | None:
        """Return the target that is clicked. A row is clicked on its words."""
        target = self._target
        if target.text or target.label or target.image:
            return target
        return replace(target, text=target.row, row="") if target.row else None


class AsyncLocator(AsyncScope):
    """A thing on the screen. Each verb waits up to `timeout` seconds until it is ready, acts, and proves its effect.

    One that cannot raises `LocatorError`.
    """

    def __str__(self) -> str:
        return str(self._itself() or f'the window "{self._target.within}"')

    def __repr__(self) -> str:
        return f"<locator of {self}>"

    def nth(self, number: int) -> Self:
        """Return one of several matches, in reading order, from 1."""
        if number < 1:
            raise ActionError("Matches are counted from 1.")
        return type(self)(self._actor, replace(self._target, nth=number))

    def near(self, text: str) -> Self:
        """Return the match that these words stand beside, or head."""
        return type(self)(self._actor, replace(self._target, near=matching.literal(text)))

    async def click(self, button: Button = "left", clicks: int = 1, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Click it. Fields that have been set must still hold their values, or nothing is clicked."""
        async with self._failing("click"):
            found, _ = await self._find(timeout)
            if await inputs.leave_field(self._actor, found):
                found, _ = await self._find(timeout)
            click = Click(x=found.point.x, y=found.point.y, button=button, clicks=clicks)
            await answers.require_enabled(self._actor, await inputs.send(self._actor, click, found), timeout)

    async def hover(self, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        async with self._failing("hover over"):
            await self._actor.send(Move(**(await self._find(timeout, use=False))[0].point._asdict()))

    async def fill(self, text: str, *, shows: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Make the field hold just this text. `shows` is what a field that reformats it should make of it."""
        async with self._failing("fill"):
            found, frame = await self._find(timeout)
            if found.kind not in INPUTS:
                raise Miss(f"found a {found.kind or 'picture'} there, and no field", places=[found.rect])
            if "\t" in text or ("\n" in text and found.kind != "area"):
                raise ActionError("A field cannot hold a Tab or a line break. Fill it, and then press that key.")
            await fields.fill(self._actor, found, frame, fields.Entry([text], shows), timeout)

    async def select(self, option: str, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Pick exactly this option of a list, scrolling as needed."""
        async with self._failing(f'select "{option}" in', option):
            found, frame = await self._find(timeout, kind="list" if self._target.label else None)
            await choices.select(self._actor, found, frame, option, timeout)

    async def check(self, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Tick it. A box that is ticked already is not clicked."""
        async with self._failing("check"):
            await choices.set_checked(self._actor, (await self._find(timeout))[0], True, timeout)

    async def uncheck(self, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        async with self._failing("uncheck"):
            await choices.set_checked(self._actor, (await self._find(timeout))[0], False, timeout)

    async def is_checked(self, *, timeout: float = DEFAULT_TIMEOUT) -> bool:
        async with self._failing("read"):
            return await choices.is_checked(self._actor, (await self._find(timeout, use=False))[0], timeout)

    async def value(self, *, timeout: float = DEFAULT_TIMEOUT) -> str:
        """Return what the field holds. One that is cut off or cannot be read for certain is an error."""
        async with self._failing("read"):
            await waiting.uncover(self._actor.controller)
            return (await waiting.until(self._actor, self.read_value, timeout))[0]

    def read_value(self, frame: Frame) -> str:
        target = replace(self._target, label=self._target.label or self._target.text, text="", kind="")
        return values.read(target, self._actor.controller.screen.read(frame))

    async def _find(self, timeout: float, *, use: bool = True, kind: str | None = None) -> tuple[Found, Frame]:
        if not (target := self._itself()):
            raise ActionError('A window is a scope. Name a thing in it, as in `.button("OK")`.')
        return await find(self._actor, replace(target, kind=kind or target.kind), timeout, use=use)

    def _failing(self, verb: str, *more: str) -> contextlib.AbstractAsyncContextManager[None]:
        return failing(self._actor, f"{verb} {self}", *self._target.naming, self._target.within, *more)


@dataclass(frozen=True)
class AsyncTable:
    _actor: Actor
    _target: Target

    async def rows(self, columns: Sequence[str] = (), *, timeout: float = DEFAULT_TIMEOUT) -> list[dict[str, str]]:
        """Scroll through it, and return each row from heading to cell. One that is cut off or unsure is an error."""
        async with failing(self._actor, "read the table", self._target.text, *columns):
            sheet = await reading.read_table(self._actor, self._target, list(map(matching.literal, columns)), timeout)
        return [dict(zip(sheet.headings, row, strict=True)) for row in sheet.rows]


@contextlib.asynccontextmanager
async def failing(actor: Actor, what: str, *sought: str) -> AsyncIterator[None]:
    """Turn a `Miss` into the error that a program sees. Words that cannot be read are refused first."""
    if any(sought):
        onnx.require("Finding things by their words")
        await asyncio.to_thread(
            actor.controller.screen.require_readable, " ".join(sought), f"What is looked for ({what})"
        )
    try:
        yield
    except Miss as miss:
        said = " ".join(
            filter(None, [f"{what[0].upper()}{what[1:]}: {miss}".removesuffix(".") + ".", in_python(miss.advice)])
        )
        raise LocatorError(actor.controller.secrets.redact(said), await actor.controller.frame(), miss.places) from None


def in_python(advice: str) -> str:
    """Return advice that was worded for a routine in the terms of this API."""
    advice = advice.replace("`expect: {value: ...}`", "`shows=`").replace(ANSWER_IT, "Answer it first.")
    return re.sub(
        r"`(near|row|within|nth):`",
        lambda key: f"`.{key[1].replace('within', 'window')}()`",
        advice.replace("`kind:` ", ""),
    )
