"""What runs take of the disk and of memory, on TigerVNC.

    python -m benchmarks.storage rows [ROWS]       a batch at 1080p, with a wallpaper that compresses like a photograph
    python -m benchmarks.storage steps [STEPS]     one long run, and another a tenth as long

Each is the real `deskhand play` in a process of its own. The disk is counted as `du` does: in blocks, each file once.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from deskhand.desktops.sandbox import Sandbox
from tests.support.cli import start_deskhand
from tests.support.form import until

APPLICATION = """
import sys, tkinter as tk
root = tk.Tk()
root.attributes("-fullscreen", True)
root.option_add("*Font", ("DejaVu Sans", 12))
tk.Label(root, image=(wallpaper := tk.PhotoImage(file=sys.argv[1] + "/wallpaper.ppm"))).place(x=0, y=0)
(form := tk.Frame(root, padx=40, pady=40)).place(x=300, y=200)
fields, status = [tk.Entry(form, width=40) for _ in range(3)], tk.Label(form, text="Ready")
for row, name in enumerate(("Customer", "City", "Amount")):
    tk.Label(form, text=name).grid(row=row, column=0, pady=8)
    fields[row].grid(row=row, column=1)
def save():
    print(*(field.get() for field in fields), file=saved, flush=True)
    status["text"] = f"Saved {fields[0].get()}"
    for field in fields:
        field.delete(0, "end")
tk.Button(form, text="Save", command=save).grid(row=3, column=1)
status.grid(row=4, column=1)
root.wait_visibility()
while root.focus_get() is not fields[0]:
    fields[0].focus_force()
    root.update()
saved = open(sys.argv[1] + "/saved", "w")
root.mainloop()
"""
ROW = """
- {command: type, target: Customer, text: "{{name}}"}
- {command: type, target: City, text: Bonn}
- {command: type, target: Amount, text: "{{amount}}"}
- {command: click, target: Save}
- {command: expect, text: "Saved {{name}}"}
"""


@contextlib.contextmanager
def desktop(size: tuple[int, int], *, photograph: bool) -> Iterator[Sandbox]:
    random = np.random.default_rng(1)
    shapes = cv2.resize(random.uniform(30, 225, (18, 32, 3)), size, interpolation=cv2.INTER_CUBIC)
    pixels = shapes + random.normal(0, 4, shapes.shape) if photograph else np.full_like(shapes, 90)
    with Sandbox(size, launcher=False) as sandbox:
        cv2.imwrite(str(sandbox.home / "wallpaper.ppm"), pixels.clip(0, 255).astype(np.uint8))
        sandbox.launch(["/usr/bin/python3", "-c", APPLICATION, sandbox.home])
        until((sandbox.home / "saved").exists)
        yield sandbox


def play(sandbox: Sandbox, routine: str, *flags: str) -> tuple[Path, str]:
    """Return the runs folder, and what the process took."""
    Path("routine.yaml").write_text(routine)
    runs, began = Path(tempfile.mkdtemp(dir=".")), time.monotonic()
    given = ["--desktop", sandbox.address, "--password", sandbox.password, "--runs-dir", runs, *flags]
    process = start_deskhand("play", "routine.yaml", *given, stdout=None, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = f"{time.monotonic() - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    return runs, f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB of memory at most, {seconds}"


def megabytes(*folders: Path) -> float:
    stats = [path.stat() for folder in folders for path in (folder, *folder.rglob("*"))]
    return sum({stat.st_ino: stat.st_blocks * 512 for stat in stats}.values()) / 1e6


def rows(count: int = 20) -> None:
    with desktop((1920, 1080), photograph=True) as sandbox:
        for frames, number in (("whole", 2), ("changes", count)):
            Path("rows.csv").write_text("name,amount\n" + "".join(f"Ann {n}7,{n}.50\n" for n in range(1, number + 1)))
            runs, taken = play(sandbox, ROW, "--each", "rows.csv", "--again", "--frames", frames)
            total, first = megabytes(runs), megabytes(min(runs.iterdir()))
            later = (total - first) / (number - 1)
            print(f"{frames}: {total / number:.2f} MB a row of {number}; first {first:.2f}, then {later:.2f}. {taken}")
        assert len((sandbox.home / "saved").read_text().splitlines()) == 2 + count


def steps(count: int = 5000) -> None:
    with desktop((1280, 720), photograph=False) as sandbox:
        for number in (count // 10, count):
            keys = ("backspace" if n % 40 >= 20 else str(n % 7) for n in range(number))
            runs, taken = play(sandbox, "".join(f"- {{command: press, key: '{key}', settle: false}}\n" for key in keys))
            report = next(runs.glob("*/report.html")).stat().st_size / 1e6
            print(f"{number:,} steps: a report of {report:.1f} MB, {megabytes(runs):.0f} MB in all. {taken}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
        os.environ["DESKHAND_HOME"] = home
        {"rows": rows, "steps": steps}[sys.argv[1]](*map(int, sys.argv[2:]))
