"""The conversation with each native API, through its real SDK, against a server that rejects what the real one does."""

import json

import numpy as np
import pytest

from deskhand.core.errors import ModelError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.models.base import BadReply, PlainReply
from deskhand.models.native.model import MOST_IMAGES
from tests.support.loopback import Http, Rejection
from tests.support.native_servers import WARNING, flagged, images_in, size_of, words_in
from tests.support.talk import TOOLS, blank, click, talk

every_tool = pytest.mark.parametrize(("provider", "model"), TOOLS)
every_api = pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])


@every_tool
async def test_a_task_starts_with_a_frame_and_ends_with_an_answer(provider, model):
    async with talk(provider, [[click(provider, 100, 0, model)], "DONE: 42"], model=model) as t:
        assert await t.actions() == ["click at (100, 0)"]
        assert len(images_in(t.server.requests[0])) == 1
        assert "Press the button." in words_in(t.server.requests[0])
        last = await t.propose()
        assert (last.finish.done, last.finish.text) == (True, "42")
        assert (last.usage.input_tokens, last.usage.output_tokens) == (1000, 50)
        assert len(images_in(t.server.requests[1])) == 2


@every_api
async def test_one_image_goes_back_after_a_batch(provider):
    async with talk(provider, [[click(provider, x, 0) for x in (1, 2, 3)], "Done."]) as t:
        assert await t.actions() == [f"click at ({x}, 0)" for x in (1, 2, 3)]
        await t.propose()
        assert len(images_in(t.server.latest())) == 1


@every_api
async def test_the_model_hears_what_did_not_run_or_did_nothing(provider):
    async with talk(provider, [[click(provider, x, 0) for x in (1, 2, 3)]]) as t:
        await t.propose()
        t.report("done", "skipped", "dropped", changed=False)
        await t.propose(notes=["Use the other button."])
        said = words_in(t.server.latest())
        for words in ("nothing changed", "not run (skipped)", "not run (dropped)", "Use the other button."):
            assert words in said


@every_api
async def test_one_bad_call_stops_its_whole_reply(provider):
    replies = [[click(provider, 1, 1), click(provider, 1500, 1)], [click(provider, 5, 0)]]
    async with talk(provider, replies) as t:
        with pytest.raises(BadReply, match=r"\(1500, 1\) is out of range") as refused:
            await t.propose()
        assert refused.value.usage.tokens == 1050
        assert await t.actions() == ["click at (5, 0)"]
        assert "out of range" in words_in(t.server.latest())


@every_tool
async def test_a_huge_screen_fits_the_limits_and_clicks_still_hit(provider, model):
    def aim(body):
        width, height = (1000, 1000) if provider == "gemini" else size_of(images_in(body)[0])
        return [click(provider, 3000 * width // 3456, 2000 * height // 2234, model)]

    async with talk(provider, [aim], model=model, screen=(3456, 2234)) as t:
        (point,) = (await t.propose()).actions[0].action.points
        assert abs(point.x - 3000) <= 3 and abs(point.y - 2000) <= 3


@every_api
async def test_a_request_stays_bounded_over_200_steps(provider):
    async with talk(provider, [[click(provider, 7, 0)]], screen=(64, 48)) as t:
        for _ in range(200):
            await t.actions()
        sizes = [len(json.dumps(body)) for body in t.server.requests]
        assert max(len(images_in(body)) for body in t.server.requests) == MOST_IMAGES
        assert max(sizes[150:]) < 1.3 * max(sizes[100:150])
        opening = words_in(t.server.requests[-1][t.server.history][0])
        assert "Press the button." in opening and "192. click" in opening
        assert "write down" in words_in(t.server.requests[MOST_IMAGES - 1][t.server.history][-2:])


async def test_what_the_model_wrote_down_outlives_the_screenshots():
    def reply(body):
        if "write down" in words_in(body["messages"][-1]):
            return Http(200, t.server.response("The code is 7341.", [("screenshot", {})], body))
        return [("screenshot", {})]

    async with talk("anthropic", [reply], screen=(64, 48)) as t:
        for _ in range(2 * MOST_IMAGES + 1):
            await t.actions()
        (opening,) = t.server.requests[-1]["messages"]
        assert "The code is 7341." in words_in(opening)


@every_api
async def test_noisy_screens_stay_under_the_size_limit(provider):
    async with talk(provider, [[click(provider, 7, 0)]]) as t:
        t.frame = Frame(np.random.default_rng(0).integers(0, 256, (810, 1440, 3), np.uint8))
        for _ in range(5 if provider == "gemini" else 2):
            await t.actions()
        assert max(int(headers["content-length"]) for headers in t.server.headers) < 15e6


@every_api
async def test_a_resumed_run_opens_with_its_history(provider):
    async with talk(provider, [[click(provider, 7, 0)]]) as before:
        await before.actions()
    async with talk(provider, ["Done."]) as t:
        await t.propose(history=before.history, results=before.results)
        assert "1. click at (7, " in words_in(t.server.requests[0])


@every_api
async def test_the_run_can_go_on_after_a_finish_or_a_failed_call(provider):
    replies = ["Done.", [click(provider, 7, 0)], Http(400, {"error": {"message": "No."}}), "Done."]
    async with talk(provider, replies) as t:
        await t.propose()
        await t.propose(notes=["The check failed."])
        assert "The check failed." in words_in(t.server.latest())
        t.report()
        results = t.results
        with pytest.raises(ModelError):
            await t.propose()
        assert (await t.propose(results=results)).finish.done
        assert t.server.requests[-1] == t.server.requests[-2]


@every_api
async def test_a_full_context_goes_on_from_a_summary(provider):
    full = Http(400, {"error": {"code": 400, "message": "prompt is too long: 250000 tokens"}})
    async with talk(provider, [[click(provider, 7, 0)], full, "Done."]) as t:
        await t.actions()
        assert (await t.propose()).finish.done
        assert len(t.server.requests[-1][t.server.history]) == 1


async def test_a_resized_screen_does_not_change_the_tool_under_earlier_thinking():
    async with talk("anthropic", [[click("anthropic", 7, 0)]], model="claude-sonnet-4-6") as t:
        await t.actions()
        t.frame = blank(800, 600)
        await t.actions()
        assert t.server.requests[-1]["tools"][0]["display_width_px"] == 800


@pytest.mark.parametrize("provider", ["openai", "azure", "gemini"])
@pytest.mark.parametrize(("outcome", "approved"), [("done", True), ("skipped", False), ("done", False)])
async def test_a_flag_is_acknowledged_only_after_a_yes(provider, outcome, approved):
    async with talk(provider, [[flagged(click(provider, 7, 0))], "Done."]) as t:
        assert WARNING in (await t.propose()).actions[0].flag
        t.report(outcome, approved=approved)
        await t.propose()
        said = words_in(t.server.requests[-1])
        assert ("acknowledged_safety_checks" in said or '"safety_acknowledgement": true' in said) == approved


@pytest.mark.parametrize("provider", ["openai", "gemini"])
async def test_a_flagged_call_that_was_bad_is_not_acknowledged(provider):
    async with talk(provider, [[flagged(click(provider, -7, 0))], "Done."]) as t:
        with pytest.raises(BadReply):
            await t.propose()
        await t.propose()
        said = words_in(t.server.requests[-1])
        assert "acknowledged_safety_checks" not in said and '"safety_acknowledgement": true' not in said


async def test_the_question_about_a_flagged_call_names_all_that_it_does():
    async with talk("gemini", [[flagged(("type_text_at", {"x": 1, "y": 2, "text": "I agree"}))]]) as t:
        first, *rest = (await t.propose()).actions
        assert "type 'I agree'; press enter" in first.flag
        assert {proposed.name for proposed in (first, *rest)} == {"type_text_at"}


@pytest.mark.parametrize("model", [None, "claude-sonnet-4-6"])
async def test_claude_gets_its_zoom_and_the_pointer(model):
    calls = [("zoom", {"region": [0, 0, 90, 30]}), ("cursor_position", {}), ("screenshot", {})]
    async with talk("anthropic", [calls], model=model, screen=(1920, 1080)) as t:
        await t.propose()
        t.report(pointer=Point(0, 1079))
        await t.propose()
        zoom, pointer, screenshot = t.server.latest()[0]["content"]
        (width, height), screen = size_of(images_in(zoom)[0]), size_of(images_in(screenshot)[0])
        assert 2.9 < width / height < 3.1
        assert f"(0, {screen[1] - 1})" in words_in(pointer)


async def test_claude_is_cached_and_a_pause_is_resumed():
    def pause(body):
        return Http(200, t.server.response("One moment.", [], body) | {"stop_reason": "pause_turn"})

    async with talk("anthropic", [pause, "Done."]) as t:
        t.server.check = lambda *_: None  # a paused turn is the one request that ends with the assistant
        proposal = await t.propose()
        assert proposal.finish.done and proposal.usage.model_calls == 2
        assert t.server.requests[1]["messages"][-1]["role"] == "assistant"
        assert t.server.requests[0]["cache_control"] == {"type": "ephemeral"}


async def test_excluded_actions_are_not_offered():
    async with talk("anthropic", ["Done."], excluded_actions=["drag_and_drop", "navigate"]) as t:
        await t.propose()
        assert t.server.requests[0]["tools"][0]["configs"] == {"left_click_drag": {"enabled": False}}
    async with talk("gemini", ["Done."], model=TOOLS[-1][1], excluded_actions=["drag", "navigate"]) as t:
        await t.propose()
        assert '["drag_and_drop", "navigate"]' in words_in(t.server.requests[0]["tools"])


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("DONE: saved.", True),
        ("The file is saved. Can I help with anything else?", True),
        ("**DONE:** I could not see a price, so the answer is none.", True),
        ("FAILED: there is no such menu.", False),
        ("I looked everywhere.\n\n**FAILED**: no menu.", False),
        ("I was unable to find the button.", False),
        ("The task failed, as the menu is missing.", False),
        ("Sorry, that is not possible.", False),
        ("I can’t help with that.", False),
    ],
)
async def test_giving_up_is_not_success(text, done):
    async with talk("openai", [text]) as t:
        assert (await t.propose()).finish.done is done


@pytest.mark.parametrize(
    "text",
    [
        "There is no such button on this screen.",
        "I clicked Save, but the application refused it.",
        "The form requires an administrator.",
        "I didn’t manage to get it saved.",
        "Das ging leider nicht.",
        "Next I will make sure that the task is done.",
        "42",
    ],
)
async def test_a_last_message_that_claims_nothing_is_not_success(text):
    async with talk("openai", [text, "FAILED: no."]) as t:
        with pytest.raises(PlainReply, match="DONE:"):
            await t.propose()
        assert not (await t.propose()).finish.done


NOT_STORED = "Item with id 'rs_0' not found. Items are not persisted when `store` is set to false."


@pytest.mark.parametrize("provider", ["openai", "azure"])
@pytest.mark.parametrize("failure", [Http(404, {"error": {"message": NOT_STORED}}), Http(500)])
async def test_a_server_that_fails_on_a_replayed_turn_gets_each_turn_afresh(provider, failure, monkeypatch):
    monkeypatch.setattr("deskhand.models.failures.FIRST_PAUSE", 0.001)
    async with talk(provider, [lambda body: failure if len(body["input"]) > 1 else [click(provider, 7, 0)]]) as t:
        assert [await t.actions() for _ in range(3)] == [["click at (7, 0)"]] * 3
        assert "2. click at (7, 0)" in words_in(t.server.requests[-1]) and len(t.server.requests[-2]["input"]) == 1
        assert not any(body["store"] for body in t.server.requests)


async def test_gemini_is_never_told_that_a_flag_was_declined():
    async with talk("gemini", [[flagged(click("gemini", 7, 0))], "Done."]) as t:
        await t.propose()
        t.report("skipped")
        await t.propose()
        said = words_in(t.server.requests[-1])
        assert "safety_acknowledgement" not in said and "not run (skipped)" in said


@every_api
async def test_a_question_is_not_success(provider):
    async with talk(provider, ["The form is filled in. Should I submit it?", [click(provider, 7, 0)]]) as t:
        with pytest.raises(BadReply, match="Nobody can answer"):
            await t.propose()
        assert await t.actions() == ["click at (7, 0)"]


@pytest.mark.parametrize(
    ("provider", "reply", "message"),
    [
        ("anthropic", {"stop_reason": "max_tokens"}, "cut off"),
        ("anthropic", {"stop_reason": "schema_enforcement_failed"}, "schema"),
        ("anthropic", {"content": []}, "empty"),
        ("openai", {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "cut off"),
        ("openai", {"output": [{"type": "computer_call", "status": "in_progress", "actions": []}]}, "cut off"),
        ("openai", {"output": []}, "empty"),
        ("gemini", {"candidates": [{"finishReason": "MAX_TOKENS"}]}, "cut off"),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "MALFORMED"),
        ("gemini", {"candidates": []}, "empty"),
    ],
)
async def test_an_unusable_reply_is_left_out_and_asked_for_again(provider, reply, message):
    async with talk(provider, [[click(provider, 6, 0)], reply, [click(provider, 7, 0)]]) as t:
        await t.actions()
        with pytest.raises(BadReply, match=message):
            await t.propose()
        assert await t.actions() == ["click at (7, 0)"]


@pytest.mark.parametrize(
    ("provider", "before", "after", "why"),
    [
        ("anthropic", "Press the button.", "Pruned.", "before a thinking block"),
        ("anthropic", '"thinking": ""', '"thinking": " "', "content was changed"),
        ("openai", '"acknowledged_safety_checks"', '"other"', "Unacknowledged"),
        ("gemini", '"thoughtSignature"', '"other"', "signature"),
        ("gemini", '"safety_acknowledgement"', '"other"', "acknowledgement"),
    ],
)
async def test_the_stand_ins_would_catch_a_broken_rule(provider, before, after, why):
    call = click(provider, 7, 0)
    async with talk(provider, [[call if provider == "anthropic" else flagged(call)], "Done."]) as t:
        await t.propose()
        t.report(approved=True)
        await t.propose()
        broken = json.loads(json.dumps(t.server.requests[-1]).replace(before, after))
        with pytest.raises(Rejection, match=why):
            t.server.check(t.server.paths[-1], t.server.headers[-1], broken)


@every_tool
async def test_named_actions_are_function_tools_beside_the_computer_tool(provider, model):
    calls = [("fill", {"target": "Name", "text": "Ada"}), ("click_target", {"target": {"text": "Pay", "row": "Bob"}})]
    mixed = [("check", {"target": "Agree"}), click(provider, 7, 0, model)]
    async with talk(provider, [calls, mixed, [("select", {"target": "Team"})], "Done."], model=model) as t:
        proposed = [str(each.action) for each in (await t.propose()).actions]
        assert proposed == ["fill 'Name' with 'Ada'", "click {text: 'Pay', row: 'Bob'}"]
        t.report("missed", "dropped", detail='found no match; it saw only "Names"')
        assert await t.actions() == ["check 'Agree'", "click at (7, 0)"]
        assert "it saw only" in words_in(t.server.latest()) and images_in(t.server.latest())
        with pytest.raises(BadReply, match="select: "):
            await t.propose()
        assert (await t.propose()).finish.done


@every_api
async def test_a_verb_that_needs_an_excluded_action_is_not_offered(provider):
    async with talk(provider, ["Done."], excluded_actions=["type_text_at", "menu"]) as t:
        await t.propose()
        tools = words_in(t.server.requests[0]["tools"])
        assert '"select"' in tools and '"fill"' not in tools and '"menu"' not in tools
