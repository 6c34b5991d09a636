"""Cut a run's steps down to those that mattered, and give each what it should lead to."""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.learning.describe import UNDESCRIBED
from deskhand.learning.draft import Draft
from deskhand.learning.outcomes import Outcome
from deskhand.learning.proof import Prover
from deskhand.learning.recorded import Snapshots
from deskhand.locators import expectations
from deskhand.routines import steps, template
from deskhand.routines.forms import Expect, Target
from deskhand.routines.routine import DEFAULT_TIMEOUT
from deskhand.screen.parts import INPUTS

_MOVES_FOCUS = ("tab", "shift+tab")
_CLEARS = ("ctrl+a", "super+a", "backspace", "delete", "home", "end", "shift+home", "shift+end")
_QUIET_KEYS = (*_MOVES_FOCUS, *_CLEARS, "up", "down", "left", "right")
_SETTERS = ("select", "check", "uncheck")
_LONGEST_DETOUR = 12


def edit(drafts: Sequence[Draft], prover: Prover) -> list[Draft]:
    """Return the drafts of the routine's steps, with their expectations."""
    kept: list[Draft] = []
    for index, draft in enumerate(drafts):
        if not draft.done.step and _is_idle(draft, kept, drafts[index + 1 :]):
            continue
        if (start := _detour_from(kept, draft, prover.snapshots)) is not None:
            del kept[start:]
            continue
        if _sets(draft):
            draft = _absorb_preparation(draft, kept)
        if draft.target and draft.step.command != "scroll":
            draft = _absorb_scrolling(draft, kept)
        kept.append(draft)
    edited = [_guard(kept[0], kept[0].premise)] if kept and kept[0].premise else []
    for draft, following in zip(kept, [*kept[1:], None], strict=False):
        aimless = following and not following.target and following.step.command != "menu"
        if len(draft.layout) > 1 and _tabs(draft) and (aimless or draft.step.command == "type"):
            guard = _guard(draft, Expect(order=draft.layout))
            edited += [guard] if guard.step not in [each.step for each in edited[-12:]] else []
        used = {name for each in (*edited, draft) for name in each.step.names}
        edited += _finished(replace(draft, outcome=_lasting(draft, following, edited)), following, prover, used)
    return edited


def _guard(draft: Draft, expect: Expect) -> Draft:
    return Draft(steps.Await(expect=expect), replace(draft.done, after=draft.done.before, passing=()))


def _sets(draft: Draft) -> bool:
    """Return whether it gives a control its value, whatever that was."""
    return draft.step.command in _SETTERS or (draft.step.command == "type" and bool(draft.target))


def _is_idle(draft: Draft, kept: Sequence[Draft], later: Sequence[Draft]) -> bool:
    """Return whether a step did nothing.

    Keys are kept, since a copy or a save often shows nothing. An Escape that closes nothing is not.
    """
    command, outcome = draft.step.command, draft.outcome
    if draft.key == "escape":
        aimed = bool(later) and (later[0].target or later[0].step.command == "menu")
        return bool(aimed) and not kept and not (outcome.came or outcome.went or outcome.closed)
    if command == "move":
        named = bool(later and later[0].target and later[0].target.tooltip)
        return named or not draft.outcome.came or (bool(later) and later[0].step.command == "scroll")
    if draft.outcome.changed or command not in ("click", "scroll"):
        return False
    if command == "scroll":
        return True
    if later and later[0].step.command in ("type", "press", "key_down") and not _sets(later[0]):
        return False
    # A row that is selected shows no more than a hover does, and nothing at all if it was selected already.
    if draft.lit or (draft.target and _is_named(draft.target)):
        return bool(kept) and draft.is_at(kept[-1])
    if draft.found and later and _sets(later[0]) and draft.is_at(later[0]):
        return False  # the next step is found as this one was
    if not draft.found or (draft.found.kind not in ("button", "link", "radio", "tab") and draft.found.by != "image"):
        return True
    # A button may well work in silence. Only a second try at it shows that one of the two did not count.
    again = any(draft.is_at(other) and other.outcome.changed for other in later)
    return again or (bool(kept) and draft.is_at(kept[-1]))


def _detour_from(kept: Sequence[Draft], closing: Draft, snapshots: Snapshots) -> int | None:
    """Return where a dialog was opened by mistake, if this step cancels it and leaves the screen as it was."""
    if closing.key != "escape" and not (closing.target and closing.target.text.lower() == "cancel"):
        return None
    for start in reversed(range(max(0, len(kept) - _LONGEST_DETOUR), len(kept))):
        opening = kept[start]
        if opening.outcome.opened or len(opening.outcome.came) > 1:
            pointers = [point for each in (*kept[max(0, start - 1) :], closing) for point in each.done.action.points]
            before, after = snapshots.of(opening.done.before), snapshots.of(closing.done.after)
            left = expectations.effects(before.frame, after.frame, pointers)
            same = not left or [text.text for text in before.texts] == [text.text for text in after.texts]
            return start if same and not (opening.outcome.news and len(opening.outcome.came) < 5) else None
        if not (_sets(opening) or opening.key in (*_QUIET_KEYS, "escape") or opening.step.command == "scroll"):
            return None  # it may have done something that the screen does not show
    return None


def _absorb_preparation(draft: Draft, kept: list[Draft]) -> Draft:
    """Drop the earlier steps that found a control or emptied it, which the verb does for itself."""
    while kept and not (kept[-1].outcome.news or kept[-1].outcome.opened):
        last = kept[-1]
        # A link may stand just where the next page has its first field.
        in_field = bool(last.found and last.found.kind in INPUTS) or not last.outcome.came
        clicked = last.step.command == "click" and "button" not in last.params and in_field
        if (clicked or _sets(last)) and last.is_at(draft) and last.target and isinstance(draft.step, steps.Aimed):
            # As it looked before it had the focus, which is how playing will find it.
            own = draft.target or last.target
            named_alike = (last.target.label, last.target.text) == (own.label, own.text) and not last.target.offset
            if named_alike or (last.target.label and not own.label):
                target = replace(last.target, kind=own.kind if named_alike else "", offset=None, at=None)
                step = replace(draft.step, target=target, scroll=getattr(last.step, "scroll", None))
                draft = replace(draft, step=step, done=replace(draft.done, before=last.done.before), found=last.found)
        elif not (last.key in _MOVES_FOCUS or (last.key in _CLEARS and _within_field(kept, draft))):
            break
        kept.pop()
    return draft


def _within_field(kept: Sequence[Draft], typing: Draft) -> bool:
    """Return whether the last keys went to the field that is about to be typed in, and not to the one before."""
    other = next((each for each in reversed(kept) if each.key not in _CLEARS), None)
    return not other or other.key in _MOVES_FOCUS or other.is_at(typing) or bool(other.outcome.opened)


def _absorb_scrolling(draft: Draft, kept: list[Draft]) -> Draft:
    """Turn the scrolling before a step into a search, since how far to scroll depends on the data."""
    scrolls: list[Draft] = []
    while kept and kept[-1].step.command == "scroll" and "hold" not in kept[-1].params:
        if scrolls and scrolls[0].params.get("axis") != kept[-1].params.get("axis"):
            break
        scrolls.append(kept.pop())
    if (
        not scrolls
        or not isinstance(first := scrolls[-1].step, steps.Pointer)
        or not isinstance(draft.step, steps.Aimed)
    ):
        return draft
    way = 1 if sum(each.params["amount"] for each in scrolls) > 0 else -1
    target = None if first.target is UNDESCRIBED else first.target
    params = {key: value for key, value in first.params.items() if key == "axis"} | {
        "amount": way * (1 if target else 3)
    }
    return replace(draft, step=replace(draft.step, scroll=replace(first, target=target, params=params, expect=None)))


def _lasting(draft: Draft, following: Draft | None, earlier: Sequence[Draft]) -> Outcome:
    """Return its outcome without what a dialog merely covered or uncovered, which depends on where that opens."""
    outcome = draft.outcome
    opened = outcome.opened or any(not sign.returned for sign in outcome.came)
    if opened and following and not outcome.closed:
        outcome = replace(outcome, went=())
    if any(_is_named(target) for each in earlier for target in each.step.targets):
        # A parameter picks from a list, whose other entries are data.
        came = [sign for sign in outcome.came if not sign.returned or (sign.general and "{{" not in sign.pattern)]
        outcome = replace(outcome, came=tuple(came))
        if not following and all(sign.returned for sign in came):  # its entry has left the list
            outcome = replace(outcome, closed=(*outcome.vanished, *outcome.closed))
    return outcome


def _is_named(target: Target) -> bool:
    return bool(template.names(" ".join(target.naming)))


def _finished(draft: Draft, following: Draft | None, prover: Prover, used: set[str]) -> list[Draft]:
    """Give a step its expectation.

    `used` names the parameters so far. Where the screen has another one's value, that is by chance.
    """
    step, waited, outcome = draft.step, draft.done.waited, draft.outcome
    named = [target for target in (*step.targets, *(following.step.targets if following else ())) if _is_named(target)]
    sought = next((target.text for target in named if target is not draft.target), "")
    prepares = bool(following and _sets(following) and not outcome.closed and not outcome.came[2:])
    quiet = prepares or _sets(draft) or step.command == "scroll" or draft.key in _QUIET_KEYS
    expect = step.expect
    if not expect and step.command != "scroll":
        offers = outcome.expectations(shows_data=bool(named), sought=sought, last=not following, only_news=quiet)
        offers = (each for each in offers if used >= set(replace(step, expect=each).names))
        expect = next((each for each in offers if prover.is_caused(each, draft)), None)
    timeout = min(600, round(3 * waited)) if 3 * waited > DEFAULT_TIMEOUT else step.timeout
    draft = replace(draft, step=replace(step, expect=expect, timeout=timeout))
    watched = (expect and expect.words) or (following and (following.target or following.step.command == "menu"))
    pause = Draft(steps.Method(command="wait", params={"seconds": waited}), draft.done)
    return [draft, pause] if waited and not watched else [draft]


def _tabs(draft: Draft) -> bool:
    return draft.key in _MOVES_FOCUS or (draft.step.command == "type" and "\t" in draft.params["text"])
