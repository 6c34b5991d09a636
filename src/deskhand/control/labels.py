"""Read what a click would land on, so that the policy can tell Delete from Details."""

from deskhand.core.geometry import Point
from deskhand.screen.parts import TOGGLES, WORDED, Line, words_of
from deskhand.screen.snapshot import Snapshot

_PADDING = (48, 16)
"""A button that the detector has missed reaches about this far beyond its text."""


def label_at(snapshot: Snapshot, point: Point) -> str | None:
    """Return the name of the control at a point, or else the nearest words. None where there are none."""
    if (control := snapshot.control_at(point, (*WORDED, *TOGGLES))) and control.caption:
        return control.caption.text

    def distance(line: Line) -> float:
        across = max(line.rect.x - point.x, point.x - line.rect.right, 0)
        down = max(line.rect.y - point.y, point.y - line.rect.bottom, 0)
        return max(across / _PADDING[0], down / _PADDING[1])

    text = words_of(sorted((line for line in snapshot.lines if distance(line) <= 1), key=distance)[:1])
    return text.text if text else None
