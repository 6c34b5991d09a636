"""A table is read cell for cell, from its top to its end, or not at all."""

import csv
from pathlib import Path
from random import Random

import openpyxl
import pytest

from deskhand.core.geometry import Rect
from deskhand.core.spreadsheets import write_table
from deskhand.screen import stitching
from deskhand.screen.cells import Row
from deskhand.vision.ocr import Text
from tests.support.apps import open_app, open_page

READ = {"command": "read_table", "into": "rows"}
HEADINGS = ["Customer", "Item", "Sum"]
ROWS = [
    [
        ["Ann Lee", "Omar Haddad", "Greta Lind"][n % 3],
        ["Bolts", "", "Cable ties", "Hinges"][n % 4],
        f"{(n * 37) % 90 - 20}.50",
    ]
    for n in range(40)
]
ROWS[10:13] = [ROWS[9]] * 3

QT = """
table = W.QTableWidget(len(rows), len(headings)); table.setHorizontalHeaderLabels(headings); form.addRow(table)
for r, row in enumerate(rows):
    for c, text in enumerate(row):
        table.setItem(r, c, item := W.QTableWidgetItem(text))
        item.setTextAlignment(Qt.AlignVCenter | (Qt.AlignRight if c == 2 else Qt.AlignLeft))
table.setFixedHeight(320); table.selectRow(min(15, len(rows) - 1))
"""
TK = """
from tkinter import ttk
table = ttk.Treeview(window, columns=headings, show='headings', height=11); table.grid(columnspan=2)
for name in headings:
    table.heading(name, text=name); table.column(name, width=130, anchor='e' if name == 'Sum' else 'w')
for row in rows:
    table.insert('', 'end', values=row)
"""
GTK = """
store = Gtk.ListStore(*[str] * len(headings)); table = Gtk.TreeView(model=store)
for row in rows:
    store.append(row)
for n, name in enumerate(headings):
    table.append_column(part := Gtk.TreeViewColumn(name, Gtk.CellRendererText(xalign=n == 2), text=n))
    part.set_min_width(120)
scroller = Gtk.ScrolledWindow(min_content_height=280, min_content_width=400)
scroller.add(table); add('Orders', scroller)
"""


def table(box, rows=ROWS, headings=HEADINGS, toolkit="qt", more=""):
    source = {"qt": QT, "tk": TK, "gtk": GTK}[toolkit]
    return open_app(box, toolkit, f"rows, headings = {rows!r}, {headings!r}{source}{more}")


def as_read(rows, headings=HEADINGS):
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.mark.parametrize("toolkit", ["qt", "gtk", "tk"])
def test_every_row_is_read_once(box, toolkit):
    with table(box, toolkit=toolkit) as app:
        result = app.play(READ | {"path": "out/rows.csv"})
    assert (result.values or {}).get("rows") == as_read(ROWS), result.error
    with Path("out/rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [HEADINGS, *ROWS]


@pytest.mark.parametrize("heading", ["", "position: sticky; top: 0; background: #eee"])
def test_a_web_table_ends_where_its_page_goes_on(box, heading):
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    cells = "td, th {padding: 5px 20px; text-align: left} td:nth-child(3) {text-align: right}"
    style = f"<style>{cells} th {{{heading}}}</style>"
    body = f"{style}<h2>Orders</h2><table><tr><th>{'<th>'.join(HEADINGS)}{rows}</table><p>Prices are net</p>"
    with open_page(box, body) as app, app.connect() as desktop:
        assert desktop.table().rows() == as_read(ROWS)


def test_runs_of_identical_rows_longer_than_the_view_are_counted(box):
    rows = [*ROWS[:8], *[ROWS[8]] * 23, *ROWS[14:19], *[ROWS[2]] * 14]
    with table(box, rows, more="table.verticalHeader().hide()") as app:
        result = app.play(READ)
    assert (result.values or {}).get("rows") == as_read(rows), result.error


def test_columns_out_of_view_are_read_too(box):
    headings = [*HEADINGS, "City", "Country", "Phone", "Remark"]
    rows = [[*row, "Oslo", "Norway", str(5550 + n), "paid" * (n % 2)] for n, row in enumerate(ROWS[:16])]
    with table(box, rows, headings) as app:
        result = app.play(READ)
    assert (result.values or {}).get("rows") == as_read(rows, headings), result.error


def test_a_cell_that_is_cut_off_is_named_and_no_file_is_written(box):
    rows = [*ROWS[:2], ["Bartholomew Featherstonehaugh", "Bolts", "1.00"]]
    with table(box, rows, more="table.setWordWrap(False)") as app:
        result = app.play(READ | {"path": "rows.csv"})
        assert result.status == "drift" and '"Customer" in row 3' in result.error and not Path("rows.csv").exists()
        assert app.play(READ | {"columns": ["Sum"]}).values["rows"] == [{"Sum": row[2]} for row in rows]


def test_a_list_that_changes_while_it_is_read_is_drift(box):
    removal = "lambda at: at > 20 and table.rowCount() == 40 and table.removeRow(1)"
    change = f"table.verticalScrollBar().valueChanged.connect({removal})"
    with table(box, more=f"table.verticalHeader().hide(); table.scrollToTop(); {change}") as app:
        result = app.play(READ)
    assert result.status == "drift" and "change while it is being read" in result.error


def test_a_list_that_does_not_answer_the_wheel_is_not_taken_for_all_of_it(box):
    with table(box, more="table.scrollToTop(); table.wheelEvent = lambda event: None") as app:
        result = app.play(READ)
    assert result.status == "drift" and "does not answer the wheel" in result.error


def test_a_text_area_is_read_to_its_end_and_a_region_as_it_stands(box):
    text = "\n".join(f"Line {n} of the letter" for n in range(30))
    with open_app(box, "qt", f"add('Letter', W.QPlainTextEdit({text!r})); status.setText('Total: 42.50')") as app:
        with app.connect() as desktop:
            [place] = desktop.find_text("Total: 42.50")
        region = {"command": "read", "into": "total", "region": place.grow(5)._asdict()}
        result = app.play({"command": "read", "label": "Letter"}, region)
    assert result.values == {"Letter": text, "total": "Total: 42.50"}, result.error


@pytest.mark.parametrize("seed", range(30))
def test_pages_are_put_together_whatever_rows_repeat(seed):
    rng = Random(seed)
    names = [f"row {n}" for n in range(12)] + [rng.choice("ab") for _ in range(rng.randrange(60))]
    names += [f"end {n}" for n in range(12)]

    def page(top):
        seen = [(20 * n + 10 - top, name) for n, name in enumerate(names)]
        return [Row(y, (Text(name if 5 < y < 195 else "cut", Rect(0, y, 9, 9)),)) for y, name in seen if 0 <= y < 200]

    pages, top = [stitching.Scrolled(page(0))], 0
    while top < (end := 20 * len(names) - 200):
        clicks = rng.randint(1, 2)
        rows = page(top := min(end, top + 53 * clicks))
        pages.append(stitching.Scrolled(rows, clicks, [s for s in stitching.shifts(pages[-1].rows, rows) if s > 0]))
    assert [row.cells[0].text for row in stitching.stitched(pages)] == names


def test_screen_text_stays_text_in_a_spreadsheet():
    row = ["=1+1", "-12.50", "007", "@SUM(A1)", "-2+3", "4111111111111111"]
    write_table(Path("t.xlsx"), list("abcdef"), [row])
    write_table(Path("t.csv"), list("abcdef"), [row])
    cells = openpyxl.load_workbook("t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (-12.5, "n") if v == "-12.50" else (v, "s") for v in row
    ]
    assert Path("t.csv").read_text().split("\n")[1] == "'=1+1,-12.50,007,'@SUM(A1),'-2+3,4111111111111111"
