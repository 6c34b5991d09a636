"""Put the sides that the detector sees together into windows and panes.

Far from its corners, the side of one kind of pane looks like that of another. So a rectangle is outlined by sides of
any kind, and its kind is then voted on along the whole outline.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.geometry import Rect, Size
from deskhand.vision import maps
from deskhand.vision.maps import CELL

WINDOWS = maps.PANES[:2]

_SURE = 90
"""A side's chance, of 255, at which it counts in full."""
_HIDDEN = 0.75
"""How much a stretch of a side counts where it cannot be seen."""
_ENOUGH, _WEAKEST = 0.72, 0.45
"""How much of the whole outline must be there, and of each side."""
_MOST_PLACES = 11
_MOST_PANES = 16
_SMALLEST = Size(14, 8)
_BEYOND = 8
"""These two are in cells."""

Planes = NDArray[Any]
"""Left, top, right and bottom sides, each with a number for each cell."""


class Pane(NamedTuple):
    kind: str
    rect: Rect
    clarity: float = 1
    """The mean chance, all around it, that its outline is a window's."""


def find_panes(edges: NDArray[np.uint8], size: Size) -> list[Pane]:
    """Return the windows from the front to the back, and then the other panes. `edges` are chances, of 255."""
    kinds = dict(zip(maps.PANES, np.split(edges, len(maps.PANES)), strict=True))
    framing, inner = (_sum([kinds[kind] for kind in maps.PANES if (kind in WINDOWS) is own]) for own in (True, False))

    def voted(rect: Rect, among: Sequence[str]) -> str:
        return max(among, key=lambda kind: sum(_along(kinds[kind], rect)))

    outlines = _sum([framing, inner])
    windows = _from_the_front(_rectangles(outlines, framing, opaque=True), outlines)
    found = [Pane(voted(rect, WINDOWS), rect, sum(_along(framing, rect)) / 4) for rect in windows]
    others = [
        each
        for each in _rectangles(_sum([inner, framing // 2]), inner)
        if not any(_is_same(each, rect) for rect in windows)
    ]
    found += [Pane(voted(rect, maps.PANES[2:]), rect) for rect in others]
    return [pane._replace(rect=Rect(*(CELL * each for each in pane.rect)).intersect(size.rect)) for pane in found]


def _sum(planes: Sequence[Planes]) -> Planes:
    total = planes[0].reshape(-1, planes[0].shape[2])
    for each in planes[1:]:
        total = cv2.add(total, each.reshape(total.shape))
    return total.reshape(planes[0].shape)


def _is_same(one: Rect, other: Rect) -> bool:
    return one.grow(3).holds(other) and other.grow(3).holds(one)


def _strips(rect: Rect) -> list[Rect]:
    left, top = rect._replace(width=1), rect._replace(height=1)
    return [side.grow(2) for side in (left, top, left._replace(x=rect.right - 1), top._replace(y=rect.bottom - 1))]


def _along(sides: Planes, rect: Rect) -> list[float]:
    """Return the mean chance along each side."""
    strips = [plane[strip.slices] for plane, strip in zip(sides, _strips(rect), strict=True)]
    return [float(strip.max(axis=1 - n % 2).mean()) / 255 for n, strip in enumerate(strips)]


def _rectangles(sides: Planes, own: Planes, *, opaque: bool = False) -> list[Rect]:
    """Take the best outlined rectangle, again and again. If `opaque`, each may hide parts of the later ones.

    `own` are the sides of the kinds that are looked for, of which an outline must have a fair share.
    """
    sides, hidden = sides.copy(), np.full(sides.shape[1:], _HIDDEN, np.float32)
    hidden[2:-2, 2:-2] = 0  # a pane may run off the screen
    found: list[Rect] = []
    taken = np.zeros_like(sides)
    while len(found) < _MOST_PANES and (rect := _best(sides, taken, own, hidden, found if opaque else [])):
        found.append(rect)
        for plane, used, strip in zip(sides, taken, _strips(rect), strict=True):
            used[strip.slices] |= plane[strip.slices] * opaque
            plane[strip.slices] = 0
        if opaque:
            hidden[rect.grow(1).slices] = _HIDDEN
    return found


def _best(
    sides: Planes, taken: Planes, own: Planes, hidden: NDArray[np.float32], covers: Sequence[Rect]
) -> Rect | None:
    """Score every rectangle whose sides lie where strokes do, all at once: each side has an axis of its own."""
    places = _places(sides)
    left, top, right, bottom = grid = np.ix_(*places)
    width, height, on_top = right - left + 1, bottom - top + 1, np.zeros((), bool)
    for cover in (each.grow(3) for each in covers):  # what lies wholly within a window is not hidden by it
        on_top = on_top | ((left >= cover.x) & (top >= cover.y) & (right < cover.right) & (bottom < cover.bottom))
    shares, corners, owned, shown, overshoot = [], [], [], np.zeros(()), np.zeros(())
    for n, at in enumerate(places):
        # It is all worked out for upright sides; the level ones are transposed.
        seen, mine, shared = (_profiles(each[n].T if n % 2 else each[n], at) for each in (sides, own, taken))
        shared = np.maximum(seen, _HIDDEN * shared)  # two windows may have a side in common
        excuse = (hidden.T if n % 2 else hidden)[:, at].T
        sums = np.cumsum([seen, np.minimum(mine, seen), np.maximum(shared, excuse), shared], axis=2, dtype=np.float32)
        (start, end), which = (left, right) if n % 2 else (top, bottom), np.arange(len(at)).reshape(grid[n].shape)
        real, ours, excused, lined = sums[:, which, end] - sums[:, which, start]
        shares.append(np.where(on_top, lined, excused) / np.maximum(1, end - start))
        shown = shown + real
        owned.append(ours)
        for first in (start, np.maximum(0, end - _BEYOND)):
            _, _, excused, lined = (
                sums[:, which, np.minimum(first + _BEYOND, seen.shape[1] - 1)] - sums[:, which, first]
            )
            corners.append(np.where(on_top, lined, excused) / _BEYOND)
        for past in (start - 2 - _BEYOND, end + 2):  # a real side reaches its corners, and stops there
            first, last = (np.clip(each, 0, seen.shape[1] - 1) for each in (past, past + _BEYOND))
            overshoot = overshoot + sums[0, which, last] - sums[0, which, first]
    each = np.stack(np.broadcast_arrays(*shares))
    mean, weakest = each.mean(axis=0), each.min(axis=0)
    fits = (width >= _SMALLEST.width) & (height >= _SMALLEST.height) & (mean >= _ENOUGH) & (weakest >= _WEAKEST)
    ends = np.stack(np.broadcast_arrays(*corners))
    # A window's top, with its title bar, is unlike any other side, and speaks for the rest.
    fits &= (shown > 0.85 * (width + height)) & ((sum(owned) > 0.6 * shown) | (owned[1] > 0.8 * width))
    fits &= (ends < 0.2).sum(axis=0) < 2
    if not fits.any():
        return None
    score = mean + (weakest + ends.mean(axis=0)) / 2 - overshoot / (6 * _BEYOND)
    best = np.unravel_index(np.where(fits, score, -np.inf).argmax(), score.shape)
    x, y, far, low = (int(places[n][at]) for n, at in enumerate(best))
    return Rect.between(x, y, far + 1, low + 1)


def _places(sides: Planes) -> list[NDArray[Any]]:
    """Return where each side could be: at a stroke, at the screen's edge, or where a stroke across it ends."""
    strokes, places = [_strokes(plane, level=bool(n % 2)) for n, plane in enumerate(sides)], []
    for n in range(4):
        across = sorted(strokes[(n + 1) % 4][:3] + strokes[(n + 3) % 4][:3], key=lambda each: each[1] - each[2])
        border = sides.shape[2 - n % 2] - 1 if n > 1 else 0
        places.append(
            _distinct([each[0] for each in strokes[n][:8]] + [border] + [each[1 + n // 2] for each in across])
        )
    return places


def _profiles(plane: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Return how far a side is there, from 0 to 1, all the way down each of these columns."""
    near = np.clip(columns[:, None] + (-1, 0, 1), 0, plane.shape[1] - 1)
    profiles: NDArray[Any] = np.minimum(1, plane[:, near].max(axis=2).T / _SURE)
    return profiles


def _strokes(plane: NDArray[Any], *, level: bool) -> list[tuple[int, int, int]]:
    """Return where each stroke lies, and where it starts and ends, longest first."""
    blobs = cv2.findContours((plane > 2 * _SURE // 3).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    found = []
    for x, y, width, height in map(cv2.boundingRect, blobs):
        if (width if level else height) > 4:
            fullest = int(plane[y : y + height, x : x + width].sum(axis=int(level)).argmax())
            found.append((y + fullest, x, x + width - 1) if level else (x + fullest, y, y + height - 1))
    return sorted(found, key=lambda each: each[1] - each[2])


def _distinct(places: list[int]) -> NDArray[Any]:
    kept: list[int] = []
    for place in places:
        kept += [place] * all(abs(place - other) > 1 for other in kept)
    return np.array(kept[:_MOST_PLACES], int)


def _from_the_front(windows: list[Rect], sides: Planes) -> list[Rect]:
    """Order windows by whose outline shows where two overlap."""

    def showing(one: Rect, other: Rect) -> int:
        inside = other.grow(-2)
        return sum(
            int(plane[strip.intersect(inside).slices].sum()) for plane, strip in zip(sides, _strips(one), strict=True)
        )

    ordered, left = [], list(windows)
    while left:
        ordered.append(min(left, key=lambda own: sum(showing(other, own) > showing(own, other) for other in left)))
        left.remove(ordered[-1])
    return ordered
