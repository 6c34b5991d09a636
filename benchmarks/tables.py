"""Read tables whose contents are known, in real applications. Needs scripts/setup-benchmarks.

A cell is right, wrong, or doubted: marked as unsure or cut off, which halts a routine.
"""

import argparse
import asyncio
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random

import openpyxl

from benchmarks.jobs import applications, isolation
from benchmarks.screens import documents
from benchmarks.screens.looks import Look
from benchmarks.screens.stage import Stage
from deskhand import aconnect
from deskhand.locators.scrolling import TableReader
from deskhand.locators.targets import Target
from deskhand.screen.queries import Miss

HEADINGS = ["Number", "Customer", "Item", "Count", "Price"]


def orders(count: int, rng: Random) -> list[list[str]]:
    """With empty cells, negative numbers, and rows that are the same as the one before."""
    rows: list[list[str]] = []
    for _ in range(count):
        price = f"{rng.randrange(-9999, 99_999) / 100:.2f}"
        row = [str(rng.randrange(10_000, 99_999)), rng.choice(documents.CUSTOMERS), rng.choice([*documents.ITEMS, ""])]
        rows.append(rows[-1] if rows and rng.random() < 0.05 else [*row, str(rng.randrange(1, 200)), price])
    return rows


def sqlitebrowser(stage: Stage, rows: list[list[str]]) -> dict[str, list[str]]:
    (stage.home / "orders.db").unlink()
    with closing(sqlite3.connect(stage.home / "orders.db")) as base, base:
        base.execute(f"create table orders ({', '.join(f'{name} text' for name in HEADINGS)})")
        base.executemany("insert into orders values (?, ?, ?, ?, ?)", rows)
    stage.start("sqlitebrowser", "--table", "orders", "orders.db")
    stage.window("DB Browser")
    stage.rest(1)
    stage.key("Escape")  # it sometimes asks whether to stop reading the rows
    stage.place("orders.db", 20, 40, 1200, 740)
    return _by_column(rows)


def calc(stage: Stage, rows: list[list[str]]) -> dict[str, list[str]]:
    book = openpyxl.Workbook()
    book.active.append(HEADINGS)
    for number, customer, item, count, price in rows:
        book.active.append([int(number), customer, item or None, int(count), float(price)])
        book.active.cell(book.active.max_row, 5).number_format = "0.00"
    book.active.column_dimensions["B"].width = book.active.column_dimensions["C"].width = 16
    applications.calc(stage, book)
    return _by_column(rows)


def thunar(stage: Stage, rows: list[list[str]]) -> dict[str, list[str]]:
    sizes = {f"order{row[0]}.txt": int(row[3]) + 1 for row in rows}
    for name, size in sizes.items():
        (stage.home / "Invoices" / name).write_text("x" * size)
    stage.start("thunar", "Invoices")
    stage.place("Thunar", 30, 30, 1000, 720)
    stage.key("ctrl+2")
    return {"Name": sorted(sizes), "Size": [f"{sizes[name]} bytes" for name in sorted(sizes)]}


def web(stage: Stage, rows: list[list[str]]) -> dict[str, list[str]]:
    style = "body {font: 14px sans-serif} td, th {padding: 4px 18px; text-align: left; border-bottom: 1px solid #ccc}"
    style += " :is(td, th):nth-child(n+4) {text-align: right} th {position: sticky; top: 0; background: Canvas}"
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    table = f"<table cellspacing=0><tr><th>{'<th>'.join(HEADINGS)}{body}</table>"
    (page := stage.home / "orders.html").write_text(
        f"<title>Orders</title><style>{style}</style><h1>Orders</h1>{table}"
    )
    applications.browse(stage, page.as_uri())
    stage.window("Orders")
    return _by_column(rows)


def _by_column(rows: list[list[str]]) -> dict[str, list[str]]:
    return dict(zip(HEADINGS, map(list, zip(*rows, strict=True)), strict=True))


TABLES = {each.__name__: each for each in (sqlitebrowser, calc, thunar, web)}


async def measure(truth: dict[str, list[str]], stage: Stage) -> str:
    async with aconnect("local", env=stage.env) as desktop:
        started = time.monotonic()
        try:
            sheet = (await TableReader(desktop._actor, 10).read(Target())).only(list(truth))
        except Miss as miss:
            await desktop.screenshot(Path(tempfile.gettempdir(), f"table-{stage.application}.png"))
            return f"halted: {miss} {miss.advice}"
    seconds, rows = time.monotonic() - started, list(zip(*truth.values(), strict=True))
    cells = [pair for read, row in zip(sheet.cells, rows, strict=False) for pair in zip(read, row, strict=True)]
    doubted = [(cell.text, true) for cell, true in cells if cell and (cell.unsure or cell.cut_off)]
    wrong = [
        (c and c.text, true)
        for c, true in cells
        if (c.text if c else "") != true and not (c and (c.unsure or c.cut_off))
    ]
    return (
        f"{len(sheet.cells)} of {len(rows)} rows, {len(rows) / seconds:.1f} a second; of {len(cells)} cells, "
        f"{len(wrong)} wrong {wrong[:4]} and {len(doubted)} doubted {doubted[:4]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--theme", default="light")
    parser.add_argument("--percent", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if os.getpid() != 1:
        for name in options.names or TABLES:
            flags = [f"--{key}={value}" for key, value in vars(options).items() if key != "names"]
            print(isolation.run([sys.executable, "-m", __spec__.name, name, *flags]), end="", flush=True)
        return
    [name], look = options.names, Look(options.theme, options.percent)
    with isolation.stage(name, look) as stage:
        truth = TABLES[name](stage, orders(options.rows, Random(options.seed)))
        stage.rest(1)
        print(f"{name}, {look.theme} {look.percent}%: {asyncio.run(measure(truth, stage))}")


if __name__ == "__main__":
    main()
