"""Delete old runs, but none that anything or anybody still needs."""

import contextlib
import os
import re
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.core.errors import UsageError
from deskhand.runs.files import write_private
from deskhand.runs.journal import JOURNAL, read_start
from deskhand.runs.logs import logs_folder
from deskhand.runs.timeline import LIVE, Timeline

_NEEDED = ".needed"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_KEPT = {**dict.fromkeys(LIVE, "going on"), "interrupted": "cut off", "unknown": "ended unknown"}


@dataclass
class Pruned:
    removed: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)
    """The runs that are past the limits and stay, each with the reason."""
    failed: dict[str, str] = field(default_factory=dict)
    freed_bytes: int = 0


def parse_age(text: str) -> float:
    """Return the seconds in an age such as `30d`."""
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text.strip().lower(), re.ASCII)):
        raise UsageError(f"An age is a number with s, m, h, d or w after it, such as 30d, and not {text[:40]!r}.")
    return float(found[1]) * _SECONDS[found[2]]


def protect(run_dir: Path, progress: Path | None = None) -> None:
    """Mark a run as one that unfinished rows need: for as long as their `progress` file names it, if they have one."""
    with contextlib.suppress(OSError):  # a run that has gone, or whose disk is full, is judged without its journal
        write_private(run_dir / _NEEDED, os.fsencode(progress.absolute()) if progress else b"")


def release(run_dir: Path) -> None:
    with contextlib.suppress(OSError):
        (run_dir / _NEEDED).unlink()


def prune(runs_dir: Path, older_than: float | None, keep: int | None, *, dry_run: bool = False) -> Pruned:
    """Delete the runs that ended more than `older_than` seconds ago, and are not among the newest `keep`. Blocks."""
    if older_than is None and keep is None:
        raise UsageError("Say which runs to remove, with --older-than 30d, --keep 1000 or both.")
    pruned, links, cutoff = Pruned(), dict[int, int](), time.time() - (older_than or 0)
    for began, folder in sorted(_runs(runs_dir), reverse=True)[keep or 0 :]:
        if began > cutoff:
            continue
        try:
            timeline = Timeline.read(folder)
        except UsageError:
            pruned.kept[folder.name] = "damaged"
            continue
        if older_than and began + timeline.seconds > cutoff:
            continue
        try:
            if why := _KEPT.get(timeline.status) or "needed by unfinished rows" * _is_needed(timeline):
                pruned.kept[folder.name] = why
                continue
            freed = _size(folder, links)
            if not dry_run:
                _remove(folder)
        except OSError as error:
            if folder.exists():  # or another worker was quicker
                pruned.failed[folder.name] = str(error.strerror)
        else:
            pruned.removed.append(folder.name)
            pruned.freed_bytes += freed
        if not dry_run:
            links.clear()
    return pruned


def _runs(runs_dir: Path) -> list[tuple[float, Path]]:
    """Return each run's folder, with when it began. A link, or a copy under another name, is somebody's own."""
    try:
        folders = [each for each in runs_dir.iterdir() if not each.is_symlink()] if runs_dir.exists() else []
    except OSError as error:
        raise UsageError(f"Cannot read the runs in {runs_dir}: {error.strerror}.") from None
    starts = ((read_start(folder), folder) for folder in folders)
    return [(start.time.timestamp(), folder) for start, folder in starts if start and start.run_id == folder.name]


def _is_needed(timeline: Timeline) -> bool:
    started = timeline.started
    if started.version == 1:  # which had no marks, so any routine that halted half-way may be a row
        return started.kind == "routine" and timeline.status != "succeeded" and timeline.steps > 0
    try:
        progress = os.fsdecode((timeline.folder / _NEEDED).read_bytes())
        return not progress or started.run_id.encode() in Path(progress).read_bytes()
    except FileNotFoundError:
        return False


def _size(folder: Path, links: dict[int, int]) -> int:
    """Return the bytes that go with a folder. `links` counts those to shared files that are as good as gone."""
    size = 0
    for path in folder.rglob("*"):
        stat = path.lstat()
        links[stat.st_ino] = links.get(stat.st_ino, 0) + 1
        size += stat.st_size * (links[stat.st_ino] == stat.st_nlink and not path.is_dir())
    return size


def _remove(folder: Path) -> None:
    """Delete a run and its log. The journal goes last, so a half-removed folder is still a run to the next call."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name == JOURNAL):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    folder.rmdir()
    (logs_folder(folder) / f"{folder.name}.log").unlink(missing_ok=True)
