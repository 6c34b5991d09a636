"""Cut a task into clauses, whose words are ticked off as actions account for them. English only.

Shown a whole task, a small model presses Submit first and fills in the form afterwards. Shown one clause, it does well.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from deskhand.core.actions import Press
from deskhand.core.errors import ActionError
from deskhand.core.keys import parse_chord

_INTENTS = {
    "click": "click double-click right-click press hit tap push select choose pick tick check untick uncheck deselect "
    "enable disable turn toggle open launch start expand collapse focus switch go navigate visit follow find use",
    "type": "type enter write fill input put set insert change replace",
    "run": "run execute",
    "ask": "what what's which who when where how tell read report",
    "scroll": "scroll",
    "wait": "wait",
    # Any other verb is itself what to look for on the screen. These are known only in that they begin a clause.
    "other": "save submit confirm send close quit exit cancel dismiss delete remove add create make search log sign "
    "register rename copy paste cut undo print apply accept reject continue drag move reply say do don't never",
}
VERBS = {verb: intent for intent, verbs in _INTENTS.items() for verb in verbs.split()}
KINDS = {kind: kind for kind in ("button", "link", "checkbox", "radio", "field", "list", "tab")}
KINDS |= dict.fromkeys(("textbox", "textarea", "input", "box", "boxes", "fields"), "field") | {
    "dropdown": "list",
    "icon": "button",
}
ORDINALS = {name: n for n, name in enumerate("last first second third fourth fifth sixth seventh eighth".split())}  # noqa: SIM905
ORDINALS |= {f"{n}{ending}": n for n in range(1, 100) for ending in ("st", "nd", "rd", "th")}
DETERMINERS = ("a", "an", "the", "this", "my", "your", "his", "her", "their", "some", "any")
PLACING = ("in", "into", "inside", "on", "from", "under", "of", "for", "next", "beside", "near", "at", "with", "using")
_NAMING = ("labeled", "labelled", "named", "called", "titled", "says")
_JOINING = (",", "and", "then", "but", "finally", "also", "please", "now")
_FILLER = re.compile(
    r"an?|the|this|that|its?|them|their|me|my|your?|is|are|to|as|by|up|off|out|there|below|above|following|text|value|both"
    r"|each|number|dialog|window|page|form|screen|menu|item|option|row|key|when|done|[:>]"
)
_SECRET = r"\{\{secret:[^{}\s]+\}\}"
_QUOTED = _SECRET + r"""|(?<!\w)(?:"[^"]*"|“[^”]*”|`[^`]+`|'.+?'(?!\w))"""
_WORD = re.compile(rf"(?s)(?P<quoted>{_QUOTED})|[^\s,;]+?(?:,\d+)*(?=[.:?!]?(?:[\s,;]|$))|[.,;:?!\n]")
_OPENER = re.compile(
    r"(?im)(^|(?<=[.!?] ))\s*((can|could|would) you|i (want|need)( you)? to|(first|next),|after that,?|\d+[.)]|[-*])\s"
)
_LEAD_IN = re.compile(r"(in )?(the (following )?(text|command) |the following )?(: )?")

T = TypeVar("T")


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    quoted: bool = False
    placing: bool = False
    """It says where the target is, or why."""
    purpose: bool = False
    """It says why, and so asks for nothing. It may still be part of a label: "Add to cart"."""
    used: bool = False

    @property
    def plain(self) -> str:
        return "" if self.quoted else self.text.lower()

    @property
    def is_name(self) -> bool:
        """A name must be typed, clicked or seen before its clause counts as carried out."""
        common = re.fullmatch(r"[a-z]+(['-][a-z]+)*|[,:>]|I", self.text) or self.text in ORDINALS
        return self.quoted or not common

    @property
    def is_filler(self) -> bool:
        known = self.plain in (*KINDS, *ORDINALS, *PLACING, *_NAMING, *_JOINING) or _FILLER.fullmatch(self.plain)
        return bool(known or self.purpose) and not self.is_name


@dataclass(eq=False)
class Clause:
    task: str
    verb: Word
    words: list[Word]

    def __str__(self) -> str:
        return self.task[min(word.start for word in self.all) : max(word.end for word in self.all)]

    @property
    def all(self) -> list[Word]:
        return [self.verb, *self.words]

    @property
    def intent(self) -> str:
        return "ask" if self.verb.plain == "say" and self.says("what") else VERBS.get(self.verb.plain, "other")

    @property
    def left(self) -> list[Word]:
        """The words that mean something, and that no action has accounted for."""
        return [word for word in self.words if not (word.used or word.placing or word.is_filler)]

    @property
    def missing(self) -> list[Word]:
        return [word for word in self.left if word.is_name]

    @property
    def kind(self) -> str:
        return next((KINDS[w.plain] for w in self.words if w.plain in KINDS and not (w.placing or w.is_name)), "")

    def pick(self, things: list[T]) -> list[T]:
        """Return the one of them that "the second" or "the last" stands for, or else all."""
        place = next((ORDINALS[word.text] for word in self.words if word.text in ORDINALS and not word.quoted), None)
        return things if place is None else things[place - 1 : place or None]

    def before(self, word: Word) -> Word:
        """Return the word that comes before one of `words`."""
        return self.all[self.words.index(word)]

    def says(self, *wanted: str) -> bool:
        return any(word.plain in wanted for word in self.all)

    def text_of(self, run: list[Word]) -> str:
        return run[0].text if len(run) == 1 else self.task[run[0].start : run[-1].end]

    def dictation(self) -> list[Word]:
        """Return what to type where there is only one place for it: the quotation, or all up to "into the ..."."""
        rest = [word for word in self.words if word.start > self.verb.start]
        lead = _LEAD_IN.match(" ".join(word.text if not word.quoted else '"' for word in rest) + " ")
        rest = rest[len(lead[0].split()) if lead else 0 :]
        quoted = [word for word in rest if word.quoted]
        if quoted and (self.intent != "run" or quoted[0] is rest[0]):  # a command may hold quotes of its own
            return quoted[:1]
        ends = [n for n, word in enumerate(rest) if word.plain in ("in", "into") and n]
        has_place = ends and (rest[-1].is_filler or rest[-1].plain in ("editor", "terminal", "document"))
        return rest[: ends[-1]] if has_place else rest


def split(task: str) -> list[Clause]:
    """What is forbidden is left out: nothing is ever clicked that a clause does not name."""
    clauses, setting = list[Clause](), list[Word]()
    for group in _groups(task):
        while group and group[0].plain in (*_JOINING, "to"):
            group = group[1:]
        while group and group[-1].plain in (*_JOINING, "to", "by"):
            group = group[:-1]
        plain = " ".join(word.plain or '"' for word in group)
        if not group or re.match(r"(do not|don't|never)\b|find$", plain):
            continue
        if re.match(r"(double|right) click", plain):
            group = [Word(f"{group[0].plain}-click", group[0].start, group[1].end), *group[2:]]
        if way := next((n for n, w in enumerate(group[1:], 1) if group[n - 1].plain == "by" and _stem(w)), 0):
            group = [replace(group[way], text=_stem(group[way])), *group[way + 1 :]]  # "close it by clicking X"
        # "In the editor", "A dialog is open", "Use the search box to" and "Open the tabs to find" set the scene.
        following = task[group[-1].end :]
        describes = group[0].plain in (*PLACING, "a", "an", "the", "there") and not re.search("must|need|should", plain)
        if describes or re.match(r",? to find\b" + r"| to \w" * (group[0].plain == "use"), following):
            setting += group[1:]
            continue
        _mark_places(group, clicks=VERBS.get(group[0].plain) == "click" and group[0].plain != "find")
        if clauses and clauses[-1].verb.plain == "find" and re.search(r"\b(its|their)\b", plain):
            setting += [replace(word) for word in clauses[-1].missing]
        for word in setting:
            word.placing = not word.quoted
        clauses.append(Clause(task, group[0], group[1:] + setting))
        setting = []
    return [*clauses, Clause(task, setting[0], setting[1:])] if setting else clauses


def keys_of(clause: Clause) -> list[Press]:
    """Return the keys in "press Tab twice, then Enter", or none if the clause names anything else."""
    keys: list[Press] = []
    for word in clause.words if clause.verb.plain in ("press", "hit") else ():
        if keys and (word.plain == "twice" or (word.text.isdecimal() and clause.says("times"))):
            keys += keys[-1:] * (int(word.text[:2]) - 1 if word.text.isdecimal() else 1)
        elif not word.placing and word.plain not in ("the", "key", "arrow", "times", ",", "and", "then"):
            try:
                keys.append(Press(keys=parse_chord(word.text)))
            except ActionError:
                return []
    return keys


def use(words: Sequence[Word]) -> None:
    """Tick off words that an action has accounted for."""
    for word in words:
        word.used = True


def with_secrets(task: str, briefing: str) -> str:
    """Return the task with each secret's placeholder where it speaks of that secret, or of the only password."""
    unused = [found for found in dict.fromkeys(re.findall(_SECRET, briefing)) if found not in task]
    for placeholder in unused:
        task = re.sub(rf"(?i)\b(the )?secret {re.escape(placeholder[9:-2])}\b", placeholder, task)
    if len(unused) == 1 and "{{secret:" not in task:
        return re.sub(r"(?i)\bpassword(?=\s*([,.;]|$|(and|then)\b))", rf"\g<0> {unused[0]}", task, count=1)
    return task


def _groups(task: str) -> list[list[Word]]:
    """A new group begins at each sentence, and at each verb after a comma, "and" or "then"."""
    found = _WORD.finditer(_OPENER.sub(lambda opener: " " * len(opener[0]), task))
    words = [Word(m[0][1:-1] if m["quoted"] and m[0][0] != "{" else m[0], *m.span(), bool(m["quoted"])) for m in found]
    groups: list[list[Word]] = [[]]
    for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
        opening = next((each.plain for each in groups[-1] if each.plain not in _JOINING), "")
        joined = before and (
            before.plain in _JOINING or (before.plain == "to" and (opening == "use" or word.plain == "find"))
        )
        item = word.is_name and (not after or after.text in (",", ".", "and"))  # "tick Open, Close and Save"
        # A verb that is not known must not pass for a spare word: "and bold it".
        is_verb = (word.plain in VERBS and not item) or (not word.is_filler and after and after.plain in ("it", "them"))
        if word.plain in (".", ";", "?", "!", "\n") and task[word.start - 1 : word.end] != " .":
            groups.append([])
        elif is_verb and word.plain not in KINDS and (joined or (opening in PLACING and not word.is_name)):
            groups.append([word])
        else:
            groups[-1].append(word)
    return groups


def _stem(word: Word) -> str:
    stem = word.plain.removesuffix("ing")
    return next((each for each in (stem, f"{stem}e") if each in VERBS and stem != word.plain), "")


def _mark_places(group: list[Word], *, clicks: bool) -> None:
    """Tell "Delete" from "next to Bob", and from the purpose in "click Save to keep it"."""
    targeted = placing = False
    for before, word in zip(group, group[1:] if clicks else (), strict=False):
        placing = placing or (targeted and not word.quoted and word.text in (*PLACING, "to"))
        word.placing = placing = placing and before.plain not in (*_NAMING, ",", "and")
        why = before.plain == "to" and not word.is_filler and all(each.plain != "next" for each in group)
        word.purpose = placing and not word.is_name and (before.purpose or why)
        targeted = targeted or not word.is_filler or word.plain in KINDS
