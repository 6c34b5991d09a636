"""Prints scores as Markdown tables."""

from collections import defaultdict
from pathlib import Path

from benchmarks.screens.scoring import BASIC, Score

COLUMNS = ("Controls", "Found", "Right", "Not there", "Wrong check", "Wrong value")


def tables(scores: list[tuple[dict, Score]]) -> None:
    """Each score comes with the truth that it was taken against."""
    whole = sum((score for _, score in scores), Score())
    for key in ("application", "toolkit", "scale", "theme"):
        groups = defaultdict(Score)
        for truth, score in scores:
            groups[truth[key]] += score
        _table(key.capitalize(), [(str(name), *_cells(groups[name])) for name in sorted(groups)])
    kinds = sorted({kind for kind, _ in whole.counts} - {"window"})
    _table("Kind", [(kind, *_cells(whole, (kind,))) for kind in kinds])
    _table("Total", [("All kinds", *_cells(whole)), ("Basic kinds", *_cells(whole, BASIC, "right basic"))])
    print(f"Basic kinds are {', '.join(BASIC)}, right whether or not they are taken for enabled.")
    number, *rest = (whole.total(what, ("window",)) for what in ("controls", "found", "right", "active"))
    print("Windows: {}; found {}, with the right title {}, rightly active or not {}.".format(number, *rest))


def faults(still: Path, score: Score) -> None:
    for fault in score.faults:
        print(f"{still.stem}: {fault['fault']}: truth {_brief(fault['truth'])}; reported {_brief(fault['reported'])}")


def _brief(thing: dict | None) -> str:
    if not thing:
        return "nothing"
    words = [thing.get("kind", "window"), repr(thing.get("name") or thing.get("title")), str(thing["box"])]
    words += [f"{key}={thing[key]!r}" for key in ("value", "checked") if thing.get(key) is not None]
    words += [key for key in ("selected", "active", "unsure", "cut_off") if thing.get(key)]
    return " ".join(words + ["disabled"] * (thing.get("enabled") is False))


def _cells(score: Score, kinds: tuple[str, ...] | None = None, right: str = "right") -> list[str]:
    number = score.total("controls", kinds)
    shares = [
        f"{score.total(what, kinds)} ({score.total(what, kinds) / (number or 1):.1%})" for what in ("found", right)
    ]
    return [
        str(number),
        *shares,
        *(str(score.total(what, kinds)) for what in ("invented", "wrong check", "wrong value")),
    ]


def _table(heading: str, rows: list[tuple[str, ...]]) -> None:
    rows = [(heading, *COLUMNS), *rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
    print()
