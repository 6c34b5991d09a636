"""Kill a routine with a loop, a call and a repair at random points, and resume it. The application is the judge.

python -m benchmarks.routine_crashes [KILLS] [SEED]

The model that repairs is a script. A run that ends `unknown` is not resumed, and the next begins on a fresh form.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from deskhand import Sandbox
from deskhand.runs.timeline import Timeline
from tests.support.apps import App, open_app
from tests.support.chat_server import ChatServer
from tests.support.cli import start_deskhand
from tests.support.form import until
from tests.support.scripted import DONE, model_flags

NAMES = ["Ann", "Bob", "Eve", "Gus", "Max"]
FORM = f"""
table = W.QTableWidget(5, 2); table.setHorizontalHeaderLabels(['Customer', 'Amount']); form.addRow(table)
for row, each in enumerate({NAMES}):
    table.setItem(row, 0, W.QTableWidgetItem(each)); table.setItem(row, 1, W.QTableWidgetItem(str(150 + row)))
table.setFixedHeight(200); name = field('Remind'); post = W.QPushButton('Post'); form.addRow(post)
post.clicked.connect(lambda: (did('Post', name.text()), status.setText('Posted for ' + name.text())))
def answer(): status.setText('Reminded ' + name.text())
"""
ROUTINE = """
steps:
  - {command: read_table, into: invoices}
  - command: for_each
    in: invoices
    steps:
      - {command: call, routine: remind.yaml, with: {who: "{{row.Customer}}"}}
      - command: if
        when: {value: "{{row.Amount}}", equals: "152"}
        then: [{command: click, target: Dispatch, timeout: 0, expect: "Posted for {{row.Customer}}"}]
"""
CALLED = """
- {command: type, target: Remind, text: "{{who}}"}
- {command: click, target: Save, expect: "Reminded {{who}}"}
"""
WANTED = [["Save", {"Remind": name}] for name in NAMES]
WANTED.insert(3, ["Post", "Eve"])
POST = {"type": "click", "x": 290, "y": 315}


def until_it_ends(app: App, server: ChatServer, folder: Path, rng: Random) -> tuple[str, int]:
    """Return how one run has ended, and how often it was killed on the way."""
    command = ["play", folder / "job.yaml", "--desktop", app.options["desktop"], "--password", app.options["password"]]
    runs = Path(mkdtemp(dir=folder))
    command += ["--heal", *model_flags(server), "--no-hitl", "--json", "--runs-dir", runs]

    def written() -> int:
        return sum(path.read_bytes().count(b"\n") for path in runs.glob("*/journal.jsonl"))

    for kills in range(1000):
        # Lines, not seconds, which on a busy machine would leave no step finished. A whole run writes about 140.
        lines = written() + rng.randint(1, 20 if kills else 110)
        resume = [each for path in runs.glob("*/journal.jsonl") for each in ("--resume", path.parent)]
        with start_deskhand(*command, *resume, stderr=subprocess.DEVNULL) as process:
            until(lambda lines=lines: written() >= lines or process.poll() is not None, 120)
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
            if said := process.stdout.read():
                return json.loads(said).get("status", "refused"), kills
        for path in runs.glob("*/journal.jsonl"):
            if result := Timeline.read(path.parent).result:  # it had ended, and not yet said so
                return result.status, kills + 1
    raise AssertionError("it makes no progress")


def soak(kills: int, seed: int) -> Counter[str]:
    rng, tally = Random(seed), Counter[str]()

    def reply(request: object) -> object:
        """It goes by its conversation alone, so a repair that is begun again would click again."""
        return DONE if f"({POST['x']}, {POST['y']})" in str(request) else [POST]

    with Sandbox((800, 520), launcher=False) as box, ChatServer([reply]) as server, TemporaryDirectory() as home:
        Path(home, "job.yaml").write_text(ROUTINE)
        Path(home, "remind.yaml").write_text(CALLED)
        while tally["kills"] < kills:
            with open_app(box, "qt", FORM) as app:
                status, killed = until_it_ends(app, server, Path(home), rng)
            right = app.reported == (WANTED if status == "succeeded" else WANTED[: len(app.reported)])
            tally.update({"kills": killed, status: 1, "doubled or skipped": not right})
            print(status, killed, len(app.reported), "" if right else app.reported, flush=True)
    return tally


if __name__ == "__main__":
    print(dict(soak(*map(int, [*sys.argv[1:], *("200", "1")[len(sys.argv) - 1 :]]))))
