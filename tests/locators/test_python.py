"""Locators and `expect` from Python, and under pytest."""

import subprocess
import sys
from pathlib import Path

import pytest

import deskhand
from deskhand import expect

SOURCE = """
field('Customer', 'Bob'); choice('Team', ['Sales', 'Legal']); box('Urgent'); cancel.setEnabled(False)
table = W.QTableWidget(2, 2); table.setHorizontalHeaderLabels(['Item', 'Sum']); table.verticalHeader().hide()
for n, cell in enumerate(['Bolts', '4.20', 'Hinges', '-17.50']): table.setItem(n // 2, n % 2, W.QTableWidgetItem(cell))
table.setMinimumHeight(120); form.addRow(table)
for n in (1041, 1042): form.addRow(f'Invoice {n}', W.QPushButton('Pay', clicked=lambda _, n=n: did('Pay', n)))
"""


def test_a_form_by_its_names(qt):
    with qt(SOURCE) as app, app.connect() as d:
        d.field("Customer").fill("Ann Lee")
        d.field("Team").select("Legal")
        d.checkbox("Urgent").check()
        expect(d.checkbox("Urgent")).to_be_checked()
        expect(d.field("Customer")).to_have_value("Ann Lee")
        expect(d.button("Save")).to_be_enabled()
        expect(d.button("Cancel")).to_be_disabled()
        d.window("Orders").button("Save").click()
        expect(d.text("Saved")).to_be_visible()
        expect(d.text("Ready")).to_be_hidden()
        d.row("Invoice 1042").button("Pay").click()
        assert d.field("Team").value() == "Legal"
        assert d.table().rows() == [{"Item": "Bolts", "Sum": "4.20"}, {"Item": "Hinges", "Sum": "-17.50"}]
    assert app.reported == [["Save", {"Customer": "Ann Lee", "Team": "Legal", "Urgent": True}], ["Pay", 1042]]


async def test_failures_say_what_was_seen(qt):
    with qt(SOURCE) as app:
        async with deskhand.aconnect(**app.options) as d:
            with pytest.raises(AssertionError, match='it holds "Bob"'):
                await expect(d.field("Customer")).to_have_value("Ann", timeout=0)
            with pytest.raises(AssertionError, match="still at"):
                await expect(d.window("Orders")).to_be_hidden(timeout=0)
            with pytest.raises(deskhand.LocatorError, match=r"2 matches.*\.row\(\)"):
                await d.button("Pay").click(timeout=0)
            with pytest.raises(deskhand.LocatorError, match="greyed out"):
                await d.button("Cancel").click(timeout=0)
            await d.screenshot("save.png", (await d.find_text("Save"))[0].grow(3))
            await d.image("save.png").click()
    assert [each[0] for each in app.reported] == ["Save"]


def test_a_plain_enter_does_not_commit_a_field_that_has_changed(qt):
    source = """
    a, b = field('Price'), field('Article')
    b.textEdited.connect(lambda: a.setText('9')); b.returnPressed.connect(save.click)
    """
    with qt(source) as app, app.connect() as d:
        d.field("Price").fill("4.20")
        d.field("Article").fill("Hinge")
        with pytest.raises(deskhand.LocatorError, match="Price"):
            d.press("enter")
    assert app.saved == []


def test_under_pytest_a_failure_has_the_screen_and_a_report():
    Path("test_it.py").write_text("""
from deskhand import expect

def test_backup(deskhand_sandbox, deskhand_desktop):
    deskhand_sandbox.launch(["zenity", "--info", "--text", "Backup finished"])
    expect(deskhand_desktop.text("Backup finished")).to_be_visible(timeout=60)
    expect(deskhand_desktop.text("Backup failed")).to_be_visible(timeout=0)
""")
    done = subprocess.run([sys.executable, "-m", "pytest", "--junit-xml=j.xml"], capture_output=True, text=True)
    [screen], [report] = (list(Path("runs").rglob(name)) for name in ("failure.png", "report.html"))
    assert 'saw only "Backup finished"' in done.stdout and "Backup failed" in report.read_text()
    assert str(screen) in done.stdout and str(screen) in Path("j.xml").read_text()
