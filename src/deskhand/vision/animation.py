"""Learn which parts of a screen move by themselves: clocks, spinners, videos and block cursors.

Without this they would hold up every action, and make an action that did nothing look as if it had worked.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from deskhand.core.geometry import Rect
from deskhand.vision.changes import Change

FORGET_AFTER = 2.5
"""Seconds without movement. Longer than a clock's tick, even on a slow machine."""
LEAST_SPAN = 0.4
"""One repaint can arrive in pieces; movement that goes on for longer than this is not one repaint."""
LEAST_MOVES = 3
"""A notice that something is loading, and then the thing itself, are only two."""
MOST_AREAS = 100


@dataclass
class _Area:
    rect: Rect
    first: float
    last: float
    moves: int = 1

    @property
    def proven(self) -> bool:
        return self.moves >= LEAST_MOVES and self.last - self.first >= LEAST_SPAN

    def holds(self, rect: Rect) -> bool:
        return self.rect.grow(3).intersect(rect).area >= 0.75 * rect.area

    def continues_in(self, rect: Rect) -> bool:
        """Return whether a change is more of the same movement.

        A dialog that opens over a spinner overlaps it, but is far too large to be the spinner.
        """
        return bool(self.rect.grow(8).intersect(rect).area) and rect.area <= 6 * self.rect.area + 400


class AnimatedRegions:
    def __init__(self) -> None:
        self._areas: list[_Area] = []

    def note(self, changes: Iterable[Change], now: float, *, unprompted: bool) -> None:
        """Take in what changed since the last look. Only `unprompted` changes, which no input explains, teach."""
        for change in changes:
            if change.is_caret:
                continue
            if not unprompted:
                for area in self._areas:
                    if area.proven and area.holds(change.rect):
                        area.last = now
                continue
            near = [area for area in self._areas if area.continues_in(change.rect)]
            joined = _Area(change.rect, min((area.first for area in near), default=now), now)
            for area in near:
                joined.rect = joined.rect.union(area.rect)
                joined.moves = max(joined.moves, area.moves + (area.last < now))
                self._areas.remove(area)
            self._areas.append(joined)
        self._areas = [area for area in self._areas[-MOST_AREAS:] if now - area.last <= FORGET_AFTER]

    @property
    def rects(self) -> list[Rect]:
        return [area.rect.grow(3) for area in self._areas if area.proven]

    def known(self) -> "AnimatedRegions":
        """Return a copy of what has been proved so far."""
        known = AnimatedRegions()
        known._areas = [replace(area) for area in self._areas if area.proven]
        return known

    def without(self, changes: Iterable[Change]) -> list[Change]:
        """Return the changes that are neither carets nor known movement."""
        known = [area for area in self._areas if area.proven]
        return [each for each in changes if not each.is_caret and not any(area.holds(each.rect) for area in known)]
