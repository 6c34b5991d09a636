"""What the model asks for is what the application gets, and the model sees what came of it."""

import pytest

from tests.support.chat_server import images_of, text_of
from tests.support.form import open_form
from tests.support.scripted import DONE, drive, history, typed


async def test_a_click_on_a_scaled_image_lands_on_the_screen():
    with open_form((1920, 1080)) as form:
        _, requests = await drive(form, [{"type": "click", "x": 733, "y": 153}, DONE])
        [[_, x, y]] = form.events("ButtonPress")
    assert images_of(requests[0])[0].size == (1280, 720)
    assert abs(x - 1100) <= 1 and abs(y - 230) <= 1


async def test_one_click_ticks_the_box_once(form):
    result, _ = await drive(form, [form.click("Agree"), DONE])
    assert (result.success, result.steps, result.answer, result.verified) == (True, 1, "finished", None)
    assert form.state.agreed
    assert len(form.events("ButtonPress")) == len(form.events("ButtonRelease")) == 1


@pytest.mark.parametrize(("x", "coordinates"), [(1500, "grid"), (-5, "pixels")])
async def test_a_point_out_of_range_is_not_sent_and_the_model_is_told(form, x, coordinates):
    result, requests = await drive(form, [{"type": "click", "x": x, "y": 100}, DONE], coordinates=coordinates)
    assert form.state.events == []
    assert result.steps == 0
    assert str(x) in text_of(requests[1])


async def test_the_next_frame_shows_a_button_that_repaints_late(form):
    _, requests = await drive(form, [form.click("Slow"), DONE])
    button = form.rect("Slow")
    assert images_of(requests[1])[0].pixels[button.y + 8, button.x + 8].tolist() == [0, 160, 0]


async def test_a_batch_runs_in_order_and_one_image_goes_back(form):
    result, requests = await drive(form, [[form.click("Name"), typed("Ada"), form.click("Save")], DONE])
    assert (form.state.name, form.state.clicked, result.steps) == ("Ada", ["Save"], 3)
    assert len(requests) == 2
    assert len(images_of(requests[1])) == 1


async def test_zoom_sends_a_close_up_and_no_input(form):
    _, requests = await drive(form, [{"type": "zoom", "region": [0, 0, 300, 100]}, DONE])
    assert [round(image.size.width / image.size.height, 1) for image in images_of(requests[1])].count(3.0) == 1
    assert form.state.events == []


async def test_bad_replies_run_nothing_and_the_model_is_asked_again(form):
    replies = ["import pyautogui\npyautogui.click(100, 238)", {"type": "click", "x": 100}, "", form.click("Save"), DONE]
    result, _ = await drive(form, replies)
    assert (result.success, result.usage.model_calls, form.state.clicked) == (True, 5, ["Save"])


async def test_a_long_run_has_no_recursion_limit(form, monkeypatch):
    monkeypatch.setattr("langgraph._internal._config.DEFAULT_RECURSION_LIMIT", 10)  # each step takes four nodes
    keys = [{"type": "press", "key": key} for key in "abcdef"]
    result, _ = await drive(form, [form.click("Name"), *keys, DONE])
    assert (result.status, result.steps, form.state.name) == ("succeeded", 7, "abcdef")


async def test_a_repeated_click_that_does_nothing_is_called_out_then_stuck(form):
    result, requests = await drive(form, [form.click("blank")])
    assert (result.status, result.success) == ("stuck", False)
    assert len(form.events("ButtonPress")) == 5
    assert "nothing changed" in text_of(requests[2])


@pytest.mark.parametrize("distraction", ["clock", "spinner", "video"])
async def test_what_moves_by_itself_does_not_pass_for_progress(form, distraction):
    form.order(distraction)
    result, _ = await drive(form, [form.click("blank")], step_limit=20)
    assert result.status == "stuck"


async def test_a_repeated_click_that_works_is_not_a_loop(form):
    form.order("spinner")
    result, _ = await drive(form, [*[form.click("Count")] * 7, DONE])
    assert (result.status, form.state.status) == ("succeeded", "Count is 7")
    assert history(result)[0].changed


async def test_a_caret_that_moves_is_a_change(form):
    replies = [[form.click("Name"), typed("W" * 12)], *[{"type": "press", "key": "Left"}] * 7, typed("x"), DONE]
    result, _ = await drive(form, replies)
    assert (result.status, form.state.name) == ("succeeded", "WWWWWxWWWWWWW")


async def test_a_late_answer_is_shown_to_the_model_before_its_second_click(form):
    form.order("late", "Save", 1500)
    result, requests = await drive(form, [form.click("Save"), form.click("Save"), DONE])
    assert (result.success, form.state.clicked) == (True, ["Save"])
    assert "changed since you saw it" in text_of(requests[2])
