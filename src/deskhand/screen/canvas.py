"""Stretches of one colour: a canvas, where a place is all there is to go by, and a box that is no known control."""

import cv2
import numpy as np

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect
from deskhand.screen.snapshot import Snapshot

_STEP = 2
_SMALLEST = 100
"""Pixels a side."""


def canvases(snapshot: Snapshot) -> list[Rect]:
    """Return each large stretch of one colour that has no controls on it, whatever has been drawn there. Blocks."""
    blobs = _flat(snapshot.frame.pixels[::_STEP, ::_STEP])
    rects = [Rect(*(each * _STEP for each in blob[:4])) for blob in blobs if min(blob[2:4]) * _STEP >= _SMALLEST]
    controls = [each.rect for each in snapshot.controls if each.kind not in ("area", "icon", "scrollbar")]
    bare = [
        rect
        for rect in rects
        if not any(rect.contains(each.centre) and _same_window(snapshot, rect, each) for each in controls)
    ]
    # What is drawn on a canvas is no canvas, and neither is the desk around a page.
    inner = [
        a
        for a in bare
        if not any(b != a and a.holds(b) and b.area > 0.3 * a.area and _same_window(snapshot, a, b) for b in bare)
    ]
    return [a for a in inner if not any(b != a and b.holds(a) and _same_window(snapshot, a, b) for b in inner)]


def box_beside(snapshot: Snapshot, caption: Rect) -> Rect | None:
    """Return the one blank box that is just after a caption or just under it, and has no name of its own. Blocks."""
    height = caption.height
    sized = (blob for blob in _flat(snapshot.frame.pixels) if blob[2] > 3 * height and blob[3] > height)
    boxes = [Rect(*blob[:4]) for blob in sized if blob[4] > 0.7 * blob[2] * blob[3]]
    others = [text.rect for text in snapshot.texts if text.rect != caption]

    def is_beside(box: Rect) -> bool:
        if 0 <= box.y - caption.bottom < 1.5 * height:
            return abs(box.x - caption.x) < height
        way = Rect.between(caption.right, caption.y, box.x, caption.bottom)
        level = -3 <= caption.y - box.y < 2 * height and caption.bottom <= box.bottom + 3
        return level and 0 < way.width < 12 * height and not any(way.intersect(each).area for each in others)

    named = [each.rect for each in snapshot.controls if each.caption and each.caption.rect != caption]
    found = [box for box in filter(is_beside, boxes) if not any(box.contains(each.centre) for each in named)]
    return found[0].grow(2) if len(found) == 1 else None


def _flat(pixels: Pixels) -> list[list[int]]:
    """Return the x, y, width, height and area of each stretch."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    flat = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) < 3).astype(np.uint8)
    return list(cv2.connectedComponentsWithStats(flat, connectivity=4)[2][1:].tolist())


def _same_window(snapshot: Snapshot, one: Rect, other: Rect) -> bool:
    first, second = (next((w for w in snapshot.windows if w.rect.grow(4).holds(each)), None) for each in (one, other))
    return first is second
