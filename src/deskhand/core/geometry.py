"""Points and rectangles in pixels, with the origin at the top left."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def rect(self) -> "Rect":
        return Rect(0, 0, self.width, self.height)

    def fit(self, limit: "Size") -> "Size":
        """Return the largest size of this shape within `limit`. Never enlarges."""
        scale = min(1.0, limit.width / self.width, limit.height / self.height)
        return Size(max(1, round(self.width * scale)), max(1, round(self.height * scale)))


class Rect(NamedTuple):
    """A rectangle, whose `right` and `bottom` lie just outside it."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at ({self.x}, {self.y})"

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Rect":
        return cls(left, top, max(0, right - left), max(0, bottom - top))

    @classmethod
    def around(cls, centre: Point, width: int, height: int) -> "Rect":
        return cls(centre.x - width // 2, centre.y - height // 2, width, height)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        x, y, width, height = self
        return Point(x + width // 2, y + height // 2)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for indexing an image."""
        return slice(max(0, self.y), max(0, self.bottom)), slice(max(0, self.x), max(0, self.right))

    def contains(self, point: Point) -> bool:
        return 0 <= point.x - self.x < self.width and 0 <= point.y - self.y < self.height

    def holds(self, other: "Rect") -> bool:
        return self.intersect(other) == other

    def is_about(self, other: "Rect", share: float = 0.4) -> bool:
        """Return whether the two are one thing, outlined a little differently."""
        return self.intersect(other).area > share * self.union(other).area

    def is_level_with(self, other: "Rect") -> bool:
        """Return whether the two are in one row, as words on a line are."""
        return abs(self.centre.y - other.centre.y) <= 0.6 * max(self.height, other.height)

    def intersect(self, other: "Rect") -> "Rect":
        """Return the shared part; its area is 0 when there is none."""
        # Spelled out, since reading a screen calls this tens of thousands of times.
        (x, y, width, height), (other_x, other_y, other_width, other_height) = self, other
        left, top = max(x, other_x), max(y, other_y)
        right, bottom = min(x + width, other_x + other_width), min(y + height, other_y + other_height)
        return Rect(left, top, max(0, right - left), max(0, bottom - top))

    def union(self, other: "Rect") -> "Rect":
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Rect.between(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def grow(self, margin: int) -> "Rect":
        return Rect.between(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)


def rescale(point: Point, source: Size, target: Size) -> Point:
    """Return the pixel of `target` under the centre of a pixel of `source`, so that edges map inside edges."""
    return Point(
        (2 * point.x + 1) * target.width // (2 * source.width),
        (2 * point.y + 1) * target.height // (2 * source.height),
    )


def bounds(rects: Sequence[Rect]) -> Rect:
    whole = rects[0]
    for rect in rects[1:]:
        whole = whole.union(rect)
    return whole


def merge_overlapping(rects: Iterable[Rect]) -> list[Rect]:
    merged: list[Rect] = []
    for rect in rects:
        while touching := [other for other in merged if other.intersect(rect).area]:
            for other in touching:
                merged.remove(other)
                rect = rect.union(other)
        merged.append(rect)
    return merged
