"""The verbs that choose: tick a box, pick from a list, take an item of a menu. Each proves its effect."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Sequence

from deskhand.core.actions import Button, Click, Direction, Press, Scroll
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.locators import expectations, holding, inputs, waiting
from deskhand.locators.actor import Actor, Input, SetField
from deskhand.locators.finding import MOST_SCROLLS, find
from deskhand.locators.targets import Target
from deskhand.screen import dialogs, matching, queries, values
from deskhand.screen.parts import WORDED
from deskhand.screen.queries import Found, Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.changes import changes
from deskhand.vision.ocr import Text

_RING_SECONDS = 1.0
"""For a list to show its choice, before the focus is taken off it."""
_END_SECONDS = 0.3
"""A list that has settled, and has not moved by then, is at its end."""


async def set_checked(actor: Actor, found: Found, wanted: bool, patience: float) -> bool:
    """Return whether a click was needed."""
    if await is_checked(actor, found, patience) == wanted:
        return False
    if found.kind == "radio" and not wanted:
        raise Miss("cannot empty a radio button", "Check another one of its group.")
    before = await actor.controller.frame()
    await inputs.click(actor, found)
    await _state(actor, found, patience, wanted, before)
    return True


async def is_checked(actor: Actor, found: Found, patience: float) -> bool:
    """Return whether a box is ticked.

    A click on a box whose state is not known could as well clear it as tick it, so that is a `Miss`.
    """
    return await _state(actor, found, patience, before=actor.before_fields)


async def _state(
    actor: Actor, found: Found, patience: float, wanted: bool | None = None, before: Frame | None = None
) -> bool:
    def look(frame: Frame) -> bool:
        now = actor.controller.screen.read(frame)
        named = any(line.rect.is_about(place) for line in now.lines for place in found.evidence)
        if before and before.size == frame.size and named and expectations.is_ticked(now, found) is None:
            # A focus ring can hide what it is, so its inside is read in the screen as that stood before.
            pixels, inside = before.pixels.copy(), found.rect.grow(-(found.rect.height // 7))
            pixels[inside.slices] = frame.pixels[inside.slices]
            now = actor.controller.screen.read(Frame(pixels))
        return expectations.require_tick(wanted, now, found)

    with contextlib.suppress(Miss):
        return (await waiting.until(actor, look, min(_END_SECONDS, patience)))[0]
    await waiting.uncover(actor.controller, always=True)  # under the pointer, some boxes look like buttons
    return (await waiting.until(actor, look, patience))[0]


async def select(actor: Actor, found: Found, before: Frame, option: str, patience: float) -> None:
    """Pick exactly this option with the pointer. Keys would search, and stop at another that begins the same."""
    controller, place = actor.controller, found.rect
    snapshot = await controller.snapshot(before)
    if found.kind == "table":
        await _select_row(actor, snapshot, place, option, patience)
        return
    field = snapshot.field_at(place)
    record = SetField(field.name, place, option, option, focused=False)
    actor.before_fields, actor.last = actor.before_fields or before, None
    actor.fields = [each for each in actor.fields if not each.rect.contains(place.centre)]
    for each in actor.fields:
        each.focused = False
    if field.crowded or not values.shows_exactly(field, option):
        await actor.send(Click(x=place.right - min(place.height, place.width) // 2, y=place.centre.y), "in part")
        dropped, _ = await waiting.until(
            actor, lambda now: opened(snapshot, controller.screen.read(now), place), patience
        )
        try:
            avoid = None if dropped.holds(place.grow(-6)) else place
            chosen = await _scroll_to(
                actor, snapshot, lambda now: _fresh(offered(now, dropped, avoid), snapshot), option
            )
        except Miss:
            await _require_no_dialog(actor, snapshot)
            await actor.send(Press(keys="escape"), "in part")
            raise
        await actor.send(Click(x=chosen.rect.centre.x, y=chosen.rect.centre.y))
        record.value = record.typed = chosen.text

    def shown(frame: Frame) -> None:
        now = controller.screen.read(frame).field_at(place)
        record.reading = now.value if values.shows_part(now, record.value) else None
        if why := holding.complaint(record, now, frame):
            raise Miss(why.replace("field", "list"), places=[place])

    try:
        await waiting.until(actor, shown, min(_RING_SECONDS, patience))
    except Miss:  # a focus ring that touches the letters is read as more of them
        await _require_no_dialog(actor, snapshot)
        await actor.send(Press(keys="tab"))
        await waiting.until(actor, shown, patience)
    actor.fields.append(record)


async def _require_no_dialog(actor: Actor, before: Snapshot) -> None:
    """Raise `Miss` if one has come up. It closes a list, so keys would then go to it, and the wheel to the form."""
    now = await actor.controller.snapshot()
    if await asyncio.to_thread(dialogs.has_come, before, now):
        front = dialogs.front(now)
        raise Miss(f"stopped: {dialogs.quote(now, front) if front else 'a dialog has come up'}")


async def _select_row(actor: Actor, before: Snapshot, place: Rect, option: str, patience: float) -> None:
    chosen = await _scroll_to(actor, before, lambda now: offered(now, place, None), option)
    await actor.send(Click(x=chosen.rect.centre.x, y=chosen.rect.centre.y))

    def lit(frame: Frame) -> None:
        if not match.stands_out(frame, chosen.rect.grow(2), place):
            raise Miss(f'clicked "{option}", and does not see it selected', places=[chosen.rect])

    await waiting.until(actor, lit, patience)


def opened(before: Snapshot, now: Snapshot, origin: Rect) -> Rect:
    """Return the place of the list or the menu that has opened from `origin`. Raises `Miss`."""
    changed = [each.rect for each in changes(before.frame, now.frame) if not origin.grow(8).holds(each.rect)]
    reach = origin.grow(3 * min(origin.height, 40))
    if not (near := [rect for rect in changed if rect.intersect(reach).area]):
        raise Miss("clicked, and saw nothing open", places=[origin])
    region = bounds(near)
    # With no outline to join them, its rows are changes of their own, one under the other.
    while more := [
        rect for rect in changed if not region.holds(rect) and rect.intersect(region.grow(origin.height)).area
    ]:
        region = bounds([region, *more])
    if not any(region.contains(text.rect.centre) and not origin.contains(text.rect.centre) for text in now.texts):
        raise Miss("clicked, and saw nothing open", places=[origin])
    return region


def offered(snapshot: Snapshot, region: Rect, avoid: Rect | None, kind: str = "list") -> list[Text]:
    """Return each line in an open list or menu, whatever the detector has taken it for."""
    lines = [line for line in snapshot.lines if region.grow(1).contains(line.rect.centre)]
    return [text for line in lines if not (avoid and avoid.contains(line.rect.centre)) and (text := line.text_on(kind))]


def _fresh(items: list[Text], before: Snapshot) -> list[Text]:
    """Return the items without the words around the list, which stood there before it opened."""
    old = {(line.text.text, line.text.rect) for line in before.lines if line.text}
    return [text for text in items if (text.text, text.rect) not in old] or items


def _pick(items: Sequence[Text], wanted: str) -> Text | None:
    """Return the one text that says just this. Raises `Miss` if that cannot be told."""
    seen = matching.named(items, matching.literal(wanted), opening=False)
    if len(seen.sure) > 1:
        raise Miss(f'found "{wanted}" {len(seen.sure)} times', places=[text.rect for text in seen.sure])
    return next(iter(seen.sure), None)


async def _scroll_to(actor: Actor, before: Snapshot, in_view: Callable[[Snapshot], list[Text]], option: str) -> Text:
    """Return the option once it is in view, scrolling to the list's end and then to its start. Raises `Miss`."""
    controller, seen = actor.controller, dict[str, None]()
    ways: tuple[Direction, ...] = ("down", "up")
    for way in ways:
        for _ in range(MOST_SCROLLS):
            snapshot = await controller.snapshot(await controller.observe())
            items = await asyncio.to_thread(in_view, snapshot)
            if chosen := _pick(items, option):
                return chosen
            if not items:
                break
            seen |= dict.fromkeys(text.text for text in items)
            await _require_no_dialog(actor, before)
            # One click of the wheel moves up to five rows, and none may be passed over.
            x, y = items[len(items) // 2].rect.centre
            await actor.send(Scroll(x=x, y=y, direction=way, clicks=max(1, len(items) // 7)), "in part")
            if not await _has_scrolled(actor, items, in_view):
                break
    alike = sorted(seen, key=lambda each: -matching.likeness(each, option))[:5]
    nearest = f"; the nearest are {_listed(alike)}" if alike else ""
    raise Miss(f'found no option "{option}"{nearest}', places=[text.rect for text in items])


async def _has_scrolled(actor: Actor, items: Sequence[Text], in_view: Callable[[Snapshot], list[Text]]) -> bool:
    def moved(frame: Frame) -> None:
        now = in_view(actor.controller.screen.read(frame))
        if [text.text for text in now] == [text.text for text in items]:
            raise Miss("")

    with contextlib.suppress(Miss):
        await waiting.until(actor, moved, _END_SECONDS)
        return True
    return False


def menu_path(text: str) -> list[str]:
    """Return the items of "File > Export > PDF"."""
    return [item.strip() for item in re.split(" > " if " > " in text else ">", text)]


async def choose(actor: Actor, path: Sequence[str], owner: Found | None, patience: float, *, within: str = "") -> Input:
    """Take an item of the menu bar's menus, or of the context menu of `owner`. Return the last click."""
    controller, rest = actor.controller, list(path)
    at = (
        owner
        or (await find(actor, Target(text=matching.literal(rest.pop(0)), kind="menuitem", within=within), patience))[0]
    )
    await inputs.leave_field(actor)
    await inputs.check_fields(actor)
    start = before = await controller.snapshot(await controller.frame())
    first = origin = at.control.rect if at.control and not owner else Rect.around(at.point, 8, 8)
    button: Button = "right" if owner else "left"
    point = at.point
    for depth, name in enumerate(rest, 1):
        await actor.send(Click(x=point.x, y=point.y, button=button), "in part")
        try:
            item, frame = await waiting.until(actor, _item_finder(actor, before, origin, name), patience)
        except Miss:
            await _close_menus(actor, start, first, depth)
            raise
        before, origin, point, button = (
            await controller.snapshot(frame),
            item.control.rect if item.control else item.rect,
            item.point,
            "left",
        )
        at = item
    sent = Input(start.frame, at, commits=True)
    await actor.send(Click(x=point.x, y=point.y))
    actor.last = sent

    def closed(frame: Frame) -> None:
        same = [
            text
            for text in controller.screen.read(frame).texts
            if text.rect.intersect(at.rect).area and matching.closeness(text.text, matching.literal(path[-1]))
        ]
        if rest and any(text.kind == "menuitem" for text in same):
            raise Miss(
                f'clicked "{path[-1]}", and the menu is still open', "If it has a submenu, add that item to the path."
            )

    await waiting.until(actor, closed, patience)
    return sent


def _item_finder(actor: Actor, before: Snapshot, origin: Rect, name: str) -> Callable[[Frame], Found]:
    def look(frame: Frame) -> Found:
        now = actor.controller.screen.read(frame)
        items = _fresh(offered(now, opened(before, now, origin), origin, "menuitem"), before)
        if not (item := _pick(items, name)):
            raise Miss(f'found no item "{name}" in the menu, which has {_listed([text.text for text in items][:30])}')
        if (control := now.control_at(item.rect.centre, WORDED)) and control.greyed > queries.SURELY_GREYED:
            raise Miss(f'found the item "{name}", but greyed out', places=[item.rect])
        return Found(item.rect.centre, item.rect, "menuitem", control=control)

    return look


async def _close_menus(actor: Actor, start: Snapshot, origin: Rect, depth: int) -> None:
    """Press Escape, but only while a menu shows, since it goes on to close a dialog."""
    for _ in range(depth):
        now = await actor.controller.snapshot(await actor.controller.observe())
        try:
            await asyncio.to_thread(opened, start, now, origin)
            await _require_no_dialog(actor, start)
        except Miss:
            return
        await actor.send(Press(keys="escape"), "in part")


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)
