"""Which window holds what, which is in front, what a dialog dims, and the groups within a window."""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.geometry import Rect, bounds
from deskhand.screen.parts import Group, Line, Window
from deskhand.vision.detector import Box, Detections
from deskhand.vision.panes import WINDOWS, Pane

_CLEAR = 0.55
"""A window with no title, such as a web page's dialog, needs an outline as clear as this."""
_SURE_TITLE = 0.7


def outlines(found: Detections, screen: Rect) -> list[Pane]:
    """Return the windows from the front, each as what it holds shows it to be.

    One that fills the screen may show nothing of itself but its title.
    """
    panes: list[Pane] = []
    for pane in (each for each in _distinct(found) if not _is_panel(each, found)):
        own = [
            box for box in found.controls if pane.rect.contains(box.rect.centre) and window_of(box.rect, panes) is None
        ]
        rows = [box for box in own if box.name == "menuitem" and box.rect.width > 0.6 * pane.rect.width]
        if any(_heads(box, pane.rect) and box.chance("title") > 0.3 for box in found.texts):
            panes.append(pane._replace(kind="window"))
        elif 2 * sum(box.rect.height for box in rows) > pane.rect.height:
            panes.append(pane._replace(kind="popup"))
        elif pane.clarity > _CLEAR or any(_heads(box, pane.rect) and box.chance("title") > 0.1 for box in found.texts):
            panes.append(pane)
    titles = [box.rect for box in found.texts if box.name == "title" and box.rect.y < 2 * box.rect.height]
    return panes + [Pane("window", screen)] * any(window_of(title, panes) is None for title in titles)


def _distinct(found: Detections) -> list[Pane]:
    """Return the outlines of windows, each once.

    Of two that are much the same and have one title, the clearer is the window. One that begins within a titled window
    and has both its sides is a part of it.
    """
    titles = [box for box in found.texts if box.chance("title") > 0.3]
    panes = [pane for pane in found.panes if pane.kind in WINDOWS]
    heads = {pane: [box.rect for box in titles if _heads(box, pane.rect)] for pane in panes}

    def doubles(pane: Pane, other: Pane) -> bool:
        alike = heads[pane] == heads[other] != [] and pane.rect.is_about(other.rect, 0.7)
        return alike and other.clarity > pane.clarity

    def is_part(pane: Pane, other: Pane) -> bool:
        sides = max(abs(pane.rect.x - other.rect.x), abs(pane.rect.right - other.rect.right))
        inside = sides <= 12 and other.rect.y + 12 < pane.rect.y < other.rect.bottom - 12
        return inside and bool(heads[other]) and pane.kind == "window"

    return [
        pane._replace(rect=bounds([pane.rect, *(other.rect for other in panes if is_part(other, pane))]))
        for pane in panes
        if not any(doubles(pane, other) or is_part(pane, other) for other in panes)
    ]


def _is_panel(pane: Pane, found: Detections) -> bool:
    """Return whether a faint outline with a doubtful title lies in a window that shows no sign of a dialog.

    A dialog would have turned that window's title pale, or have dimmed what it holds.
    """
    sure = [box for box in found.texts if box.chance("title") > _SURE_TITLE]
    if pane.kind != "window" or pane.clarity > _CLEAR or any(_heads(box, pane.rect) for box in sure):
        return False
    hosts = [each.rect for each in found.panes if each.clarity > _CLEAR and each.rect.intersect(pane.rect).area]
    active = any(_heads(box, host) and box.chance("disabled") < 0.2 for box in sure for host in hosts)
    return active and not any(box.chance("dimmed") > 0.5 for box in found.texts)


def _heads(text: Box, window: Rect) -> bool:
    return window.contains(text.rect.centre) and text.rect.y - window.y < 2.5 * text.rect.height


def window_of(rect: Rect, panes: Sequence[Pane]) -> int | None:
    return next((number for number, pane in enumerate(panes) if pane.rect.contains(rect.centre)), None)


def dimmed(boxes: Sequence[Box], panes: Sequence[Pane]) -> set[Rect]:
    """Return the places of the things that lie under a dialog's veil.

    One pale word proves nothing, so the things of a window vote. A browser's own bars stay clear, and vote against.
    """
    owners, veiled = [window_of(box.rect, panes) for box in boxes], set()
    for number in set(owners):
        own = [box for box, owner in zip(boxes, owners, strict=True) if owner == number]
        over = [
            p
            for p in panes[:number]
            if p.kind == "window" and (number is None or p.rect.intersect(panes[number].rect).area)
        ]
        if over and sum(box.chance("dimmed") for box in own) > 0.4 * len(own):
            veiled |= {box.rect for box in own if box.chance("dimmed") > 0.05}
    return veiled


def windows(panes: Sequence[Pane], lines: Sequence[Line]) -> list[Window]:
    found = []
    for number, pane in enumerate(panes):
        own = [line for line in lines if line.window == number]
        top = [line for line in own if _heads(line.box, pane.rect) and line.box.chance("title") > 0.1]
        heading = max(top, key=lambda line: (min(0.9, line.box.chance("title")), -line.rect.y), default=None)
        level = [line for line in top if heading and line.rect.is_level_with(heading.rect) and line.role == "title"]
        heading = max(level, key=lambda line: line.rect.width, default=heading)  # and not the window's icon
        covered = tuple(
            part
            for other in panes[:number]
            if other.kind == "window" and (part := other.rect.intersect(pane.rect).grow(-4)).area
        )
        popup = pane.kind == "popup"
        found.append(
            Window(pane.rect, None if popup else heading, popup, False, covered, any(line.dimmed for line in own))
        )
    active = min((window for window in found if not window.popup), key=_backwards, default=None)
    return [replace(window, active=window is active) for window in found]


def _backwards(window: Window) -> tuple[bool, bool, float]:
    """Return a window's key for sorting. Of windows that lie side by side, the active one has the stronger title."""
    return bool(window.covered), not window.heading, window.heading.box.chance("disabled") if window.heading else 0


def groups(frames: Sequence[Rect], lines: Sequence[Line], windows: Sequence[Window], screen: Rect) -> list[Group]:
    """Return each frame that has words on its top edge, and each heading with all that is under it until the next."""
    found = []
    for frame in frames:
        on_top = [
            line
            for line in lines
            if frame.x - 8 <= line.rect.x < frame.right and abs(line.rect.centre.y - frame.y) < 2 * line.rect.height
        ]
        legend = max(on_top, key=lambda line: line.box.chance("legend"), default=None)
        if legend and legend.box.chance("legend") > 0.05:
            # Two faint frames, one over the other, are taken for one.
            later = [each.rect for each in lines if each.role == "legend" and each.rect.y > legend.rect.bottom]
            bottom = min([frame.bottom, *(rect.y for rect in later if abs(rect.x - legend.rect.x) < 3)])
            found.append(Group(frame._replace(height=bottom - frame.y).union(legend.rect), legend))
    legends = [line for line in lines if line.role == "legend"]
    for legend in (line for line in legends if all(group.legend is not line for group in found)):
        own, limit = legend.rect, screen if legend.window is None else windows[legend.window].rect
        peers = [line.rect for line in legends if line.window == legend.window and line is not legend]
        right = min(
            [limit.right, *(peer.x - own.height for peer in peers if peer.is_level_with(own) and peer.x > own.x)]
        )
        below = [peer.y for peer in peers if peer.y > own.bottom and own.x - own.height <= peer.x < right]
        found.append(Group(Rect.between(own.x - own.height, own.y, right, min([limit.bottom, *below])), legend))
    return found
