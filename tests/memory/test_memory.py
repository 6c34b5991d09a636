"""What is kept of a run, and what the next one is told."""

import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import pytest

from deskhand.cli.app import main
from deskhand.cli.memory import app
from deskhand.core.actions import Click, Press, Type, Wait
from deskhand.core.events import Acted, Finished, Started
from deskhand.core.outcomes import RunResult, Step
from deskhand.runs.memory import Recalled, recall, remember, remember_routine
from deskhand.runs.memory.store import memory_path, open_memory
from deskhand.runs.timeline import Timeline

FORMATS = Path(__file__).parents[1] / "formats"
ADA = 'Add the contact "Ada Lovelace" to the address book'
GRACE = 'Add the contact "Grace Hopper" to the address book'


def timeline(task, status="succeeded", steps=(), verified=None, run_id=None, kind="task", error=None):
    run_id = run_id or uuid4().hex
    result = RunResult(status=status, verified=verified, error=error, steps=len(steps), run_id=run_id, run_dir="")
    acted = [Acted(step=step.model_copy(update={"number": n})) for n, step in enumerate(steps, 1)]
    return Timeline.of(
        Path(), [Started(run_id=run_id, task=task, desktop="d", kind=kind), *acted, Finished(result=result)]
    )


def did(action, reason="", changed=True):
    return Step(action=action, reason=reason, outcome="done", changed=changed)


def keep(*arguments, **more):
    assert remember(timeline(*arguments, **more), os.environ) is None


def told(task, desktop=""):
    return recall(task, os.environ, desktop).briefing


@pytest.fixture
def memory(capsys):
    """The `deskhand memory` command: its exit status, and all that it printed."""

    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments)], app)
        return ended.value.code, "".join(capsys.readouterr())

    return command


def listed(memory):
    return json.loads(memory("list", "--json", "--limit", 1000)[1])


@pytest.mark.parametrize(
    ("earlier", "task"),
    [
        (ADA, GRACE),
        (ADA, "please add Alan to my contacts in the address book"),
        ("Open the calculator and compute 12*7", "open calculator, compute 5+5"),
        ('Click "Save"', 'click "save"'),
        ("Rechnung 1041 als PDF exportieren", "Rechnung 2210 als PDF exportieren"),
        ("请在通讯录中添加联系人张三", "请在通讯录中添加联系人李四"),
    ],
)
def test_the_same_work_with_other_values_is_recalled(earlier, task):
    keep(earlier)
    assert earlier in told(task)


@pytest.mark.parametrize(
    ("earlier", "task"),
    [
        (ADA, "Turn on dark mode in the settings"),
        (ADA, 'Search the web for "Ada Lovelace"'),
        ("Open the calculator", "Open the browser"),
        ('Click the "Save" button', 'Click the "Delete" button'),
        ("Open Firefox and check the weather in Paris", "Open Firefox and download the invoice"),
        (ADA, "the ?! % ' \" OR 1=1 --"),
        (ADA, "..."),
    ],
)
def test_other_work_is_told_nothing(earlier, task):
    keep(earlier)
    assert recall(task, os.environ) == Recalled()


@pytest.mark.parametrize("status", ["step_limit", "timeout", "failed", "denied", "stuck", "cancelled", "error"])
def test_only_succeeded_is_a_success(status):
    keep(ADA, status, [did(Type(text="the wrong way"))], error="It went badly.")
    assert f"did not succeed ({status}), 1 step. It went badly." in told(ADA)
    assert "the wrong way" not in told(ADA)


def test_key_steps_leave_out_detours_and_pixels_but_keep_a_click_for_focus():
    detour, focus = did(Click(x=9, y=9), "try here", False), did(Click(x=333, y=44), "the Name field", False)
    keep(ADA, steps=[detour, did(Wait()), focus, did(Type(text="Ada")), did(Press(keys="ctrl+s"), changed=False)])
    assert told(GRACE).splitlines()[-3:] == ["- click: the Name field", "- type 'Ada'", "- press ctrl+s"]
    assert "try here" not in told(GRACE)


def test_the_best_success_is_a_checked_one_and_then_the_shortest():
    keep(ADA, steps=[did(Type(text="long"))] * 3, verified=True)
    keep(ADA, steps=[did(Type(text="short"))] * 2, verified=True)
    for _ in range(30):
        keep(ADA, steps=[did(Type(text="claimed"))])
    briefing = told(ADA)
    assert "which succeeded, and a check passed" in briefing and "not checked" in briefing
    assert [word in briefing for word in ("short", "long", "claimed")] == [True, False, False]


def test_a_briefing_stays_short_whatever_was_kept(memory):
    for number in range(8):
        keep(ADA + " and so on" * 900, steps=[did(Type(text="x" * 5000), "y\n" * 5000)] * 60)
        memory("note", "address book", f"{number} " + "z" * 900)
    assert len(told(ADA)) < 6000
    assert len(told(ADA).splitlines()) == 20


def test_what_teaches_nothing_is_not_recalled():
    keep(ADA, "dry_run")
    keep(ADA, kind="routine")
    keep(ADA, "error", error="Connection refused.")
    assert told(ADA) == ""


def test_a_resumed_run_is_one_attempt(memory):
    keep(ADA, "step_limit", run_id="one")
    keep(ADA, run_id="one")
    assert [attempt["status"] for attempt in listed(memory)["attempts"]] == ["succeeded"]


def test_notes_go_to_tasks_that_name_the_application_or_run_on_the_desktop(memory):
    memory("note", "LibreOffice Calc", "Keep the format with Enter")
    memory("note", "address book", "Save is in the menu")
    memory("note", "prod", "Slow after 6")
    assert told("Sum column B in calc") == "The user's notes:\n- LibreOffice Calc: Keep the format with Enter"
    assert "Slow after 6" in told("Anything", "prod")
    assert told("Book a flight with the calculator", "prod2") == ""


def test_a_routine_that_fits_is_pointed_out_with_the_new_values(tmp_path):
    (routine := tmp_path / "add contact.yaml").write_text("[]")
    assert remember_routine(routine, ADA, {"name": "Ada Lovelace", "pin": "4711"}, os.environ) is None
    (notice,) = recall(GRACE, os.environ).notices
    assert notice.endswith(f"deskhand play '{routine}' --set 'name=Grace Hopper' --set pin=...")
    assert b"4711" not in memory_path(os.environ).read_bytes()
    assert not recall('Delete the contact "Ada Lovelace" from the address book', os.environ).notices
    assert not recall(f"{ADA}, mail her the sales report and print every unpaid invoice", os.environ).notices
    routine.unlink()
    assert not recall(GRACE, os.environ).notices


def test_many_runs_at_once_lose_nothing(memory):
    with ThreadPoolExecutor(8) as pool:
        notices = pool.map(lambda _: (remember(timeline(ADA), os.environ), recall(ADA, os.environ).notices), range(24))
        assert set(notices) == {(None, ())}
    assert len(listed(memory)["attempts"]) == 24


def test_a_damaged_file_is_a_notice_and_can_be_started_afresh(memory):
    keep(ADA)
    memory_path(os.environ).write_bytes(b"not a database" * 100)
    assert "is damaged" in recall(ADA, os.environ).notices[0]
    assert "not remembered" in remember(timeline(ADA), os.environ)
    assert memory("list")[0] == 2
    assert memory("forget", "--all")[0] == 0
    keep(ADA)


def test_a_locked_or_newer_file_is_a_notice(monkeypatch):
    monkeypatch.setattr("deskhand.runs.memory._READ_SECONDS", 0.05)
    keep(ADA)
    other = sqlite3.connect(memory_path(os.environ), isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    assert "locked" in recall(ADA, os.environ).notices[0]
    other.execute("PRAGMA user_version = 2")
    other.execute("COMMIT")
    other.close()
    assert "newer Deskhand" in recall(ADA, os.environ).notices[0]


def test_what_is_forgotten_leaves_the_file(memory):
    keep("Reticulate the splines", run_id="20260101_000000_aaaaaaaa")
    keep(ADA)
    memory("note", "gedit", "Crashes on Tuesdays")
    assert memory("forget", "2", "99")[0] == 2
    assert memory("forget", "20260101_000000_aaaaaaaa", "--app", "Gedit") == (0, "Forgot 2.\n")
    assert [attempt["task"] for attempt in listed(memory)["attempts"]] == [ADA]
    stored = memory_path(os.environ).read_bytes().lower()
    assert b"reticulat" not in stored and b"tuesdays" not in stored
    assert memory_path(os.environ).stat().st_mode & 0o077 == 0


def test_the_list_shows_text_as_text(memory):
    keep("\x1b[2J[bold]hello\nthere")
    assert r"\x1b[2J[bold]hello\nthere" in memory("list")[1]


def test_computer_agents_completed_is_not_taken_for_a_success(memory):
    assert memory("import", FORMATS / "task_memory.json")[1].startswith("Attempts added: 3. Notes added: 1.")
    assert memory("import", FORMATS / "task_memory.json")[1].startswith("Attempts added: 0. Notes added: 0.")
    briefing = told("Write a shopping list and save it")
    assert "not known to have succeeded" in briefing and "hotkey ctrl+s" in briefing
    assert "Untitled" in briefing  # the note on the application that the earlier attempt used
    assert ": succeeded" not in briefing and "which succeeded" not in briefing


def test_an_export_has_the_older_shape_and_comes_back_whole(memory):
    memory("import", FORMATS / "task_memory.json")
    keep(ADA, steps=[did(Type(text="Zoë"))], verified=True)
    keep(GRACE, "step_limit")
    before = told(ADA)
    memory("export", "out.json")
    exported, original = (json.loads(path.read_text()) for path in (Path("out.json"), FORMATS / "task_memory.json"))
    assert [{key: each[key] for key in original["sessions"][0]} for each in exported["sessions"][:3]] == original[
        "sessions"
    ]
    assert exported["app_notes"] == original["app_notes"]
    assert [each["status"] for each in exported["sessions"][3:]] == ["completed", "step_limit"]
    assert [each["key_actions"] for each in exported["goal_patterns"]][1:] == [["type 'Zoë'"]]
    memory("forget", "--all")
    memory("import", "out.json")
    assert told(ADA) == before


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "{", '{"sessions": [{"goal": "ok"}, {"steps": 3}]}', "[" * 2000, '{"app_notes": 3}']
)
def test_a_bad_import_is_refused_whole(memory, text):
    Path("bad.json").write_text(text)
    status, said = memory("import", "bad.json")
    assert status == 2 and "bad.json is not a task_memory.json" in said
    assert not listed(memory)["attempts"]


def test_version_1_still_opens():
    path = memory_path(os.environ)
    path.parent.mkdir(parents=True)
    shutil.copy(FORMATS / "memory_v1.sqlite", path)
    assert "type 'Ada Lovelace'" in told(GRACE) and "Save is in the menu" in told(GRACE)
    with open_memory(os.environ) as store:
        assert [routine.params for routine in store.routines().values()] == [{"name": "Ada Lovelace"}]
