"""How long does a row of three fields and a checked Save take, beside the peers and an earlier release?

The form is in Qt. Each field starts with a default, which must be replaced. It says what it saved and when, and
the time of a row is the median gap between its saves. `benchmarks/peers/setup FOLDER` installs the peers.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from deskhand.core.geometry import bounds
from deskhand.desktops.sandbox import Sandbox
from deskhand.screen.reader import ScreenReader
from deskhand.vision.encode import png
from tests.support import apps
from tests.support.form import until

HERE = Path(__file__).resolve().parent
LABELS = ("Customer", "Article", "Sum")
STEPS = [*(apps.fill(label, f"{{{{{label}}}}}") for label in LABELS), apps.click("Save", expect="Saved {{Customer}}")]
FORM = f"""
from PyQt5.QtCore import QEvent, QObject
for label in {LABELS}: field(label, 'old text').textEdited.connect(lambda: status.setText('Changed'))
def answer():
    did('saved at', time.time())
    status.setText('Saved ' + values()['Customer'])
    for each in inputs.values(): each.setText('old text')
class Clicks(QObject):
    last = save
    def eventFilter(self, widget, event):
        if event.type() == QEvent.MouseButtonPress and widget is not Clicks.last:
            Clicks.last = widget; did('clicked at', time.time())
        return False
for each in (*inputs.values(), save): each.installEventFilter(Clicks(each))
"""


def row_of(number):
    return dict(zip(LABELS, (f"Ann Lee {number}", f"Hinge{number}", f"{number}.50"), strict=True))


def prepare(form, folder, rows):
    """Write the job for every player: a routine with its rows, and the pictures and points that the peers go by."""
    (folder / "r.json").write_text(json.dumps(STEPS))
    (folder / "rows.csv").write_text("\n".join(map(",".join, [LABELS, *(row.values() for row in rows)])))
    with form.connect() as desktop:
        desktop.button("Save").click()
        desktop.move(900, 700)
        frame = desktop.frame()
    seen = ScreenReader().read(frame)
    words = {word.text.rstrip(":"): word.rect for text in seen.texts for word in text.words}
    for name in (*LABELS, "Save", "Saved"):
        (folder / f"{name}.png").write_bytes(png(frame.crop(words[name].grow(2))))
    points = {each.name: each.point for each in seen.controls if each.name in (*LABELS, "Save")}
    window = bounds([each.rect for each in seen.inputs] + [words[name] for name in (*LABELS, "Save")]).grow(20)
    job = {"folder": str(folder), "labels": LABELS, "rows": rows, "example": row_of(7), "points": points}
    (folder / "job.json").write_text(json.dumps(job | {"window": window}))
    blind = ["".join(blind_field(points[label], row[label]) for label in LABELS) for row in rows]
    save = "xdotool mousemove {} {} click --delay 0 1\n".format(*points["Save"])
    (folder / "blind.sh").write_text("".join(row + save for row in blind))


def blind_field(point, text):
    return f"xdotool mousemove {point.x} {point.y} click --delay 0 1 key --delay 0 ctrl+a type --delay 0 '{text}'\n"


def players(box, options):
    """Return the command of each, to be run on the sandbox's display."""
    play = [sys.executable, "-m", "deskhand", "play", "r.json", "--each", "rows.csv", "--desktop", box.address]
    sources = {"Deskhand": HERE.parents[1]} | ({"release": options.release} if options.release else {})
    found = {
        name: ["env", f"VNC_PASSWORD={box.password}", f"PYTHONPATH={source.resolve() / 'src'}", *play]
        for name, source in sources.items()
    }
    if peers := options.peers and options.peers.resolve():
        jar = next(peers.glob("sikulix/**/*.jar"))
        offline = ["DO_NOT_TRACK=1", "OPENADAPT_TELEMETRY=0", "OPENADAPT_FLOW_NO_AUTO_INSTALL=1"]
        found["SikuliX"] = [
            "java",
            "-cp",
            jar,
            f"-Dpython.path={jar}/Lib",
            "org.python.util.jython",
            HERE / "sikulix.py",
        ]
        found["OpenAdapt Flow"] = ["env", *offline, peers / "bin/python", HERE / "flow.py"]
    return found | {"xdotool": ["sh", "blind.sh"]}


def measure(box, command, rows):
    """Return a line with the median seconds for a row and for a field, and how many rows arrived as they were meant."""
    with tempfile.TemporaryDirectory() as name, apps.open_app(box, "qt", FORM) as form:
        prepare(form, folder := Path(name), rows)
        earlier, started = len(form.events), time.time()
        box.launch(["sh", "-c", 'cd "$0"; "$@" >output 2>&1; touch ended', folder, *command])
        until((folder / "ended").exists, 1800)
        time.sleep(1)  # blind input ends before the form has taken it
        events, output = form.events[earlier:], (folder / "output").read_text()
    saves, clicks = ([each[1] for each in events if each[0] == kind] for kind in ("saved at", "clicked at"))
    clicks = clicks[-4 * len(rows) :]  # Flow clicks while it records, too
    right = sum(["Save", row] in events for row in rows)
    if right < len(rows):
        return f"only {right} of {len(rows)} rows right\n{output[-1500:]}"
    row = statistics.median(later - earlier for earlier, later in pairwise(saves[-len(rows) :]))
    field = statistics.median((last - first) / 2 for first, last in zip(clicks[::4], clicks[2::4], strict=False))
    return f"{row:.2f} s a row, {field:.2f} s a field, {clicks[0] - started:.2f} s to the first input"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("only", nargs="*", help="the players to run, if not all")
    parser.add_argument("--release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--peers", type=Path, help="the folder that the peers are installed in")
    parser.add_argument("--rows", type=int, default=12)
    options = parser.parse_args()
    with Sandbox((1280, 800), launcher=False) as box:
        for name, command in players(box, options).items():
            if name in (options.only or [name]):
                print(f"{name}: {measure(box, command, [row_of(10 + n) for n in range(options.rows)])}", flush=True)


main()
