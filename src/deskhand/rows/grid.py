"""What every kind of row file is read into, before anything is known about headers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from deskhand.core.spreadsheets import heading_key

MAX_BYTES = 50 << 20
MAX_ROWS = 100_000
MAX_COLUMNS = 1000
HEADER_WITHIN = 50
MOST_LINES = MAX_ROWS + HEADER_WITHIN + 1
"""That are read: enough to tell that a file has too many rows."""


@dataclass(frozen=True)
class Unclear:
    """A cell that cannot be typed without guessing. That matters only if a parameter takes it."""

    why: str


Cell = str | Unclear


class Line(NamedTuple):
    number: int
    """As an editor or a spreadsheet counts."""
    cells: Sequence[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell]


def find_header(lines: Sequence[Line], names: Collection[str]) -> tuple[int, int]:
    """Return how many of the names the likeliest header has, and its index. `lines` must not be empty."""
    keys = set(map(heading_key, names))
    found = [len(keys.intersection(map(heading_key, line.filled))) for line in lines[:HEADER_WITHIN]]
    return max(found), found.index(max(found))


def tidy(text: str) -> str:
    """Return the text without the space around it that nobody can see in a spreadsheet."""
    return text.strip().strip("\ufeff\u200b").strip()
