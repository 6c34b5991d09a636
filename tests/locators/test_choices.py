"""`select`, `check`, `uncheck` and `menu`, in real toolkits."""

import pytest

from tests.support.apps import SAVE, click, open_app, open_page

TOWNS = ["Athens", "New York City", "New York", *(f"Town {number}" for number in range(4, 81))]


def select(target, option):
    return {"command": "select", "target": target, "option": option}


STEPS = [
    select("From", "Town 60"),
    select("To", "New York"),
    {"command": "check", "target": "Urgent"},
    {"command": "check", "target": "Insured"},
    {"command": "uncheck", "target": "Fragile"},
    SAVE,
]
RESULT = {"From": "Town 60", "To": "New York", "Urgent": True, "Insured": True, "Fragile": False}


@pytest.mark.parametrize("toolkit", ["qt", "gtk", "tk"])
def test_lists_and_boxes(box, toolkit):
    source = (
        f"choice('From', {TOWNS}); choice('To', {TOWNS[:5]}); box('Urgent'); box('Insured', True); box('Fragile', True)"
    )
    with open_app(box, toolkit, source) as app:
        result = app.play(*STEPS)
    assert app.saved == [RESULT], result.error


def test_a_dialog_that_closes_the_list_gets_no_key(qt):
    source = """
    from PyQt5.QtCore import QTimer
    choice('Mode', ['Wal', 'Memory'])
    def ask():
        inputs['Mode'].hidePopup()
        did('answered', W.QMessageBox.question(None, 'Update', 'An update is ready. Restart now?') > 0)
    inputs['Mode'].view().installEventFilter(watch := type('Watch', (W.QWidget,), {
        'eventFilter': lambda self, _, event: bool(event.type() == event.Wheel and QTimer.singleShot(0, ask))})())
    inputs['Mode'].view().viewport().installEventFilter(watch)
    """
    with qt(source) as app:
        result = app.play(select("Mode", "Delete"))
        assert "An update is ready" in result.error and app.events == [["ready"]]


@pytest.mark.parametrize("font", ["Liberation Sans", "DejaVu Sans"])
def test_a_choice_is_read_though_the_focus_ring_or_the_arrow_touches_it(box, font):
    body = f"<p>Colour <select name=colour style='font: 13px {font}'><option>red<option>green</select>"
    with open_page(box, f"{body}<p><button onclick=save()>Save</button>") as app:
        result = app.play(select("Colour", "green"), SAVE)
    assert app.saved == [{"colour": "green"}], result.error


def test_lists_and_boxes_on_a_web_page(box):
    options = "".join(f"<option>{town}" for town in TOWNS)
    boxes = "".join(
        f"<p><input type=checkbox name={name} {'checked' * (name != 'Urgent')}> {name}" for name in list(RESULT)[2:]
    )
    body = f"<p>From <select name=From>{options}</select><p>To <select name=To>{options}</select>{boxes}"
    with open_page(box, f"{body}<p><button onclick=save()>Save</button>") as app:
        result = app.play(*STEPS)
    assert app.saved == [RESULT], result.error


def test_an_option_that_is_not_there_leaves_the_list_as_it_was(qt):
    with qt(f"choice('To', {TOWNS[:5]})") as app:
        result = app.play(select("To", "New"))
        assert result.status == "drift" and '"New York"' in result.error
        assert app.play(SAVE).success
    assert app.saved == [{"To": "Athens"}]


def test_a_list_that_is_always_open(qt):
    source = f"""
    w = W.QListWidget(); w.addItems({TOWNS}); form.addRow('Town:', w); w.itemClicked.connect(lambda i: did(i.text()))
    """
    with qt(source) as app:
        result = app.play(select("Town", "Town 30"))
    assert result.success and app.reported == [["Town 30"]], result.error


def test_a_box_under_the_pointer_is_found_and_its_tick_is_seen(box):
    fragile = {"text": "Fragile", "kind": "checkbox"}
    steps = [click(fragile, expect={"checked": ticked}) for ticked in (True, False, True, True)]
    with open_app(box, "tk", "box('Fragile')") as app:
        result = app.play(*steps, SAVE)
    assert app.saved == [{"Fragile": True}], result.error


def test_a_box_that_does_not_take_the_tick_is_drift(qt):
    with qt("b = box('Urgent'); b.clicked.connect(lambda: b.setChecked(False))") as app:
        result = app.play({"command": "check", "target": "Urgent"}, SAVE, timeout=2)
    assert (result.status, app.saved) == ("drift", [])


MENUS = {
    "qt": """
    file = window.menuBar().addMenu('File'); window.menuBar().addMenu('Help')
    file.addAction('Save', lambda: did('Menu save')); file.addAction('Print').setEnabled(False)
    export = file.addMenu('Export')
    for name in ('PDF/A', 'PDF...'): export.addAction(name, lambda name=name: did(name))
    field('Name'); status.setContextMenuPolicy(Qt.ActionsContextMenu)
    status.addActions([W.QAction(name, window, triggered=lambda _, name=name: did(name)) for name in ('Copy', 'Clear')])
    """,
    "gtk": """
    def item(menu, name, sub=None):
        each = Gtk.MenuItem(label=name, submenu=sub); menu.append(each)
        if not sub: each.connect('activate', lambda _: did(name))
        return sub or each
    bar = Gtk.MenuBar(); column.add(bar); file = item(bar, 'File', Gtk.Menu()); item(bar, 'Help')
    item(file, 'Save'); item(file, 'Print').set_sensitive(False); export = item(file, 'Export', Gtk.Menu())
    item(export, 'PDF/A'); item(export, 'PDF...'); field('Name')
    """,
    "tk": """
    bar, file, export = (tk.Menu(window, tearoff=0) for _ in range(3)); window.config(menu=bar)
    bar.add_cascade(label='File', menu=file); bar.add_command(label='Help')
    file.add_command(label='Save'); file.add_command(label='Print', state='disabled')
    file.add_cascade(label='Export', menu=export)
    for name in ('PDF/A', 'PDF...'): export.add_command(label=name, command=lambda name=name: did(name))
    field('Name')
    """,
}


@pytest.mark.parametrize("toolkit", MENUS)
def test_menus_and_submenus(box, toolkit):
    with open_app(box, toolkit, MENUS[toolkit]) as app:
        result = app.play({"command": "menu", "path": "File > Export > PDF"})
        assert result.success and app.reported == [["PDF..."]], result.error
        for item, said in (("Print", "greyed out"), ("Import", '"Export"')):
            result = app.play({"command": "menu", "path": ["File", item]}, timeout=1)
            assert result.status == "drift" and said in result.error
        assert app.play(SAVE).success  # the menus were closed again


def test_a_context_menu_and_an_item_with_a_twin_outside_the_menu(qt):
    with qt(MENUS["qt"]) as app:
        result = app.play(
            {"command": "menu", "target": "Ready", "path": "Clear"}, {"command": "menu", "path": "File > Save"}
        )
    assert app.reported == [["Clear"], ["Menu save"]], result.error


def test_a_pale_tab_is_clicked(box):
    source = """
    book = Gtk.Notebook(); column.add(book); book.connect('switch-page', lambda *a: did('Page', a[2]))
    for name in ('General', 'Advanced'):
        book.append_page(Gtk.Label(label='Some options', margin=20), Gtk.Label(label=name))
    """
    with open_app(box, "gtk", source) as app:
        result = app.play(click("Advanced"))
    assert app.reported[-1] == ["Page", 1], result.error


def test_a_list_that_looks_like_a_button_is_named_by_its_value(box):
    source = """
    hour = tk.StringVar(value='Noon'); hour.trace_add('write', lambda *_: did(hour.get()))
    menu = tk.OptionMenu(window, hour, 'Morning', 'Noon', 'Evening'); menu.config(indicatoron=False); menu.grid()
    """
    with open_app(box, "tk", source) as app:
        result = app.play(select({"text": "Noon"}, "Evening"))
    assert result.success and app.reported == [["Evening"]], result.error
