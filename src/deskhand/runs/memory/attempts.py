"""What is worth keeping of a run.

A step keeps its reason and not its place: the next model may see another size of screen, or count on a grid.
"""

import itertools

from deskhand.core.actions import Click, Move, Type
from deskhand.core.outcomes import Step
from deskhand.core.text import one_line
from deskhand.runs.memory.store import Attempt
from deskhand.runs.timeline import Timeline

MAX_KEY_STEPS = 12


def attempt_of(timeline: Timeline) -> Attempt:
    started, result = timeline.started, timeline.result
    assert result
    return Attempt(
        run_id=started.run_id,
        date=started.time.replace(tzinfo=None).isoformat(timespec="seconds"),
        task=started.task,
        status=result.status,
        verified=result.verified,
        steps=result.steps,
        provider=started.provider or "",
        error=one_line(result.error or "", 200),
        key_steps=_key_steps(timeline) if result.success else (),
    )


def _key_steps(timeline: Timeline) -> tuple[str, ...]:
    sent = [step for step in timeline.history if step.outcome == "done" and step.action.sends_input]
    sent = [step for step in sent if not (step.at and step.at.section == "model")]  # the named action says it better
    thoughts = {
        entry.step.number: entry.proposal.thought for entry in timeline.entries if entry.step and entry.proposal
    }
    thoughts.pop(None, "")
    sentences = [
        _sentence(step, thoughts.get(step.number, ""))
        for step, following in itertools.zip_longest(sent, sent[1:])
        if _mattered(step, following)
    ]
    if len(sentences) > MAX_KEY_STEPS:
        head, tail = MAX_KEY_STEPS - 4, 3
        sentences[head:-tail] = [f"({len(sentences) - head - tail} more steps)"]
    return tuple(sentences)


def _mattered(step: Step, following: Step | None) -> bool:
    if isinstance(step.action, Click):  # one that only gives focus changes nothing that can be seen
        return bool(step.changed or not following or isinstance(following.action, Type))
    return bool(step.changed) or not step.action.points


def _sentence(step: Step, thought: str) -> str:
    said, why = str(step.action), step.reason or thought
    if points := step.action.points:
        said = said.split(" from " if len(points) > 1 else " to " if isinstance(step.action, Move) else " at ")[0]
    return one_line(said, 100) + (f": {one_line(why, 100)}" if why else "")
