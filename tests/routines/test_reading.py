import json
import re
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deskhand.core.errors import UsageError
from deskhand.routines import Routine, comparing, load_routine, schema, template
from deskhand.safety.secrets import Secrets
from deskhand.screen.queries import Doubt

ROOT = Path(__file__).parents[2]
SAMPLES = [
    *(ROOT / "examples/routines").iterdir(),
    *(ROOT / "examples/applications").glob("*.yaml"),
    *(ROOT / "tests/formats/routine_v1").glob("*.yaml"),
]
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


def test_the_schema_in_the_package_is_the_one_that_the_steps_give():
    assert json.loads(schema.written()) == schema.schema() == SCHEMA
    for wrong in ({"command": "clik"}, {"command": "stop", "target": "Save"}, {"command": "if", "then": []}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate([wrong], SCHEMA)


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("command: type\n  text: Flat #42", "takes '#42' for a comment. Put the text in quotes, as \"Flat #42\""),
        ("command: click\n  target: Pay\n  row: Invoice #1042", "line 3: In row in the target of step 1"),
        ('command: type\n  text: "C:\\temp\\report.txt"', "line 2: This looks like a Windows path"),
        ("command: type\n  text: “hello”", "the quotes are curly"),
    ],
)
def test_a_slip_of_yaml_is_named_and_not_typed(step, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        load(f"- {step}\n")


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Flat  # a comment", "Flat"),
        ("'C:\\temp'", "C:\\temp"),
        ('"Name:\\tAda"', "Name:\tAda"),
        ("'{{a.b}}'", "{{a.b}}"),
    ],
)
def test_what_is_no_slip_still_plays(written, typed):
    assert actions(load(f"- command: type\n  text: {written}\n")) == [f"type {typed!r}"]


LOOP = "- {command: read_table, into: rows}\n- {command: for_each, in: rows, steps: [%s]}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LOOP % "{command: clik}", "line 2: Unknown command 'clik' in step 2.1"),
        (
            LOOP % "{command: type, text: '{{rwo.Sum}}'}",
            "Step 2.1 uses {{rwo.Sum}}, but 'rwo' is no row here. Did you mean",
        ),
        (LOOP % "{command: type, text: '{{rows}}'}", "which is a table"),
        ("- {command: for_each, in: rows, steps: [{command: ping}]}", "'rows', which is no table"),
        ("- {command: if, when: A, then: [{command: ping}], else: [{command: press, key: entr}]}", "step 1.2 (press)"),
        ("- {command: if, when: {value: '1'}, then: [{command: ping}]}", "Give a `value` with `equals`"),
        ("- {command: if, when: {value: '1', above: lots}, then: [{command: ping}]}", "take a number"),
        ("- {command: repeat, until: Done, max: 3}", "needs its `steps`"),
        ("- {command: call, routine: r.yaml}", "cycle: r.yaml > r.yaml"),
        ("- {command: call, routine: sub/a.yaml, with: {nme: x}}", "no parameter of sub/a.yaml. Did you mean 'name'?"),
        ("- {command: call, routine: sub/a.yaml}", "needs a value for name"),
        ("- {command: call, routine: sub/bad.yaml}", "bad.yaml, line 2: Unknown command"),
        ("- {command: call, routine: sub/a.yaml, with: {name: '{{secret:PIN}}'}}", "marks it `secret`"),
        ("- {command: call, routine: bomb0.yaml}", "past the limit of 10,000 steps"),
        ("params: {pin: {secret: true}}\nsteps: [{command: click, target: '{{pin}}'}]", "can only be typed"),
        ("params: {size: {default: XL, choices: [S, M]}}\nsteps: [{command: ping}]", "not one of its choices"),
        ("params: {code: {pattern: '[0-9'}}\nsteps: [{command: ping}]", "no regular expression"),
        ("cleanup: [{command: clik}]\nsteps: [{command: ping}]", "in cleanup step 1"),
        ("- " + "{command: if, when: A, then: [" * 13 + "{command: ping}" + "]}" * 13, "limit of 12"),
    ],
    ids=range(19),
)
def test_the_whole_tree_is_checked_before_the_first_action(text, said):
    Path("sub").mkdir()
    Path("sub/a.yaml").write_text("- {command: type, text: '{{name}}'}")
    Path("sub/bad.yaml").write_text("- {command: ping}\n- {command: clik}")
    for n in range(10):
        Path(f"bomb{n}.yaml").write_text(
            f"- {{command: call, routine: bomb{n + 1}.yaml}}\n" * 9 if n < 9 else "[{command: ping}]"
        )
    with pytest.raises(UsageError, match=re.escape(said)):
        load(text)


def test_values_keep_their_characters_and_their_rules():
    routine = load("""
    params:
      size: {default: no, choices: [no, 007, 1.10]}
      code: {pattern: "[0-9]{4}"}
      pin: {secret: true, pattern: a+}
    steps: [{command: type, text: "{{size}} {{code}} {{pin}}"}]
    """)
    assert routine.params == {"size": "no", "code": None, "pin": None}
    assert routine.bind({"size": "1.10", "code": "0042", "pin": "aa"})["size"] == "1.10"
    for wrong, said in [
        ({"size": "7"}, "not one of its choices"),
        ({"code": "12345"}, "does not match"),
        ({"pin": "xyz"}, "pin has a"),
    ]:
        with pytest.raises(UsageError, match=said) as caught:
            routine.bind({"code": "0042", "pin": "a"} | wrong)
        assert "xyz" not in str(caught.value)


@pytest.mark.parametrize(
    ("value", "test", "other", "answer"),
    [
        ("007", "equals", "7", False),
        ("9", "above", "10", False),
        ("$1,250.00", "above", "1000", True),
        ("1.250,00 €", "above", "1000", True),
        ("(12.50)", "below", "0", True),
        ("12,50", "below", "13", True),
        ("1,250", "above", "1", True),
        ("1,250", "above", "1000", None),
        ("n/a", "above", "0", None),
        ("", "below", "1", None),
    ],
)
def test_a_comparison_is_true_false_or_cannot_be_told(value, test, other, answer):
    if answer is None:
        with pytest.raises(Doubt):
            comparing.holds(value, test, other)
    else:
        assert comparing.holds(value, test, other) is answer
