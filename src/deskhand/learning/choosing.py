"""Recognise the inputs that together pick from a list or take an item of a menu. Blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.core import actions
from deskhand.core.geometry import Point, Rect
from deskhand.learning.describe import Aim, Describer
from deskhand.learning.recorded import RecordedInput, Snapshots
from deskhand.learning.wording import Wording
from deskhand.locators import choices
from deskhand.routines.steps import Checked, Menu, Select
from deskhand.screen import matching, values
from deskhand.screen.parts import Control
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ink import between_rules
from deskhand.vision.ocr import Text

_IN_A_LIST = ("up", "down", "home", "end", "pageup", "pagedown")
_NARROWEST = 60
"""Pixels across a menu."""


@dataclass(frozen=True)
class Choice:
    count: int
    """Of the inputs that it stands for."""
    step: Checked | None = None
    """None if it was opened and closed again."""
    aim: Aim | None = None


def from_list(done: Sequence[RecordedInput], snapshots: Snapshots, wording: Wording) -> Choice | None:
    """Return the `select` that these inputs begin with. Its list is opened by a click, or has the focus."""
    first, start = done[0], snapshots.of(done[0].before)
    lists = [each for each in start.inputs if each.kind == "list"]
    if _is_click(first):
        box = next((each for each in lists if each.rect.contains(first.action.points[0])), None)
        if not box or not (opened := _opened(start, snapshots.of(first.after), box.rect)):
            return None
    elif first.key in _IN_A_LIST or isinstance(first.action, actions.Type):
        now = snapshots.of(first.after)
        box = next((each for each in lists if now.field_at(each.rect).value not in (each.value, "", None)), None)
        if not box or _was_typed(first, now.field_at(box.rect)) or _opened(start, now, box.rect):
            return None
        count = next((n for n, each in enumerate(done) if n and each.key not in _IN_A_LIST), len(done))
        return _select(count, box, start, snapshots.of(done[count - 1].after), None, wording)
    else:
        return None
    for count, each in enumerate(done[1:], 2):
        text, before = getattr(each.action, "text", ""), snapshots.of(each.before)
        if _is_click(each) or each.key in ("enter", "tab", "escape", "space") or text.endswith(("\n", "\t")):
            inside = _is_click(each) and opened.contains(each.action.points[0])
            option = _item_at(before, opened, each.action.points[0], "list") if inside else None
            after = snapshots.of(each.after)
            if not option and after.field_at(box.rect).value == box.value and (_is_click(each) or each.key == "escape"):
                return Choice(count) if each.key or not inside else None
            return _select(count, box, start, after, option, wording)
        if each.step or not (text or each.key in _IN_A_LIST or isinstance(each.action, actions.Scroll | actions.Move)):
            break
    return None


def _select(
    count: int, box: Control, start: Snapshot, after: Snapshot, clicked: Text | None, wording: Wording
) -> Choice | None:
    now = after.field_at(box.rect)
    option = clicked or now.content
    # A button with an arrow looks like a list, and does not show what was taken from it.
    if not option or not (
        (now.value and matching.resembles(now.value, option.text)) or values.shows_part(now, option.text)
    ):
        return None
    if not (aim := Describer(start, wording).input(box)):
        return None
    target = replace(aim.target, kind="") if aim.target.label else aim.target
    return Choice(count, Select(target=target, option=wording.choice(option)), aim)


def _was_typed(done: RecordedInput, field: Control) -> bool:
    """Return whether a list shows just what was typed, as one does that can be edited."""
    text = getattr(done.action, "text", "").strip()
    return bool(text) and (
        "{{" in text or "\t" in text or matching.skeleton(field.value or "") == matching.skeleton(text)
    )


def from_menu(done: Sequence[RecordedInput], snapshots: Snapshots, wording: Wording) -> Choice | None:
    """Return the `menu` that these inputs begin with: a click on the menu bar, or a right click, and those on items."""
    first, start = done[0], snapshots.of(done[0].before)
    if not isinstance(first.action, actions.Click) or not first.action.points or first.action.hold or first.step:
        return None
    point, describer, context = first.action.points[0], Describer(start, wording), first.action.button == "right"
    bar = None if context else _bar_item(start, point)
    origin = bar.rect.grow(4) if bar else Rect.around(point, 8, 8)
    if not (context or bar) or not (menu := _opened(start, snapshots.of(first.after), origin)):
        return None
    if not start.control_at(point, ("menuitem",)) and not _is_menu(snapshots.of(first.after), menu):
        return None
    path: list[Text] = []
    for count, each in enumerate(done[1:], 2):
        before, after = snapshots.of(each.before), snapshots.of(each.after)
        if each.key == "escape":
            if not _opened(start, after, origin):
                return Choice(count)
            continue
        if each.step or not (_is_click(each) or isinstance(each.action, actions.Move)):
            return None
        at = each.action.points[0]
        if bar and (other := _bar_item(start, at)) and other.rect.is_level_with(bar.rect):
            if _is_click(each) and not _opened(start, after, other.rect.grow(4)):
                return Choice(count)
            bar, path, origin = other, [], other.rect.grow(4)
            continue
        if bar and not _opened(start, before, origin):  # a person's pointer has slid along the bar
            return None
        shown = _opened(start, before, origin)
        if not shown or not (item := _item_at(before, shown, at, "menuitem")):
            if _is_click(each):
                return (
                    Choice(count) if not _opened(start, after, origin) and not (shown and shown.contains(at)) else None
                )
            continue
        path = [*_parents(before, item, [parent for parent in path if not _in_one_menu(before, parent, item)]), item]
        if _is_click(each) and not _still_shows(after, item):
            aim = describer.point(point, []) if context else None
            names = [wording.choice(text) for text in [*filter(None, [bar]), *path]]
            return (
                Choice(count, Menu(path=tuple(names), target=aim.target if aim else None), aim) if bar or aim else None
            )
    return None


def _is_click(done: RecordedInput) -> bool:
    action = done.action
    return isinstance(action, actions.Click) and action.button == "left" and bool(action.points) and not done.step


def _opened(before: Snapshot, now: Snapshot, origin: Rect) -> Rect | None:
    try:
        return choices.opened(before, now, origin)
    except Miss:
        return None


def _is_menu(snapshot: Snapshot, place: Rect) -> bool:
    items = [each for each in snapshot.controls if each.kind == "menuitem" and place.contains(each.rect.centre)]
    return len({each.rect.y // 8 for each in items}) > 1 or any(
        w.popup and place.contains(w.rect.centre) for w in snapshot.windows
    )


def _bar_item(snapshot: Snapshot, point: Point) -> Text | None:
    texts = [text for text in snapshot.texts if text.kind in ("menuitem", "text", "button", "tab")]
    owned = [text for text in texts if (owner := snapshot.owner(text)) and owner.rect.contains(point)]
    return next(iter(owned or [text for text in texts if text.rect.grow(6).contains(point)]), None)


def _item_at(snapshot: Snapshot, region: Rect, point: Point, kind: str) -> Text | None:
    """Return the first words of the row at a point, in the menu or the list that the point is in."""
    popup = snapshot.window_at(point)
    own = popup.rect if popup and popup.popup else region
    # A submenu may not be made out as a window, but its side parts it from its parent.
    across = between_rules(snapshot.frame.pixels, Rect(own.x, point.y - 4, own.width, 8))
    part = next((each for each in across if each.x <= point.x < each.right and each.width > _NARROWEST), own)
    own = own._replace(x=part.x, width=part.width)
    row = [
        text
        for text in choices.offered(snapshot, own, None, kind)
        if abs(text.rect.centre.y - point.y) <= max(10, text.rect.height)
    ]
    row = [text for text in row if any(map(str.isalnum, text.text))]
    if control := snapshot.control_at(point, ("menuitem",)):
        row = [text for text in row if control.rect.contains(text.rect.centre)] or row
    nearest = min((abs(text.rect.centre.y - point.y) for text in row), default=0)
    return min((t for t in row if abs(t.rect.centre.y - point.y) <= nearest + 3), key=lambda t: t.rect.x, default=None)


def _in_one_menu(snapshot: Snapshot, one: Text, other: Text) -> bool:
    return abs(one.rect.x - other.rect.x) < 2 * one.rect.height or not _still_shows(snapshot, one)


def _parents(snapshot: Snapshot, item: Text, known: list[Text]) -> list[Text]:
    """Return the items that lead to this one. A submenu that opened under the pointer leaves no input to tell of it."""
    own = snapshot.window_at(item.rect.centre)
    if not own or not own.popup:
        return known
    beside = [
        each for each in snapshot.windows if each.popup and each is not own and abs(each.rect.right - own.rect.x) < 12
    ]
    if not beside or any(beside[0].rect.contains(each.rect.centre) for each in known):
        return known
    items = [
        each for each in snapshot.controls if each.kind == "menuitem" and beside[0].rect.contains(each.rect.centre)
    ]
    parent = min(items, key=lambda each: (not each.selected, abs(each.rect.y - own.rect.y)), default=None)
    return [*_parents(snapshot, parent.caption, known), parent.caption] if parent and parent.caption else known


def _still_shows(snapshot: Snapshot, item: Text) -> bool:
    there = [line.text for line in snapshot.lines if line.rect.is_about(item.rect) and line.text]
    return any(matching.skeleton(each.text) == matching.skeleton(item.text) for each in there)
