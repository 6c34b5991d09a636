"""A snapshot for people and programs: what `deskhand inspect` prints, with a target for each control."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from deskhand.screen import queries
from deskhand.screen.matching import literal
from deskhand.screen.parts import INPUTS, TOGGLES, WORDED, Control, as_name, smallest_at
from deskhand.screen.queries import Miss, Query
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text

Json = dict[str, Any]

_MOST_ANCHORS = 3


def as_json(snapshot: Snapshot, *, targets: bool = True) -> Json:
    """Return the snapshot in the shape that docs/inspect.md gives."""
    controls = [each for each in snapshot.controls if each.kind != "heading"]
    return {
        "width": snapshot.frame.size.width,
        "height": snapshot.frame.size.height,
        "windows": [
            {"title": each.title, "box": list(each.rect), "active": each.active, "popup": each.popup,
             "dimmed": each.dimmed, "covered": [list(part) for part in each.covered]}
            for each in snapshot.windows
        ],
        "groups": [{"title": each.title, "box": list(each.rect)} for each in snapshot.groups],
        "controls": [
            _control(each, snapshot) | ({"target": target_for(each, snapshot)} if targets else {}) for each in controls
        ],
        "tables": [
            {"box": list(each.rect), "headings": each.headings, "rows": each.rows,
             "unsure": _places(each.cells, "unsure"), "cut_off": _places(each.cells, "cut_off")}
            for each in snapshot.tables
        ],
        "text": [
            {"text": each.text, "box": list(each.rect), "unsure": each.unsure, "cut_off": each.cut_off}
            for each in remaining(snapshot)
        ],
    }  # fmt: skip


def remaining(snapshot: Snapshot) -> list[Text]:
    """Return the text that is no control's name or value, no table's cell and no window's title."""
    used = [each.caption.rect for each in snapshot.controls if each.caption]
    used += [line.rect for table in snapshot.tables for line in (*table.head, *table.lines)]
    used += [window.heading.rect for window in snapshot.windows if window.heading]
    return [t for t in snapshot.texts if t.kind == "text" and not any(rect.contains(t.rect.centre) for rect in used)]


def target_for(control: Control, snapshot: Snapshot) -> Json | None:
    """Return the shortest target that finds just this control, or None if it is behind a dialog."""
    for query in () if control.dimmed else _descriptions(control, snapshot):
        try:
            if queries.resolve(query, snapshot).control is control:
                return {key: value for key, value in asdict(query).items() if value}
        except Miss:
            continue
    return None


def written(target: Json) -> str:
    """Return a target as it stands in a routine. YAML reads JSON's quoted text back exactly."""
    parts = (
        f"{key}: {value if key in ('kind', 'nth', 'of') else json.dumps(value, ensure_ascii=False)}"
        for key, value in target.items()
    )
    return f"{{{', '.join(parts)}}}"


def _descriptions(control: Control, snapshot: Snapshot) -> Iterator[Query]:
    name, kind = _written(control.caption), control.kind
    plain = [Query(kind=kind)]
    if name and kind in (*WORDED, *TOGGLES):
        plain = [Query(text=name)] * (kind in WORDED) + [Query(text=name, kind=kind)]
    elif name:
        plain = [Query(label=name)] * (kind in INPUTS) + [Query(label=name, kind=kind)]
    yield from plain
    window = None if control.window is None else snapshot.windows[control.window]
    group = smallest_at(snapshot.groups, control.rect.centre)
    titles = [each.title for each in (group, window) if each and each.title and name]
    own = control.rect
    others = [
        t for t in snapshot.texts if t.kind == "text" and not t.unsure and t != control.caption and len(t.text) > 1
    ]
    row = sorted(
        (text for text in others if text.rect.is_level_with(own) and text.rect.x < own.x), key=lambda text: text.rect.x
    )
    yield from (replace(each, row=_written(text)) for text in row[:_MOST_ANCHORS] for each in plain)
    yield from (replace(each, within=literal(title)) for title in titles for each in plain)
    above = sorted(
        (text for text in others if text.rect.bottom < own.y), key=lambda text: math.dist(text.rect.centre, own.centre)
    )
    yield from (replace(each, near=_written(text)) for text in above[: _MOST_ANCHORS * bool(name)] for each in plain)
    for query in (plain[-1], Query(kind=kind)):
        try:
            alike = [found.control for found in queries.candidates(query, snapshot)]
        except Miss:
            continue
        if control in alike:
            yield replace(query, nth=alike.index(control) + 1, of=len(alike))


def _written(text: Text | None) -> str:
    """Return the words as a target gives them, in which a star and double braces have meanings."""
    name = as_name(text)
    name = literal(name).replace("＃", "#").replace("{{", "{ {")
    return name.partition("...")[0] + "*" if text and text.cut_off else name


def _control(control: Control, snapshot: Snapshot) -> Json:
    window = None if control.window is None else snapshot.windows[control.window]
    group = smallest_at([each for each in snapshot.groups if each.legend.window == control.window], control.rect.centre)
    return {
        "kind": control.kind, "name": control.name or None, "value": control.value, "checked": control.checked,
        "enabled": control.enabled and not control.dimmed, "selected": control.selected, "unsure": control.unsure,
        "cut_off": control.cut_off, "hidden": control.hidden, "box": list(control.rect),
        "window": window and window.title, "group": group and group.title,
    }  # fmt: skip


def _places(cells: list[list[Text | None]], flag: str) -> list[list[int]]:
    return [[r, c] for r, row in enumerate(cells) for c, cell in enumerate(row) if cell and getattr(cell, flag)]
