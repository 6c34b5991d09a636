"""A snapshot in few words, for a model that works by names. Every text is quoted, so that it cannot pass for a rule."""

import json
from collections import Counter

from deskhand.screen import dialogs, report
from deskhand.screen.parts import INPUTS, Control, Window, in_reading_order
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text

MOST_CHARACTERS = 12_000
_MOST_ROWS = 30
_MOST_CHANGES = 25
_LONGEST_VALUE = 1500


def in_words(snapshot: Snapshot, limit: int = MOST_CHARACTERS) -> str:
    """Return each window from the front, with a line for each of its controls, tables and texts. Blocks."""
    lines = []
    for window in (*snapshot.windows, None):
        if window and window.dimmed:
            lines.append(f"{_heading(window, snapshot)}, behind a dialog")
        elif own := _contents(snapshot, window):
            lines += [_heading(window, snapshot), *(f"  {line}" for line in own)]
    text = "\n".join(lines) or "Nothing can be read on the screen."
    return text if len(text) <= limit else text[:limit].rpartition("\n")[0] + "\n(There is more.)"


def what_changed(before: Snapshot, after: Snapshot) -> str:
    """Return the lines that have come and those that have gone. Blocks."""
    old, new = (Counter(line.strip() for line in in_words(each, 10**6).split("\n")) for each in (before, after))
    came, went = list(new - old), list(old - new)
    named = {line.partition(" = ")[0].removesuffix(" ticked").removesuffix(" not") for line in came}
    went = [line for line in went if line.partition(" = ")[0].removesuffix(" ticked").removesuffix(" not") not in named]
    parts = [f"{title}: {_some(lines)}" for title, lines in (("Now", came), ("Gone", went)) if lines]
    return "\n".join(parts) or "No words or values changed."


def _some(lines: list[str]) -> str:
    return "; ".join(lines[:_MOST_CHANGES]) + f"; and {len(lines) - _MOST_CHANGES} more" * (len(lines) > _MOST_CHANGES)


def _heading(window: Window | None, snapshot: Snapshot) -> str:
    if not window:
        return "Outside any window" if snapshot.windows else "Screen"
    name = "Open menu or list" if window.popup else f"Window {_quoted(window.title)}".removesuffix(' ""')
    return name + ", in front" * (len(snapshot.windows) > 1 and window is dialogs.front(snapshot))


def _contents(snapshot: Snapshot, window: Window | None) -> list[str]:
    controls = [
        each
        for each in snapshot.controls
        if each.kind not in ("heading", "scrollbar") and (each.name or each.kind != "icon") and not each.dimmed
    ]
    areas = [each.rect for each in controls if each.kind == "area" and len(each.value or "") <= _LONGEST_VALUE]
    texts = [text for text in report.remaining(snapshot) if not any(area.holds(text.rect) for area in areas)]
    things: list[Control | Text] = [*controls, *texts]
    lines = [
        _control(each, snapshot) if isinstance(each, Control) else _text(each)
        for each in in_reading_order(things)
        if snapshot.window_at(each.rect.centre) is window
    ]
    for table in (each for each in snapshot.tables if snapshot.window_at(each.rect.centre) is window):
        lines.append("table " + " | ".join(map(_quoted, table.headings)))
        lines += ["  " + " | ".join(_text(c) if c else '""' for c in row) for row in table.cells[:_MOST_ROWS]]
        lines += [f"  and {len(table.cells) - _MOST_ROWS} more rows in view"] * (len(table.cells) > _MOST_ROWS)
    return lines


def _control(control: Control, snapshot: Snapshot) -> str:
    said = f"{control.kind} {_quoted(control.name)}".removesuffix(' ""')
    twins = [each for each in snapshot.controls if (each.kind, each.name) == (control.kind, control.name)]
    if (len(twins) > 1 or not control.name) and (target := report.target_for(control, snapshot)):
        said = f"{control.kind} {json.dumps(target, ensure_ascii=False)}"
    if control.kind in INPUTS:
        said += " = (hidden)" if control.hidden else f" = {_quoted((control.value or '')[:_LONGEST_VALUE])}"
    elif control.checked is not None:
        said += " ticked" if control.checked else " not ticked"
    states = {"selected": control.selected, "disabled": not control.enabled, "unsure": control.unsure}
    return said + "".join(f" ({state})" for state, is_so in (states | {"cut off": control.cut_off}).items() if is_so)


def _text(text: Text) -> str:
    return _quoted(text.text) + " (cut off)" * text.cut_off + " (unsure)" * text.unsure


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
