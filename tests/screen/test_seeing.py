"""Screens that are easily misread, as Chromium draws them, and what a routine makes of each."""

import json
from pathlib import Path

import pytest

import deskhand
from tests.support.stills import find_text, read

CUT = '<div id=row style="width: {}px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis">{}</div>'
MODAL = """<h2>Orders</h2><p>Customer <input></p><p>Six orders are waiting for approval</p>
<button id=behind>Export</button> <button>Cancel</button>
<div style="position: fixed; inset: 0; background: #0008">
<div style="background: #fff; margin: 190px auto; width: 300px; padding: 20px; border-radius: 6px">
<h3>Leave this page?</h3><button>Leave</button> <button id=own>Cancel</button></div></div>"""


def play(still, *steps, **options):
    Path("r.json").write_text(json.dumps({"steps": steps, "timeout": 0}))
    return deskhand.play("r.json", desktop=still, **options)


def test_a_box_after_its_label_is_left_alone_when_it_is_ticked(page):
    still = page("<p>Wrap lines <input type=checkbox checked></p><p>Show tabs <input id=tabs type=checkbox></p>")
    assert play(still, {"command": "click", "target": "Wrap lines", "expect": {"checked": True}}).success
    assert still.clicked == []
    play(still, {"command": "click", "target": "Show tabs", "expect": {"checked": True}})
    assert still.clicked == ["tabs"]


def test_boxes_in_a_row_each_take_the_words_on_their_own_side(page):
    before = "Bold <input type=checkbox checked> &emsp; Italic <input type=checkbox>"
    after = "Size: <input type=radio name=s> Small <input type=radio name=s checked> Large"
    found = [(each.name, each.checked) for each in read(page(f"<p>{before}</p><p>{after}</p>").shown).controls]
    assert found == [("Bold", True), ("Italic", False), ("Small", False), ("Large", True)]


@pytest.mark.parametrize("scale", [1, 1.25, 1.5, 2])
def test_a_field_is_named_from_the_left_from_above_or_by_its_placeholder(page, scale):
    body = """<p>City: <input value=Oslo></p><p>Street<br><input></p><p><input placeholder="Search orders"></p>
    <table><tr><td style="width: 130px">Address for all the invoices:<td><input value=Dock></table>"""
    found = [(each.name, each.value) for each in read(page(body, scale).shown).inputs]
    assert found == [("City", "Oslo"), ("Street", ""), ("Search orders", ""), ("Address for all the invoices", "Dock")]


def test_a_round_icon_is_not_the_word_beside_it(page):
    ring = '<svg width=18 height=18 style="vertical-align: middle"><circle cx=9 cy=9 r=7 fill=none stroke=red /></svg>'
    still = page(f"<p>{ring} Backup finished</p><button id=ok style='padding: 5px 20px'>{ring} OK</button>")
    assert play(still, {"command": "click", "target": "OK"}).success
    assert still.clicked == ["ok"]


def test_half_of_a_wrapped_caption_names_no_button(page):
    still = page("<button id=all style='padding: 6px 14px'>Delete<br>All</button>")
    assert (play(still, {"command": "click", "target": "Delete"}).status, still.clicked) == ("drift", [])
    assert play(still, {"command": "click", "target": "Delete All"}).success and still.clicked == ["all"]


@pytest.mark.parametrize(
    "step",
    [{"command": "click", "target": "Invoice 2041"}, {"command": "read", "label": "Invoice"}],
    ids=["click", "read"],
)
def test_text_that_is_cut_off_cannot_be_told(page, step):
    result = play(still := page(CUT.format(108, "Invoice 204177123")), step)
    assert (result.status, still.clicked) == ("drift", [])
    assert "cannot tell" in result.error and "is cut off" in result.error


@pytest.mark.parametrize(
    ("shown", "wanted", "holds"),
    [
        ("Balance -125", "125", False),
        ("Balance -125", "-125", True),
        ("Total: 12,000", "Total: 12", False),
        ("Total: 12,000", "Total: 12,000", True),
        ("Not saved", "Saved", False),
        ("Order saved", "Saved", True),
    ],
)
def test_a_routine_and_the_final_check_agree_on_signs_numbers_and_denials(page, shown, wanted, holds):
    still = page(shown)
    assert play(still, {"command": "expect", "text": wanted}).success is holds
    assert play(still, {"command": "ping"}, expect_text=wanted).success is holds


def test_two_keys_of_a_calculator_are_not_one_number(page):
    keys = "".join(f"<button style='width: 40px; height: 32px'>{key}</button> " for key in "123+")
    frame = page(keys).shown
    assert find_text(frame, "12") == find_text(frame, "3+") == [] and len(find_text(frame, "2")) == 1


@pytest.mark.parametrize("font", ["13px DejaVu Sans", "13px Liberation Sans", "15px DejaVu Sans Mono"])
@pytest.mark.parametrize("code", ["AI1-0O7", "IO10-l1", "B8S5-O0"])
def test_a_code_of_look_alikes_is_read_exactly_or_not_at_all(page, font, code):
    result = play(page(f"Code <input style='font: {font}' value={code}>"), {"command": "read", "label": "Code"})
    assert result.values == {"Code": code} if result.success else "cannot be read for certain" in result.error


@pytest.mark.parametrize("font", ["12px DejaVu Sans", "13px DejaVu Sans Mono", "15px DejaVu Serif"])
def test_the_arrow_of_a_list_is_no_letter(page, font):
    options = ["green", "Moscow", "Plan V", "Yearly", "New York", "Kyiv"]
    still = page("".join(f"<p>Choice <select style='font: {font}'><option>{each}</select>" for each in options))
    assert [each.value for each in read(still.shown).inputs] == options


@pytest.mark.parametrize("font", ["13px DejaVu Sans", "13px Liberation Sans", "15px DejaVu Serif"])
def test_a_v_at_the_end_of_a_field_is_no_arrow(page, font):
    still = page(f"Town <input style='font: {font}; padding: 4px 6px; text-align: right' value='Tel Aviv'>")
    assert [(each.value, each.crowded) for each in read(still.shown).inputs] == [("Tel Aviv", False)]


@pytest.mark.parametrize("word", ["Ошибка", "Σφάλμα"])
def test_cyrillic_and_greek_are_read(page, word):
    still = page(f"<p>{word}</p><p>Name <input style='font: inherit' value={word}></p>")
    assert play(still, {"command": "expect", "gone": word}).status == "drift"
    assert play(still, {"command": "read", "label": "Name"}).values == {"Name": word}


def test_a_script_that_cannot_be_read_is_refused_before_the_first_action_but_can_be_typed(page):
    still, click = page("<button id=go>Go</button>"), {"command": "click", "target": "Go"}
    with pytest.raises(deskhand.UsageError, match=r"step 2 .* ש ג י א ה"):
        play(still, click, {"command": "expect", "gone": "שגיאה"})
    with pytest.raises(deskhand.UsageError, match=r"--expect-text .* ש"):
        play(still, click, expect_text="שגיאה")
    assert still.clicked == []
    assert play(still, {"command": "type", "text": "שגיאה"}).success and still.typed == "שגיאה"


def test_a_value_in_a_script_that_cannot_be_read_is_not_empty(page):
    result = play(page("Name <input style='font: inherit' value='שגיאה חמורה'>"), {"command": "read", "label": "Name"})
    assert result.status == "drift" and "cannot tell" in result.error


def test_an_empty_field_is_read_as_empty(page):
    body = "<table cellpadding=6><tr><td>Phone<td><input><td>Fax<td><input value=4410></table>"
    assert play(page(body), {"command": "read", "label": "Phone"}).values == {"Phone": ""}


def test_a_long_label_is_found_with_one_bad_letter(page):
    still = page("<button id=copy>Send a copy of evcry invoice to the customer</button>")
    assert play(still, {"command": "click", "target": "Send a copy of every invoice to the customer"}).success
    assert still.clicked == ["copy"]


def test_only_the_box_counts_on_a_dimmed_page(page):
    still = page(MODAL)
    result = play(still, {"command": "click", "target": "Export"})
    assert (result.status, still.clicked) == ("drift", []) and "dialog" in result.error
    assert not play(still, {"command": "expect", "text": "waiting for approval"}).success
    assert not play(still, {"command": "expect", "gone": "waiting for approval"}).success
    assert play(still, {"command": "click", "target": "Cancel"}).success and still.clicked == ["own"]


@pytest.mark.parametrize("lines", ["border=1 style='border-collapse: collapse'", ""], ids=["grid", "no grid"])
def test_a_table_is_read_cell_by_cell(page, lines):
    rows = [["Bolts", "12", "4.20"], ["Hinges", "", "-17.50"], ["Wood screws", "300", "1,204.00"]]
    cells = "".join(f"<tr><td>{a}<td align=right>{b}<td align=right>{c}" for a, b, c in rows)
    [table] = read(page(f"<table {lines} cellpadding=8><tr><th>Item<th>Count<th>Sum{cells}</table>").shown).tables
    assert (table.headings, table.rows) == (["Item", "Count", "Sum"], rows)


def test_the_controls_of_a_screen_at_300_percent_are_found(page):
    still = page(f"<p>Take one of these<p>{'<input type=radio> ' * 3}<p>Name <input size=6><p>pvc<p>seq", scale=3)
    seen = read(still.shown)
    assert [each.kind for each in seen.controls] == ["radio", "radio", "radio", "field"]
    assert [each.text.lower() for each in seen.texts][-2:] == ["pvc", "seq"]  # their stems are no carets


def test_a_caption_is_never_read_as_the_value_of_the_one_before_it(page):
    still = page("""<style>th { background: #eef0f6; text-align: left } th, td { padding: 10px; width: 90px }</style>
    <table style="border-collapse: collapse"><tr><th>Fax<td><th>Region<td>North</table>
    <p>Carrier <span style="margin: 0 20px 0 180px">Depot</span> Leeds
    <p>Payment &ensp; <input type=radio> Cash <input type=radio checked> Card<p>Count: 3 Total: 42.50 Mean: 14.17""")
    names = "Fax", "Region", "Carrier", "Payment", "Count", "Total"
    found = [play(still, {"command": "read", "label": name}).values for name in names]
    assert list(filter(None, found)) == [{"Region": "North"}, {"Count": "3"}, {"Total": "42.50"}]


def test_a_tab_that_is_taken_for_text_is_found_and_a_button_is_no_tab(page):
    still = page("<p>Summary &emsp;&emsp; <span id=history>History</span><p><br><button>Delete</button>")
    for name in ("History", "Delete"):
        play(still, {"command": "click", "target": {"text": name, "kind": "tab"}})
    assert still.clicked == ["history"]


def test_a_ticked_box_whose_caption_is_blue_is_found(page):
    body = "<input type=radio> Cash &emsp; <input type=radio checked> <span style='color: #409eff'>Card</span>"
    assert play(still := page(body), {"command": "check", "target": "Card"}).success and still.clicked == []


def test_a_pale_button_that_does_nothing_is_drift(page):
    style = "font: inherit; padding: 8px 16px; border: 0; border-radius: 4px; color: white; background: #a0cfff"
    result = play(page(f"<button style='{style}'>Save</button>"), {"command": "click", "target": "Save"})
    assert result.status == "drift" and "greyed out" in result.error


def test_a_spin_box_is_clicked_on_its_number_and_not_on_its_minus(page):
    still = page("""<style>div { display: inline-flex; border: 1px solid #ddd; border-radius: 4px; line-height: 30px }
    span { width: 32px; text-align: center; background: #f5f7fa }</style>
    Limit <div><span>−</span><span id=number style="width: 84px; background: white">25</span><span>+</span></div>""")
    play(still, {"command": "click", "target": {"label": "Limit"}})
    assert still.clicked == ["number"]
