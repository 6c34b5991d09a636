"""What a model on an OpenAI-compatible server is sent, and how its coordinates are read."""

import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deskhand
from deskhand.core.geometry import Point, Size
from deskhand.models.base import BadReply
from deskhand.models.endpoint import Endpoint
from deskhand.models.profiles import json_framing, native_framing
from deskhand.models.table import PROVIDERS
from tests.support.chat_server import ChatServer, Http, ToolCalls, images_of, text_of
from tests.support.native_servers import KEY
from tests.support.scripted import model_options
from tests.support.talk import talk

DONE = {"type": "done"}


def click(x, y):
    return {"type": "click", "x": x, "y": y}


@pytest.mark.parametrize("provider", [name for name, row in PROVIDERS.items() if row.api == "chat"])
async def test_each_compatible_provider_works_at_a_base_url(provider):
    async with talk(provider, [ToolCalls(("click", {"x": 100, "y": 0}))]) as t:
        assert await t.actions() == ["click at (100, 0)"]
        assert t.server.headers[0]["authorization"] == f"Bearer {KEY}"
        assert t.server.requests[0]["model"] == (PROVIDERS[provider].model or "default")


async def test_a_large_frame_is_scaled_down_and_the_click_back_up():
    async with talk("llamacpp", [click(733, 153)], screen=(1920, 1080)) as t:
        assert await t.actions() == ["click at (1100, 230)"]
        await t.propose()
        assert [image.size for image in images_of(t.server.requests[1])] == [(1280, 720)]
        assert "1. click at (733, 153) -> the screen changed" in text_of(t.server.requests[1])


@pytest.mark.parametrize(
    ("model", "coordinates", "image", "lands"),
    [
        ("unheard-of", None, (1024, 768), (688, 320)),
        ("unheard-of", "grid", (1024, 768), (704, 245)),
        ("qwen3-vl:8b", None, (1024, 768), (704, 245)),
        ("Qwen/Qwen3.5-9B", None, (1024, 768), (704, 245)),
        ("qwen3-vl:8b", "pixels", (1024, 768), (688, 320)),
        ("Qwen3_5-9B-Q4_K_M.gguf", None, (1024, 768), (704, 245)),
        ("mPLUG/GUI-Owl-1.5-8B-Instruct", None, (1024, 768), (704, 245)),
        ("microsoft/Fara1.5-9B", None, (1024, 768), (704, 245)),
        ("UI-TARS-7B-DPO", None, (1024, 768), (704, 245)),
        ("Hcompany/Holo2-8B", None, (1024, 768), (704, 245)),
        ("qwen2.5vl:7b", None, (1036, 756), (680, 325)),
        ("UI-TARS-1.5-7B", None, (1036, 756), (680, 325)),
        ("Holo1.5-7B", None, (1036, 756), (680, 325)),
        ("microsoft/Fara-7B", None, (1036, 756), (680, 325)),
    ],
)
async def test_each_model_is_read_by_its_own_rule(model, coordinates, image, lands):
    async with talk("llamacpp", [click(688, 320)], screen=(1024, 768), model=model, coordinates=coordinates) as t:
        assert await t.actions() == [f"click at {lands}"]
        assert images_of(t.server.requests[0])[0].size == image


def xml(action, **fields):
    parts = "".join(
        f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in {"action": action, **fields}.items()
    )
    return f"Action: Go on.\n<tool_call>\n<function=computer_use>\n{parts}</function>\n</tool_call>"


def qwen(action, **fields):
    return (
        f"<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': {'action': action, **fields}})}\n</tool_call>"
    )


async def test_the_syntaxes_that_open_models_were_trained_on_are_read():
    cases = {
        qwen("scroll", pixels=-342): "scroll down 3",
        qwen("scroll", pixels=5, coordinate=[10, 20]): "scroll up 5 at (10, 10)",
        qwen("hscroll", pixels=228): "scroll right 2",
        qwen("left_click_drag", coordinate=[10, 20]): "left button down; move to (10, 10); left button up",
        qwen("drag", coordinate=[10, 20], coordinate2=[30, 40]): "drag from (10, 10) to (30, 20)",
        xml("left_click", coordinate="[10, 20]"): "click at (10, 10)",
        xml("key", keys='["ctrl", "s"]'): "press ctrl+s",
        xml("type", text=' {"a": [1'): """type ' {"a": [1'""",
        "Thought: It is there.\nAction: click(start_box='<|box_start|>(10,20)<|box_end|>')": "click at (10, 10)",
        "Action: left_double(point='<point>10 20</point>')": "double click at (10, 10)",
        "Action: right_single(start_box='[0, 0, 20, 40]')": "right click at (10, 10)",
        "Action: drag(start_box='(10,20)', end_box='(30,40)')": "drag from (10, 10) to (30, 20)",
        "Action: scroll(point='<point>10 20</point>', direction='down')": "scroll down 3 at (10, 10)",
        "Action: hotkey(key='ctrl c')\n\ntype(content='it\\'s (a)\\n')": """press ctrl+c; type "it's (a)\\n\"""",
        json.dumps({"type": "type", "text": "<function=a>"}): "type '<function=a>'",
    }
    async with talk("llamacpp", [*cases, "Action: finished(content='42')"], model="UI-TARS-7B") as t:
        assert ["; ".join(await t.actions()) for _ in cases] == list(cases.values())
        assert (await t.propose()).finish.text == "42"


async def test_no_part_of_a_broken_reply_in_those_syntaxes_runs():
    broken = [
        xml("left_click", coordinate="[10, 20]") + "<function=computer_use><parameter=action>ty",
        "Action: click(point='(10,20)')\nor else click(point='(30,40)')",
        "Action: click(point=__import__('os').getpid())",
        "Action: click(point='the button')",
    ]
    async with talk("llamacpp", broken) as t:
        for _ in broken:
            with pytest.raises(BadReply, match="Nothing in that reply was run"):
                await t.propose()


async def test_the_grid_ends_at_999_even_on_a_wider_screen():
    async with talk("llamacpp", [click(1500, 5)], screen=(1920, 1080), coordinates="grid") as t:
        with pytest.raises(BadReply, match="0 to 999"):
            await t.propose()


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(64, 8000), st.integers(64, 8000))
def test_any_screen_fits_each_limit_and_its_corners_stay_on_it(width, height):
    screen = Size(width, height)
    older_claude = native_framing(Endpoint(PROVIDERS["anthropic"], "claude-haiku-4-5", ""))
    image = older_claude.image_size(screen)
    assert max(image) <= 1568 and math.ceil(image.width / 28) * math.ceil(image.height / 28) <= 1568
    assert json_framing("qwen2.5-vl", None).image_size(screen).rect.area <= 1280 * 28 * 28
    for framing in (older_claude, *(json_framing(name, None) for name in ("other", "qwen2.5-vl", "qwen3-vl"))):
        view = framing.view(screen)
        assert screen.rect.contains(view.point(*view.to_model(Point(width - 1, height - 1))))


async def test_zooms_add_their_crops_within_the_providers_limit():
    zooms = [{"type": "zoom", "region": [0, 0, width, 10]} for width in (10, 20, 30)]
    async with talk("groq", [zooms, DONE], model="unheard-of") as t:
        await t.actions()
        await t.propose()
        assert [image.size for image in images_of(t.server.requests[1])] == [(1000, 500), (60, 30), (90, 30)]


async def test_the_request_stops_growing():
    async with talk("llamacpp", [[{"type": "type", "text": "x" * 900, "reasoning": "y" * 900}] * 20]) as t:
        for _ in range(11):
            await t.actions()
        last = text_of(t.server.requests[-1])
        assert len(last) < 7000 and "200. type" in last and "earlier actions are not shown" in last


async def test_a_model_that_strays_is_held_to_a_schema_where_the_server_can():
    unsupported = Http(400, {"error": {"message": "Unknown field response_format"}})
    async with talk("llamacpp", ["Sure!", unsupported, DONE]) as t:
        with pytest.raises(BadReply):
            await t.propose()
        assert (await t.propose()).finish.done
        assert ["response_format" in body for body in t.server.requests] == [False, True, False]
        assert "no JSON action" in text_of(t.server.requests[-1])


async def test_excluded_actions_are_not_offered():
    async with talk("llamacpp", [DONE], excluded_actions=["drag_and_drop"]) as t:
        await t.propose()
        assert '"drag"' not in text_of(t.server.requests[0]) and '"click"' in text_of(t.server.requests[0])


async def test_the_loaded_model_decides_the_rule_when_none_is_named():
    props = {"model_path": "/models/Qwen3-VL-8B.gguf", "modalities": {"vision": True}}
    answers = iter([Http(503, {"error": {"message": "Loading model"}}), props])
    server = ChatServer([click(500, 500)], routes={"/props": lambda: next(answers)})
    async with talk("llamacpp", [], server=server) as t:
        assert await t.actions() == ["click at (500, 250)"]
        assert t.model.name == "Qwen3-VL-8B.gguf"


async def test_the_record_names_the_model_that_the_server_had_loaded(form):
    with ChatServer([DONE], routes={"/props": {"model_path": "/models/mine.gguf"}}) as server:
        result = await deskhand.arun("Look", **form.options, **model_options(server))
    assert json.loads(Path(result.run_dir, "metadata.json").read_text())["model"] == "mine.gguf"


async def test_a_run_that_ended_before_its_model_was_named_asks_again_when_resumed(form):
    routes = {"/v1/models": {"data": [{"id": "mine"}]}}
    with ChatServer([Http(401), DONE], routes=routes) as server:
        first = await deskhand.arun("Look", **form.options, **model_options(server))
        assert (await deskhand.aresume(first.run_dir, password=form.password)).success
    assert [request["model"] for request in server.requests] == ["mine", "mine"]


@pytest.mark.parametrize("answer", [Http(500), Http(0), Http(200, b"<html>"), [1], {"modalities": 7, "data": 7}])
async def test_a_server_that_says_nothing_useful_about_itself_is_used_anyway(answer):
    server = ChatServer([click(5, 5)], routes={"/props": answer, "/v1/models": answer})
    async with talk("llamacpp", [], server=server) as t:
        assert await t.actions() == ["click at (5, 5)"]


@pytest.mark.parametrize(("model", "tries_its_tool"), [("gpt-4.1", False), (None, True)])
async def test_openai_without_a_computer_tool_gets_the_json_dialect(model, tries_its_tool):
    async with talk("openai", [], server=ChatServer([click(5, 5)]), model=model) as t:
        assert await t.actions() == ["click at (5, 5)"]
        assert ("/v1/responses" in t.server.paths) == tries_its_tool == bool(t.notices)
        assert "max_tokens" not in t.server.requests[0]


async def test_gemini_without_a_computer_tool_gets_the_json_dialect_on_its_grid():
    with ChatServer([click(500, 500)]) as server:
        server.serves = lambda path: path == "/v1beta/openai/chat/completions"
        async with talk("gemini", [], model="gemini-2.5-flash", base_url=server.url) as t:
            assert await t.actions() == ["click at (500, 250)"]
