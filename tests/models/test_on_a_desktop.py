"""From each provider's wire format to a real application on a real desktop, which says what it got."""

import re

import pytest

import deskhand
from tests.support.chat_server import ChatServer, Http, images_of, text_of
from tests.support.form import open_form
from tests.support.native_servers import KEY, WARNING, flagged, images_in, size_of, words_in
from tests.support.talk import SERVERS, TOOLS, click

OLDER_GEMINI = TOOLS[-1][1]


@pytest.fixture(scope="module")
def shared_form():
    with open_form((1920, 1080)) as opened:
        yield opened


class Trial:
    """One run against the shared form, and the input that came of it."""

    def __init__(self, form):
        self.form, self._before = form, form.state

    def aim(self, provider, body, name):
        x, y = self.form.centre(name)
        width, height = (1000, 1000) if provider == "gemini" else size_of(images_in(body)[0])
        return x * width // 1920, y * height // 1080

    def click(self, provider, body, name="Count", model=None):
        return click(provider, *self.aim(provider, body, name), model)

    async def run(self, provider, replies, *, server=None, **options):
        with server or SERVERS[provider](replies) as self.server:
            model = {"provider": provider, "base_url": self.server.url, "api_key": KEY}
            result = await deskhand.arun("Press Count.", **self.form.options, **model, **options)
        assert not self.server.rejections
        return result

    async def uncover(self):
        """An earlier test may have left the pointer over a label that OCR is to read."""
        await self.run("llamacpp", [], server=ChatServer([{"type": "move", "x": 900, "y": 600}]), step_limit=1)

    @property
    def clicked(self):
        return self.form.state.clicked[len(self._before.clicked) :]

    @property
    def keys(self):
        return [event[1] for event in self.form.state.events[len(self._before.events) :] if event[0] == "KeyPress"]


@pytest.fixture
def trial(shared_form):
    return Trial(shared_form)


@pytest.mark.parametrize(("provider", "model"), TOOLS)
async def test_each_native_tool_clicks_the_button(trial, provider, model):
    replies = [lambda body: [trial.click(provider, body, model=model)], "DONE: pressed"]
    result = await trial.run(provider, replies, model=model)
    assert (result.status, result.answer, trial.clicked) == ("succeeded", "pressed", ["Count"])
    assert result.usage.tokens == 2100


@pytest.mark.parametrize("provider", ["openai", "gemini"])
async def test_a_flagged_action_waits_for_a_yes(trial, provider):
    asked = []

    def approve(request):
        asked.append((request.risk, trial.clicked))
        return "yes"

    result = await trial.run(provider, [lambda body: [flagged(trial.click(provider, body))], "Done."], approver=approve)
    ((risk, clicked_by_then),) = asked
    assert WARNING in risk and clicked_by_then == []
    assert result.success and trial.clicked == ["Count"]
    assert re.search(r'acknowledged_safety_checks|"safety_acknowledgement": true', words_in(trial.server.latest()))


@pytest.mark.parametrize("options", [{"approver": lambda _: "no"}, {"approval": "never"}, {}])
async def test_without_a_yes_a_flagged_action_ends_the_run(trial, options):
    result = await trial.run("openai", [lambda body: [flagged(trial.click("openai", body))]], **options)
    assert (result.status, trial.clicked, len(trial.server.requests)) == ("denied", [], 1)


@pytest.mark.parametrize("answer", ["yes", "skip"])
async def test_one_answer_decides_all_of_a_flagged_call(trial, answer):
    def fill(body):
        x, y = trial.aim("gemini", body, "Name")
        return [flagged(("type_text_at", {"x": x, "y": y, "text": f"said {answer}", "press_enter": False}))]

    await trial.run("gemini", [fill, "Done."], model=OLDER_GEMINI, approver=lambda _: answer)
    assert trial.form.state.name.endswith(f"said {answer}") == bool(trial.keys) == (answer == "yes")


@pytest.mark.parametrize(("excluded", "keys"), [(None, []), ([], ["Control_L", "l", "a", "b", "Return"])])
async def test_a_browser_action_runs_only_when_allowed(trial, excluded, keys):
    await trial.run("gemini", [[("navigate", {"url": "ab"})], "Done."], model=OLDER_GEMINI, excluded_actions=excluded)
    assert trial.keys == keys
    assert ("not run (excluded)" in words_in(trial.server.latest())) == (excluded is None)


async def test_an_excluded_action_is_not_run_when_proposed_anyway(trial):
    replies = [lambda body: [trial.click("anthropic", body)], "FAILED: I may not click."]
    result = await trial.run("anthropic", replies, excluded_actions=["click_at"])
    assert (result.status, trial.clicked) == ("failed", [])


async def test_a_batch_with_a_zoom_runs_in_order(trial):
    def batch(body):
        clicks = [trial.click("anthropic", body, name) for name in ("Count", "Save")]
        return [*clicks, ("zoom", {"region": [0, 0, 300, 300]})]

    assert (await trial.run("anthropic", [batch, "Done."])).success
    assert trial.clicked == ["Count", "Save"]
    assert len(images_in(trial.server.latest())) == 2


async def test_a_rate_limit_is_waited_out_and_recorded(trial):
    events = []
    replies = [Http(429, None, {"Retry-After": "0.3"}), lambda body: [trial.click("openai", body)], "Done."]
    assert (await trial.run("openai", replies, on_event=events.append)).success
    assert trial.clicked == ["Count"]
    assert any("Waiting 0.3 s" in str(event) for event in events)


async def test_a_token_cap_ends_the_run_with_its_usage(trial):
    server = ChatServer([{"type": "wait", "seconds": 0}], usage=(3900, 100))
    result = await trial.run("llamacpp", [], server=server, max_tokens=10_000)
    assert (result.status, result.usage.tokens, result.usage.cost_usd) == ("budget", 8000, None)


async def test_a_cost_cap_is_kept_or_refused(trial):
    result = await trial.run("anthropic", [[("screenshot", {})]], max_cost=0.002)
    assert result.status == "budget" and 0 < result.usage.cost_usd <= 0.002
    with pytest.raises(deskhand.UsageError, match="price of claude-sonnet-99 is unknown"):
        await trial.run("anthropic", [], model="claude-sonnet-99", max_cost=1)


@pytest.mark.parametrize("provider", ["llamacpp", "gemini"])
async def test_detect_lists_the_buttons_in_the_models_own_coordinates(trial, provider):
    def click_what_is_listed(body):
        x, y = map(int, re.search(r"'Count' at \((\d+), (\d+)\)", words_in(body)).groups())
        return [click(provider, x, y)] if provider == "gemini" else {"type": "click", "x": x, "y": y}

    await trial.uncover()
    server = SERVERS.get(provider, ChatServer)([click_what_is_listed])
    result = await trial.run(provider, [], server=server, detect=True, step_limit=1)
    assert trial.clicked == ["Count"], result.error


BLIND = Http(500, {"error": {"message": "image input is not supported - hint: you may need to provide the mmproj"}})


@pytest.mark.parametrize(
    ("provider", "routes", "first"),
    [
        ("llamacpp", {"/props": {"modalities": {"vision": False}}}, []),
        ("ollama", {"/api/show": {"capabilities": ["completion"]}}, []),
        ("llamacpp", {"/api/version": {"version": "0.24.0"}, "/api/show": {"capabilities": ["completion"]}}, []),
        ("lmstudio", {"/api/v0/models": {"data": [{"id": "big-70b", "type": "llm"}]}}, []),
        ("together", {}, [BLIND]),
    ],
)
async def test_a_text_only_model_works_by_names(trial, provider, routes, first):
    await trial.uncover()
    server = ChatServer([*first, {"type": "click", "target": "Count"}], routes=routes)
    result = await trial.run(provider, [], server=server, model="big-70b", step_limit=1)
    assert trial.clicked == ["Count"], result.error
    assert not images_of(server.requests[-1]) and "Count" in text_of(server.requests[-1])
