"""From actions and their frames to steps and parameters. Blocks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from deskhand.core.errors import UsageError
from deskhand.routines import template
from deskhand.routines.learning import editing, takes, wording
from deskhand.routines.learning.drafts import Draft, Drafter
from deskhand.routines.learning.takes import Snapshots, Take
from deskhand.routines.learning.wording import Wording
from deskhand.routines.steps import Expect, Step
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx

_COPIES = ("ctrl+c", "ctrl+x", "super+c", "super+x", "ctrl+shift+c", "ctrl+insert")
_PASTES = ("ctrl+v", "super+v", "ctrl+shift+v", "shift+insert")


@dataclass(frozen=True)
class Lesson:
    description: str
    steps: tuple[Step, ...]
    params: Mapping[str, str]
    cautions: tuple[str, ...] = ()
    """What the author should look at before trusting it."""


def study(
    done: Sequence[Take],
    task: str = "",
    params: Mapping[str, str] | None = None,
    *,
    redact: Callable[[str], str] = str,
    expect_text: str | None = None,
    snapshots: Snapshots | None = None,
    insist: bool = True,
) -> Lesson:
    """`params` are names for values in what was done. With None, the task's quoted text is tried.

    Without `insist`, a parameter that nothing used is a caution and not an error: a recording cannot be had again.
    """
    onnx.require("Learning a routine")
    check_params(params or {})
    snapshots = snapshots or Snapshots(ScreenReader())
    values = dict(_suggested(done, task, snapshots) if params is None else params)
    words = Wording(task, values, redact)
    drafts = draft_all(done, words, snapshots)
    steps = editing.edit(drafts)
    if not steps:
        raise UsageError("Nothing was done that had an effect, so there is nothing to learn.")
    if expect_text and not template.secret_names(expect_text):
        steps.append(Step("expect", expect=Expect(text=(words.seen(expect_text),))))
    used = {name: step for step in reversed(steps) for name in _inputs(step)}
    unused = [
        f"Nothing typed or clicked {value!r}, so it cannot be the parameter {name}."
        for name, value in (params or {}).items()
        if name not in used
    ]
    if unused and insist:
        raise UsageError(unused[0])
    if idle := values.keys() - used.keys():  # a suggestion that led nowhere must not stay in what steps expect
        kept = {name: value for name, value in values.items() if name not in idle}
        if any(idle & set(template.names(" ".join(step.texts()))) for step in steps):
            steps = editing.edit(draft_all(done, Wording(task, kept, redact), snapshots))
        values = kept
    return Lesson(task, tuple(steps), values, (*unused, *_cautions(steps, drafts)))


def draft_all(done: Sequence[Take], words: Wording, snapshots: Snapshots) -> list[Draft]:
    whole, drafter = takes.joined(done), Drafter(words, snapshots)
    following = [*(take.action for take in whole[1:]), None]
    return [draft for take, then in zip(whole, following, strict=False) for draft in drafter.draft(take, then)]


def captions(done: Sequence[Take], values: Sequence[str], task: str, snapshots: Snapshots) -> dict[str, str]:
    """For each of the values that was typed or clicked, a word for what it is."""
    words = Wording(task, {f"v{index}": value for index, value in enumerate(values)})
    found: dict[str, str] = {}
    for step in editing.edit(draft_all(done, words, snapshots)):
        for name in _inputs(step):
            target, value = step.target, words.values[name]
            said = re.search(rf"(\w{{3,}})\W+{re.escape(value)}", task)
            own = target.label if target and step.command == "type" else ""
            chosen = "text" if step.command == "type" else "choice"
            found.setdefault(value, own or (said[1] if said and said[1].lower() not in _VERBS else chosen))
    return found


_VERBS = (
    "the",
    "and",
    "type",
    "enter",
    "click",
    "press",
    "select",
    "choose",
    "write",
    "with",
    "for",
    "named",
    "called",
)


def _suggested(done: Sequence[Take], task: str, snapshots: Snapshots) -> dict[str, str]:
    values: dict[str, str] = {}
    if quoted := wording.quoted(task):
        for value, caption in captions(done, quoted, task, snapshots).items():
            values[wording.parameter_name(caption, values)] = value
    return values


def _inputs(step: Step) -> list[str]:
    """The parameters that decide what a step does, as against what it expects."""
    return template.names(" ".join(replace(step, expect=None).texts()))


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


def _cautions(steps: Sequence[Step], drafts: Sequence[Draft]) -> tuple[str, ...]:
    cautions = []
    masked = [draft.step.params["text"] for draft in drafts if draft.masked]
    for number, step in enumerate(steps, 1):
        if step.params.keys() & {"x", "start"}:
            cautions.append(f"Step {number} goes by position alone: there was nothing there to know it by.")
        elif step.target and step.target.nth:
            cautions.append(f"Step {number} goes by order: no words told its target from the others like it.")
        if step.expect and step.expect.typed is False:
            cautions.append(f"Step {number} does not check what it types: the field showed something else in the run.")
        if step.params.get("key") in _PASTES and not any(each.params.get("key") in _COPIES for each in steps[:number]):
            cautions.append(f"Step {number} pastes whatever is on the clipboard at the time.")
        if (text := step.params.get("text", "")) in masked and not template.secret_names(text):
            cautions.append(f"Step {number} types into a password field. Write it as {{{{secret:NAME}}}} instead.")
    if not steps[-1].expect or not steps[-1].expect.words:
        cautions.append(
            "No words on the screen showed that the last step worked. Add an `expect`, or play with --check."
        )
    return tuple(cautions)
