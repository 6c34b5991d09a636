"""What a person says to a run counts until its end, and after it is resumed."""

import asyncio

import deskhand
from deskhand.control.deadline import Deadline
from deskhand.control.pause import Pause
from tests.support.chat_server import ChatServer, text_of
from tests.support.scripted import DONE, model_options


async def test_a_correction_during_the_check_puts_the_model_back_to_work_and_outlasts_a_resume(form):
    async def check():
        if not run.timeline.corrections:
            run.tell("Count as well")
        return True

    replies = [DONE, form.click("Count"), {"type": "fail", "reason": "No more"}, DONE]
    with ChatServer(replies) as server:
        run = await deskhand.start("Look", **form.options, **model_options(server), check=check)
        first = await run.result()
        second = await deskhand.aresume(first.run_dir, password=form.password, check=check)
    assert (first.status, first.verified, second.status, form.state.clicked) == ("failed", None, "succeeded", ["Count"])
    assert ["Count as well" in text_of(body) for body in server.requests] == [False, True, True, True]


async def test_a_correction_during_a_named_action_stops_the_rest_of_its_batch(form):
    def correct(event):
        if event.event == "reached" and not run.timeline.corrections:
            asyncio.get_running_loop().call_soon(run.tell, "Do not save")

    batch = [{"type": "click", "target": "Count"}, {"type": "click", "target": "Save"}]
    with ChatServer([{"actions": batch}, DONE]) as server:
        run = await deskhand.start("Count and save", **form.options, **model_options(server), on_event=correct)
        result = await run.result()
    assert (result.status, form.state.clicked) == ("succeeded", ["Count"])
    assert "Do not save" in text_of(server.requests[1])


async def test_the_clock_stops_at_a_pause_whatever_the_run_is_waiting_for():
    deadline = Deadline(0.05)
    pause = Pause(deadline)
    async with deadline.running():
        pause.set(True)
        with deadline.paused():  # a question, which is answered during the pause
            left = deadline.seconds_left
        await asyncio.sleep(0.1)
        assert deadline.seconds_left == left
        pause.set(False)
        assert deadline.seconds_left < left
