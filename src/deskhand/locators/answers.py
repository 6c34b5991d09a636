"""Wait for the application's answer to an input.

What was expected is proof only if it is news. Words that stood there before the input prove nothing by themselves, so
it then takes a sign that the application has answered and is responsive again.
"""

import asyncio
import contextlib
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable
from functools import partial

from deskhand.core.actions import Move
from deskhand.core.frame import Frame
from deskhand.locators import expectations, trouble, waiting
from deskhand.locators.actor import Actor, Input
from deskhand.locators.targets import Expect
from deskhand.screen import dialogs
from deskhand.screen.parts import BUSY, DOUBT, TOGGLES
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match, onnx

STALE_SECONDS = 2.0
"""After a sign of an answer that proves nothing, how long the application has to say something else."""
LAST_SECONDS = 1.0
"""How long a refusal has to show after a last step that nothing new on the screen confirms."""

_TALLEST_CONTROL = 60
_CLOCK = re.compile(r"\b\d\d?:\d\d\b")

Judge = Callable[[Frame], bool]
"""Raises `Miss` unless all is as expected. Returns whether that is news."""


class _Silence(Miss):
    pass


async def confirm(actor: Actor, expect: Expect, sent: Input | None, patience: float) -> None:
    """Wait until the expectation holds, with no trouble beside it. Raises `Miss`."""
    watched = bool(sent and sent.commits and onnx.available())
    vague = bool(expect.line or expect.gone or expect.change)
    shows = bool(expect.text or expect.line or expect.image)

    def judge(frame: Frame) -> bool:
        miss, news = None, False
        try:
            news = expectations.judge(expect, frame, actor.controller.screen, sent)
        except Miss as latest:
            miss = latest
        if (
            sent
            and watched
            and (found := trouble.find_trouble(actor, sent, frame, proved=shows and news, anywhere=vague))
        ):
            raise trouble.refuse(actor.controller.screen.read(frame), found)
        if miss:
            raise miss
        return news

    if expect != Expect() or watched:
        await until_judged(actor, judge, sent, patience)
    if sent and watched and sent.last and not shows:
        await waiting.throughout(actor, judge, min(LAST_SECONDS, patience), patience)
        before, now = await actor.controller.snapshot(sent.before), await actor.controller.snapshot()
        if box := await asyncio.to_thread(dialogs.new_message_box, before, now):
            actor.warn(f"was the last, and {dialogs.quote(now, box)}. If that belongs there, expect its `text`.")
    if sent:
        sent.closed = sent.closed or shows or sent.last


async def until_judged(actor: Actor, judge: Judge, sent: Input | None, patience: float) -> None:
    """Wait until `judge` is content and, if only by what was there before `sent`, until that has been answered."""
    screen, lapsed = actor.controller.screen, False

    def look(frame: Frame) -> bool:
        """What went away and came back is news too."""
        nonlocal lapsed
        try:
            return judge(frame) or lapsed
        except Miss:
            lapsed = True
            raise

    def answered(frame: Frame) -> bool:
        assert sent
        if not (news := look(frame)) and not shows_an_answer(screen.read(sent.before), screen.read(frame)):
            raise _Silence("")
        return news

    news, _ = await waiting.until(actor, look, patience)
    if news or not sent or not sent.commits or sent.answered or not onnx.available():
        return
    try:
        news, frame = await waiting.until(actor, answered, patience)
        if not news:
            await _until_responsive(actor, sent, frame, look, patience)
            await waiting.throughout(actor, look, min(STALE_SECONDS, patience), patience)
    except _Silence:
        actor.warn(
            f"passed on words that were there before it, and the application gave no sign of an answer in "
            f"{patience:g} s. Expect something that is new each time, such as a line with one of the values in it."
        )
    sent.answered = True


@contextlib.asynccontextmanager
async def glimpsing(actor: Actor, expect: Expect, sent: Input) -> AsyncIterator[list[object]]:
    """Watch while somebody else acts. The list gains True once what is expected newly shows, if only for a moment."""
    controller, seen = actor.controller, list[object]()

    def shows(frame: Frame) -> bool:
        with contextlib.suppress(Miss):
            return bool(expectations.places_of(expect, frame, controller.screen))
        return False

    async def watch() -> None:
        last, stood = sent.before, await asyncio.to_thread(shows, sent.before)
        while not seen:
            await asyncio.sleep(0.05)
            if (frame := await controller.frame()) is not last and (
                now := await asyncio.to_thread(shows, last := frame)
            ) != stood:
                stood = now
                if now:
                    found = await asyncio.to_thread(trouble.find_trouble, actor, sent, frame, proved=True)
                    seen.append(trouble.refuse(controller.screen.read(frame), found) if found else True)

    watching = asyncio.create_task(watch())
    try:
        yield seen
    finally:
        watching.cancel()
        await asyncio.gather(watching, return_exceptions=True)


async def until_answered(actor: Actor, patience: float) -> None:
    """Give the application that long to show anything of the last input, if nothing has confirmed it yet."""
    if (sent := actor.last) and sent.commits and not sent.closed:
        with contextlib.suppress(_Silence):
            await waiting.until(actor, partial(_require_answer, actor, sent), patience)


async def require_enabled(actor: Actor, sent: Input, patience: float) -> None:
    """Raise `Miss` if a button that may be greyed out neither changes its look under a click nor gets an answer."""
    button = sent.found and sent.found.control
    if not button or not sent.commits or button.greyed < DOUBT:
        return

    def alive(frame: Frame) -> None:
        if match.identical(frame, sent.before.pixels[button.rect.slices], button.rect):
            _require_answer(actor, sent, frame)

    try:
        await waiting.until(actor, alive, patience)
    except _Silence:
        raise Miss("clicked it, but it looks greyed out, and nothing happened", places=[button.rect]) from None


def _require_answer(actor: Actor, sent: Input, frame: Frame) -> None:
    screen, own = actor.controller.screen, sent.found and (sent.found.control or sent.found).rect.grow(8)
    elsewhere = [rect for rect in expectations.effects(sent.before, frame) if not (own and own.holds(rect))]
    pictured = any(min(rect.width, rect.height) > _TALLEST_CONTROL for rect in elsewhere)
    if not pictured and not (onnx.available() and shows_an_answer(screen.read(sent.before), screen.read(frame))):
        raise _Silence("")


def shows_an_answer(before: Snapshot, now: Snapshot) -> bool:
    """Return whether the application has answered.

    A pressed look, a focus ring or a clock is no answer, and neither is "Saving...".
    """

    def state(snapshot: Snapshot) -> Counter[object]:
        texts = Counter[object](text.text for text in snapshot.texts if not _CLOCK.search(text.text))
        return texts + Counter(each.checked for each in snapshot.controls if each.kind in TOGGLES)

    new = state(now) - state(before)
    busy = any(isinstance(text, str) and text.endswith("...") and BUSY.match(text) for text in new)
    return state(now) != state(before) and not busy


async def _until_responsive(actor: Actor, sent: Input, answer: Frame, look: Judge, patience: float) -> None:
    """Take the pointer off the button. An application that is alive lets go of its pressed or hovered look."""
    if not sent.found or not sent.found.control:
        return
    place = sent.found.control.rect.intersect(answer.size.rect)

    def alive(frame: Frame) -> None:
        news = look(frame)
        as_before, as_pressed = (
            match.identical(frame, each.pixels[place.slices], place) for each in (sent.before, answer)
        )
        if not news and as_pressed and not as_before:
            raise _Silence("")

    await actor.send(Move(x=max(0, place.x - 6), y=max(0, place.y - 6)), "to prepare", settle=False)
    await waiting.until(actor, alive, patience)
