"""Read one line of text, word by word, and say how far the reading can be trusted.

A line that our recogniser is sure of is read once. Any other is read again at two other widths and by the second
recogniser. It is then sure only if those readings bear each other out. Everything here blocks.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np

from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Rect, bounds
from deskhand.vision import alphabet, ink
from deskhand.vision.alphabet import UNKNOWN
from deskhand.vision.recognisers import Character, Paddle, spell

_SURE = 0.9
_LIKELY = 0.6
_MOST_KNOWN = 2000
_STRETCHES = (0.88, 1.14)
_LOOK_ALIKES = str.maketrans("0oI1|", "OOlll")
_AMBIGUOUS, _CODE_DOUBT = "0OoIl1|", 15
_MARKS = str.maketrans("–—‘’“”", "--''\"\"")

Spelling = Sequence[Character]


@dataclass(frozen=True)
class Text:
    text: str
    rect: Rect
    confidence: float = 1
    words: tuple["Text", ...] = field(default=(), repr=False, compare=False)
    unsure: bool = False
    cut_off: bool = False
    """More of it may be out of sight."""
    others: tuple[str, ...] = field(default=(), compare=False)
    """What else it may say, if it is `unsure`."""
    kind: str = "text"
    """Of the control that it is written on, or that it is the caption of if that is a check box or the like."""


def join(parts: Sequence[Text]) -> Text:
    """Return words, or lines, as one text."""
    if len(parts) == 1:
        return parts[0]
    said = [part.text for part in parts]
    others = [" ".join([*said[:n], other, *said[n + 1 :]]) for n, part in enumerate(parts) for other in part.others]
    return Text(
        " ".join(said),
        bounds([part.rect for part in parts]),
        fmean(part.confidence for part in parts),
        tuple(word for part in parts for word in part.words or (part,)),
        any(part.unsure for part in parts),
        any(part.cut_off for part in parts),
        tuple(others),
        parts[0].kind,
    )


class Recogniser:
    """Reads lines, from any thread. `second` is a PaddleOCR network to use in place of RapidOCR's."""

    def __init__(self, second: Path | None = None) -> None:
        self._second = _paddle(second)
        self._known: dict[object, Text | Literal[False] | None] = {}
        """The lines that have been read, by their place and their pixels."""

    def lacking(self, text: str) -> str:
        """Return the characters of `text` that cannot be read, each once."""
        unusual = dict.fromkeys(
            c for c in unicodedata.normalize("NFKC", text) if c not in alphabet.READABLE and not c.isspace()
        )
        return "".join(letter for letter in unusual if letter not in self._second.classes)

    def read(self, frame: Frame, line: Rect) -> Text | None:
        """Return what is written in a box that holds one line, or None if nothing is."""
        key = line, hash(frame.pixels[ink.surroundings(line).slices].tobytes()), frame.size
        if (text := self._known.get(key, False)) is False:
            lifted = ink.lift(frame.pixels, line)
            text = _read(self._second, lifted.shades.tobytes(), len(lifted.shades)) if lifted else None
            text = _moved(text, lifted.rect) if text and lifted else None
            self._known = {key: text} if len(self._known) > _MOST_KNOWN else self._known
            self._known[key] = text
        return text or None


_paddle = lru_cache(Paddle)


def _moved(text: Text, to: Rect) -> Text:
    rect = text.rect._replace(x=text.rect.x + to.x, y=to.y)
    return replace(text, rect=rect, words=tuple(_moved(word, to) for word in text.words))


@lru_cache(maxsize=1024)  # a line that has only moved, or that stands twice, is not read again
def _read(second: Paddle, data: bytes, height: int) -> Text | None:
    shades = np.frombuffer(data, np.uint8).reshape(height, -1)
    best: Spelling = _doubt_codes(spell(shades))
    rivals, unsure = list[Spelling](), False
    if best and not _is_sure(best):
        best, rivals, unsure = _weigh(
            [best, *(_doubt_codes(spell(shades, each)) for each in _STRETCHES)], second.spell(shades)
        )
    if not (words := list(_words(_cased(best, shades), shades))):
        return None
    if unsure:  # the doubt is in the words that some reading lacks, or else in the weakest
        doubted = [w for w in words if any(_key(w.text) not in "".join(map(_key, _said(each))) for each in rivals)]
        doubted = doubted or [min(words, key=lambda word: word.confidence)]
        words = [replace(word, unsure=word in doubted or word.confidence < _LIKELY) for word in words]
    others = tuple(dict.fromkeys(" ".join(_said(each)) for each in rivals)) if unsure else ()
    return replace(join(words), words=tuple(words), others=others)


def _weigh(ours: list[Spelling], theirs: Spelling) -> tuple[Spelling, list[Spelling], bool]:
    """Return the likeliest reading, the rivals to it, and whether it is unsure."""

    def key(spelling: Spelling) -> str:
        return _key("".join(letter.text for letter in spelling))

    if sum(UNKNOWN in key(each) for each in ours) > 1:  # another script, which only the second can read
        foreign = any(letter not in alphabet.READABLE for letter in key(theirs))
        return (
            (theirs, [], _weakest(theirs) < _LIKELY)
            if foreign
            else (theirs, ours[:1], True)
            if _weakest(theirs) > _SURE and len(theirs) > len(ours[0])
            else (ours[0], [theirs] if theirs else [], True)
        )
    # The second takes O for 0 and I for l by habit, so on those it has no vote.
    backed = [each for each in ours if key(each).translate(_LOOK_ALIKES) == key(theirs).translate(_LOOK_ALIKES)]
    best = max(backed or ours, key=lambda each: (sum(key(each) == key(other) for other in ours), _weakest(each)))
    if not backed and _weakest(best) < _LIKELY < _weakest(theirs) and key(theirs).isascii():
        best = theirs
    agreeing = [each for each in ours if key(each) == key(best)]
    open_to_theirs = bool(backed) and all(
        letter.confidence >= _SURE or letter.text not in _AMBIGUOUS or _in_a_word(best, n)
        for n, letter in enumerate(best)
    )
    firm = len(agreeing) == len(ours) and fmean(map(_weakest, ours)) >= _SURE
    rivals = [
        each
        for each in [*ours, theirs]
        if each and key(each) != key(best) and (each is not theirs or _weakest(each) > _LIKELY)
    ]
    return best, rivals, not (firm or (open_to_theirs and key(best) == key(theirs) and len(agreeing) > 1))


def _in_a_word(spelling: Spelling, index: int) -> bool:
    """Return whether a letter is as a word would have it, which tells what its shape cannot: "Ian", "tall"."""
    text = f" {''.join(letter.text for letter in spelling)}  "
    before, letter, after = text[index], text[index + 1], text[index + 2 : index + 4]
    if letter.islower():
        return before.islower() or (letter != "l" and after.islower()) or (before.isalpha() and after[0].islower())
    return letter.isupper() and not before.isalnum() and after[0].islower()


def _doubt_codes(spelling: Spelling) -> Spelling:
    """Return it with more doubt about the look-alikes in a code such as "AI1-0O7", where nothing else tells."""
    doubted: list[Character] = []
    for _, group in groupby(spelling, lambda letter: letter.text.isspace()):
        word = list(group)
        parts = re.findall(r"[^\W_]{2,}", "".join(letter.text for letter in word))
        is_code = not all(
            part.isdigit() or (part.isalpha() and (part[1:].islower() or part.isupper())) for part in parts
        )
        doubted += [
            c._replace(confidence=c.confidence**_CODE_DOUBT) if is_code and c.text in _AMBIGUOUS else c for c in word
        ]
    return doubted


def _cased(spelling: Spelling, shades: Pixels) -> Spelling:
    """Return it in small letters if all its ink is as low as an "a". Enlarged, such a line's "w" looks like "W"."""
    said = "".join(letter.text for letter in spelling)
    if not re.fullmatch(r"[aemnrcosuvwxzCOSUVWXZ ]*[aemnr][aemnrcosuvwxzCOSUVWXZ ]*", said):
        return spelling
    # Under a true capital, the top rows of the other letters are blank.
    level = (shades[1:3] > 110).any(axis=0).sum() > 0.7 * (shades > 110).any(axis=0).sum()
    return [letter._replace(text=letter.text.lower()) for letter in spelling] if level else spelling


def _is_sure(spelling: Spelling) -> bool:
    """Return whether every letter is certain.

    A doubtful space counts here, since its rival may be the letter after it.
    """
    return _weakest(spelling) > 0 and all(each.confidence >= _SURE and each.text != UNKNOWN for each in spelling)


def _weakest(spelling: Spelling) -> float:
    return min((letter.confidence for letter in spelling if letter.text != " "), default=0)


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(alphabet.TWINS).translate(_MARKS).replace(" ", "")


def _split(spelling: Spelling) -> list[list[Character]]:
    return [list(word) for blank, word in groupby(spelling, lambda letter: letter.text.isspace()) if not blank]


def _said(spelling: Spelling) -> list[str]:
    return alphabet.in_own_script(["".join(letter.text for letter in word) for word in _split(spelling)])


def _words(spelling: Spelling, shades: Pixels) -> Iterator[Text]:
    """Yield each word, with its place in the ink. Two words part at the widest blank between their letters."""
    words, height, width = _split(spelling), len(shades) - 2, shades.shape[1] - 2
    inked = np.flatnonzero(
        (shades[1 : 1 + max(1, height * 3 // 4), 1:-1] > 80).any(axis=0)
    ).tolist()  # above any underline
    blanks = [(left + 1, right) for left, right in pairwise(inked) if right > left + 1]
    edges = [0]
    for before, after in pairwise(words):
        middle = round((before[-1].x + after[0].x) / 2)
        between = [
            blank for blank in blanks if blank[1] > before[-1].x and blank[0] < after[0].x + 2 and blank[0] > edges[-1]
        ]
        edges += max(between, key=lambda blank: blank[1] - blank[0], default=(middle, middle))
    for word, said, left, right in zip(words, _said(spelling), edges[::2], [*edges[1::2], width], strict=False):
        yield Text(said, Rect(left, 0, max(1, right - left), height), _weakest(word))
