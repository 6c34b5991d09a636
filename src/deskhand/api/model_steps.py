"""What a model asks for by name, played as a routine's step: for the agent, and for an MCP client's model.

The journal then has the verb and its target, so learning from the run has nothing to guess.
"""

import asyncio
import json
import re
from dataclasses import replace
from typing import Any

from deskhand.control.controller import Cleared, Controller
from deskhand.core.actions import VERBS, Named
from deskhand.core.errors import UsageError
from deskhand.core.events import Acted
from deskhand.core.outcomes import Halt, Outcome, Section, Step, Value
from deskhand.locators.expectations import changes_at_all
from deskhand.routines import Routine, template
from deskhand.routines.forms import each_text
from deskhand.routines.player import Playback
from deskhand.routines.progress import Progress
from deskhand.routines.runner import Runner, Stopped
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.timeline import Entry
from deskhand.vision import onnx

PATIENCE = 4.0
"""Seconds for a named action's target, and for its effect. A model that needs longer can wait and ask again."""
_FOR_AUTHORS = re.compile(r" (If the field reformats|If (that|it) belongs there|Answer it in a step) .*?\.(?= |$)")
"""Advice about keys that only a routine's file has."""


class ModelSteps:
    """The steps of one run. A field that one call sets is checked before a later one commits it."""

    def __init__(self, controller: Controller) -> None:
        assert isinstance(controller.recorder, RunRecorder)
        self.controller, self.warnings = controller, list[str]()
        self._playback = Playback(controller, controller.recorder, self.warnings, vetted=True)
        self._runner: Runner | None = None
        self._last_input = 0

    async def play(self, routine: Routine, section: Section = "steps", first: int = 1) -> dict[str, Value]:
        """Return what was read. Raises `Halt`."""
        if routine.needs_ocr:
            onnx.require("Working by names")
            await asyncio.to_thread(routine.require_readable, {}, self.controller.screen)
        self._runner = runner = self._runner or Runner(routine, {}, self._playback, Progress())
        self.warnings.clear()
        try:
            return await runner.go_on(replace(routine, timeout=min(routine.timeout, 10)), section, first)
        except Stopped as stop:
            if stop.failed:
                raise Halt("failed", str(stop)) from None
            return runner.read
        except Halt:
            self._runner = None  # the model is told, and decides what comes next
            raise

    async def carry_out(self, cleared: Cleared) -> Step:
        """Play a named action, and return what became of it. The inputs that it takes have steps of their own."""
        controller, timeline, proposed = self.controller, self._playback.recorder.timeline, cleared.proposed
        assert isinstance(proposed.action, Named)
        if (
            self._last_input != timeline.steps
        ):  # the model has since sent input of its own, which may have edited a field
            self._runner = None
        start = len(timeline.history)
        number = 1 + sum(bool(entry.reached and entry.reached.at.section == "model") for entry in timeline.entries)
        try:
            await self.play(await asyncio.to_thread(_as_routine, proposed.action), "model", number)
        except UsageError as error:
            return controller.refuse(proposed, "invalid", str(error))
        except Halt as halt:
            if halt.status not in ("drift", "error", "blocked", "denied"):
                raise
            return controller.refuse(proposed, *_why_not(halt, timeline.history[start:], timeline.entries))
        finally:
            self._last_input = timeline.steps
        sent = any(step.number for step in timeline.history[start:])
        step = Step(
            **dict(proposed),
            outcome="done",
            changed=sent and await asyncio.to_thread(changes_at_all, cleared.frame, await controller.frame()),
            detail="" if sent else "It was that way already.",
            approved=cleared.approved,
            pointer=controller.gestures.position,
        )
        controller.recorder.emit(Acted(step=step))
        return step


def _as_routine(action: Named) -> Routine:
    """Return the action as a routine's step, checked as in a file."""
    target = action.target
    if action.verb in ("fill", "select") and isinstance(target, dict):  # these go by a caption, whatever it is called
        target = {"label" if key == "text" else key: value for key, value in target.items()}
    step: dict[str, Any] = {"command": "type" if action.verb == "fill" else action.verb}
    step |= {"target": target} if target else {}
    step |= {argument: action.text} if (argument := VERBS[action.verb].argument) else {}
    step |= action.model_dump(mode="json", include={"button", "clicks", "hold"}, exclude_defaults=True)
    routine = Routine.unpack({"name": action.verb, "text": json.dumps([each_text(step, template.quote)])})
    return replace(routine, timeout=PATIENCE)


def _why_not(halt: Halt, parts: list[Step], entries: list[Entry]) -> tuple[Outcome, str]:
    if parts and (last := parts[-1]).outcome not in ("done", "stale"):  # the policy or a person has stopped it
        return last.outcome, last.detail + " The inputs before that one were sent." * any(each.number for each in parts)
    step = next(entry.reached for entry in reversed(entries) if entry.reached)
    said = str(halt.reason).removeprefix(f"{step.at} ({step.text}) ").partition(" Screen: ")[0]
    return "missed", _FOR_AUTHORS.sub("", said)
