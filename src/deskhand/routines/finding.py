"""Get hold of a target on a live desktop: look, scroll if the step says how, wait, and make sure that it stayed put."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deskhand.control import commands
from deskhand.control.controller import Controller
from deskhand.core.actions import Action
from deskhand.core.frame import Frame
from deskhand.routines import locate, waiting
from deskhand.routines.steps import Step, Target
from deskhand.routines.template import Values
from deskhand.screen.queries import NO_MATCH, Found, Miss

MOST_SCROLLS = 200
_SCROLL_SECONDS = 2.0
"""A list that has not moved by then is at its end."""
_MOST_TRIES = 20

Look = Callable[[Frame], Found]


@dataclass(frozen=True)
class Finder:
    controller: Controller
    values: Values
    strict: bool
    patience: float
    send: Callable[[Action], Awaitable[bool]]
    """Sends a scroll, and says whether the screen changed."""

    async def find(self, target: Target | None, scroll: Step | None = None) -> tuple[Found | None, Frame]:
        """Where it is, and the frame that shows it. Raises `Miss`."""
        if not target:
            return None, await self.controller.frame()
        await waiting.uncover(self.controller)
        target = target.filled(self.values)
        look = functools.partial(locate.locate, target, screen=self.controller.screen, strict=self.strict)
        for attempt in range(_MOST_TRIES):
            found, frame = await self._search(look, target, scroll)
            if not await waiting.has_moved(self.controller, frame, [found.rect, *found.evidence], wary=attempt < 2):
                return found, frame
        raise Miss("found it, but it would not keep still")

    async def _search(self, look: Look, target: Target, scroll: Step | None) -> tuple[Found, Frame]:
        try:
            if self.strict or scroll:
                with contextlib.suppress(Miss):
                    return await waiting.until(self.controller, look, 0)
            if self.strict:  # the pointer may be resting on it, which shades it
                await waiting.uncover(self.controller, always=True)
            if scroll and (seen := await self._scroll_to(look, scroll)):
                return seen
            return await waiting.until(self.controller, look, self.patience)
        except Miss as miss:
            if str(miss) != NO_MATCH:
                raise
            frame = await self.controller.frame()
            snapshot = await asyncio.to_thread(self.controller.screen.read, frame) if target.needs_ocr else None
            tried = f"{', after scrolling both ways' if scroll else ''}{locate.what_was_tried(target, snapshot)}"
            raise Miss(f"{miss} in {self.patience:g} s{tried}", absent=True) from None

    async def _scroll_to(self, look: Look, scroll: Step) -> tuple[Found, Frame] | None:
        """The way that the recording went, to the end, and then the other way."""
        try:
            over, frame = await self.find(scroll.target)
        except Miss as miss:
            raise Miss(f"needs to scroll over {scroll.target}, and {miss}", miss.advice) from None
        method = scroll.method(self.values, over.point if over else None)
        assert isinstance(method, commands.Scroll)
        if method.x is None:
            method = method.model_copy(update=(self.controller.aim or [frame.size.rect.centre])[-1]._asdict())
        for amount in (method.amount, -method.amount):
            for _ in range(MOST_SCROLLS):
                try:
                    return await waiting.until(self.controller, look, 0)
                except Miss as miss:
                    if not miss.absent:
                        return None
                frame = await self.controller.frame()
                moved = await self.send(method.model_copy(update={"amount": amount}).action())
                if not moved and not await waiting.stirs(self.controller, frame, _SCROLL_SECONDS):
                    break
        return None
