"""A short notation for a way of calling a program, so that the built-in rules are tables and not code.

A usage is one line: the program's names, then terms that must all hold. `|` separates choices, and `*` is a wildcard.

    push        the next subcommand, after any options     -f      an option, also inside -xfd
    ~prod*      any argument                               /s      the same for Windows; --force likewise
    !term       no argument is so                          @       some argument looks like an option or a path
    $           no operand follows the subcommands

Case matters only in one-letter options.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

_TECHNICAL = re.compile(
    r"--?[A-Za-z]|-\d|[~.]{0,2}/[\w.*]|[/.~*]$|\.\.$|\$[\w({]|%\w|[A-Za-z]:$|\{\}|\S*?(?:[\\*]|[A-Za-z]{2}/|\w\.[A-Za-z][A-Za-z0-9]{0,3}$)"
)


def technical(word: str) -> bool:
    """Return whether it looks like an option, a path or a variable, and not like a word of a sentence."""
    return _TECHNICAL.match(word) is not None and not word.startswith("self.")


@cache
def _term(term: str) -> re.Pattern[str]:
    choices = [
        rf"-(?=[A-Za-z0-9]{{1,8}}$)\w*(?-i:{choice[1]})\w*"
        if re.fullmatch(r"-[A-Za-z]", choice)
        else re.escape(choice).replace(r"\*", ".*")
        for choice in term.removeprefix("!").removeprefix("~").split("|")
    ]
    return re.compile("|".join(choices), re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Usage:
    effect: str
    subcommands: tuple[str, ...]
    others: tuple[str, ...]

    def matches(self, args: list[str]) -> bool:
        at = 0
        for subcommand in self.subcommands:
            if not (at := _past(_term(subcommand), args, at)):
                return False
        return all(_holds(term, args[at:] if term == "$" else args) for term in self.others)


def _holds(term: str, args: list[str]) -> bool:
    if term == "$":
        return all(arg.startswith(("-", "/")) for arg in args)
    if term == "@":
        return any(map(technical, args))
    return any(map(_term(term).fullmatch, args)) != term.startswith("!")


def _past(subcommand: re.Pattern[str], args: list[str], start: int) -> int:
    """Return the index after the subcommand, or 0.

    A word straight after an option may be its value, so the search goes on.
    """
    for at in range(start, len(args)):
        if not args[at].startswith("-"):
            if subcommand.fullmatch(args[at]):
                return at + 1
            if at == start or not args[at - 1].startswith("-") or "=" in args[at - 1]:
                break
    return 0


def by_program(*tables: Mapping[str, str]) -> dict[str, list[Usage]]:
    """Return each program's usages, from tables that give each effect its usages."""
    usages: dict[str, list[Usage]] = {}
    for effect, lines in (entry for table in tables for entry in table.items()):
        for names, *terms in map(str.split, lines.strip().splitlines()):
            others = tuple(term for term in terms if term[0] in "-/~!@$")
            usage = Usage(effect, tuple(term for term in terms if term not in others), others)
            for name in names.split("|"):
                usages.setdefault(name, []).append(usage)
    return usages
