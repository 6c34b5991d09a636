"""Workers that are killed, stopped, lost or cut off. No input may arrive twice, and no task may be lost."""

import shutil
import signal
from pathlib import Path

import pytest

from deskhand.core.errors import UsageError
from deskhand.fleet import orders, status
from deskhand.fleet.submit import retry
from deskhand.fleet.tables import workers
from deskhand.runs.timeline import Timeline
from tests.dashboard.support import Relay, journal_of
from tests.fleet.support import ENTER
from tests.support.chat_server import ChatServer
from tests.support.form import until
from tests.support.scripted import model_flags

LONG = "x" * 600
SLOWLY = "- {command: type, text: '{{name}}', interval: 0.2}\n- {command: press, key: enter}\n"
AFRESH = "- {command: press, key: escape}\n" + ENTER


def with_a_gap(seconds):
    return ENTER + f"- {{command: wait, seconds: {seconds}}}\n" + ENTER.replace("}}'", "}} again'")


def in_the_gap(fleet, task):
    folder = Path(fleet.reaches(task, "running")["run_dir"])
    until(lambda: "Step 3" in (folder / "journal.jsonl").read_text())
    return folder


def test_a_killed_worker_goes_on_where_it_was_or_says_unknown(fleet, register, other):
    fleet.store("one", register)
    fleet.store("two", other)
    cut = fleet.play(SLOWLY, LONG, desktop="two")
    after_cut = fleet.play(AFRESH, "next", desktop="two")
    worker = fleet.worker("--desktop", "one", "two")
    until(lambda: other.typed, 120)
    between = fleet.play(with_a_gap(4), "Ada", desktop="one")
    behind = fleet.play(ENTER, "Bo", desktop="one")
    in_the_gap(fleet, between)
    worker.kill()
    assert register.saved == ["Ada"]

    # On PostgreSQL, under another name: what matters is the machine that has the journals.
    fleet.worker("--desktop", "one", "two", *(["--name", "second"] if fleet.url else []))
    endings = [fleet.statuses(task) for task in (between, behind, cut, after_cut)]
    assert endings == [["succeeded"], ["succeeded"], ["unknown"], ["succeeded"]]
    assert (register.saved, other.saved) == (["Ada", "Ada again", "Bo"], ["next"])
    assert retry(fleet.database, cut) == ([], 1)


def test_a_models_task_goes_on_from_its_journal_and_without_one_is_unknown(on_sqlite, register, other):
    fleet, risky = on_sqlite, {"type": "type", "text": "rm -rf ./x\n"}
    fleet.store("one", register)
    fleet.store("two", other)
    with ChatServer([{"type": "type", "text": "Ada\n"}, risky, risky, {"type": "done", "answer": "ok"}]) as model:
        flags = ("--desktop", "one", "two", *model_flags(model))
        task, orphan = fleet.ask("Enter Ada", "one"), fleet.play(SLOWLY, LONG, desktop="two")
        worker = fleet.worker(*flags)
        asked = fleet.reaches(task, "waiting")
        until(lambda: other.typed)
        worker.kill()
        shutil.rmtree(fleet.task(orphan)["run_dir"])
        orders.answer(fleet.database, task, "yes")  # to a question that died with its worker

        fleet.worker(*flags)
        assert fleet.reaches(task, "waiting")["question"]["id"] != asked["question"]["id"]
        orders.answer(fleet.database, task, "skip")
        result = fleet.finished(task)[0]
    assert (result["status"], result["run_dir"], register.saved) == ("succeeded", asked["run_dir"], ["Ada"])
    assert fleet.statuses(orphan) == ["unknown"] and not other.saved


def test_one_signal_drains_and_a_second_stops_input(on_sqlite, register):
    fleet, address = on_sqlite, register.flags[1]
    first, second = fleet.play(with_a_gap(2), "Ada", desktop=address), fleet.play(SLOWLY, LONG, desktop=address)
    third = fleet.play(AFRESH, "Cy", desktop=address)
    worker = fleet.worker(*register.flags)
    in_the_gap(fleet, first)
    worker.signal()
    assert worker.process.wait(60) == 0
    assert register.saved == ["Ada", "Ada again"] and fleet.task(second)["state"] == "queued"

    worker = fleet.worker(*register.flags)
    until(lambda: register.typed, 120)
    worker.signal()
    worker.says("Draining")
    worker.signal()
    assert worker.process.wait(60) == 0
    assert len(register.typed) < len(LONG) and register.saved == ["Ada", "Ada again"]
    result = fleet.task(second)["result"]
    assert result["status"] == "unknown" and "may or may not" in result["error"]
    assert fleet.task(third)["state"] == "queued"


def test_a_lost_database_pauses_work_and_loses_none(on_postgres, postgres, register):
    fleet = on_postgres
    rows = fleet.play(with_a_gap(2), ["Ada", "Bo"], pool="office")
    worker = fleet.worker(*register.flags, "--pool", "office")
    folder = in_the_gap(fleet, rows)
    postgres.crash()
    try:
        worker.says("paused")
        until(lambda: Timeline.read(folder).paused)
        assert register.saved == ["Ada"]
    finally:
        postgres.start()
    assert fleet.statuses(rows) == ["succeeded"] * 2
    told = [event["event"] for event in journal_of(folder) if event["event"] in ("paused", "intended")]
    assert told[told.index("paused") :][:3] == ["paused", "paused", "intended"]
    assert register.saved == ["Ada", "Ada again", "Bo", "Bo again"]


def test_handover_moves_the_desktops_and_silences_a_worker_that_was_only_cut_off(on_postgres, postgres, register):
    fleet, relay = on_postgres, Relay(postgres.port)
    for machine in "abc":
        fleet.store("front", register, machine)
    begun, behind = fleet.play(with_a_gap(3), "Ada", desktop="front"), fleet.play(ENTER, "Bo", desktop="front")
    heir = fleet.worker("--standby", "--name", "heir", machine="b").ready()
    by_relay = postgres.url(fleet.url.rpartition("/")[2], relay.port)
    lost = fleet.worker("--desktop", "front", "--name", "lost", DESKHAND_DATABASE_URL=by_relay).ready()
    in_the_gap(fleet, begun)
    relay.cut()
    rival = fleet.worker("--desktop", "front", machine="c")
    assert rival.process.wait(120) == 2 and "deskhand fleet handover lost" in rival.log
    with pytest.raises(UsageError, match="is alive"):
        orders.hand_over(fleet.database, "heir", None)

    with fleet.database.writing() as connection:  # in place of waiting out the lease
        connection.execute(workers.update().filter_by(name="lost").values(seen=workers.c.seen - 60))
    assert fleet.json("handover", "lost", "--to", "heir") == (0, {"desktops": ["front"], "unknown": [begun]})
    relay.up = True
    assert lost.process.wait(60) == 1 and "handed over" in lost.log
    relay.close()
    assert fleet.statuses(behind) == ["succeeded"] and fleet.statuses(begun) == ["unknown"]
    assert register.saved == ["Ada", "Bo"]

    heir.signal(signal.SIGINT)
    assert heir.process.wait(60) == 130
    assert [(each["name"], each["state"]) for each in status.status(fleet.database)["workers"]] == [("heir", "stopped")]
