"""One scripted run is learned, and then played while the application changes."""

import asyncio
import os
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

import deskhand
from deskhand import learn, play
from deskhand.core.errors import UsageError
from deskhand.routines import load_routine
from tests.routines.demonstration import Script, click, demonstrate, press, wait, write
from tests.routines.desk import DARK, open_desk
from tests.support.cli import deskhand_json

CITIES = ["Athens", "Berlin", "Cairo", "Dublin", "Geneva", "Helsinki", "Lisbon", "Madrid", "Nairobi", "Oslo", "Prague"]
CITIES += ["Seoul", "Toronto", "Vienna", "Warsaw", "Zagreb"]
VALUES = {"customer": "Bob Roy", "invoice": "1047"}
DEEDS = [["Save", {"Customer": "Bob Roy", "Amount": "s3cr3t-x", "PIN": ""}, True], ["Pay", "1047"]]


def show(task, moves, desk, folder, **options):
    return asyncio.run(demonstrate(task, moves, runs_dir=folder / "runs", **desk.options, **options))


@pytest.fixture(scope="module")
def order(box, tmp_path_factory):
    """The run has two idle clicks and reaches a field by Tab, where it types a secret that the field shows."""
    folder = tmp_path_factory.mktemp("order")
    env = {"DESKHAND_HOME": str(folder / "home")}
    with open_desk(box) as desk, mock.patch.dict(os.environ, env):
        at = desk.centre
        moves = [click((760, 500)), click(at("Customer")), write("Ann Lee"), press("tab"), write("{{secret:CODE}}")]
        moves += [click(at("status")), click(at("Urgent")), click(at("Save")), wait(), click(at("1042")), wait()]
        task, env = 'Save an order for "Ann Lee", and pay invoice "1042".', env | {"DESKHAND_SECRET_CODE": "s3cr3t-x"}
        return learn(show(task, moves, desk, folder, secrets=["CODE"], env=env), folder / "order.yaml")


@pytest.fixture(scope="module")
def save(box, tmp_path_factory):
    folder = tmp_path_factory.mktemp("save")
    with open_desk(box) as desk, mock.patch.dict(os.environ, {"DESKHAND_HOME": str(folder / "home")}):
        return learn(show("Save it.", [click(desk.centre("Save")), wait()], desk, folder, env={}), folder / "save.yaml")


@pytest.fixture(autouse=True)
def secret(isolated, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_CODE", "s3cr3t-x")


def replay(path, desk, values=None, timeout=60, **options):
    return play(replace(load_routine(path), timeout=timeout), values, **desk.options, **options)


def test_the_routine_is_short_and_says_what_it_means(order):
    routine = load_routine(order)
    assert routine.params == {"customer": "Ann Lee", "invoice": "1042"}
    assert [step.describe({}) for step in routine.steps] == [
        "type '{{customer}}' into the field \"Customer\"",
        "type '{{secret:CODE}}' into the field \"Amount\"",
        'check "Urgent"',
        'click "Save"',
        'click "Pay" in the row "Invoice {{invoice}}"',
    ]
    assert routine.steps[3].expect.line == ("Saved order # for {{customer}}",)
    assert "s3cr3t" not in routine.text and len(routine.text.splitlines()) < 45


@pytest.mark.parametrize(
    "look",
    [
        {"at": (140, 70), "late": 700, "busy": 9000, "delay": 1200, "urgent": True},
        {"colours": DARK, "size": 18, "font": "DejaVu Serif", "fields": ["PIN", "Amount", "Customer"], "at": (0, 20)}
        | {"buttons": ["Share", "Clear", "Save"], "invoices": ["1047", "1042", "1041"]},
    ],
    ids=["moved and slow", "restyled and reordered"],
)
def test_it_does_the_same_with_new_values(box, order, look):
    with open_desk(box, **look) as desk:
        result = replay(order, desk, VALUES)
    assert (result.status, desk.reported) == ("succeeded", DEEDS), result.error


def test_the_picture_of_the_old_value_is_not_taken_for_the_new_one(box, order):
    routine = load_routine(order)
    with open_desk(box, invoices=["1041", "1042"]) as desk:
        result = play(replace(routine, steps=routine.steps[-1:], timeout=0), VALUES, **desk.options)
    assert (result.status, desk.reported) == ("drift", [])


@pytest.mark.parametrize(
    ("look", "strict", "said"),
    [
        ({"at": (140, 40), "buttons": ["Share", "Save"]}, True, None),
        ({"size": 17}, True, "looks different"),
        ({"buttons": ["Share", "Save as"]}, False, "found no match"),
        ({"buttons": ["Save", "Share", "Save"]}, False, "found 2 matches"),
    ],
    ids=["moved", "strict", "removed", "duplicated"],
)
def test_a_moved_button_is_found_and_any_doubt_halts(box, save, look, strict, said):
    text = save.read_text()
    with open_desk(box, **look) as desk:
        result = replay(save, desk, strict=strict, timeout=0 if said else 60)
    assert [each[0] for each in desk.reported] == ([] if said else ["Save"])
    assert result.success if not said else result.status == "drift" and said in result.error
    assert save.read_text() == text


def test_another_result_is_not_success(box, save):
    with open_desk(box, answer="Error: the ledger is locked") as desk:
        result = replay(save, desk, timeout=1)
    assert result.status == "drift" and len(desk.reported) == 1


def test_edited_words_win_over_the_picture(box, save):
    edited = save.with_name("edited.yaml")
    edited.write_text(save.read_text().replace("text: Save", "text: Share").partition("    expect")[0])
    with open_desk(box) as desk:
        assert replay(edited, desk).success
    assert [each[0] for each in desk.reported] == ["Share"]


def test_a_parameter_is_scrolled_to_and_clicked(box, tmp_path):
    with open_desk(box, cities=CITIES) as desk:
        cities = desk.rect("cities")
        scroll = {"type": "scroll", "direction": "down", "clicks": 1, **cities.centre._asdict()}
        run = show("Choose Madrid.", [scroll, click((cities.right - 15, cities.y + 48))], desk, tmp_path)
    status, said = deskhand_json("learn", run, "-o", "city.yaml", "--param", "city=Madrid")
    assert (status, said["steps"], said["params"]) == (0, 1, {"city": "Madrid"})
    with open_desk(box, cities=CITIES, at=(10, 90)) as desk:
        assert replay("city.yaml", desk, {"city": "Zagreb"}).success
        assert replay("city.yaml", desk, {"city": "Athens"}).success
    assert desk.reported == [["City", "Zagreb"], ["City", "Athens"]]
    with pytest.raises(UsageError, match="Nothing typed or clicked 'Rome'"):
        learn(run, "other.yaml", {"city": "Rome"})


def test_only_a_success_is_learned(box):
    result = deskhand.run("Wait.", model=Script([]), desktop=box.address, password=box.password, check=lambda: False)
    with pytest.raises(UsageError, match="is failed"):
        learn(result.run_dir, "r.yaml")
    assert not Path("r.yaml").exists()


def test_a_renamed_button_is_healed_and_the_diff_applies(box):
    text = """# Kept as it is.
steps:
  - command: click  # the old name
    target: Publish
    timeout: 0
    expect: Share is done

  - {command: click, target: Pay, row: Invoice 1041, expect: Paid}
"""
    Path("r.yaml").write_text(text)
    with open_desk(box) as desk:
        result = play("r.yaml", heal=True, model=Script([click(desk.centre("Share"))]), **desk.options)
        assert (result.status, result.usage.model_calls, Path("r.yaml").read_text()) == ("succeeded", 2, text)
        subprocess.run(["patch", "r.yaml", result.repair], check=True, capture_output=True)
        assert play("r.yaml", **desk.options).success
    assert [each[0] for each in desk.reported] == ["Share", "Pay"] * 2
    assert Path("r.yaml").read_text().startswith("# Kept as it is.")


def test_no_model_is_asked_to_find_a_record_that_is_not_there(box):
    Path("r.yaml").write_text("- {command: click, target: Pay, row: Invoice 1043, timeout: 0}")
    with open_desk(box) as desk:
        result = play("r.yaml", heal=True, model=Script([click(desk.centre("1042"))]), **desk.options)
    assert (result.status, result.usage.model_calls, desk.reported) == ("drift", 0, [])


def test_tab_is_not_trusted_once_the_controls_are_in_another_order(box, tmp_path):
    with open_desk(box) as desk:
        moves = [click(desk.centre("PIN")), *[press("tab")] * 2, press("space"), wait()]
        learn(show("Save it by keyboard.", moves, desk, tmp_path), "keys.yaml")
    assert [each[0] for each in desk.reported] == ["Save"]
    with open_desk(box, buttons=["Share", "Save", "Clear"]) as desk:
        result = replay("keys.yaml", desk, timeout=0)
    assert (result.status, desk.reported) == ("drift", []) and "in that order" in result.error
