"""`deskhand runs prune`."""

import shutil
from pathlib import Path

import pytest

import deskhand as api
from deskhand.runs import pruning
from deskhand.runs.journal import Journal
from tests.dashboard.support import write_run
from tests.support.cli import deskhand, deskhand_json
from tests.support.register import open_register

DAY = 24 * 60


def left():
    return {path.name for path in Path("runs").iterdir()}


def test_old_runs_go_with_their_logs_and_all_else_stays():
    old = [write_run("runs", "Old", status=status, minutes_ago=40 * DAY) for status in ("succeeded", "drift")]
    write_run("runs", "New")
    kept = {status: write_run("runs", "Kept", status=status, minutes_ago=50 * DAY) for status in (None, "unknown")}
    going = Journal(write_run("runs", "Going", status=None, minutes_ago=50 * DAY))
    damaged = write_run("runs", "Damaged", minutes_ago=50 * DAY) / "journal.jsonl"
    damaged.write_text(damaged.read_text().replace("\n", "\nnot json\n", 1))
    shutil.copytree(old[0], "runs/my-copy")
    Path("runs/20200101_000000_00000000").mkdir()
    outside = write_run("elsewhere", "Linked", minutes_ago=50 * DAY)
    Path("runs", outside.name).symlink_to(outside.absolute())
    (old[0] / "link").symlink_to(outside.absolute())
    Path("logs").mkdir()
    Path(f"logs/{old[0].name}.log").touch()
    before, names = left(), {each.name for each in old}

    code, planned = deskhand_json("runs", "prune", "--older-than", "30d", "--dry-run")
    assert (code, set(planned["removed"]), left()) == (0, names, before)
    assert planned["kept"] == {
        kept[None].name: "cut off", kept["unknown"].name: "ended unknown", going.folder.name: "going on",
        damaged.parent.name: "damaged",
    }  # fmt: skip
    assert "Removed 2 runs" in deskhand("runs", "prune", "--older-than", "30d").stdout
    going.close()
    assert left() == before - names and not any(Path("logs").iterdir()) and (outside / "journal.jsonl").exists()


@pytest.mark.parametrize(("days", "keep", "count"), [(None, 1, 1), (2.5, 1, 3), (0.5, 2, 2), (None, 0, 0)])
def test_a_run_goes_only_if_it_is_past_both_limits(days, keep, count):
    runs = [write_run("runs", "Task", minutes_ago=age * DAY + 1) for age in range(4)]
    pruning.prune(Path("runs"), days and days * 86_400, keep)
    assert left() == {run.name for run in runs[:count]}


@pytest.mark.parametrize(("flags", "words"), [([], "--older-than 30d"), (["--older-than", "30"], "such as 30d")])
def test_without_a_limit_that_can_be_read_nothing_is_removed(flags, words):
    write_run("runs", "Old", minutes_ago=400 * DAY)
    done = deskhand("runs", "prune", *flags)
    assert (done.returncode, words in done.stderr, len(left())) == (2, True, 1)


def test_the_run_of_an_unfinished_row_stays_until_that_row_is_settled():
    Path("enter.yaml").write_text(
        "timeout: 0.3\nsteps:\n- {command: type, text: '{{name}}'}\n- {command: press, key: enter, expect: Saved}\n"
    )
    Path("people.csv").write_text("name\nAda\nbad\n")
    with open_register() as register:
        options = {"desktop": register.flags[1], "password": register.flags[3], "frames": "changes"}
        first, halted = api.play("enter.yaml", each="people.csv", **options).rows
    pruned = pruning.prune(Path("runs"), None, 0)
    assert (pruned.removed, pruned.kept) == ([first.run_id], {halted.run_id: "needed by unfinished rows"})
    assert Path(halted.error.rpartition("Screen: ")[2]).read_bytes().startswith(b"\x89PNG")
    Path("people.enter.progress.jsonl").unlink()
    assert pruning.prune(Path("runs"), None, 0).removed == [halted.run_id]
