"""An action is never sent to a screen that has moved on, and is not held back by one that only fidgets."""

import time
from functools import partial

import pytest

from tests.support.chat_server import text_of
from tests.support.scripted import DONE, after, drive, outcomes, typed


def meanwhile(form, *order):
    def change():
        form.order(*order)
        time.sleep(1)  # a model's thinking: what moves by itself goes on moving, so no one change is the sign

    return change


async def test_a_button_that_was_replaced_is_not_clicked(form):
    replace = partial(form.change, "Save", "configure", "Save", {"text": "Wipe"})
    result, requests = await drive(form, [after(replace, [form.click("Save"), typed("x")]), DONE])
    assert (outcomes(result), form.state.events) == (["stale", "dropped"], [])
    assert "Look again" in text_of(requests[1])


async def test_a_later_action_of_a_batch_is_checked_too(form):
    move = partial(form.change, "Slow", "move", "Slow", 900, 600)
    result, _ = await drive(form, [after(move, [form.click("Agree"), form.click("Slow")]), DONE])
    assert (outcomes(result), len(form.events("ButtonPress"))) == (["done", "stale"], 1)


@pytest.mark.parametrize("behind", ["state", "video"])
async def test_nothing_is_typed_into_a_dialog_that_came_up(form, behind):
    form.order(behind)
    result, _ = await drive(form, [form.click("Name"), after(meanwhile(form, "dialog"), typed("yes\n")), DONE])
    assert (outcomes(result), form.events("KeyPress")) == (["done", "stale"], [])


async def test_a_wait_does_not_hide_a_dialog(form):
    def open_dialog(event):
        if event.event == "intended":
            form.order("dialog")

    result, _ = await drive(form, [[{"type": "wait", "seconds": 2}, typed("yes")], DONE], on_event=open_dialog)
    assert (outcomes(result), form.events("KeyPress")) == (["done", "stale"], [])


async def test_a_yes_does_not_cover_a_screen_that_changed_while_the_person_thought(form):
    move = partial(form.change, "Save", "move", "Save", 900, 600)
    result, _ = await drive(form, [form.click("Save"), DONE], approval="always", approver=lambda _: move() or True)
    assert (outcomes(result), form.state.events) == (["stale"], [])


@pytest.mark.parametrize("order", [("clock",), ("configure", "Save", {"bg": "#2050c0", "fg": "white"})])
async def test_a_clock_elsewhere_a_hover_and_a_caret_do_not_trip_it(form, order):
    replies = [form.click("Name"), after(meanwhile(form, *order), [typed("Ada"), form.click("Save")]), DONE]
    result, _ = await drive(form, replies)
    assert (outcomes(result), form.state.name, form.state.clicked) == (["done"] * 3, "Ada", ["Save"])


async def test_a_batchs_own_changes_do_not_trip_it(form):
    result, _ = await drive(form, [[form.click("Slow"), form.click("Slow"), form.click("Name"), typed("a")], DONE])
    assert outcomes(result) == ["done"] * 4
