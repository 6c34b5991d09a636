"""Drawing on a copy of a frame: where an action will land, what was found, and what must not be seen."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import cv2

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect

_RED, _WHITE = (230, 30, 70), (255, 255, 255)
_COLOURS = {"red": _RED, "green": (0, 160, 60), "blue": (40, 110, 240), "orange": (240, 140, 0)}


def marked(frame: Frame, points: Sequence[Point]) -> Frame:
    pixels = frame.pixels.copy()
    for colour, thickness in ((_WHITE, 6), (_RED, 3)):
        for start, end in pairwise(points):
            cv2.line(pixels, start, end, colour, thickness, cv2.LINE_AA)
        for point in (*points[:1], *points[-1:]):
            cv2.circle(pixels, point, 18, colour, thickness, cv2.LINE_AA)
    return Frame(pixels)


def masked(frame: Frame, regions: Sequence[Rect]) -> Frame:
    pixels = frame.pixels.copy()
    for region in regions:
        pixels[region.slices] = 0
    return Frame(pixels)


def outlined(frame: Frame, boxes: Iterable[tuple[Sequence[int], str, str]]) -> Frame:
    """Return the frame with each box outlined, given its x, y, width and height, a short tag and a colour's name."""
    pixels = frame.pixels.copy()
    for (x, y, width, height), tag, name in boxes:
        colour, (tag_width, tag_height) = _COLOURS[name], cv2.getTextSize(tag, cv2.FONT_HERSHEY_PLAIN, 0.8, 1)[0]
        cv2.rectangle(pixels, (x - 1, y - 1), (x + width, y + height), colour)
        if tag:
            top = max(0, y - tag_height)
            cv2.rectangle(pixels, (x - 1, top - 1), (x + tag_width, top + tag_height), colour, cv2.FILLED)
            cv2.putText(pixels, tag, (x, top + tag_height), cv2.FONT_HERSHEY_PLAIN, 0.8, _WHITE, 1, cv2.LINE_AA)
    return Frame(pixels)
