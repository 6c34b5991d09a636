"""Scroll through a table, down and sideways, and read each page of it."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from deskhand.core.actions import Direction, Scroll
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, bounds
from deskhand.locators import inputs, waiting
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Target
from deskhand.screen import cells, sheets, stitching, values
from deskhand.screen.cells import Row, Span
from deskhand.screen.queries import Doubt, Miss, Trouble
from deskhand.screen.sheets import Sheet
from deskhand.screen.snapshot import Snapshot
from deskhand.screen.stitching import CHANGED, Page, Scrolled
from deskhand.screen.tables import Table
from deskhand.vision.changes import clear_changes
from deskhand.vision.ocr import Text

MAX_ROWS = 100_000
_MOST_CLICKS = 200
"""In one action."""
_MOST_SIDEWAYS = 200
_SLOW_SECONDS = 2.0
"""A list that fills its view, and has never moved, gets this long to."""
_SCROLL_BAR = 30
_FADE_SECONDS = 3.5


@dataclass(frozen=True)
class _Stop:
    """A position of the table from side to side."""

    clicks: int
    """From the one before."""
    columns: Sequence[Span]
    taken: slice
    """Those that are whole here, and were not in the one before."""


class TableReader:
    def __init__(self, actor: Actor, patience: float) -> None:
        self._actor, self._controller, self._patience = actor, actor.controller, patience
        self._view = self._frame = Rect(0, 0, 0, 0)
        """Where the rows show, and all of the table with its headings and scroll bars."""
        self._at, self._stops, self._headings = Point(0, 0), list[_Stop](), list[str]()
        self._framed = self._ruled = True
        self._has_bar = False
        self._hold: tuple[str, ...] = ()

    async def read(self, target: Target) -> Sheet:
        """Return it with its doubtful cells marked, and leave it at its top. Raises `Miss`."""
        await waiting.uncover(self._controller)
        table, _ = await self._find(target)
        await inputs.check_fields(self._actor)
        self._actor.last = None  # what comes into view is not an answer
        if await self._to_start(table):
            table, _ = await self._find(target, scrolling=True)
        await self._survey(table)
        return sheets.sheet_of(self._headings, await self._rows())

    async def read_area(self, area: Rect) -> list[Row]:
        """Return the lines of a text area, as a table of one column."""
        self._frame, self._view, self._at = area, area.grow(-2), area.centre
        self._stops = [_Stop(0, [(area.x, area.right)], slice(None))]
        await self._all_the_way("up")
        return await self._rows()

    async def _find(self, target: Target, *, scrolling: bool = False) -> tuple[Table, Snapshot]:
        def look(frame: Frame) -> tuple[Table, Snapshot]:
            snapshot = self._controller.screen.read(frame)
            return values.table(target, snapshot), snapshot

        while scrolling:  # the page around it may have scrolled too
            try:
                await waiting.until(self._actor, look, 0)
                break
            except Miss:
                scrolling = await self._turn("down", 1, anywhere=True)
        (table, snapshot), _ = await waiting.until(self._actor, look, self._patience)
        bars = [
            each.rect for each in snapshot.controls if each.kind == "scrollbar" and each.rect.intersect(table.rect).area
        ]
        # A frame that is too tall takes in a pager, but the rows end where their scroll bar does.
        ends = [bar.bottom for bar in bars if bar.height > max(3 * bar.width, 0.8 * table.rect.height)]
        bottom = min([table.rect.bottom, *(bar.y for bar in bars if bar.width > 3 * bar.height), *ends])
        right = min(
            [table.rect.right, *(bar.x for bar in bars if bar.height > 3 * bar.width and bar.x > table.rect.centre.x)]
        )
        top = max(
            [table.rect.y, *(line.rect.bottom + 2 for line in table.head), *(each.bottom for each in table.spans)]
        )
        self._frame, self._view = table.rect, Rect.between(table.rect.x, top, right, bottom)
        self._framed, self._ruled, self._has_bar = table.framed, bool(table.spans), bool(ends)
        # On a row, since a scroll bar turns the wheel its own way, and on the last, so that a tooltip covers no other.
        lines = [line for line in table.lines if line.rect.bottom < bottom - 4]
        rows = [line.rect.y + 2 for line in [each for each in lines if each.role == "cell"] or lines]
        self._at = Point(self._view.centre.x, max(rows, default=self._view.centre.y))
        return table, snapshot

    async def _turn(self, way: Direction, clicks: int, *, anywhere: bool = False) -> bool:
        """Return whether the table has moved. Among identical rows, only its scroll bar does."""
        before = await self._controller.frame()
        hold = self._hold if way in ("left", "right") else ()
        upright: Direction = ("up" if way == "left" else "down") if hold else way
        for left in range(clicks, 0, -_MOST_CLICKS):
            turn = Scroll(x=self._at.x, y=self._at.y, direction=upright, clicks=min(left, _MOST_CLICKS), hold=hold)
            await self._actor.send(turn, "to prepare")
        return (anywhere and await waiting.screen_changes(self._controller, before, 0.1)) or await self._has_moved(
            before
        )

    async def _has_moved(self, before: Frame) -> bool:
        place = self._frame._replace(width=self._frame.width + _SCROLL_BAR) if self._framed else before.size.rect
        return bool(
            await asyncio.to_thread(clear_changes, before.crop(place), (await self._controller.frame()).crop(place))
        )

    async def _all_the_way(self, way: Direction) -> bool:
        clicks = 1
        while await self._turn(way, clicks) and clicks < MAX_ROWS:
            clicks *= 4
        return clicks > 1

    async def _to_start(self, table: Table) -> bool:
        """Return whether anything has moved."""
        moved = await self._turn("up", 1)
        if moved and table.head and not any(await self._headings_in_place(table)):
            await self._turn("down", 1)  # that was the page around it, so its own top is in view
        elif moved:
            await self._all_the_way("up")
        return await self._all_the_way("left") or moved

    async def _headings_in_place(self, table: Table) -> list[bool]:
        """Return for each of a table's headings whether it is still where it was."""
        now = await self._controller.snapshot()

        def in_place(old: Text) -> bool:
            there = (line.text for line in now.lines if line.rect.intersect(old.rect).area)
            return any(new and new.text == old.text and new.rect.is_about(old.rect, 0.7) for new in there)

        return await asyncio.to_thread(lambda: [in_place(e.text) for e in table.head if e.text and not e.text.unsure])

    async def _survey(self, table: Table) -> None:
        """Find the columns, and how far to scroll sideways for those that are out of view."""
        start, view = await self._controller.snapshot(), self._view
        if doubtful := next(
            (line.text for line in table.head if line.text and line.text.unsure and len(line.text.text) > 2), None
        ):
            raise Doubt(f'cannot tell the heading "{doubtful.text}"', places=[doubtful.rect])
        self._headings = table.headings or [""] * len(table.columns)
        self._stops = [_Stop(0, table.columns, slice(None))]
        if not table.head or self._ends_in_view(start, table) or not await self._first_sideways(start, table):
            return
        clicks, stride = 1, 1
        for _ in range(_MOST_SIDEWAYS):
            now, snapshot = await self._at_its_place()
            if not (shared := _overlap(self._headings, now.headings)):
                raise Trouble("has lost its place among the columns while scrolling sideways")
            # The last column of a view may be cut, so it is taken from the next.
            first = shared[0] + shared[1] - 1
            if len(now.headings) > first + 1 or now.columns[first][0] < view.right:
                last = self._stops[-1]
                self._stops[-1] = replace(last, taken=slice(last.taken.start, len(last.columns) - 1))
                self._stops.append(_Stop(clicks, now.columns, slice(first, None)))
                self._headings[-1:], clicks = now.headings[first:], 0
            if self._ends_in_view(snapshot, now) or not await self._turn("right", stride):
                break
            clicks += stride
        self._stops = _fewest(self._stops)
        await self._all_the_way("left")

    async def _at_its_place(self) -> tuple[Table, Snapshot]:
        def look(frame: Frame) -> tuple[Table, Snapshot]:
            snapshot = self._controller.screen.read(frame)
            if not (tables := [each for each in snapshot.tables if each.head and each.rect.intersect(self._view).area]):
                raise Miss("has lost sight of the table's headings while scrolling sideways")
            return max(tables, key=lambda each: each.rect.intersect(self._view).area), snapshot

        return (await waiting.until(self._actor, look, self._patience))[0]

    def _ends_in_view(self, snapshot: Snapshot, table: Table) -> bool:
        """Return whether the table's last column shows.

        A spreadsheet has no last column, so it ends where two are empty.
        """
        if not sheets.is_lettered(self._headings):
            return False
        return not any(
            cell for row in cells.rows_in(snapshot, self._view, table.columns, ruled=True) for cell in row.cells[-2:]
        )

    async def _first_sideways(self, start: Snapshot, table: Table) -> bool:
        """Return whether the headings move. Tk has no sideways wheel, and takes Shift with the upright one."""
        await self._turn("right", 1)
        if all(await self._headings_in_place(table)) and self._framed and _has_bar_below(start, table):
            self._hold = ("shift",)
            if await self._turn("right", 1) and all(await self._headings_in_place(table)):
                self._hold = ()
                await self._all_the_way("up")
        return not all(await self._headings_in_place(table))

    async def _page(self) -> Page:
        """Return the rows in view, with the columns of every stop."""
        rows: dict[int, list[Text | None]] = {}
        start = 0
        for stop in self._stops:
            if stop.clicks:
                await self._turn("right", stop.clicks)
            width = len(stop.columns[stop.taken])
            for row in await self._rows_in_view(stop.columns):
                y = next((each for each in rows if abs(each - row.y) <= 4), row.y)
                rows.setdefault(y, [None] * max(1, len(self._headings)))[start : start + width] = row.cells[stop.taken]
            start += width
        if back := sum(stop.clicks for stop in self._stops):
            await self._turn("left", back + 1)
        found = [Row(y, tuple(rows[y])) for y in sorted(rows)]
        said = [[cell.text if cell else "" for cell in row.cells] for row in found]
        return found[said.index(self._headings) + 1 :] if self._headings in said[:3] and not self._framed else found

    async def _rows_in_view(self, columns: Sequence[Span]) -> list[Row]:
        """A scroll bar that lies over the last column can spoil a cell, so a doubt there waits for it to fade."""
        rows: list[Row] = []

        def look(frame: Frame) -> None:
            rows[:] = cells.rows_in(self._controller.screen.read(frame), self._view, columns, ruled=self._ruled)
            doubts = (cell.rect for row in rows for cell in row.cells if cell and cell.unsure)
            if any(rect.right > self._view.right - _SCROLL_BAR for rect in doubts):
                raise Doubt("")

        with contextlib.suppress(Doubt):
            await waiting.until(self._actor, look, _FADE_SECONDS)
        return rows

    async def _rows(self) -> list[Row]:
        pages = [Scrolled(await self._page())]
        while pages[-1].rows and not self._is_past_its_end(pages) and (page := await self._next(pages)):
            pages.append(page)
            if sum(len(each.rows) for each in pages) > 2 * MAX_ROWS:
                raise Trouble(f"has read past the limit of {MAX_ROWS:,} rows")
        if len(pages) > 1:
            back = await self._place_last(pages) if len(pages[-1].shifts) > 1 else 0
            await self._turn("up", max(1, sum(page.clicks for page in pages) - back))
            await self._require_unchanged(pages[0].rows)
        rows = await asyncio.to_thread(stitching.stitched, pages)
        return rows if self._framed else rows[: _end_of(rows)]

    def _is_past_its_end(self, pages: Sequence[Scrolled]) -> bool:
        rows = pages[-1].rows
        if sheets.is_lettered(self._headings):  # nor has it a last row
            return not any(cell for row in rows[len(rows) // 2 :] for cell in row.cells[1:])
        return not self._framed and len(pages) > 1 and _end_of(rows[1:-1]) < len(rows) - 2

    async def _next(self, pages: Sequence[Scrolled]) -> Scrolled | None:
        """Return the page after the last, or None at the end."""
        last, step, before = pages[-1].rows, stitching.per_click(pages), await self._controller.frame()
        clicks = max(1, int((last[-min(4, len(last))].y - last[0].y) / step)) if step else 1
        if not await self._turn("down", clicks) and not await self._is_only_slow(pages, before):
            return None
        if not self._framed:
            self._view = await asyncio.to_thread(_widened, self._view, before, await self._controller.frame())
        for _ in range(2):  # the first look may have caught it on its way
            rows = await self._page()
            found = await asyncio.to_thread(stitching.shifts, last, rows) if rows else []
            if found := [shift for shift in found if shift > -5 and (not step or shift < step * (clicks + 1.5))]:
                return None if found == [found[0]] and abs(found[0]) < 5 else Scrolled(rows, clicks, found)
            await waiting.screen_changes(self._controller, await self._controller.frame(), 0.5)
        if not self._framed and _end_of([*last[:-1]]) < len(last) - 1:
            return None
        raise Trouble(CHANGED if len(last) > 4 else "sees too few rows at once to keep its place. Enlarge the window")

    async def _is_only_slow(self, pages: Sequence[Scrolled], before: Frame) -> bool:
        """Return whether it moves after all. An application that is busy looks just like the end of its list."""
        rows = pages[-1].rows
        if len(pages) == 1:
            self._at = self._at._replace(y=rows[0].y)  # what was taken for its last row may be no part of it
            if await self._turn("down", 1):
                return True
            full = len(rows) > 1 and self._view.bottom - rows[-1].y < 2 * (rows[-1].y - rows[-2].y)
            moved = await waiting.changes_within(self._controller, before, self._view, _SLOW_SECONDS * full)
            if full and self._has_bar and not moved:
                raise Trouble("sees a full list with a scroll bar that does not answer the wheel, so it may hold more")
            return moved
        ways: tuple[Direction, ...] = ("up", "down")
        for way in ways:
            frame = await self._controller.frame()
            if not await self._turn(way, 1):
                if not await waiting.changes_within(
                    self._controller, frame, self._frame.grow(_SCROLL_BAR), self._patience
                ):
                    raise Trouble("sees the list no longer answer the wheel, so it cannot tell whether this is its end")
                await self._controller.observe()
        return bool(clear_changes(before.crop(self._view), (await self._controller.frame()).crop(self._view)))

    async def _place_last(self, pages: list[Scrolled]) -> int:
        """Place a last page of identical rows, by going back from it to rows that differ. Return the clicks taken."""
        step, clicks = stitching.per_click(pages[:-1]), 0
        tops = stitching.places([*pages[:-1], Scrolled((), 1)])[:-1]
        while step and await self._turn("up", 1):
            clicks, rows = clicks + 1, await self._page()
            for page, top in zip(pages[-2::-1], tops[::-1], strict=True):
                fits = [s for s in stitching.shifts(page.rows, rows) if abs(s) < (rows[-1].y - rows[0].y) / 2]
                if len(fits) == 1:
                    shift = top + fits[0] + clicks * step - tops[-1]
                    # A list that scrolls by whole rows stops less than a row short of where they would take it.
                    options = pages[-1].shifts
                    slack = 0 if step % (options[-1] - options[-2]) == 0 else 4
                    pages[-1].shifts = [each for each in options if each <= shift + slack][-1:]
                    return clicks
        return clicks

    async def _require_unchanged(self, first: Page) -> None:
        rows = await self._page()
        fits = stitching.shifts(first, rows) if rows else []
        if not fits or (self._framed and not any(abs(shift) < 5 for shift in fits)):
            await self._all_the_way("up")
            if not (rows := await self._page()) or not any(abs(s) < 5 for s in stitching.shifts(first, rows)):
                raise Trouble(CHANGED)


def _overlap(known: Sequence[str], now: Sequence[str]) -> tuple[int, int] | None:
    """Return where, among the headings in view, the last of those that are known begin, and how many those are."""
    whole = [name for name in known[:-1] if name]
    for start in range(len(now) - 1, -1, -1):
        if whole and now[start] == whole[-1] and start + 1 < len(now):
            return start, 2
    return next(((n, 1) for n, name in enumerate(now) if name and name == known[-1]), None)


def _fewest(stops: Sequence[_Stop]) -> list[_Stop]:
    """Return the stops without those that add no column."""
    kept, owed = list[_Stop](), 0
    for stop in stops:
        if stop.columns[stop.taken] or stop is stops[0]:
            kept, owed = [*kept, replace(stop, clicks=stop.clicks + owed)], 0
        else:
            owed += stop.clicks
    return kept


def _has_bar_below(snapshot: Snapshot, table: Table) -> bool:
    near = table.rect.grow(_SCROLL_BAR)
    bars = [each.rect for each in snapshot.controls if each.kind == "scrollbar" and near.contains(each.rect.centre)]
    return any(bar.width > bar.height for bar in bars) or table.columns[-1][1] >= table.rect.right - 3


def _widened(view: Rect, before: Frame, after: Frame) -> Rect:
    """Return the view of a table with no frame, which is as tall as all that scrolls."""
    moved = [rect for rect in clear_changes(before, after) if min(rect.right, view.right) > max(rect.x, view.x)]
    whole = bounds([view, *moved])
    return view._replace(y=whole.y, height=whole.height)


def _end_of(rows: Sequence[Row]) -> int:
    """Return how many of the rows belong to a table with no frame, which goes on for as long as its rhythm does."""
    gaps = [b.y - a.y for a, b in pairwise(rows)]
    for number, gap in enumerate(gaps[1:], 2):
        widest, lone = max(gaps[: number - 1]), sum(map(bool, rows[number].cells)) == 1 < len(rows[number].cells)
        if gap > widest * (1.15 if lone else 1.9) + 2:
            return number
    return len(rows)
