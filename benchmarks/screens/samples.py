"""Cuts single windows out of development stills, for the tests."""

import json
from pathlib import Path

from PIL import Image

from benchmarks.screens import boxes

TARGET = Path(__file__).parents[2] / "tests/screen/stills"
MARGIN = 8
CHOSEN = """
mousepad-replace-light-100 mousepad-save-light-100 mousepad-view-dark-150 galculator-preferences-classic-100
galculator-constants-flat-200 thunar-display-flatdark-100 thunar-menu-flat-125 libreoffice-import-light-100
libreoffice-replace-flatdark-125 inkscape-document-dark-100 gimp-scale-dark-100
texteditor-preferences-light-100 texteditor-replace-light-100 texteditor-preferences-dark-200
keepassxc-entry-light-100 keepassxc-settings-dark-150 sqlitebrowser-general-classic-100
sqlitebrowser-databrowser-light-125 jconsole-connect-light-100 jconsole-monitor-light-100
idle-windows-light-100 idle-replace-classic-150 idle-highlights-classic-150
winecfg-desktop-light-100 winecfg-graphics-classic-150 notepad-replace-light-125 notepad-open-classic-100
django-user-light-100 django-login-dark-125 django-users-light-100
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
