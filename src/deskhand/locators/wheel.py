"""Where to turn the wheel. A list or a text area takes it, and a drop-down or a spin box changes its value."""

from deskhand.core.geometry import Point, Rect
from deskhand.screen.snapshot import Snapshot

_STRIDE = 16


def takes_it(snapshot: Snapshot, point: Point) -> bool:
    """Return whether there is something at this point that may scroll by itself."""
    return any(rect.contains(point) for rect in _scrolling(snapshot))


def on_page(snapshot: Snapshot, near: Point, *, off_lists: bool) -> Point:
    """Return the nearest point of the same window and height at which the wheel changes no value.

    A column that is clear from top to bottom is best, since things pass under the pointer as the page moves. The page
    itself can look like a list, so a point leaves one only with `off_lists`.
    """
    window = snapshot.window_at(near)
    limit = (window.rect if window else snapshot.frame.size.rect).grow(-6)
    changing = [each.rect for each in snapshot.controls if each.kind in ("list", "spinbox", "slider", "tab")]
    taken = [rect.grow(4) for rect in (*changing, *(_scrolling(snapshot) if off_lists else ()))]
    level = (Point(x, near.y) for x in (near.x, *range(limit.x, limit.right, _STRIDE)))
    free = [at for at in level if snapshot.window_at(at) is window and not any(rect.contains(at) for rect in taken)]
    return min(free, key=lambda at: (any(r.x <= at.x < r.right for r in changing), abs(at.x - near.x)), default=near)


def _scrolling(snapshot: Snapshot) -> list[Rect]:
    return [each.rect for each in snapshot.tables] + [each.rect for each in snapshot.controls if each.kind == "area"]
