"""Split typed text into pipelines and words, without knowing which shell, if any, will read it.

It takes what sh, cmd and PowerShell have in common, and never fails: a quote or bracket that is not closed on its line
is an ordinary character, so that the apostrophe in "don't" cannot hide the lines below it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_GROUP = r"\((?:[^()\n]++|\([^()\n]*+\))*+\)"
_BRACES = r"\{{1,2}(?![A-Za-z]++-[A-Za-z]++\})[^\s{};|]*+\}{1,2}"  # {} and {a,b}, but not the block {Stop-Computer}
_TOKEN = re.compile(
    rf"""
      (?P<space>[^\S\n]+)
    | (?P<joint>[\\`^]\n)
    | (?P<comment>(?<![^\s;])\#[^\n]*)
    | (?P<group>[$<]?{_GROUP}|`[^`\n]++`)
    | (?P<prompt>>>>+)
    | (?P<redirect>(?:(?<!\S)\d|&)?(?:>>|>\||>&|>|<<<|<<|<))
    | (?P<pipe>\|(?!\|)&?\s*)
    | (?P<single>\$?'[^'\n]*+')
    | (?P<double>"[A-Za-z]:\\[^"\n]*+"|"(?:[^"\\\n]++|\\.)*+")
    | (?P<plain>[A-Za-z]:\\[^\s;&|<>()"']*|{_BRACES}|[^\s;&|<>(){{}}"'`\\$^]+)
    | (?P<escape>\\[\s;&|<>()"'`$])
    | (?P<end>[\n;&|(){{}}]+?\|?)
    | (?P<other>.)
    """,
    re.VERBOSE,
)
_SUBSTITUTION = re.compile(rf"(?<!\\)(?:\${_GROUP}|`[^`\n]++`)")
_WINDOWS_PATH = re.compile(r"[a-z]:\\|[.%$\\].*\\")
_EXTENSION = re.compile(r"\.(exe|com|bat|cmd|sh|ps1)$")


@dataclass(slots=True)
class ShellCommand:
    words: list[str] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)
    """Each operator, without its file number, and the word after it."""
    inner: list[str] = field(default_factory=list)
    """What runs inside it: `$(...)`, backticks and brackets."""


def program(word: str) -> str:
    r"""Return a program's name: `rm` for `/bin/rm` and `\rm`; `format` for `C:\Windows\System32\FORMAT.COM`."""
    name = word.lower()
    if name.isalnum() or "://" in name:
        return name
    name = name.replace("\\", "/" if _WINDOWS_PATH.match(name) else "").replace("^", "")
    return _EXTENSION.sub("", name.rpartition("/")[2].removeprefix("@"))


def pipelines(text: str) -> Iterator[tuple[list[ShellCommand], slice]]:
    """Yield each pipeline, and where it stands in the text."""
    commands = [ShellCommand()]
    pieces: list[str] = []
    operator = ""
    start = 0
    for match in _TOKEN.finditer(text + " \n"):
        kind, token, command = match.lastgroup, match[0], commands[-1]
        if kind in ("plain", "prompt", "other"):
            pieces.append(token)
        elif kind == "escape":
            pieces.append(token[1])
        elif kind in ("single", "double"):
            pieces.append(_unquote(token, command))
        elif kind == "group":
            if token[0] != "(" or not pieces:  # else it is a function's arguments
                command.inner.append(_inside(token))
            pieces.append(token)
        elif kind != "joint":
            if pieces and operator:
                command.redirects.append((operator, "".join(pieces)))
                operator = ""
            elif pieces:
                command.words.append("".join(pieces))
            pieces = []
            if kind == "redirect":
                operator = token.lstrip("&0123456789")
            elif kind == "pipe":
                commands.append(ShellCommand())
            elif kind != "space":
                if len(commands) > 1 or command.words or command.redirects:
                    yield commands, slice(start, match.start())
                    commands = [ShellCommand()]
                operator, start = "", match.end()
    if len(commands) > 1:  # the text ends in a pipe
        yield commands, slice(start, len(text))


def _inside(group: str) -> str:
    return group.lstrip("$<")[1:-1]


def _unquote(token: str, command: ShellCommand) -> str:
    text = token.removeprefix("$")[1:-1]
    if token[0] == '"':
        command.inner += map(_inside, _SUBSTITUTION.findall(text))
        text = text.replace('\\"', '"')
    return f"./{text}" if text.startswith("~") else text  # in quotes, ~ is a file of that name
