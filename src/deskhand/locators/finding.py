"""Get hold of a target on a live desktop.

It is ready when there is exactly one match, which is enabled, still, uncovered, and in the window that takes input.
"""

import asyncio
from dataclasses import dataclass
from time import monotonic

from deskhand.core.actions import Click, Direction, Press, Scroll
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.locators import focus, locate, tooltips, trouble, waiting, wheel
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Target
from deskhand.screen import dialogs, matching, report
from deskhand.screen.parts import TOGGLES, Window
from deskhand.screen.queries import NO_MATCH, SURELY_GREYED, Found, Miss, Trouble
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import onnx
from deskhand.vision.changes import changes

MOST_SCROLLS = 200
_SCROLL_SECONDS = 2.0
"""A list that has not moved by then is at its end."""
_MOST_TRIES = 20
_OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
ANSWER_IT = "Answer it in a step of its own, with `optional: true` if it comes only sometimes."


@dataclass(frozen=True)
class Scrolling:
    """How to bring a target into view."""

    action: Scroll
    over: Target | None = None


class _Behind(Trouble):
    """The target's window must come to the front first. Looking again would not bring it there."""

    def __init__(self, window: Window, grip: Point) -> None:
        super().__init__("")
        self.window, self.grip = window, grip


class _UnderList(Trouble):
    """A list of suggestions has come late, and is in the way of the next field."""


async def find(
    actor: Actor,
    target: Target,
    patience: float,
    *,
    scroll: Scrolling | None = None,
    strict: bool = False,
    use: bool = True,
) -> tuple[Found, Frame]:
    """Return where it is, and the frame that shows it. Without `use`, it need only be seen. Raises `Miss`."""
    search = _Search(actor, target, patience, scroll, strict, use)
    await waiting.uncover(actor.controller)
    for attempt in range(_MOST_TRIES):
        try:
            found, frame = await search.once()
        except _Behind as behind:
            await search.bring_forward(behind)
            continue
        except _UnderList:
            actor.unlisted = None
            await actor.send(Press(keys="escape"), "to prepare")
            continue
        if found.by == "tooltip":
            return found, frame
        if not await waiting.has_moved(actor.controller, frame, [found.rect, *found.evidence], dialogs=attempt < 2):
            return found, frame
    raise Miss("found it, but it would not keep still")


class _Search:
    def __init__(
        self, actor: Actor, target: Target, patience: float, scroll: Scrolling | None, strict: bool, use: bool
    ) -> None:
        self._actor, self._target, self._patience, self._scroll = actor, target, patience, scroll
        self._controller, self._strict, self._use = actor.controller, strict, use
        self._raised, self._responded = False, False

    async def once(self) -> tuple[Found, Frame]:
        shy = self._strict or self._target.kind in TOGGLES
        try:
            if self._target.tooltip and (seen := await self._by_tooltip()):
                return seen
            if shy or self._scroll:
                with waiting.unless_fatal():
                    return await waiting.until(self._actor, self._look, 0)
            if shy:  # the pointer may be resting on it, which shades it
                await waiting.uncover(self._controller, always=True)
            if self._scroll and (seen := await self._scroll_to(self._scroll)):
                return seen
            return await waiting.until(self._actor, self._look, self._patience)
        except Trouble:
            raise
        except Miss as miss:
            if not self._target.needs_ocr and str(miss) != NO_MATCH:
                raise
            snapshot = await self._controller.snapshot() if self._target.needs_ocr else None
            raise await asyncio.to_thread(self._explained, miss, snapshot) from None

    async def _by_tooltip(self) -> tuple[Found, Frame] | None:
        """Look for its very picture first, which takes no time. Search again whenever the screen has changed."""
        end = monotonic() + self._patience
        while True:
            with waiting.unless_fatal():
                return await waiting.until(self._actor, self._look, 0)
            before = await self._controller.frame()
            if not self._strict and (found := await tooltips.search(self._actor, self._target)):
                await asyncio.to_thread(self._require_in_front, await self._controller.snapshot(before), found.point)
                return found, before
            if not await waiting.screen_changes(self._controller, before, end - monotonic()) or monotonic() > end:
                raise Miss(NO_MATCH, absent=True)

    async def bring_forward(self, behind: _Behind) -> None:
        """Click the window's title. A window that a dialog blocks stays as it is."""
        before, self._raised = await self._controller.frame(), True
        await self._actor.send(Click(x=behind.grip.x, y=behind.grip.y), "to prepare")
        title = behind.window.heading.rect if behind.window.heading else behind.window.rect
        self._responded = bool(changes(before.crop(title), (await self._controller.frame()).crop(title)))

    def _look(self, frame: Frame) -> Found:
        screen, last = self._controller.screen, self._actor.last
        if not onnx.available():
            return locate.locate(self._target, frame, screen, strict=self._strict)
        snapshot = screen.read(frame)
        if last and last.commits and (text := trouble.find_trouble(self._actor, last, frame, proved=last.answered)):
            refusal = trouble.refuse(snapshot, text)
            raise Trouble(f"was not sent: the step before it {refusal}", places=refusal.places)
        if self._use and self._target.within:
            for window in dialogs.titled(snapshot, self._target.within)[:1]:
                self._require_in_front(snapshot, window.heading.rect.centre if window.heading else window.rect.centre)
        if self._use and self._target.label and focus.late_list(self._actor, snapshot):
            raise _UnderList("")
        found = locate.locate(self._target, frame, screen, strict=self._strict)
        if self._use:
            self._require_in_front(snapshot, found.point)
            control = found.control or snapshot.control_at(found.point)
            if found.kind == "area" and found.control and not snapshot.control_at(found.point, ("area",)):
                raise Miss(f"found it at {found.point}, but under another window", places=[found.rect])
            if control and found.by != "image" and control.greyed > SURELY_GREYED and control.kind != "tab":
                raise Miss(f"found it at {found.point}, but greyed out", places=[found.rect])
        return found

    def _require_in_front(self, snapshot: Snapshot, point: Point) -> None:
        own, front = snapshot.window_at(point), dialogs.front(snapshot)
        # What shows inside the front window cannot be behind it.
        if not front or front.rect.contains(point) or (own and own.popup):
            return
        dimmed = any(line.dimmed and line.rect.grow(2).contains(point) for line in snapshot.lines) or (
            own and own.dimmed
        )
        # A panel of a page can look like a window, but a dialog has a button.
        covers = own and own.rect.intersect(front.rect).grow(-4).area and dialogs.controls_in(snapshot, front, "button")
        if not dimmed and not dialogs.is_message_box(snapshot, front):
            if not own or not covers or (self._raised and self._responded):
                return
            if not self._raised and (grip := _grip(snapshot, own)):
                raise _Behind(own, grip)
        raise Miss(f"was not sent: {dialogs.quote(snapshot, front)}", ANSWER_IT, places=[front.rect])

    def _explained(self, miss: Miss, snapshot: Snapshot | None) -> Miss:
        """Return the miss with what is in the way, the nearest candidates, and a target that would work."""
        problem, advice, places = str(miss), miss.advice, list(miss.places)
        if problem == NO_MATCH:
            problem += f" in {self._patience:g} s{', after scrolling both ways' * bool(self._scroll)}"
            problem += locate.what_was_tried(self._target, snapshot)
        if snapshot and miss.absent:
            places = locate.nearest(self._target, snapshot)
        front = dialogs.front(snapshot) if snapshot and advice != ANSWER_IT else None
        if snapshot and front and (snapshot.dimmed_texts or dialogs.is_message_box(snapshot, front)):
            problem += f"; {dialogs.quote(snapshot, front)}"
        control = (
            snapshot.control_at(places[0].centre)
            if snapshot and (len(places) > 1 or (places and miss.absent))
            else None
        )
        wanted = self._target.text or self._target.label
        if control and miss.absent and wanted and not matching.resembles(control.name, wanted):
            control = None  # or the advice would lead into an unrelated field
        if snapshot and control and (working := report.target_for(control, snapshot)):
            advice = f"{advice} The one at {control.rect.centre} is {report.written(working)}.".strip()
        return Miss(problem, advice, absent=miss.absent, places=places)

    async def _scroll_to(self, scroll: Scrolling) -> tuple[Found, Frame] | None:
        """Scroll the way that is given, to the end, and then the other way: a list first, and then the page."""
        controller, action = self._controller, scroll.action
        if scroll.over:
            try:
                point = (await find(self._actor, scroll.over, self._patience))[0].point
            except Miss as miss:
                raise Trouble(f"needs to scroll over {scroll.over}, and {miss}", miss.advice) from None
        else:
            point = (action.points or controller.aim or [(await controller.frame()).size.rect.centre])[-1]
        chosen = bool(scroll.over or action.points) or not onnx.available()
        if (chosen or wheel.takes_it(await controller.snapshot(), point)) and (
            seen := await self._wheel(action, point)
        ):
            return seen
        return None if chosen else await self._wheel(action, point, on_page=True)

    async def _wheel(self, action: Scroll, at: Point, *, on_page: bool = False) -> tuple[Found, Frame] | None:
        controller, stuck = self._controller, True
        for way in (action.direction, _OPPOSITE[action.direction]):
            for _ in range(MOST_SCROLLS):
                try:
                    return await waiting.until(self._actor, self._look, 0)
                except Trouble:
                    raise
                except Miss as miss:
                    if not miss.absent:
                        return None
                frame, self._actor.last = await controller.frame(), None  # what comes into view is not an answer
                if on_page:
                    at = wheel.on_page(await controller.snapshot(frame), at, off_lists=stuck)
                turn = action.model_copy(update={"direction": way, **at._asdict()})
                moved = await self._actor.send(turn, "to prepare")
                stuck = not moved and not await waiting.screen_changes(controller, frame, _SCROLL_SECONDS)
                if stuck and (not on_page or at == wheel.on_page(await controller.snapshot(), at, off_lists=True)):
                    break
        return None


def _grip(snapshot: Snapshot, window: Window) -> Point | None:
    """Return a point of the window's title bar that shows, and that is on no button."""
    if not window.heading:
        return None
    title = window.heading.rect
    return title.centre if not snapshot.control_at(title.centre) else None
