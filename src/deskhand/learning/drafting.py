"""Each input, or each run of inputs that makes up a verb, as a step that names its target. Blocks."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from deskhand.core import actions
from deskhand.core.geometry import Point, Rect
from deskhand.learning import choosing, outcomes, recorded, typed
from deskhand.learning.describe import UNDESCRIBED, Aim, Describer
from deskhand.learning.draft import Draft, as_step
from deskhand.learning.outcomes import Outcome
from deskhand.learning.recorded import RecordedInput, Snapshots
from deskhand.learning.wording import Wording
from deskhand.locators import expectations, inputs, locate, tooltips
from deskhand.routines import steps, template, writing
from deskhand.routines.forms import Expect, each_text
from deskhand.screen import dialogs, matching, values
from deskhand.screen.parts import FIELDS, INPUTS, TOGGLES, Control
from deskhand.screen.queries import Found, Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.changes import changes

KEYBOARD = (actions.Type, actions.Press, actions.KeyDown)
SELECTS_ALL = ("ctrl+a", "super+a", "shift+home", "shift+end", "tab", "shift+tab")


OnProgress = Callable[[int, int], object]
"""Is told how many of the inputs have been read, and how many there are."""


def draft_all(
    done: Sequence[RecordedInput], wording: Wording, snapshots: Snapshots, progress: OnProgress | None = None
) -> list[Draft]:
    """Return a draft for each step that the inputs make up."""
    whole, drafter, drafts, index = recorded.joined(done), _Drafter(wording, snapshots), list[Draft](), 0
    while index < len(whole):
        count, more = drafter.draft(whole[index - 1] if index else None, whole[index:])
        drafts += more
        index += count
        if progress:
            progress(index, len(whole))
    return drafts


class _Drafter:
    def __init__(self, wording: Wording, snapshots: Snapshots) -> None:
        self._wording, self._snapshots = wording, snapshots
        self._focus: Aim | None = None
        """The field that was clicked last, if nothing since has taken the focus from it."""
        self._pointer: list[Point] = []
        self._past = outcomes.Past()

    def draft(self, earlier: RecordedInput | None, rest: Sequence[RecordedInput]) -> tuple[int, list[Draft]]:
        """Return how many inputs the first step takes up, and that step. A text with Tabs in it is several."""
        done, args = rest[0], (rest[:200], self._snapshots, self._wording)
        focus, self._focus = self._focus, self._focus if done.key and "tab" not in done.key else None
        if done.step:
            return 1, [self._named(done)]
        if choice := choosing.from_list(*args) or choosing.from_menu(*args):
            whole = replace(rest[choice.count - 1], before=done.before)
            self._pointer = [point for each in rest[: choice.count] for point in each.action.points][
                -1:
            ] or self._pointer
            if not choice.step:
                return choice.count, []
            found = choice.aim.found if choice.aim else None
            outcome = self._outcome(whole, found) if isinstance(choice.step, steps.Menu) else Outcome(changed=True)
            return choice.count, [Draft(choice.step, whole, found, outcome)]
        if isinstance(done.action, actions.Type):
            return 1, self._typing(earlier, rest, focus)
        if isinstance(earlier and earlier.action, actions.Move) and earlier and not done.tooltip and done.action.points:
            screens = self._snapshots.frame(earlier.before), self._snapshots.frame(done.before)
            done = replace(done, tooltip=tooltips.tooltip_at(*screens, done.action.points[0]))
        return 1, [self._toggling(done) or self._single(done, rest[1].action if len(rest) > 1 else None)]

    def _effects(self, done: RecordedInput) -> list[Rect]:
        before, after = self._snapshots.frame(done.before), self._snapshots.frame(done.after)
        effects = expectations.effects(before, after, [*self._pointer, *done.action.points])
        return _without_pointer(effects, done.action.points[0]) if done.action.points and not self._pointer else effects

    def _outcome(self, done: RecordedInput, found: Found | None, effects: Sequence[Rect] | None = None) -> Outcome:
        """Return what the last screen shows, with any news that showed only for a moment before it."""
        before, by_keys = self._snapshots.of(done.before), isinstance(done.action, KEYBOARD)
        passing = []
        for shot in done.passing:
            shown = self._effects(replace(done, after=shot))
            passing += outcomes.observe(before, self._snapshots.of(shot), shown, self._wording, found, self._past).news
        effects = self._effects(done) if effects is None else effects
        outcome = outcomes.observe(before, self._snapshots.of(done.after), effects, self._wording, found, self._past)
        came = [*outcome.came, *(sign for sign in passing if sign not in outcome.came)]
        came = [sign for sign in came if sign.general] if by_keys else came
        return replace(outcome, came=tuple(dict.fromkeys(came)), changed=outcome.changed or bool(passing))

    def _named(self, done: RecordedInput) -> Draft:
        """Draft a step that was asked for by name, which has only its values to be turned into parameters."""
        assert done.step
        data = writing.as_data(done.step, lambda *_: None)
        fixed = {key: data.pop(key) for key in ("command", "into", "key", "keys", "button") if key in data}
        step = writing.from_journal(fixed | each_text(data, self._wording.typed)) or done.step
        assert isinstance(step, steps.Checked)
        self._pointer = list(done.action.points) or self._pointer
        found = None
        with contextlib.suppress(Miss):
            if isinstance(done.step, steps.Aimed) and (target := done.step.aimed):
                found = locate.by_reading(target.filled({}), self._snapshots.of(done.before))
        if isinstance(step, steps.Type) and template.secret_names(step.text):
            self._hide_new(done)
        sets = isinstance(step, steps.Select | steps.Check) or (isinstance(step, steps.Type) and "\n" not in step.text)
        commits = not sets and inputs.may_commit(done.action)
        return Draft(step, done, found, self._outcome(done, found) if commits else Outcome(changed=True))

    def _toggling(self, done: RecordedInput) -> Draft | None:
        """Draft the setting of a box: by a click on it or on its caption, or by a space when it has the focus."""
        before, after, action = self._snapshots.of(done.before), self._snapshots.of(done.after), done.action
        boxes = [each for each in before.controls if each.kind in TOGGLES and not each.dimmed and each.caption]
        states = {box: expectations.is_ticked(after, Found(box.point, box.rect)) for box in boxes}
        if isinstance(action, actions.Click) and action.points and (action.button, action.clicks) == ("left", 1):
            hit = [box for box in boxes if any(r.grow(4).contains(action.points[0]) for r in _parts(box))]
        else:
            hit = [box for box in boxes if done.key == "space" and states[box] not in (None, box.checked)]
            hit = [box for box in hit if states[box] or box.kind != "radio"]
        if len(hit) != 1 or not (aim := Describer(before, self._wording).toggle(box := hit[0])):
            return None
        effects, now = self._effects(done), states[box]
        if now is None and any(rect.intersect(box.rect).area for rect in effects):
            now = not box.checked or box.kind == "radio"  # the pointer now shades it
        if now is None or (now == box.checked and box.kind != "radio"):
            return None
        self._pointer = list(action.points) or self._pointer
        target = replace(aim.target, kind="" if box.kind == "checkbox" else box.kind)
        outcome = self._outcome(done, aim.found, effects)
        step = steps.Check(command="check" if now else "uncheck", target=target)
        return Draft(step, done, aim.found, replace(outcome, changed=True))

    def _single(self, done: RecordedInput, following: actions.Action | None) -> Draft:
        before, after, action = self._snapshots.of(done.before), self._snapshots.of(done.after), done.action
        effects, describer, aim, more = self._effects(done), Describer(before, self._wording), None, {}
        self._pointer = list(action.points) or self._pointer
        if isinstance(action, actions.Scroll) and action.points:
            places = [text.rect for text in before.texts]
            moved = [at for at in places if not match.identical(after.frame, before.frame.pixels[at.slices], at)]
            aim = describer.scrolled(action.points[0], moved)
        elif isinstance(action, actions.Drag):
            aim, end = (describer.place(point) for point in (action.path[0], action.path[-1]))
            more = {"to": end.target if end else UNDESCRIBED}
        elif action.points:
            clicks = getattr(action, "clicks", 1)
            lines = [[t.text for t in each.texts if t.rect.contains(action.points[0])] for each in (before, after)]
            gone = lines[0] and not (lines[1] and matching.resembles(lines[0][0], lines[1][0]))
            for_keys = isinstance(following, KEYBOARD) and not gone
            shown = [each.rect for each in changes(before.frame, after.frame)] if clicks == 2 else effects
            aim = describer.point(action.points[0], shown, for_keys=for_keys, clicks=clicks, tooltip=done.tooltip)
        if action.points:
            more["target"] = aim.target if aim else UNDESCRIBED
        found = aim.found if aim else None
        if aim:
            self._wording.know(" ".join(aim.target.naming))
        if found and found.kind in INPUTS:
            self._focus, effects = aim, [rect for rect in effects if not _is_field(before, rect)]
        lit = found is not None and found.kind == "text" and _is_lit(before, after, found.rect)
        step, outcome = as_step(action, self._wording, **more), self._outcome(done, found, effects)
        layout = self._layout(before) if done.key else ()
        return Draft(step, done, found, outcome, layout, self._premise(before, aim), lit=lit)

    def _typing(self, earlier: RecordedInput | None, rest: Sequence[RecordedInput], focus: Aim | None) -> list[Draft]:
        """Draft typing into the field that the text appeared in, by that field's name, however the focus got there."""
        done, action = rest[0], rest[0].action
        assert isinstance(action, actions.Type)
        before, after, effects = self._snapshots.of(done.before), self._snapshots.of(done.after), self._effects(done)
        secret, body = bool(template.secret_names(action.text)), action.text.removesuffix("\n")
        self._wording.know(body)
        if secret:
            self._hide_new(done)
        cleared = bool(earlier and (earlier.key in SELECTS_ALL or getattr(earlier.action, "clicks", 0) > 1))
        pieces = body.removesuffix("\t").split("\t")
        boxes = typed.receivers(pieces, before, after, effects, cleared=cleared)
        if not boxes[0] and focus:  # Enter may have taken the text away
            known = (box for box in typed.inputs_of(before) if box.rect.is_about(focus.found.rect, 0.7))
            boxes[0] = next((box for box in known if box.is_empty or cleared), None)
        describer = Describer(before, self._wording)
        aims = [describer.input(box) for box in boxes if box and ("\n" not in body or box.kind == "area")]
        if not aims and focus and focus.target.label and typed.shows(after.field_at(focus.found.rect), body):
            aims = [focus]  # it is known only by its box
        if len({aim.found.rect for aim in aims if aim}) != len(pieces):
            self._past.typed += filter(None, map(matching.skeleton, body.split("\n")))
            echoed = not action.text.endswith("\n") and not secret and self._is_echoed(action.text, after, effects)
            step = as_step(action, self._wording, expect=Expect(typed=True) if echoed else None)
            outcome = self._outcome(done, None) if "\n" in action.text else Outcome(changed=bool(effects))
            return [Draft(step, done, None, outcome, self._layout(before) if "\t" in body else ())]
        drafts = []
        for piece, aim in zip(pieces, filter(None, aims), strict=True):
            target = replace(aim.target, kind="") if aim.target.label else aim.target
            expect = None if secret else self._reformatting(piece, aim.found.rect, rest)
            step = steps.Type(params={"text": self._wording.typed(piece)}, target=target, expect=expect)
            drafts.append(Draft(step, done, aim.found, masked=after.field_at(aim.found.rect).hidden))
        for ending, key in ((body.endswith("\t"), "tab"), (body != action.text, "enter")):
            if ending:
                result = self._outcome(done, None) if key == "enter" else Outcome()
                step = as_step(actions.Press(keys=key), self._wording)
                drafts.append(Draft(step, done, None, result, self._layout(before) if key == "tab" else ()))
        return drafts

    def _reformatting(self, text: str, place: Rect, rest: Sequence[RecordedInput]) -> Expect | None:
        """Return how to accept a field that shows its text in another form, at once or when the focus has left."""
        for done in rest[:3]:
            field = self._snapshots.of(done.after).control_at(place.centre, INPUTS)
            if field and typed.is_rewritten(field, text):
                varies = template.names(self._wording.typed(text))
                return Expect(typed=False) if varies else Expect(value=template.quote(field.value or ""))
        return None

    def _hide_new(self, done: RecordedInput) -> None:
        """Treat new text as hidden, since a field or a terminal may have shown the secret."""
        old = {text.text for text in self._snapshots.of(done.before).texts}
        old |= set(re.split("[\t\n]", getattr(done.action, "text", "")))
        for text in self._snapshots.of(done.after).texts:
            if text.text not in old and (text.kind in INPUTS or "\n" not in getattr(done.action, "text", "")):
                self._wording.hide(text.text)

    def _is_echoed(self, text: str, after: Snapshot, effects: Sequence[Rect]) -> bool:
        changed = [each for each in after.texts if any(rect.intersect(each.rect).area for rect in effects)]
        return bool(text.strip()) and values.is_echoed(changed, text.strip().rpartition("\n")[2])

    def _layout(self, snapshot: Snapshot) -> tuple[str, ...]:
        front, kinds = dialogs.front(snapshot), (*FIELDS, "list", "button", *TOGGLES)
        own = dialogs.controls_in(snapshot, front, *kinds) if front else snapshot.controls
        labels = [each.name for each in own if each.kind in kinds and each.caption and not each.caption.unsure]
        steady = [label for label in labels if len(label) > 1 and self._wording.steady(label) == label]
        seen = {label: matching.named(snapshot.texts, label).sure for label in steady}
        places = {label: own[0] for label, own in seen.items() if len(own) == 1 and not self._wording.is_private(label)}
        return tuple(sorted(places, key=lambda label: snapshot.texts.index(places[label]))[:12])

    def _premise(self, snapshot: Snapshot, aim: Aim | None) -> Expect | None:
        """Return the question that a button answers, or a number from the task that the screen shows."""
        if not aim or aim.found.kind != "button":
            return None
        texts = [text for text in snapshot.texts if not self._wording.is_private(text.text)]
        reach = aim.found.rect.grow(15 * aim.found.rect.height)
        asked = [t.text for t in texts if t.text.endswith("?") and len(t.text) > 8 and reach.intersect(t.rect).area]
        numbers = filter(str.isdigit, (word.strip("#.,\"'") for word in self._wording.task.split()))
        shown = [number for number in numbers if len(number) > 2 and matching.phrases(texts, number).sure]
        said = [self._wording.seen(text) for text in asked[-1:] or ([] if aim.target.row else shown[:1])]
        return Expect(text=tuple(said)) if said else None


def _parts(toggle: Control) -> Iterator[Rect]:
    yield toggle.rect
    if toggle.caption:
        yield toggle.caption.rect


def _is_lit(before: Snapshot, after: Snapshot, rect: Rect) -> bool:
    return any(each.rect.grow(2).intersect(rect) == rect for each in changes(before.frame, after.frame))


def _without_pointer(effects: Sequence[Rect], point: Point) -> list[Rect]:
    """Return the effects without the pointer, which a VNC server paints into the frame until it is first moved."""
    small = [
        rect for rect in effects if rect.width <= 26 and 12 <= rect.height <= 28 and not rect.grow(4).contains(point)
    ]
    return [rect for rect in effects if rect not in small[:1]]


def _is_field(snapshot: Snapshot, change: Rect) -> bool:
    """Return whether a change is a field's outline, as when it gains or loses the focus."""
    return any(box.rect.grow(8).holds(change) for box in snapshot.inputs if box.kind != "area")
