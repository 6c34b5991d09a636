"""Kill a run at random points and resume it each time. The application says whether any input came twice.

python -m benchmarks.crashes [KILLS] [SEED]

The model is a script that types a new number on every call, so a number that arrives twice can only have been resent.
"""

import itertools
import json
import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

from deskhand.runs.journal import read_journal
from tests.support.chat_server import ChatServer
from tests.support.cli import start_deskhand
from tests.support.form import open_form, until
from tests.support.scripted import DONE, model_flags, typed


@dataclass
class Report:
    kills: int
    cut_off: int
    """Kills that fell between an intent and its result."""
    arrived: int
    doubled: list[str]
    unrecorded: list[str]
    status: str


def soak(kills: int, seed: int) -> Report:
    random, numbers, finishing = Random(seed), itertools.count(), []

    def reply(_request: object) -> object:
        time.sleep(0.2)
        return DONE if finishing else [form.click("Name"), typed(f"({next(numbers)})"), typed(f"({next(numbers)})")]

    with open_form() as form, ChatServer([reply]) as server, tempfile.TemporaryDirectory() as scratch:
        runs = Path(scratch, "runs")
        command = ["run", "Type", *form.flags, *model_flags(server), "--no-hitl", "--runs-dir", runs]
        for _ in range(kills):
            calls = len(server.requests)
            with start_deskhand(*command) as process:
                if not calls:  # on a slow machine, every kill could come before the first key
                    until(lambda: ["parenright"] in form.events("KeyPress"), 120)
                elif random.random() < 0.85:  # otherwise it dies while starting up
                    until(lambda calls=calls: len(server.requests) > calls, 120)
                time.sleep(random.uniform(0, 2.5))
                process.kill()
            [folder] = runs.iterdir()
            read_journal(folder)
            command = ["resume", folder, "--password", form.password]
        finishing.append(True)
        with start_deskhand(*command, "--json") as process:
            status = json.loads(process.communicate()[0])["status"]
        events = read_journal(folder)
        keys = "".join({"parenleft": "(", "parenright": ")"}.get(key, key) for [key] in form.events("KeyPress"))
    arrived = Counter(re.findall(r"\(\d+\)", keys.replace("Shift_L", "")))
    intended = {getattr(event.proposed.action, "text", "") for event in events if event.event == "intended"}
    assert arrived, "nothing reached the application"
    return Report(
        kills=kills,
        cut_off=sum(event.event == "acted" and event.step.outcome == "unknown" for event in events),
        arrived=len(arrived),
        doubled=[text for text, count in arrived.items() if count > 1],
        unrecorded=[text for text in arrived if text not in intended],
        status=status,
    )


if __name__ == "__main__":
    print(soak(*map(int, [*sys.argv[1:], *("50", "1")[len(sys.argv) - 1 :]])))
