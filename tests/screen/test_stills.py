"""Windows of real applications, against what each application said about its own controls."""

import json
from pathlib import Path

from benchmarks.screens.scoring import Score, score
from deskhand.screen.report import as_json
from deskhand.vision import detector, encode
from tests.support.stills import read


def test_real_applications_are_read_and_no_wrong_tick_is_given_as_certain():
    total = Score()
    for path in sorted(Path(__file__).with_name("stills").glob("*.json")):
        reading = as_json(read(encode.load(path.with_suffix(".png"))), targets=False)
        total += score(json.loads(path.read_text()), reading)
    controls = total.total("controls")
    assert controls > 400
    assert total.total("right") > 0.75 * controls
    assert total.total("invented") < 0.1 * controls
    assert total.total("wrong check") == 0
    assert total.total("wrong value") <= 2  # a list's arrow is read as a quote, and dashes around its text are lost


def test_the_detector_is_small():
    assert detector.WEIGHTS.stat().st_size < 4_000_000
