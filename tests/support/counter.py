"""A window that counts its clicks and keys in a colour, so that a frame shows whether it is up to date."""

import contextlib
import threading
import time

import cv2
import numpy as np
from Xlib import X

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.desktops.local import xguard

WINDOW, WORDS = Rect(100, 100, 400, 200), Rect(110, 320, 380, 60)


def photograph(width: int, height: int) -> np.ndarray:
    """Return detail at every scale, with grain. Like a real one, it takes about two bytes a pixel as PNG."""
    random, total = np.random.default_rng(0), np.zeros((height, width, 3))
    for cell in (256, 64, 16, 4, 1):
        layer = random.normal(size=(height // cell + 2, width // cell + 2, 3 if cell > 4 else 1)) * 2.5 * cell**0.5
        total += cv2.resize(layer, (width, height), interpolation=cv2.INTER_CUBIC).reshape(height, width, -1)
    return np.clip(128 + total, 0, 255).astype(np.uint8)


def background(width: int, height: int, photo: bool) -> np.ndarray:
    """Return a desktop with a label of smooth, coloured text at `WORDS`."""
    pixels = photograph(width, height) if photo else np.full((height, width, 3), 90, np.uint8)
    pixels[WORDS.slices] = 245
    for line, colour in enumerate(((0, 0, 0), (190, 20, 20), (20, 40, 200))):
        place = WORDS.x + 4, WORDS.y + 16 + 18 * line
        cv2.putText(pixels, "Invoice 1042 is due on 3 May: 18.60", place, 0, 0.5, colour, 1, cv2.LINE_AA)
    return pixels


class Counter:
    """Each click or key is painted in two parts, `delay` after it, as an application paints a page."""

    def __init__(self, display, pixels: np.ndarray) -> None:
        self.inputs: list[str] = []
        self.delay, self.running, self._display = 0.0, True, display
        height, width, _ = pixels.shape
        root = display.screen().root
        backing = root.create_pixmap(width, height, 24)
        self._pen = backing.create_gc()
        for y, row in enumerate(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)):
            backing.put_image(self._pen, 0, y, width, 1, X.ZPixmap, 24, 0, row.tobytes())
        self._window = root.create_window(
            0, 0, width, height, 0, 24, background_pixmap=backing, override_redirect=True,
            event_mask=X.ButtonReleaseMask | X.KeyPressMask,
        )  # fmt: skip
        self._window.map()
        self._paint()

    def is_current(self, frame: Frame) -> bool:
        return bool((frame.pixels[WINDOW.slices] == self._colour).all())

    def serve(self) -> None:
        while self.running:
            before = len(self.inputs)
            while self._display.pending_events():
                event = self._display.next_event()
                if event.type == X.ButtonRelease:
                    self.inputs.append("click")
                elif event.type == X.KeyPress:
                    self.inputs.append(chr(self._display.keycode_to_keysym(event.detail, 0)))
            time.sleep(self.delay if len(self.inputs) > before else 0.002)
            if len(self.inputs) > before:
                self._paint()

    @property
    def _colour(self) -> tuple[int, int, int]:
        return len(self.inputs) * 77 % 256, 100, len(self.inputs) * 131 % 256

    def _paint(self) -> None:
        self._pen.change(foreground=int.from_bytes(bytes(self._colour)))
        for top in (0, WINDOW.height // 2):
            self._window.fill_rectangle(self._pen, WINDOW.x, WINDOW.y + top, WINDOW.width, WINDOW.height // 2)
            self._display.sync()
            time.sleep(0 if top else 0.03)


@contextlib.contextmanager
def counter(server, pixels: np.ndarray):
    display = xguard.connect(server.env["DISPLAY"])
    app = Counter(display, pixels)
    (thread := threading.Thread(target=app.serve, daemon=True)).start()
    try:
        yield app
    finally:
        app.running = False
        thread.join()
        display.close()
