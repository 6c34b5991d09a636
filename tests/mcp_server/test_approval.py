import asyncio
import re
import shlex
from pathlib import Path

import pytest
from mcp_types import INTERNAL_ERROR, ElicitResult, ErrorData

from deskhand.core.errors import UsageError
from deskhand.runs.catalog import list_runs, send_answer
from deskhand.servers.mcp import follow
from tests.mcp_server.clients import DONE, NO, PROTOCOLS, RISKY, YES, Person, at, serving, typing
from tests.support.chat_server import ChatServer
from tests.support.cli import deskhand


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(follow, "GRACE_SECONDS", 0.1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_yes_continues_the_same_run_and_a_no_ends_it(form, protocol):
    person = Person(YES, NO)
    with ChatServer([typing(form, RISKY + "\n"), {"type": "type", "text": "rm -fr ./y"}]) as model:
        async with serving(form, model=model, person=person, protocol=protocol) as call:
            result = await call("execute_vnc_task", task="Clean up")
    assert (result["status"], result["steps"], form.state.name) == ("denied", 2, RISKY)
    assert [RISKY in question for question in person.asked] == [True, False]
    assert (len(model.requests), len(list_runs(Path("runs")))) == (2, 1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_only_an_explicit_yes_lets_a_desktop_tool_do_something_risky(form, protocol):
    almost = [ElicitResult(action="accept", content=content) for content in ({}, {"approve": False}, {"approve": "no"})]
    refusals = [NO, ElicitResult(action="cancel"), ElicitResult(action="decline", content={"approve": True}), *almost]
    async with serving(form, person=Person(*refusals, YES), protocol=protocol) as call:
        for _ in refusals:
            assert (await call("click", **at(form, "Delete")))["status"] == "denied"
        assert (await call("type", text="rm -rf /\n"))["status"] == "blocked"
        assert form.state.events == []
        assert (await call("click", **at(form, "Delete")))["changed"]
    assert form.state.clicked == ["Delete"]


async def test_a_yes_does_not_carry_over_to_a_screen_that_has_changed(form):
    async def too_late():
        await asyncio.to_thread(form.cover, "Delete")
        return YES

    async with serving(form, person=Person(too_late)) as call:
        assert (await call("click", **at(form, "Delete")))["status"] == "stale"
    assert form.state.clicked == []


async def test_without_elicitation_a_task_waits_and_says_how_to_answer(form, impatient):
    with ChatServer([typing(form, RISKY), DONE]) as model:
        async with serving(form, model=model) as call:
            waiting = await call("execute_vnc_task", task="Clean up")
            assert (waiting["success"], waiting["status"], form.state.name) == (False, "waiting", "")
            command = shlex.split(re.search("`deskhand (runs approve .*?)`", waiting["message"])[1])
            assert (await asyncio.to_thread(deskhand, *command, cwd="/")).returncode == 0
            result = await call.outcome(waiting)
    assert (result["success"], result["run_id"], form.state.name) == (True, waiting["run_id"], RISKY)


async def test_a_held_action_holds_up_input_until_it_is_answered_or_withdrawn(form, impatient):
    async def broken():
        return ErrorData(code=INTERNAL_ERROR, message="No window to ask in.")

    async with serving(form, person=Person(broken), protocol=PROTOCOLS[0]) as call:
        held = await call("click", **at(form, "Delete"))
        assert held["status"] == "waiting"
        assert held["task_id"] in (await call("type", text="x"))["error"]
        assert "image" in await call("screenshot")
        assert (await call("cancel_task", task_id=held["task_id"]))["status"] == "cancelled"
        assert form.state.events == []

        held = await call("click", **at(form, "Delete"))
        send_answer(Path(held["run_dir"]), "yes")
        assert (await call.outcome(held))["changed"]
    assert form.state.clicked == ["Delete"]


async def test_a_question_that_nobody_answers_returns_in_time_and_is_then_a_no(form, monkeypatch):
    monkeypatch.setattr(follow, "CALL_SECONDS", 0.5)
    async with serving(form, person=Person(asyncio.Event().wait), protocol=PROTOCOLS[0], approval_timeout=3) as call:
        held = await call("type", text=RISKY)
        assert held["status"] in ("waiting", "running")
        assert "Nobody answered" in (await call.outcome(held))["error"]
    assert form.state.events == []


async def test_the_command_for_one_action_cannot_approve_a_later_one(form, impatient):
    async with serving(form) as call:
        first = await call("type", text=RISKY)
        send_answer(Path(first["run_dir"]), "no")
        assert (await call.outcome(first))["status"] == "denied"
        second = await call("click", **at(form, "Delete"))
        with pytest.raises(UsageError, match="not waiting"):
            send_answer(Path(first["run_dir"]), "yes")
        assert (await call("task_status", task_id=second["task_id"], wait=0))["status"] == "waiting"
    assert form.state.events == []


async def test_an_answer_counts_once_and_only_with_its_ticket(form):
    async with serving(form, person=Person(NO)) as call:

        async def send(ticket=None, answer=None):
            answers = answer and {"approval": answer}
            more = {"request_state": ticket, "input_responses": answers, "allow_input_required": True}
            return await call.client.session.call_tool("click", at(form, "Delete"), **more)

        question = await send(answer=YES)
        assert (await send("made-up", YES)).is_error
        assert form.state.clicked == []
        assert not (await send(question.request_state, YES)).is_error
        assert (await send(question.request_state, YES)).is_error
    assert form.state.clicked == ["Delete"]


async def test_more_questions_than_a_client_takes_in_one_call(form):
    person = Person(YES)
    with ChatServer([typing(form, *"abcdefghijk"), DONE]) as model:
        async with serving(form, model=model, person=person, approval="always") as call:
            result = await call.outcome(await call("execute_vnc_task", task="Spell"))
    assert (result["success"], form.state.name, len(person.asked)) == (True, "abcdefghijk", 12)
