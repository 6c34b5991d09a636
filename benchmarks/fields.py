"""How long does a row of three fields and a checked Save take, beside an earlier release on the same form?

The forms say what they saved, and hold the row before, so each field must be emptied first. Swing needs a JDK.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from deskhand.desktops.sandbox import Sandbox
from deskhand.runs.journal import read_journal
from tests.support import apps

LABELS = ("Customer", "Article", "Sum")
STEPS = [*(apps.fill(label, f"{{{{{label}}}}}") for label in LABELS), apps.click("Save", expect="Saved {{Customer}}")]
FORM = f"""
for label in {LABELS}: field(label, 'old text')
def answer(): status.setText('Saved ' + values()['Customer'])
"""


def open_form(box, toolkit):
    if toolkit == "qt":
        return apps.open_app(box, toolkit, FORM)
    log = box.home / "swing.log"
    return apps.running(box, ["java", Path(apps.__file__).with_name("toolkits") / "SwingForm.java", log], log)


def measure(toolkit: str, source: Path | None, count: int) -> tuple[float, float, int]:
    """Return the median seconds for a row and for a field, and how many rows the form got as they were meant."""
    rows = [dict(zip(LABELS, (f"Ann Lee {n}", f"Hinge{n}", f"{n}.50"), strict=True)) for n in range(10, 10 + count)]
    with tempfile.TemporaryDirectory() as folder, Sandbox((1280, 800), launcher=False) as box:
        Path(folder, "r.json").write_text(json.dumps(STEPS))
        Path(folder, "rows.csv").write_text("\n".join(map(",".join, [LABELS, *(row.values() for row in rows)])))
        command = [sys.executable, "-m", "deskhand", "play", "r.json", "--each", "rows.csv", "--desktop", box.address]
        env = os.environ | {"VNC_PASSWORD": box.password} | ({"PYTHONPATH": str(source / "src")} if source else {})
        with open_form(box, toolkit) as form:
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
        print(done.stdout * bool(done.returncode), end="")
        right = sum(row in form.saved for row in rows)
        runs = sorted(map(read_journal, Path(folder, "runs").iterdir()), key=lambda events: events[0].time)
    fields = []
    for events in runs:
        sent = [event for event in events if event.event == "intended"]
        last = [event for event in sent if event.proposed.reason.startswith("Step 4")]
        fields += [(each.time - sent[0].time).total_seconds() / len(LABELS) for each in last[:1]]
    gaps = [(later[0].time - earlier[0].time).total_seconds() for earlier, later in pairwise(runs)]
    return statistics.median(gaps or [0]), statistics.median(fields or [0]), right


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fields", description=__doc__)
    parser.add_argument("toolkits", nargs="*", default=["qt", "swing"])
    parser.add_argument("--release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--rows", type=int, default=10)
    options = parser.parse_args()
    for toolkit in options.toolkits:
        for source in [None, *filter(None, [options.release])]:
            row, field, right = measure(toolkit, source, options.rows)
            print(f"{toolkit}, {source or 'this'}: {row:.2f} s a row, {field:.2f} s a field, {right} rows right")


if __name__ == "__main__":
    main()
