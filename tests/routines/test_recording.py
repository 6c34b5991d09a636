"""xdotool stands in for the person."""

import os
import subprocess
from pathlib import Path

from deskhand import play
from deskhand.core import actions
from deskhand.core.geometry import Point
from deskhand.learning.transcript import Stroke, transcribe
from deskhand.routines import load_routine
from tests.routines.desk import open_desk
from tests.support.cli import deskhand, start_deskhand
from tests.support.form import until


def test_a_recording_plays_with_other_values(box, monkeypatch):
    def person(*words):
        subprocess.run(["xdotool", *map(str, words), "sleep", "0.7"], env=box.env, check=True)

    with open_desk(box) as desk:
        display = {name: box.env[name] for name in ("DISPLAY", "XAUTHORITY")}
        process = start_deskhand("record", "-o", "order.yaml", env=os.environ | display)
        assert "Recording" in process.stderr.readline()
        for field, text in (("Customer", "Ann Lee"), ("PIN", "Hunter2!")):
            person("mousemove", *desk.centre(field), "sleep", "0.2", "click", 1)
            subprocess.run(["xdotool", "type", "--delay", "40", f"{text}x"], env=box.env, check=True)
            person("key", "BackSpace")
        person("mousemove", *desk.centre("Save"), "sleep", "0.3", "click", 1)
        until(lambda: desk.reported)
        person("sleep", 1, "key", "Pause")
        assert not list(Path().iterdir())
        out, err = process.communicate("p\nwho\n\n\n", timeout=150)
    assert process.returncode == 0, err
    routine = load_routine("order.yaml")
    assert (routine.params, routine.secrets, len(routine.steps)) == ({"who": "Ann Lee"}, ("PIN",), 3), routine.text
    assert "Hunter2" not in out + err + routine.text
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "4321")
    with open_desk(box, at=(120, 60)) as desk:
        result = play(routine, {"who": "Bob"}, **desk.options)
    assert (result.error, desk.reported) == (None, [["Save", {"Customer": "Bob", "Amount": "", "PIN": "4321"}, False]])


def test_a_vnc_desktop_cannot_be_recorded():
    done = deskhand("record", "-o", "r.yaml", "--desktop", "127.0.0.1::1")
    assert done.returncode == 2 and "X11" in done.stderr


def test_presses_and_releases_become_gestures():
    here, there = Point(10, 10), Point(90, 10)
    strokes = [Stroke(time / 10, here, button="left", down=time % 2 == 0) for time in range(4)]
    strokes += [Stroke(1, here, button="left"), Stroke(1.2, there, button="left", down=False)]
    strokes += [Stroke(2, there, wheel="down")] * 3 + [Stroke(3, there, ("ctrl",), "s")]
    assert [each.action for each in transcribe(strokes, b"")] == [
        actions.Click(x=10, y=10, clicks=2),
        actions.Drag(path=(here, there)),
        actions.Scroll(x=90, y=10, direction="down", clicks=3),
        actions.Press(keys="ctrl+s"),
    ]
