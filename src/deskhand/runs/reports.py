"""The files that people and older tools read in a run's folder. All can be made again from the journal."""

import base64
import hashlib
import json
import re
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from deskhand.core.errors import UsageError
from deskhand.core.geometry import Size
from deskhand.core.outcomes import Usage
from deskhand.core.text import count, one_line, printable
from deskhand.runs import frames, viewer
from deskhand.runs.files import write_private
from deskhand.runs.logs import summarise
from deskhand.runs.timeline import LIVE, Entry, Timeline
from deskhand.vision import encode

if TYPE_CHECKING:
    from jinja2 import Environment

REPORT = "report.html"
METADATA = "metadata.json"
METADATA_VERSION = 1
MOST_PICTURE_BYTES = 16 * 2**20
"""Of a page. Those of the last steps come first, since they show how the run ended."""
_FIRST_ROWS, _LAST_ROWS = 200, 1800
_LARGEST_PNG = 200_000  # bytes; a larger frame goes into the page as a JPEG
_LARGEST_PICTURE = Size(1600, 1600)


def write_reports(timeline: Timeline, *, pictures: bool = True) -> None:
    cut_off = timeline.cut_off
    entries = [*timeline.entries, *([Entry(timeline.seconds, timeline.frame, step=cut_off)] if cut_off else [])]
    steps = [entry.step for entry in entries if entry.step]
    status = timeline.status
    values = {
        "timeline": timeline,
        "entries": entries,
        "status": status,
        "has_pictures": not (timeline.folder / frames.FOLDER).exists(),
    }
    lines = [one_line(f"{viewer.label(step)}: {step.action}: {step.effect}") for step in steps]
    files = {
        "action_history.txt": "".join(f"{line}\n" for line in [one_line(f"Task: {timeline.started.task}"), *lines]),
        "EXECUTION_REPORT.md": _templates().get_template("report.md").render(values),
        REPORT: report_page(timeline, status, pictures=pictures),
        # Last, because a final status here says that the others are complete.
        METADATA: json.dumps(_metadata(timeline, status), indent=2, ensure_ascii=False),
    }
    for name, text in files.items():
        write_private(timeline.folder / name, text.encode())


def _metadata(timeline: Timeline, status: str) -> dict[str, Any]:
    started, result = timeline.started, timeline.result
    done = status == "succeeded"
    ended = None if status in LIVE else started.time + timedelta(seconds=timeline.seconds)
    return {
        "version": METADATA_VERSION,
        "run_id": started.run_id,
        "task": started.task,
        "goal": started.task,
        "desktop": started.desktop,
        "provider": started.provider,
        "model": started.model,
        "start_time": started.time.isoformat(),
        "end_time": ended and ended.isoformat(),
        "duration": round(timeline.seconds, 3),
        "status": status,
        "done": done,
        "verified": result and result.verified,
        "answer": result and result.answer,
        "steps": timeline.steps,
        "usage": timeline.usage.model_dump(),
        "final_state": {"step": timeline.steps, "done": done, "error": result and result.error},
        "history": [step.action.model_dump(mode="json") for step in timeline.history if step.number],
    }


def report_page(timeline: Timeline, status: str, *, pictures: bool = True) -> str:
    """Return one file of a bounded size that needs no other, and that can be read without its script."""
    script = "".join((viewer.TEMPLATES / name).read_text(encoding="utf-8") for name in ("viewer.js", "report.js"))
    rows = viewer.rows(timeline, status)
    if (more := len(rows) - _FIRST_ROWS - _LAST_ROWS) > 0:
        gap = f"{count(more, 'line')} left out here. The dashboard and action_history.txt have every step."
        rows[_FIRST_ROWS:-_LAST_ROWS] = [viewer.Row("remark", rows[_FIRST_ROWS].seconds, gap, None)]
    urls, is_whole = _pictures(timeline.folder, rows) if pictures else ({}, False)
    embedded: set[str | None] = set()

    def picture(name: str | None, again: bool) -> str | None:
        if name in embedded and not again:
            return None
        embedded.add(name)
        return urls.get(name)

    template = _templates().get_template("report.html")
    values = {"timeline": timeline, "status": status, "live": status in LIVE, "rows": rows}
    values |= {"has_pictures": pictures, "is_whole": is_whole}
    return template.render(values, picture=picture, script=script, script_hash=content_hash(script))


def _pictures(folder: Path, rows: list[viewer.Row]) -> tuple[dict[str | None, str | None], bool]:
    """Return as many frames as the page has room for, by their names, and whether that is all of them."""
    urls, room = dict[str | None, str | None](), MOST_PICTURE_BYTES
    for row in reversed(rows):
        for name in (row.after, row.before):
            if is_new := name not in urls:
                urls[name] = _picture(folder, name)
            if is_new or (name == row.before and row.is_marked):  # a marked one stands in its row as well
                room -= len(urls[name] or "")
            if room < 0:
                del urls[name]
                return urls, False
    return urls, True


def viewer_parts(timeline: Timeline, status: str, start: int = 0) -> tuple[str, str]:
    """Return the summary, and the rows from `start` on, as HTML for a page that fetches the frames itself."""
    macros: Any = _templates().get_template("viewer.html").module
    return str(macros.summary(timeline, status)), str(
        macros.steps(viewer.rows(timeline, status, start), timeline.folder)
    )


def content_hash(text: str) -> str:
    """Return the name that a content security policy has for an inline script or style."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _picture(folder: Path, name: str | None) -> str | None:
    """Return a frame as a data URL, or None if the file has gone."""
    if not (path := viewer.frame_path(folder, name)):
        return None
    try:
        data, kind = frames.read_png(path), "png"
        if len(data) > _LARGEST_PNG:
            frame = encode.decode(data)
            data, kind = encode.jpeg(encode.resize(frame, frame.size.fit(_LARGEST_PICTURE)), 70), "jpeg"
    except UsageError:
        return None
    return Markup(f"data:image/{kind};base64,{base64.b64encode(data).decode()}")  # megabytes with nothing to escape


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def describe_usage(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{count(usage.model_calls, 'model call')}, {usage.tokens:,} tokens, {cost}"


def _markdown_text(value: object) -> str:
    """Return what a user, a model or a screen wrote, as text that no Markdown reader takes for markup."""
    text = one_line(str(value), 100_000).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


@cache
def _templates() -> "Environment":
    # Slow to import. Here, that happens while a run waits for its first reading of the screen.
    from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

    templates = Environment(
        loader=PackageLoader("deskhand.runs"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": _markdown_text, "printable": printable, "usage": describe_usage, "summary": summarise}
    templates.filters |= {"clock": _clock, "frame_size": viewer.frame_size}
    return templates
