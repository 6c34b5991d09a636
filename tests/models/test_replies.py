"""Reading a reply in the JSON dialect: generous about how it is written, and never guessing what it means."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import ActionError
from deskhand.core.geometry import Size
from deskhand.models.json_dialect.read import read_reply
from deskhand.models.view import Framing

SCREEN = Size(1024, 768)
CLICK = '{"type": "click", "x": 10, "y": 20}'
OTHER = '{"type": "click", "x": 30, "y": 40}'
quickly = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def read(reply, calls=()):
    return read_reply(reply if isinstance(reply, str) else json.dumps(reply), calls, Framing().view(SCREEN))


def words(reply, calls=()):
    return "; ".join(str(proposed.action) for proposed in read(reply, calls).actions)


@pytest.mark.parametrize(
    "reply",
    [
        CLICK,
        f"[{CLICK}]",
        f'{{"actions": [{CLICK}]}}',
        f'{{"thought": "Go.", "action": {CLICK}}}',
        f"```json\n{CLICK}\n```",
        f"I'll click [OK] at {{the top}}, see [1]:\n```\n{CLICK}\n```\nThat should do it.",
        f'The page shows {{"status": "ok"}}. So: {CLICK}',
        f"I will send {CLICK} now.\n```json\n{CLICK}\n```",
        f"<think>Perhaps {OTHER}? No.</think>{CLICK}",
        f"Perhaps {OTHER}? No.\n</think>\n{CLICK}",
        f"Hmm. No.</think>{CLICK}",
        f"<|begin_of_box|>{CLICK}<|end_of_box|>",
        '{"type": "click", "x": 10, "y": 20,}',
        '{"type": "Click", "x": "10", "y": 20.2, "button": "LEFT", "double": "false", "text": null, "keys": []}',
        '{"action": "click", "x": [10, 20], "text": "Save"}',
        '{"action": "click", "params": {"x": 10, "y": 20}}',
        '{"click": {"x": 10, "y": 20}}',
        '<tool_call>{"name": "computer", "arguments": {"action": "left_click", "coordinate": [10, 20]}}</tool_call>',
    ],
)
def test_ways_of_writing_one_click(reply):
    assert words(reply) == "click at (10, 20)"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("click", '{"x": 10, "y": 20}'),
        ("click", {"x": 10, "y": 20}),
        ("computer", CLICK),
        ("act", f"[{CLICK}]"),
        ("act", f'{{"actions": [{CLICK}]}}'),
        ("act", json.dumps({"actions": f"[{CLICK}]"})),
    ],
)
def test_ways_of_calling_a_tool(name, arguments):
    assert words("I will click.", [{"name": name, "arguments": arguments}]) == "click at (10, 20)"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"type": "click", "x": 1, "y": 2, "button": "right", "double": True}, "double right click at (1, 2)"),
        ({"type": "double_click", "x": 1, "y": 2, "modifiers": ["ctrl"]}, "double click at (1, 2) holding ctrl"),
        ({"type": "move", "x": 1023, "y": 767}, "move to (1023, 767)"),
        ({"type": "drag", "x": 1, "y": 2, "to_x": 3, "to_y": 4}, "drag from (1, 2) to (3, 4)"),
        ({"type": "type", "text": '</think>\n```{"a": 1,}'}, "type '</think>\\n```{\"a\": 1,}'"),
        ({"type": "type", "text": 42, "x": 1, "y": 2, "press_enter": True}, "click at (1, 2); type '42'; press enter"),
        ({"type": "press", "key": "Return"}, "press enter"),
        ({"type": "hotkey", "keys": "ctrl+s"}, "press ctrl+s"),
        ({"type": "scroll", "x": 1, "y": 2, "clicks": 5}, "scroll up 5 at (1, 2)"),
        ({"type": "scroll", "clicks": -5}, "scroll down 5"),
        ({"type": "scroll", "direction": "down", "amount": 2}, "scroll down 2"),
        ({"type": "wait", "seconds": 0.5}, "wait 0.5 s"),
        ({"type": "zoom", "region": [10, 20, 110, 70]}, "zoom into 100x50 at (10, 20)"),
        ({"type": "zoom", "region": {"x": 10, "y": 20, "width": 100, "height": 50}}, "zoom into 100x50 at (10, 20)"),
        ({"type": "click", "target": "Save", "x": 1, "y": 2}, "click at (1, 2)"),
        ({"type": "double_click", "target": "a.txt"}, "double click 'a.txt'"),
        ({"type": "click", "target": "Pay", "row": "Bob"}, "click {text: 'Pay', row: 'Bob'}"),
        ({"type": "fill", "target": "Name", "text": ""}, "fill 'Name' with ''"),
        ({"type": "type", "target": "Age", "text": 42, "press_enter": True}, "fill 'Age' with '42'; press enter"),
        ({"type": "select", "target": "Team", "option": "Sales"}, "select 'Sales' in 'Team'"),
        ({"type": "uncheck", "target": "Agree"}, "uncheck 'Agree'"),
        ({"type": "menu", "path": ["File", "Open"]}, "menu 'File > Open'"),
        (f"{CLICK}\n{OTHER}", "click at (10, 20); click at (30, 40)"),
    ],
)
def test_each_action(reply, expected):
    assert words(reply) == expected


@pytest.mark.parametrize(
    ("reply", "done", "text"),
    [
        ({"type": "done", "answer": 42}, True, "42"),
        ({"type": "done"}, True, ""),
        ({"type": "fail", "reason": "No menu."}, False, "No menu."),
        ({"type": "done", "success": False, "answer": "No menu."}, False, "No menu."),
        ({"type": "finish", "completed": False, "answer": "No menu."}, False, "No menu."),
        ({"action": "terminate", "status": "failure"}, False, ""),
    ],
)
def test_endings(reply, done, text):
    finish = read(reply).finish
    assert (finish.done, finish.text) == (done, text)


def test_the_reason_comes_from_the_action_or_else_from_around_it():
    assert read({"type": "wait", "reasoning": "It is loading."}).actions[0].reason == "It is loading."
    assert read({"reasoning": "Delete it.", "actions": [{"type": "wait"}]}).actions[0].reason == "Delete it."
    assert read(f"Delete it.\n```json\n{CLICK}\n```").actions[0].reason == "Delete it."


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("", "empty"),
        ("The task is done.", "no JSON action"),
        ("pyautogui.click(10, 20)", "no JSON action"),
        (f"```python\nrun({CLICK})\n```", "program code"),
        (f"import os\nact({CLICK})", "program code"),
        ("{'type': 'click', 'x': 10, 'y': 20}", "not valid JSON"),
        ('{"type": "click", "x": 5 + 5, "y": 20}', "not valid JSON"),
        (f'[{CLICK}, {{"type": "ty', "incomplete"),
        (f"<think>Maybe {CLICK}", "still thinking"),
        (f"Either {CLICK} or {OTHER}.", "several places"),
        (f'{CLICK}\n{{"x": 30, "y": 40}}', "type"),
        (f'[{CLICK}, "press enter"]', "JSON object"),
        (f'["press enter", {CLICK}]', "JSON object"),
        ('{"type": "click", "x": 10}', "y is missing"),
        ('{"type": "click"}', "x is missing"),
        ('{"type": "fill", "text": "Ada"}', "target is missing"),
        ('{"type": "fill", "target": "Name"}', "text is missing"),
        ('{"type": "check", "target": "Agree", "checked": false}', "no field 'checked'"),
        ('{"type": "click", "target": {"image": "/etc/passwd"}}', "Bad named: target"),
        ('{"type": "click", "x": -5, "y": 20}', "out of range"),
        ('{"type": "click", "x": 1024, "y": 20}', "0 to 1023"),
        ('{"type": "click", "x": 0.5, "y": 0.25}', "fractions"),
        ('{"type": "click", "x": NaN, "y": 20}', "must be a number"),
        ('{"type": "click", "x": true, "y": 20}', "must be a number"),
        ('{"type": "click", "x": 10, "x": 30, "y": 20}', "twice"),
        ('{"type": "click", "x": 10, "y": 20, "modifier": "ctrl"}', "no field 'modifier'"),
        ('{"type": "left_click", "coordinate": [10, 20], "text": "ctrl"}', "no field 'text'"),
        ('{"type": "left_click", "coordinate": [10, 20], "text": "Meta + Shift"}', "no field 'text'"),
        ('{"type": "click", "x": 10, "X": 30, "y": 20}', "twice"),
        ('{"type": "double_click", "x": 10, "y": 20, "clicks": 3}', "numbers of clicks"),
        (f'{{"action": {CLICK}, "button": "right"}}', "'button' inside the action"),
        ('{"actions": [{"type": "done"}], "success": false}', '"fail" action'),
        ('{"type": "right_click", "x": 10, "y": 20, "button": "left"}', "another button"),
        ('{"type": "scroll", "direction": "up", "clicks": -3}', "positive"),
        ('{"type": "press", "key": "Hyperspace"}', "Unknown key"),
        ('{"type": "shell", "command": "ls"}', "no action 'shell'"),
        (f'[{CLICK}, {{"type": "click", "x": 10}}]', "Action 2"),
        (f'[{{"type": "done"}}, {CLICK}]', "Nothing may follow"),
        ('{"actions": []}', "from 1 to"),
        pytest.param(f"[{', '.join([CLICK] * 101)}]", "from 1 to", id="long batch"),
        pytest.param('{"type":' * 10_000 + "1" + "}" * 10_000, "too deeply", id="deep"),
        pytest.param("x" * 500_000, "too long", id="long"),
    ],
)
def test_a_bad_reply_is_refused_with_the_reason(reply, why):
    with pytest.raises(ActionError, match=why):
        read(reply)


@pytest.mark.parametrize(("length", "why"), [(70_000, "not valid JSON"), (80_000, "too long")])
def test_a_tool_call_whose_string_never_closes_is_refused(length, why):
    with pytest.raises(ActionError, match=why):
        read("", [{"name": "type", "arguments": '{"text": "' + '\\"' * length}])


clicks = st.fixed_dictionaries({"type": st.just("click"), "x": st.integers(0, 1023), "y": st.integers(0, 767)})
awkward = st.lists(st.sampled_from(['"', "\\", "{", "}", "[", "]", ",", "\n", "```", "<think>", "</think>", "é", " "]))
typing = st.fixed_dictionaries({"type": st.just("type"), "text": awkward.map("".join) | st.text()})
batches = st.lists(clicks | typing, min_size=1, max_size=4)


@quickly
@given(batches, st.sampled_from(["{}", "Next:\n```json\n{}\n```\nOK.", "<think>[{{</think>\n{}"]), st.booleans())
def test_a_batch_comes_through_any_wrapping_exactly(batch, wrapping, pretty):
    actions = read(wrapping.format(json.dumps(batch, indent=2 if pretty else None, ensure_ascii=pretty))).actions
    assert [p.action.model_dump(include=set(sent)) for p, sent in zip(actions, batch, strict=True)] == batch


@quickly
@given(batches, st.data())
def test_no_part_of_a_truncated_batch_runs(batch, data):
    whole = json.dumps(batch)
    with pytest.raises(ActionError):
        read(whole[: data.draw(st.integers(0, len(whole) - 1))])


names = st.sampled_from(
    "type action actions name arguments function x y to_x to_y text key keys clicks region button double seconds "  # noqa: SIM905
    "target option path fill select menu row "
    "click drag scroll zoom hotkey press wait done move direction coordinate success".split()
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | names | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(names, inner, max_size=5),
    max_leaves=8,
)


@quickly
@given(names, st.dictionaries(names, anything, max_size=4))
def test_any_json_is_refused_or_stays_on_the_screen(kind, fields):
    proposed = ()
    with contextlib.suppress(ActionError):
        proposed = read({"type": kind, "x": 5, "y": 5} | fields).actions
    for each in proposed:
        each.action.check_within(SCREEN)
