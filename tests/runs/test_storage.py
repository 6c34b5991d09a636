"""What a run takes on the disk, and what happens when that is full."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import deskhand
from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame
from deskhand.runs import reports
from deskhand.runs.frames import TileStore, read_frame, read_size
from deskhand.runs.timeline import Timeline
from deskhand.vision.encode import png
from tests.dashboard.support import write_run
from tests.support.scripted import DONE, after, drive, typed

WALLPAPER = np.random.default_rng(1).integers(0, 256, (500, 810, 3), np.uint8)


def screen(number):
    pixels = WALLPAPER.copy()
    pixels[100:300, 100:400], pixels[150, 150 + number] = 240, 0
    return Frame(pixels)


def test_a_wallpaper_is_stored_once_and_each_run_stands_alone():
    store, paths = TileStore(), [Path(f"run{number // 2}/step_{number}.png") for number in range(8)]
    for number, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        store.save(path, screen(number))
    files = {each.stat().st_ino: each.stat().st_size for each in Path().rglob("*.*")}
    assert sum(files.values()) < 1.1 * len(png(screen(0)))

    for folder in ("run0", "run1", "run3"):
        shutil.rmtree(folder)
    Path("run4").mkdir()
    store.save(Path("run4/step_8.png"), screen(8))
    for number, path in ((5, paths[5]), (8, Path("run4/step_8.png"))):
        assert np.array_equal(read_frame(path).pixels, screen(number).pixels) and read_size(path) == (810, 500)


@pytest.mark.parametrize(
    ("good", "bad"), [('"version":1', '"version":2'), ("[810,", "[99999,"), ("[0,1]", "[7,1]"), ("[0,1]", "[0,999]")]
)
def test_a_damaged_frame_is_refused_by_name(good, bad):
    TileStore().save(Path("step.png"), screen(0))
    layout = Path("frames/step.json")
    layout.write_text(layout.read_text().replace(good, bad))
    with pytest.raises(UsageError, match=r"step\.png is missing or damaged"):
        read_frame(Path("step.png"))


def test_the_report_of_a_long_run_is_bounded_and_has_its_last_pictures(monkeypatch):
    monkeypatch.setattr(reports, "MOST_PICTURE_BYTES", 500_000)
    Path("screen.png").write_bytes(png(Frame(WALLPAPER[:60, :100].copy())))
    page = reports.report_page(
        Timeline.read(write_run("runs", "Long", steps=2500, screens=["screen.png"])), "succeeded"
    )
    assert len(page) < 2_000_000 and "501 lines left out" in page and "Reason 2500" in page
    assert 'data-frame="step_2500_after.png"' in page and 'data-frame="step_001_after.png"' not in page


async def test_a_run_stored_as_changes_is_learned_and_reported_like_any_other(form):
    result, _ = await drive(form, [form.click("Name"), typed("Ada"), DONE], 'Enter "Ada"', frames="changes")
    folder = Path(result.run_dir)
    assert not list(folder.glob("*.png")) and "data:image" not in (folder / "report.html").read_text()
    assert reports.report_page(Timeline.read(folder), "succeeded").count("data:image/png") >= 3
    assert deskhand.load_routine(deskhand.learn(folder, "enter.yaml")).params == {"name": "Ada"}


async def test_a_full_disk_stops_a_run_before_its_next_input(form, monkeypatch):
    full = shutil.disk_usage(".")._replace(free=300_000)
    fill = lambda: monkeypatch.setattr(shutil, "disk_usage", lambda _: full)  # noqa: E731
    result, _ = await drive(form, [form.click("Count"), after(fill, form.click("Save")), DONE])
    assert (result.status, form.state.clicked) == ("error", ["Count"])
    assert result.error.startswith("The disk is full") and "deskhand runs prune" in result.error
    assert Timeline.read(Path(result.run_dir)).result == result
