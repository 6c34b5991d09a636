"""Time the finding of each target of a learned routine on the screen that it was learned from.

    python -m benchmarks.replay_finding

Beside it is the usual way to find an image: OpenCV's correlation over the whole frame, in colour.
"""

import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from deskhand import learn
from deskhand.core.frame import Frame
from deskhand.desktops.sandbox import Sandbox
from deskhand.locators.locate import locate
from deskhand.routines import load_routine
from deskhand.routines.forms import Target
from deskhand.screen.reader import ScreenReader
from deskhand.vision import encode
from tests.routines.demonstration import click, demonstrate
from tests.routines.desk import open_desk


def timed(work: Callable[[Frame], object], frame: Frame, times: int) -> str:
    """Each call gets a frame that nothing has been cached for."""
    wall, processor = [], []
    for _ in range(times):
        fresh, started, used = Frame(frame.pixels), time.perf_counter(), time.process_time()
        work(fresh)
        wall.append(time.perf_counter() - started)
        processor.append(time.process_time() - used)
    return f"{1000 * statistics.median(wall):.1f} ms ({1000 * statistics.median(processor):.1f} of CPU)"


def measure(target: Target, frame: Frame) -> None:
    assert target.image
    image = target.image.pixels[target.image.parts[0].slices]
    ours = timed(lambda fresh: locate(target, fresh, ScreenReader()), frame, 41)
    usual = timed(lambda fresh: cv2.matchTemplate(fresh.pixels, image, cv2.TM_CCOEFF_NORMED), frame, 5)
    print(f"{frame.size} {target}: {ours}, by {locate(target, frame, ScreenReader()).by}; OpenCV {usual}")


def main(folder: Path, size: tuple[int, int]) -> None:
    with Sandbox(size, launcher=False) as box, open_desk(box) as desk:
        moves = [click(desk.centre(name)) for name in ("Urgent", "Save", "1042")]
        run = Path(asyncio.run(demonstrate("Pay invoice 1042.", moves, runs_dir=folder, **desk.options)))
    steps = [step for step in load_routine(learn(run, folder / "r.yaml")).steps if step.target]
    for step, name in zip(steps, ("step_000_initial", "step_001_after", "step_002_after"), strict=True):
        assert step.target
        measure(step.target, encode.decode((run / f"{name}.png").read_bytes()))


if __name__ == "__main__":
    for each in ((1280, 800), (1920, 1080)):
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch) / "runs", each)
    print(f"Load: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
