import json
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deskhand.control.commands import COMMANDS
from deskhand.core.errors import UsageError
from deskhand.routines import Routine, load_routine, reader, template
from deskhand.safety.secrets import Secrets

ROOT = Path(__file__).parents[2]
SAMPLES = [*(ROOT / "examples/routines").iterdir(), ROOT / "tests/formats/routine_v1/order.yaml"]
SCHEMA = json.loads((files("deskhand.routines") / "routine.schema.json").read_text())


def load(text, encoding="utf-8"):
    Path("r.yaml").write_bytes(text.encode(encoding))
    return load_routine("r.yaml")


def actions(routine, **values):
    return [str(step.method(routine.bind(values)).action()) for step in routine.steps]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_type_them(encoding):
    text = """Actions:\r
- {Command: CLICK, X: "10", y: 20.0, button: Right}\r
- {command: " Sleep", seconds: '0.5'}\r
- {command: hotkey, keys: [ctrl, 1]}\r
- {command: drag, start: {x: "1", y: 2}, end: [3, 4], move_duration: 1}\r
- {command: type, text: Spaß}\r
"""
    expected = ["right click at (10, 20)", "wait 0.5 s", "press ctrl+1", "drag from (1, 2) to (3, 4)", "type 'Spaß'"]
    assert actions(load(text, encoding)) == expected


@pytest.mark.parametrize("text", ["no", "007", "1.10", "1e3", "12:30", "0x1F", "a = {{1, 2}, {3}}"])
def test_text_is_its_characters(text):
    assert actions(load(f"- command: type\n  text: {text}\n")) == [f"type {text!r}"]


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("command: clik", "Unknown command 'clik' in step 2. Did you mean 'click'?"),
        ("click: Save", "Write it as `command: click`"),
        ("{command: click, traget: Save}", "Did you mean 'target'?"),
        ("{command: click, x: 5}", "give both x and y"),
        ("{command: click, x: 5, y: 5, target: Save}", "not both"),
        ("{command: press, key: entr}", "Did you mean 'enter'?"),
        ("{command: type, text: }", "Put it in quotes"),
        ("{command: click, target: {image: none.png}}", "Cannot read none.png"),
        ("{command: click, target: {image: r.yaml}}", "not a PNG"),
        ("{command: click, target: {near: Total}}", "Say what"),
        ("{command: click, target: Save, expect: ''}", "must be 1 to 500 characters"),
        ("{command: click, target: Save, expect: {}}", "Say what"),
        ("{command: expect, text: '{{secret:X}}'}", "can only be typed"),
        ("{command: clipboard, text: '{{secret:X}}'}", "never goes on the clipboard"),
        ("{command: type, target: '{{field}}'}", "text: Field required"),
        ("{command: hotkey, keys: ['{{key}}', [a]]}", "a key name or a list"),
        ("{command: click, x: '{{x}}', y: 1, button: rihgt}", "button: Input should be"),
        ("{command: drag, start: {x: 1, X: 2, y: 3}, end: [4, 5]}", "twice"),
        ("{command: s, path: ~no-such-user/a.png}", "cannot be a file's path"),
        ('{command: s, path: "a\\0.png"}', "cannot be a file's path"),
        ("{command: wait, seconds: -1}", "greater than or equal to 0"),
    ],
)
def test_a_fault_names_its_file_line_and_step(step, said):
    with pytest.raises(UsageError) as caught:
        load(f"- command: ping\n- {step}\n")
    assert str(caught.value).startswith("r.yaml, line 2: ")
    assert said in str(caught.value) and "step 2" in str(caught.value).lower()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "a list of steps"),
        ("[]", "no steps"),
        ("command: ping", "Put `- ` before"),
        ("version: 2\nnew: 1\nsteps: []", "reads version 1"),
        ("params: {name: }\nsteps: [{command: type, text: '{{nme}}'}]", "Did you mean 'name'?"),
        ("- &a {command: ping}\n" + "- *a\n" * 10_000, "limit of 10,000"),
    ],
    ids=range(6),
)
def test_a_fault_in_the_whole_file(text, said):
    with pytest.raises(UsageError, match=said.replace("?", ".")):
        load(text)


def test_values_are_checked_before_anything_is_sent():
    routine = load("- {command: click, x: '{{x}}', y: 1}\n- {command: click, target: 'Invoice {{n}} *'}")
    assert routine.params == {"x": None, "n": None}
    for values, said in [
        ({"x": 1}, "needs a value for: n"),
        ({"x": 1, "n": 1, "xx": 1}, "no parameter 'xx'"),
        ({"x": "left", "n": 1}, "line 1: In step 1"),
        ({"x": 1, "n": " "}, "n is empty"),
    ]:
        with pytest.raises(UsageError, match=said):
            routine.bind(values)


def test_a_parameter_can_stand_in_any_text_or_number():
    steps = """
- {command: click, x: '{{n}}', y: '1{{n}}', clicks: '{{n}}', button: '{{button}}', hold: '{{key}}'}
- {command: scroll, amount: '-{{n}}', axis: '{{axis}}', settle: '{{settle}}'}
- {command: hotkey, keys: ['{{key}}', 'f{{n}}']}
"""
    assert actions(load(steps), n=2, button="right", key="alt", axis="horizontal", settle="false") == [
        "double right click at (2, 12) holding alt", "scroll right 2", "press alt+f2",
    ]  # fmt: skip


PIECES = st.lists(st.sampled_from(["{", "}", "{{", "}}", "secret:", "X", "{{secret:X}}", "{{b}}", " "])).map("".join)


@given(PIECES, PIECES)
@settings(derandomize=True, max_examples=100, deadline=None)
@example("{{secr", "et:X}}")
@example("{{secret:X}}", "{{b}}")
def test_a_value_never_becomes_a_secret_or_another_value(a, b):
    pieces = template.fill_for_typing("{{a}}{{b}}-{{secret:X}}", {"a": a, "b": b})
    assert "".join(map(Secrets({"X": "hunter2"}).fill, pieces)) == f"{a}{b}-hunter2"


def test_four_braces_type_two():
    assert actions(load("- {command: type, text: '{{{{name}}}}'}")) == ["type '{{name}}'"]


def test_a_value_cannot_steer_a_screenshot_out_of_its_folder():
    [step] = load("- {command: s, path: 'shots/{{name}}.png'}").steps
    assert step.file({"name": "../../x"}).parent == Path("shots")


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_samples_fit_the_schema_and_survive_packing(path):
    jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    routine = load_routine(path)
    again = Routine.unpack(json.loads(json.dumps(routine.pack())))
    assert [step.describe({}) for step in again.steps] == [step.describe({}) for step in routine.steps]
    assert {name: each.data for name, each in again.images.items()} == {n: e.data for n, e in routine.images.items()}


def test_the_schema_knows_what_the_reader_knows():
    known = {key for command in [*COMMANDS, "expect", "read", *reader.VERBS] for key in reader.step_keys(command)}
    defs = SCHEMA["$defs"]
    assert set(defs["step"]["properties"]) == {"command", *known, *reader.REMARKS}
    assert set(defs["target"]["anyOf"][1]["properties"]) == set(reader.TARGET_KEYS)
    assert set(defs["expect"]["anyOf"][1]["properties"]) == set(reader.EXPECT_KEYS)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate([{"command": "clik"}], SCHEMA)
