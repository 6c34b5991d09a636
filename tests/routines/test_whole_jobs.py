"""Branches, loops, calls, interruptions and rows that recover, judged by what a Qt application did."""

import csv
import json
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import deskhand
from deskhand.runs.journal import read_journal
from tests.support.apps import open_app
from tests.support.cli import deskhand_json

CUSTOMERS = """
name, known = field('Name'), ['Bob']
def answer():
    if name.text() in known:
        QTimer.singleShot(300, lambda: ask('Customers', 'Error: this customer exists already.', 'OK'))
    elif name.text() == 'Odd':
        ask('Draft', 'Keep the draft?', 'Keep', 'Discard')
    else:
        known.append(name.text()); status.setText('Added ' + name.text())
"""
ADD = """
steps:
  - {command: type, target: Name, text: "{{name}}"}
  - {command: click, target: Save}
  - command: one_of
    timeout: 3
    cases:
      - {when: "Added {{name}}"}
      - when: exists already
        then: [{command: click, target: OK}, {command: stop, outcome: exists}]
"""
INVOICES = """
table = W.QTableWidget(3, 2); table.setHorizontalHeaderLabels(['Customer', 'Amount due']); form.addRow(table)
for r, row in enumerate([('Ann', '120.00'), ('Bob', '9.50'), ('Eve', '1,040.00')]):
    for c, text in enumerate(row):
        table.setItem(r, c, W.QTableWidgetItem(text))
table.setFixedHeight(160); name = field('Remind')
def answer(): status.setText('Reminded ' + name.text())
"""
REMIND = """
steps:
  - {command: read_table, into: invoices}
  - command: for_each
    in: invoices
    as: row
    steps:
      - command: if
        when: {value: "{{row.amount_due}}", above: 100}
        then: [{command: call, routine: parts/remind.yaml, with: {who: "{{row.Customer}}"}}]
"""


def play(app, text, *values, **options):
    Path("r.yaml").write_text(text)
    return deskhand.play("r.yaml", *values, **app.options, **options)


def flags(app):
    return "--desktop", app.options["desktop"], "--password", app.options["password"]


def names(app, label="Name"):
    return [each[label] for each in app.saved]


@pytest.fixture
def remind():
    Path("parts").mkdir()
    Path("parts/remind.yaml").write_text("""
    - {command: type, target: Remind, text: "{{who}}"}
    - {command: click, target: Save, expect: "Reminded {{who}}"}
    """)


def test_a_loop_branches_and_calls_and_goes_on_after_a_crash_with_its_values(box, remind):
    with open_app(box, "qt", INVOICES) as app:
        first = play(app, REMIND)
        assert (first.status, names(app, "Remind")) == ("succeeded", ["Ann", "Eve"]), first.error
        assert first.values["invoices"][1] == {"Customer": "Bob", "Amount due": "9.50"}
        report = Path(first.run_dir, "report.html").read_text()
        assert all(said in report for said in ("Step 2, round 3: row 3 of 3", "Step 2.1.1.2, round 3: click", "false"))
        # The journal as a crash would have left it, with the last click's intent on disk and no result.
        journal = Path(first.run_dir, "journal.jsonl")
        lines = journal.read_text().splitlines(keepends=True)
        journal.write_text("".join(lines[: max(n for n, line in enumerate(lines) if '"intended"' in line) + 1]))
        again = play(app, REMIND, resume=first.run_dir)
    assert (again.status, again.values, names(app, "Remind")) == ("succeeded", first.values, ["Ann", "Eve"])


def test_a_dry_run_shows_the_tree_with_the_desktop_off(remind):
    Path("r.yaml").write_text(REMIND)
    status, result = deskhand_json("play", "r.yaml", "--dry-run", "--desktop", "127.0.0.1::1")
    assert (status, result["status"]) == (0, "dry_run") and "The desktop was not reached" in result["answer"]
    assert '         2.1.1.2. click "Save"' in result["answer"].split("\n")


def test_rows_end_under_their_outcomes_and_a_halt_is_cleaned_up(box):
    around = """
setup: [{command: click, target: Cancel}]
cleanup: [{command: if, when: Keep the draft, then: [{command: click, target: Discard}]}]
"""
    Path("r.yaml").write_text(around + ADD)
    Path("rows.csv").write_text("name\nAnn\nBob\nOdd\nEve\n")
    with open_app(box, "qt", CUSTOMERS) as app:
        status, result = deskhand_json("play", "r.yaml", "--each", "rows.csv", "--junit", "out/j.xml", *flags(app))
    endings = [(row["status"], row["outcome"]) for row in result["rows"]]
    assert endings == [("succeeded", None), ("succeeded", "exists"), ("drift", None), ("succeeded", None)], result
    assert status == 1 and "Outcomes: 1 exists." in result["answer"] and names(app) == ["Ann", "Bob", "Odd", "Eve"]
    assert [each[-1] for each in app.reported if each[0] != "Save"] == ["Cancel", "OK", "Discard"]
    with Path(result["results_file"]).open(encoding="utf-8-sig") as file:
        assert [row["outcome"] for row in csv.DictReader(file)] == ["", "exists", "", ""]
    cases = ElementTree.parse("out/j.xml").findall(".//testcase")
    assert [case.find("failure") is not None for case in cases] == [False, False, True, False]
    assert "Step 3 (one_of" in cases[2].find("failure").get("message")
    assert Path(cases[2].findtext("system-out").partition("ATTACHMENT|")[2].rstrip("]")).is_file()


@pytest.mark.parametrize(
    ("around", "said"),
    [("", "left its window open"), ("cleanup: [{command: expect, gone: draft, timeout: 1}]", "Cleanup step 1")],
)
def test_no_row_is_typed_into_what_the_last_one_left_open(box, around, said):
    with open_app(box, "qt", CUSTOMERS) as app:
        result = play(app, around + ADD, each=[{"name": "Odd"}, {"name": "Eve"}], keep_going=True)
    assert ([row.status for row in result.rows], names(app)) == (["drift", "cancelled"], ["Odd"])
    assert said in result.error


def test_an_old_message_does_not_decide_a_branch(box):
    source = "field('Name'); status.setText('Record saved')\n"
    source += "def answer(): QTimer.singleShot(900, lambda: status.setText('Locked'))"
    text = """
    - {command: click, target: Save}
    - {command: one_of, cases: [{when: Record saved}, {when: Locked, then: [{command: stop, outcome: no, fail: yes}]}]}
    """
    with open_app(box, "qt", source) as app:
        result = play(app, text)
    assert (result.status, result.outcome) == ("failed", "no")


def test_a_condition_that_cannot_be_told_is_never_the_else(box):
    with open_app(box, "qt", "form.addRow(W.QLabel('Invoice 2041…'))") as app:
        result = play(app, "- {command: if, when: Invoice 204177, else: [{command: click, target: Cancel}]}")
    assert (result.status, app.reported) == ("drift", []) and "cannot tell" in result.error


def test_repeat_waits_for_a_slow_answer_and_its_limit_is_drift(box):
    source = """
    def answer(): QTimer.singleShot(900, lambda: status.setText('Page %d' % (int(status.text()[5:]) + 1)))
    status.setText('Page 1')
    """
    text = "- {command: repeat, until: 'Page %d', max: 2, timeout: 3, steps: [{command: click, target: Save}]}"
    with open_app(box, "qt", source) as app:
        assert [(play(app, text % n).status, len(app.saved)) for n in (3, 3, 9)] == [
            ("succeeded", 2), ("succeeded", 2), ("drift", 4),
        ]  # fmt: skip


def test_an_interruption_is_dealt_with_while_typing_and_while_waiting(box):
    source = """
    note, asked = field('Note'), []
    update = lambda: ask('Update', 'An update is ready.', 'Restart now', 'Later')
    note.textEdited.connect(lambda text: text == 'Call t' and not asked and (asked.append(1), update()))
    def answer():
        update(); QTimer.singleShot(1200, lambda: status.setText('Saved'))
    """
    text = """
    interruptions: [{when: {text: An update is ready}, steps: [{command: click, target: Later}]}]
    steps:
      - {command: type, target: Note, text: Call the supplier}
      - {command: click, target: Save, expect: Saved}
    """
    with open_app(box, "qt", source) as app:
        result = play(app, text)
    assert app.reported == [["Dialog", "Later"], ["Save", {"Note": "Call the supplier"}], ["Dialog", "Later"]], (
        result.error
    )
    assert result.success


def test_a_secret_column_reaches_the_application_and_no_file(box, capfd):
    Path("r.yaml").write_text("""
    params: {name: null, pin: {secret: true}}
    steps:
      - {command: type, target: Name, text: "{{name}}"}
      - {command: call, routine: pin.yaml, with: {code: "{{pin}}"}}
    """)
    Path("pin.yaml").write_text("""
    params: {code: {secret: true}}
    steps: [{command: type, target: PIN, text: "{{code}}"}, {command: click, target: Save}]
    """)
    Path("rows.csv").write_text("name,pin\nAnn,sesame42\nBob,walrus77\n")
    with open_app(box, "qt", "field('Name'); field('PIN').setEchoMode(W.QLineEdit.Password)") as app:
        status, result = deskhand_json("play", "r.yaml", "--each", "rows.csv", "--junit", "j.xml", "-v", *flags(app))
    assert (status, names(app, "PIN")) == (0, ["sesame42", "walrus77"]), result
    written = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != "rows.csv")
    assert not any(pin in written + json.dumps(result).encode() for pin in (b"sesame42", b"walrus77"))


def test_some_steps_of_a_routine_are_played_in_an_application_that_it_launches():
    form = Path(__file__).parents[1] / "support/toolkits/qt_form.py"
    Path("r.yaml").write_text("""
    setup: [{command: click, target: Nowhere}]
    steps:
      - {command: click, target: Nowhere}
      - {command: click, target: Save, expect: Saved}
      - {command: click, target: Cancel}
    """)
    launch = f"/usr/bin/python3 {form} log pass"
    result = deskhand.play("r.yaml", desktop="sandbox", launch=launch, from_step=2, to_step=2)
    assert result.success and "Save" in Path("log").read_text() and "Cancel" not in Path("log").read_text(), (
        result.error
    )
    result = deskhand.play("r.yaml", desktop="sandbox", launch=f"{sys.executable} -m no_such_module")
    assert result.status == "error" and "No module named" in result.error


def test_a_journal_of_the_first_release_goes_on_from_its_step(box):
    shutil.copytree(Path(__file__).parents[1] / "formats/routine_run_v1", "old")
    with open_app(box, "qt", "field('Name', 'Ann')") as app:
        result = deskhand.play("old/routine.yaml", resume="old", **app.options)
    assert (result.status, result.values, app.reported) == ("succeeded", {"was": "Old"}, [["Save", {"Name": "Ann"}]])
    assert [event.at.number for event in read_journal(Path("old")) if event.event == "reached"] == ["2", "3", "4", "5"]
