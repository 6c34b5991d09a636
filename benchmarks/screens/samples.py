"""Cuts single windows out of development stills, for the tests."""

import json
from pathlib import Path

from PIL import Image

from benchmarks.screens import boxes

TARGET = Path(__file__).parents[2] / "tests/screen/stills"
MARGIN = 8
CHOSEN = """
"""


def cut(folder: Path) -> None:
    TARGET.mkdir(parents=True, exist_ok=True)
    for name in CHOSEN.split():
        truth = json.loads((folder / f"{name}.json").read_text())
        x, y, width, height = truth["windows"][-1]["box"]
        wanted = [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN]
        x, y, width, height = region = boxes.common(wanted, [0, 0, truth["width"], truth["height"]])
        Image.open(folder / f"{name}.png").crop((x, y, x + width, y + height)).save(
            TARGET / f"{name}.png", optimize=True
        )
        (TARGET / f"{name}.json").write_text(json.dumps(_within(truth, region)) + "\n")


def _within(truth: dict, region: boxes.Box) -> dict:
    """The truth of the top window. What shows of others in the margin is ignored."""

    def moved(box: boxes.Box) -> boxes.Box:
        x, y, width, height = boxes.common(box, region)
        return [x - region[0], y - region[1], width, height]

    window = truth["windows"][-1]
    controls = [each for each in truth["controls"] if boxes.share(each["box"], window["box"]) > 0.9]
    others = [each["box"] for each in truth["controls"] if each not in controls]
    return truth | {
        "width": region[2],
        "height": region[3],
        "windows": [window | {"box": moved(window["box"])}],
        "controls": [each | {"box": moved(each["box"])} for each in controls],
        "ignore": [box for box in map(moved, truth["ignore"] + others) if boxes.area(box)],
    }
