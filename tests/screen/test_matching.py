"""The one text matcher, on texts that are given and not read."""

import contextlib
from types import SimpleNamespace

import pytest

from deskhand.core.geometry import Rect
from deskhand.locators.expectations import words_at
from deskhand.locators.targets import Expect
from deskhand.screen import matching
from deskhand.screen.queries import Doubt
from deskhand.vision.ocr import Text

PLACE = Rect(10, 10, 90, 12)


def screen(*lines):
    return [Text(line, Rect(10, 16 * row, 8 * len(line), 12), 1) for row, line in enumerate(lines)]


@pytest.mark.parametrize(
    ("seen", "wanted", "same"),
    [
        ("Save", "save", True),
        ("Name:", "Name", True),
        ("SaveAs...", "Save As", True),
        ("lnvoice", "Invoice", True),
        ("Invoice 1041 - Acme", "Invoice 1041", True),
        ("Invoice 104 Acme", "Invoice 104 *", True),
        ("0'Neil", "O'Neil", True),
        ("Share", "Save", False),
        ("Save As", "Save", False),
        ("Don't Save", "Save", False),
        ("Invoice 1047", "Invoice 1041", False),
        ("Invoice 10410", "Invoice 1041", False),
        ("Invoice 1041-2", "Invoice 1041", False),
        ("Invoice 1041 Acme", "Invoice 104 *", False),
        ("Row 1 2", "Row 12", False),
        ("15", "1.5", False),
        ("fail", "fall", False),
        ("+ Add", "Add", True),
        ("Next >", "Next", True),
        (".5", "5", False),
        ("-125", "125", False),
        ("OK", "ОК", True),
        ("Ошибка", "ошибка", True),
        ("anything", matching.literal("a*"), False),
        ("a*", matching.literal("a*"), True),
    ],
)
def test_what_names_a_target(seen, wanted, same):
    assert bool(matching.named(screen(seen), wanted).sure) is same


@pytest.mark.parametrize(
    ("lines", "wanted", "holds"),
    [
        (["3 files saved."], "Saved", True),
        (["Your order has", "been placed"], "order has been placed", True),
        (["Order #1,204 placed"], "Order # placed", True),
        (["Unsaved changes"], "saved", False),
        (["Not saved"], "Saved", False),
        (["It could not be saved"], "saved", False),
        (["Total 120.50"], "Total 120", False),
        (["-125"], "125", False),
        (["Balance: −125"], "125", False),
        (["Balance: - 125"], "125", False),
        (["-$125"], "$125", False),
        (["125-"], "125", False),
        (["-125"], "-125", True),
        (["INV-125"], "125", True),
        (["Total: 12,000"], "Total: 12", False),
        (["Total: 12 000"], "Total: 12", False),
        (["Total: 12."], "Total: 12", True),
        (["The order was not", "saved"], "saved", False),
        (["No changes were saved"], "saved", False),
        (["Not successfully saved"], "saved", False),
        (["Not saved"], "Not saved", True),
    ],
)
def test_what_shows_an_expected_text(lines, wanted, holds):
    assert bool(matching.phrases(screen(*lines), wanted).sure) is holds


def test_many_wildcards_cannot_make_a_search_hang():
    assert not matching.closeness("a" * 400, "a*" * 12 + "b")


@pytest.mark.parametrize(
    ("seen", "wanted", "answer"),
    [
        ("Invoice 2041...", "Invoice 2041", None),
        ("Invoice 20...", "Invoice 2041", None),
        ("Total 12,...", "Total 12", None),
        ("Invoice 2041 Acm...", "Invoice 2041", True),
        ("Invoice 2041...", "Invoice 2041*", True),
        ("Invoice 2041...", "Invoice 2041…", True),
        ("Invoice 31...", "Invoice 2041", False),
    ],
)
@pytest.mark.parametrize("search", [matching.named, matching.phrases])
def test_text_that_is_cut_off_where_it_matters_cannot_be_told(search, seen, wanted, answer):
    found = search([Text(seen, PLACE, cut_off=True)], wanted)
    assert (True if found.sure else None if found.doubtful else False) is answer


def test_an_unsure_digit_cannot_be_told_but_an_unsure_letter_is_forgiven():
    digit = matching.named([Text("Order 1041", PLACE, unsure=True, others=("Order 1047",))], "Order 1041")
    assert not digit.sure and "cannot be read for certain" in digit.doubt
    assert matching.named([Text("Pnnt", PLACE, unsure=True, others=("Print",))], "Print").sure


LONG = "Send a copy of every invoice to the customer"


@pytest.mark.parametrize(
    ("lines", "wanted", "found"),
    [
        ([LONG.replace("every", "evcry")], LONG, True),
        ([LONG.replace("every", "evcry"), LONG.replace("customer", "customs")], LONG, False),
        ([LONG.replace("every", "evcry").replace("copy", "capy")], LONG, False),
        (["Send a copy of invoice 1047 to the customer"], "Send a copy of invoice 1041 to the customer", False),
        (["Delete the whole record of Mara Lindt"], "Delete the whole record of Mara Lind", False),
        (["Shave"], "Share", False),
    ],
)
def test_one_bad_letter_is_forgiven_only_in_a_long_label_with_no_rival(lines, wanted, found):
    assert bool(matching.named(screen(*lines), wanted).sure) is found


@pytest.mark.parametrize(
    ("shown", "typed"), [("12.50", "-12.50"), ("125.0", "12.50"), ("45.00", "-45.00"), ("1.25", "125")]
)
def test_a_typed_amount_keeps_its_sign_and_its_size(shown, typed):
    assert not matching.is_same(shown, typed)
    assert matching.is_same(typed, typed)


@pytest.mark.parametrize(
    ("other", "is_new", "holds"), [("scanl.txt", True, True), ("scanl.txt", False, False), ("scan7.txt", True, False)]
)
def test_a_new_answer_is_not_doubted_for_a_look_alike(other, is_new, holds):
    text = Text(other, Rect(0, 0, 60, 12), unsure=True, others=("scan1.txt",))
    with contextlib.nullcontext() if holds else pytest.raises(Doubt):
        assert words_at(Expect(text=("scan1.txt",)), SimpleNamespace(texts=[text]), [text.rect] * is_new)


def test_a_long_label_that_differs_only_at_its_end_is_decided():
    label = "Specify the delay before an item gets selected when the mouse pointer is paused over it"
    assert [matching.closeness(seen, label) for seen in (label, f"{label}:", f"{label} again")] == [2, 1, 0]
