"""Runs of raw clicks and keys become verbs on named controls, and are played on a form that has changed."""

import asyncio
from pathlib import Path

from deskhand import learn, play
from deskhand.learning.typed import receivers
from deskhand.locators.expectations import effects
from deskhand.routines import load_routine
from deskhand.screen.reader import ScreenReader
from tests.routines.demonstration import Script, demonstrate, on, press, wait, write
from tests.support.apps import open_app, open_page
from tests.support.cli import deskhand, deskhand_json

ORDER = """
file, help = window.menuBar().addMenu('File'), window.menuBar().addMenu('Help')
export = file.addMenu('Export')
for menu, items in ((file, ['New', 'Open']), (export, ['As CSV', 'As PDF...']), (help, ['Manual', 'About'])):
    for item in items: menu.addAction(item, lambda item=item: did(item))
name = field('Customer', 'Old name'); choice('Account', {accounts}); field('PIN').setEchoMode(W.QLineEdit.Password)
def answer(): status.setText('Saved for ' + name.text())
"""
LETTER = """
area = W.QPlainTextEdit('''{text}'''); area.setMinimumHeight(200); form.addRow(area); inputs['text'] = area
window.setWindowTitle('Letter to the supplier about the late delivery of the hinges and the bolts - Writer')
"""
ICONS = """
bar = window.addToolBar(''); style = window.style()
for tip, icon in {icons}:
    bar.addAction(style.standardIcon(getattr(W.QStyle, icon)), tip, lambda tip=tip: did(tip))
field('Customer')
"""


def learned(app, task, moves, **options):
    run = asyncio.run(demonstrate(task, moves, **app.options, **options))
    return load_routine(learn(run, "r.yaml")), run


def test_a_list_a_menu_and_a_secret_go_by_their_labels_and_a_detour_is_dropped(box, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "s3cr3t-x")
    moves = [on("Help"), press("escape"), on("Customer", 200), press("ctrl+a"), write("Ann Lex"), press("backspace")]
    moves += [write("e"), on("Expenses"), on("Income"), on("PIN", 200), write("{{secret:PIN}}"), on("Save")]
    moves += [on("File"), on("Export"), on("As PDF")]
    with open_app(box, "qt", ORDER.format(accounts=["Expenses", "Income", "Assets"])) as app:
        routine, run = learned(app, 'Book "Ann Lee" to "Income", and export it.', moves, secrets=["PIN"])
    assert [step.describe({}) for step in routine.steps] == [
        "type '{{customer}}' into the field \"Customer\"",
        'select "{{account}}" in the field "Account"',
        "type '{{secret:PIN}}' into the field \"PIN\"",
        'click "Save"',
        "menu File > Export > As PDF",
    ]
    assert not any(word in routine.text for word in ("offset", "Expenses", "Old name", "s3cr3t"))
    said = deskhand("learn", run, "-o", "again.yaml").stdout
    assert "what it expects was not so before it, and was after" in said and "Weak: it is the last" in said
    changed = "app.setStyleSheet('* {font: 16px serif}')" + ORDER.format(accounts=["Loans", "Assets", "Income"])
    with open_app(box, "qt", changed) as app:
        result = play(routine, {"customer": "Bob Roy", "account": "Assets"}, **app.options)
    assert app.reported == [["Save", {"Customer": "Bob Roy", "Account": "Assets", "PIN": "s3cr3t-x"}], ["As PDF..."]], (
        result.error
    )


def test_a_word_of_a_document_is_found_wherever_it_stands_and_the_document_proves_nothing(box):
    moves = [on("We ordered", right=-8, clicks=2), write("bought"), on("Save")]
    with open_app(box, "qt", LETTER.format(text="Dear Sirs,\nWe ordered hinges.\nRegards")) as app:
        routine, _ = learned(app, "Correct the letter.", moves)
    assert app.saved == [{"text": "Dear Sirs,\nWe bought hinges.\nRegards"}]
    assert not any(words in routine.text for words in ("Dear", "Regards", "hinges", "Letter to"))
    with open_app(box, "qt", LETTER.format(text="Hello,\n\nLast week in March you ordered rivets.")) as app:
        result = play(routine, **app.options)
    assert app.saved == [{"text": "Hello,\n\nLast week in March you bought rivets."}], result.error


def test_an_icon_that_is_drawn_differently_is_found_by_its_tooltip(box):
    icons = [("Archive", "SP_DirIcon"), ("Print", "SP_ComputerIcon"), ("Refresh", "SP_BrowserReload")]
    with open_app(box, "qt", ICONS.format(icons=icons)) as app:
        routine, _ = learned(app, "Print it.", [on("Customer", 20, -38)])
    assert app.reported == [["Print"]] and "tooltip: Print" in routine.text
    icons = [("Refresh", "SP_DirIcon"), ("Archive", "SP_TrashIcon"), ("Print", "SP_FileIcon")]
    with open_app(box, "qt", ICONS.format(icons=icons)) as app:
        result = play(routine, **app.options)
    assert app.reported == [["Print"]], result.error


def test_learn_says_that_the_next_row_would_not_find_its_start(box):
    source = "field('Customer')\ndef answer(): status.setText('Saved'); form.removeRow(0)"
    with open_app(box, "qt", source) as app:
        _, run = learned(app, 'Save "Ann".', [on("Customer", 200), write("Ann"), on("Save")])
    status, said = deskhand_json("learn", run, "-o", "r.yaml")
    assert status == 0 and any("--each needs a `cleanup`" in caution for caution in said["cautions"])


def test_a_repair_that_a_short_toast_answers_is_seen_and_knows_this_runs_values(box):
    source = """
    name = field('Customer'); save.setText('Store')
    def answer(): status.setText('Saved ' + name.text()); QTimer.singleShot(900, lambda: status.setText('Ready'))
    """
    Path("r.yaml").write_text("""
    description: Save an order for Ann
    params: {name: Ann}
    steps:
      - {command: type, target: Customer, text: "{{name}}"}
      - {command: click, target: Save, expect: "Saved {{name}}", timeout: 1}
    """)
    model = Script([on("Store"), wait(1.5)])
    with open_app(box, "qt", source) as app:
        result = play("r.yaml", {"name": "Bob"}, heal=True, model=model, **app.options)
        assert (result.status, app.saved) == ("succeeded", [{"Customer": "Bob"}]), result.error
        assert "Store" in Path(result.repair).read_text() and "Bob" in model.told and "Ann" not in model.told
        # The journal as a crash would have left it, with the model's click on its way.
        journal = Path(result.run_dir, "journal.jsonl")
        lines = journal.read_text().splitlines(keepends=True)
        last = max(n for n, line in enumerate(lines) if '"intended"' in line and '"click"' in line)
        journal.write_text("".join(lines[: last + 1]))
        again = play("r.yaml", {"name": "Bob"}, resume=result.run_dir, **app.options)
    assert (again.status, len(app.saved)) == ("unknown", 1)


def test_a_link_is_kept_though_the_next_pages_field_stands_just_where_it_did(box):
    page = """<p id=list><a style="margin-left: 120px" href="#" onclick="list.hidden = 1; entry.hidden = 0">
    New order</a></p><div id=entry hidden><p>Customer <input name=who></p><h2>Order entry</h2>
    <button onclick=save()>Save</button></div>"""
    with open_page(box, page) as app:
        routine, _ = learned(app, 'Enter "Ann".', [on("New order"), on("Customer", 120), write("Ann"), on("Save")])
    assert [step.command for step in routine.steps] == ["click", "type", "click"]


def test_a_secret_after_a_quick_tab_belongs_to_the_hidden_field(box):
    source = "field('User'); field('PIN').setEchoMode(W.QLineEdit.Password)"
    with open_app(box, "qt", source) as app, app.connect() as desktop:
        desktop.field("User").click()
        before = desktop.frame()
        desktop.type("ann\thunter2")
        after = desktop.frame()
    snapshots = map(ScreenReader().read, (before, after))
    [field] = receivers(["{{secret:PIN}}"], *snapshots, effects(before, after), cleared=False)
    assert field.name == "PIN"
