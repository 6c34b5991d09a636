"""Cut a run's steps down to those that mattered, and give each what it should lead to."""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.locators import expectations
from deskhand.routines import template
from deskhand.routines.learning.drafts import Draft
from deskhand.routines.learning.outcomes import Outcome
from deskhand.routines.learning.takes import frame_of
from deskhand.routines.routine import DEFAULT_TIMEOUT
from deskhand.routines.steps import Expect, Step, Target

_MOVES_FOCUS = ("tab", "shift+tab")
_CLEARS = ("ctrl+a", "super+a", "backspace", "delete", "home", "end", "shift+home", "shift+end")
_QUIET_KEYS = (*_MOVES_FOCUS, *_CLEARS, "up", "down", "left", "right")


def edit(drafts: Sequence[Draft]) -> list[Step]:
    kept: list[Draft] = []
    for index, draft in enumerate(drafts):
        if _is_idle(draft, kept, drafts[index + 1 :]):
            continue
        if kept and _backs_out(kept[-1], draft):
            kept.pop()
            continue
        if draft.step.command == "type" and draft.step.target:
            draft = _absorb_preparation(draft, kept)
        if draft.step.target and draft.step.command != "scroll":
            draft = _absorb_scrolling(draft, kept)
        kept.append(draft)
    steps: list[Step] = [Step("expect", expect=kept[0].premise)] if kept and kept[0].premise else []
    for draft, following in zip(kept, [*kept[1:], None], strict=False):
        if _tabs(draft) and following and len(draft.layout) > 1:
            guard = Step("expect", expect=Expect(order=draft.layout))
            steps += [guard] if guard not in steps[-12:] else []
        steps += _finished(replace(draft, outcome=_lasting(draft, following, steps)), following)
    return steps


def _is_idle(draft: Draft, kept: Sequence[Draft], later: Sequence[Draft]) -> bool:
    """Keys are always kept: a copy or a save often shows nothing."""
    step = draft.step
    if step.command == "move":
        return not draft.outcome.came or (bool(later) and later[0].step.command == "scroll")
    if draft.outcome.changed or step.command not in ("click", "scroll"):
        return False
    if step.command == "scroll":
        return True
    if later and later[0].step.command in ("type", "press", "key_down"):
        return False
    # A row that is selected shows no more than a hover does, and nothing at all if it was selected already.
    if draft.lit or (step.target and _is_named(step.target)):
        return bool(kept) and _same_place(draft, kept[-1])
    if not draft.found or (draft.found.kind not in ("button", "link", "radio") and draft.found.by != "image"):
        return True
    # A button may well work in silence. Only a second try at it shows that one of the two did not count.
    again = any(_same_place(draft, other) and other.outcome.changed for other in later)
    return again or (bool(kept) and _same_place(draft, kept[-1]))


def _backs_out(opening: Draft, closing: Draft) -> bool:
    """A menu or a dialog that was opened by mistake, and cancelled."""
    target = closing.step.target
    cancels = _key(closing) == "escape" or (target is not None and target.text.lower() == "cancel")
    if not cancels or opening.step.command != "click" or len(opening.outcome.came) < 2:
        return False
    pointers = [*opening.take.action.points, *closing.take.action.points]
    left = expectations.effects(frame_of(opening.take.before), frame_of(closing.take.after), pointers)
    return not left and not (opening.outcome.is_good_news and len(opening.outcome.came) < 5)


def _absorb_preparation(draft: Draft, kept: list[Draft]) -> Draft:
    """Typing into a named field clicks it and replaces its text, so the steps that did that are no longer needed."""
    assert draft.step.target
    while kept and not kept[-1].outcome.came:
        last, target = kept[-1], draft.step.target
        clicked = last.step.command == "click" and "button" not in last.step.params
        if clicked and _same_place(last, draft) and last.step.target and target:
            # As it looked before it had the focus, which is how playing will find it.
            draft = replace(draft, step=replace(draft.step, target=last.step.target, scroll=last.step.scroll))
        elif not (_key(last) in _MOVES_FOCUS or (_key(last) in _CLEARS and _within_field(kept, draft))):
            break
        kept.pop()
    return draft


def _within_field(kept: Sequence[Draft], typing: Draft) -> bool:
    """Whether the last keys went to the field that is about to be typed in, and not to the one before."""
    other = next((each for each in reversed(kept) if _key(each) not in _CLEARS), None)
    return not other or _key(other) in _MOVES_FOCUS or _same_place(other, typing)


def _absorb_scrolling(draft: Draft, kept: list[Draft]) -> Draft:
    """How far to scroll depends on the data, so it becomes a search, a wheel click at a time."""
    scrolls: list[Step] = []
    while kept and kept[-1].step.command == "scroll" and "hold" not in kept[-1].step.params:
        if scrolls and scrolls[0].params.get("axis") != kept[-1].step.params.get("axis"):
            break
        scrolls.append(kept.pop().step)
    if not scrolls:
        return draft
    way = 1 if sum(step.params["amount"] for step in scrolls) > 0 else -1
    return replace(
        draft, step=replace(draft.step, scroll=replace(scrolls[-1], params={**scrolls[-1].params, "amount": way}))
    )


def _lasting(draft: Draft, following: Draft | None, earlier: Sequence[Step]) -> Outcome:
    """Without what a menu or a dialog merely covered or uncovered, which depends on where it opens."""
    outcome = draft.outcome
    opened = any(not sign.returned for sign in outcome.came)
    if opened and following and any(sign.returned for sign in following.outcome.came):
        outcome = replace(outcome, went=())
    from_list = earlier and earlier[-1].target and earlier[-1].target.kind == "list"
    if from_list and draft.step.target and _is_named(draft.step.target):  # what went may be the next run's choice
        outcome = replace(outcome, went=())
    if any(_is_named(target) for step in earlier for target in step.targets):
        # A parameter picks from a list, whose other entries are data.
        came = [sign for sign in outcome.came if not sign.returned or (sign.general and "{{" not in sign.pattern)]
        outcome = replace(outcome, came=tuple(came))
        if not following and all(sign.returned for sign in came):  # its entry has left the list
            outcome = replace(outcome, went=(*outcome.vanished, *outcome.went))
    return outcome


def _is_named(target: Target) -> bool:
    return bool(template.names(" ".join(target.naming)))


def _finished(draft: Draft, following: Draft | None) -> list[Step]:
    step, waited = draft.step, draft.take.waited
    targets = [*step.targets, *(following.step.targets if following else ())]
    named = [target for target in targets if _is_named(target)]
    sought = next((target.text for target in named if target is not step.target), "")
    expect = draft.outcome.expectation(shows_data=bool(named), sought=sought, last=not following)
    if step.expect:
        expect = replace(step.expect, line=expect.line if expect and draft.outcome.is_good_news else ())
    elif step.command == "scroll" or _key(draft) in _QUIET_KEYS or (draft.found and draft.found.kind == "radio"):
        expect = expect if draft.outcome.is_good_news and step.command != "scroll" else None
    step = replace(step, expect=expect, timeout=min(600, round(3 * waited)) if 3 * waited > DEFAULT_TIMEOUT else None)
    watched = (expect and expect.words) or (following and following.step.target)
    return [step, Step("wait", {"seconds": waited})] if waited and not watched else [step]


def _key(draft: Draft) -> str:
    return str(draft.step.params["key"]) if draft.step.command == "press" else ""


def _tabs(draft: Draft) -> bool:
    return _key(draft) in _MOVES_FOCUS or (draft.step.command == "type" and "\t" in draft.step.params["text"])


def _same_place(first: Draft, second: Draft) -> bool:
    return bool(first.found and second.found and first.found.rect.intersect(second.found.rect).area)
