"""From a description to one place on the screen, or to the reason why there is not exactly one.

The picture is tried first, since it takes milliseconds. It decides only when the target is there pixel for pixel and
nothing new on the whole screen resembles it. Every other case is decided by reading. Where the target used to be never
breaks a tie. Everything here blocks.
"""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.locators.pictures import Picture, moved
from deskhand.locators.targets import Target
from deskhand.screen import matching, queries
from deskhand.screen.parts import in_reading_order
from deskhand.screen.queries import Found, Miss
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match, onnx


def locate(target: Target, frame: Frame, screen: ScreenReader, *, strict: bool = False) -> Found:
    """Raises `Miss`. The target's parameters have been filled in."""
    if found := by_picture(target, frame):
        return found
    if target.tooltip:  # another theme may draw another icon much like it
        raise Miss(queries.NO_MATCH, absent=True)
    if target.needs_ocr or (target.around and onnx.available()):
        found = by_reading(target, screen.read(frame))
    else:
        found = queries.only(target, pictured(target, frame))
        found = _shifted(target, found, None) if target.offset else found
    if strict and target.image:
        _require_same_look(target, target.image, frame, found)
    return found


def by_picture(target: Target, frame: Frame) -> Found | None:
    picture = target.image
    if not picture or not (legend := picture.legend) or legend.naming != target.naming:
        return None
    if target.nth or target.near or target.offset or target.within:
        return None
    places = sightings(frame, picture, legend.parts[0])
    exact = [at for at in places if _shows(frame, picture, legend.parts, at)]
    if len(exact) != 1 or (len(places) - 1 > legend.rivals and not target.tooltip):
        return None
    at = exact[0]
    if target.around and not (legend.neighbour and _shows(frame, picture, [legend.neighbour], at)):
        return None
    subject = moved(legend.subject, at)
    if not subject.intersect(frame.size.rect).area:
        return None
    if target.row:  # the first part was the row's words: the thing beside them may have a twin
        row = Rect(0, subject.y, frame.size.width, subject.height).grow(subject.height // 2 + 4)
        if len(sightings(frame.crop(row), picture, legend.parts[-1])) > 1:
            return None
    point = Point(legend.point.x + at.x, legend.point.y + at.y)
    kind = target.kind or ("field" if target.label else "")
    return Found(point, subject, kind, tuple(moved(part, at) for part in legend.parts), "image")


def sightings(frame: Frame, picture: Picture, part: Rect) -> list[Point]:
    """Return where the picture's corner would be, for each place that resembles this part of it without its margin."""
    margin = min(part.height // 3, part.width // 4)
    core = Rect(part.x + margin, part.y + 1, part.width - 2 * margin, part.height - 2)
    return [Point(at.x - core.x, at.y - core.y) for at in match.resembling(frame, picture.pixels[core.slices])]


def by_reading(target: Target, snapshot: Snapshot) -> Found:
    chosen = queries.only(target, queries.narrowed(target, snapshot, candidates(target, snapshot)))
    if target.around and not any(matching.phrases(snapshot.texts, each).sure for each in target.around):
        around = ", ".join(f'"{each}"' for each in target.around)
        raise Miss(f"found it at {chosen.point}, but none of its neighbours ({around}), so this is another screen")
    return _shifted(target, chosen, snapshot) if target.offset else chosen


def candidates(target: Target, snapshot: Snapshot) -> list[Found]:
    """Return all that fit the description, wherever they are."""
    described = target.text or target.label or target.kind
    return queries.candidates(target, snapshot) if described else pictured(target, snapshot.frame)


def pictured(target: Target, frame: Frame) -> list[Found]:
    assert target.image
    part = target.image.legend.parts[-1] if target.image.legend else target.image.rect
    places = match.find(frame, target.image.pixels[part.slices])
    return in_reading_order(Found(place.centre, place, by="image") for place in places)


def _shifted(target: Target, found: Found, snapshot: Snapshot | None) -> Found:
    """Return the match moved by the target's offset, which grows with the thing that it is measured from."""
    assert target.offset
    anchor = found.evidence[-1] if target.text else found.rect
    scale = anchor.width / target.at.width if target.at and target.at.width else 1
    scale = 1 if abs(scale - 1) < 0.06 else scale
    if target.kind == "canvas" and target.at and abs(anchor.height / max(1, target.at.height) - scale) > 0.1:
        raise Miss(f"found a canvas of {anchor.width}x{anchor.height}, which has another shape than it had")
    point = Point(*(round(at + by * scale) for at, by in zip(anchor.centre, target.offset, strict=True)))
    if snapshot and target.kind == "area" and (control := snapshot.control_at(point)) and control.kind != "area":
        raise Miss(f"found a {control.kind} at {point}, where there was nothing")
    return replace(
        found,
        point=point,
        rect=anchor,
        by="offset",
        control=None if target.text else found.control,
        kind="area" if target.text else found.kind,
    )


def _shows(frame: Frame, picture: Picture, parts: Sequence[Rect], at: Point) -> bool:
    return all(match.identical(frame, picture.pixels[part.slices], moved(part, at)) for part in parts)


def _require_same_look(target: Target, picture: Picture, frame: Frame, found: Found) -> None:
    legend = picture.legend
    if not legend:
        parts, near = [picture.rect], found.rect
    elif legend.naming == target.naming:
        parts, near = list(legend.parts[: 1 if target.label else None]), None
    elif target.text and legend.naming[0] == target.text:  # the same button, in another row
        parts, near = [legend.parts[-1]], found.rect
    else:  # it shows another value of a parameter, so only its surroundings can be compared
        parts, near = list(filter(None, [legend.neighbour])), None
    for part in parts:
        places = [moved(part, at) for at in sightings(frame, picture, part) if _shows(frame, picture, [part], at)]
        if not any(place.intersect(near or place).area for place in places):
            raise Miss(f"found it at {found.point}, but it looks different, which --strict does not allow")
    was = legend.subject if legend and target.label else found.rect
    if max(abs(was.width - found.rect.width), abs(was.height - found.rect.height)) > 6:
        raise Miss(f"found it at {found.point}, but its size has changed, which --strict does not allow")


def nearest(target: Target, snapshot: Snapshot) -> list[Rect]:
    """Return the places of the things that are most like a target which is not there."""
    wanted = target.text or target.label
    names = [(each.name, each.rect) for each in snapshot.inputs] if target.label else []
    names = names or [(text.text, text.rect) for text in snapshot.texts if matching.resembles(text.text, wanted)]
    return [rect for _, rect in sorted(names, key=lambda pair: -matching.likeness(pair[0], wanted))[:3]]


def what_was_tried(target: Target, snapshot: Snapshot | None) -> str:
    """Return what was looked for, to explain a target of which there is no trace."""
    ways = [f"at {target.at.centre}"] if target.at else []
    ways += ["by image"] if target.image else []
    ways += ["by text"] if target.needs_ocr else []
    ways += ["by the icons' tooltips"] if target.tooltip else []
    wanted = target.text or target.label
    return f", looking {', '.join(ways)}{queries.instead(snapshot, wanted) if snapshot and wanted else ''}"
