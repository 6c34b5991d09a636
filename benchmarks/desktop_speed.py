"""Capture, settling and typing, beside vncdotool, mss and xdotool in one run, on a page of text in Chromium.

python -m benchmarks.desktop_speed [capture] [settle] [typing] [idle] [stale] [--clicks 200]
"""

import argparse
import asyncio
import contextlib
import io
import os
import random
import string
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from statistics import median

import mss.tools
import numpy as np
from vncdotool import api as vncdotool

from deskhand.control.controller import Controller
from deskhand.core.actions import Click, Type
from deskhand.core.frame import Frame
from deskhand.desktops.base import Desktop
from deskhand.desktops.gestures import Gestures
from deskhand.vision.encode import png
from tests.support.vnc_servers import SERVERS, Server
from tests.support.witnesses import Field, browser, chromium_field, eventually, opened, terminal

# Each button paints the number of clicks so far into a swatch, so that a frame shows whether it is up to date.
PAGE = b"""<!doctype html><body style="margin:0;overflow:hidden;font:15px sans-serif">
<style>button, #swatch {position:fixed;top:0;width:150px;height:40px}</style>
<div id=swatch style="left:0"></div>
<button style="left:200px" onclick="mark()">Small change</button>
<button style="left:400px" onclick="fill(); mark()">Page swap</button>
<button style="left:600px" onclick="setTimeout(mark, 300)">Slow change</button>
<input autofocus style="position:fixed;left:800px"><p id=text style="margin-top:50px">
<script>
let clicks = -1;
function mark() { clicks++; swatch.style.background = `rgb(${clicks * 77 % 256}, 100, 200)`; }
function fill() {
  const word = () => Math.random().toString(36).slice(2, 4 + Math.random() * 8);
  text.textContent = Array.from({length: innerWidth * innerHeight / 800}, word).join(' ');
}
onresize = fill; fill(); mark();
</script>"""
BUTTONS = {"small change": Click(x=275, y=20), "page swap": Click(x=475, y=20), "slow change": Click(x=675, y=20)}
FULL_HD, UHD = "1920x1080", "3840x2160"
ROUNDS = 15


class Page:
    def __init__(self, server: Server, desktop: Desktop) -> None:
        self.server, self.desktop, self.clicks = server, desktop, 0

    def is_current(self, frame: Frame) -> bool:
        return tuple(frame.pixels[20, 75]) == (self.clicks * 77 % 256, 100, 200)

    async def caught_up(self) -> None:
        async def current() -> bool:
            return self.is_current(await self.desktop.frame())

        assert await eventually(current), "the page did not react"

    def click(self, button: str) -> Click:
        self.clicks += 1
        return BUTTONS[button]

    async def after_a_change(self, capture: Callable[[], Awaitable[object]]) -> float:
        times = []
        for _ in range(ROUNDS):
            await Gestures(self.desktop).perform(self.click("page swap"))
            await self.caught_up()
            await asyncio.sleep(0.3)
            times.append(await timed(capture()))
        return median(times)

    async def screenshot(self) -> bytes:
        return png(await self.desktop.frame())


@contextlib.asynccontextmanager
async def page_on(kind: str, size: str = FULL_HD) -> AsyncIterator[Page]:
    with SERVERS[kind](size=size) as server:
        server.manage_windows()
        async with opened(server) as desktop:
            with browser(server, PAGE, print):
                await (page := Page(server, desktop)).caught_up()
                await asyncio.sleep(3)
                yield page


@contextlib.contextmanager
def peer_capture(server: Server) -> Iterator[Callable[[], Awaitable[object]]]:
    with vncdotool.connect(server.address, server.password) as client:
        yield lambda: asyncio.to_thread(client.captureScreen, io.BytesIO(), format="png")


async def timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


def report(measure: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {measure} | {ours:.0f} ms | {peer}: {theirs:.0f} ms | {theirs / ours:.1f}x |", flush=True)


async def capture(_: argparse.Namespace) -> None:
    async with page_on("tigervnc") as page:
        ours = await page.after_a_change(page.screenshot)
        with peer_capture(page.server) as peer:
            report("Screenshot to PNG, TigerVNC", ours, "vncdotool", await page.after_a_change(peer))
    async with page_on("tigervnc", UHD) as page:
        large = await page.after_a_change(page.screenshot)
        print(f"| The same at 4K | {large:.0f} ms | | {large / ours:.1f} times as long as 1080p |")
    async with page_on("x11") as page:
        with mss.MSS(display=page.server.env["DISPLAY"]) as screens:

            async def peer() -> None:
                shot = screens.grab(screens.monitors[0])
                mss.tools.to_png(shot.rgb, shot.size)

            async def cold() -> None:  # waiting for the change has already converted this frame once
                page.desktop._raw = bytearray()
                await page.screenshot()

            report("Screenshot to PNG, X11", await page.after_a_change(cold), "mss", await page.after_a_change(peer))


async def settled_click(page: Page, controller: Controller, button: str) -> tuple[float, float, bool]:
    """Milliseconds in all, milliseconds since the last changed pixel, and whether the frame was final."""
    last_change = time.perf_counter()

    async def watch() -> None:
        nonlocal last_change
        seen = await page.desktop.frame()
        while True:
            await asyncio.sleep(0.002)
            if (frame := await page.desktop.frame()) is not seen:
                seen, last_change = frame, time.perf_counter()

    watching, started = asyncio.create_task(watch()), time.perf_counter()
    await controller.act(page.click(button))
    png(frame := await controller.frame())
    ended, changed = time.perf_counter(), last_change
    watching.cancel()
    await page.caught_up()
    await asyncio.sleep(0.15)
    final = page.is_current(frame) and np.array_equal(frame.pixels[50:], (await page.desktop.frame()).pixels[50:])
    return 1000 * (ended - started), 1000 * (ended - changed), final


async def settle(_: argparse.Namespace) -> None:
    async with page_on("tigervnc") as page:
        controller, results = Controller(page.desktop), {}
        for button in ("small change", "page swap"):
            results[button] = [await settled_click(page, controller, button) for _ in range(ROUNDS)]
        await controller.release()
        with peer_capture(page.server) as peer:
            theirs = 500 + await page.after_a_change(peer)
    for button, clicks in results.items():
        total, lag, _ = map(median, zip(*clicks, strict=True))
        report(
            f"Click to settled PNG, {button} ({lag:.0f} ms after the last pixel)", total, "0.5 s + vncdotool", theirs
        )


async def stale(options: argparse.Namespace) -> None:
    for kind in ("tigervnc", "x11vnc", "tightvnc"):
        async with page_on(kind) as page:
            controller = Controller(page.desktop)
            buttons = random.Random(1).choices(list(BUTTONS), (2, 2, 1), k=options.clicks)
            missed = [button for button in buttons if not (await settled_click(page, controller, button))[2]]
            await controller.release()
        print(f"| Stale frames, {kind} | {len(missed)} of {len(buttons)} | | {', '.join(set(missed))} |", flush=True)


async def typing(_: argparse.Namespace) -> None:
    text = "".join(random.Random(1).choices(string.ascii_letters + string.digits + " .,;<>()_", k=999)) + "\n"
    for name, application in (("xterm", terminal), ("Chromium", chromium_field)):
        with SERVERS["tigervnc"](size=FULL_HD) as server, contextlib.ExitStack() as stack:
            server.manage_windows()
            field = stack.enter_context(application(server))
            async with opened(server) as desktop:
                await field.ready(gestures := Gestures(desktop))

                async def arrive(sending: Awaitable[object], field: Field = field) -> None:
                    field.forget()
                    await sending
                    assert (arrived := await eventually(field.text, text)) == text, arrived

                ours = median([await timed(arrive(gestures.perform(Type(text=text)))) for _ in range(3)])
                theirs = await timed(arrive(asyncio.to_thread(server.run, "xdotool", "type", "--delay", 12, text)))
        report(f"1,000 characters, until exact in {name}", ours, "xdotool", theirs)


_IDLE = """
import asyncio, sys, time, psutil
from deskhand.core.address import parse_address
from deskhand.desktops.vnc import connect
async def main():
    base = psutil.Process().memory_info().rss
    desktop = await connect(parse_address(sys.argv[1]), sys.argv[2])
    await asyncio.sleep(1)
    started = time.process_time()
    await asyncio.sleep(10)
    print(10 * (time.process_time() - started), (psutil.Process().memory_info().rss - base) / (1920 * 1080 * 4))
    await desktop.close()
asyncio.run(main())
"""


async def idle(_: argparse.Namespace) -> None:
    async with page_on("tigervnc") as page:
        server = page.server
        said = await asyncio.to_thread(server.run, sys.executable, "-c", _IDLE, server.address, server.password)
    cpu, framebuffers = map(float, said.split())
    print(f"| Idle, with a caret blinking | {cpu:.2f}% of a core, {framebuffers:.1f} framebuffers of memory | | |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (capture, settle, typing, idle, stale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--clicks", type=int, default=200)
    options = parser.parse_args()
    print("| Measure | Deskhand | Peer | Ratio |\n|---|---|---|---|")
    try:
        for name in options.parts:
            asyncio.run(parts[name](options))
    finally:
        vncdotool.shutdown()
    print(f"\nLoad average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
