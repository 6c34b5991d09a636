"""Each action as a step that names its target, with the facts needed to decide whether to keep it. Blocks."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.geometry import Point, Rect
from deskhand.locators import expectations
from deskhand.locators.actor import Input
from deskhand.routines import template
from deskhand.routines.learning import outcomes
from deskhand.routines.learning.describe import Aim, Describer, exactly
from deskhand.routines.learning.outcomes import Outcome
from deskhand.routines.learning.takes import Snapshots, Take
from deskhand.routines.learning.wording import Wording
from deskhand.routines.steps import Expect, Step
from deskhand.screen import matching, values
from deskhand.screen.parts import FIELDS, TOGGLES, Control
from deskhand.screen.queries import Found, Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.alphabet import READABLE
from deskhand.vision.changes import changes

KEYBOARD = (actions.Type, actions.Press, actions.KeyDown)


@dataclass(frozen=True)
class Draft:
    step: Step
    take: Take
    found: Found | None = None
    outcome: Outcome = field(default_factory=Outcome)
    layout: tuple[str, ...] = ()
    """The controls that Tab goes through, in order."""
    premise: Expect | None = None
    """What the screen said that the step is an answer to."""
    masked: bool = False
    lit: bool = False
    """The words that were clicked changed their colours. That may be a hover, or a row being selected."""


class Drafter:
    def __init__(self, wording: Wording, snapshots: Snapshots) -> None:
        self._wording, self._snapshots = wording, snapshots
        self._focus: Rect | None = None
        """The empty field that the last action clicked."""
        self._pointer: list[Point] = []
        self._past = outcomes.Past()

    def draft(self, take: Take, following: Action | None) -> list[Draft]:
        before, after = self._snapshots.of(take.before), self._snapshots.of(take.after)
        action = take.action
        effects = expectations.effects(before.frame, after.frame, [*self._pointer, *action.points])
        if action.points and not self._pointer:
            effects = _without_pointer(effects, action.points[0])
        self._pointer, focus, self._focus = list(action.points) or self._pointer, self._focus, None
        if isinstance(action, actions.Type):
            return self._typing(take, action, before, after, effects, focus)
        describer = Describer(before, self._wording)
        step, aim = _as_step(action, self._wording), None
        if isinstance(action, actions.Scroll) and action.points:
            places = [text.rect for text in before.texts]
            moved = [at for at in places if not match.identical(after.frame, before.frame.pixels[at.slices], at)]
            aim = describer.beside(action.points[0], avoid=moved)
        elif isinstance(action, actions.Drag):
            start, end = (describer.point(point, []) for point in (action.path[0], action.path[-1]))
            if start and end and len(action.path) == 2:
                aim, step = exactly(start, action.path[0]), replace(step, to=exactly(end, action.path[1]).target)
        elif action.points:
            aim = describer.point(action.points[0], effects, for_keys=isinstance(following, KEYBOARD))
        if aim:
            placed = {"x", "y", "start", "end"}
            step = replace(step, target=aim.target, params={k: v for k, v in step.params.items() if k not in placed})
            self._wording.know(" ".join(aim.target.naming))
        found = aim.found if aim else None
        if found and found.control and found.kind in FIELDS:
            self._focus = found.rect if found.control.is_empty else None
            effects = [rect for rect in effects if not _is_field(before, rect)]
        if found and found.kind in TOGGLES and isinstance(action, actions.Click):
            was, now = (expectations.is_ticked(snapshot, found) for snapshot in (before, after))
            if now is None and was is not None and any(rect.intersect(found.rect).area for rect in effects):
                now = not was or found.kind == "radio"  # the pointer now shades it
            step = replace(step, expect=Expect(checked=now) if now not in (None, was) else None)
        outcome = outcomes.observe(before, after, effects, self._wording, found, self._past)
        lit = found is not None and found.kind == "text" and _is_lit(before, after, found.rect)
        return [Draft(step, take, found, outcome, self._layout(before), self._premise(before, aim), lit=lit)]

    def _typing(
        self,
        take: Take,
        action: actions.Type,
        before: Snapshot,
        after: Snapshot,
        effects: list[Rect],
        focus: Rect | None,
    ) -> list[Draft]:
        """Text goes to the field that it appeared in, by that field's name, however the focus got there."""
        secret, body = bool(template.secret_names(action.text)), action.text.removesuffix("\n")
        self._wording.know(body)
        if secret:
            old = {text.text for text in before.texts}
            for text in after.texts:
                if text.text not in old and (text.kind in FIELDS or "\n" not in action.text):
                    self._wording.hide(text.text)
        pieces = body.removesuffix("\t").split("\t")
        boxes = [self._receiver(piece, before, after, effects) for piece in pieces]
        if len(pieces) == 1 and not boxes[0]:
            boxes = [next((box for box in before.inputs if focus and _is_same_field(box, focus)), None)]
        describer = Describer(before, self._wording)
        aims = [describer.input(box) for box in boxes if box and "\n" not in body]
        outcome = outcomes.observe(before, after, effects, self._wording, None, self._past)
        named = [aim for aim in aims if aim]
        if len({aim.found.rect for aim in named}) != len(pieces):
            echoed = Outcome(changed=bool(effects))  # the text's own echo is no result
            step = _as_step(action, self._wording)
            if not action.text.endswith("\n") and not secret and self._is_echoed(action.text, before, after):
                step = replace(step, expect=Expect(typed=True))
            return [Draft(step, take, None, outcome if "\n" in action.text else echoed, self._layout(before))]
        drafts = []
        for piece, aim in zip(pieces, named, strict=True):
            step = Step("type", {"text": self._wording.typed(piece)}, aim.target)
            filled = after.control_at(aim.found.point, FIELDS)
            rewritten = body == action.text and not secret and filled and not _holds(filled, piece)
            step = replace(step, expect=Expect(typed=False) if rewritten else None)
            drafts.append(Draft(step, take, aim.found, masked=bool(filled and filled.hidden)))
        for ending, key in ((body.endswith("\t"), "tab"), (body != action.text, "enter")):
            if ending:
                result = outcome if key == "enter" else Outcome()
                drafts.append(Draft(Step("press", {"key": key}), take, None, result, self._layout(before)))
        return drafts

    def _is_echoed(self, text: str, before: Snapshot, after: Snapshot) -> bool:
        with contextlib.suppress(Miss):
            return expectations.judge(
                Expect(typed=True), after.frame, self._snapshots.screen, Input(before.frame, None, text)
            )
        return False

    def _receiver(self, text: str, before: Snapshot, after: Snapshot, effects: Sequence[Rect]) -> Control | None:
        def filled(box: Control) -> Control | None:
            now = after.control_at(box.point, FIELDS)
            if not now or now.is_empty or not any(rect.intersect(box.rect.grow(-3)).area for rect in effects):
                return None
            unseen = template.secret_names(text) or now.hidden or not set(text) <= READABLE
            return (
                now
                if (
                    box.is_empty
                    if unseen
                    else matching.skeleton(now.value or "") == matching.skeleton(text) or _holds(now, text)
                )
                else None
            )

        took = {box: now for box in before.inputs if text and box.kind in FIELDS and (now := filled(box))}
        boxes = list(took) if len(took) == 1 else [box for box, now in took.items() if not now.hidden]
        return boxes[0] if len(boxes) == 1 else None

    def _layout(self, snapshot: Snapshot) -> tuple[str, ...]:
        labels = [each.name for each in snapshot.controls if each.kind in (*FIELDS, "list", "button", *TOGGLES)]
        steady = [label for label in labels if len(label) > 1 and self._wording.steady(label) == label]
        unique = [label for label in steady if len(matching.named(snapshot.texts, label).sure) == 1]
        places = {
            label: matching.named(snapshot.texts, label).sure[0]
            for label in unique
            if not self._wording.is_private(label)
        }
        return tuple(sorted(places, key=lambda label: snapshot.texts.index(places[label]))[:12])

    def _premise(self, snapshot: Snapshot, aim: Aim | None) -> Expect | None:
        """The question that a button answers, and the numbers from the task that the screen shows."""
        if not aim or aim.found.kind != "button":
            return None
        texts = [text for text in snapshot.texts if not self._wording.is_private(text.text)]
        reach = aim.found.rect.grow(15 * aim.found.rect.height)
        asked = [t.text for t in texts if t.text.endswith("?") and len(t.text) > 8 and reach.intersect(t.rect).area]
        numbers = filter(str.isdigit, (word.strip("#.,\"'") for word in self._wording.task.split()))
        shown = [number for number in numbers if len(number) > 2 and matching.phrases(texts, number).sure]
        said = [self._wording.seen(text) for text in asked[-1:] or ([] if aim.target.row else shown[:1])]
        return Expect(text=tuple(said)) if said else None


def _holds(field: Control, text: str) -> bool:
    return field.hidden or values.shows_exactly(field, text) or values.shows_part(field, text)


def _is_same_field(box: Control, rect: Rect) -> bool:
    """The focus changes a field's outline by a pixel or two."""
    return box.kind in FIELDS and box.rect.intersect(rect).area > 0.7 * box.rect.union(rect).area


def _is_lit(before: Snapshot, after: Snapshot, rect: Rect) -> bool:
    return any(each.rect.grow(2).intersect(rect) == rect for each in changes(before.frame, after.frame))


def _without_pointer(effects: Sequence[Rect], point: Point) -> list[Rect]:
    """A VNC server paints the pointer into the frame until it is first moved."""
    small = [
        rect for rect in effects if rect.width <= 26 and 12 <= rect.height <= 28 and not rect.grow(4).contains(point)
    ]
    return [rect for rect in effects if rect not in small[:1]]


def _is_field(snapshot: Snapshot, change: Rect) -> bool:
    """A field that gains or loses the focus changes its outline."""
    return any(box.rect.grow(8).intersect(change) == change for box in snapshot.inputs if box.kind in FIELDS)


def _as_step(action: Action, wording: Wording) -> Step:
    params: dict[str, Any] = action.model_dump(mode="json", exclude_defaults=True, exclude={"type"})
    if "hold" in params:
        params["hold"] = "+".join(params["hold"])
    match action:
        case actions.Type() | actions.SetClipboard():
            params["text"] = wording.typed(action.text)
        case actions.Press() | actions.KeyDown() | actions.KeyUp():
            params = {"key": "+".join(params.pop("keys")), **params}
        case actions.Scroll():
            params.pop("clicks", None)
            way = params.pop("direction")
            params["amount"] = action.clicks if way in ("up", "left") else -action.clicks
            params |= {"axis": "horizontal"} if way in ("left", "right") else {}
        case actions.Drag():
            start, *via, end = params.pop("path")
            params.pop("move_duration", None)
            params |= {"start": start, "end": end} | ({"via": via} if via else {})
    return Step(action.type, params)
