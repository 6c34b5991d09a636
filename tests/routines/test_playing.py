"""Routines written by hand, on real desktops."""

import json
import signal
from pathlib import Path

import pytest

from deskhand import play
from deskhand.core.errors import UsageError
from deskhand.runs.catalog import list_runs
from tests.routines.desk import DARK, open_desk
from tests.support.cli import deskhand, deskhand_json, start_deskhand
from tests.support.form import until
from tests.support.vnc_servers import qemu
from tests.support.witnesses import Guest

EXAMPLES = Path(__file__).parents[2] / "examples/routines"


def routine(*steps, timeout=60):
    Path("r.json").write_text(json.dumps({"steps": steps, "timeout": timeout}))
    return "r.json"


def test_a_form_is_filled_by_its_labels_and_read_back(box, monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "hunter2")
    file = routine(
        {"command": "read", "label": "Amount", "into": "was"},
        {"command": "type", "target": "Customer", "text": "{{name}}"},
        {"command": "type", "target": "Amount", "text": ""},
        {"command": "type", "target": "PIN", "text": "{{secret:PIN}}"},
        {"command": "click", "target": "Urgent", "expect": {"checked": True}},
        {"command": "click", "target": "Save", "expect": "Saved order"},
        {"command": "s", "path": "shots/{{was}}.png", "region": {"x": 0, "y": 0, "width": 50, "height": 50}},
    )
    with open_desk(box, filled="0042", urgent=True, delay=600) as desk:
        status, result = deskhand_json("play", file, *desk.flags, "--set", "name=Ann {{secret:PIN}}")
    assert desk.reported == [["Save", {"Customer": "Ann {{secret:PIN}}", "Amount": "", "PIN": "hunter2"}, True]]
    assert (status, result["values"], result["usage"]["model_calls"]) == (0, {"was": "0042"}, 0)
    assert Path("shots/0042.png").read_bytes().startswith(b"\x89PNG")
    assert not any(b"hunter2" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ({"target": "Pay"}, "found 3 matches"),
        ({"target": "Pay", "near": "Invoice 1043"}, 'saw only "Invoice 1041"'),
        ({"target": "Pay", "near": "Invoice 1042", "expect": "Paid"}, "no match beside it"),
        ({"target": "Shave"}, 'saw only "Save"'),
    ],
)
def test_it_halts_and_does_not_guess(box, step, said):
    with open_desk(box, unpayable="1042", invoices=["1041", "1042", "1047", "1048"]) as desk:
        result = play(routine({"command": "click", **step}, timeout=0), **desk.options)
    assert (result.status, desk.reported) == ("drift", [])
    assert said in result.error and Path(result.error.rpartition("Screen: ")[2]).is_file()


@pytest.mark.parametrize(
    ("target", "status", "reported"),
    [("Save", "succeeded", ["Save", "Share"]), ("Skip", "succeeded", ["Share"]), ("Pay", "drift", [])],
)
def test_an_optional_step_is_left_out_only_if_its_target_is_absent(box, target, status, reported):
    first = {"command": "click", "target": target, "optional": True, "timeout": 0}
    with open_desk(box) as desk:
        result = play(routine(first, {"command": "click", "target": "Share", "expect": "done"}), **desk.options)
    assert (result.status, [each[0] for each in desk.reported]) == (status, reported)


def test_a_console_with_no_tablet_can_be_read_and_typed_into():
    file = routine({"command": "expect", "text": "Booting from Hard Disk"}, {"command": "type", "text": "go\n"})
    with qemu(tablet=False) as machine:
        guest = Guest(machine)
        assert play(file, desktop=machine.address).status == "succeeded"
        assert until(lambda: guest.text() == "go\n")


def test_a_result_that_was_there_already_must_outlast_the_answer(box):
    with open_desk(box, status="Saved", answer="Not saved", delay=300) as desk:
        result = play(routine({"command": "click", "target": "Save", "expect": "Saved"}, timeout=2), **desk.options)
    assert (result.status, len(desk.reported)) == ("drift", 1)


def test_an_image_is_found_in_another_theme_and_its_look_alike_is_not(box):
    with open_desk(box) as desk:
        icon = dict(zip(("x", "y", "width", "height"), desk.rect("gear"), strict=True))
        assert play(routine({"command": "s", "path": "up.png", "region": icon}), **desk.options).success
    file = routine({"command": "click", "target": {"image": "up.png"}}, timeout=0)
    for look, reported in [({"colours": DARK, "at": (90, 60)}, [["Icon"]]), ({"icon": "down"}, [])]:
        with open_desk(box, **look) as desk:
            assert play(file, **desk.options).success is bool(reported)
            assert until(lambda desk=desk, reported=reported: desk.reported == reported)


def test_a_fault_or_a_dry_run_sends_nothing(box):
    with open_desk(box) as desk:
        first = {"command": "click", **desk.centre("Save")._asdict()}
        done = deskhand("play", routine(first, {"command": "press", "key": "entr"}), *desk.flags)
        assert done.returncode == 2 and "step 2" in done.stderr
        result = play(routine(first), dry_run=True, **desk.options)
        assert result.status == "dry_run" and "1. click" in result.answer
        with pytest.raises(UsageError, match="DESKHAND_SECRET_PIN"):
            play(routine(first, {"command": "type", "text": "{{secret:PIN}}"}), **desk.options)
    assert desk.reported == []


def test_a_models_limits_do_not_cut_a_routine_short(box, monkeypatch):
    monkeypatch.setenv("DESKHAND_TIMEOUT", "0.01")
    file = routine(*({"command": "move", "x": n, "y": 9, "settle": False} for n in range(9, 60)))
    options = {"desktop": box.address, "password": box.password}
    assert (result := play(file, **options)).success and result.steps == 51
    assert play(file, step_limit=2, **options).status == "step_limit"


@pytest.mark.parametrize(("expect", "status", "later"), [({"expect": "Paid"}, "succeeded", 1), ({}, "unknown", 0)])
def test_a_killed_run_goes_on_only_if_the_screen_shows_what_happened(box, expect, status, later):
    file = routine(
        {"command": "read", "label": "Customer", "into": "who"},
        {"command": "click", "target": "Pay", "row": "Invoice 1042", **expect},
        {"command": "wait", "seconds": "{{pause}}"},
        {"command": "click", "target": "Share", "expect": "done"},
    )
    with open_desk(box, filled="Ann") as desk:
        process = start_deskhand("play", file, *desk.flags, "--set", "pause=600")
        until(lambda: desk.reported, 150)
        process.send_signal(signal.SIGKILL)
        process.communicate()
        # Wherever the kill fell, leave the journal as it was between the intent and its result.
        journal = list_runs(Path("runs"))[0] / "journal.jsonl"
        lines = journal.read_text().splitlines(keepends=True)
        journal.write_text("".join(lines[: next(n for n, line in enumerate(lines) if '"intended"' in line) + 1]))
        result = play(file, {"pause": 0}, resume=journal.parent, **desk.options)
    assert (result.status, result.values) == (status, {"who": "Ann"})
    assert [each[0] for each in desk.reported] == ["Pay", *["Share"] * later]


@pytest.mark.parametrize(
    ("name", "check", "values"),
    [
        ("click_type_screenshot.json", "grep -q 'Hello from Deskhand' hello.txt", None),
        ("vim_c_program.yaml", "./product | grep -q 42", {"product": "42"}),
        ("drag_and_scroll.yaml", "true", None),
    ],
)
def test_examples_work_in_the_sandbox(name, check, values):
    result = play(EXAMPLES / name, desktop="sandbox", check=f'cd "$DESKHAND_SANDBOX_HOME" && {check}')
    assert (result.status, result.values) == ("succeeded", values), result.error
    assert len(list(Path("screenshots").glob("*.png"))) == 1
