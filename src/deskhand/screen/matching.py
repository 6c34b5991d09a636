"""Whether the words on a screen are the words that are meant. Targets, expectations and typed values all go by this.

1. Spacing, letter case, I against l, and the punctuation around a label do not count. A space between digits does.
2. Words are whole: "saved" is not in "Unsaved".
3. Numbers are whole, with their sign: 12 is not in "12,000", "12.5", "-12" or "112".
4. A denial counts: "saved" is not in "Not saved" or "No changes were saved".
5. Words may run on to the next line, or from a caption to its value, but not from one button to another.
6. There are three answers. Text that is cut off where it matters, or whose digits are unsure, is "cannot tell".
7. One wrong letter in a long label is forgiven, if nothing else on the screen is like it. A digit or a name never is.

In what is wanted, `*` is anything and, in an expectation, `#` is any number.
"""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from deskhand.screen.parts import WORDED
from deskhand.vision.alphabet import TWINS, UNKNOWN
from deskhand.vision.ocr import Text, join

_SAME_SHAPE = str.maketrans("|’‘“”–—−×", "l''\"\"---x")
_CONFUSED = str.maketrans("01589", "olsbg")
_HARD_TO_TELL = str.maketrans("10", "lO")
_MORE = "ǂ"
"""Stands for whatever follows in a text that is cut off. It is a letter that nobody looks for."""
_DECORATION = re.compile(
    rf"^(?:[:;,*]|'(?!.*')|\.(?!\d)| |[+<>‹›«»←→•{UNKNOWN}](?= ?[^\W\d]))+"
    rf"|(?:[ :.,;*]|(?<=[^\W\d] )[<>‹›«»←→{UNKNOWN}])+$"
)
_LEADING = re.compile(r"^[+<>‹›«»←→•] ?(?=[^\W\d])")
_NUMBER = r"(?:[#+-]? ?\d(?:[.,:/-]?\d)*+|#)"
_OPENS, _CLOSES = r"(?<![^\W_])(?<!\d[.,/'-])", r"(?![^\W_])(?![.,/'-]\d)"
_SIGNED = re.compile(r"(?:(?<!\w)-[$€£¥]?|(?<!\w)\.)$")
_DENIED = re.compile(
    r"\b((not|never|no|cannot|\w+n't|(failed|unable) to)( yet| be| been| \w+ly)*"
    r"|(no [a-z]+|nothing)( was| were| is| are| has| have| been)*) $",
    re.IGNORECASE,
)
_DENIED_ABOVE = re.compile(r"\b(not|never|cannot|\w+n't)( yet| be| been)*$", re.IGNORECASE)
_LONGEST_RUN = 4
_LONG_LABEL = 5
"""Words."""


class Sighting(NamedTuple):
    sure: list[Text]
    doubtful: list[Text]
    """Those of which it cannot be told. They never count as there, and never as gone."""

    @property
    def doubt(self) -> str:
        """Why it cannot be told."""
        text = self.doubtful[0]
        return f'"{text.text}" at {text.rect.centre} {"is cut off" if text.cut_off else "cannot be read for certain"}'


def literal(value: str) -> str:
    """Return the value with its wildcards disarmed. They become themselves again when the text is normalised."""
    return value.replace("*", "＊").replace("#", "＃")


def plain(text: str, *, cased: bool = False) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split()).translate(_SAME_SHAPE)
    text = re.sub(r"(?<!\S)0(?='[A-Z][a-z])", "O", text)  # O'Neil
    return text if cased else text.casefold()


def closeness(seen: str, wanted: str, *, numbers: bool = False) -> int:
    """Return 0 unless all of `seen` is `wanted`, and 2 if even the case and the punctuation agree."""
    seen = plain(seen, cased=True)
    if _pattern(wanted, numbers, True).fullmatch(seen):
        return 2
    bare = re.sub(r"[:.,;…]+ \*$", " *", wanted.rstrip(" :.,;…")) or wanted
    loose = _pattern(bare if bare[0] in "*#" else _LEADING.sub("", bare) or bare, numbers, False)
    return int(any(loose.fullmatch(each) for each in (_DECORATION.sub("", seen) or seen, seen.rstrip(" :.,;*"))))


def named(texts: Sequence[Text], wanted: str, *, whole: bool = False, opening: bool = True) -> Sighting:
    """Return the texts that say just this. Words with a number in them also name the line that they open.

    With `whole`, they do so only where the rest stands apart, as the next cell of a row does. Without `opening`, never.
    """
    tests: list[Callable[[str], object]] = [
        lambda seen: closeness(seen, wanted) == 2,
        lambda seen: closeness(seen, wanted),
    ]
    for test in tests:
        if (found := _sort(texts, wanted, test)).sure:
            return found
    if opening and any(map(str.isdigit, wanted)) and len(wanted) > 2:
        opened = _sort(texts, wanted, lambda seen: closeness(seen, f"{wanted} *"))
        if sure := [text for text in opened.sure if not whole or closeness(_first_cell(text), wanted)]:
            return Sighting(sure, [])
    alike = (
        [text for text in texts if not text.cut_off and likeness(text.text, wanted) >= 0.8]
        if len(wanted.split()) >= _LONG_LABEL
        else []
    )
    return Sighting(alike, []) if len(alike) == 1 and _is_one_letter_off(alike[0].text, wanted) else found


def lines(texts: Sequence[Text], wanted: str) -> Sighting:
    """Return each line that says `wanted` and nothing more, even if it is wrapped or is in pieces."""
    return _sort([*texts, *_runs(texts, wanted)], wanted, lambda seen: closeness(seen, wanted, numbers=True))


def phrases(texts: Sequence[Text], wanted: str) -> Sighting:
    """Return each line that holds `wanted`."""

    def holds(seen: str) -> bool:
        return any(_spans(plain(seen, cased=True), wanted))

    found = _sort(texts, wanted, holds)
    sure = [text for text in found.sure if holds(f"{_denial_above(text, texts)} {_in_full(text, text.text, wanted)}")]
    if sure or found.sure:
        return Sighting(sure, found.doubtful)
    across = _sort(list(_runs(texts, wanted)), wanted, holds)
    shortest = [
        run for run in across.sure if not any(o is not run and set(o.words) < set(run.words) for o in across.sure)
    ]
    return Sighting(shortest, found.doubtful + across.doubtful)


def find(texts: Sequence[Text], wanted: str) -> list[Text]:
    """Return each place that holds `wanted` to the letter, narrowed to the words that do. Whole labels come first."""
    whole: list[Text] = []
    partial: list[Text] = []
    for text in phrases(texts, literal(wanted)).sure if wanted.strip() else ():
        words = text.words or (text,)
        said = [plain(word.text, cased=True) for word in words]
        starts = [sum(len(each) + 1 for each in said[:n]) for n in range(len(said))]
        for start, end in list(_spans(" ".join(said), literal(wanted))) or [(0, len(text.text))]:
            hit = [
                word for word, at, own in zip(words, starts, said, strict=True) if at < end and start < at + len(own)
            ]
            (whole if len(hit) == len(words) else partial).append(replace(join(hit), kind=text.kind))
    return list(dict.fromkeys(whole + partial))


def is_same(seen: str, typed: str) -> bool:
    """Return whether a text is just what was typed, case and punctuation included, as far as pixels can show."""
    letters = "".join(map(_either, plain(typed, cased=True)))
    return bool(re.fullmatch(letters, plain(seen, cased=True)))


def looks_same(seen: str, typed: str) -> bool:
    """Return whether two texts differ only in characters that are hard to tell apart, such as 1 and l."""
    return is_same(seen.translate(_HARD_TO_TELL), typed.translate(_HARD_TO_TELL))


def skeleton(text: str) -> str:
    """Return what is left of a text after every mistake that OCR is known to make."""
    letters = unicodedata.normalize("NFKD", plain(text))
    return "".join(letter for letter in letters.replace("i", "l") if letter.isalnum()).translate(_CONFUSED)


def resembles(seen: str, wanted: str) -> bool:
    return likeness(seen, wanted) >= 0.6


def likeness(seen: str, wanted: str) -> float:
    """Return a figure from 0 to 1. It is for holding back, and for saying what was there instead."""
    return difflib.SequenceMatcher(None, plain(seen), plain(wanted)).ratio()


def _sort(texts: Sequence[Text], wanted: str, test: Callable[[str], object]) -> Sighting:
    found = Sighting([], [])
    for text in texts:
        readings = [text.text, *text.others]
        passed = [each for each in readings if test(_in_full(text, each, wanted))]
        numbers = {"".join(re.findall(r"\d", each)) for each in readings}
        if passed and (len(passed) == len(readings) or len(numbers) == 1 or not re.search(r"\d", wanted)):
            found.sure.append(text)
        elif passed or (text.cut_off and (test(text.text) or _may_go_on_to(text.text, wanted))):
            found.doubtful.append(text)
    return found


def _in_full(text: Text, reading: str, wanted: str) -> str:
    """Return a reading with a stand-in for what is cut off. Who writes the dots means the text as it is shown."""
    if not text.cut_off or "..." in plain(wanted):
        return reading
    return re.sub(r"[.,/-]?\.\.\.", _MORE, reading if "..." in reading else f"{reading}...")


def _may_go_on_to(stump: str, wanted: str) -> bool:
    words, whole = plain(stump).partition("...")[0].split(), skeleton(wanted)
    tails = (skeleton("".join(words[n:])) for n in range(len(words)))
    return any(len(tail) >= max(3, len(whole) / 2) and whole.startswith(tail) for tail in tails)


def _spans(line: str, wanted: str) -> Iterator[tuple[int, int]]:
    start, end = plain(wanted[:2]).lstrip("$€£¥")[:1], wanted[-1:]
    for match in _edged(wanted).finditer(line):
        before, after = line[: match.start()], line[match.end() :]
        signed = start.isdigit() and (
            _SIGNED.search(before) or (re.fullmatch(r"[\d.,]+", wanted) and re.search(r"(^|[:=] ?)- $", before))
        )
        thousands = re.search(r"(?<![\d.,])\d{1,3}$", wanted) and re.match(r" \d{3}(?!\d)", after)
        if not (signed or thousands or (end.isdigit() and re.match(r"-(?!\w)", after)) or _DENIED.search(before)):
            yield match.span()


def _denial_above(text: Text, texts: Sequence[Text]) -> str:
    """Return the "not" with which the line before ends, if the text carries that line on."""
    ends = ((other, _DENIED_ABOVE.search(plain(other.text))) for other in texts if other is not text)
    return next((end[0] for other, end in ends if end and text in _following([other], texts)), "")


def _is_one_letter_off(seen: str, wanted: str) -> bool:
    first, second = (plain(each, cased=True).strip(" :.").split() for each in (seen, wanted))
    differing = [(a, b) for a, b in zip(first, second, strict=False) if a != b]
    if len(first) != len(second) or len(differing) != 1:
        return False
    one, other = differing[0]
    shared = sum(block.size for block in difflib.SequenceMatcher(None, one, other).get_matching_blocks())
    common = other.islower() or other == second[0]
    return common and (one + other).isalpha() and len(other) > 3 and shared >= max(len(one), len(other)) - 1


def _first_cell(text: Text) -> str:
    gaps = (n for n, (a, b) in enumerate(pairwise(text.words), 1) if b.rect.x - a.rect.right > 0.75 * text.rect.height)
    return " ".join(word.text for word in text.words[: next(gaps, None)])


def _is_word(letter: str) -> bool:
    """Return whether a letter belongs to a word. Scripts without spaces have no edges to their words."""
    return letter.isalnum() and unicodedata.east_asian_width(letter) != "W"


@lru_cache(maxsize=512)
def _edged(wanted: str) -> re.Pattern[str]:
    body = _pattern(wanted, True, False).pattern
    return re.compile(_OPENS * _is_word(wanted[:1]) + f"(?:{body})" + _CLOSES * _is_word(wanted[-1:]), re.IGNORECASE)


@lru_cache(maxsize=512)
def _pattern(wanted: str, numbers: bool, cased: bool) -> re.Pattern[str]:
    if not wanted.strip("*# "):
        wanted = literal(wanted)
    first, *rest = (_piece(piece, numbers) for piece in wanted.split("*"))
    # Each middle piece takes its first fit for good, so that many wildcards cannot make the search explode.
    middle, last = "".join(f"(?>.*?{piece})" for piece in rest[:-1]), "".join(f".*{piece}" for piece in rest[-1:])
    return re.compile(first + middle + last, 0 if cased else re.IGNORECASE)


def _piece(piece: str, numbers: bool) -> str:
    """Return the pattern of the text between two `*`s. A space beside a `*` stands for the edge of a word."""
    parts = []
    for part in piece.split("#") if numbers else [piece]:
        letters = re.findall(r"\d[\d ]*\d|\S", plain(part, cased=True))
        parts.append(" ?".join(map(_either, letters)))
    body = f" ?{_NUMBER} ?".join(parts)
    return _OPENS * (piece[:1] == " ") + body + _CLOSES * (piece[-1:] == " ") if body else ""


@lru_cache(maxsize=1024)
def _either(letter: str) -> str:
    """Return the pattern of a letter and of those that are drawn just like it.

    It is atomic: both branches fit the letter itself, so a near miss would otherwise take twice as long for each one.
    """
    shape = letter.translate(TWINS)
    twins = (
        {chr(code) for code, twin in TWINS.items() if twin == shape}
        | {shape}
        | ({"I", "l"} if shape in "Il" else set())
    )
    return (
        f"(?>{re.escape(letter)}|(?-i:[{re.escape(''.join(sorted(twins)))}]))"
        if len(twins) > 1 and len(shape) == 1
        else re.escape(letter)
    )


def _runs(texts: Sequence[Text], wanted: str) -> Iterator[Text]:
    """Yield each text in which `wanted` could begin, joined with the few that carry it on."""
    opening = skeleton(re.split(r"[\s*#]", wanted)[0])[: 1 if len(wanted) < 4 else 2]
    runs = [[text] for text in texts if opening in skeleton(text.text) or not opening.isascii()]
    for _ in range(_LONGEST_RUN - 1):
        runs = [[*run, text] for run in runs for text in _following(run, texts)]
        yield from (replace(join(run), cut_off=run[-1].cut_off) for run in runs)


def _following(run: Sequence[Text], texts: Sequence[Text]) -> list[Text]:
    """Return the next text in the row, and the one under it."""
    last, left = run[-1].rect, run[0].rect.x
    x, y, width, height = last
    near = [text for text in texts if y - height < text.rect.y < y + 2 * height + 4 and text is not run[-1]]
    beside = min(
        (t for t in near if t.rect.x >= x + width and t.rect.is_level_with(last)), key=lambda t: t.rect.x, default=None
    )
    under = next((t for t in near if t.rect.y > y + height / 2 and t.rect.x < x + width and t.rect.right > left), None)
    apart = run[-1].cut_off or run[-1].kind in WORDED[:-1]
    return [text for text in (beside, under) if text and not apart and text.kind not in WORDED[:-1]]
