"""A routine's result as JUnit XML, which CI servers show: a test case for each row."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from deskhand.core import paths
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import RunResult
from deskhand.core.text import printable
from deskhand.rows.ledger import describe
from deskhand.rows.results import RowResult, RowsResult
from deskhand.runs.reports import REPORT
from deskhand.runs.timeline import Timeline

_TOTALS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_BROKEN = ("error", "unknown", "cancelled")
"""Endings that say nothing about the application."""


def require_own_file(path: Path, inputs: Iterable[object]) -> None:
    if any(isinstance(each, Path) and each.resolve() == path.resolve() for each in inputs):
        raise UsageError(f"--junit would overwrite {path}. Give it a file of its own.")
    paths.require_writable(path)


def write_junit(path: Path, name: str, result: RunResult) -> None:
    results: list[RunResult] = list(result.rows) if isinstance(result, RowsResult) else [result]
    cases = [_case(name, each) for each in results]
    if (
        result.status != "dry_run"
        and not result.success
        and not any(_verdict(each) in ("failure", "error") for each in results)
    ):
        cases.append(_case(name, RunResult.model_validate(result.model_dump(include=set(RunResult.model_fields)))))
    counts = {total: sum(case.find(tag) is not None for case in cases) for tag, total in _TOTALS.items()}
    suites = ElementTree.Element("testsuites")
    totals = {key: str(value) for key, value in (counts | {"tests": len(cases)}).items()}
    ElementTree.SubElement(suites, "testsuite", totals, name=_text(name)).extend(cases)
    ElementTree.indent(suites)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True))
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def _verdict(result: RunResult) -> str | None:
    if result.status == "dry_run" or (result.status == "cancelled" and not result.run_id):
        return "skipped"
    return None if result.success else "error" if result.status in _BROKEN else "failure"


def _case(routine: str, result: RunResult) -> ElementTree.Element:
    name = f"Row {result.row}: {describe(result.params)}" if isinstance(result, RowResult) else routine
    case = ElementTree.Element("testcase", classname=_text(routine), name=_text(name))
    said, verdict = [f"Outcome: {result.outcome}"] if result.outcome else [], _verdict(result)
    if verdict:
        message = _text(result.error or result.status)
        ElementTree.SubElement(case, verdict, message=message, type=result.status).text = message
    with contextlib.suppress(UsageError):  # a row that was not run has no journal
        timeline = Timeline.read(Path(result.run_dir or os.devnull))
        case.set("time", f"{timeline.seconds:.3f}")
        said.append(f"Report: {timeline.folder.absolute() / REPORT}")
        # `cleanup` has changed the last screen, so the one that the halt names comes first.
        named = re.search(r"Screen: .*?(step_\w+\.png)", result.error or "")
        if verdict and (screen := named[1] if named else timeline.frame):
            said.append(f"[[ATTACHMENT|{timeline.folder.absolute() / screen}]]")
    ElementTree.SubElement(case, "system-out").text = _text("\n".join(said))
    return case


def _text(text: str) -> str:
    """Return it without the characters that XML cannot hold."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
