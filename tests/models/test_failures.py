"""Failures are named or waited out, and calls are priced, in the same way for every API."""

import socket
import traceback

import pytest

from deskhand.core.errors import ModelError
from deskhand.models import failures
from deskhand.models.base import BadReply
from tests.support.chat_server import ChatServer, Http
from tests.support.native_servers import KEY
from tests.support.talk import talk

every_api = pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", "groq"])
DONE = 'DONE: {"type": "done"}'  # ends the task in every dialect


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(failures, "FIRST_PAUSE", 0.001)


def error(status, message, **headers):
    return Http(status, {"error": {"code": status, "message": message}}, headers)


@every_api
async def test_passing_failures_are_waited_out_and_announced(provider):
    replies = [error(429, "Slow down.", **{"Retry-After": "0.2"}), Http(0), Http(503, b"<html>"), DONE]
    async with talk(provider, replies) as t:
        assert (await t.propose()).finish.done
        limited, lost, overloaded = t.notices
        assert "rate limit" in limited and "Waiting 0.2 s" in limited
        assert "was lost" in lost and "HTTP 503" in overloaded


@pytest.mark.parametrize(
    "limit",
    [
        error(429, "Slow down.", **{"Retry-After": "120"}),
        error(429, "Slow down.", **{"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
        Http(429, {"error": {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "120s"}]}}),
    ],
)
async def test_a_wait_past_the_deadline_is_not_begun(limit):
    async with talk("gemini", [limit]) as t:
        with pytest.raises(ModelError, match=r"rate limit.*no time to wait"):
            await t.propose(seconds_left=60)


def too_large(status, what, limit, asked):
    said = f"Request too large for model `m` on {what}: Limit {limit}, Requested {asked}. Reduce it and try again."
    return Http(status, {"error": {"message": said, "type": "tokens", "code": "rate_limit_exceeded"}})


@pytest.mark.parametrize(
    ("status", "what", "limit", "prompt"),
    [(429, "output tokens per minute (OTPM)", 1000, 0), (413, "tokens per minute (TPM)", 6000, 3000)],
)
async def test_a_reply_budget_over_the_rate_limit_is_lowered(status, what, limit, prompt):
    def groq(body):
        asked = prompt + body["max_tokens"]
        return too_large(status, what, limit, asked) if asked > limit else DONE

    async with talk("groq", [groq]) as t:
        assert (await t.propose()).finish.done and (await t.propose()).finish.done
        assert len(t.server.requests) == 3 and "replies are kept to" in t.notices[0]


async def test_a_prompt_over_the_rate_limit_is_not_called_a_full_context():
    async with talk("groq", [too_large(413, "tokens per minute (TPM)", 6000, 14_000)]) as t:
        with pytest.raises(ModelError, match=r"rate limit of 6,000 tokens a minute.*--dialect names"):
            await t.propose()
        assert len(t.server.requests) == 1


@pytest.mark.parametrize(("provider", "budgets"), [("ollama", [4096, 4096, 16_384]), ("llamacpp", [4096, 512, 2048])])
async def test_a_model_that_thinks_past_its_budget_gets_a_larger_one(provider, budgets):
    thought = {"choices": [{"message": {"content": "", "reasoning": "Let me see"}, "finish_reason": "length"}]}
    async with talk(provider, [error(400, "exceeds the context size"), Http(200, thought), DONE]) as t:
        with pytest.raises(BadReply, match="cut off"):
            await t.propose()
        assert (await t.propose()).finish.done
        assert [body["max_tokens"] for body in t.server.requests] == budgets


async def test_retries_end():
    async with talk("groq", [error(503, "Busy.")]) as t:
        with pytest.raises(ModelError, match=r"Busy.*Gave up after 6 tries"):
            await t.propose()


@every_api
async def test_lasting_failures_are_named_at_once_and_without_the_key(provider):
    cases = [
        (error(401, f"Incorrect key: {KEY}"), "rejected the API key"),
        (error(401, f"Incorrect key: {KEY[:8]}*****{KEY[-4:]}"), "rejected the API key"),
        (error(400, "API key not valid. Please pass a valid API key."), f"Check {provider.upper()}_API_KEY"),
        (error(429, "insufficient_quota"), "out of credit"),
        (error(404, "The model `x` does not exist"), "may be retired"),
        (error(400, "The model `x` has been decommissioned"), "may be retired"),
        (error(400, f"Bad field \x1b[2J in request of {KEY}"), r"rejected the request.*\\x1b"),
        (Http(307, None, {"Location": "/elsewhere"}), "HTTP 307"),
        (Http(200, b"<html>It works!</html>"), "Check --base-url"),
    ]
    async with talk(provider, [reply for reply, _ in cases]) as t:
        for _, cause in cases:
            with pytest.raises(ModelError, match=cause) as raised:
                await t.propose()
            assert KEY[:8] not in "".join(traceback.format_exception(raised.value))
        assert "/elsewhere" not in t.server.paths


@every_api
async def test_a_context_that_stays_full_is_named(provider):
    async with talk(provider, [error(400, "The request exceeds the available context size")]) as t:
        with pytest.raises(ModelError, match="context is full"):
            await t.propose()


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("anthropic", {"stop_reason": "refusal"}),
        ("openai", {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}),
        ("gemini", {"candidates": [{"finishReason": "SAFETY"}]}),
        ("gemini", {"candidates": [], "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        ("gemini", [("click", {"x": 1, "y": 1, "safety_decision": {"decision": "blocked"}})]),
        ("groq", Http(200, {"choices": [{"message": {"refusal": "No."}}]})),
    ],
)
async def test_a_refusal_is_named(provider, reply):
    async with talk(provider, [reply]) as t:
        with pytest.raises(ModelError, match=f"{provider} refused"):
            await t.propose()


async def test_a_cut_off_reply_does_not_run_even_if_it_parses():
    choice = {"message": {"content": '{"type": "wait"}'}, "finish_reason": "length"}
    async with talk("groq", [Http(200, {"choices": [choice]})]) as t:
        with pytest.raises(BadReply, match="cut off"):
            await t.propose()


@pytest.mark.parametrize(
    ("provider", "cause"),
    [("ollama", "not running. Start it with `ollama serve`"), ("anthropic", "Cannot connect"), ("gemini", "Cannot")],
)
async def test_a_server_that_is_not_running_is_named(provider, cause):
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        async with talk(provider, [], base_url=f"http://127.0.0.1:{reserved.getsockname()[1]}") as t:
            with pytest.raises(ModelError, match=cause):
                await t.propose()


async def test_ollama_says_how_to_get_a_missing_model():
    async with talk("ollama", [error(404, 'model "x" not found')], model="x") as t:
        with pytest.raises(ModelError, match="ollama pull x"):
            await t.propose()


@pytest.mark.parametrize(
    ("provider", "model", "fresh", "cached", "output"),
    [
        ("anthropic", "claude-sonnet-4-6", 3, 0.3, 15),
        ("anthropic", "claude-sonnet-5-6", 2, 0.1, 10),
        ("anthropic", "claude-opus-5-6", 4, 0.2, 20),
        ("openai", "gpt-5.4", 2.5, 0.25, 15),
    ],
)
async def test_cached_tokens_are_priced_as_cached(provider, model, fresh, cached, output):
    async with talk(provider, [DONE], model=model) as t:
        cost = (await t.propose()).usage.cost_usd
        assert cost == pytest.approx((100 * fresh + 900 * cached + 50 * output) / 1e6)


@pytest.mark.parametrize(
    "provider", ["anthropic", "openai", "azure", "gemini", "groq", "mistral", "together", "deepseek"]
)
async def test_default_models_have_a_price(provider):
    async with talk(provider, []) as t:
        assert t.model.priced


@pytest.mark.parametrize(
    ("provider", "model", "usage"),
    [("groq", "unheard-of", (9, 1)), ("llamacpp", "gpt-5.4", (9, 1)), ("groq", None, None)],
)
async def test_an_unknown_cost_is_not_zero(provider, model, usage):
    async with talk(provider, [], server=ChatServer([DONE], usage=usage), model=model) as t:
        spent = (await t.propose()).usage
        assert (spent.cost_usd, spent.tokens) == (None, 10 if usage else 0)
