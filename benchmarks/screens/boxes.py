"""Arithmetic on boxes, which are [x, y, width, height]."""

Box = list[int]


def area(box: Box) -> int:
    return max(box[2], 0) * max(box[3], 0)


def common(a: Box, b: Box) -> Box:
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return [x, y, max(0, min(a[0] + a[2], b[0] + b[2]) - x), max(0, min(a[1] + a[3], b[1] + b[3]) - y)]


def iou(a: Box, b: Box) -> float:
    shared = area(common(a, b))
    return shared / (area(a) + area(b) - shared or 1)


def share(inner: Box, outer: Box) -> float:
    """How much of `inner` lies in `outer`."""
    return area(common(inner, outer)) / (area(inner) or 1)


def centre(box: Box) -> tuple[int, int]:
    return box[0] + box[2] // 2, box[1] + box[3] // 2


def holds(box: Box, point: tuple[int, int]) -> bool:
    return box[0] <= point[0] < box[0] + box[2] and box[1] <= point[1] < box[1] + box[3]


def without(box: Box, covers: list[Box]) -> list[Box]:
    """The pieces of `box` that no cover hides."""
    if not area(box):
        return []
    if not covers:
        return [box]
    (x, y, w, h), (cx, cy, cw, ch) = box, common(box, covers[0])
    around = [
        [x, y, w, cy - y],
        [x, cy + ch, w, y + h - cy - ch],
        [x, cy, cx - x, ch],
        [cx + cw, cy, x + w - cx - cw, ch],
    ]
    return [piece for part in (around if cw and ch else [box]) for piece in without(part, covers[1:])]
