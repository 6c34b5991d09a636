"""Screens that stand still: a page as Chromium draws it, and a desktop that shows one frame and notes its input."""

import contextlib
import os
import shutil

from deskhand.desktops.base import Desktop
from deskhand.screen import matching
from deskhand.screen.reader import ScreenReader
from deskhand.vision import encode


def read(frame):
    return ScreenReader().read(frame)


def find_text(frame, text):
    return matching.find(read(frame).texts, text)


@contextlib.contextmanager
def chromium():
    """Yields a function from a page's body to a `Still` of it."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)

        def draw(body, scale=1):
            page = browser.new_page(viewport={"width": 800, "height": 500}, device_scale_factor=scale)
            page.set_content(f'<meta charset=utf-8><body style="font: 14px DejaVu Sans; margin: 30px">{body}')
            boxes = page.evaluate("[...document.querySelectorAll('[id]')].map(e => [e.id, e.getBoundingClientRect()])")
            still = Still(encode.decode(page.screenshot()), dict(boxes), scale)
            page.close()
            return still

        yield draw
        browser.close()


class Still(Desktop):
    name = f"still-{os.getpid()}"  # a run locks its desktop by name, and tests run side by side

    def __init__(self, frame, boxes, scale=1):
        self.shown, self._boxes, self._scale, self._at = frame, boxes, scale, None
        self.clicked = []
        """The id of the element under each click, or None."""
        self.typed = ""

    async def frame(self):
        return self.shown

    async def move(self, to):
        self._at = to

    async def button(self, button, down):
        x, y = (each / self._scale for each in self._at)
        hit = [name for name, b in self._boxes.items() if b["left"] <= x < b["right"] and b["top"] <= y < b["bottom"]]
        self.clicked += [hit[-1] if hit else None] * down

    async def wheel(self, direction): ...

    async def key(self, key, down): ...

    async def type(self, text, *, interval=None, secret=False):
        self.typed += text
