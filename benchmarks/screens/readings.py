"""Gets the readings of stills, from this checkout's reader or from the first release."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image


def current(stills: list[Path]) -> Iterator[dict]:
    from deskhand.core.frame import Frame
    from deskhand.screen.reader import ScreenReader
    from deskhand.screen.report import as_json

    for still in stills:
        yield as_json(ScreenReader().read(Frame(np.asarray(Image.open(still).convert("RGB")))))


def released(stills: list[Path], checkout: Path) -> Iterator[dict]:
    command = [sys.executable, "-P", Path(__file__).with_name("release.py"), *stills]
    env = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        yield from map(json.loads, process.stdout)
