"""Try each learned step against the run's own frames, as playing would, and say what that proves. Blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.learning.describe import UNDESCRIBED
from deskhand.learning.draft import Draft
from deskhand.learning.recorded import Shot, Snapshots
from deskhand.locators import expectations, locate
from deskhand.routines import steps, template
from deskhand.routines.forms import Expect, Target
from deskhand.screen.queries import Miss, passes

_COPIES = ("ctrl+c", "ctrl+x", "super+c", "super+x", "ctrl+shift+c", "ctrl+insert")
_PASTES = ("ctrl+v", "super+v", "ctrl+shift+v", "shift+insert")
_OWN_PROOF = {"type": "its text is read back", "select": "its option is read back", "menu": "its menu is seen to close"}
_OWN_PROOF |= dict.fromkeys(("check", "uncheck"), "its tick is read back")


@dataclass(frozen=True)
class Verdict:
    proved: tuple[str, ...] = ()
    weak: tuple[str, ...] = ()
    """Each follows "Step 4"."""
    broken: bool = False
    """It cannot be played as it is."""


class Prover:
    def __init__(self, snapshots: Snapshots, values: template.Values) -> None:
        self.snapshots, self._values = snapshots, values

    def is_caused(self, expect: Expect, draft: Draft) -> bool:
        """Return whether it was false before the step, and true after it."""
        done = draft.done
        if not expect.words:
            return True
        return not self._holds(expect, done.before) and any(self._holds(expect, s) for s in (done.after, *done.passing))

    def verdicts(self, drafts: Sequence[Draft]) -> list[Verdict]:
        found = []
        for index, draft in enumerate(drafts):
            step, proved = draft.step, list[str]()
            weak = list(_doubts(draft, drafts[:index]))
            if fault := self._fault(draft):
                weak.insert(0, fault)
            elif draft.target:
                proved.append("its target is found")
            if (
                step.command in _OWN_PROOF
                and (draft.target or step.command == "menu")
                and step.expect != Expect(typed=False)
            ):
                proved.append(_OWN_PROOF[step.command])
            if step.expect and step.expect.words and not isinstance(step, steps.Await):
                caused = self.is_caused(step.expect, draft)
                proved += ["what it expects was not so before it, and was after"] * caused
                weak += ["expects what the run's screens do not show it to cause."] * (not caused)
            elif step.expect and step.expect.typed:
                proved.append("its text is seen to arrive")
            acts = [each for each in drafts[index + 1 :] if each.step.command not in ("wait", "read", "read_table")]
            if not acts and step.command not in ("wait", "read", "read_table", *_OWN_PROOF.keys() - {"menu", "type"}):
                silent = not (step.expect and step.expect.words) and not (step.command == "type" and draft.target)
                weak += [
                    "is the last, and no words showed that it worked. Add an `expect`, or play with --check."
                ] * silent
            found.append(Verdict(tuple(proved), tuple(weak), bool(fault)))
        return found

    def can_repeat(self, drafts: Sequence[Draft]) -> bool:
        """Return whether the first step's target shows on the last screen, as the next row needs it to."""
        first = next((each for each in drafts if each.step.command != "expect"), None)
        target = first.step.aimed if first and isinstance(first.step, steps.Aimed) and not first.step.scroll else None
        if not target or target is UNDESCRIBED or template.names(" ".join(target.naming)):
            return True
        return passes(locate.by_reading, target.filled(self._values), self.snapshots.of(drafts[-1].done.after))

    def _fault(self, draft: Draft) -> str | None:
        step = draft.step
        if any(target is UNDESCRIBED for target in (draft.target, getattr(step, "to", None))):
            place = draft.done.action.points[0]
            return f"went to {place}, with nothing there to know it by. Give it a `target`, or it cannot be played."
        target = step.aimed if isinstance(step, steps.Aimed) and draft.found and not draft.done.step else None
        if not target or not draft.found:
            return None
        try:
            found = locate.by_reading(target.filled(self._values), self.snapshots.of(draft.done.before))
        except Miss as miss:
            return f"will halt: on the run's own screen it {miss}."
        return (
            None
            if found.rect.intersect(draft.found.rect).area
            else f"would go to {found.point}, which the run did not."
        )

    def _holds(self, expect: Expect, shot: Shot) -> bool:
        return passes(expectations.words_at, expect.filled(self._values), self.snapshots.of(shot))


def _doubts(draft: Draft, earlier: Sequence[Draft]) -> list[str]:
    step, target = draft.step, draft.target or Target()
    text = str(draft.params.get("text", ""))
    typing = step.command == "type"
    doubts = {
        "goes by its place on a canvas or in a text, which must look as it did.": (
            target.offset and not (target.text or target.label) and step.command != "scroll"
        ),
        "goes by its distance from the words beside it.": target.offset and target.text and target.kind == "area",
        "turns a box over whatever its state, since its tick could not be made out.": (
            step.command == "click" and target.kind in ("checkbox", "switch") and not draft.done.step
        ),
        "goes by order: no words told its target from the others like it.": target.nth,
        "goes by its picture alone, which another theme may draw differently.": (
            target.image and not target.needs_ocr and not target.tooltip
        ),
        "does not check what it types, since the field showed it in another form.": step.expect == Expect(typed=False),
        "types wherever the focus is, with nothing to show that the text arrives.": (
            typing and not draft.target and not step.expect
        ),
        "pastes whatever is on the clipboard at the time.": (
            draft.key in _PASTES and not any(each.key in _COPIES for each in earlier)
        ),
        "types into a password field. Write it as {{secret:NAME}} instead.": (
            draft.masked and not template.secret_names(text)
        ),
    }
    return [doubt for doubt, applies in doubts.items() if applies]
