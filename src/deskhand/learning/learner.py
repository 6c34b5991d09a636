"""From inputs and their frames to steps and parameters. Blocks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from deskhand.core.errors import UsageError
from deskhand.learning import editing, wording
from deskhand.learning.draft import Draft
from deskhand.learning.drafting import OnProgress, draft_all
from deskhand.learning.proof import Prover, Verdict
from deskhand.learning.recorded import RecordedInput, Snapshots
from deskhand.learning.wording import Wording
from deskhand.routines import steps, template
from deskhand.routines.forms import Expect
from deskhand.routines.steps import Checked
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx

_NO_NOUNS = re.compile("the|and|type|enter|click|press|select|choose|write|with|for|named|called|from", re.IGNORECASE)


@dataclass(frozen=True)
class LearnedRoutine:
    description: str
    steps: tuple[Checked, ...]
    params: Mapping[str, str]
    verdicts: tuple[Verdict, ...] = ()
    """One for each step."""
    remarks: tuple[str, ...] = ()
    """About the whole."""
    vetted: bool = False

    @property
    def cautions(self) -> tuple[str, ...]:
        """What the author should look at before trusting it."""
        weak = (f"Step {n} {doubt}" for n, verdict in enumerate(self.verdicts, 1) for doubt in verdict.weak)
        return *self.remarks, *weak

    @property
    def is_playable(self) -> bool:
        return not any(verdict.broken for verdict in self.verdicts)


def study(
    done: Sequence[RecordedInput],
    task: str = "",
    params: Mapping[str, str] | None = None,
    *,
    redact: Callable[[str], str] = str,
    expect_text: str | None = None,
    snapshots: Snapshots | None = None,
    insist: bool = True,
    progress: OnProgress | None = None,
) -> LearnedRoutine:
    """Learn a routine from inputs.

    `params` are names for values in what was done. With None, the task's quoted text is tried.
    Without `insist`, a parameter that nothing used is a caution and not an error: a recording cannot be had again.
    """
    onnx.require("Learning a routine")
    check_params(params or {})
    shots = snapshots or Snapshots(ScreenReader())

    def edited(values: Mapping[str, str], progress: OnProgress | None = None) -> list[Draft]:
        return editing.edit(draft_all(done, Wording(task, values, redact), shots, progress), Prover(shots, values))

    values = dict(params) if params is not None else {f"v{n}": text for n, text in enumerate(wording.quoted(task))}
    drafts = edited(values, progress)
    if not drafts:
        raise UsageError("Nothing was done that had an effect, so there is nothing to learn.")
    used = {name: draft.step for draft in reversed(drafts) for name in replace(draft.step, expect=None).names}
    unused = [
        f"Nothing typed or clicked {value!r}, so it cannot be the parameter {name}."
        for name, value in (params or {}).items()
        if name not in used
    ]
    if unused and insist:
        raise UsageError(unused[0])
    kept: dict[str, str] = {}
    for name, value in ((name, value) for name, value in values.items() if name in used):
        kept[name if params is not None else wording.parameter_name(_caption(used[name], value, task), kept)] = value
    drafts = drafts if kept == values else edited(kept)
    prover, learned = Prover(shots, kept), [draft.step for draft in drafts]
    if expect_text and not template.secret_names(expect_text):
        expect = Expect(text=(Wording(task, kept).seen(expect_text),))
        drafts.append(Draft(steps.Await(expect=expect), drafts[-1].done))
        learned.append(drafts[-1].step)
    if not prover.can_repeat(drafts):
        unused.append("It ends on another screen than it began on, so --each needs a `cleanup` that leads back.")
    return LearnedRoutine(task, tuple(learned), kept, tuple(prover.verdicts(drafts)), tuple(unused))


def check_params(params: Mapping[str, str]) -> None:
    names: dict[str, str] = {}
    for name, value in params.items():
        if not template.NAME.fullmatch(name):
            raise UsageError(f"{name[:60]!r} cannot name a parameter. Use letters, digits and `_`.")
        if not value.strip() or template.secret_names(value):
            raise UsageError(
                f"Give {name} the value that it had in the run. A secret stays a secret, with no parameter."
            )
        if names.setdefault(value, name) != name:
            raise UsageError(f"{names[value]} and {name} have one value, so the run does not show which is which.")


def _caption(step: Checked, value: str, task: str) -> str:
    """Return a word for what a value is: its field's name, or the word before it in the task."""
    if isinstance(step, steps.Type | steps.Select) and step.target and step.target.label:
        return step.target.label
    said = re.search(rf"(\w{{3,}})\W+{re.escape(value)}", task)
    return said[1] if said and not _NO_NOUNS.fullmatch(said[1]) else "text" if step.command == "type" else "choice"
