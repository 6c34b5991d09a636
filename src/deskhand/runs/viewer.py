"""A run as rows to step through. `report.html` and the dashboard show the same rows, styles and script."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deskhand.core.actions import Action
from deskhand.core.geometry import Rect, Size
from deskhand.core.outcomes import Proposal, Step
from deskhand.runs import frames
from deskhand.runs.logs import summarise
from deskhand.runs.timeline import LIVE, Entry, Timeline

TEMPLATES = Path(__file__).with_name("templates")

Tone = Literal["good", "warn", "bad", "plain"]


@dataclass(frozen=True)
class Row:
    kind: Literal["step", "reply", "remark", "heading", "part", "halt", "now", "end"]
    seconds: float
    title: str
    before: str | None
    """The frame that the row shows, with `action` marked on it."""
    after: str | None = None
    action: Action | None = None
    places: tuple[Rect, ...] = ()
    number: int | None = None
    place: str = ""
    """The routine's step that it belongs to, as messages name it."""
    depth: int = 0
    reasons: tuple[str, ...] = ()
    effect: str = ""
    approved: bool = False
    tone: Tone = "plain"

    @property
    def is_marked(self) -> bool:
        return bool(self.places or (self.action and (self.action.points or self.action.type == "zoom")))


def settled(timeline: Timeline, status: str) -> int:
    """Return how many entries have a row. A reply that is still being carried out is in the last row instead."""
    return len(timeline.entries) - bool(status in LIVE and _pending(timeline))


def rows(timeline: Timeline, status: str, start: int = 0) -> list[Row]:
    """Return a row for each settled entry from `start` on, and then those for the present."""
    found, frame = [], timeline.first_frame
    for index, entry in enumerate(timeline.entries[: settled(timeline, status)]):
        if index >= start:
            found.append(_row(entry, frame))
        frame = (entry.step and entry.step.frame) or entry.frame or frame
    if status in LIVE:
        return [*found, _now(timeline, status)]
    if timeline.cut_off:
        found.append(_row(Entry(timeline.seconds, timeline.frame, step=timeline.cut_off), frame))
    halt = (
        timeline.result.error
        if timeline.result and timeline.started.kind == "routine" and not timeline.halted
        else None
    )
    return [
        *found,
        Row(
            "end",
            timeline.seconds,
            "The last screen",
            timeline.frame,
            effect=halt or "",
            tone="bad" if halt else "plain",
        ),
    ]


def frame_path(folder: Path, name: str | None) -> Path | None:
    """Return what to give `runs.frames`. A journal may come from anywhere: a name that leads elsewhere is no frame."""
    plain = name and Path(name).name == name and name.endswith(".png")
    return folder / name if name and plain and frames.has_frame(folder / name) else None


def frame_size(folder: Path, name: str | None) -> Size | None:
    return frames.read_size(path) if (path := frame_path(folder, name)) else None


def label(step: Step) -> str:
    """Return the number that messages give to an action, or to the routine's step that it is a part of."""
    return str(step.at) if step.at else f"Step {step.number}" if step.number else "-"


def _pending(timeline: Timeline) -> Proposal | None:
    last = timeline.entries[-1] if timeline.entries else None
    return last.proposal if last and last.proposal and last.proposal.actions and not last.step else None


def _row(entry: Entry, frame: str | None) -> Row:
    step, proposal = entry.step, entry.proposal
    thought = (proposal.thought,) if proposal and proposal.thought else ()
    if reached := entry.reached:
        depth = len(reached.at.path) - 1
        title = f"{reached.at}: {reached.text}"
        return Row("heading", entry.seconds, title, entry.frame, place=str(reached.at), depth=depth)
    if halted := entry.halted:
        title, effect = f"{halted.at} halted: {halted.text}", f"It {halted.problem}".removesuffix(".") + "."
        return Row(
            "halt",
            entry.seconds,
            title,
            entry.frame,
            places=halted.places,
            place=str(halted.at),
            effect=effect,
            tone="bad",
        )
    if step and step.at:
        about = {"after": step.frame, "action": step.action, "effect": step.effect, "depth": len(step.at.path)}
        return Row("part", entry.seconds, str(step.action), entry.frame, place=label(step), tone=_tone(step), **about)  # type: ignore[arg-type]
    if step:
        reasons = [*thought, step.reason]
        if proposal and proposal.finish:  # its other actions have rows of their own
            reasons.append(f"The whole reply: {summarise(proposal)}")
        return Row(
            "step",
            entry.seconds,
            str(step.action),
            entry.frame,
            after=step.frame,
            action=step.action,
            number=step.number,
            reasons=tuple(filter(None, dict.fromkeys(reasons))),
            effect=step.effect,
            approved=step.approved,
            tone=_tone(step),
        )
    if proposal and proposal.finish and not proposal.actions:
        title = "The model says that it is done" if proposal.finish.done else "The model gives up"
        reasons = [*thought, proposal.finish.text]
        return Row("reply", entry.seconds, title, entry.frame, reasons=tuple(filter(None, dict.fromkeys(reasons))))
    if proposal:
        action = proposal.actions[0].action if proposal.actions else None
        title = f"Proposed: {summarise(proposal)}"
        return Row("reply", entry.seconds, title, entry.frame, action=action, reasons=thought)
    return Row("remark", entry.seconds, entry.remark, frame)


def _tone(step: Step) -> Tone:
    if step.outcome == "done":
        return "good" if step.changed else "plain" if step.at and step.changed is None else "warn"
    return "warn" if step.outcome in ("skipped", "stale", "dropped") else "bad"


def _now(timeline: Timeline, status: str) -> Row:
    if status == "paused":
        return Row("now", timeline.seconds, "Paused", timeline.frame)
    if waiting := timeline.waiting:
        action = waiting.proposed.action
        return Row("now", timeline.seconds, f"Waiting to {action}", waiting.frame, action=action, tone="warn")
    pending = _pending(timeline)
    if proposed := timeline.intent.proposed if timeline.intent else pending and pending.actions[0]:
        reasons = tuple(filter(None, [proposed.reason or (pending.thought if pending else "")]))
        return Row(
            "now", timeline.seconds, str(proposed.action), timeline.frame, action=proposed.action, reasons=reasons
        )
    doing = "Thinking" if timeline.started.kind == "task" else "Looking"
    return Row("now", timeline.seconds, doing if timeline.frame else "Connecting to the desktop", timeline.frame)
