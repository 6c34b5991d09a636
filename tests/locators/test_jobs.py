"""The examples for real applications, judged by what the application wrote."""

import shutil
from pathlib import Path

import deskhand
from tests.support.form import until

EXAMPLES = Path(__file__).parents[2] / "examples/applications"


def test_mousepad_replaces_a_word_and_saves():
    with deskhand.Sandbox((1024, 768), launcher=False) as box:
        (notes := box.home / "notes.txt").write_text("Order hinges.\nHinges and more hinges.\n")
        box.launch(["mousepad", notes])
        values = {"old": "hinges", "new": "rivets"}
        result = deskhand.play(EXAMPLES / "mousepad-replace.yaml", values, desktop=box.address, password=box.password)
        assert result.success, result.error
        until(lambda: notes.read_text() == "Order rivets.\nHinges and more rivets.\n")


def test_thunar_renames_a_file_and_a_name_that_is_taken_halts():
    with deskhand.Sandbox((1024, 768), launcher=False) as box:
        (folder := box.home / "Invoices").mkdir()
        for name in ("offer.txt", "order.txt"):
            (folder / name).touch()
        box.launch(["dbus-run-session", "thunar", folder])
        options = {"desktop": box.address, "password": box.password}
        renamed, refused = (
            deskhand.play(EXAMPLES / "thunar-rename.yaml", {"old": old, "new": new}, **options)
            for old, new in [("offer.txt", "quote.txt"), ("order.txt", "quote.txt")]
        )
        assert (renamed.status, refused.status) == ("succeeded", "drift"), renamed.error
        assert {path.name for path in folder.iterdir()} == {"quote.txt", "order.txt"}


def test_a_workbook_is_reconciled_with_a_folder_in_thunar():
    tables = EXAMPLES.with_name("tables")
    with deskhand.Sandbox((1024, 768), launcher=False) as box:
        (folder := box.home / "Invoices").mkdir()
        for name, text in (("2040.txt", "Bolts"), ("2045.txt", ""), ("2046.txt", "Hinges")):
            (folder / name).write_text(text)
        box.launch(["dbus-run-session", "thunar", folder])
        options = {"desktop": box.address, "password": box.password}
        with deskhand.connect(**options) as desktop:
            deskhand.expect(desktop.text("2040.txt")).to_be_visible(timeout=60)
        result = deskhand.play(tables / "reconcile.yaml", each=shutil.copy(tables / "invoices.xlsx", "."), **options)
    assert [row.outcome for row in result.rows] == ["filed", "missing", "empty"], result.error
