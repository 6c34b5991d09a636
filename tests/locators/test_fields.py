"""A field ends up holding exactly what was meant, or nothing is saved."""

from pathlib import Path

import pytest

from deskhand import play
from tests.support.apps import SAVE, click, fill, open_app, open_page
from tests.support.cli import deskhand

LONG = "Flat 4, 221 Long Acre Lane, Upper Slaughter, Gloucestershire, GL54 2JD"


@pytest.mark.parametrize("toolkit", ["qt", "gtk", "tk"])
def test_what_a_field_or_an_editable_list_held_is_replaced(box, toolkit):
    source = """
    field('Title', 'Old mail account'); choice('User', ['bob.roy', 'ann'], True); field('Note', 'x'); field('Street')
    """
    with open_app(box, toolkit, source) as app:
        result = app.play(
            fill("Title", "Mail 2"), fill("User", "bob.new"), fill("Note", ""), fill("Street", LONG), SAVE
        )
    assert app.saved == [{"Title": "Mail 2", "User": "bob.new", "Note": "", "Street": LONG}], result.error
    assert result.success


def test_a_web_form_with_a_text_area_a_password_and_suggestions(box, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "hunter2")
    body = """<p>City <input name=city value=Bergen list=cities><datalist id=cities><option>Oslo West</datalist>
    <p>PIN <input name=pin type=password value=old><p>Notes<br><textarea name=notes rows=4 cols=30>Call back</textarea>
    <p><button onclick=save()>Save</button>"""
    with open_page(box, body) as app:
        result = app.play(fill("City", "Oslo"), fill("PIN", "{{secret:PIN}}"), fill("Notes", "Two\nlines"), SAVE)
    assert app.saved == [{"city": "Oslo", "pin": "hunter2", "notes": "Two\nlines"}], result.error


def test_a_date_or_a_time_is_typed_part_by_part_and_one_that_is_bent_is_not_saved(box):
    body = """<p>Due <input name=due type=date value=2020-11-30><p>At <input name=at type=time>
    <p><button onclick=save()>Save</button>"""
    with open_page(box, body) as app:
        right = app.play(fill("Due", "1/5/2027"), fill("At", "1:45 PM"), SAVE)
        bent = app.play(fill("Due", "14/03/2027", timeout=1), SAVE)
    assert app.saved == [{"due": "2027-01-05", "at": "13:45"}], right.error
    assert right.success and 'where it should hold "14/03/2027"' in bent.error


@pytest.mark.parametrize("mode", ["InlineCompletion", "PopupCompletion"])
def test_a_completed_value_is_not_saved(qt, mode):
    source = f"""
    for label, known in (('Account', '10427'), ('Customer', 'Mara Lindt')):
        field(label).setCompleter(W.QCompleter([known], window, completionMode=W.QCompleter.{mode}))
    """
    with qt(source) as app:
        result = app.play(fill("Account", "1042"), fill("Customer", "Mara Lind"), SAVE)
    assert app.saved == [{"Account": "1042", "Customer": "Mara Lind"}], result.error


def test_a_suggestion_that_covers_the_next_field_is_not_its_value(box):
    source = """
    known = Gtk.ListStore(str); known.append(['Corner Shop'])
    payee, completion = field('Payee'), Gtk.EntryCompletion(model=known); completion.set_text_column(0)
    payee.set_completion(completion); field('Category')
    """
    with open_app(box, "gtk", source) as app:
        result = app.play(fill("Payee", "Corner"), {"command": "read", "target": "Category", "into": "category"})
    assert result.values == {"category": ""}, result.error


def test_a_suggestion_that_the_next_step_clicks_stays_open(qt):
    with qt("field('City').setCompleter(W.QCompleter(['Nordenham', 'Nordhorn'], window))") as app:
        result = app.play(fill("City", "Nord"), click("Nordhorn"), SAVE)
    assert app.saved == [{"City": "Nordhorn"}], result.error


@pytest.mark.parametrize(
    ("typed", "becomes", "signal"),
    [
        ("Norden", "Nordenham", "editingFinished"),
        ("125", "1.25", "editingFinished"),
        ("-45.00", "45.00", "editingFinished"),
        ("12.50", "125.0", "textEdited"),
        ("-12.50", "12.50", "textEdited"),
    ],
)
def test_a_field_that_holds_something_else_halts_before_saving(qt, typed, becomes, signal):
    source = f"e = field('Value'); e.{signal}.connect(lambda *_: e.text() == {typed!r} and e.setText({becomes!r}))"
    with qt(source) as app:
        result = app.play(fill("Value", typed), SAVE, timeout=3)
    assert (result.status, app.saved) == ("drift", [])
    assert f'"{typed}"' in result.error and f'"{becomes}"' in result.error and "typed: false" not in result.error


@pytest.mark.parametrize("expect", [{"value": "1,250.00"}, {"typed": False}])
def test_a_reformatting_can_be_declared(qt, expect):
    with qt(
        "e = field('Sum', '7'); e.editingFinished.connect(lambda: e.text() == '1250' and e.setText('1,250.00'))"
    ) as app:
        result = app.play(fill("Sum", "1250", expect=expect), SAVE)
    assert app.saved == [{"Sum": "1,250.00"}], result.error


def test_a_field_that_another_overwrites_halts_before_saving_or_enter(qt):
    source = "a, b = field('Price'), field('Article'); b.textEdited.connect(lambda: a.setText('9.99'))"
    with qt(f"{source}; b.returnPressed.connect(save.click)") as app:
        for last in ([fill("Article", "Hinge"), SAVE], [fill("Article", "Bolt\n")]):
            result = app.play(fill("Price", "4.20"), *last)
            assert result.status == "drift" and '"Price" hold "9.99"' in result.error
    assert app.saved == []


@pytest.mark.parametrize(
    "delay",
    ["pass", "time.sleep(0.4)", "dialog.move(3000, 0); QTimer.singleShot(400, lambda: dialog.move(200, 300))"],
    ids=["at once", "drawn late", "shown late"],
)
def test_typing_stops_when_a_window_takes_the_focus(qt, delay):
    source = f"""
    e = field('Note')
    def interrupt():
        e.repaint()
        ask('Update', 'An update is ready.', 'Restart now')
        dialog = window.findChild(W.QMessageBox)
        {delay}
    e.textEdited.connect(lambda text: text == 'Call t' and interrupt())
    """
    with qt(source) as app:
        result = app.play(fill("Note", "Call the supplier on Monday"), SAVE)
    assert (result.status, app.reported) == ("drift", [])
    assert "An update is ready" in result.error


def test_a_dialog_where_suggestions_would_be_is_not_dismissed(qt):
    source = """
    e = field('Note')
    e.setCompleter(W.QCompleter(['Call back'], window, completionMode=W.QCompleter.InlineCompletion))
    def interrupt():
        ask('Update', 'An update is ready.', 'Restart now')
        dialog = window.findChild(W.QMessageBox)
        dialog.move(e.mapToGlobal(e.rect().bottomLeft()))
        W.QShortcut('Esc', dialog, lambda: did('Dismissed'))
    def key(event): W.QLineEdit.keyPressEvent(e, event); event.key() == Qt.Key_Delete and interrupt()
    e.keyPressEvent = key
    """
    with qt(source) as app:
        result = app.play(fill("Note", "Call"), SAVE, timeout=2)
    assert (result.status, app.reported) == ("drift", [])


def test_a_field_is_clicked_again_if_a_list_took_the_first_click(qt):
    source = """
    field('Payee'); field('Memo')
    def swallow(): W.QFrame(window, Qt.Popup, geometry=window.geometry().adjusted(600, 0, 160, -90)).show()
    QTimer.singleShot(200, swallow)
    """
    with qt(source) as app:
        result = app.play(fill("Memo", "Milk"), SAVE)
    assert app.saved == [{"Payee": "", "Memo": "Milk"}], result.error


def test_a_secret_is_not_typed_without_the_focus(qt, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "hunter2")
    source = """
    field('User').textEdited.connect(lambda text: did('Typed', text))
    field('PIN').setFocusPolicy(Qt.NoFocus)
    """
    with qt(source) as app:
        missed = [{"command": "click", "x": 300, "y": 64}, {"command": "type", "text": "{{secret:PIN}}"}]
        for steps in ([fill("PIN", "{{secret:PIN}}")], missed):
            result = app.play(*steps, timeout=2)
            assert result.status == "drift" and "focus" in result.error and "Nothing was typed" in result.error
    assert app.reported == []


def test_a_password_that_loses_characters_is_noticed_and_never_shown(qt, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "hunter2hunter")
    with qt("e = field('PIN'); e.setEchoMode(e.Password); e.setMaxLength(8)") as app:
        result = app.play(fill("PIN", "{{secret:PIN}}"), SAVE)
    assert (result.status, app.saved) == ("drift", []) and "fewer marks" in result.error
    assert not any(b"hunter2" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_text_longer_than_its_field_is_checked_by_the_clipboard_which_is_put_back(qt):
    keep, look = {"command": "clipboard", "text": "mine"}, {"command": "clipboard", "into": "after"}
    with qt("field('Street').setFixedWidth(160); field('Short').setMaxLength(66)") as app:
        assert app.play(keep, fill("Street", LONG), look).values == {"after": "mine"}
        result = app.play(fill("Short", LONG), SAVE, timeout=3)
    assert (result.status, app.saved) == ("drift", []) and f'"{LONG[:66]}"' in result.error


def test_a_focused_empty_field_is_found_in_each_of_many_rows(qt):
    Path("rows.csv").write_text("name,city\n" + "".join(f"Ann {n},Oslo {n}\n" for n in range(4)))
    Path("r.yaml").write_text("""
    - {command: type, target: Name, text: "{{name}}"}
    - {command: type, target: City, text: "{{city}}"}
    - {command: click, target: Save, expect: "Saved {{name}}"}
    """)
    with qt("field('Name'); field('City')\ndef answer(): status.setText('Saved ' + values()['Name'])") as app:
        done = deskhand(
            "play",
            "r.yaml",
            "--each",
            "rows.csv",
            "--desktop",
            *app.options["desktop"].split(),
            "--password",
            app.options["password"],
        )
    assert app.saved == [{"Name": f"Ann {n}", "City": f"Oslo {n}"} for n in range(4)], done.stdout


def test_quick_keys_all_reach_a_calculator(box):
    box.launch(["galculator"])
    Path("c.yaml").write_text("""
    - {command: click, target: "C"}
    - {command: type, text: "12*7=", expect: {line: "84"}}
    - {command: press, key: ctrl+q}
    """)
    result = play("c.yaml", desktop=box.address, password=box.password)
    assert result.success, result.error


def test_a_field_after_a_list_has_its_caption_and_one_that_is_only_a_box_is_found_too(box):
    page = """<p>Phone <select name=code><option>+44<option>+49</select> <input name=phone>
    <p>Remarks<br><textarea name=remarks style="width: 640px; height: 110px; resize: none; border: 0; background: #eee">
</textarea><p><button onclick=save()>Save</button>"""
    with open_page(box, page) as app:
        pick = {"command": "select", "target": "Phone", "option": "+49"}
        result = app.play(fill("Phone", "30 4960"), fill("Remarks", "Call first"), pick, SAVE)
    assert app.saved == [{"code": "+49", "phone": "30 4960", "remarks": "Call first"}], result.error


def test_floating_labels_add_ons_and_cards(box):
    body = """<style>body { color: #212529 } .row { display: flex; gap: 16px; margin: 8px 0 16px }
    input, .unit, .card { font: inherit; border: 1px solid #ced4da; padding: 10px 12px; box-sizing: border-box }
    label { position: relative } label b { position: absolute; top: 10px; left: 13px; font: 13px DejaVu Sans }
    label { color: #666 } label input { padding-top: 28px; border-radius: 6px }
    .unit { background: #f1f3f5; border-right: 0 }
    .card { width: 200px } .card big { display: block; font-size: 22px }</style>
    <div class=row><label><b>Town</b><input name=town value=Leeds></label>
    <label><b>Street</b><input name=street value=Broadway></label></div>
    Price<div class=row style="gap: 0"><span class=unit>EUR</span><input name=price value=250></div>
    <div class=row><div class=card>Open<big>27</big></div><div class=card>Overdue<big>34</big></div></div>
    <button onclick=save()>Save</button>"""
    reads = [{"command": "read", "target": name, "into": name.lower()} for name in ("Price", "Open")]
    with open_page(box, body) as app:
        result = app.play(*reads, fill("Street", "Mill Road"), fill("Price", "45"), SAVE)
    assert result.values == {"price": "250", "open": "27"}, result.error
    assert app.saved == [{"town": "Leeds", "street": "Mill Road", "price": "45"}], result.error


def test_a_message_box_after_the_last_step_is_warned_of(qt):
    with qt("field('Name')\ndef answer(): ask('Orders', 'The name is too long.', 'OK')") as app:
        result = app.play(click("Save"))
    assert "The name is too long" in result.warnings[0]


def test_a_date_that_cannot_be_emptied_is_typed_over(qt):
    source = "e = add('Due', W.QDateEdit(displayFormat='d MMM yyyy')); e.setDate(e.date().addDays(13))"
    with qt(source) as app:
        result = app.play(fill("Due", "12 Dec 2026"), SAVE)
    assert app.saved == [{"Due": "12 Dec 2026"}], result.error


def test_grey_values_a_calendar_that_escape_cancels_and_suggestions_that_come_late(box):
    body = """<style>input { font: inherit; color: #999; border: 1px solid #999; padding: 6px; width: 220px }
    p { position: relative } label { display: inline-block; width: 80px }
    span { position: absolute; left: 80px; top: 34px; width: 230px; height: 70px; z-index: 1 }
    span { background: white; border: 1px solid gray; padding: 4px }</style>
    <p><label>Due</label><input name=due onfocus="days.hidden = false" onblur="days.hidden = true"
     onkeydown="if (event.key == 'Escape') { value = ''; days.hidden = true }"><span id=days hidden>Mon Tue Wed</span>
    <p><label>City</label><input name=city oninput="if (value == 'York') setTimeout(() => towns.hidden = false, 900)"
     onkeydown="if (event.key == 'Escape') towns.hidden = true"><span id=towns hidden>York Minster</span>
    <p><label>Contact</label><input name=contact><p><button onclick=save()>Save</button>"""
    steps = fill("Due", "2027-01-15"), fill("City", "York"), {"command": "wait", "seconds": 1}, fill("Contact", "Ann")
    with open_page(box, body) as app:
        result = app.play(*steps, SAVE)
    assert app.saved == [{"due": "2027-01-15", "city": "York", "contact": "Ann"}], result.error
