"""Steps across a slow line, beside vncdotool through the same proxy, and our cost on top of FreeRDP's.

    python -m benchmarks.network [vnc] [rdp]

A step is a click or a word, and then a screenshot. It is stale if that does not show the step's effect.
"""

import asyncio
import sys
import time
from statistics import median

import numpy as np
from vncdotool import api as vncdotool

from deskhand.control.controller import Controller
from deskhand.core.actions import Click, Type
from deskhand.core.frame import Frame
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.support.counter import Counter, background, counter
from tests.support.rdp_servers import shadow, xrdp
from tests.support.slow_line import SlowLine
from tests.support.vnc_servers import Server, tigervnc, x11vnc
from tests.support.witnesses import opened

SIZE = "1280x800"
LINES = {"loopback": (0, 0), "40 ms": (0.04, 5), "150 ms": (0.15, 5)}
CLICK = Click(x=700, y=500)
STEPS = (CLICK, Type(text="invoice"), CLICK, Type(text="1042"), CLICK)


async def ours(server: Server, app: Counter) -> tuple[float, float, int]:
    """Return the seconds to the first frame, the seconds for the steps, and how many of those were stale."""
    started, stale = time.monotonic(), 0
    async with opened(server) as desktop:
        controller, ready = Controller(desktop), time.monotonic()
        for action in STEPS:
            step = await controller.act(action)
            stale += not (step.changed and app.is_current(await controller.frame()))
        ended = time.monotonic()
        await controller.release()
    return ready - started, ended - ready, stale


def theirs(server: Server, app: Counter) -> tuple[float, float, int]:
    started, stale = time.monotonic(), 0
    with vncdotool.connect(server.address, server.password, timeout=120) as client:
        client.refreshScreen()
        ready = time.monotonic()
        for action in STEPS:
            count = len(app.inputs) + len(getattr(action, "text", "1"))
            if isinstance(action, Click):
                client.mouseMove(action.x, action.y)
                client.mousePress(1)
            for key in getattr(action, "text", ""):
                client.keyPress(key)
            client.refreshScreen()
            stale += len(app.inputs) < count or not app.is_current(Frame(np.array(client.screen.convert("RGB"))))
        return ready - started, time.monotonic() - ready, stale


async def across_lines(name: str, start, photo: bool) -> None:
    with start(size=SIZE) as server, counter(server, background(1280, 800, photo)) as app:
        direct = server.address
        for label, (round_trip, megabits) in LINES.items():
            with SlowLine(direct, round_trip, megabits) as line:
                server.address = line.address
                results = [await ours(server, app)]
                if start is tigervnc:
                    results.append(await asyncio.to_thread(theirs, server, app))
            cells = [f"{first:.1f} + {steps:.1f} s, {stale} stale" for first, steps, stale in results]
            print(f"| {name}{', photo' * photo} | {label} | {' | '.join(cells)} |", flush=True)


async def click_to_pixel(desktop, app: Counter) -> float:
    count, started = len(app.inputs), time.monotonic()
    await Gestures(desktop).perform(CLICK)
    while len(app.inputs) == count or not app.is_current(await desktop.frame()):
        await asyncio.sleep(0.002)
    return time.monotonic() - started


async def on_top_of_freerdp() -> None:
    """Time the same click on the same FreeRDP: through our RDP desktop, and on its display as a bare X11 one."""
    with xrdp(size=SIZE) as server, counter(server, background(1280, 800, False)) as app:
        async with opened(server) as desktop:
            bare = await open_desktop("local", env=desktop._display.env)
            area = (await desktop.frame()).size.rect
            bare._devices.monitors = lambda: [area]
            times = [[await click_to_pixel(each, app) for each in (desktop, bare)] for _ in range(30)]
            await bare.close()
    whole, freerdp = (1000 * median(column) for column in zip(*times, strict=True))
    print(f"Click to pixel on xrdp: {whole:.0f} ms, and {freerdp:.0f} ms on FreeRDP's bare window.")


async def main(parts: list[str]) -> None:
    print("| Server | Line | Deskhand: first frame + five steps | vncdotool |\n|---|---|---|---|")
    if "vnc" in parts:
        await across_lines("TigerVNC", tigervnc, False)
        await across_lines("TigerVNC", tigervnc, True)
        await across_lines("x11vnc", x11vnc, False)
    if "rdp" in parts:
        await across_lines("xrdp", xrdp, False)
        await across_lines("FreeRDP shadow", shadow, False)
        await on_top_of_freerdp()


if __name__ == "__main__":
    try:
        asyncio.run(main(sys.argv[1:] or ["vnc", "rdp"]))
    finally:
        vncdotool.shutdown()
