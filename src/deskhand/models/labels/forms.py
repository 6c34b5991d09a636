"""Ask the model what goes into which field, type it, and see that it arrived."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from deskhand.core.actions import Click, Type
from deskhand.models.labels import vocabulary as words
from deskhand.models.labels.clause import Clause, Token
from deskhand.models.labels.hands import GiveUp, Hands
from deskhand.models.labels.matching import mentions
from deskhand.models.labels.questions import MOST_TRIES, Questions
from deskhand.models.labels.screen import Screen, by_name, fold
from deskhand.models.listing import Element

Values = dict[str, list[Token]]

_MOST_FIELDS = 12
_LINKING = {"is", "to", "as", "of", "with", "be", ":", "=", "field", "box"}


async def fill(clause: Clause, hands: Hands, questions: Questions, fields: Sequence[Element]) -> bool:
    """Whether the clause had anything for these fields."""
    controls = [*fields, *hands.screen.of("list")]
    named = _fields_meant(clause, fields)
    values = _values(clause, [token for control in controls for token in caption(clause, control)], len(named) == 1)
    for options in (_beside(clause, control, values) for control in hands.screen.of("list")):
        values = {text: run for text, run in values.items() if text not in options}
    if not values or not named:
        return False
    entries = await _ask(clause, hands, questions, named, values)
    for name, text in entries.items():
        await type_into(hands, _find_again(hands.screen, named[name]), text, by_model=True)
        for token in (*values[text], *caption(clause, named[name])):
            token.used = True
    return bool(entries)


async def type_into(hands: Hands, field: Element | None, text: str, by_model: bool = False) -> None:
    """With no field, type wherever the keyboard already is."""
    actions = [aim(field)] if field else []
    changed = await hands.act(
        "type" + (f' into "{field.label}"' if field else ""), *actions, Type(text=text), by_model=by_model
    )
    while not _arrived(hands, field, text, changed):
        if not await hands.wait():
            raise GiveUp(f'Typed "{text}", but it does not show on the screen.')
    hands.stop_waiting()


def aim(field: Element) -> Click:
    """Three clicks select what a field holds in every toolkit. Ctrl+A does not in Tk, nor on macOS."""
    return Click(x=field.rect.centre.x, y=field.rect.centre.y, clicks=3 if field.value else 1)


def caption(clause: Clause, field: Element) -> list[Token]:
    """The words with which the clause names this field."""
    tokens = clause.tokens[1:]
    for size in (4, 3, 2, 1):
        for start in range(len(tokens) - size + 1):
            run = tokens[start : start + size]
            generic = all(token.word in words.KINDS or token.word == "text" for token in run)
            if fold("".join(token.text for token in run)) == fold(field.label) and not generic:
                return run
    return [t for t in tokens if not t.filler and not t.name and len(t.text) > 2 and mentions(field.label, t.text)]


def _fields_meant(clause: Clause, fields: Sequence[Element]) -> dict[str, Element]:
    captioned = [field for field in fields if caption(clause, field)]
    if clause.ordinal is not None and clause.kind == "field" and not captioned:
        return by_name(list(fields)[clause.ordinal :][:1])
    # A filled box with no caption is as likely a row of a list.
    likely = [field for field in fields if field.label != field.value] or fields
    kept = [*captioned, *likely][:_MOST_FIELDS]
    return by_name(field for field in fields if field in kept)


def _values(clause: Clause, captions: Sequence[Token], alone: bool) -> Values:
    """What the model may choose from. Where a clause has names, the words around them are not values."""
    values = {text: run for text, run in clause.values().items() if not set(run) & set(captions)}
    said = clause.dictation() if clause.intent == "type" else []
    if alone and said and not captions and not said[0].quoted and not said[0].filler:
        return {clause.text_of(said): said}
    if not clause.missing:
        return values

    def follows_caption(run: list[Token]) -> bool:
        before = [token for token in clause.tokens[: clause.tokens.index(run[0])] if token.word not in _LINKING]
        return before[-1] in captions and not any(token.word in words.JOINING for token in run)

    names = {text: run for text, run in values.items() if all(token.name for token in run)}
    plain = {text: run for text, run in values.items() if not run[0].name and follows_caption(run)}
    plain = plain or {t: run for t, run in values.items() if len(run) == 1 and clause.intent == "other" and not alone}
    return names | plain


def _beside(clause: Clause, field: Element, values: Values) -> list[str]:
    """The values that the clause puts right beside this field's name: 'city "Oslo"', or '"Oslo" as the city'."""
    if not (named := caption(clause, field)):
        return []
    after = [token for token in clause.tokens[clause.tokens.index(named[-1]) + 1 :] if token.word not in _LINKING]
    before = [t for t in clause.tokens[: clause.tokens.index(named[0])] if t.word not in ("the", "a", "your")]
    leading = before[-2] if len(before) > 2 and before[-1].word in ("in", "into", "as", "for") else None
    following = [text for text, run in values.items() if after and run[0] is after[0]]
    if following and after[0].name:
        return following
    return [text for text, run in values.items() if run[-1] is leading] or following


async def _ask(
    clause: Clause, hands: Hands, questions: Questions, fields: dict[str, Element], values: Values
) -> dict[str, str]:
    """An answer that goes against the clause's own words is refused, and the model is asked again without it."""
    required = {name: _beside(clause, field, values) for name, field in fields.items()}
    offers = {name: [*values] + [""] * (len(fields) > 1 and not required[name]) for name in fields}
    for _ in range(MOST_TRIES):
        chosen = await questions.fill(str(clause), offers)
        hands.thoughts.append("The model says: " + ", ".join(f'{name} is "{chosen[name]}"' for name in chosen) + ".")
        entries = _without_repeats(clause, required, chosen, values)
        wrong = [name for name in fields if required[name] and chosen[name] not in required[name]]
        wrong = wrong or [name for name, text in entries.items() if _cut_short(text, entries, values)]
        if clause.says("both", "each", "all"):
            wrong = wrong or [name for name in fields if not chosen[name] and len(values) == 1]
        if not wrong:
            return entries
        hands.thoughts.append(f"That does not fit the task for {', '.join(wrong)}.")
        for name in wrong:
            offers[name] = [text for text in offers[name] if text != chosen[name]] or offers[name]
    raise GiveUp(f'The model could not say which value goes into which field for "{clause}".')


def _cut_short(text: str, entries: dict[str, str], values: Values) -> bool:
    """Whether "Ann" was taken from "Ann Lee", and "Lee" went nowhere."""
    placed = {token for other in entries.values() for token in values[other]}
    names = [set(run) for run in values.values() if all(token.name and not token.quoted for token in run)]
    return any(set(values[text]) < name and not name <= placed for name in names)


def _without_repeats(
    clause: Clause, required: dict[str, list[str]], chosen: dict[str, str], values: Values
) -> dict[str, str]:
    """A small model would rather repeat a value than leave a field empty. The field that the clause names keeps it."""
    kept: dict[str, str] = {}
    for name in sorted(filter(chosen.__getitem__, chosen), key=lambda name: not required[name]):
        text = chosen[name]
        spoken_for = {token for other in kept.values() for token in values[other]}
        twice = clause.says("both", "each", "all", "twice") or words.REPEATING.search(name)
        quoted_again = sum(token.quoted for token in values[text]) > list(kept.values()).count(text)
        if twice or quoted_again or required[name] or not spoken_for & set(values[text]):
            kept[name] = text
    return {name: kept[name] for name in chosen if name in kept}


def _find_again(screen: Screen, field: Element) -> Element:
    """Typing into one field can move the next."""
    there = [other for other in screen.of("field") if other.rect.contains(field.rect.centre)]
    same = [other for other in screen.of("field") if other.label == field.label]
    if found := [other for other in there if other in same] or (same if len(same) == 1 else there):
        return found[0]
    raise GiveUp(f'The field "{field.label}" is no longer on the screen.')


def _arrived(hands: Hands, field: Element | None, text: str, changed: bool) -> bool:
    if hands.screen.shows(text[-30:]) and (changed or field or not hands.before.shows(text[-30:])):
        return True
    if "{{secret:" in text or not text.isascii():  # not ours to read, or beyond the OCR
        return changed
    lines = hands.screen.rows(hands.new)
    if field:
        now = [other.value for other in hands.screen.of("field") if other.rect.contains(field.rect.centre)]
        if changed and not any(re.search(r"[A-Za-z1-9]", value) for value in now):
            return True  # the dots of a password
        lines += now
    wanted = fold(text[-60:])
    shared = (SequenceMatcher(None, wanted, fold(line), autojunk=False).get_matching_blocks() for line in lines)
    return changed and any(sum(block.size for block in blocks) >= min(12, 0.7 * len(wanted)) for blocks in shared)
