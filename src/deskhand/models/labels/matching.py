"""Which things on the screen a clause gives grounds for clicking.

The model chooses, but a small one also chooses Cancel when told to save. A choice with no grounds here is refused.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from deskhand.models.labels import vocabulary as words
from deskhand.models.labels.clause import Clause, Token
from deskhand.models.labels.screen import Screen, fold, same_row
from deskhand.models.listing import Element
from deskhand.screen.matching import find
from deskhand.vision.ocr import Text

WHOLE, ALIKE, PART, KIND = 4.0, 3.0, 2.0, 1.0
"""How a label matches: word for word, by a synonym, by some of its words, or only by being the kind asked for."""


@dataclass(frozen=True)
class Match:
    element: Element
    tokens: Sequence[Token]
    score: float

    def tick_off(self) -> None:
        for token in self.tokens:
            token.used = True


def best_matches(clause: Clause, screen: Screen, wanted: Sequence[Token]) -> list[Match]:
    """The equally good ways to click one of the `wanted` words. Of several names, the first comes first."""
    matches = [
        match
        for element in screen.targets
        for match in _matches(clause, element)
        if any(token in wanted for token in match.tokens)
    ]
    if names := [token for match in matches for token in match.tokens if token.name and token in wanted]:
        first = min(names, key=lambda token: token.start)
        matches = [match for match in matches if first in match.tokens]
    top = max((match.score for match in matches), default=0)
    return list({match.element: match for match in matches if match.score == top}.values())


def by_kind(clause: Clause, screen: Screen) -> list[Match]:
    """For "click the second box", which names nothing."""
    return [Match(element, (), KIND) for element in screen.of(clause.kind)]


def single_out(clause: Clause, screen: Screen, twins: Sequence[Match]) -> Match | None:
    """One of several that match equally, if the clause says which or has nothing more to say. Else None."""
    if clause.ordinal is not None:
        return twins[clause.ordinal] if clause.ordinal < len(twins) else None
    hints = [t for t in clause.tokens[1:] if not t.filler and t not in twins[0].tokens and (t.place or t.used)]
    anchors = [e for e in screen.elements for t in hints if mentions(e.label, t.text) and e != twins[0].element]
    beside = [twin for twin in twins if any(same_row(twin.element.rect, anchor.rect) for anchor in anchors)]
    if len(beside) == 1 or len(twins) == 1:
        return (beside or twins)[0]
    return twins[0] if not hints and twins[0].tokens and not _distinguished(screen, twins) else None


def _distinguished(screen: Screen, twins: Sequence[Match]) -> bool:
    """Whether each is in a row of a table, where one Delete is not as good as another."""
    rects = [twin.element.rect for twin in twins]
    rows = all(any(same_row(rect, text.rect) and text.rect != rect for text in screen.of("text")) for rect in rects)
    return rows and len({rect.x // 4 for rect in rects}) == 1


def mentions(text: str, phrase: str) -> bool:
    """Whether `phrase` is in `text` as whole words."""
    parts, wanted = [fold(part) for part in text.split()], fold(phrase.removesuffix("'s"))
    return any("".join(parts[a:b]) == wanted for a in range(len(parts)) for b in range(a + 1, len(parts) + 1))


def _matches(clause: Clause, element: Element) -> Iterator[Match]:
    label = element.label
    if element.kind == "text" and label.endswith("?") and not any(token.quoted for token in clause.tokens):
        return  # a dialog's question shares its words with the answer
    kind = 0.2 if element.kind == clause.kind else 0.1 if element.kind != "text" else 0
    alike = {fold(word) for group in words.ALIKE if label.lower().strip(". ") in group for word in group}
    for run in _runs(clause):
        said = " ".join(token.text for token in run)
        bonus = kind + sum(not token.filler for token in run) / 2 + len(run) / 100
        beside = _neighbours(clause, run)
        if any(token.name for token in beside) and run[-1].name and len(label) > 1:
            continue  # "Invoice" is not "Invoice 1042"
        if _same(said, label):
            exact = 0.06 if said == label.strip(".…:") else 0.03 if said.lower() == label.lower() else 0
            # A verb is a command, so the OK button of a dialog beats its title, "Confirm".
            titular = run[0] is clause.verb and clause.intent == "other" and element.kind == "text"
            yield Match(element, run, ALIKE + len(run) / 100 if titular else WHOLE + bonus + exact)
        elif fold(said) in alike and not run[0].quoted and element.kind != "field":
            yield Match(element, run, ALIKE + bonus - 0.5 + 0.05 * (label.lower() in ("ok", "x", "close")))
        elif not (run[0].filler or run[-1].filler or (beside and clause.intent == "click")) and mentions(label, said):
            yield from _inside(element, run, said, PART + kind + len(run) / 10)


def _neighbours(clause: Clause, run: Sequence[Token]) -> list[Token]:
    """The words on either side of `run` that are part of the same phrase."""
    start, end = clause.tokens.index(run[0]), clause.tokens.index(run[-1])
    sides = [*clause.tokens[max(1, start - 1) : start], *clause.tokens[end + 1 : end + 2]]
    return [] if run[0].quoted else [token for token in sides if token in clause.left and not token.quoted]


def _inside(element: Element, run: Sequence[Token], said: str, score: float) -> Iterator[Match]:
    label = element.label
    if element.kind == "link" or (element.kind == "text" and run[0].quoted and len(element.words) > 2):
        line = Text(label, element.rect, 1, element.words)
        for found in find([line], said):
            part = replace(element, label=found.text, rect=found.rect, words=found.words)
            whole = element.kind == "link"  # links side by side are read as one
            yield Match(part, run, score + whole * (WHOLE - PART + 0.4) + 0.06 * (found.text == said))
        return
    rest = set(label.lower().rstrip(".…").split()) - set(said.lower().split())
    numbered = run[-1].name and any(re.search(r"\d", word) for word in rest)
    sentence = element.kind == "text" and (len(rest) > 2 or label.endswith(("?", "!")))
    if not (run[0].quoted or numbered or sentence or rest & words.NARROWING):
        yield Match(element, run, score)


def _runs(clause: Clause) -> Iterator[list[Token]]:
    """Each stretch of unused words that could be a label."""
    tokens, generic = clause.tokens, clause.intent != "other"
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + 9, len(tokens)) + 1):
            run = tokens[start:end]
            if run[-1].used or run[-1].text == "," or (len(run) > 1 and any(token.quoted for token in run)):
                break
            if generic and run == [clause.verb] and len(tokens) > 1:
                continue  # "open" is not the label Open, though "open recent" is Open Recent
            if not all(token.filler for token in run) or run == tokens[1:]:
                yield run


def _same(said: str, label: str) -> bool:
    one, other = fold(said), fold(label)
    if one == other:
        return re.findall(r"\d[.,]\d", said) == re.findall(r"\d[.,]\d", label)
    # One slip of the OCR in a long label, but "Invoice 1042" is never "Invoice 1043".
    if min(len(one), len(other)) < 8 or abs(len(one) - len(other)) > 1 or re.search(r"\d", said + label):
        return False
    return (
        sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
        >= max(len(one), len(other)) - 1
    )
