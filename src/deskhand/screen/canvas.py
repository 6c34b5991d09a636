"""The canvas of a window: where there is nothing to know a place by but the place."""

import cv2
import numpy as np

from deskhand.core.geometry import Rect
from deskhand.screen.snapshot import Snapshot

_STEP = 2
_SMALLEST = 100
"""Pixels a side."""


def canvases(snapshot: Snapshot) -> list[Rect]:
    """Return each large stretch of one colour that has no controls on it, whatever has been drawn there. Blocks."""
    grey = cv2.cvtColor(snapshot.frame.pixels[::_STEP, ::_STEP], cv2.COLOR_RGB2GRAY)
    flat = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) < 3).astype(np.uint8)
    blobs = cv2.connectedComponentsWithStats(flat, connectivity=4)[2][1:].tolist()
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


def _same_window(snapshot: Snapshot, one: Rect, other: Rect) -> bool:
    first, second = (next((w for w in snapshot.windows if w.rect.grow(4).holds(each)), None) for each in (one, other))
    return first is second
