"""Put a clause's values into fields and lists. The model places those that stand by no field's name."""

import re
from itertools import groupby, pairwise

from deskhand.core.actions import Named
from deskhand.models.planner.binding import Screen
from deskhand.models.planner.clauses import DETERMINERS, ORDINALS, Clause, Word, use
from deskhand.models.planner.questions import FILL
from deskhand.models.planner.turns import GiveUp, Turns
from deskhand.screen import matching, values
from deskhand.screen.parts import FIELDS, Control
from deskhand.screen.queries import Miss, Query

_AGAIN = re.compile(r"(?i)\b(confirm\w*|verify|repeat|retype|again)\b")
_LINKING = ("is", "to", "as", "of", "with", ":", "=", "field", "box", "the", "number", ",")

Entries = dict[str, list[Word]]
"""The words for each field, by its name."""


async def fill(clause: Clause, turns: Turns, *, choosing: bool = False) -> bool:
    """Return whether the clause had any values for the form."""
    screen = turns.screen
    found = fields(clause, screen)
    captions = {name: caption(clause, screen.name(field)) for name, field in found.items()}
    spoken = [word for words in captions.values() for word in words]
    use([w for w in clause.words if w not in spoken and any(w.plain == each.plain != "" for each in spoken)])  # repeats
    runs = _values(clause, spoken)
    runs = [run for run in runs if choosing or not _is_description(clause, run)]
    for name, words in captions.items():  # "name" alone is neither "First name" nor "Last name"
        if len(words) < len(name.split()) and all(spoken.count(word) > 1 for word in words):
            captions[name] = []
    if choosing:  # "select Oslo" is for a list, "select 7" also for a spin box, and either for a named field
        kinds = ("list", *["spinbox"] * any(word.text.lstrip("-").isdecimal() for word in clause.missing))
        found = {name: each for name, each in found.items() if each.kind in kinds or captions[name]}
    entries = {name: run for name in found if (run := _beside(clause, captions[name], runs))}
    names = [run for run in runs if _is_surely_value(clause, run) and not run[0].placing]
    said = clause.dictation() if clause.intent == "type" and not any(captions.values()) else []
    said = said or next(([word] for word in clause.left if word.quoted and not entries and not choosing), [])
    if len(found) == 1 and said and said[0].plain not in DETERMINERS and any(said[0] in run for run in runs):
        entries = dict.fromkeys(found, said)
    elif len(names) == 1 and (clause.says("both", "each") or (len(found) == 1 and not entries)):
        entries = dict.fromkeys(found, names[0])
    # A plain word may be a value in "search for red shoes", but not in "register her as a visitor".
    plain = choosing or clause.intent == "type" or clause.says("search", "look", "add")
    for _ in range(2):  # a small model would rather repeat a value than leave a field empty
        entries |= await _placed_by_model(clause, turns, [*found], entries, runs if plain else names)
    for above, name in pairwise(found):
        entries |= {name: entries[above]} if above in entries and found[name].is_empty and _AGAIN.search(name) else {}
    for name, target in [(name, screen.target_of(found[name])) for name in found if name in entries]:
        verb = "select" if found[name].kind == "list" and clause.verb.plain != "type" else "fill"
        guess = choosing and verb == "select" and not captions[name]  # it may be in a menu, or further down
        action = Named(verb=verb, target=target, text=clause.text_of(entries[name]))
        if not await turns.act(action, may_miss=guess) and guess:
            return False
        use([*entries[name], *captions[name]])
    return bool(entries)


def look_up(clause: Clause, turns: Turns) -> None:
    """Put the last answer in the place of "it", and what the screen gives in that of "the order number"."""
    said = clause.dictation()
    if turns.answers and said and said[0].plain in ("it", "that"):
        said[0].text, said[0].quoted = turns.answers[-1], True
    unquoted = clause.text_of(said) if said and not said[0].quoted else ""
    if not (spoken := re.fullmatch(r"the (?:value of (?:the )?(.+)|([a-z -]+))", unquoted)):
        return
    label = matching.literal(spoken[1] or spoken[2])
    try:
        value = values.read(Query(label=label), turns.screen.snapshot)
    except Miss:
        value = ""
    if value:
        clause.words = [word for word in clause.words if word not in said[1:]]
        said[0].text, said[0].quoted = value, True
    elif spoken[1]:
        raise GiveUp(f'Could not read "{spoken[1]}" on the screen.')


async def _placed_by_model(
    clause: Clause, turns: Turns, names: list[str], entries: Entries, runs: list[list[Word]]
) -> Entries:
    """Return the model's choice among the phrases that are left, for the fields that have no entry."""
    free, taken = [name for name in names if name not in entries][:12], [w for run in entries.values() for w in run]
    offers = [run for run in runs if not set(run) & set(taken) and not run[0].placing]
    if len(names) > 1:  # a plain word that the form has too says where a value goes: "shipped", for "Shipping date"
        offers = [own for run in offers if (own := [w for w in run if w.is_name or not turns.screen.resembles(w)])]
    if not free or not offers or (entries and not any(_is_surely_value(clause, run) for run in offers)):
        return {}
    offers += [[word] for run in offers if not run[0].is_name for word in run]
    offered = {clause.text_of(run): run for run in offers}
    chosen = await turns.questions.put(FILL.format(clause, ", ".join(free)), dict.fromkeys(free, (*offered, "")))
    placed = {}
    for text, run in offered.items():
        if rivals := [name for name in free if chosen[name] == text]:
            placed[rivals[0] if len(rivals) == 1 else await turns.questions.field_for(text, rivals)] = run
    return placed


def caption(clause: Clause, name: str) -> list[Word]:
    """Return the words with which the clause names a field."""
    own = [matching.skeleton(part) for part in name.split()]
    unused = [word for word in clause.words if not word.used]
    telling = [word for word in unused if word.text in ORDINALS or not word.is_filler]
    runs = (list(run) for shared, run in groupby(telling, lambda word: matching.skeleton(word.text) in own) if shared)
    words = max(runs, key=len, default=[])
    whole = [word for word in unused if name and matching.closeness(name, matching.literal(word.text))]
    return whole[:1] or [word for word in words if not word.quoted and (len(words) == len(own) or not word.is_name)]


def _values(clause: Clause, captions: list[Word]) -> list[list[Word]]:
    """Return what could be typed: each quotation, each run of names, and each run of other words but filler."""

    def sort(word: Word) -> object:
        return None if word.used or word.is_filler or word in captions else word if word.quoted else word.is_name

    return [list(run) for key, run in groupby(clause.words, sort) if key is not None]


def _is_surely_value(clause: Clause, run: list[Word]) -> bool:
    return run[0].is_name or clause.before(run[0]).plain == "as"


def _is_description(clause: Clause, run: list[Word]) -> bool:
    """Return whether words speak of a value, and are none: "the order code", "a strong password", "today's date"."""
    return not run[0].is_name and (run[0].plain.endswith("'s") or clause.before(run[0]).plain in DETERMINERS)


def _beside(clause: Clause, named: list[Word], runs: list[list[Word]]) -> list[Word] | None:
    """Return the value that the clause puts right by a field's name: 'city "Oslo"', or '"Oslo" as the city'."""
    words = [word for word in clause.words if word.plain not in _LINKING or word in named]
    start, end = (words.index(named[0]), words.index(named[-1])) if named else (0, len(words))
    after = next((run for run in runs if run[0] in words[end + 1 : end + 2]), None)
    ahead = [word for word in words[:start] if word.plain not in ("in", "into", "for")][-1:]
    before = next((run for run in runs if run[-1] in ahead), None)
    leads = before and re.search(r"\b(as|in|into|for)\b", clause.task[before[-1].end : named[0].start])
    return before if leads else after


def fields(clause: Clause, screen: Screen) -> dict[str, Control]:
    """Return the fields and lists that a clause may be about, each under a name of its own."""
    found = screen.controls(*FIELDS, "list")
    # An editor's page is a text area too, so one counts only if the clause speaks of it.
    spoken_of = clause.kind == "field" and not found
    found += [each for each in screen.controls("area") if spoken_of or caption(clause, screen.name(each))]
    if not any(caption(clause, screen.name(each)) for each in found):
        found = clause.pick(found)
    names = [screen.name(each) or each.kind for each in found]
    return {name + f" {n + 1}" * (names.count(name) > 1): found[n] for n, name in enumerate(names)}
