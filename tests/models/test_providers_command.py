"""`deskhand providers`, and choosing a provider in the terminal."""

from pathlib import Path

import numpy as np
import pytest

from deskhand.models.probe import probe
from deskhand.models.table import PROVIDERS
from deskhand.vision.encode import decode
from tests.support.chat_server import ChatServer, Http
from tests.support.cli import deskhand, deskhand_json
from tests.support.native_servers import images_in
from tests.support.talk import click, talk


def test_it_says_what_is_ready_and_shows_no_key():
    with ChatServer([], routes={"/v1/models": {"data": []}}) as ollama, ChatServer([]) as stranger:
        Path(".env").write_text(
            f"GROQ_API_KEY=gsk-hidden\nAZURE_OPENAI_API_KEY=hidden\nOLLAMA_BASE_URL={ollama.url}\n"
            f"LLAMACPP_BASE_URL={stranger.url}\n"
        )
        status, listed = deskhand_json("providers")
        table = deskhand("run", "--list-providers").stdout
    rows = {row["name"]: row for row in listed["providers"]}
    assert status == 0 and list(rows) == list(PROVIDERS)
    assert {name for name, row in rows.items() if row["ready"]} == {"groq", "ollama", "local"}
    assert "AZURE_OPENAI_ENDPOINT" in rows["azure"]["detail"]
    assert "set MISTRAL_API_KEY" in table and "hidden" not in table + str(listed)


def test_with_no_task_it_asks_for_the_provider_and_the_task(form):
    with ChatServer([form.click("Count"), {"type": "done"}]) as server:
        Path(".env").write_text(f"LLAMACPP_BASE_URL={server.url}\n")
        done = deskhand("run", "--auto", *form.flags, stdin="lamacpp\n12\nPress Count.\n")
    assert "Did you mean llamacpp?" in done.stderr
    assert (done.returncode, form.state.clicked) == (0, ["Count"])


def aim_at_red(body, grid=False):
    """A model that sees."""
    (_, data), *_ = images_in(body)
    pixels = decode(data).pixels.astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
    height, width = (1000, 1000) if grid else pixels.shape[:2]
    return round(columns.mean() * width / pixels.shape[1]), round(rows.mean() * height / pixels.shape[0])


def sighted(grid):
    return lambda body: dict(zip(("type", "x", "y"), ("click", *aim_at_red(body, grid)), strict=True))


def test_check_names_the_flag_that_mends_the_coordinates():
    with ChatServer([sighted(grid=True)]) as server:
        wrong = deskhand("providers", "check", "llamacpp", "--base-url", server.url)
        status, right = deskhand_json("providers", "check", "--base-url", server.url, "--coordinates", "grid")
    assert wrong.returncode == 1 and "Use --coordinates grid" in wrong.stdout
    assert (status, right["success"], len(server.requests)) == (0, True, 2)


@pytest.mark.parametrize(
    ("replies", "settings", "fault"),
    [
        ([sighted(grid=False)], {}, None),
        ([sighted(grid=False)], {"model": "qwen3-vl"}, "--coordinates pixels"),
        ([{"type": "click", "x": 500, "y": 500}], {}, "--dialect names"),
        (["I see no picture."], {}, "--dialect names"),
        ([Http(401)], {}, "rejected the API key"),
        ([Http(404, {"error": {"message": "model not found"}})], {}, "--model"),
        ([{"type": "click", "target": "Continue"}], {"dialect": "names"}, None),
    ],
)
async def test_check_finds_each_fault_in_two_calls_at_most(replies, settings, fault):
    async with talk("llamacpp", replies, **settings) as t:
        report = await probe(t.model, print)
    assert report.passed == (fault is None) and (fault or "") in str(report.checks)
    assert len(t.server.requests) <= 2


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_check_lets_a_native_model_look_first(provider):
    look = "take_screenshot" if provider == "gemini" else "screenshot"
    async with talk(provider, [[(look, {})], lambda b: [click(provider, *aim_at_red(b, provider == "gemini"))]]) as t:
        assert (await probe(t.model, print)).passed


async def test_claude_can_be_given_the_screen_in_words():
    async with talk("anthropic", ['{"type": "click", "target": "Continue"}'], dialect="names") as t:
        assert (await probe(t.model, print)).passed
        (request,) = t.server.requests
        assert not images_in(request) and '"Continue"' in request["messages"][0]["content"][0]["text"]
