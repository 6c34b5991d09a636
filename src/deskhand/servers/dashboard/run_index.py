"""The runs folder as it changes, without reading any line of a journal twice. Everything here blocks."""

import contextlib
import os
import threading
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG
from time import monotonic, time
from typing import Any, Literal, cast

from pydantic import BaseModel, Field

from deskhand.core.errors import UsageError
from deskhand.core.events import Started
from deskhand.core.outcomes import Usage
from deskhand.core.text import one_line
from deskhand.runs.catalog import title_of
from deskhand.runs.journal import JOURNAL, damaged, is_live, parse_event
from deskhand.runs.timeline import LIVE, Timeline

MOST_LISTED = 5000
_FRESH = 0.4
"""Seconds for which one look at the folder serves every page."""
_READING = 0.5
"""Seconds that a look spends on runs that it has not seen. The older ones are left to the next."""
_JUST_MADE = 2
"""Seconds between a journal's being made and its first line, at most."""


class NotFound(UsageError):
    pass


class JournalTail:
    """One run's timeline, kept up with its journal."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.timeline: Timeline | None = None
        self.status = "unreadable"
        self._read, self._lines, self._size, self._seen_alive = 0, 0, -1, -1.0

    def refresh(self) -> bool:
        """Read on, and return whether anything has changed. Raises `UsageError` for a damaged or lost journal."""
        before = self._read, self.status
        try:
            size = (self.folder / JOURNAL).lstat().st_size
            if size != self._size or self.status in LIVE or not self.timeline:
                self._catch_up()
                self._size = size
        except OSError as error:
            raise NotFound(f"Cannot read the run {self.folder.name}: {error.strerror}.") from None
        return before != (self._read, self.status)

    def _catch_up(self) -> None:
        if not (timeline := self._read_on()):
            return
        alive = True
        if not timeline.result and monotonic() - self._seen_alive > 1:
            if alive := is_live(self.folder):
                self._seen_alive = monotonic()
            else:
                self._read_on()  # it may have ended properly just now
        going = "paused" if timeline.paused else "waiting" if timeline.waiting else "running"
        self.status = timeline.result.status if timeline.result else going if alive else "interrupted"

    def _read_on(self) -> Timeline | None:
        path = self.folder / JOURNAL
        if path.is_symlink() or not path.is_file():
            raise NotFound(f"The journal of {self.folder.name} is not a plain file.")
        with path.open("rb") as file:
            file.seek(self._read)
            for line in (line for line in file if line.endswith(b"\n")):
                event = parse_event(line, self.folder, self._lines + 1)
                try:
                    if self.timeline:
                        self.timeline.add(event)
                except ValueError:  # costs that add up to infinity
                    raise damaged(self.folder, self._lines + 1) from None
                self.timeline = self.timeline or Timeline(self.folder, cast(Started, event))
                self._read, self._lines = self._read + len(line), self._lines + 1
        if not self.timeline and time() - path.stat().st_mtime > _JUST_MADE:
            raise damaged(self.folder, 1)
        return self.timeline


class Search(BaseModel):
    query: str = Field("", max_length=200)
    show: Literal["all", "live", "problems"] = "all"
    limit: int = Field(60, ge=1, le=MOST_LISTED)

    def finds(self, card: "Card") -> bool:
        kinds = {"live": bool(card.tail), "problems": card.is_problem}
        return kinds.get(self.show, True) and all(word in card.words for word in self.query.casefold().split())


@dataclass(frozen=True)
class Card:
    """A run as the list shows it."""

    fields: dict[str, Any]
    words: str
    stamp: tuple[int, int]
    tail: JournalTail | None = None
    """Kept while the run is live."""
    usage: Usage = field(default_factory=Usage)

    @property
    def is_problem(self) -> bool:
        return self.fields["status"] not in (*LIVE, "succeeded", "dry_run", "cancelled")


class RunIndex:
    """The runs of a folder, to list and to search."""

    def __init__(self, runs_dir: Path) -> None:
        self.runs_dir = runs_dir
        self._cards: dict[str, Card] = {}
        self._looked, self._unread = -_FRESH, 0
        self._lock = threading.Lock()

    def folder(self, run_id: str) -> Path:
        """Return a run's folder, which is a real one directly inside the runs folder."""
        folder = self.runs_dir / run_id
        with contextlib.suppress(OSError, ValueError):
            plain = Path(run_id).name == run_id and run_id not in ("", "..")
            if plain and not folder.is_symlink() and S_ISREG((folder / JOURNAL).lstat().st_mode):
                return folder
        raise NotFound(f"There is no run {run_id[:100]!r} in {self.runs_dir}.")

    def find(self, search: Search) -> dict[str, Any]:
        """Return the runs that match, newest first. All live ones are also given apart, so that none waits unseen."""
        with self._lock:
            if monotonic() - self._looked > _FRESH:
                self._look()
            cards = list(self._cards.values())
        found = [card.fields for card in cards if search.finds(card)]
        live = [card.fields for card in cards if card.tail]
        day = _totals([card for card in cards if card.fields["started"] > time() - 86_400])
        counts = {"found": len(found), "total": len(cards), "unread": self._unread}
        return counts | {"runs": found[: search.limit], "live": live, "day": day}

    def _look(self) -> None:
        cards, self._unread, spent = {}, 0, 0.0
        try:
            with os.scandir(self.runs_dir) as entries:
                folders = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        except OSError:  # there has been no run yet
            folders = []
        for entry in sorted(folders, key=lambda entry: entry.name, reverse=True):
            try:
                stat = os.lstat(f"{entry.path}/{JOURNAL}")
            except OSError:
                continue
            card, stamp = self._cards.get(entry.name), (stat.st_size, stat.st_mtime_ns)
            if not card and spent > _READING:
                self._unread += 1
            elif not card or card.stamp != stamp or card.tail:
                began = monotonic()
                card = _card(Path(entry.path), stamp, card.tail if card else None)
                spent += monotonic() - began
            if card:
                cards[entry.name] = card
        self._cards = dict(sorted(cards.items(), key=lambda item: item[1].fields["started"], reverse=True))
        self._looked = monotonic()


def _card(folder: Path, stamp: tuple[int, int], tail: JournalTail | None) -> Card | None:
    """Return None for a run that has yet to write its first line."""
    fields: dict[str, Any] = {"id": one_line(folder.name)}
    try:
        (tail := tail or JournalTail(folder)).refresh()
    except UsageError:  # one damaged run must not hide the others
        task = (
            _title(title_of(folder))
            if not (folder / JOURNAL).is_symlink() and (folder / JOURNAL).is_file()
            else fields["id"]
        )
        fields |= {"status": "unreadable", "task": task, "started": stamp[1] / 1e9, "steps": 0}
        return Card(fields, f"{folder.name} unreadable damaged {task}".casefold(), stamp)
    if not (timeline := tail.timeline):
        return None
    started, result, status = timeline.started, timeline.result, tail.status
    values = {**started.values, **((result and result.values) or {})}
    texts = " · ".join(f"{name}: {value}" for name, value in values.items() if isinstance(value, str))
    fields |= {"status": status, "kind": started.kind, "task": _title(started.task), "values": one_line(texts, 300)}
    fields |= {"desktop": one_line(started.desktop, 200), "started": started.time.timestamp()}
    fields |= {"steps": timeline.steps, "verified": result and result.verified}
    if status in LIVE:
        waiting = timeline.waiting if status == "waiting" else None
        fields["frame"] = waiting.frame if waiting else timeline.frame
        fields["waiting"] = waiting and one_line(str(waiting.proposed.action))
    ending = f"{result.outcome or ''} {result.answer or ''}" if result else ""
    about = (folder.name, status, started.kind, started.desktop, started.model or "", started.task, texts, ending)
    words = " ".join(each[:2000] for each in about).casefold()
    return Card(fields, words, stamp, tail if status in LIVE else None, timeline.usage)


def _title(task: str) -> str:
    return one_line(" ".join(task.split()), 1000)


def _totals(cards: list[Card]) -> dict[str, Any]:
    costs = [card.usage.cost_usd for card in cards if card.usage.model_calls]
    known = [cost for cost in costs if cost is not None]
    return {
        "runs": len(cards),
        "succeeded": sum(card.fields["status"] == "succeeded" for card in cards),
        "checked": sum(bool(card.fields.get("verified")) for card in cards),
        "problems": sum(card.is_problem for card in cards),
        "tokens": sum(card.usage.tokens for card in cards),
        "cost": sum(known) if known or not costs else None,
        "unpriced": len(costs) - len(known),
    }
