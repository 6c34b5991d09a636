"""Put the pages of a list that was scrolled together, so that no row is lost or doubled.

A page is placed by the rows that it shares with the one before. Among identical rows it fits in several places, and is
then placed by how far a click of the wheel moves the list.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from deskhand.screen import matching
from deskhand.screen.cells import Row
from deskhand.screen.queries import Trouble
from deskhand.vision.ocr import Text

Page = Sequence[Row]

CHANGED = "sees the list change while it is being read"
_SLACK = 4
"""Pixels."""


@dataclass
class Scrolled:
    """A page, and what is known of how far below the one before it is."""

    rows: Page
    clicks: int = 0
    shifts: Sequence[int] = (0,)


def shifts(old: Page, new: Page) -> list[int]:
    """Return each distance that `old` could have moved up by, to give `new`. The rows at a page's edges may be cut."""
    found: list[int] = []
    for shift in sorted({a.y - b.y for a in old for b in (*new[:3], *new[-2:]) if _agree(a, b)}):
        if not (found and shift - found[-1] <= _SLACK) and _fits(old, new, shift):
            found.append(shift)
    return found


def per_click(pages: Sequence[Scrolled]) -> float | None:
    """Return how many pixels a click moves the list, going by pages that surely moved all the way."""
    sure = [page for page in pages if page.clicks and len(page.shifts) == 1]
    return max(page.shifts[0] / page.clicks for page in sure) if sure else None


def places(pages: Sequence[Scrolled]) -> list[int]:
    """Return how far down the list each page is. Only the last may have stopped short. Raises `Trouble`."""
    step, found = per_click(pages[:-1]), [0]
    pitches = [b.y - a.y for page in pages for a, b in pairwise(page.rows[1:-1])]
    even = bool(pitches) and max(pitches) - min(pitches) <= 2 * _SLACK
    for page in pages[1:]:
        fitting = page.shifts
        if step and page is not pages[-1]:
            full = [shift for shift in page.shifts if abs(shift - step * page.clicks) <= _SLACK + page.clicks]
            whole_clicks = [s for s in page.shifts if abs(s - step * round(s / step)) <= _SLACK + page.clicks]
            if even and not whole_clicks:  # a row has come or gone above
                raise Trouble(CHANGED)
            fitting = full or page.shifts
        if len(fitting) != 1:
            raise Trouble("cannot count a run of identical rows, since too few others show how far the wheel moves")
        found.append(found[-1] + fitting[0])
    return found


def stitched(pages: Sequence[Scrolled]) -> list[Row]:
    """Return every row once. One that was seen twice takes its surer reading."""
    rows: list[Row] = []
    at_edge: list[bool] = []
    for page, top in zip(pages, places(pages), strict=True):
        reach = _pitch(page.rows) / 2
        for number, seen in enumerate(page.rows):
            row, edge = seen._replace(y=seen.y + top), number in (0, len(page.rows) - 1)
            index = bisect_left(rows, row.y - reach, key=lambda each: each.y)
            if index == len(rows) or rows[index].y >= row.y + reach:
                if index == len(rows) or not edge:
                    rows.insert(index, row)
                    at_edge.insert(index, edge and (number > 0 or page is not pages[0]))
            elif at_edge[index] and number:  # it has moved up, out of what cut it
                rows[index], at_edge[index] = row, edge
            elif not edge:
                pairs = zip(rows[index].cells, row.cells, strict=True)
                rows[index] = Row(row.y, tuple(_surer(*pair) for pair in pairs))
    return rows


def _pitch(rows: Page) -> float:
    gaps = sorted(b.y - a.y for a, b in pairwise(rows))
    return median(gaps[: len(gaps) // 2 + 1]) if gaps else 2 * _SLACK


def _fits(old: Page, new: Page, shift: int) -> bool:
    """Return whether each whole row of either page is in the other too, where they overlap."""
    for one, other, by in ((old, new, -shift), (new, old, shift)):
        for row in one[1:-1]:
            if other[0].y + 2 * _SLACK < row.y + by < other[-1].y - 2 * _SLACK and not any(
                abs(each.y - row.y - by) <= _SLACK and _agree(row, each) for each in other
            ):
                return False
    return True


def _agree(one: Row, other: Row) -> bool:
    pairs = [(a, b) for a, b in zip(one.cells, other.cells, strict=True) if a or b]
    alike = [bool(a and b and (a.text == b.text or matching.looks_same(a.text, b.text))) for a, b in pairs]
    doubted = [any(each and each.unsure for each in pair) for pair in pairs]
    return any(alike) and all(same or doubt for same, doubt in zip(alike, doubted, strict=True))


def _surer(one: Text | None, other: Text | None) -> Text | None:
    if not (one and other):
        return one or other
    if one.text != other.text and not (one.unsure or other.unsure):
        return replace(one, unsure=True, others=(other.text,))
    return min(one, other, key=lambda text: (text.unsure, text.cut_off))
