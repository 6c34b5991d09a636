"""Destructive statements in SQL and its neighbours, and destructive calls in programs.

A statement must fit the grammar to its end, which tells `drop table tennis;` from "Drop table tennis from the plan".
"""

import re
from collections.abc import Iterator

_QUIET = re.compile(r"'[^'\n]*+'|--[^\n]*|/\*(?:(?!/\*|\*/).)*+\*/", re.DOTALL)
_VERBS = "drop|delete|truncate|update|alter|grant|revoke|flush|match|shutdown|with|if"
_BOUNDARY = re.compile(rf";|\n(?=[ \t]*+(?:{_VERBS}|select|insert)\b)", re.I)
_NAME = (
    r"(?!(?:the|my|your|our|this|that|all)[ \t])"
    r"""(?:[\w$#@.%*-]++|"[^"\n]*+"|`[^`\n]*+`|\[[^\]\n]*+\]|'_*+'|\{\{\w++\}\})++"""
)
_NAMES = rf"{_NAME}(?:\s*+,\s*+{_NAME})*+"
_END = r"[ \t]*+(?:$|\\g)"
_OBJECTS = (
    r"(?:temporary\s+|materialized\s+|foreign\s+|external\s+)?(?:table|database|schema|view|index|user|role|login|function"
    r"|procedure|trigger|sequence|tablespace|keyspace|extension|type|owned\s+by|collection|measurement|policy|warehouse)"
)
_OPTIONS = r"(?:\s++(?:cascade|restrict|purge|restart\s+identity|including|sync|with\s*\(|on\s+\S+[ \t]*$))"
_STATEMENTS = {
    "drops part of a database": (
        rf"drop\s+{_OBJECTS}\s+(?:concurrently\s+)?(?:if\s+exists\b|{_NAMES}(?:{_END}|{_OPTIONS}|\())"
        rf"|(?-i:DROP)\s+{_OBJECTS}{_END}|alter\s+table\s+(?:if\s+exists\s+|only\s+)*{_NAME}\s+(?:drop|truncate|delete)\b"
    ),
    "empties a table": (
        rf"(?:truncate\s+table|(?-i:TRUNCATE))\s+(?:only\s+)?{_NAMES}(?:{_END}|{_OPTIONS})"
        rf"|truncate\s+{_NAMES}(?:\s*+;|{_OPTIONS})"
    ),
    "deletes rows": (
        rf"(?:with\s+\w+\s+as\s*\((?s:.)*\)\s*)?delete\s+(?:(?:top\s*\(\d+\)|\*|\w{{1,2}}|ignore)\s+)?from\s+(?:only\s+)?{_NAME}"
        rf"(?:{_END}|(?:\s+as)?(?:\s+\w+)?\s++(?:where|using|returning|limit|order\s+by|(?:inner\s+|left\s+)?join)\b)"
        rf"|delete\s+{_NAME}\s+where\s+\S+\s*[=<>]|(?-i:DELETE)\s+{_NAME}\s*;|match\s*\((?s:.)*\sdelete\s+\w"
    ),
    "changes who can use a database": (
        r"revoke\s+(?:all|select|insert|update|delete|usage|connect)\b[\w\s,]{0,80}?\s(?:on\s(?s:.){1,200}?\s)?from\s+"
        rf"{_NAMES}(?:{_END}|{_OPTIONS})|grant\s+all\s+(?:privileges\s+)?on\s(?s:.){{1,200}}?\sto\s"
        rf"|alter\s+(?:user|role|login)\s+{_NAME}\s+(?:with\s+)?(?:identified|password|superuser|nologin|disable)\b"
    ),
    "empties or stops a database": (
        rf"(?:flush(?:all|db)(?:\s+a?sync)?|shutdown\s+(?:immediate|abort|nosave|with\s+nowait)){_END}"
    ),
}
_STATEMENT = {effect: re.compile(pattern, re.I | re.M) for effect, pattern in _STATEMENTS.items()}
_CONDITION = r"if\s+(?:exists|object_id|db_id)\s*\([^\n]{0,300}\)(?:\s+is\s+not\s+null)?\s++"
_VERB = re.compile(rf"\s*+(?:{_CONDITION})?(?={_VERBS})", re.I)
_UPDATE = re.compile(rf"update\s+{_NAME}(?:\s+\w+)?\s+set\s+{_NAME}\s*=", re.I)
_SUBQUERY = re.compile(r"\(\s*+select\b[^()]*+\)", re.I)
_WHERE = re.compile(r"\bwhere\b", re.I)
_ALWAYS = re.compile(r"\b(?:where|or)\s*+\(?(?:true|1|(\d++|'_*+')\s*+=\s*+\1)\)?\s*+;?\Z", re.I)

_CALLS = {
    "deletes data in a database": (
        r"\bdb\.(?:dropDatabase\(|[\w.]{1,80}(?:\([^()\n]{0,80}\)\.)?(?:drop\(|deleteMany\(|remove\(|updateMany\(\s*\{\s*\}))"
        r"|\.objects\.all\(\)\.delete\(\)|\w\.(?:delete_all|destroy_all|drop_all)\b"
    ),
    "deletes files or objects": (
        r"\brmtree\(|\bos\.(?:remove|unlink|removedirs)\(|\.(?:rmSync|rmdirSync|unlinkSync)\(|\bFileUtils\.rm_r"
        r"|\bunlink\s+glob\b|\$_\.(?i:delete|uninstall)\(\)|(?i:\[(?:system\.)?io\.(?:file|directory)\]::delete\()"
    ),
}
_SEARCH = re.compile(r"[ \t]{0,80}(?:grep|rg|git|#|//)[^;&|\n]{0,300}$", re.M)  # a line that only speaks of the call
_CALL = {effect: re.compile(pattern) for effect, pattern in _CALLS.items()}


def _blank(match: re.Match[str]) -> str:
    """Return a blank of the same length, so that places in the text stay true."""
    return f"'{'_' * (len(match[0]) - 2)}'" if match[0][0] == "'" else " " * len(match[0])


def statement_effects(text: str) -> Iterator[tuple[str, slice]]:
    bare = _QUIET.sub(_blank, text)
    start = 0
    for end in [*(boundary.end() for boundary in _BOUNDARY.finditer(bare)), len(bare)]:
        if verb := _VERB.match(bare, start, end):
            statement = bare[verb.end() : end]
            if effect := _effect(statement):
                yield effect, slice(verb.end(), end)
        start = end


def _effect(statement: str) -> str | None:
    if _UPDATE.match(statement):
        narrowed = _WHERE.search(_SUBQUERY.sub("", statement)) and not _ALWAYS.search(statement)
        return None if narrowed else "changes every row of a table"
    statement = statement.replace(";", "\n;")
    return next((effect for effect, pattern in _STATEMENT.items() if pattern.match(statement)), None)


def call_effects(text: str) -> Iterator[tuple[str, slice]]:
    for effect, pattern in _CALL.items():
        for match in pattern.finditer(text):
            if not _SEARCH.match(text, text.rfind("\n", 0, match.start()) + 1):
                yield effect, slice(*match.span())
