"""What on the screen a clause names. The one text matcher decides."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

from deskhand.core.actions import Press, Target
from deskhand.core.geometry import Rect
from deskhand.models.names import target_of
from deskhand.models.planner.clauses import Clause, Word, keys_of
from deskhand.screen import dialogs, matching, queries
from deskhand.screen.parts import INPUTS, Control, in_rows
from deskhand.screen.queries import Found, Miss, Query
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text

_SYNONYMS = [
    group.split(",")
    for group in (
        "log in,login,sign in", "log out,logout,sign out", "close,dismiss,x", "quit,exit", "delete,remove",
        "without saving,don't save,discard,close without saving", "register,sign up", "next,continue,proceed",
        "back,previous", "settings,preferences,options", "accept,agree,i agree,approve", "reject,decline,deny",
    )
]  # fmt: skip
_MEANINGS = {word: group for group in _SYNONYMS for word in group} | {"confirm": ["ok", "yes", "submit", "apply"]}
_CONFIRMING = re.compile(
    r"ok(ay)?|yes|submit|apply|confirm|done|continue|save|send|go|next|add|search|(log|sign) ?in", re.I
)


class Match(NamedTuple):
    words: list[Word]
    query: Query
    found: list[Found]


@dataclass(frozen=True, eq=False)
class Screen:
    """A snapshot, less the lines that only repeat the task, as the terminal that it was typed into does."""

    snapshot: Snapshot
    task: str

    @cached_property
    def texts(self) -> list[Text]:
        return [text for text in self.snapshot.texts if not self._is_echo(text.rect)]

    def rows(self, since: "Screen | None" = None) -> list[str]:
        """Return the text a line at a time: all of it, or what is new."""
        old = {(matching.skeleton(t.text), t.rect.centre.y // 8) for t in since.texts} if since else set()
        new = [t for t in self.texts if (matching.skeleton(t.text), t.rect.centre.y // 8) not in old]
        return [" ".join(text.text for text in row) for row in in_rows(new)]

    def shows(self, word: Word) -> bool:
        return bool(matching.phrases(self.texts, matching.literal(word.text.removesuffix("'s"))).sure)

    def resembles(self, word: Word) -> bool:
        """Return whether a word of the screen begins as this one does, as "Director" does for "directed"."""
        stem = word.text.removesuffix("s")[:6]
        return bool(matching.phrases(self.texts, matching.literal(stem) + "*" * (len(stem) > 2)).sure)

    def controls(self, *kinds: str) -> list[Control]:
        """Return those of the window in front."""
        front = dialogs.front(self.snapshot)
        usable = [each for each in self.snapshot.controls if each.kind in kinds and not each.dimmed]
        return [each for each in usable if not front or self.snapshot.window_at(each.point) is front]

    def name(self, control: Control) -> str:
        return "" if control.caption and self._is_echo(control.caption.rect) else control.name

    def confirmers(self) -> list[Control]:
        return [each for each in self.controls("button") if _CONFIRMING.fullmatch(each.name.rstrip("!."))]

    def find(self, query: Query) -> list[Found]:
        try:
            found = queries.narrowed(query, self.snapshot, queries.candidates(query, self.snapshot))
        except Miss:
            return []
        return [each for each in found if not any(map(self._is_echo, each.evidence[-1:]))]

    def target(self, query: Query, found: Found) -> Target:
        """Return the plainest description that finds just this."""
        alike = [each.rect for each in queries.candidates(query, self.snapshot)]
        for each in (replace(query, kind=""), query) if query.text else (query,):
            with contextlib.suppress(Miss):
                if queries.resolve(each, self.snapshot).rect == found.rect:
                    break
        else:
            each = replace(query, row="", nth=alike.index(found.rect) + 1, of=len(alike))
        fields = {key: value for key, value in asdict(each).items() if value}
        return each.text if fields.keys() == {"text"} else cast(Target, fields)

    def target_of(self, control: Control) -> Target:
        query = Query(kind=control.kind)
        by_place = next(each for each in queries.candidates(query, self.snapshot) if each.control is control)
        named = self.name(control) and target_of(control, self.snapshot, "fill")
        return named or self.target(query, by_place)

    def _is_echo(self, place: Rect) -> bool:
        return any(line.contains(place.centre) for line in self._echo)

    @cached_property
    def _echo(self) -> list[Rect]:
        wanted, texts = matching.skeleton(self.task)[:600], self.snapshot.texts
        for start, first in enumerate(texts if " " in self.task else ()):
            asks = first.text.endswith("?") and "?" not in self.task  # a dialog may ask the very same
            said, best = "", (0.8, 0)  # the likeliest end: a misread task is shorter, and the next line is not its own
            for end, text in enumerate(texts[start:] if first.kind == "text" and not asks else (), start + 1):
                said += matching.skeleton(text.text)
                if (at := said.find(wanted[:4])) >= 0:
                    best = max(best, (matching.likeness(said[at:][:199], wanted[:199]), end))
                if at < 0 or len(said) - at >= len(wanted) - 2:
                    break
            if best[1]:
                return [each.rect for each in texts[start : best[1]]]
        # Where a line of it is hidden or misread, the longer ones still give themselves away.
        plain = matching.skeleton(re.sub(r'"[^"]*"', "QUOTED", self.task))
        lines = [each for each in texts if each.kind == "text" and each.text.count(" ") > 2 and "?" not in each.text]
        return [each.rect for each in lines if matching.skeleton(each.text) in plain]


def bind(clause: Clause, screen: Screen, wanted: list[Word]) -> Match | None:
    """Return what the longest phrase with the first possible of the `wanted` words names: a control, or else words."""
    kinds = [*dict.fromkeys([clause.kind or "button", "button", "link", "checkbox", "field", "text"])]
    for word in wanted:
        runs = sorted((run for run in _runs(clause) if word in run), key=len, reverse=True)
        for run, query in ((each, query) for each in runs for query in _queries(clause, each, kinds)):
            found = screen.find(query)
            # A verb is a command, and so neither a heading nor a dialog's title.
            if found := [e for e in found if clause.verb not in run or e.kind not in ("text", "word", *INPUTS)]:
                return Match(run, query, found)
        # 0 may be read as O. And a plain word names the one label that adds a number: "the invoice" is "Invoice 12".
        alike = [text for text in screen.texts if matching.looks_same(text.text, word.text) and [word] in runs]
        if not word.is_name and not clause.missing and word is not clause.verb:
            alike = [text for text in screen.texts if matching.closeness(text.text, f"{word.text} #", numbers=True)]
        if len(alike) == 1 and word is not clause.verb:
            if found := screen.find(query := Query(text=alike[0].text)):
                return Match([word], query, found)
            # No locator goes by words that are in doubt, so their control is named by its place.
            if (owner := screen.snapshot.owner(alike[0])) and not alike[0].cut_off:
                query = Query(kind=owner.kind)
                return Match([word], query, [each for each in screen.find(query) if each.control is owner])
    return None


def _queries(clause: Clause, run: list[Word], kinds: list[str]) -> Iterator[Query]:
    said = matching.literal(" ".join(word.text for word in run))
    if said.lower() == "save" and clause.intent == "other" and clause.missing and clause.says("as", "to"):
        said = "Save As"  # plain Save would write over the file that is open
    others = [] if run[0].quoted else _MEANINGS.get(said.lower(), [])
    for kind in kinds:
        yield Query(label=said) if kind in INPUTS else Query(text=said, kind=kind)
    yield from (Query(text=other, kind=kind) for other in others for kind in ("button", "link"))
    if run[0].quoted and clause.kind == "link":  # links that stand in running text
        yield Query(text=said, kind="word")


def _runs(clause: Clause) -> Iterator[list[Word]]:
    """Yield each stretch of unused words that could be a whole label. "Invoice" is not "Invoice 1042"."""
    words = clause.all
    for start in range(len(words)):
        for end in range(start + 1, min(start + 8, len(words)) + 1):
            run = words[start:end]
            if run[-1].used or run[-1].text == "," or (len(run) > 1 and any(word.quoted for word in run)):
                break
            beside = [
                word for word in (*words[max(1, start - 1) : start], *words[end : end + 1]) if word in clause.left
            ]
            named = any(word.is_name for word in run)
            if run[0] is clause.verb or run[0].quoted or not any(w.is_name == named and not w.quoted for w in beside):
                yield run


def button(clause: Clause, screen: Screen, wanted: list[Word]) -> Match | None:
    match = bind(clause, screen, wanted)
    return match if match and match.found[0].kind in ("button", "link") else None


def sends(clause: Clause, screen: Screen) -> bool:
    """Return whether a clause would send the form that shows, as "click OK" does."""
    match = button(clause, screen, [*clause.left, clause.verb]) if clause.intent != "type" else None
    return bool(match and match.found[0].control in screen.confirmers()) or keys_of(clause) == [Press(keys="enter")]
