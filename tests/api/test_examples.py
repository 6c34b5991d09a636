"""The examples in docs/python.md, as they stand, with a scripted server where the reader has a model."""

import re
from pathlib import Path

import pytest

import deskhand
from tests.support.chat_server import ChatServer
from tests.support.scripted import DONE, model_options, typed

EXAMPLES = re.findall(
    r"^## ([^\n]+)\n(?:(?!^## ).)*?```python\n(.*?)```",
    (Path(__file__).parents[2] / "docs/python.md").read_text(),
    re.S | re.M,
)
TERMINAL = {"type": "click", "x": 50, "y": 780}
PAUSE = {"type": "wait", "seconds": 3}


@pytest.mark.parametrize(("title", "code"), EXAMPLES, ids=[title for title, _ in EXAMPLES])
def test_example(title, code, request, monkeypatch):
    replies = [TERMINAL, [PAUSE, typed("touch done\n"), PAUSE], DONE] if "check=" in code else [TERMINAL, DONE]
    with ChatServer(replies) as server:
        monkeypatch.setenv("DESKHAND_PROVIDER", "llamacpp")
        monkeypatch.setenv("DESKHAND_BASE_URL", server.url)
        assert "assert" in code or "expect(" in code
        exec(compile(code, title, "exec"), names := {"__name__": __name__})
    for test in (value for name, value in names.items() if name.startswith("test_")):
        test(request.getfixturevalue("deskhand_sandbox"), request.getfixturevalue("deskhand_desktop"))


async def test_the_blocking_forms_work_inside_a_running_loop(form):
    with ChatServer([form.click("Save"), DONE]) as server:
        assert deskhand.run("Save", **form.options, **model_options(server)).success
    with deskhand.connect(**form.options) as desktop:
        assert desktop.click(*form.centre("Count")).changed
        with pytest.raises(deskhand.ActionError, match="outside"):
            desktop.click(5000, 5)
    assert form.state.clicked == ["Save", "Count"]


def test_every_public_name_exists():
    assert all(getattr(deskhand, name) for name in deskhand.__all__)
    assert not hasattr(deskhand, "nonsense")
