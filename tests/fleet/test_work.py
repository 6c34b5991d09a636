"""Workers at their ordinary work, judged by what the applications recorded."""

import csv
import json
import socket
from itertools import takewhile
from pathlib import Path

from deskhand.fleet import orders, status
from deskhand.fleet.submission import Submission
from deskhand.fleet.submit import retry, submit
from deskhand.routines import load_routine
from deskhand.vision.encode import decode, png
from tests.dashboard.support import write_run
from tests.fleet.support import ENTER, Fleet, free_port
from tests.support.chat_server import ChatServer, Http
from tests.support.cli import start_deskhand
from tests.support.form import until
from tests.support.scripted import model_flags


def test_work_submitted_with_no_worker_is_done_once_and_in_order(fleet, register):
    address = register.flags[1]
    first = ("submit", "--desktop", address, "--routine", fleet.routine(ENTER), "--set", "name=Ada", "--key", "k1")
    code, receipt = fleet.json(*first)
    assert code == 0
    again = fleet.play(ENTER, ["Bo", "Cy"], desktop=f"vnc://localhost:{address.rpartition(':')[2]}", key="k2")
    assert fleet.play(ENTER, ["Bo", "Cy"], desktop=address, key="k2") == again
    assert [task["state"] for task in status.status(fleet.database)["tasks"]] == ["queued"] * 3

    fleet.store("front", register)  # the worker knows it by a name, and the submitter by its address
    worker = fleet.worker("--desktop", "front").ready()
    last = fleet.play(ENTER, "Di", desktop=address)
    assert fleet.statuses(last) == ["succeeded"]
    assert register.saved == ["Ada", "Bo", "Cy", "Di"]
    task = fleet.json("status")[1]["tasks"][0]
    assert (task["id"], task["desktop"], task["state"]) == (receipt["id"], address, "finished")
    assert task["result"]["success"] and (Path(task["result"]["run_dir"]) / "report.html").exists()
    worker.signal()
    assert worker.process.wait(60) == 0
    assert not submit(fleet.database, Submission(task="Go"), desktop=address, env={}).served


def test_a_pool_spreads_rows_over_two_workers_past_dead_desktops(on_postgres, register, other):
    fleet, names = on_postgres, [f"n{number}" for number in range(11)] + ["=1+1"]
    (fleet.folder / "rows.csv").write_text("name,note\n" + "".join(f"{name},private-column\n" for name in names))
    with socket.create_server(("127.0.0.1", 0)) as mute:
        dead = [f"127.0.0.1::{free_port()}", f"127.0.0.1::{mute.getsockname()[1]}?timeout=1"]
        one = fleet.worker(*register.flags, "--desktop", *dead, "--pool", "office", "--wait-for-desktop", "0")
        fleet.worker(*other.flags, "--pool", "office", machine="b").ready()
        one.ready()
        hopeless = fleet.play(ENTER, "never", desktop=dead[0])
        rows = ("--routine", fleet.routine(ENTER), "--each", "rows.csv")
        code, report = fleet.json("submit", "--pool", "office", *rows, "--wait")
    assert (code, report["counts"]["statuses"]) == (0, {"succeeded": 12})
    assert sorted(register.saved + other.saved) == sorted(names) and register.saved and other.saved
    assert "private-column" not in json.dumps(report)
    assert "Nothing was sent" in fleet.finished(hopeless)[0]["error"]
    assert sum(bool(desktop["trouble"]) for desktop in status.status(fleet.database)["desktops"]) == 2

    assert fleet.command("results", report["id"], "-o", "out.csv").returncode == 0
    with (fleet.folder / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["name"], row["status"]) for row in csv.DictReader(file)][-2:] == [
            ("n10", "succeeded"),
            ("'=1+1", "succeeded"),
        ]
    assert retry(fleet.database, hopeless) == ([hopeless], 0)
    assert fleet.statuses(hopeless) == ["error"]


def test_a_worker_drives_desktops_at_once_and_cancel_reaches_them(on_sqlite, register, other):
    fleet = on_sqlite
    fleet.store("one", register)
    fleet.store("two", other)
    slow = fleet.play("- {command: wait, seconds: 50}\n" * 10 + ENTER, ["held", "queued"], desktop="one")
    after = fleet.play(ENTER, "after", desktop="one")
    fleet.worker("--desktop", "one", "two")
    fleet.reaches(slow, "running")
    assert fleet.statuses(fleet.play(ENTER, "meanwhile", desktop="two")) == ["succeeded"]
    assert fleet.task(after)["state"] == "queued"

    assert fleet.json("cancel", slow) == (0, {"cancelled": 1, "stopping": 1})
    assert fleet.statuses(slow) == ["cancelled"] * 2 and fleet.statuses(after) == ["succeeded"]
    assert (register.saved, other.saved) == (["after"], ["meanwhile"])

    # A row that halts with its text in the form must not have the next row's added to it.
    halting = "- {command: type, text: '{{name}}'}\n- {command: wait, seconds: 50}\n- {command: press, key: enter}\n"
    rows = fleet.play(halting, ["Adalbert", "Grace"], desktop="two")
    until(lambda: other.typed == "Adalbert" and "Step 2" in journal(fleet.task(rows)))
    orders.cancel(fleet.database, f"{rows}-1")
    until(lambda: "still on the screen" in str(status.status(fleet.database)["desktops"]))
    assert other.typed == "Adalbert"
    cancelled = fleet.task(rows)
    assert cancelled["result"]["status"] == "unknown" and '"status":"unknown"' in journal(cancelled)


def test_a_worker_prunes_its_runs_folder(on_sqlite, register):
    runs = Path(on_sqlite.env["DESKHAND_RUNS_DIR"])
    new, _ = (write_run(runs, "Task", minutes_ago=minutes) for minutes in (1, 120))
    on_sqlite.worker(*register.flags, DESKHAND_PRUNE_OLDER_THAN="1h").says("Removed 1 old run")
    assert list(runs.iterdir()) == [new]


def journal(task):
    return (Path(task["run_dir"]) / "journal.jsonl").read_text()


def test_a_routine_travels_with_its_images_and_cannot_reach_the_workers_files(on_sqlite, form):
    fleet, target = on_sqlite, on_sqlite.folder / "outside.png"
    fleet.worker(*form.flags).ready()
    shot = fleet.play(
        f"- {{command: s, path: '{target}'}}\n" + "- {command: s, path: '../{{name}}'}", "x.png", desktop=form.address
    )
    folder = Path(fleet.finished(shot)[0]["run_dir"])
    assert not target.exists() and len([*(folder / "files").rglob("*.png")]) == 2

    image = fleet.folder / "count.png"
    image.write_bytes(png(decode((folder / "files" / "x.png").read_bytes()).crop(form.rect("Count"))))
    packed = load_routine(fleet.routine("- {command: click, target: {image: count.png}}")).pack()
    image.unlink()
    click, checked = (
        submit(fleet.database, Submission(routine=packed, check=check), desktop=form.address, env={}).id
        for check in (None, f"touch {target}")
    )
    assert fleet.statuses(click) == ["succeeded"]
    assert "--allow-checks" in fleet.finished(checked)[0]["error"] and not target.exists()
    assert form.state.clicked == ["Count"]


def test_approval_comes_from_another_machine_and_no_secret_enters_the_database(on_postgres, postgres, register):
    fleet, secret, key, token = on_postgres, "s3cret-Value-77", "sk-test-0123456789abcdef", "tok-8841-abcdef"
    risky, hidden = {"type": "type", "text": "rm -rf ./x\n"}, {"type": "type", "text": "{{secret:PIN}}\n"}
    replies = [risky, hidden, risky, risky, Http(401, {"error": {"message": f"Bad key {key}, {secret}"}})]
    proxied = f"ws://127.0.0.1:{free_port()}/websockify?token={token}"
    with ChatServer(replies) as model:
        flags = (*register.flags, "--desktop", proxied, *model_flags(model), "--wait-for-desktop", "0")
        fleet.worker(*flags, machine="b", DESKHAND_SECRET_PIN=secret, LLAMACPP_API_KEY=key)
        tasks = [fleet.ask("Tidy up", register.flags[1], secrets=("PIN",)) for _ in range(2)]
        unreachable = fleet.ask("Tidy up", proxied)

        question = fleet.reaches(tasks[0], "waiting")["question"]
        shown = fleet.command("status").stdout
        assert "rm -rf ./x" in shown and f"--request {question['id']}" in shown and not register.saved
        assert decode(status.picture(fleet.database, tasks[0])).size == (640, 400)
        assert fleet.command("approve", tasks[0], "--request", question["id"]).returncode == 0

        fleet.reaches(tasks[0], "waiting")
        assert register.saved == ["rm -rf ./x", secret]
        assert status.picture(fleet.database, tasks[0]) is None  # the screen may now show the secret
        dumps = postgres.dump(fleet.url)
        late = fleet.command("approve", tasks[0], "--request", question["id"])
        assert late.returncode == 2 and "another action" in late.stderr
        orders.answer(fleet.database, tasks[0], "skip")
        fleet.reaches(tasks[0], "waiting")
        orders.answer(fleet.database, tasks[0], "no")
        assert [fleet.statuses(task) for task in (*tasks, unreachable)] == [["denied"], ["error"], ["error"]]
    assert register.saved == ["rm -rf ./x", secret]
    dumps += postgres.dump(fleet.url)
    assert b"Tidy up" in dumps and b"py_pickle" not in dumps
    for private in (secret, key, token, register.flags[3], postgres.PASSWORD):
        assert private.encode() not in dumps and private.encode().hex().encode() not in dumps


def test_a_waiting_submit_shows_the_question_on_a_server_installed_with_no_locale(tmp_path, postgres, register):
    replies = [{"type": "type", "text": "rm -rf ./x\n", "reasoning": "Aufräumen"}, {"type": "done", "answer": "Süß"}]
    with ChatServer(replies) as model, Fleet(tmp_path, postgres.new_database("SQL_ASCII")) as fleet:
        fleet.worker(*register.flags, *model_flags(model)).ready()
        submitting = ("fleet", "submit", "Räum auf", "--desktop", register.flags[1], "--wait", "--json")
        with start_deskhand(*submitting, env=fleet.env) as command:
            try:
                told = "".join(takewhile(lambda line: "fleet approve" not in line, command.stderr))
                assert "Aufräumen" in told and "will wait" not in told
                (task,) = status.status(fleet.database)["tasks"]
                assert decode(status.picture(fleet.database, task["id"], task["question"]["id"])).size == (640, 400)
                assert status.picture(fleet.database, task["id"], "another") is None
                orders.answer(fleet.database, task["id"], "yes")
                (task,) = json.load(command.stdout)["tasks"]
            finally:
                command.kill()
    assert (task["title"], task["result"]["answer"], register.saved) == ("Räum auf", "Süß", ["rm -rf ./x"])


def test_setup_calls_outcomes_and_secret_columns_work_as_in_a_batch(on_postgres, postgres, register):
    fleet, key = on_postgres, {"DESKHAND_FLEET_KEY": "a-key-that-both-sides-have"}
    (fleet.folder / "enter.yaml").write_text(f"params: {{name: {{secret: true}}}}\nsteps:\n{ENTER}")
    (fleet.folder / "rows.csv").write_text("who,pin\nAnn,sesame42\nBob,walrus77\n")
    routine = fleet.routine("""
    params: {who: null, pin: {secret: true}}
    setup: [{command: type, text: "begun\\n"}]
    steps:
      - {command: call, routine: enter.yaml, with: {name: "{{pin}}"}}
      - {command: if, when: {value: "{{who}}", equals: Bob}, then: [{command: stop, outcome: exists}]}
    """)
    _, receipt = fleet.json("submit", "--desktop", register.flags[1], "--routine", routine, "--each", "rows.csv", **key)
    worker = fleet.worker(*register.flags, machine="b", **key)
    results = fleet.finished(receipt["id"])
    assert [(each["status"], each["outcome"]) for each in results] == [("succeeded", None), ("succeeded", "exists")]
    assert register.saved == ["begun", "sesame42", "walrus77"]
    fleet.command("results", receipt["id"], "-o", "out.csv")
    files = [path for path in (fleet.folder / "b").rglob("*") if path.is_file()] + [fleet.folder / "out.csv"]
    written = b"".join([postgres.dump(fleet.url), worker.log.encode(), *map(Path.read_bytes, files)])
    assert b"exists" in written and not any(pin in written for pin in (b"sesame42", b"walrus77"))
