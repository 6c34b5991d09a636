"""Find a small image on a frame.

Correlation only proposes places: it rates "1047" at 0.97 against "1041", because the one digit that differs is lost in
the average. A place counts as the same only if no small part of it differs. Everything here blocks.
"""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Rect

_SAME_COLOUR = 12
_MOST_PLACES = 60
_ROUGHLY, _CLOSELY = 0.6, 0.8
_SCALES = (1.25, 1.5, 2, 0.8, 2 / 3, 0.5, 1.1, 0.9, 1.2, 4 / 3, 0.75, 1.75)
_LOCAL_DIFFERENCE = 0.3
"""Of the image's contrast."""


def identical(frame: Frame, image: Pixels, place: Rect) -> bool:
    patch = frame.pixels[place.slices]
    return patch.shape == image.shape and int(cv2.absdiff(patch, image).max()) <= _SAME_COLOUR


def resembling(frame: Frame, image: Pixels) -> list[Rect]:
    """Places with about these shapes at this size, in any colours, best first. Look-alikes are among them."""
    wanted = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    (height, width), (grey, half) = wanted.shape, _greys(frame)
    if height > grey.shape[0] or width > grey.shape[1] or wanted.std() < 2:
        return []
    step = 2 if min(height, width) >= 10 else 1
    scores = _correlate(half, cv2.pyrDown(wanted)) if step == 2 else _correlate(grey, wanted)
    found = {}
    for x, y in _peaks(scores, width // step, height // step):
        around = Rect(x * step, y * step, width, height).grow(3).intersect(frame.size.rect)
        if around.width >= width and around.height >= height:
            _, best, _, (right, down) = cv2.minMaxLoc(_correlate(grey[around.slices], wanted))
            if best >= _CLOSELY:
                found[Rect(around.x + right, around.y + down, width, height)] = best
    return sorted(found, key=lambda place: -found[place])


def find(frame: Frame, image: Pixels) -> list[Rect]:
    """Return every place that shows this image, also on another background or, failing that, at another scale."""
    for scale in (1, *_SCALES):
        size = round(image.shape[1] * scale), round(image.shape[0] * scale)
        if min(size) < 4:
            continue
        scaled: Any = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        places = resembling(frame, scaled)
        if same := [place for place in places if _same_shapes(frame.pixels[place.slices], scaled, max(1, scale))]:
            return same
    return []


def stands_out(frame: Frame, part: Rect, whole: Rect) -> bool:
    """Return whether the background of `part` has another colour than most of `whole`, as a selected row has."""
    own, usual = (np.median(frame.pixels[rect.slices], axis=(0, 1)) for rect in (part, whole))
    return bool(np.abs(own - usual).max() > _SAME_COLOUR)


def contrast(image: Pixels) -> int:
    return int(np.ptp(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))) if image.size else 0


@lru_cache(maxsize=1)
def _greys(frame: Frame) -> tuple[NDArray[Any], NDArray[Any]]:
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
    return grey, cv2.pyrDown(grey)


def _correlate(grey: NDArray[Any], wanted: NDArray[Any]) -> NDArray[Any]:
    """Return how well each place matches. Light on dark counts as much as dark on light."""
    scores: NDArray[Any] = np.abs(cv2.matchTemplate(grey, wanted, cv2.TM_CCOEFF_NORMED))
    return scores


def _peaks(scores: NDArray[Any], width: int, height: int) -> list[tuple[int, int]]:
    peaks: list[tuple[int, int]] = []
    while len(peaks) < _MOST_PLACES:
        y, x = divmod(int(scores.argmax()), scores.shape[1])
        if scores[y, x] < _ROUGHLY:
            break
        peaks.append((x, y))
        scores[Rect(x - width // 2, y - height // 2, width + 1, height + 1).slices] = 0
    return peaks


def _same_shapes(patch: Pixels, image: Pixels, scale: float) -> bool:
    (first, first_tint), (second, second_tint) = _ink(patch, scale), _ink(image, scale)
    return bool(np.abs(first - second).max() <= _LOCAL_DIFFERENCE and np.abs(first_tint - second_tint).max() < 45)


def _ink(image: Pixels, scale: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return how far each pixel stands out from the background, from 0 to 1, and the colour of those that do."""
    colours = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.7 * scale, borderType=cv2.BORDER_REPLICATE)
    ink = np.abs(colours - np.median(colours, axis=(0, 1))).max(axis=2)
    ink /= max(1.0, float(ink.max()))
    colour = (colours * ink[..., None] ** 2).sum(axis=(0, 1)) / max(1e-6, float((ink**2).sum()))
    return ink, colour - colour.mean()
