"""What the inside of a field shows besides its text: a caret, and the marks of a password."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.screen.parts import INPUTS, Control
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.detector import Box

_INK = 50
_BORDER = 3
"""How far inside the detector's box a field's own outline may lie."""


def field_at(snapshot: Snapshot, place: Rect) -> Control:
    """Return the input that is known to be at this place, also on a frame where the detector does not make it out."""
    inputs = [each for each in snapshot.controls if each.kind in INPUTS]
    same = (each for each in inputs if each.rect.intersect(place).area > 0.4 * each.rect.union(place).area)
    lines = tuple(line for line in snapshot.lines if place.contains(line.rect.centre))
    if found := next(same, None):
        return found if found.kind == "area" else replace(found, lines=tuple(dict.fromkeys([*found.lines, *lines])))
    return Control("field", Box(place, "field"), lines)


def has_caret(frame: Frame, field: Control) -> bool:
    """Return whether a bar that is taller than the field's text stands in it: a caret, or a selection."""
    box = field.rect.intersect(frame.size.rect)
    if field.kind == "area" or min(box.width, box.height) <= 2 * _BORDER:
        return False
    text = bounds([line.rect for line in field.held]) if field.held else None
    solid = cv2.morphologyEx(
        _marks(frame, box),
        cv2.MORPH_OPEN,
        np.ones((max(box.height * 2 // 5, text.height + 2 if text else 0), 1), np.uint8),
        borderValue=0,
    )
    columns = solid[box.height // 2]
    # The arrows of a spin box or a list stand behind a line of their own.
    end = (
        box.width - _BORDER if field.kind == "field" else min(box.width // 2, box.height) + (text.width if text else 0)
    )
    edges = np.flatnonzero(np.diff(columns, prepend=0, append=0)).reshape(-1, 2).tolist()
    return any(left >= _BORDER - 1 and right <= end and (right - left <= 3 or text) for left, right in edges)


def count_marks(frame: Frame, field: Control) -> int | None:
    """Return how many dots or stars a password field shows, or None if they run together or fill it."""
    inside = field.rect.grow(-2).intersect(frame.size.rect)
    blobs = sorted(Rect(*each) for each in cv2.connectedComponentsWithStats(_marks(frame, inside))[2][1:, :4].tolist())
    marks = [each for each in blobs if 0.6 <= each.width / each.height <= 1.7 and 2 < each.height < 0.7 * inside.height]
    if len(marks) < 2:
        return None
    row, pitch = marks[:1], marks[1].x - marks[0].x
    for mark in marks[1:]:
        if abs(mark.x - row[-1].x - pitch) > 2 or abs(mark.height - row[0].height) > 1:
            break
        row.append(mark)
    # A mark that touches the caret is not among them, and neither are those that have scrolled away.
    crowded = any(
        row[0].x - pitch < each.right <= row[0].x or (0 <= each.x - row[-1].right < pitch and each.width > 3)
        for each in blobs
    )
    full = row[-1].right + pitch > inside.width - 2.5 * inside.height
    return None if crowded or full or row[0].x > 2 * inside.height else len(row)


def _marks(frame: Frame, rect: Rect) -> NDArray[np.uint8]:
    grey = cv2.cvtColor(frame.pixels[rect.slices], cv2.COLOR_RGB2GRAY).astype(np.int16)
    return (np.abs(grey - np.median(grey)) > _INK).astype(np.uint8)
