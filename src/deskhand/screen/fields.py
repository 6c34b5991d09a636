"""What the pixels inside a field show: its ink, a caret, and the marks of a password.

Whether a field is empty, and where its text ends, decide what is saved. So these are not left to the detector alone.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds

_INK = 50
_BOLD_INK = 150
"""Small dots run together at their pale rims, and are apart at this contrast."""
_BORDER = 3
"""How far inside the detector's box a field's own outline may lie."""


def glyphs(frame: Frame, field: Rect, ink: int = _INK) -> list[Rect]:
    """Return the marks in a field from left to right, without its outline or its caret."""
    return [each for each in _blobs(frame, field, ink) if not _is_bar(each, field)]


def text_extent(frame: Frame, field: Rect, line: Rect | None) -> Rect | None:
    """Return a line with the ink that carries it on, such as a sign or a selected ending. With none, the first ink."""
    marks = glyphs(frame, field)
    if not line:
        start = Rect(field.x, field.y + field.height // 4, field.height, field.height // 2)  # clear of its corners
        line = next((each for each in marks if each.intersect(start).area), None)
    if not line:
        return None
    reach = max(line.height, field.height // 2)
    marks = [each for each in marks if each.y <= line.bottom and each.bottom >= line.y]  # no corner, and no other line
    for mark in marks:
        if mark.height > max(2 * line.height, 0.7 * field.height) and not _is_block(frame, field, mark):
            continue
        if line.x < mark.right and mark.x - line.right < 0.6 * reach and mark.right > line.right + 2:
            line = line.union(mark)
    signs = [each for each in marks if 0 <= line.x - each.right < reach / 2 and each.height < 0.4 * line.height]
    return bounds([line, *signs[-1:]])


def arrow(frame: Frame, field: Rect) -> Rect | None:
    """Return the arrow at the end of a list: a mark that narrows to a point below, and is flatter than a "v"."""
    last = max(glyphs(frame, field), key=lambda each: each.right, default=None)
    if not last or last.height < 3 or last.width < 1.25 * last.height or last.right < field.right - field.height:
        return None
    shape = _shape(_marks(frame, field), field, last)
    side = last.width // 3
    is_wide_above = shape[:2, :side].any() and shape[:2, -side:].any()
    return last if is_wide_above and not shape[-1, :side].any() and not shape[-1, -side:].any() else None


def has_caret(frame: Frame, field: Rect, text: Rect | None) -> bool:
    """Return whether a bar that is taller than the field's text stands in it: a caret, or a selection."""
    return any(text or width <= 3 for width in _bars(frame, field, text))


def has_gained_ring(before: Frame, now: Frame, field: Rect) -> bool:
    """Return whether a field's outline stands out clearly more than it did, as with a focus ring."""
    top = Rect(field.x + field.width // 4, field.y - _BORDER, field.width // 2, 2 * _BORDER).intersect(now.size.rect)

    def contrast(frame: Frame) -> float:
        return float(np.abs(frame.pixels[top.slices].mean(axis=1) - paper(frame, field)).max())

    return before.size == now.size and top.area > 0 and contrast(now) > contrast(before) + _INK


def is_caret(frame: Frame, field: Rect, line: Rect) -> bool:
    """Return whether what was taken for a line of text is only the field's caret."""
    own = [each for each in _blobs(frame, field) if each.intersect(line).area] if line.width < line.height else []
    return len(own) == 1 and _is_bar(own[0], field)


def selection(frame: Frame, field: Rect) -> Rect | None:
    """Return the block that stands in a field, with letters cut out of it or not."""
    marks = glyphs(frame, field)
    block = max(marks, key=lambda each: each.height, default=None)
    letters = [each.height + 1 for each in marks if block and not block.holds(each) and each.x < block.right + 40]
    return block if block and block.height > max([12, *letters]) and _is_block(frame, field, block) else None


def is_pale(frame: Frame, line: Rect, others: Sequence[Rect] = ()) -> bool:
    """Return whether a line's ink is as faint as a placeholder's: about half strength, or weaker than other lines'."""

    def strength(rect: Rect) -> float:
        apart, ground = _off_paper(frame, rect)
        return float(apart.max()) / max(ground, 255 - ground)

    near = sorted((rect for rect in others if rect.area), key=lambda rect: math.dist(rect[:2], line[:2]))[:3]
    return strength(line) < max(0.6, 0.8 * min(map(strength, near), default=0))


def paper(frame: Frame, field: Rect) -> float:
    """Return the brightness of a field's background."""
    return _off_paper(frame, field)[1]


def add_on_width(frame: Frame, field: Rect) -> int:
    """Return the width of a tinted box at a field's start, such as holds a currency. 0 if there is none."""
    top, bottom = (frame.pixels[y, field.x + 5 : field.right].astype(np.int16) for y in (field.y + 5, field.bottom - 5))
    apart = np.abs(top - np.median(top, axis=0)).max(axis=1)
    width = int(np.argmax((apart < 2) & (np.arange(len(apart)) > 4)))
    tinted = np.mean((apart[:width] > 2) & (apart[:width] < _INK)) > 0.8 if width else False
    return (
        width + 5 if tinted and 0.5 * field.height < width < 3 * field.height and (top == bottom)[4:width].all() else 0
    )


def count_marks(frame: Frame, field: Rect) -> tuple[int, bool]:
    """Return how many like dots or stars a field begins with, and whether those are surely all that it holds."""
    return max(_like_marks(frame, field, glyphs(frame, field, ink)) for ink in (_INK, _BOLD_INK))


def _like_marks(frame: Frame, field: Rect, marks: list[Rect]) -> tuple[int, bool]:
    if (
        not marks
        or abs(marks[0].width - marks[0].height) > max(1, marks[0].height // 6)
        or marks[0].height > 0.5 * field.height
    ):
        return 0, False
    row, first, ink = marks[:1], marks[0], _marks(frame, field)
    for mark in marks[1:]:
        pitch = mark.x - row[-1].x
        even = abs(pitch - (row[1].x - first.x)) <= 2 if len(row) > 1 else pitch < 3 * first.width
        if not even or max(abs(mark.y - first.y), abs(mark.width - first.width), abs(mark.height - first.height)) > 1:
            break
        row.append(mark)
    shapes = [_shape(ink, field, each) for each in row]
    # "noon" is hollow, and "sss" is not the same in a mirror.
    if not all(each[len(each) // 2, each.shape[1] // 2] and (each == each[:, ::-1]).mean() > 0.7 for each in shapes):
        return 0, False
    # One that touches the caret is not among them, and neither are those that have scrolled away.
    crowded = len(marks) > len(row) and marks[len(row)].x - row[-1].right < 2 * first.width
    return len(row), not crowded and row[-1].right < field.right - 2.5 * field.height


def _is_bar(blob: Rect, field: Rect) -> bool:
    return blob.width <= 2 + field.height // 30 and blob.height > max(12, 0.42 * field.height)


def _is_block(frame: Frame, field: Rect, blob: Rect) -> bool:
    """Return whether the ink is a solid block.

    The letter before a selection may touch it, so only the columns that reach both ends count.
    """
    part = _shape(_marks(frame, field), field, blob)
    part = part[:, (part[0] & part[-1]) > 0]
    return bool(part.shape[1] > 2 and part.mean() > 0.6)


def _blobs(frame: Frame, field: Rect, ink: int = _INK) -> list[Rect]:
    marks = _marks(frame, field, ink)
    if min(marks.shape) <= 2 * _BORDER:
        return []
    # Letters may touch the outline, so its straight stretches are rubbed out first.
    marks[marks.mean(axis=1) > 0.9] = 0
    rim = np.ones(marks.shape[1], bool)
    rim[_BORDER + 1 : -_BORDER - 1] = False
    marks[:, rim & (marks.mean(axis=0) > 0.6)] = 0
    inner = field.grow(-_BORDER)
    blobs = (
        Rect(x + field.x, y + field.y, w, h)
        for x, y, w, h, ink_area in cv2.connectedComponentsWithStats(marks)[2][1:].tolist()
        if ink_area > 0.25 * w * h or max(w / 2, h / 0.7) < field.height  # or it is what is left of the outline
    )
    return sorted(
        each for each in blobs if inner.contains(each.centre) and each.area > 1 and each.height < field.height - 2
    )


def _bars(frame: Frame, field: Rect, text: Rect | None) -> list[int]:
    """Return the width of each stretch of columns that is solid for more than the text's height."""
    marks = _marks(frame, field)
    if min(marks.shape) <= 2 * _BORDER:
        return []
    tall = np.ones((max(field.height * 2 // 5, text.height + 2 if text else 0) | 1, 1), np.uint8)
    columns = cv2.morphologyEx(marks, cv2.MORPH_OPEN, tall, borderValue=0)[len(marks) // 2].astype(int)
    edges = np.flatnonzero(np.diff(columns, prepend=0, append=0)).reshape(-1, 2).tolist()
    # The outline's right side may lie well inside the detector's box.
    last = min(field.width - _BORDER, max(field.width - 10, text.right - field.x + 4 if text else 0))
    return [right - left for left, right in edges if left >= _BORDER and right <= last]


def _marks(frame: Frame, rect: Rect, ink: int = _INK) -> NDArray[np.uint8]:
    return (_off_paper(frame, rect)[0] > ink).astype(np.uint8)


def _shape(marks: NDArray[np.uint8], field: Rect, blob: Rect) -> NDArray[np.uint8]:
    """Return the part of a field's marks that one blob takes up."""
    return marks[blob._replace(x=blob.x - field.x, y=blob.y - field.y).slices]


def _off_paper(frame: Frame, rect: Rect) -> tuple[NDArray[np.float64], float]:
    """Return how far each pixel's brightness is from the background's, and the background's."""
    if not (patch := frame.pixels[rect.slices]).size:
        return np.zeros((1, 1)), 0
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
    ground = float(np.median(grey[::2, ::2]))
    return np.abs(grey - ground), ground


def whole(frame: Frame, piece: Rect) -> Rect:
    """Return the outlined box of one colour that this is only a part of, or else the piece itself."""
    around = Rect(0, piece.y - 2 * piece.height, frame.size.width, 5 * piece.height).intersect(frame.size.rect)
    inner = piece.grow(-4).intersect(around)
    if not inner.area:
        return piece
    patch = np.ascontiguousarray(frame.pixels[around.slices][:, :, 1])
    inner = inner._replace(y=inner.y - around.y)
    rows, columns = np.nonzero(patch[inner.slices] == np.bincount(patch[inner.slices].ravel()).argmax())
    seed = inner.x + int(columns[len(rows) // 2]), inner.y + int(rows[len(rows) // 2])
    flags = 4 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
    area, _, _, (x, y, width, height) = cv2.floodFill(patch, None, seed, (0,), (2,), (2,), flags)
    box = Rect(x, around.y + y, width, height).grow(2)
    closed = y > 0 and y + height < around.height and area > 0.8 * width * height
    return box if closed and box.intersect(piece).area > 0.7 * piece.area and box.area > 1.4 * piece.area else piece


def tallest(lines: Sequence[Rect]) -> float:
    """Return the height past which an input is a text area, going by the lines on the screen.

    Most lines have no letter that hangs below them, so the taller ones show the font's size.
    """
    return 3.6 * float(np.quantile([line.height for line in lines], 0.75)) if lines else math.inf
