"""From a description to one thing in a snapshot, or to the reason why there is not exactly one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from typing import ParamSpec

from deskhand.core.geometry import Point, Rect
from deskhand.screen import dialogs, matching
from deskhand.screen.canvas import box_beside, canvases
from deskhand.screen.parts import FIELDS, INPUTS, TOGGLES, WORDED, Control, in_reading_order, in_rows, words_of
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text, join

NO_MATCH = "found no match"
SURELY_GREYED = 0.85
"""A control is waited for only if it is this likely to be disabled. Many themes have pale ones that work."""

_FARTHEST = 14
"""How far a target can be from the words that it is `near`, in heights of those words."""
_ALSO = {
    "button": ("tab", "menuitem", "heading", "icon"),
    "field": ("spinbox",),
    "list": ("button", "tab"),
    "checkbox": ("switch", "radio", "menuitem"),
    "radio": ("checkbox", "menuitem"),
    "link": ("tab", "menuitem"),
    "menuitem": ("button", "text", "tab", "link"),
    "text": (*WORDED, *TOGGLES),
}
"""What a `kind` also stands for, where nothing of that very kind has those words."""

Arguments = ParamSpec("Arguments")


class Miss(Exception):
    """The screen is not as it is needed. The message follows "Step 4 (click "Save")"."""

    def __init__(self, problem: str, advice: str = "", *, absent: bool = False, places: Sequence[Rect] = ()) -> None:
        super().__init__(problem)
        self.places = places
        """What it is about, to mark on a picture of the screen."""
        self.advice = advice
        self.absent = absent
        """Scrolling might still bring it into view."""


class Doubt(Miss):
    """A miss that is neither yes nor no: what decides it is cut off, hidden or unreadable."""


class Trouble(Miss):
    """A miss after which there is no use in looking again: a refusal that goes away has still been given."""


def passes(check: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs) -> bool:
    """Return whether a check raises no `Miss`."""
    try:
        check(*args, **kwargs)
    except Miss:
        return False
    return True


@dataclass(frozen=True)
class Query:
    """A description of one thing on the screen. docs/routine-format.md says what each field means."""

    text: str = ""
    label: str = ""
    kind: str = ""
    row: str = ""
    near: str = ""
    nth: int = 0
    of: int = 0
    within: str = ""

    @property
    def naming(self) -> tuple[str, str, str, str]:
        """The words that say which thing it is."""
        return self.text, self.label, self.row, self.near

    @property
    def is_whole(self) -> bool:
        """Whether its words are all that their line says. If not, "Invoice 1041" also names "Invoice 1041 - Acme"."""
        return False


@dataclass(frozen=True)
class Found:
    point: Point
    rect: Rect
    """The thing itself: an input, a check box's square, or the words."""
    kind: str = ""
    evidence: tuple[Rect, ...] = ()
    """The words that identified it."""
    by: str = "text"
    control: Control | None = field(default=None, compare=False)


def resolve(query: Query, snapshot: Snapshot) -> Found:
    """Return the one thing that fits. Raises `Miss`."""
    return only(query, narrowed(query, snapshot, candidates(query, snapshot)))


def candidates(query: Query, snapshot: Snapshot) -> list[Found]:
    """Return all that fit the words and the kind, wherever they are."""
    if query.kind == "canvas":
        return [Found(rect.centre, rect, "canvas") for rect in canvases(snapshot)]
    if query.kind == "word":
        words = [each for each in matching.find(snapshot.texts, query.text) if each.kind == "text" and not each.cut_off]
        return [Found(each.rect.centre, each.rect, "word", (each.rect,)) for each in in_reading_order(words)]
    if query.text or (query.label and query.kind in TOGGLES):
        found = _worded(query, query.text or query.label, snapshot)
    elif query.label:
        found = _captioned(query, snapshot)
    else:
        kinds = FIELDS if query.kind == "field" else (query.kind,)
        return [_as_found(each) for each in snapshot.controls if each.kind in kinds and not each.dimmed]
    return [each for each in found if each.kind == query.kind] or found


def narrowed(query: Query, snapshot: Snapshot, found: list[Found]) -> list[Found]:
    """Return those of `found` that are `within` the query's window or group, and in its `row` or `near` its words.

    Of twins, the one in an open menu or in a dialog wins over the one behind it.
    """
    found = _beside(query, snapshot, _within(query.within, snapshot, found) if query.within else found)
    if len(found) < 2 or query.nth:
        return found
    for window in filter(None, [*(each for each in snapshot.windows if each.popup), dialogs.front(snapshot)]):
        own = [each for each in found if snapshot.window_at(each.point) is window]
        if own and all(
            each in own or dialogs.lies_over(snapshot, window, each.point) or window.popup for each in found
        ):
            return own
    return found


def _within(title: str, snapshot: Snapshot, found: list[Found]) -> list[Found]:
    if windows := dialogs.titled(snapshot, title):
        return [each for each in found if snapshot.window_at(each.point) in windows]
    if groups := [group for group in snapshot.groups if matching.closeness(group.title, title)]:
        return [each for each in found if any(group.rect.contains(each.point) for group in groups)]
    titles = [*filter(None, [each.title for each in snapshot.windows] + [each.title for each in snapshot.groups])]
    there = (
        f"; there {'are' if len(titles) > 1 else 'is'} " + ", ".join(f'"{each}"' for each in titles[:8])
        if titles
        else ""
    )
    raise Miss(f'found no window or group "{title}"{there}', absent=True)


def _beside(query: Query, snapshot: Snapshot, found: list[Found]) -> list[Found]:
    if not (wanted := query.row or query.near):
        return found
    outside = [text for text in snapshot.texts if text.kind not in INPUTS]
    marks = _named(query, outside, wanted) or ([] if query.row else matching.phrases(outside, wanted).sure)
    if not marks:
        raise Miss(f'did not find "{wanted}"{instead(snapshot, wanted)}', absent=True)
    chosen = {}
    for mark in marks:
        window = snapshot.window_at(mark.rect.centre)
        others = [e for e in found if not e.rect.intersect(mark.rect).area and snapshot.window_at(e.point) is window]
        for each in _in_row(mark, others, outside) or ([] if query.row else _nearest(mark, others, outside)):
            chosen[each.rect] = replace(each, evidence=(mark.rect, *each.evidence))
    if not chosen:
        raise Miss(
            f'found "{wanted}", but no match beside it{"" if found else instead(snapshot, query.text)}', absent=True
        )
    return list(chosen.values())


def only(query: Query, found: Sequence[Found]) -> Found:
    if query.nth and query.nth <= len(found) and query.of in (0, len(found)):
        return found[query.nth - 1]
    if len(found) == 1 and not query.nth:
        return found[0]
    if not found:
        raise Miss(NO_MATCH, absent=True)
    places = [str(each.point) for each in found[:8]]
    listed = f"{', '.join(places[:-1])} and {places[-1]}" if len(places) > 1 else places[0]
    matches = f"found {len(found)} match{'es' * (len(found) > 1)}, at {listed}"
    if query.nth:
        raise Miss(f"{matches}, where it needs {query.of or query.nth}")
    raise Miss(
        matches,
        "Say which one with `near:`, `row:`, `within:`, `kind:` or `nth:`.",
        places=[each.rect for each in found],
    )


def instead(snapshot: Snapshot, wanted: str) -> str:
    """Return the end of a message: what there is that resembles the words."""
    if veiled := matching.phrases(snapshot.dimmed_texts, wanted).sure:
        return f'; "{veiled[0].text}" at {veiled[0].rect.centre} is behind a dialog'
    alike = [text for text in snapshot.texts if matching.resembles(text.text, wanted)]
    alike.sort(key=lambda text: -matching.likeness(text.text, wanted))
    return "".join(f'{"," if n else "; it saw only"} "{t.text}" at {t.rect.centre}' for n, t in enumerate(alike[:3]))


def _named(query: Query, texts: Sequence[Text], wanted: str) -> list[Text]:
    seen = matching.named(texts, wanted, whole=query.is_whole)
    if seen.doubtful and not seen.sure:
        advice = "If its beginning is enough, end the words with `*`." if seen.doubtful[0].cut_off else ""
        raise Doubt(f'cannot tell whether "{wanted}" is there: {seen.doubt}', advice)
    return seen.sure


def _as_found(control: Control, *evidence: Text) -> Found:
    return Found(control.point, control.rect, control.kind, tuple(text.rect for text in evidence), control=control)


def _worded(query: Query, wanted: str, snapshot: Snapshot) -> list[Found]:
    kinds = (query.kind, *_ALSO.get(query.kind, ())) if query.kind not in ("", "area") else None
    found, texts = [], _named(query, [text for text in snapshot.texts if not kinds or text.kind in kinds], wanted)
    for text in texts or (_mistaken(query, wanted, snapshot) if query.kind in WORDED else ()):
        owner = snapshot.owner(text)
        if owner and (owner.kind in (*FIELDS, *TOGGLES) or query.kind == "list"):
            found.append(_as_found(owner, text))
        else:
            found.append(Found(text.rect.centre, text.rect, text.kind, (text.rect,), control=owner))
    if not found and query.kind in TOGGLES:  # some themes colour the caption of a ticked box as they do a link
        bare = [each for each in snapshot.controls if each.kind in TOGGLES and not each.caption and not each.dimmed]
        for link in _named(query, [text for text in snapshot.texts if text.kind == "link"], wanted):
            start = Rect(link.rect.x - 2 * link.rect.height, link.rect.centre.y, 2 * link.rect.height, 1)
            found += [_as_found(each, link) for each in bare if each.rect.intersect(start).area]
    if not found and (not kinds or "link" in kinds):
        lines = [text for text in snapshot.texts if matching.skeleton(wanted) in matching.skeleton(text.text)]
        links = _named(query, [link for line in lines for link in snapshot.links_in(line)], wanted)
        found = [Found(link.rect.centre, link.rect, "link", (link.rect,)) for link in links]
    if not found and " " in wanted and (not kinds or "link" in kinds):  # a link's words may be found one by one
        runs = [join(run) for run in _runs_of_links(snapshot, wanted.count(" ") + 1)]
        found = [Found(run.rect.centre, run.rect, "link", (run.rect,)) for run in _named(query, runs, wanted)]
    if not found and query.kind == "menuitem":  # the words of a tight menu bar may run together
        bars = (pair for row in in_rows(snapshot.texts) for pair in pairwise(row) if pair[0].kind == "menuitem")
        beside = [w for item, rest in bars if rest.rect.x - item.rect.right < 2 * item.rect.height for w in rest.words]
        found = [Found(word.rect.centre, word.rect, "menuitem", (word.rect,)) for word in _named(query, beside, wanted)]
    if not found and len(wanted) == 1 and (not kinds or "icon" in kinds):
        icons = [each for each in snapshot.controls if each.kind == "icon" and not each.dimmed]
        found = [_as_found(each) for each in icons if matching.closeness(snapshot.sign_on(each), wanted)]
    return found


def _mistaken(query: Query, wanted: str, snapshot: Snapshot) -> list[Text]:
    """Return the words on a control whose kind is in doubt or, for a tab, those that stand just once, in a row."""
    texts = matching.named(snapshot.texts, wanted, opening=False).sure
    owners = {text: owner for text in texts if (owner := snapshot.owner(text))}
    if owners or query.kind != "tab" or len(texts) != 1:
        return [text for text, owner in owners.items() if owner.may_be(query.kind)]
    row = [text for text in snapshot.texts if text.rect.is_level_with(texts[0].rect)]
    return texts * (len(row) > 1 and snapshot.role(texts[0]) != "cell" and not snapshot.named_by(texts[0]))


def _runs_of_links(snapshot: Snapshot, most: int) -> Iterator[list[Text]]:
    """Yield the links that follow one another with just a space between them."""
    for row in in_rows(text for text in snapshot.texts if text.kind == "link"):
        for start, end in combinations(range(len(row)), 2):
            run = row[start : end + 1]
            if len(run) <= most and all(b.rect.x - a.rect.right < 0.7 * a.rect.height for a, b in pairwise(run)):
                yield run


def _captioned(query: Query, snapshot: Snapshot) -> list[Found]:
    """Return the controls of that name or, with none, those that the words stand by and could also name."""
    kinds = (*INPUTS, "slider") if query.kind == "slider" else INPUTS
    controls = [each for each in snapshot.controls if each.kind in kinds and not each.dimmed]
    ways: list[Callable[[Control], Sequence[Text | None]]] = [
        lambda control: [control.caption],
        lambda control: [words_of(caption) for caption in control.captions[1:]],
        lambda control: [line.text for line in control.hints],
    ]
    for captions in ways:
        pairs = [(text, control) for control in controls for text in captions(control) if text]
        if named := _named(query, [text for text, _ in pairs], query.label):
            found = list({control: _as_found(control, text) for text, control in pairs if text in named}.values())
            if len(found) == 2 and _is_list_and_field(*found):
                return [(min if query.kind == "list" else max)(found, key=lambda each: each.rect.x)]
            return found
    return _list_boxes(query, snapshot) if query.kind == "list" else _blank_boxes(query, snapshot)


def _is_list_and_field(one: Found, other: Found) -> bool:
    return one.evidence == other.evidence and one.rect.is_level_with(other.rect) and "list" in (one.kind, other.kind)


def _blank_boxes(query: Query, snapshot: Snapshot) -> list[Found]:
    """Return the plain boxes by these words, for a field that is not made out. Typing proves that it takes keys."""
    free = [text for text in snapshot.texts if text.kind == "text" and not snapshot.named_by(text)]
    seen = matching.named(free, query.label, whole=True).sure if query.kind in ("", "field") else []
    boxes = [(box, text) for text in seen if (box := box_beside(snapshot, text.rect))]
    return [Found(box.centre, box, "field", (text.rect,)) for box, text in boxes]


def _list_boxes(query: Query, snapshot: Snapshot) -> list[Found]:
    """Return the lists that are always open, and have these words at their top left corner."""
    captions = _named(query, [text for text in snapshot.texts if text.kind == "text"], query.label)
    return [
        Found(table.rect.centre, table.rect, "table", (text.rect,))
        for text in captions
        for table in snapshot.tables
        if not table.rect.contains(text.rect.centre)
        and _gap(text.rect, table.rect._replace(height=text.rect.height)) < 4 * text.rect.height
        and text.rect.x < table.rect.centre.x
    ]


def _in_row(mark: Text, found: Sequence[Found], texts: Sequence[Text]) -> list[Found]:
    """Return those after the words, up to where another caption begins; with none after them, those before."""
    row = [each for each in found if mark.rect.is_level_with(each.rect)]
    after = sorted((each for each in row if each.rect.x >= mark.rect.x), key=lambda each: each.rect.x)
    if len(after) > 1:
        way = Rect.between(after[0].rect.right + 4, mark.rect.y, after[1].rect.x - 4, mark.rect.bottom)
        if any(way.contains(text.rect.centre) and matching.resembles(text.text, mark.text) for text in texts):
            return after[:1]
    return after or row


def _nearest(mark: Text, found: Sequence[Found], texts: Sequence[Text]) -> list[Found]:
    """Return what the words head. A thing that has such words of its own belongs to those."""
    peers = [
        text for text in texts if not text.rect.intersect(mark.rect).area and matching.resembles(text.text, mark.text)
    ]

    def belongs(each: Found) -> bool:
        between = (p for p in peers if p.rect.is_level_with(each.rect) or mark.rect.y < p.rect.y < each.rect.y)
        return not any(_gap(p.rect, each.rect) < _gap(mark.rect, each.rect) for p in between if p.rect != each.rect)

    ranked = sorted(((_gap(mark.rect, e.rect), e) for e in found if e.rect.y > mark.rect.y), key=lambda pair: pair[0])
    close = [each for gap, each in ranked if gap <= min(1.5 * ranked[0][0], _FARTHEST * mark.rect.height)]
    return in_reading_order(each for each in close if belongs(each))


def _gap(first: Rect, second: Rect) -> float:
    across = max(first.x - second.right, second.x - first.right, 0)
    return math.hypot(across / 2, first.centre.y - second.centre.y)
