"""Find the controls of a screen that is magnified past what the detector was trained on.

They are looked for at half size, where they are as the detector knows them. Lines and panes are still taken from the
full size, which bounds them more exactly.
"""

from dataclasses import replace
from statistics import median

import cv2

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.vision.detector import Box, Detections, Detector

_TALLEST_LINE = 24
"""Pixels: the usual line of a desktop at 200%, where both sizes read about as well."""


def is_magnified(found: Detections) -> bool:
    return bool(found.texts) and median(box.rect.height for box in found.texts) > _TALLEST_LINE


def at_half_size(frame: Frame, found: Detections, detector: Detector) -> Detections:
    """Return `found` with the controls that show at half size, and with the lines that were too large to be found."""
    width, height = (side // 2 for side in frame.size)
    half = cv2.resize(frame.pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    small = detector.detect(Frame(half.astype("uint8", copy=False)))
    lines = [box for box in map(_doubled, small.texts) if box.rect.height > _TALLEST_LINE]
    large = [box for box in lines if not any(box.rect.intersect(each.rect).area for each in found.texts)]
    return replace(found, texts=found.texts + large, controls=list(map(_doubled, small.controls)))


def _doubled(box: Box) -> Box:
    return replace(box, rect=Rect(*(2 * each for each in box.rect)))
