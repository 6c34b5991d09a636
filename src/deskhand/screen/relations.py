"""Make the detector's separate guesses agree with each other.

It judges each spot from nearby pixels. What only the whole shows is settled here: that two pieces are one line, that a
line stops at a rule or where its control does, and that tabs, headings and the items of a menu come in company.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.screen import fields, windows
from deskhand.screen.parts import FIELDS, INPUTS, TOGGLES, WORDED, in_rows
from deskhand.vision.detector import Box, Detections
from deskhand.vision.ink import between_rules
from deskhand.vision.panes import Pane

_IN_COMPANY = ("tab", "menuitem", "heading", "button")


def reconciled(found: Detections, frame: Frame) -> Detections:
    controls = [box for box in found.controls if box.called or _has_its_shape(box, found.texts)]
    controls = [box for box in controls if not _is_caption_of_toggle(box, controls, found.texts)]
    controls, found = _without_lists(_by_company(controls), found)
    found = replace(found, panes=[*found.panes, *_bare_windows(replace(found, controls=controls), frame.size.rect)])
    controls = _whole_fields(controls, found.texts, frame)
    areas = [pane.rect for pane in found.panes if pane.kind == "area"]
    texts = _joined([part for text in found.texts for part in _parted(text, controls)], controls, areas)
    texts = [replace(text, rect=rect) for text in texts for rect in between_rules(frame.pixels, text.rect)]
    controls = [box if box.called else _by_its_text(box, texts) for box in controls if box.called or _fits(box, texts)]
    controls = [part for box in controls for part in _unstacked(box, texts, controls)]
    controls = [part for box in controls for part in _with_add_on(box, texts, controls, frame)]
    for number, box in enumerate(controls):
        if box.name in INPUTS:
            controls[number], texts = with_its_ink(box, texts, frame)
    return replace(found, texts=texts, controls=controls)


def _whole_fields(controls: Sequence[Box], texts: Sequence[Box], frame: Frame) -> list[Box]:
    """Return the controls with the pieces of a large field put together. Its paper shows how far it goes."""
    tallest = fields.tallest([text.rect for text in texts])

    def whole(box: Box) -> Box:
        rect = fields.whole(frame, box.rect)
        return replace(box, rect=rect, name="area" if rect.height > tallest and rect != box.rect else "field")

    grown = [whole(box) if box.name == "field" and not box.called else box for box in controls]
    kept: list[Box] = []
    for box in sorted((box for box in grown if box.name in ("field", "area")), key=lambda box: -box.rect.area):
        kept += [box] * all(min(each.rect.intersect(box.rect)[2:]) < box.rect.height / 2 for each in kept)
    return [box for box in grown if box.name not in ("field", "area") or any(box is each for each in kept)]


def with_its_ink(field: Box, texts: Sequence[Box], frame: Frame) -> tuple[Box, list[Box]]:
    """Return an input and all the lines, with those in it stopped at its outline and taken to the end of its ink."""
    own, outside, inside = field.rect, [], []
    for text in texts:
        rect = text.rect
        if not 0 <= rect.centre.y - own.y < own.height or rect.right <= own.x - 1 or rect.x >= own.right:
            outside.append(text)
            continue
        if own.x - rect.x > rect.height / 2:  # its caption
            outside.append(replace(text, rect=rect._replace(width=own.x - 1 - rect.x)))
        if (part := rect.intersect(Rect(own.x + 2, own.y, own.width - 4, own.height))).width > 2:
            inside.append(replace(text, rect=part))
    if inside and (arrow := fields.arrow(frame, own)) and any(text.rect.right >= arrow.x for text in inside):
        room = own._replace(width=arrow.x - 1 - own.x)
        inside = [replace(text, rect=text.rect.intersect(room)) for text in inside if text.rect.x < room.right - 2]
        crowded = any(text.rect.right == room.right for text in inside)
        return replace(field, chances={**field.chances, "crowded": crowded}), outside + inside
    if field.name != "field" and inside:  # its arrows are ink too
        return field, outside + [text for text in inside if not fields.is_caret(frame, own, text.rect)]
    marks, _ = fields.count_marks(frame, own) if field.name == "field" else (0, False)
    if not marks and inside and field.chance("hidden") > 0.5:  # reading it will tell
        return field, outside + inside
    if marks > (2 if inside else 1) or field.chance("hidden") > 0.5:
        return replace(field, chances={**field.chances, "hidden": 1}), outside + [
            t for t in inside if t.rect.bottom < own.centre.y
        ]
    last = max(inside, key=lambda text: (text.rect.y > own.centre.y - 4, -text.rect.x), default=None)
    if extent := fields.text_extent(frame, own, last.rect if last else None):
        inside = [text for text in inside if not extent.contains(text.rect.centre)]
        inside.append(replace(last, rect=extent) if last else Box(extent, "text"))
    could_be_hint = last and field.chance("disabled") < 0.15 and 0.005 < last.chance("placeholder") < 0.5
    if could_be_hint and fields.is_pale(frame, inside[-1].rect, [text.rect for text in outside]):
        # Some themes' values are as pale, so it stays unsure.
        inside[-1] = replace(inside[-1], name="placeholder", chances={**inside[-1].chances, "placeholder": 0.7})
    # Light and dark letters in one line are misread.
    mixed = extent and (block := fields.selection(frame, own)) and extent.width > block.width + 4
    chances = {**field.chances, "hidden": 0, "partly_selected": bool(mixed)}
    return replace(field, chances=chances) if inside else field, outside + inside


def _bare_windows(found: Detections, screen: Rect) -> Iterator[Pane]:
    """Yield as a text area the body of each window that has nothing under its bars but text, as a terminal has."""
    outlines = windows.outlines(found, screen)
    for number, window in enumerate(outlines):
        texts, controls = (
            [box for box in each if windows.window_of(box.rect, outlines) == number]
            for each in (found.texts, found.controls)
        )
        bars = [box.rect for box in texts if box.name == "title"][:1]
        for rect in sorted((box.rect for box in controls if box.name != "scrollbar"), key=lambda rect: rect.y):
            bars.append(rect if bars and rect.y < bars[-1].bottom + rect.height else window.rect)
        if bars and window.kind == "window" and not any(box.name in INPUTS for box in controls):
            body = Rect.between(
                window.rect.x + 2, bounds(bars).bottom + 4, window.rect.right - 2, window.rect.bottom - 2
            )
            framed = any(pane.kind in ("area", "table") and pane.rect.is_about(body) for pane in found.panes)
            if body.height > window.rect.height / 2 and not framed:
                yield Pane("area", body)


def _is_caption_of_toggle(box: Box, controls: Sequence[Box], texts: Sequence[Box]) -> bool:
    """Return whether a supposed menu item or field is a toggle's caption.

    A column of radio buttons looks like a menu, but a menu's item holds the whole of its tick. A focus ring or a shade
    around a caption looks like a field, but a field stands clear of a toggle, and has room left.
    """
    own, toggles = box.rect, [each.rect for each in controls if each.name in TOGGLES and not box.called]
    if box.name == "field":
        full = any(own.contains(text.rect.centre) and own.right - text.rect.right < own.height for text in texts)
        return full and any(rect.grow(4).intersect(own).area and rect.x < own.x + own.height for rect in toggles)
    start = Rect(own.x - own.height, own.centre.y, own.height, 1)
    return box.name == "menuitem" and any(rect.intersect(start).area and rect.centre.x < own.x for rect in toggles)


def _without_lists(controls: Sequence[Box], found: Detections) -> tuple[list[Box], Detections]:
    """Take for a table each menu whose second column stops well short of its side, where shortcuts would stand."""
    kept, panes = list(controls), []
    for pane in found.panes:
        texts = [text for text in found.texts if pane.kind == "popup" and pane.rect.contains(text.rect.centre)]
        ends = [row[-1].rect for row in in_rows(texts) if len(row) > 1]
        if len(ends) > 1 and pane.rect.right - bounds(ends).right > 4 * ends[0].height:
            kept = [box for box in kept if box.name != "menuitem" or not pane.rect.contains(box.rect.centre)]
            pane = pane._replace(kind="table")
        panes.append(pane)
    return kept, replace(found, panes=panes)


def _with_add_on(box: Box, texts: Sequence[Box], controls: Sequence[Box], frame: Frame) -> list[Box]:
    """Return a field, and as a button the tinted unit or sign that is joined to it, which is none of its value."""
    own = box.rect.intersect(frame.size.rect)
    lines = [text.rect for text in texts if own.contains(text.rect.centre)]
    # In a field with less padding, a selection looks the same.
    if box.name != "field" or box.called or not lines or own.height < max(30, 2.4 * lines[0].height) or own.width < 20:
        return [box]
    beside = [each.rect for each in controls if each.name == "field" and each.rect.width > 2 * own.width]
    for other in (rect for rect in beside if rect.is_level_with(own) and rect.grow(2).intersect(own).area):
        if own.width < 3 * own.height and fields.paper(frame, own) != fields.paper(frame, other):
            return [replace(box, name="button")]
    if not (width := fields.add_on_width(frame, own)):
        return [box]
    add_on, rest = own._replace(width=width), own._replace(x=own.x + width, width=own.width - width)
    return [replace(box, name="button", rect=add_on), replace(box, rect=rest)]


def _unstacked(box: Box, texts: Sequence[Box], controls: Sequence[Box]) -> list[Box]:
    """Return an input cut into its rows, if each has a caption of its own: fields that touch are found as one."""
    own = box.rect
    rows = in_rows(text for text in texts if own.contains(text.rect.centre)) if box.name in (*FIELDS, "list") else []
    inputs = [each.rect for each in controls if each.name in INPUTS] if len(rows) > 1 else []
    before = [t.rect for t in texts if t.rect.right < own.x and not any(r.contains(t.rect.centre) for r in inputs)]
    if len(rows) < 2 or not all(any(abs(rect.centre.y - row[0].rect.centre.y) < 4 for rect in before) for row in rows):
        return [box]
    height = own.height // len(rows)
    return [replace(box, rect=own._replace(y=own.y + n * height, height=height)) for n in range(len(rows))]


def _has_its_shape(box: Box, texts: Sequence[Box]) -> bool:
    if box.name == "menuitem":
        lines = [text.rect.height for text in texts if box.rect.contains(text.rect.centre)]
        return box.rect.height < 3.2 * max(lines, default=box.rect.height) or box.chance("menuitem") > 0.98
    return box.name not in TOGGLES[:2] or max(box.rect[2:]) < 1.8 * min(box.rect[2:])


def _fits(box: Box, texts: Sequence[Box]) -> bool:
    """Return whether the text that a control has, or lacks, is as it would be on a real one."""
    own = box.rect
    on_it = [
        text.rect
        for text in texts
        if abs(text.rect.centre.y - own.centre.y) < own.height / 2 and text.rect.intersect(own).area
    ]
    if box.name not in INPUTS and any(
        rect.width - rect.intersect(own).width > 2 * rect.height and rect.intersect(own).width > rect.height
        for rect in on_it
    ):
        return False  # a few words out of a sentence
    if box.name in INPUTS and any(rect.x + rect.height < own.x < rect.right - 4 * rect.height for rect in on_it):
        return False  # its side would have cut the line
    return bool(on_it) or box.name not in (*WORDED, "icon") or own.width < 3 * own.height


def _by_its_text(box: Box, texts: Sequence[Box]) -> Box:
    """Settle a doubt between a button and a field: a button's words are in its middle, and a field's at its start."""
    if box.name not in ("button", "field") or min(box.chance("button"), box.chance("field")) < 0.005:
        return box
    if len(on_it := [text.rect for text in texts if box.rect.contains(text.rect.centre)]) != 1:
        return box
    before, after = on_it[0].x - box.rect.x, box.rect.right - on_it[0].right
    if abs(before - after) <= 4:
        return replace(box, name="button")
    return replace(box, name="field") if before < box.rect.height / 2 < box.rect.height < after - before else box


def _by_company(controls: Sequence[Box]) -> list[Box]:
    """Return the controls, with each run of them that touch given the kind that the whole run votes for."""
    worded = [box for box in controls if box.name in _IN_COMPANY and not box.called]
    runs: list[list[Box]] = []
    for row in in_rows(worded):
        for before, box in zip([None, *row], row, strict=False):
            alike = before and abs(before.rect.height - box.rect.height) < box.rect.height / 4
            if not (before and alike and box.rect.x - before.rect.right < box.rect.height / 4):
                runs.append([])
            runs[-1].append(box)
    kept = [box for box in controls if box.name not in _IN_COMPANY or box.called]
    for run in runs:
        votes = {kind: sum(box.chance(kind) for box in run) / len(run) for kind in _IN_COMPANY}
        kinds = [max(_IN_COMPANY, key=lambda kind: votes[kind] ** 2 * box.chance(kind)) for box in run]
        for box, kind in zip(run, kinds, strict=True):
            peers = (other for other in worded if other is not box and (other in run or other.name == "menuitem"))
            if kind == "tab" and _is_caption_of_input(box, controls):
                continue
            if kind != "menuitem" or any(_is_next_to(box.rect, other.rect) for other in peers):
                kept.append(replace(box, name=kind))
    return kept


def _is_caption_of_input(tab: Box, controls: Sequence[Box]) -> bool:
    """Return whether what was taken for a tab has no other in its row, and an input after it."""
    row = [each for each in controls if each is not tab and each.rect.is_level_with(tab.rect)]
    return all(each.name != "tab" for each in row) and any(e.name in INPUTS and e.rect.x > tab.rect.x for e in row)


def _is_next_to(one: Rect, other: Rect) -> bool:
    beside = abs(one.centre.y - other.centre.y) < one.height / 3 and one.grow(one.height // 2).intersect(other).area
    stacked = abs(one.x - other.x) + abs(one.right - other.right) < 2 * one.height
    return bool(beside or (stacked and abs(one.centre.y - other.centre.y) < 1.7 * one.height))


def _parted(text: Box, controls: Sequence[Box]) -> list[Box]:
    """Return a line cut between the controls that it runs across, as the words of a tight menu bar do."""
    own = text.rect
    under = sorted(
        box.rect
        for box in controls
        if box.name in WORDED
        and box.rect.intersect(own).height > 0.7 * own.height
        and box.rect.intersect(own).width > own.height
    )
    if len(under) < 2 or any(abs(after.x - before.right) > own.height for before, after in pairwise(under)):
        return [text]
    cuts = [own.x, *((before.right + after.x) // 2 for before, after in pairwise(under)), own.right]
    return [
        replace(text, rect=own._replace(x=left, width=right - left)) for left, right in pairwise(cuts) if right > left
    ]


def _joined(texts: Sequence[Box], controls: Sequence[Box], areas: Sequence[Rect]) -> list[Box]:
    """Return the lines, with the pieces of one that stand no more than a space apart put together."""
    lines: list[Box] = []
    for row in in_rows(texts):
        lines.append(row[0])
        for text in row[1:]:
            last, own = lines[-1], text.rect
            height, gap = max(last.rect.height, own.height), own.x - last.rect.right
            roles = {last.name, text.name}
            # In a terminal a space is as wide as a letter.
            space = 1.4 if any(area.holds(own) and area.holds(last.rect) for area in areas) else 0.55
            near = gap < (-2 if roles & {"link", "cell"} else space * height) and (
                "link" not in roles or len(roles) == 1
            )
            level = min(own.bottom, last.rect.bottom) - max(own.y, last.rect.y) > 0.7 * min(
                own.height, last.rect.height
            )
            together = all(box.rect.contains(last.rect.centre) == box.rect.contains(own.centre) for box in controls)
            if near and level and (together or gap < -height):
                lead = max(last, text, key=lambda box: box.rect.width)
                chances = {**lead.chances, "cut_off": text.chance("cut_off")}
                lines[-1] = replace(lead, rect=last.rect.union(own), chances=chances)
            else:
                lines.append(text)
    return lines
