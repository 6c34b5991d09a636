"""Frames stored as changes, by each version of that format. Add samples; never change one."""

from pathlib import Path

import numpy as np

from deskhand.runs.frames import read_frame


def test_version_1_gives_the_very_pixels():
    here = Path(__file__).parent
    for name in ("step_000_initial.png", "step_001_after.png"):
        stored, whole = (read_frame(here / folder / name) for folder in ("frames_v1", "routine_run_v1"))
        assert np.array_equal(stored.pixels, whole.pixels)
