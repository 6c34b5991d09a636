"""No limit, denial or error reads as success, and every ending leaves a whole record."""

import json
import socket
from pathlib import Path

import pytest

from deskhand import arun
from tests.support.chat_server import ChatServer, Http
from tests.support.cli import deskhand, deskhand_json
from tests.support.scripted import DONE, drive, model_flags, model_options, typed

FILES = {"journal.jsonl", "metadata.json", "action_history.txt", "EXECUTION_REPORT.md", "report.html"}


def assert_ended(result, status, cause):
    assert (result["status"], result["success"]) == (status, False)
    assert cause in result["error"]
    folder = Path(result["run_dir"])
    assert FILES | {"step_000_initial.png"} <= {path.name for path in folder.iterdir()}
    assert json.loads((folder / "metadata.json").read_text())["status"] == status


def test_the_step_limit_exits_with_1(form):
    with ChatServer([form.click("Count")]) as server:
        code, result = deskhand_json("run", "Count", *form.flags, *model_flags(server), "--auto", "--max-steps", 1)
    assert (code, result["steps"], form.state.clicked) == (1, 1, ["Count"])
    assert_ended(result, "step_limit", "1 step")


async def test_done_is_not_a_step(form):
    result, _ = await drive(form, [form.click("Save"), DONE], step_limit=1)
    assert result.success


async def test_the_timeout_interrupts_a_model_call(form):
    with ChatServer([lambda _: server.closing.wait() and DONE]) as server:
        result = await arun("Wait", **form.options, **model_options(server), timeout=1)
    assert_ended(result.to_dict(), "timeout", "1 s")


@pytest.mark.parametrize(
    ("reply", "status", "cause"),
    [
        (Http(401, {"error": {"message": "no"}}), "error", "key"),
        ({"type": "click"}, "error", "replies in a row"),
        ({"type": "fail", "reason": "There is no such button"}, "failed", "no such button"),
    ],
)
async def test_a_model_that_cannot_go_on_is_not_a_success(form, reply, status, cause):
    result, requests = await drive(form, [reply])
    assert_ended(result.to_dict(), status, cause)
    assert len(requests) <= 4


async def test_an_answer_in_prose_is_in_the_result_and_a_success_only_if_it_is_called_done(form):
    said = "The status is Ready."
    for replies, status, calls in (([said], "failed", 2), ([said, {"type": "done"}], "succeeded", 2)):
        result, requests = await drive(form, replies, "What is the status?")
        assert (result.status, result.answer, len(requests)) == (status, said, calls)
    result, _ = await drive(form, [f"{said} The task is done."], "What is the status?")
    assert result.success and said in result.answer


async def test_a_desktop_that_dies_ends_the_run(form):
    result, _ = await drive(form, [lambda _: form.sandbox.stop() or typed("x"), DONE])
    assert_ended(result.to_dict(), "error", "127.0.0.1")


def test_supervision_takes_yes_skip_and_no(form):
    with ChatServer([form.click("Count"), form.click("Agree"), form.click("Save"), DONE]) as server:
        code, result = deskhand_json("run", "Go", *form.flags, *model_flags(server), stdin="what?\ny\nskip\nn\n")
    assert (code, form.state.clicked, form.state.agreed) == (1, ["Count"], False)
    assert_ended(result, "denied", "said no")


def test_with_nobody_to_ask_the_answer_is_no(form):
    with ChatServer([form.click("Save"), DONE]) as server:
        _, result = deskhand_json("run", "Go", *form.flags, *model_flags(server))
    assert_ended(result, "denied", "nobody to ask")
    assert form.state.events == []


def test_a_dry_run_shows_the_proposal_and_sends_nothing(form):
    with ChatServer([form.click("Save")]) as server:
        done = deskhand("run", "--goal", "Save", *form.flags, *model_flags(server), "--dry-run")
    assert (done.returncode, form.state.events) == (0, [])
    assert f"click at {form.centre('Save')}" in done.stdout


@pytest.mark.parametrize(("text", "verified"), [("Saved", True), ("Deleted", False)])
async def test_expected_text_is_read_from_the_screen(form, text, verified):
    result, _ = await drive(form, [form.click("Save"), DONE], expect_text=text)
    assert (result.verified, result.success) == (verified, verified)


async def test_a_failed_check_overrules_the_screen_and_the_model(form):
    result, _ = await drive(form, [form.click("Save"), DONE], expect_text="Saved", check="test -f saved.txt")
    assert_ended(result.to_dict(), "failed", "test -f saved.txt")
    assert result.verified is False


async def test_a_check_gets_the_answer_as_data(form):
    answer = "$(touch hacked)"
    result, _ = await drive(form, [{"type": "done", "answer": answer}], check='printf %s "$DESKHAND_ANSWER" > got')
    assert result.verified
    assert (Path("got").read_text(), Path("hacked").exists()) == (answer, False)


async def test_a_check_that_raises_fails(form):
    result, _ = await drive(form, [DONE], check=lambda: 1 / 0)
    assert (result.status, result.verified) == ("failed", False)


async def test_the_token_cap_stops_the_run_with_its_usage(form):
    with ChatServer([form.click("Count"), form.click("Save")], usage=(3900, 100)) as server:
        result = await arun("Go", **form.options, **model_options(server), max_tokens=10_000)
    assert_ended(result.to_dict(), "budget", "10,000")
    assert result.usage.tokens == 8000


def test_each_way_of_not_connecting_has_its_own_error(form):
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed, ChatServer([DONE]) as server:
        closed.bind(("127.0.0.1", 0))
        addresses = [form.address, *(f"127.0.0.1::{each.getsockname()[1]}" for each in (closed, silent))]
        errors = []
        for address in addresses:
            code, result = deskhand_json("run", "Go", "--vnc", address, "--password", "wrong", *model_flags(server))
            assert (code, result["status"]) == (1, "error")
            errors.append(result["error"].replace(address, ""))
    assert "password" in errors[0]
    assert len(set(errors)) == 3


async def test_a_check_that_fails_a_test_still_leaves_a_finished_record(form):
    with pytest.raises(pytest.fail.Exception):
        await drive(form, [DONE], check=lambda: pytest.fail("no"))
    [metadata] = Path("runs").glob("*/metadata.json")
    assert json.loads(metadata.read_text())["status"] == "error"
