"""An edit changes what it is about, and no other character of the file."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand.core.errors import UsageError
from deskhand.servers.dashboard.studio.document import Conflict, Document
from deskhand.servers.dashboard.studio.splicing import Item

ROUTINE = """\
# Orders, für Köln
params: {name: Ada}   # who

steps:
  # First the name
  - command: type
    target: Name   # the top one
    text: "{{name}}"

  - {command: press, key: enter}
  - command: if
    when: Saved
    then:
    - command: type
      text: |
        two
        lines
# The end
cleanup: [{command: press, key: escape}]
"""
WAIT = {"command": "wait", "seconds": 2}


def opened(text, name="order.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Document(Path(name))


def test_comments_and_layout_stay_and_a_comment_goes_with_its_step():
    document = opened(ROUTINE)
    document.assign([(["steps", 0, "target"], "Customer #2"), (["steps", 1, "expect", "gone"], "007")])
    assert document.move(["steps", 0], ["steps", 2, "else"], 0) == ["steps", 1, "else", 0]
    document.wrap(["steps", 0], {"command": "repeat", "until": "Done"}, "steps")
    document.declare("city", "Köln")
    document.save()
    assert Path("order.yaml").read_text() == (
        """\
# Orders, für Köln
params: {name: Ada, city: Köln}   # who

steps:

  - command: repeat
    until: Done
    steps:
      - {command: press, key: enter, expect: {gone: '007'}}
  - command: if
    when: Saved
    then:
    - command: type
      text: |
        two
        lines
    else:
      # First the name
      - command: type
        target: 'Customer #2'   # the top one
        text: "{{name}}"
# The end
cleanup: [{command: press, key: escape}]
"""
    )
    for _ in range(4):
        document.undo()
    assert document.now.text == ROUTINE


STYLES = {
    "yaml": ROUTINE,
    "no last newline": ROUTINE.partition("# The end")[0] + "  - command: ping",
    "json": json.dumps(yaml.safe_load(ROUTINE), indent="\t"),
    "one line": json.dumps(yaml.safe_load(ROUTINE)["steps"]),
    "bare list": "# Mine\n" + yaml.safe_dump(yaml.safe_load(ROUTINE)["steps"]),
}


def plain(document):
    def tree(block):
        return [(step.step and step.step.describe({}), [tree(each) for each in step.blocks]) for step in block.steps]

    return [tree(block) for block in document.now.sections]


def lists(blocks, trees):
    for block, tree in zip(blocks, trees, strict=True):
        yield block, tree
        for step, (_, inner) in zip(block.steps, tree, strict=True):
            yield from lists(step.blocks, inner)


def shape(trees):
    """An `if` with no steps has no description, so only what has no steps within it is compared by its words."""
    return [[shape(inner) if inner else text for text, inner in tree] for tree in trees]


@settings(derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(list(STYLES)), st.data())
def test_any_series_of_edits_does_to_the_steps_what_it_would_do_to_lists(style, data):
    document = opened(STYLES[style])
    for _ in range(5):
        expected = plain(document)
        every = list(lists(document.now.sections, expected))
        (block, tree), (goal, other) = (data.draw(st.sampled_from(every)) for _ in range(2))
        index, place = (data.draw(st.integers(0, len(each))) for each in (tree, other))
        path = (*block.path, index)
        if index == len(tree) or goal.path[: len(path)] == path:
            document.insert(goal.path, place, [Item.of(WAIT)])
            other.insert(place, ("wait seconds=2", []))
        elif data.draw(st.booleans()):
            document.move(path, goal.path, place)
            other.insert(place, tree[index])
            del tree[index + (tree is other and place <= index)]
        else:
            document.delete(path)
            del tree[index]
        assert shape(plain(document)) == shape(expected), document.now.text
    if style in ("json", "one line"):
        assert json.loads(document.now.text) is not None


def test_a_change_made_elsewhere_is_never_overwritten_and_neither_text_is_lost():
    document = opened(ROUTINE)
    document.delete(["steps", 1])
    mine = document.now.text
    Path("order.yaml").write_text(theirs := ROUTINE.replace("enter", "tab"))
    with pytest.raises(Conflict):
        document.save()
    document.reload()
    assert Path("order.yaml").read_text() == document.now.text == theirs
    document.undo()
    assert document.now.text == mine


def test_a_routine_that_could_not_be_played_is_not_saved_and_its_fault_is_at_its_step():
    document = opened(ROUTINE)
    document.assign([(["steps", 2, "then", 0, "text"], None)])
    assert [step.at.number for step in document.now.walk() if step.problem] == ["3.1"]
    with pytest.raises(UsageError, match="could not be played"):
        document.save()
    assert Path("order.yaml").read_text() == ROUTINE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_from_windows_keeps_its_line_ends_and_encoding(encoding):
    document = opened(ROUTINE.replace("\n", "\r\n").encode(encoding))
    document.assign([(["steps", 1, "key"], "tab")])
    document.save()
    assert Path("order.yaml").read_bytes() == ROUTINE.replace("enter", "tab").replace("\n", "\r\n").encode(encoding)


def test_a_step_that_is_an_alias_is_left_to_the_text():
    document = opened(text := "- &go {command: press, key: enter}\n- {command: ping}\n- *go\n")
    for edit in (lambda: document.delete([2]), lambda: document.assign([([2, "key"], "tab")])):
        with pytest.raises(UsageError, match="alias"):
            edit()
    assert document.now.text == text


def test_the_first_parameter_of_a_bare_list_leaves_its_other_names_working():
    document = opened("# Mine\n- {command: type, text: '{{name}}'}\n")
    document.declare("city", "Bonn")
    assert document.now.routine.params == {"name": None, "city": "Bonn"} and document.now.text.startswith("# Mine\n")
