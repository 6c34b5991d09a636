"""What typed text would do, if a shell or a database read it.

Nobody can tell a terminal from a letter by the keys alone, so a dangerous word counts only where a command would stand,
and only if the words after it do not read as a sentence.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.core.actions import MAX_TEXT
from deskhand.safety.policy.databases import call_effects, statement_effects
from deskhand.safety.policy.files import path_effect, redirect_effect, wipes_everything
from deskhand.safety.policy.shell import ShellCommand, pipelines, program
from deskhand.safety.policy.tools import TOOLS, verb_effect
from deskhand.safety.policy.unix import UNIX
from deskhand.safety.policy.usages import by_program, technical
from deskhand.safety.policy.windows import WINDOWS, cmdlet_effect
from deskhand.safety.policy.wrappers import SHELLS, runs_its_input, unwrap, without_assignments

MAX_DEPTH = 8

WIPE = "wipes the whole system or the home folder"
BOMB = "is a fork bomb, which hangs the machine"
_APPROVAL = "approves an action of a run, which only a person may do"
NEVER_MEANT = (WIPE, BOMB, _APPROVAL)
_DOWNLOAD = "runs downloaded or encoded code unseen"
_TOO_DEEP = "nests commands too deeply to be checked"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_USAGES = by_program(UNIX, WINDOWS, TOOLS)
_GRAMMAR = _words(
    "the an is are was were be been will would should can could must has have had to of and or but if when that this "
    "these those it its you your we our they their he she his her i my me for with without from on in at by as not "
    "how what why which does do please before after about into than then so only"
)
# With a capital letter and nothing technical after them, these start a sentence or a heading.
_ENGLISH = _words(
    "rm del erase wipe shred unlink format reboot halt shutdown kill init service start time watch call command do "
    "then if else while until"
)
_READERS = _words("echo printf grep egrep rg ag man cat ls cd mkdir touch tail head less git cp mv ln tar make ps")
_FETCHERS = _words("curl wget fetch iwr irm invoke-webrequest invoke-restmethod base64 xxd nc")
_FETCH = re.compile(
    r"(?i)\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|(from)?base64(string)?)\b"
)
_EVALUATORS = SHELLS | _words("eval source . iex invoke-expression python python3 ruby perl")
_DELETE_WHAT_IS_PIPED = _words("rm ri del erase rd rmdir shred unlink kill spps")
_CLIENTS = _words(
    "psql mysql mariadb sqlite3 sqlite sqlcmd osql sqlplus invoke-sqlcmd clickhouse-client clickhouse cqlsh duckdb bq "
    "snowsql cockroach cypher-shell influx redis-cli pgcli mycli hive beeline trino"
)
_REHEARSAL = re.compile(r"(?i)--help|--version|/\?|-whatif(:\$true)?|--dry-?run(=(client|server|true))?")
_FORK_BOMB = re.compile(
    r"(?m)(?:^|[;&])[ \t]*+(?:%0 ?\| ?%0"
    r"|(?:function )?([\w:.]{1,30}) ?\(\)\s{0,9}\{\s{0,9}\1 ?\| ?\1 ?&[\s;]{0,9}\}[\s;]{1,9}\1)"
)
_QUOTED_SCRIPT = re.compile(
    r"""\b(?:system|popen|execSync|shell_exec|execute|subprocess\.\w+)\(\s*+(["'])(.{1,500}?)\1"""
)


class Effect(NamedTuple):
    what: str
    """Completes "The text ..."."""
    span: slice


def effects(text: str, depth: int = 0) -> Iterator[Effect]:
    if depth > MAX_DEPTH or depth * len(text) > 2 * MAX_TEXT:
        yield Effect(_TOO_DEEP, slice(0, len(text)))
        return
    for bomb in _FORK_BOMB.finditer(text):
        yield Effect(BOMB, slice(*bomb.span()))
    judged: dict[str, list[str]] = {}
    for commands, span in pipelines(text):
        if text[span] not in judged:
            judged[text[span]] = list(dict.fromkeys(_pipeline(commands, depth)))
        for what in judged[text[span]]:
            yield Effect(what, span)
    for call in _QUOTED_SCRIPT.finditer(text):
        yield from (Effect(what, slice(*call.span())) for what in _script(call[2], depth))
    yield from map(Effect._make, statement_effects(text))
    yield from map(Effect._make, call_effects(text))


def _pipeline(commands: list[ShellCommand], depth: int) -> Iterator[str]:
    source: list[str] = []
    for command in commands:
        yield from _command(command, source, depth)
        if not source or program(source[0]) not in _FETCHERS:  # a download stays one through `tee` and `gunzip`
            source = command.words[1:] if command.words[:1] == ["sudo"] else command.words


def _script(text: str, depth: int) -> Iterator[str]:
    return (effect.what for effect in effects(text, depth + 1))


def _command(command: ShellCommand, source: list[str], depth: int) -> Iterator[str]:
    """Yield a command's effects. `source` is the command whose output is piped in."""
    words = command.words
    if command.redirects and (what := redirect_effect(command)) and not _is_prose(words):
        yield what
    if command.inner and not _is_prose(words) and not (words and re.fullmatch(r"[A-Z][a-z]+\W?|[-*]|\d+\.", words[0])):
        for script in command.inner:
            yield from _script(script, depth)
    for operator, text in command.redirects:
        if operator == "<<<":
            source = ["echo", text]
    yield from _call(words, source, depth)


def _call(words: list[str], source: list[str], depth: int) -> Iterator[str]:
    if not (words := without_assignments(words)):
        return
    name, args = program(words[0]), words[1:]
    name = re.sub(r"^(mkfs|newfs)[._]\w+$", r"\1", name) if name.startswith(("mkfs", "newfs")) else name
    if name in ("rd", "rmdir", "del", "erase", "shutdown"):  # cmd takes /s/q as two options
        args = [
            part for arg in args for part in (re.findall("/.", arg) if re.fullmatch("(/[A-Za-z])+", arg) else [arg])
        ]
    inside = unwrap(name, args)
    what = _own_effect(words[0], name, args, source)
    if (what or inside) and _is_prose(words):
        return
    if what and not any(map(_REHEARSAL.fullmatch, args[: args.index("--")] if "--" in args else args)):
        yield what
    if inside and depth >= MAX_DEPTH:
        yield _TOO_DEEP
        return
    for inner in inside:
        if isinstance(inner, str):
            yield from _script(inner, depth)
        else:
            yield from _call(inner, source or (words if name == "xargs" else []), depth + 1)
    echoed = source[1:] if source[:1] in (["echo"], ["printf"]) else []
    if name in _CLIENTS:
        for arg in args + echoed:
            yield from (what for what, _ in statement_effects(re.sub(r"^(--\w+=|-[ec])", "", arg) + ";"))
    elif echoed and runs_its_input(name, args):
        yield from _script(" ".join(echoed), depth)


def _own_effect(word: str, name: str, args: list[str], source: list[str]) -> str | None:
    if "deskhand" in (name, *args) and "approve" in args:  # on a sandbox, the model has a terminal on this machine
        return _APPROVAL
    if wipes_everything(name, args) and _GRAMMAR.isdisjoint(args):
        return WIPE
    if source and program(source[0]) in _FETCHERS and runs_its_input(name, args):
        return _DOWNLOAD
    if name in _EVALUATORS and any(arg.startswith(("$(", "<(", "(", "`")) and _FETCH.search(arg) for arg in args[:3]):
        return _DOWNLOAD
    if name in ("iex", "invoke-expression") and source and _FETCH.search(source[0]):
        return _DOWNLOAD
    if source and name in _DELETE_WHAT_IS_PIPED and not args and word.islower():
        return "deletes or stops all that is piped into it"
    if word.startswith("/etc/init.d/") and args == ["stop"]:
        name, args = "service", [name, "stop"]
    for usage in _USAGES.get(name, ()):
        if usage.matches(args):
            return usage.effect
    if "-" in name and (what := cmdlet_effect(word, bool(source) or any(map(technical, args)))):
        return what
    return path_effect(name, args) or (None if name in _READERS else verb_effect(name, args))


def _is_prose(words: list[str]) -> bool:
    if not words:
        return False
    first, *rest = words
    grammar = sum(word in _GRAMMAR or word == "I" for word in rest)
    marks = [word for word in rest if technical(word)]
    if first.lower() in _ENGLISH and (first.istitle() or first == "RM"):
        return grammar > len(marks) or all(re.fullmatch(r"\w+/\w+\W?", mark) for mark in marks)
    if first in ("sudo", "for"):
        return grammar >= len(marks) + 2 and "do" not in rest
    if not marks:
        return grammar > (first == "rm")
    # "rm -rf is a dangerous thing to run" is a sentence; a shell would carry out "rm -rf build and then run the tests".
    operand = next((word for word in rest if not word.startswith("-")), "")
    return grammar >= len(marks) + 2 and (operand in _GRAMMAR or not technical(rest[0]))
