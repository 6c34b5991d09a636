"""`--heal`: a step whose target is gone goes to a repairer, and what the repairer did becomes a diff for review.

Only a step that has sent nothing is handed over, so no input is doubled. The routine's own file is never changed.
"""

import asyncio
import contextlib
import difflib
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from deskhand.control.controller import Controller
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Halt
from deskhand.learning import editing, recorded
from deskhand.learning.drafting import draft_all
from deskhand.learning.proof import Prover
from deskhand.learning.wording import Wording
from deskhand.learning.writing import Writer
from deskhand.routines import Routine, steps, template
from deskhand.routines.turn import Turn
from deskhand.runs.files import write_private
from deskhand.runs.journal import read_journal
from deskhand.runs.recorder import RunRecorder
from deskhand.screen import matching
from deskhand.screen.queries import Miss

DIFF = "repair.diff"

Repair = Callable[[str, str], Awaitable[None]]
"""Carries out a task, given it and a briefing, through the run's Controller. Raises `Halt` if it does not."""
Repairs = dict[tuple[int, int], list[steps.Checked]]
"""The steps that replace the one at a line and a column."""


class Healer:
    def __init__(
        self, controller: Controller, recorder: RunRecorder, repair: Repair, written: Callable[[Path], None]
    ) -> None:
        """`written` is told of the diff."""
        self._controller, self._recorder, self._repair, self._written = controller, recorder, repair, written
        self._repairs: dict[str, tuple[Routine, Repairs]] = {}

    async def heal(self, turn: Turn, miss: Miss) -> bool:
        """Return whether the step has been done another way. If not, `miss.advice` says why."""
        if missing := await self._missing_identity(turn):
            miss.advice = (
                f'No model was asked, since "{missing}" is not there and anything else would be the wrong one.'
            )
            return False
        self._recorder.note(f"{turn.at} {miss}. Asking the model to do that step.")
        start = len(read_journal(self._recorder.folder))
        try:
            await self._repair(_task(turn), _briefing(turn, miss))
        except Halt as halt:
            status = "drift" if halt.status in ("failed", "stuck", "step_limit") else halt.status
            raise Halt(status, f"{turn.at} {miss}, and was not repaired. {halt.reason}") from None
        done = recorded.from_journal(self._recorder.folder, read_journal(self._recorder.folder)[start:])
        if not done:
            miss.advice = "The model said that it was done, but did nothing."
            return False
        if learned := await asyncio.to_thread(self._learn, done, turn):
            _, repairs = self._repairs.setdefault(turn.routine.name, (turn.routine, {}))
            repairs[turn.step.line, turn.step.column] = learned
            await asyncio.to_thread(self._write_diff)
        return bool(learned or turn.expect.words)

    def _write_diff(self) -> None:
        text, diff = "", self._recorder.folder / DIFF
        for routine, repairs in self._repairs.values():
            path = routine.path or self._recorder.folder / Path(routine.name).name
            writer = Writer(path)
            old, new = (
                each.splitlines(keepends=True) for each in (routine.text, _patched(routine.text, repairs, writer))
            )
            lines = difflib.unified_diff(old, new, str(path), str(path))
            text += "".join(
                line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
            )
            try:
                writer.save_images()
            except OSError as error:
                self._recorder.note(f"The repair's images cannot be written beside {path}: {error.strerror}.")
        write_private(diff, self._controller.secrets.redact(text).encode())
        self._written(diff)
        how = f"{path} {diff}" if len(self._repairs) == 1 else f"-p0 -i {diff}"
        self._recorder.note(f"Review the repair, and keep it with: patch {how}")

    async def _missing_identity(self, turn: Turn) -> str | None:
        """Return the words of a record that the target names and the screen lacks.

        A renamed button can be found again. A record that is absent cannot.
        """
        snapshot = await self._controller.snapshot()
        for written in (
            each for target in (turn.target, getattr(turn.step, "to", None)) if target for each in target.naming
        ):
            marks = [turn.values[name] for name in template.names(written) if name in turn.values]
            marks += re.findall(r"\d{2,}", re.sub(r"\{\{.*?\}\}", "", written))
            for mark in (mark for mark in marks if not matching.phrases(snapshot.texts, matching.literal(mark)).sure):
                return mark
        return None

    def _learn(self, done: Sequence[recorded.RecordedInput], turn: Turn) -> list[steps.Checked]:
        own = [name for name in turn.step.names if turn.values.get(name, "").strip()]
        values = {name: turn.values[name] for name in own if not isinstance(turn.values[name], template.Concealed)}
        snapshots = recorded.Snapshots(self._controller.screen)
        with contextlib.suppress(UsageError):
            drafts = draft_all(done, Wording("", values, self._controller.secrets.redact), snapshots)
            # If the only sign of an effect was gone too soon to be stored, the last input is still the one that had it.
            kept = [each.step for each in editing.edit(drafts, Prover(snapshots, values)) or drafts[-1:]]
            if kept := [_with_secret_params(step, turn) for step in kept if step.command not in ("expect", "wait")]:
                return [*kept[:-1], replace(kept[-1], expect=getattr(turn.step, "expect", None) or kept[-1].expect)]
        return []


def _with_secret_params(step: steps.Checked, turn: Turn) -> steps.Checked:
    for name, value in turn.values.items():
        if isinstance(step, steps.Type) and isinstance(value, template.Concealed):
            step = replace(step, params={**step.params, "text": step.text.replace(value, template.slot(name))})
    return step


def _briefing(turn: Turn, miss: Miss) -> str:
    """Return what the repairing model is told.

    A learned routine's description is the task that it was learned from, with that run's values.
    """
    old = {name: default for name, default in turn.routine.params.items() if default and default.strip()}
    purpose = template.fill(Wording("", old).typed(turn.routine.description), {**old, **turn.values})
    values = ", ".join(f'{name} = "{turn.values[name]}"' for name in turn.routine.params if name in turn.values)
    later = "; ".join(step.describe(turn.values) for step in turn.later[:3])
    return " ".join(
        [
            f"This is one step of a routine, which {miss}: the application has probably changed.",
            *[f"Its purpose: {purpose}"] * bool(purpose),
            *[f"This run's values: {values}."] * bool(values),
            "Do only this step, and then say done. If nothing on the screen means the same, say that you cannot.",
            *[f"Leave the steps that follow alone: {later}."] * bool(later),
        ]
    )


def _task(turn: Turn) -> str:
    step, said = turn.step, turn.step.describe(turn.values)
    if isinstance(step, steps.Type) and step.target:
        said = f'type "{turn.fill(step.text)}" into {step.target.filled(turn.values)}'
    return f"{said[0].upper()}{said[1:]}."


def _mappings(node: yaml.Node | None) -> Iterator[yaml.MappingNode]:
    if isinstance(node, yaml.MappingNode):
        yield node
    for item in node.value if isinstance(node, yaml.CollectionNode) else ():
        yield from _mappings(item[1] if isinstance(item, tuple) else item)


def _patched(text: str, repairs: Repairs, writer: Writer) -> str:
    """Return a routine's text with only the repaired steps written anew, so that comments and layout are kept."""

    def end(node: yaml.Node) -> int:
        is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
        last = node.value[-1] if is_block else None
        return end(last[1] if isinstance(last, tuple) else last) if last else len(text[: node.end_mark.index].rstrip())

    nodes = _mappings(yaml.compose(text.replace("\t", " "), yaml.SafeLoader))
    spans = {(node.start_mark.line + 1, node.start_mark.column): (node.start_mark.index, end(node)) for node in nodes}
    for place in sorted(repairs, reverse=True):
        (start, stop), indent = spans[place], " " * place[1]
        if text[start] == "{":
            dashed = text[:start].rstrip(" ").endswith("-")
            written = (f"\n{indent[2:]}- " if dashed else f",\n{indent}").join(writer.json_steps(repairs[place]))
        else:
            written = writer.steps(repairs[place], indent[2:])[len(indent) :].rstrip("\n")
        text = text[:start] + written + text[stop:]
    return text
