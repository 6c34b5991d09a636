"""Random text of the kinds that applications show."""

import re
import string
from functools import cache
from pathlib import Path
from random import Random

_COMMON = re.findall(
    r"\w+",
    "OK Cancel Apply Save Close Open Help Yes No Add Remove Edit View File Tools Options Name Type Size Date Search "
    "Next Back Delete New General Advanced Format Value Total Browse Reset Print User Password Title Amount ID Go Up",
)
_KEYS = [*"0123456789+-=/*.%()×÷±", "C", "CE", "sin", "x", "00", "MR", "<", ">", "?", "..."]
_ALPHABETS = ["абвгдежзиклмнопрстуфхцчшыьэюя", "αβγδεζηθικλμνξοπρστυφχψω", "aäeéèiïoöuüßçñnrstlmåø"]


@cache
def dictionary() -> list[str]:
    return [word for word in Path("/usr/share/dict/words").read_text().split() if word.isalpha() and len(word) < 11]


def word(rng: Random) -> str:
    chance = rng.random()
    if chance < 0.03:
        return "".join(rng.choices(rng.choice(_ALPHABETS), k=rng.randint(3, 9)))
    if chance < 0.25:
        return rng.choice(["a", "of", "to", "in", "on", "the", "for", "and", "all", "by", "is", "as", "I"])
    return rng.choice(_COMMON).lower() if chance < 0.4 else rng.choice(dictionary()).lower()


def caption(rng: Random, most: int = 3) -> str:
    if rng.random() < 0.3:
        return rng.choice(_COMMON)
    text = " ".join(word(rng) for _ in range(rng.randint(1, most)))
    return rng.choices([text.capitalize(), text.title(), text.upper(), text], [12, 5, 1, 1])[0]


def sentence(rng: Random, most: int = 14) -> str:
    parts = [value(rng) if rng.random() < 0.08 else word(rng) for _ in range(rng.randint(3, most))]
    return " ".join(parts).capitalize() + rng.choice([".", ".", "", "?", ":"])


def key(rng: Random) -> str:
    return rng.choice(_KEYS)


def number(rng: Random) -> str:
    amount = rng.uniform(-0.2, 1) * 10 ** rng.randint(0, 5)
    return rng.choice([f"{amount:.0f}", f"{amount:,.2f}", f"{amount:.1f}", f"{abs(amount):.0f}", f"${abs(amount):.2f}"])


def value(rng: Random, sort: int | None = None) -> str:
    """Something that a field or a cell could hold. One `sort`, from 0 to 9, gives values that look alike."""
    sort = rng.randrange(10) if sort is None else sort
    if sort < 3:
        return caption(rng)
    if sort < 6:
        return number(rng) if sort < 5 else str(rng.randrange(12))
    if sort == 6:
        return f"{rng.randint(1990, 2040)}{rng.choice('-/.')}{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    if sort == 7:
        return "".join(rng.choices(string.ascii_uppercase + string.digits + "-", k=rng.randint(2, 10)))
    return f"/{word(rng)}/{word(rng)}.txt" if sort == 8 else f"{word(rng)}_{word(rng)}@{word(rng)}.org"
