"""`--heal`: a step whose target is gone goes to a repairer, and what the repairer did becomes a diff for review.

Only a step that has sent nothing is handed over, so no input is doubled. The routine's own file is never changed.
"""

import asyncio
import difflib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from deskhand.control.controller import Controller
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Halt
from deskhand.routines import template
from deskhand.routines.learning import editing, takes
from deskhand.routines.learning.lesson import draft_all
from deskhand.routines.learning.wording import Wording
from deskhand.routines.learning.writing import Writer
from deskhand.routines.routine import Routine
from deskhand.routines.steps import Step
from deskhand.runs.journal import read_journal, write_private
from deskhand.runs.recorder import RunRecorder
from deskhand.screen import matching
from deskhand.screen.queries import Miss

DIFF = "repair.diff"

Repair = Callable[[str, str], Awaitable[None]]
"""Carries out a task, given it and a briefing, through the run's Controller. Raises `Halt` if it does not."""


class Healer:
    def __init__(
        self,
        routine: Routine,
        values: template.Values,
        controller: Controller,
        recorder: RunRecorder,
        repair: Repair,
    ) -> None:
        self.diff: Path | None = None
        self._routine, self._values, self._repair = routine, values, repair
        self._controller, self._recorder = controller, recorder
        self._repairs: dict[int, list[Step]] = {}

    async def heal(self, number: int, miss: Miss) -> bool:
        """Whether the step has been done another way. If not, `miss.advice` says why."""
        step = self._routine.steps[number - 1]
        if step.command == "expect":
            return False
        if missing := await self._missing_identity(step):
            miss.advice = (
                f'No model was asked, since "{missing}" is not there and anything else would be the wrong one.'
            )
            return False
        self._recorder.note(f"Step {number} {miss}. Asking the model to do that step.")
        start = len(read_journal(self._recorder.folder))
        try:
            await self._repair(_task(step, self._values), self._briefing(number, miss))
        except Halt as halt:
            status = "drift" if halt.status in ("failed", "stuck", "step_limit") else halt.status
            raise Halt(status, f"Step {number} {miss}, and was not repaired. {halt.reason}") from None
        done = takes.from_journal(self._recorder.folder, read_journal(self._recorder.folder)[start:])
        learned = await asyncio.to_thread(self._learn, done, step)
        if not learned:
            miss.advice = "The model said that it was done, but did nothing."
            return False
        self._repairs[number] = learned
        return True

    async def write_diff(self) -> None:
        """Call this once the repaired step has led where it should."""
        routine = self._routine
        path = routine.path or self._recorder.folder / "routine.yaml"
        writer, old = Writer(path), routine.text.splitlines(keepends=True)
        new = _patched(routine, self._repairs, writer).splitlines(keepends=True)
        lines = difflib.unified_diff(old, new, str(path), str(path))
        text = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
        try:
            await asyncio.to_thread(writer.save_images)
        except OSError as error:
            self._recorder.note(f"The repair's images cannot be written beside {path}: {error.strerror}.")
        write_private(self._recorder.folder / DIFF, self._controller.secrets.redact(text).encode())
        self.diff = self._recorder.folder / DIFF
        self._recorder.note(f"Review the repair, and keep it with: patch {path} {self.diff}")

    async def _missing_identity(self, step: Step) -> str | None:
        """A renamed button can be found again. A record that is absent cannot."""
        snapshot = await asyncio.to_thread(self._controller.screen.read, await self._controller.frame())
        for target in filter(None, (step.target, step.to)):
            for written in target.naming:
                marks = [self._values[name] for name in template.names(written)]
                marks += re.findall(r"\d{2,}", re.sub(r"\{\{.*?\}\}", "", written))
                if absent := [
                    mark for mark in marks if not matching.phrases(snapshot.texts, matching.literal(mark)).sure
                ]:
                    return absent[0]
        return None

    def _learn(self, done: Sequence[takes.Take], broken: Step) -> list[Step]:
        values = {name: value for name, value in self._values.items() if value.strip()}
        wording = Wording("", values, self._controller.secrets.redact)
        try:
            steps = [
                step
                for step in editing.edit(draft_all(done, wording, takes.Snapshots(self._controller.screen)))
                if step.command != "expect"
            ]
        except UsageError:
            return []
        return [*steps[:-1], replace(steps[-1], expect=broken.expect or steps[-1].expect)] if steps else []

    def _briefing(self, number: int, miss: Miss) -> str:
        about = f" Its purpose: {self._routine.description}" if self._routine.description else ""
        later = "; ".join(step.describe(self._values) for step in self._routine.steps[number : number + 3])
        return (
            f"This is one step of a routine, which {miss}: the application has probably changed.{about} "
            "Do only this step, and then say done. If nothing on the screen means the same, say that you cannot."
            + (f" Leave the steps that follow alone: {later}." if later else "")
        )


def _task(step: Step, values: template.Values) -> str:
    said = step.describe(values)
    if step.command == "type" and step.target:
        said = f'type "{template.fill(step.params["text"], values)}" into {step.target.filled(values)}'
    return f"{said[0].upper()}{said[1:]}."


def _spans(text: str) -> list[tuple[int, int]]:
    """Where each step starts and ends in a routine's text."""

    def end(node: yaml.Node) -> int:
        is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
        last = node.value[-1] if is_block else None
        return end(last[1] if isinstance(last, tuple) else last) if last else len(text[: node.end_mark.index].rstrip())

    root = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    if isinstance(root, yaml.MappingNode):
        root = next(value for key, value in root.value if key.value.lower() in ("steps", "actions"))
    assert root
    return [(step.start_mark.index, end(step)) for step in root.value]


def _patched(routine: Routine, repairs: dict[int, list[Step]], writer: Writer) -> str:
    """The routine's text with only the repaired steps written anew, so that comments and layout are kept."""
    text, spans = routine.text, _spans(routine.text)
    for number in sorted(repairs, reverse=True):
        start, end = spans[number - 1]
        indent = " " * (start - text.rfind("\n", 0, start) - 1)
        if text[start] == "{":
            dashed = text[:start].rstrip(" ").endswith("-")
            written = (f"\n{indent[2:]}- " if dashed else f",\n{indent}").join(writer.json_steps(repairs[number]))
        else:
            written = writer.steps(repairs[number], indent[2:])[len(indent) :].rstrip("\n")
        text = text[:start] + written + text[end:]
    return text
