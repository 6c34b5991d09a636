"""Somebody upgrades: their programs still run, and what the last release stored for them is carried on with."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import deskhand
from deskhand.runs.memory.store import memory_path
from deskhand.safety.credentials import Store
from tests.fleet.support import Fleet
from tests.promises.surface import NEEDED, promises
from tests.support.cli import deskhand_json

HERE = Path(__file__).parent
STORED = HERE.parent / "formats/release_0.1.0"
"""What that release wrote when it ran `client.py`, learned from the run, played one row and queued a task."""


def test_every_name_argument_flag_tool_method_and_route_is_still_there():
    then, now = set((HERE / "surface-0.1.0.txt").read_text().splitlines()), set(promises())
    assert sorted(line for line in then - now if line.removesuffix(NEEDED) not in now) == []
    newly_needed = [line for line in now - then if line.endswith(NEEDED)]
    assert sorted(line for line in newly_needed if re.split(" takes | has | must ", line)[0] in then) == []


def test_a_program_written_for_it_runs(form):
    done = subprocess.run([sys.executable, HERE / "client.py", form.address, form.password], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert (form.state.name, form.state.clicked) == ("Ada", ["Save", "Count", "Count", "Count"])


def test_its_routine_rows_journal_memory_credentials_and_queue_are_carried_on_with(form):
    shutil.copytree(STORED, Path(), dirs_exist_ok=True)

    Path("rows.csv").write_text("name\nGrace\nAlan\n")  # Grace was entered by the last release
    assert deskhand.play("save.yaml", each="rows.csv", **form.options).success
    assert (form.state.name, form.state.clicked) == ("Alan", ["Save"])

    memory_path(os.environ).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("memory.sqlite", memory_path(os.environ))
    remembered = deskhand_json("memory", "list")[1]
    assert [len(remembered[kind]) for kind in ("attempts", "notes", "routines")] == [1, 1, 1]

    deskhand.learn("task_run", "again.yaml", {"name": "Ada"})
    assert deskhand.load_routine("again.yaml").params == {"name": "Ada"}

    shutil.copy("vnc_credentials", Path.home() / ".vnc_credentials")
    assert [(each.name, each.password) for each in Store(os.environ).list()] == [("old", "sample")]

    form.order("say", "Ready")
    with Fleet(Path.cwd()) as fleet:
        (folder := Path(fleet.env["DESKHAND_HOME"], "fleet")).mkdir()
        (folder / "fleet.sqlite").write_bytes(gzip.decompress(Path("fleet.sqlite.gz").read_bytes()))
        fleet.worker(*form.flags, "--pool", "office")
        assert fleet.statuses("10746a4e24") == ["succeeded"]
    assert (form.state.name, form.state.clicked) == ("Edsger", ["Save", "Save"])
