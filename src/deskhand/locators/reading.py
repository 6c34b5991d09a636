"""The verbs that read: a value, a text area, or a table from its top to its end."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators import waiting
from deskhand.locators.actor import Actor
from deskhand.locators.scrolling import TableReader
from deskhand.locators.targets import Target
from deskhand.screen import queries, values
from deskhand.screen.parts import Control, in_rows, words_of
from deskhand.screen.queries import Doubt
from deskhand.screen.sheets import Sheet
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text


async def read_text(actor: Actor, what: Target | Rect, patience: float) -> str:
    """Return the value at a label, all that a text area holds, or the lines in a region. Raises `Miss`."""

    def look(frame: Frame) -> str | Control:
        snapshot = actor.controller.screen.read(frame)
        if isinstance(what, Rect):
            return _in_region(snapshot, what)
        area = queries.candidates(what, snapshot)
        if not what.label or (area and all(each.kind == "area" for each in area)):
            return queries.resolve(replace(what, kind="area"), snapshot).control or ""
        return values.read(what, snapshot)

    await waiting.uncover(actor.controller)
    found, _ = await waiting.until(actor, look, patience)
    if isinstance(found, str):
        return found
    rows = await TableReader(actor, patience).read_area(found.rect)
    return _sure([row.cells[0] for row in rows])


async def read_table(actor: Actor, target: Target, columns: Sequence[str], patience: float) -> Sheet:
    """Return a table, or some of its columns, of which every cell is sure. Raises `Miss`."""
    sheet = await TableReader(actor, patience).read(target)
    sheet = sheet.only(columns) if columns else sheet
    await asyncio.to_thread(sheet.require_sure)
    return sheet


def _in_region(snapshot: Snapshot, region: Rect) -> str:
    if not snapshot.frame.size.rect.holds(region):
        raise Doubt(f"cannot read the region {region}, which is not all on the screen of {snapshot.frame.size}")
    lines = [line for line in snapshot.lines if line.rect.grow(-2).intersect(region).area and line.text]
    if cut := next((line.text for line in lines if not region.grow(2).holds(line.rect)), None):
        raise Doubt(f'cannot tell the text: the region\'s edge cuts through "{cut.text}"', places=[cut.rect])
    return _sure([words_of(row) for row in in_rows(lines)])


def _sure(lines: Sequence[Text | None]) -> str:
    for number, line in enumerate(lines, 1):
        if line and (line.unsure or (line.cut_off and "..." not in line.text)):
            why = "cannot be read for certain" if line.unsure else "is cut off"
            raise Doubt(f'cannot tell line {number}: "{line.text}" {why}')
    return "\n".join(line.text for line in lines if line)
