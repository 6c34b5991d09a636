"""Plain logs for `tail -f`: `logs/agent.log` for all runs and `logs/<run id>.log`, beside the runs folder."""

import contextlib
from pathlib import Path

from deskhand.core import events
from deskhand.core.outcomes import Proposal
from deskhand.core.text import count, one_line
from deskhand.runs.files import private

_LARGEST_SHARED = 32 * 2**20
"""Bytes of `agent.log`, after which it becomes `agent.log.1`."""


def logs_folder(run_folder: Path) -> Path:
    return run_folder.absolute().parent.parent / "logs"


class Logs:
    def __init__(self, run_folder: Path) -> None:
        self._folder = logs_folder(run_folder)
        self._run_id = run_folder.name

    def __call__(self, event: events.Event) -> None:
        stamp = f"[{event.time:%Y-%m-%d %H:%M:%S}]"
        lines = [one_line(line) for line in describe(event)]
        # The journal is the record; a run does not stop for want of its logs.
        with contextlib.suppress(OSError):
            self._folder.mkdir(0o700, exist_ok=True)
            for name, prefix in ((self._run_id, stamp), ("agent", f"{stamp} {self._run_id}")):
                with open(self._folder / f"{name}.log", "a", encoding="utf-8", opener=private) as log:
                    log.write("".join(f"{prefix} {line}\n" for line in lines))
            if (
                isinstance(event, events.Finished)
                and (path := self._folder / "agent.log").stat().st_size > _LARGEST_SHARED
            ):
                path.replace(path.with_name("agent.log.1"))


def describe(event: events.Event) -> list[str]:
    match event:
        case events.Started():
            model = f", with {event.provider} {event.model}" if event.provider else ""
            return [f"Start on {event.desktop}{model}: {event.task}"]
        case events.Resumed():
            return ["Resumed"]
        case events.Paused():
            return ["Paused" if event.paused else "Going on"]
        case events.Observed():
            return [f"Capture {event.frame} ({event.size})"]
        case events.Asked():
            return ["Model call"]
        case events.Replied():
            return [f"Reply in {event.seconds:.1f} s: {summarise(event.proposal)}"]
        case events.Refused():
            return [f"Reply refused: {event.error}"]
        case events.Waiting():
            return [f"Waiting for approval: {event.proposed.action}. {event.risk or ''}".strip()]
        case events.Answered():
            return [f"Answer: {event.answer}"]
        case events.Intended():
            return [f"{'Action' if event.proposed.at else 'Step'} {event.number}: {event.proposed.action}"]
        case events.Acted(step=step) if step.number:
            return [
                f"{'Action' if step.at else 'Step'} {step.number}: {step.effect}",
                *([f"Capture {step.frame}"] if step.frame else []),
            ]
        case events.Acted(step=step):
            return [f"{step.outcome.capitalize()}: {step.action}. {step.detail}".strip()]
        case events.Reached():
            return [f"{event.at}: {event.text}"]
        case events.Passed() if event.text:
            return [f"{event.at}: {event.text}"]
        case events.Checked():
            return [f"Check {'passed' if event.passed else 'failed'}: {event.detail}"]
        case events.Noted():
            return [event.message]
        case events.Finished(result=result):
            return [
                f"End: {result.status}, {count(result.steps, 'step')}. {result.error or result.answer or ''}".strip()
            ]
    return []


def summarise(proposal: Proposal) -> str:
    parts = [str(each.action) for each in proposal.actions]
    if finish := proposal.finish:
        parts.append(f"{'done' if finish.done else 'fail'} {finish.text!r}")
    return "; ".join(parts)
