"""How long it takes to read a screen, beside stock RapidOCR's text alone in the same run.

The frames are of Mousepad, Galculator and a terminal on a sandbox, as words are typed into the editor. A reading is
whole: every window, control, table and text. `python -m benchmarks.reading STILL...` adds first readings of stills.
"""

import asyncio
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from rapidocr import RapidOCR

from deskhand.core.frame import Frame
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.screen.reader import ScreenReader
from deskhand.screen.report import as_json
from deskhand.vision import encode, ocr
from tests.support.stills import find_text

WORDS = ["first", "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf"]


async def frames() -> list[Frame]:
    async with Sandbox((1280, 800)) as box:
        desktop = await open_desktop(box.address, password=box.password, env={})
        terminal = ["xterm", "-fa", "Monospace", "-fs", "11", "-geometry", "60x20+0+0", "-e", "ls -l /usr; sh"]
        for command, text in ((terminal, "share"), (["galculator"], "sqrt"), (["mousepad"], "Document")):
            box.launch(command)
            while not find_text(await desktop.frame(), text):
                await asyncio.sleep(1)
        seen = []
        for word in WORDS:
            await desktop.type(f"{word}\n")
            await asyncio.sleep(1)
            seen.append(await desktop.frame())
        await desktop.close()
    return seen


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def read(reader: ScreenReader, frame: Frame) -> None:
    as_json(reader.read(frame), targets=False)


def first_reading(frame: Frame) -> None:
    ocr._read.cache_clear()
    read(ScreenReader(), frame)


def main() -> None:
    stock, (first, *later) = RapidOCR(params={"Global.log_level": "critical"}), asyncio.run(frames())
    stock(first.pixels)
    first_reading(first)  # both have now loaded their networks
    peer = median(timed(stock, first.pixels) for _ in range(5))
    whole = median(timed(first_reading, first) for _ in range(5))
    read(reader := ScreenReader(), first)
    again = median(timed(read, reader, frame) for frame in later)
    # Nine different screens side by side, so that no line is read from memory.
    tiles = [np.roll(255 - first.pixels if n % 2 else first.pixels, n, axis=2) // 2 + 10 * n for n in range(9)]
    large = Frame(np.vstack([np.hstack(tiles[n : n + 3]) for n in (0, 3, 6)])[:2160])
    print("| Reading | Deskhand, ms | Against | Ratio |\n|---|---|---|---|")
    print(f"| First, 1280x800 | {whole:.0f} | RapidOCR: {peer:.0f} ms | {peer / whole:.1f}x |")
    print(f"| After a typed word | {again:.0f} | The same | {peer / again:.1f}x |")
    vast = median(timed(first_reading, large) for _ in range(3))
    print(f"| First, 3840x2160 | {vast:.0f} | 8.1 times the area of the first | {vast / whole:.1f} times its time |")
    if stills := [encode.load(Path(path)) for path in sys.argv[1:]]:
        ours, theirs = zip(*((timed(first_reading, each), timed(stock, each.pixels)) for each in stills), strict=True)
        against = f"RapidOCR: {median(theirs):.0f} ms | {median(np.divide(theirs, ours)):.1f}x"
        print(f"| First, of {len(stills)} stills | {median(ours):.0f} | {against} |")
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
