"""Where two frames differ, and whether that is more than a caret or a hover.

Pixels are compared because servers resend areas that have not changed.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect

NOISE = 4
FAINT = 48
"""Hover and press effects shade a control by less than this; new text and ticks differ by more."""
MOST_CHANGES = 200
_JOIN = np.ones((5, 9), np.uint8)  # letters of a word, and words of a line, are one change


@dataclass(frozen=True)
class Change:
    rect: Rect
    strength: int = 255
    """The largest difference in any colour channel."""

    @property
    def is_caret(self) -> bool:
        """An upright bar, or the underscore of a text console."""
        _, _, width, height = self.rect
        return (width <= 3 and 8 <= height <= 80) or (2 <= height <= 3 and 8 <= width <= 10)

    @property
    def is_faint(self) -> bool:
        return self.strength < FAINT


def changes(before: Frame, after: Frame) -> list[Change]:
    if before is after:
        return []
    if before.size != after.size:
        return [Change(after.size.rect)]
    height = after.size.height
    difference = cv2.absdiff(before.pixels, after.pixels)
    # Most changes are small: narrow down to them in one cheap pass before the costly ones.
    left, top, width, rows = cv2.boundingRect(difference.reshape(height, -1))
    if not width:
        return []
    area = Rect.between(left // 3, top, (left + width + 2) // 3, top + rows)
    red, green, blue = cv2.split(difference[area.slices])
    strength = cv2.max(cv2.max(red, green), blue)
    mask = cv2.threshold(strength, NOISE, 255, cv2.THRESH_BINARY)[1]
    contours, _ = cv2.findContours(cv2.dilate(mask, _JOIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(contours) > MOST_CHANGES:
        return [Change(area, int(strength.max()))]
    found = []
    for contour in contours:
        joined = Rect(*cv2.boundingRect(contour))
        x, y, width, rows = cv2.boundingRect(mask[joined.slices])
        rect = Rect(area.x + joined.x + x, area.y + joined.y + y, width, rows)
        found.append(Change(rect, int(strength[joined.slices].max())))
    return found


def clear_changes(before: Frame, after: Frame) -> list[Rect]:
    """Return the places that changed, without carets and faint shading."""
    return [change.rect for change in changes(before, after) if not change.is_caret and not change.is_faint]


def has_new_edge(before: Frame, after: Frame) -> bool:
    """Return whether a long straight line has come or gone, as with a window's border and never with text."""
    if before.size != after.size:
        return True
    clear = (cv2.absdiff(before.pixels, after.pixels).max(axis=2) >= FAINT).astype(np.uint8)
    return bool(cv2.erode(clear, np.ones((1, 120), np.uint8), borderValue=0).any())


def only_recoloured(before: Frame, after: Frame, rect: Rect) -> bool:
    """Return whether `rect` shows the same shapes in other colours, as a control does under the pointer."""
    inside = rect.grow(-3)
    if inside.width < 8 or inside.height < 4:
        return False
    first, second = (frame.pixels[inside.slices].sum(axis=2, dtype=np.float32).ravel() for frame in (before, after))
    if min(first.std(), second.std()) < 1:  # a plain patch has no shapes: its colour is all that it says
        return False
    return bool(abs(np.corrcoef(first, second)[0, 1]) > 0.97)
