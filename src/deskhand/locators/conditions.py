"""Decide by the screen which way to go. What cannot be told is never a no."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators import answers, expectations, locate, trouble, waiting
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Expect, Target
from deskhand.screen import dialogs
from deskhand.screen.queries import Doubt, Miss, Trouble, passes
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx


@dataclass(frozen=True)
class Sign:
    """What is to be seen. `expect.checked` is about the target."""

    expect: Expect
    target: Target | None = None

    def places(self, frame: Frame, screen: ScreenReader) -> list[Rect]:
        """Return where it shows. Raises `Miss` if it does not, and `Doubt` if that cannot be told. Blocks."""
        places = expectations.places_of(self.expect, frame, screen)
        if not self.target:
            return places
        try:
            found = locate.locate(self.target, frame, screen)
        except Miss as miss:
            if miss.absent and self.expect.checked is None:
                raise
            raise Doubt(str(miss), miss.advice, places=miss.places) from None
        if self.expect.checked is not None:
            expectations.require_tick(self.expect.checked, screen.read(frame), found)
        return [*places, found.rect]

    def shows(self, frame: Frame, screen: ScreenReader) -> bool:
        """Return whether it is surely there."""
        return passes(self.places, frame, screen)


async def is_shown(actor: Actor, sign: Sign, seconds: float) -> bool:
    """Wait that long for it. Raises `Doubt`."""
    try:
        places, frame = await waiting.until(actor, lambda now: sign.places(now, actor.controller.screen), seconds)
    except Doubt:
        raise
    except Miss:
        return False
    await asyncio.to_thread(_accept, actor, frame, places)
    return True


async def first_shown(actor: Actor, signs: Sequence[Sign], patience: float) -> int:
    """Wait until one of them shows, and return which. One that is new since the last input wins over one that stood."""
    screen, sent, chosen = actor.controller.screen, actor.last, 0

    def judge(frame: Frame) -> bool:
        nonlocal chosen
        shown, misses = dict[int, list[Rect]](), list[Miss]()
        for number, sign in enumerate(signs):
            try:
                shown[number] = sign.places(frame, screen)
            except Miss as miss:
                misses.append(miss)
        changed = expectations.effects(sent.before, frame) if sent else []
        news = [
            number
            for number, places in shown.items()
            if not sent
            or any(rect.intersect(place).area for rect in changed for place in places)
            or not signs[number].shows(sent.before, screen)
        ]
        chosen = next(iter(news or shown), 0)
        if news:
            _accept(actor, frame, shown[chosen])
            return True
        require_no_trouble(actor, frame)
        if doubt := next((miss for miss in misses if isinstance(miss, Doubt)), None):
            raise doubt
        if len(shown) > 1 and sent and sent.commits:
            raise Doubt("sees several of its cases, and all were there before the last input")
        if not shown:
            raise Miss(f"saw none of its cases in {patience:g} s: it {'; it '.join(map(str, misses))}")
        return False

    await answers.until_judged(actor, judge, sent, patience)
    return chosen


def require_no_trouble(actor: Actor, frame: Frame, *, proved: bool = False) -> None:
    """Raise `Trouble` if the last input has brought up any. Blocks."""
    sent = actor.last
    if sent and sent.commits and onnx.available() and (text := trouble.find_trouble(actor, sent, frame, proved=proved)):
        refusal = trouble.refuse(actor.controller.screen.read(frame), text)
        raise Trouble(f"sees that the step before it {refusal}", "If that belongs there, make it a case.")


def _accept(actor: Actor, frame: Frame, places: Sequence[Rect]) -> None:
    """Take what shows there as the answer to the last input. The rest of its line or its message box is no trouble."""
    if not (sent := actor.last) or not onnx.available():
        return
    snapshot = actor.controller.screen.read(frame)
    windows = [each for place in places if (each := snapshot.window_at(place.centre))]
    around = [*places, *(each.rect for each in windows if dialogs.is_message_box(snapshot, each))]
    said = [text.text for text in snapshot.texts if any(rect.intersect(text.rect).area for rect in around)]
    actor.last = replace(sent, foreseen=[*sent.foreseen, *said], closed=sent.closed or bool(places))
    require_no_trouble(actor, frame, proved=True)
