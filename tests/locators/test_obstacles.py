"""What is in the way before an input, and what the application answers after it."""

import pytest

from tests.support.apps import SAVE, click, fill, open_page

TWO = "field('Customer'); field('Amount'); field('City'); field('Street'); field('Note')\n"
DRAFT = "QTimer.singleShot(100, lambda: ask('Unsaved draft', 'Keep the earlier draft?', 'Keep', 'Cancel'))"


def test_nothing_is_sent_behind_a_dialog_and_its_own_twin_wins(qt):
    with qt(TWO + DRAFT) as app:
        result = app.play(click("Save"), timeout=1)
        assert (result.status, app.reported) == ("drift", [])
        assert all(words in result.error for words in ('"Unsaved draft"', "Keep the earlier draft?", "[Keep]"))
        assert app.play(click("Cancel")).success
    assert app.reported == [["Dialog", "Cancel"]]


def test_nothing_is_clicked_behind_a_backdrop(box):
    body = """<h2>Orders</h2><p>Customer <input name=c><p><button onclick=save()>Save</button>
    <dialog id=d style="width: 280px"><p>Your session ends soon.<p><button>Stay</button></dialog>
    <style>::backdrop { background: #0007 }</style><script>d.showModal()</script>"""
    with open_page(box, body) as app:
        result = app.play(click("Save"), timeout=1)
    assert (result.status, app.reported) == ("drift", []) and "Your session ends soon" in result.error


OTHER = """
other = W.QWidget(windowTitle='Stock'); other.setGeometry(380, 130, 400, 300); rows = W.QFormLayout(other)
rows.addRow('Customer:', W.QLineEdit(textEdited=lambda text: did('Stock', text))); rows.addRow('Count:', W.QLineEdit())
rows.addRow(W.QPushButton('Order', clicked=lambda: did('Order')))
QTimer.singleShot(100, other.show)
"""


def test_a_window_behind_another_is_raised_and_within_tells_twins_apart(qt):
    with qt(TWO + OTHER) as app:
        result = app.play(fill({"label": "Customer", "within": "Orders"}, "Ann"), SAVE, click("Order", within="Stock"))
    assert [each[0] for each in app.reported] == ["Save", "Order"] and app.saved[0]["Customer"] == "Ann", result.error


def test_a_halt_gives_a_target_that_would_work(qt):
    source = """
    for title in ('Billing', 'Delivery'):
        group = W.QGroupBox(title); inputs[title] = W.QLineEdit(); W.QFormLayout(group).addRow('Street:', inputs[title])
        form.addRow(group)
    """
    with qt(source) as app:
        assert '{label: "Street", within: "Billing"}' in app.play(fill("Street", "Dock"), timeout=0).error
        assert '"Street"' in app.play(fill("Stret name", "Dock"), timeout=0).error
        result = app.play(fill("Street", "Dock", within="Delivery"), SAVE)
    assert app.saved == [{"Billing": "", "Delivery": "Dock"}], result.error


@pytest.mark.parametrize("delay", [0, 400])
def test_a_short_toast_of_refusal_is_drift(box, delay):
    body = f"""<div><h3>Edit item</h3><p>Name <input><p>
    <button onclick="this.closest('div').remove(); setTimeout(toast, {delay})">Save</button></div>
    <script>function toast() {{ say('The change was refused'); setTimeout(() => say(''), 1200) }}</script>"""
    with open_page(box, body) as app:
        result = app.play(click("Save", expect={"gone": "Edit item"}))
    assert result.status == "drift" and "The change was refused" in result.error


def test_an_old_message_does_not_outlast_a_freeze_and_a_refusal(qt):
    source = (
        "field('Name'); status.setText('Record saved')\ndef answer(): time.sleep(4); status.setText('Record locked')"
    )
    with qt(source) as app:
        result = app.play(fill("Name", "Ann"), click("Save", expect="Record saved", timeout=7))
    assert result.status == "drift" and "Record locked" in result.error


def test_with_no_sign_of_an_answer_an_old_message_passes_with_a_warning(qt):
    with qt("field('Name'); status.setText('Saved')") as app:
        result = app.play(click("Save", timeout=1), {"command": "expect", "text": "Saved", "timeout": 1})
    assert result.success and "no sign of an answer" in result.warnings[0] and len(app.saved) == 1


def test_a_standing_word_and_a_question_are_no_trouble(qt):
    source = """
    form.addRow('Card:', W.QLabel('Expired')); form.addRow('Sync:', W.QLabel('Failed yesterday')); field('Name')
    def answer(): ask('Confirm', 'This cannot be undone. Go on?', 'Yes', 'No')
    """
    with qt(source) as app:
        result = app.play(click("Save", expect={"change": True}), click("Yes", expect={"gone": "Go on"}))
    assert result.success and app.reported[-1] == ["Dialog", "Yes"], result.error


def test_a_refusal_stops_a_routine_that_expects_nothing(qt):
    with qt("field('Name')\ndef answer(): ask('Orders', 'The order could not be saved.', 'OK')") as app:
        result = app.play(click("Save"), click("OK"))
    assert result.status == "drift" and "could not be saved" in result.error and len(app.reported) == 1


def test_scrolling_passes_a_list_and_a_spin_box_that_would_take_the_wheel(qt):
    source = """
    page, area = W.QWidget(), W.QScrollArea(widgetResizable=True)
    rows, inputs['Count'], names = W.QFormLayout(page), W.QSpinBox(value=5), W.QListWidget()
    names.addItems(f'Name {n}' for n in range(9)); names.setFixedHeight(110)
    for label, each in [('Remark', W.QLineEdit()), ('Count', inputs['Count']), ('Names', names)]:
        rows.addRow(label, each)
    for n in range(12):
        rows.addRow(W.QLabel(f'Line {n}'))
    rows.addRow('Last', inputs.setdefault('Last', W.QLineEdit()))
    area.setWidget(page); area.setFixedHeight(240); form.addRow(area)
    """
    with qt(source) as app:
        result = app.play(fill("Remark", "x"), fill("Last", "here", scroll="down"), SAVE)
    assert app.saved == [{"Count": "5", "Last": "here"}], result.error


def test_a_sentence_in_red_is_a_refusal_unless_it_is_expected(qt):
    source = "field('Name')\ndef answer(): status.setText('<font color=#c00>That name is on file</font>')"
    with qt(f"{source}\ncancel.clicked.connect(status.clear)") as app:
        result = app.play(click("Save"))
        assert result.status == "drift" and "That name is on file" in result.error
        assert app.play(click("Cancel"), click("Save", expect="on file")).success


def test_a_refusal_in_a_box_is_not_passed_over_as_a_button(qt):
    source = "field('Name')\ndef answer(): form.addRow(W.QPushButton('The order could not be saved'))"
    with qt(source) as app:
        result = app.play(click("Save"))
    assert result.status == "drift" and "could not be saved" in result.error
