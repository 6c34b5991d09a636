"""Writing to the terminal. Text from users, models and screens is never taken for markup or escape sequences."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskhand.core.text import count, printable

if TYPE_CHECKING:
    from deskhand.core.outcomes import RunResult

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
"""Results."""
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
"""Progress, questions and errors, so that standard output can be piped."""


def say(text: str = "", style: str = "") -> None:
    out.print(Text(printable(text), style))


def tell(text: str = "", style: str = "") -> None:
    err.print(Text(printable(text), style))


def print_json(value: object) -> None:
    print(json.dumps(value), file=sys.stdout, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading != headings[-1])
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    # In a pipe, keep each row on one line for grep.
    (out if out.is_terminal else Console(width=1000, highlight=False)).print(table, soft_wrap=False)


def print_result(result: "RunResult", as_json: bool = False) -> None:
    from deskhand.runs.reports import REPORT, describe_usage

    if as_json:
        print_json(result.to_dict())
        return
    checked = {True: ", and the check passed", None: " (not checked)" if result.success else "", False: ""}
    style = "green" if result.success else "yellow" if result.status == "dry_run" else "red"
    say(f"{result.status}{checked[result.verified]}", f"bold {style}")
    if result.outcome:
        say(f"Outcome: {result.outcome}")
    if result.answer:
        say(result.answer)
    if result.error:
        say(result.error, "red")
    for warning in result.warnings or ():
        say(f"Warning: {warning}", "yellow")
    usage = f", {describe_usage(result.usage)}" if result.usage.model_calls else ""
    say(f"{count(result.steps, 'step')}{usage}", "dim")
    if reuse := result.reuse:
        saved = f" That saved {describe_usage(reuse.saved)}." if reuse.saved else ""
        say(f"Worked by the {reuse.way.replace(', then', ', then the')}.{saved} {reuse.note}".strip(), "cyan")
    if result.repair:
        say(f"Repair: {result.repair}")
    say(f"Report: {result.run_dir}/{REPORT}")
