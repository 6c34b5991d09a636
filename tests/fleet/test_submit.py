"""The queue with no worker: what is refused, what is stored, and what is read back."""

import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from deskhand.cli.app import app
from deskhand.core.errors import UsageError
from deskhand.fleet import orders, status
from deskhand.fleet.database import Database
from deskhand.fleet.names import desktop_key, route, tokens_in
from deskhand.fleet.submission import Submission
from deskhand.fleet.submit import retry, submit
from deskhand.fleet.tables import meta
from tests.fleet.support import ENTER, free_port

ROOT = Path(__file__).parents[2]


def call(*arguments):
    return app(["fleet", *map(str, arguments)], exit_on_error=False, result_action="return_value")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--desktop", "a"], "either a task"),
        (["--desktop", "a", " "], "either a task"),
        (["--desktop", "a", "Go", "--routine", "routine.yaml"], "either a task"),
        (["--desktop", "a", "routine.yaml"], "Put --routine before it"),
        (["Go"], "either --desktop or --pool"),
        (["Go", "--desktop", "a", "--pool", "b"], "either --desktop or --pool"),
        (["Go", "--pool", "a b"], "pool's name"),
        (["Go", "--desktop", "vnc://me:hunter2@host"], "must not hold a password"),
        (["Go", "--desktop", "a", "--each", "rows.csv"], "go with --routine"),
        (["Go", "--desktop", "a", "--secret", "PIN=hunter2"], "only a name"),
        (["Type hunter2", "--desktop", "a"], "value of the secret PIN"),
        (["Go", "--desktop", "a", "--timeout", "0"], "timeout"),
        (["Go", "--desktop", "a", "--expect-text", " "], "expect_text"),
        (["Go", "--desktop", "a", "--key", ""], "A key is"),
        (["x" * 20_001, "--desktop", "a"], "20000"),
        (["--desktop", "a", "--routine", "routine.yaml"], "needs a value for: name"),
        (["--desktop", "a", "--routine", "routine.yaml", "--set", "name=hunter2"], "value of the secret PIN"),
        (["--desktop", "a", "--routine", "routine.yaml", "--each", "rows.csv"], "line 3"),
    ],
)
def test_bad_work_is_refused_and_nothing_is_queued(arguments, message, on_sqlite, monkeypatch):
    monkeypatch.setenv("DESKHAND_HOME", on_sqlite.env["DESKHAND_HOME"])
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "hunter2")
    on_sqlite.routine(ENTER)
    Path("rows.csv").write_text("name,age\nAda,36\n,41\n")
    with pytest.raises(UsageError, match=message) as refusal:
        call("submit", *arguments)
    assert "hunter2" not in str(refusal.value)
    assert status.status(on_sqlite.database)["tasks"] == []


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@localhost/x",
        "hunter2",
        "postgresql://me:a@hunter2@localhost/x",
        "sqlite://",
        "sqlite:///junk",
    ],
)
def test_a_bad_database_is_named_without_its_password(url):
    Path("junk").write_text("not a database " * 100)
    for each in (url, f"postgres://me:hunter2@127.0.0.1:{free_port()}/x"):
        with pytest.raises(UsageError, match=r"DESKHAND_DATABASE_URL|fleet's database") as refusal:
            Database({"DESKHAND_DATABASE_URL": each})
        assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--standby"),
        (["--desktop", "front"], "No desktop is stored"),
        (["--desktop", "localhost:1", "127.0.0.1::5901"], "given twice"),
        (["--desktop", "localhost:1", "--secret", "PIN"], "has no value"),
        (["--desktop", "localhost:1", "--provider", "nobody"], "nobody"),
    ],
)
def test_a_worker_that_is_set_up_wrongly_does_not_start(arguments, message):
    with pytest.raises(UsageError, match=message):
        call("worker", *arguments)


def test_only_a_websockets_own_query_is_hidden_from_results():
    assert tokens_in("wss://proxy/ws?token=tok-8841-abcdef&key_delay=0.05") == ["tok-8841-abcdef"]
    assert tokens_in("rdp://ann@desk?domain=NORTHWIND&size=1280x800") == tokens_in("sandbox") == []


def test_spellings_of_an_address_share_a_queue_and_tokens_do_not():
    assert len({*map(desktop_key, ["localhost:1", "127.0.0.1::5901", "vnc://[::1]:5901", ":1?layout=de"])}) == 1
    one, two = (f"wss://proxy/ws?token={token}" for token in ("alpha", "beta"))
    assert desktop_key(one) == desktop_key(f"{one}&timeout=3") != desktop_key(two)
    assert "alpha" not in desktop_key(one) and route(one) is None
    assert route("host:1?layout=de") == "host:1?layout=de"


def test_a_key_queues_once_even_in_a_race_on_a_new_database(fleet):
    def attempt(_):
        with Database(fleet.env) as database:
            return submit(database, Submission(task="Go"), desktop="a", key="order-7", env={})

    with ThreadPoolExecutor(4) as threads:
        receipts = list(threads.map(attempt, range(4)))
    assert len({receipt.id for receipt in receipts}) == 1 and sum(not each.repeated for each in receipts) == 1
    with pytest.raises(UsageError, match="other work"):
        submit(fleet.database, Submission(task="Something else"), desktop="a", key="order-7", env={})
    assert status.status(fleet.database)["counts"]["queued"] == 1


def test_pages_filters_cancel_retry_and_forget(fleet):
    database, names = fleet.database, [f"n{number}" for number in range(6)] + ["é\0\udc80"]
    rows, single = fleet.play(ENTER, names, pool="office"), fleet.ask("Go", "a")
    seen, before = [], None
    while (page := status.status(database, rows, limit=3, before=before))["tasks"]:
        seen[:0] = [task["params"]["name"] for task in page["tasks"]]
        if not (before := page["earlier"]):
            break
    assert seen == names
    assert [task["id"] for task in status.status(database, desktop="a")["tasks"]] == [single]

    assert orders.cancel(database, f"{rows}-2") == (1, 0) and orders.cancel(database, single) == (1, 0)
    assert status.status(database)["counts"] == {
        **{"queued": 6, "running": 0, "waiting": 0, "finished": 2},
        "statuses": {"cancelled": 2},
    }
    assert retry(database, rows) == ([f"{rows}-2"], 0)
    assert status.status(database, state="queued")["tasks"][-1]["id"] == f"{rows}-2"
    for order, message in [
        (lambda: orders.answer(database, single, "yes"), "not waiting"),
        (lambda: orders.answer(database, rows, "yes"), "one row's id"),
        (lambda: orders.cancel(database, "nothing\0"), "no task"),
        (lambda: orders.hand_over(database, "nobody", None), "no worker"),
        (lambda: retry(database, rows, even_if_acted=True), "one task at a time"),
        (lambda: status.status(database, limit=0), "A page is"),
        (lambda: status.status(database, pool="\0"), "pool's name"),
    ]:
        with pytest.raises(UsageError, match=message):
            order()

    assert orders.forget(database, 1) == 0 and orders.forget(database, 0) == 1
    assert [task["batch"] for task in status.status(database)["tasks"]] == [rows] * 7


def test_submit_and_status_load_no_model_and_print_text_as_text(on_sqlite):
    program = (
        "import sys\nfrom deskhand.cli.app import app\n"
        "for line in (['submit', '--desktop', 'a', '[red]Go\\x1b[2J'], ['status']):\n"
        "    app(['fleet', *line], result_action='return_value')\n"
        "assert not {'anthropic', 'openai', 'google.genai', 'langgraph', 'onnxruntime'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", program], env=on_sqlite.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[red]Go\\x1b[2J" in done.stdout and "The work will wait" in done.stderr


def test_a_worker_carries_out_a_queue_that_version_1_stored(on_sqlite, register):
    fleet, file = on_sqlite, Path(on_sqlite.env["DESKHAND_HOME"], "fleet", "fleet.sqlite")
    file.parent.mkdir()
    with sqlite3.connect(file) as connection:
        connection.executescript((ROOT / "tests/formats/fleet_v1.sql").read_text())
    connection.close()
    fleet.store("front", register)
    fleet.worker("--desktop", "front", "--pool", "office")
    tasks = status.status(fleet.database)["tasks"]
    assert [fleet.statuses(task["id"])[0] for task in tasks] == ["cancelled", "succeeded", "succeeded", "succeeded"]
    assert register.saved == ["Ada", "Bo", "Cy"]


def test_what_a_later_version_stored_is_refused(on_sqlite):
    with pytest.raises(UsageError, match="newer Deskhand"):
        Submission.read(json.dumps({"version": 1, "task": "Go", "a_later_limit": 3}))
    with on_sqlite.database.writing() as connection:
        connection.execute(meta.insert().values(version=2))
    with pytest.raises(UsageError, match="newer Deskhand"):
        Database(on_sqlite.env)


def test_compose_reads_the_fleets_file_and_the_workers_command_parses(tmp_path):
    shutil.copy(ROOT / "compose.fleet.yaml", tmp_path)
    (tmp_path / ".env").write_text("VNC_PASSWORD=pw-12345\nPOSTGRES_PASSWORD=a@b/c\nVNC_SERVER=localhost::5901\n")
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    done = subprocess.run([*compose, "-f", "compose.fleet.yaml", "config"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert services["worker"]["environment"]["VNC_SERVER"] == ""
    assert "a@b/c" not in json.dumps(services["desktop-1"]) and "database" not in services["desktop-1"]["networks"]
    desktops = app.parse_args(services["worker"]["command"])[1].arguments["desktop"]
    assert {address.partition(":")[0] for address in desktops} == services.keys() - {"worker", "database"}
