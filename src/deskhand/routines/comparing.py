"""Compare a value that was read or given. Text is never taken for a number unless it is asked to be above or below."""

import re
from decimal import Decimal

from deskhand.screen.queries import Doubt

_AMOUNT = re.compile(r"(\(?)([-+]?) ?(?:[$€£¥]|[A-Z]{3})? ?(-?)([\d.,' ]*\d) ?(?:[$€£¥%]|[A-Z]{3})?(-?)(\)?)")


def holds(value: str, test: str, other: str, decimal: str = "") -> bool:
    """Raises `Doubt` for what is no number, or is one that could be read in two ways with different answers."""
    if test in ("equals", "contains"):
        value, other = " ".join(value.split()), " ".join(other.split())
        return value == other if test == "equals" else other in value
    for text in (value, other):
        if not numbers(text):
            raise Doubt(f'cannot compare "{text[:60]}", which is no number')
    bounds = numbers(other, decimal) or numbers(other)
    answers = {a > b if test == "above" else a < b for a in numbers(value, decimal) for b in bounds}
    if len(answers) != 1:
        raise Doubt(
            f'cannot tell whether "{value}" is {test} {other}', 'Give its decimal mark, as `decimal: "."` or `","`.'
        )
    return answers.pop()


def numbers(text: str, decimal: str = "") -> set[Decimal]:
    """Return all that an amount could be, with a point or a comma as its decimal mark."""
    match = _AMOUNT.fullmatch(" ".join(text.replace("−", "-").replace("–", "-").split()))
    if not match or bool(match[1]) != bool(match[6]):
        return set()
    sign, found = -1 if match[1] or "-" in match[2] + match[3] + match[5] else 1, set()
    for mark, group in ((".", ","), (",", ".")):
        parts = re.fullmatch(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+)(?:[{mark}](\d+))?", match[4])
        if parts and decimal in ("", mark):
            whole = re.sub(r"\D", "", parts[1])
            found.add(sign * Decimal(f"0{whole}.{parts[2] or 0}"))
    return found
