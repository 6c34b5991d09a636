"""Which rows count as done, whatever has happened to the row file or the process; and the results file."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from deskhand.core.actions import Type, Wait
from deskhand.core.errors import UsageError
from deskhand.core.events import Finished, Intended, Started
from deskhand.core.outcomes import Proposed, RunResult
from deskhand.rows.ledger import Ledger
from deskhand.rows.progress import ProgressFile, open_progress
from deskhand.rows.results import ResultsFile
from deskhand.rows.table import Row, read_table
from deskhand.runs.journal import Journal, new_run_folder
from deskhand.runs.timeline import Timeline

PROGRESS = Path("progress.jsonl")


def ledger(text, fixed=None, routine="r.yaml"):
    Path("rows.csv").write_text(text)
    params = dict.fromkeys(set(text.split("\n")[0].split(",")) - {"remark"})
    return Ledger(read_table(Path("rows.csv"), params), ProgressFile(PROGRESS), routine, fixed or {}, str)


def play(book, row, action=Type(text="x"), status="succeeded", recorded=True):  # noqa: B008
    """As far as a row gets before the process dies: no status for the middle of an action."""
    journal = Journal(folder := new_run_folder(Path("runs")))
    journal.append(Started(run_id=folder.name, task="t", desktop="d"))
    book.begin(row, folder, "d")
    if action:
        journal.append(Intended(number=1, proposed=Proposed(action=action), frame=""))
    if status:
        journal.append(Finished(result=RunResult(status=status, run_id=folder.name, run_dir=str(folder))))
    journal.close()
    if status and recorded:
        book.end(row, Timeline.read(folder))


def finish(text, count=None, **more):
    book = ledger(text, **more)
    for row in book.to_run()[:count]:
        play(book, row)


def standing(text, **more):
    """The numbers of the rows to run, and of those in doubt."""
    book = ledger(text, **more)
    return [row.number for row in book.to_run()], [row.number for row in book.doubts]


def test_rows_are_known_after_sorting_and_adding():
    finish("name\nAda\nGrace\nAlan\n", 2)
    assert standing("remark,name\nx,Alan\ny,Grace\nz,Zoë\n,Ada\n") == ([1, 3], [])


def test_identical_rows_are_each_run_once():
    finish("name\nAda\nAda\nGrace\nAda\n", 2)
    assert standing("name\nGrace\nAda\nAda\nAda\n") == ([1, 4], [])
    finish("name\nGrace\nAda\nAda\nAda\n")
    assert standing("name\nAda\nAda\nGrace\nAda\nAda\n") == ([5], [])


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"action": None, "status": None}, ([1], [])),
        ({"action": Wait(), "status": None}, ([1], [])),
        ({"action": None, "status": "drift"}, ([1], [])),
        ({"status": None}, ([], [1])),
        ({"status": "drift"}, ([], [1])),
        ({"status": "cancelled", "recorded": False}, ([], [1])),
        ({"recorded": False}, ([], [])),
    ],
)
def test_a_row_runs_again_unasked_only_if_it_sent_nothing(how, expected):
    book = ledger("name\nAda\n")
    play(book, book.to_run()[0], **how)
    assert standing("name\nAda\n") == expected


def test_a_begun_row_whose_journal_is_gone_is_in_doubt():
    book = ledger("name\nAda\n")
    play(book, book.to_run()[0], action=None, status=None)
    shutil.rmtree("runs")
    assert standing("name\nAda\n") == ([], [1])


def test_a_file_cut_at_any_byte_still_opens_and_takes_more():
    finish("name\nAda\nGrace\n")
    whole = PROGRESS.read_bytes()
    for length in range(0, len(whole), 37):
        PROGRESS.write_bytes(whole[:length])
        finish("name\nAda\nGrace\n")
        assert standing("name\nAda\nGrace\n") == ([], [])


def test_rows_that_a_spreadsheet_rewrote_are_asked_about_and_not_entered_twice():
    finish("zip,sum,day\n02134,19.50,2026-02-01\n10115,7,2026-02-02\n")
    book = ledger(rewritten := "zip,sum,day\n2134,19.5,2/1/2026\n10116,7,2/2/2026\n")
    assert standing(rewritten) == ([2], [1])
    book.confirm(book.doubts[0])
    assert standing(rewritten) == ([2], [])


def test_a_new_parameter_or_a_moved_routine_is_a_doubt_but_another_value_for_all_is_new_work():
    finish("name\nAda\n", fixed={"month": "May"})
    assert standing("name,city\nAda,London\nGrace,Paris\n", fixed={"month": "May"}) == ([2], [1])
    assert standing("name\nAda\n", fixed={"month": "May"}, routine="other/r.yaml") == ([], [1])
    assert standing("name\nAda\n", fixed={"month": "June"}) == ([1], [])


@pytest.mark.parametrize(("text", "message"), [('{"version": 2}\n', "newer"), ('{"version": 1}\n{]\n', "line 2")])
def test_progress_that_cannot_be_read_is_never_taken_for_none(text, message):
    PROGRESS.write_text(text)
    with pytest.raises(UsageError, match=message):
        ProgressFile(PROGRESS)


def test_one_process_at_a_time():
    with open_progress(PROGRESS), pytest.raises(UsageError, match="Another process"), open_progress(PROGRESS):
        pass


def test_version_1_still_opens():
    shutil.copy(Path(__file__).parents[1] / "formats" / "rows_progress_v1.jsonl", PROGRESS)
    assert standing("name\nAda\nGrace\nAlan\n") == ([3], [2])


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_of_the_results_can_become_a_formula(separator):
    texts = ["=1+1", " +1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1", "a\t@x", "＝1", 'a",=1']
    results = ResultsFile(Path("out.csv"), ["=h", "status"], ["seen"], str)
    results.write([])
    for text in texts:
        result = RunResult(status="drift", error=text, values={"seen": text}, run_id="", run_dir=text)
        results.append(Row(1, 2, {}, (text, "Zoë")), result)
    written = Path("out.csv").read_text(encoding="utf-8-sig")
    cells = [cell for line in csv.reader(io.StringIO(written), delimiter=separator) for cell in line]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert written.startswith("row,status,'=h,status (given),seen,verified,error,run_dir\n1,drift,'=1+1,Zoë,'=1+1,")
