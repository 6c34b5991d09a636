"""Lift the letters of one line off the screen, as the recogniser takes them. Training goes by this file too."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect

HEIGHT = 24
"""Of the recogniser's input."""
STEP = 2
"""Pixels of that input for each of its answers."""
MARGIN = 6
"""Blank pixels before and after the letters."""

_TALLEST, _MOST_ZOOM = 20, 2.2
_WIDEST = 8192


class Ink(NamedTuple):
    rect: Rect
    """The bounds of the letters on the screen."""
    shades: Pixels
    """Of `rect` and one pixel around it: 0 for the background and 255 for full ink, whatever their colours."""


def surroundings(line: Rect) -> Rect:
    """Return all that `lift` looks at."""
    return line.grow(3 + line.height // 8)


def lift(pixels: Pixels, line: Rect) -> Ink | None:
    """Return the ink of a line whose box is known to a pixel or two, or None if there is none.

    The result does not depend on that pixel or two, so a line that has not changed is not read again.
    """
    around = surroundings(line).intersect(Rect(0, 0, pixels.shape[1], pixels.shape[0]))
    own = line.intersect(around)
    if not own.area:
        return None
    own = own._replace(x=own.x - around.x, y=own.y - around.y)
    grey = _in_grey(pixels[around.slices], own)
    # The commonest shades, give or take a button's gradient.
    levels = np.bincount(grey[own.grow(2).slices].ravel(), minlength=256)
    darkest = max(0, int(np.convolve(levels, np.ones(31), "same").argmax()) - 15)
    paper = darkest + int(np.searchsorted(near := levels[darkest : darkest + 31].cumsum(), near[-1] / 2))
    contrast = grey.astype(np.int16) - paper
    lighter, darker = int(contrast[own.slices].max()), -int(contrast[own.slices].min())
    if min(lighter, darker) < 0.75 * max(lighter, darker):  # the other way lies only a shadow, which blurs the letters
        contrast = np.maximum(contrast if lighter > darker else -contrast, 0)
    contrast = np.abs(contrast)
    if (strongest := int(contrast[own.slices].max())) < 12:
        return None
    marks = contrast > 0.3 * strongest
    through = marks[max(0, own.y - 1) : own.bottom + 1].all(axis=0)
    contrast[:, through & (marks[: own.y].all(axis=0) | marks[own.bottom :].all(axis=0))] = 0  # a caret or a border
    count, labels, blobs, _ = cv2.connectedComponentsWithStats((contrast > 0.3 * strongest).astype(np.uint8))
    labels = np.asarray(labels, np.intp)
    # What runs out of the surroundings and lies mostly outside the box is a border, an icon or another line.
    foreign = np.zeros(count, bool)
    foreign[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
    foreign &= 2 * np.bincount(labels[own.slices].ravel(), minlength=count) <= blobs[:, 4]
    foreign[0] = False
    if foreign.any():
        rim = cv2.dilate(foreign[labels].astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        outside = np.ones(rim.shape, bool)
        outside[own.slices] = False
        solid = foreign & (blobs[:, 4] == blobs[:, 2] * blobs[:, 3])  # a terminal's cursor
        contrast[(rim & outside) | solid[labels]] = 0
    _rub_out_caret(contrast, contrast > 0.3 * strongest)
    kept = Rect(*cv2.boundingRect((contrast > 0.3 * strongest).astype(np.uint8)))
    if not kept.area:
        return None
    padded = cv2.copyMakeBorder(contrast, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    shades = cv2.convertScaleAbs(padded[kept.y : kept.bottom + 2, kept.x : kept.right + 2], alpha=255 / strongest)
    return Ink(kept._replace(x=kept.x + around.x, y=kept.y + around.y), np.asarray(shades))


def _in_grey(patch: Pixels, line: Rect) -> Pixels:
    """Return a line in grey or, if a spelling checker has underlined it, in a channel where that red is paper."""
    red = cv2.subtract(patch[:, :, 0], np.maximum(patch[:, :, 1], patch[:, :, 2])) > 60
    if np.count_nonzero(red[line.centre.y :]) > line.height and not red[line.y : line.centre.y].any():
        return patch[:, :, 0 if np.median(patch[:, :, 1]) > 127 else 1]
    return np.asarray(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY))


def _rub_out_caret(contrast: NDArray[np.int16], marks: NDArray[np.bool_]) -> None:
    """Remove a caret from the ink.

    A caret at either end is a solid bar or block that spans all the letters and goes below them. So does the stem of
    the p in "pan", but in large type a caret also shows above them.
    """
    columns = np.flatnonzero(marks.any(axis=0))
    for order in (columns[::-1], columns) if len(columns) > 2 else ():
        rows = np.flatnonzero(marks[:, order[0]])
        top, bottom = int(rows[0]), int(rows[-1]) + 1
        adjoining = np.abs(order - order[0]) == np.arange(len(order))
        width = int(np.argmin(marks[top:bottom, order].all(axis=0) & adjoining))
        letters = np.flatnonzero(marks[:, order[width + 1 :]].any(axis=1))
        above, below = (letters[0] - top, bottom - 1 - letters[-1]) if len(letters) else (0, 0)
        overhangs = below > (above < 2) or width > 0.35 * (bottom - top)
        if width and above >= (bottom - top) // 16 and overhangs and bottom - top > max(8, width):
            contrast[:, order[:width]] = 0


def between_rules(pixels: Pixels, line: Rect) -> list[Rect]:
    """Return a line cut where a rule runs through it, as a spreadsheet's grid does, or where its paper changes."""
    reach = line.height // 2 + 4
    patch = pixels[max(0, line.y - reach) : line.bottom + reach, line.x : line.right, 1]
    cuts = [0]
    if line.width > 2 * line.height:
        steps = (cv2.absdiff(patch[:, 1:], patch[:, :-1]) > 8).mean(axis=0)
        for x in sorted([*np.flatnonzero(steps > 0.88).tolist(), *_paper_changes(pixels, line)]):
            cuts += [x + 1] * (x - cuts[-1] > 1 and line.width - x > line.height / 2)
    return [
        Rect.between(line.x + left + 2 * bool(left), line.y, line.x + right, line.bottom)
        for left, right in pairwise([*cuts, line.width])
        if right - left > line.height / 2 or len(cuts) == 1
    ]


def _paper_changes(pixels: Pixels, line: Rect) -> list[int]:
    """Return where, from its left, the shade both above and below a line changes for good, as at a selected item."""
    if line.y < 2 or line.bottom + 1 >= len(pixels):
        return []
    paper = pixels[[line.y - 2, line.bottom + 1], line.x : line.right, 1].astype(np.int16)
    sharp = np.flatnonzero((np.abs(np.diff(paper)) > 50).all(axis=0)).tolist()
    sides = {x: (paper[:, max(0, x - line.height) : x], paper[:, x + 2 : x + 2 + line.height]) for x in sharp}
    return [x for x, (a, b) in sides.items() if a.size and b.size and max(a.min() - b.max(), b.min() - a.max()) > 50]


def is_underlined(pixels: Pixels, word: Rect) -> bool:
    """Return whether a rule runs under a word. Browsers break theirs at each tail of a letter."""
    patch = pixels[word.y : word.bottom + 4, word.x : word.right, 1].astype(np.int16)
    marks = np.abs(patch - np.median(patch)) > 50
    rows = marks[word.height * 3 // 4 :]
    joined = (rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]).sum(axis=1)
    return word.width > word.height and bool(joined.max(initial=0) > 0.6 * word.width)


def is_red(pixels: Pixels, line: Rect) -> bool:
    """Return whether a line's letters are red, and neither orange nor only on a red ground."""
    patch = pixels[line.grow(1).slices].reshape(-1, 3).astype(np.int16)
    paper = np.median(patch, axis=0)
    if not len(letters := patch[np.abs(patch - paper).max(axis=1) > 50]):
        return False
    red, green, blue = np.median(letters, axis=0)
    return bool(red - max(green, blue) - max(0, paper[0] - paper[1:].max()) > max(30, abs(green - blue)))


def fitted(shades: Pixels, stretch: float = 1) -> tuple[Pixels, float]:
    """Return the ink at the recogniser's size, and how much wider that has made it. A lone dash stays thin."""
    zoom = min(_MOST_ZOOM, _TALLEST / (len(shades) - 2))
    width, height = round(shades.shape[1] * zoom * stretch), min(HEIGHT, round(len(shades) * zoom))
    width = max(1, min(_WIDEST, width))
    small = cv2.resize(shades, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    image = np.zeros((HEIGHT, -(-(width + 2 * MARGIN) // 8) * 8), np.uint8)
    image[(HEIGHT - height) // 2 :, MARGIN:][:height, :width] = small
    return image, width / shades.shape[1]
