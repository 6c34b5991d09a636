"""Turns what an application says about its controls into the truth about what can be seen.

A probe reports a surface for each window: its `controls`, and either its `box` on the screen, or the id of the X
`window` from whose corner it measures (from further `down`, if given). Besides the keys of the truth, a control may
have `clip` (the pane that it scrolls in), `covers` (what lies over it within its window), `name_box` (where its caption
stands, if apart from it), `hint` (its placeholder) and `popup` (it is in an open menu). Two further kinds are `ignore`,
and `item` for a row or a label.
"""

import re

from benchmarks.screens import boxes
from benchmarks.screens.boxes import Box
from benchmarks.screens.looks import Look
from benchmarks.screens.windows import Window

TOGGLES = ("checkbox", "radio", "switch")
LETTER = 7  # the width of a rather wide letter at 100%


def visible(surfaces: list[dict], stack: list[Window], screen: Box) -> list[dict]:
    """The controls of which something shows, each with those `pieces`."""
    found = {}
    for surface in surfaces:
        for control in surface["controls"]:
            level = _level(control, surface, stack)
            if level is None or min(control["box"][2:]) < 3:
                continue
            if "window" in surface:
                control = _moved(control, stack[level].inside[0], stack[level].inside[1] + surface.get("down", 0))
            covers = [each.box for each in stack[level + 1 :]] + control.get("covers", [])
            room = boxes.common(boxes.common(stack[level].inside, screen), control.get("clip") or screen)
            caption = control.get("name_box")
            if caption and not _whole(caption, boxes.without(boxes.common(caption, screen), covers)):
                control = control | {"name": None}
            if pieces := boxes.without(boxes.common(control["box"], room), covers):
                key = (control["kind"], control.get("name"), *control["box"])
                found.setdefault(key, control | {"pieces": pieces, "level": level})
    return list(found.values())


def describe(surfaces: list[dict], stack: list[Window], look: Look) -> dict:
    screen = [0, 0, *look.size]
    controls, ignore, windows = [], [], []
    seen = visible(surfaces, stack, screen)
    for control in seen:
        if control["kind"] == "item":
            continue
        if (
            control["kind"] == "ignore"
            or _ambiguous(control, look.scale)
            or not _whole(control["box"], control["pieces"])
        ):
            ignore += control["pieces"]
        else:
            controls.append(_entry(control | {"name": _name(control, seen)}))
    for level, window in enumerate(stack):
        covers = [each.box for each in stack[level + 1 :]]
        if not window.popup and (pieces := boxes.without(boxes.common(window.box, screen), covers)):
            title = window.title if _title_shows(window, covers, look.scale) else None
            if sum(map(boxes.area, pieces)) > 0.1 * boxes.area(window.box):
                windows.append({"title": title, "box": boxes.common(window.box, screen), "active": window.active})
            ignore += [piece for box in _frame_buttons(window) for piece in boxes.without(box, covers)]
        if not any(each["level"] == level for each in seen):
            ignore += boxes.without(window.inside, covers)
    return {"width": screen[2], "height": screen[3], "windows": windows, "controls": controls, "ignore": ignore}


def _level(control: dict, surface: dict, stack: list[Window]) -> int | None:
    """Which window of the stack the control is in."""
    if "window" in surface:
        return next((n for n, each in enumerate(stack) if each.id == surface["window"]), None)
    if control.get("popup"):
        holding = [n for n, each in enumerate(stack) if each.popup and boxes.share(control["box"], each.box) > 0.8]
        return max(holding, default=None)
    fits = [max(boxes.iou(surface["box"], each.inside), boxes.iou(surface["box"], each.box)) for each in stack]
    return fits.index(max(fits)) if fits and max(fits) > 0.7 else None


def _moved(control: dict, x: int, y: int) -> dict:
    own = {key: box for key in ("box", "clip", "name_box") if (box := control.get(key))}
    return control | {key: [box[0] + x, box[1] + y, *box[2:]] for key, box in own.items()}


def _whole(box: Box, pieces: list[Box]) -> bool:
    return sum(map(boxes.area, pieces)) >= 0.93 * boxes.area(box)


def _ambiguous(control: dict, scale: float) -> bool:
    """An area of one line looks like a field, and a tall thin icon is a handle or has sideways words."""
    _, _, width, height = control["box"]
    return {"area": height < 48 * scale, "icon": height > 2.5 * width}.get(control["kind"], False)


def _name(control: dict, seen: list[dict]) -> str | None:
    """A placeholder, or a label on another line, is no name if some other label stands right before the control."""
    x, y, _, height = control["box"]
    before = [x - 5 * height, y + height // 2, 5 * height, 1]
    labels = [
        each for each in seen if each["kind"] == "item" and each["level"] == control["level"] and each.get("name")
    ]
    free = not any(boxes.area(boxes.common(before, each["box"])) for each in labels)
    if (label := control.get("name_box")) and not (label[1] < y + height and y < label[1] + label[3]):
        over = -2 <= y - label[1] - label[3] < 2 * label[3] and abs(label[0] - x) < 2 * height
        return control["name"] if free and over else None
    return control.get("name") or (control.get("hint") if free else None)


def _entry(control: dict) -> dict:
    kind, value = control["kind"], control.get("value")
    name = " ".join((control.get("name") or "").split()).rstrip(": ") or None
    entry = {
        "kind": kind,
        "name": None if kind in ("icon", "scrollbar") else name,
        "value": value and re.sub("[\u200e\u200f\u202a-\u202e]", "", value).strip(),
        "checked": control.get("checked") if kind in TOGGLES else None,
        "selected": kind == "tab" and bool(control.get("selected")),
        "enabled": bool(control.get("enabled", True)),
        "box": control["box"],
    }
    return entry | ({"with_caption": True} if control.get("with_caption") else {})


def _title_bar(window: Window) -> Box:
    return [*window.box[:3], window.inside[1] - window.box[1]]


def _title_shows(window: Window, covers: list[Box], scale: float) -> bool:
    """A window that draws its own title bar may show other words than those that it gives the window manager."""
    bar = _title_bar(window)
    fits = len(window.title) * (LETTER + 0.5) * scale < bar[2] - 4 * bar[3]
    return bar[3] > 10 and bar[1] > -3 and fits and boxes.without(bar, covers) == [bar]


def _frame_buttons(window: Window) -> list[Box]:
    x, y, width, height = _title_bar(window)
    return [[x, y, height + 4, height], [x + width - 3 * height - 4, y, 3 * height + 4, height]] if height > 10 else []
