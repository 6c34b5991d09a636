"""On a drawn screen with a clock of its own, so that no outcome depends on how busy the machine is."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.vision import settle
from deskhand.vision.changes import changes

BUTTON, PAGE = Rect(20, 20, 80, 24), Rect(0, 100, 300, 190)


class Screen:
    def __init__(self, monkeypatch):
        self.now, self.painters = 0.0, []
        self.watcher = settle.Watcher(self.capture)
        monkeypatch.setattr(settle, "monotonic", lambda: self.now)
        monkeypatch.setattr(settle, "asyncio", SimpleNamespace(sleep=self.sleep, to_thread=asyncio.to_thread))

    async def sleep(self, seconds):
        self.now += seconds

    async def capture(self):
        pixels = np.full((300, 400, 3), 200, np.uint8)
        for rect, shade in self.painters:
            pixels[rect.slices] = shade(self.now)
        return Frame(pixels)

    def flicker(self, rect, period):
        self.painters.append((rect, lambda now: int(now / period) % 2 * 200))

    async def act(self, *reactions, full_wait=False):
        """Each reaction is a delay, a rectangle and a shade. Returns what settled, and how long that took."""
        before, start = await self.watcher.look(), self.now
        for delay, rect, shade in reactions:
            self.painters.append((rect, lambda now, at=start + delay, shade=shade: shade if now >= at else 200))
        return await self.watcher.settle(before, full_wait=full_wait), self.now - start


@pytest.fixture
def screen(monkeypatch):
    return Screen(monkeypatch)


async def test_patience_grows_by_what_the_network_adds(screen):
    screen.painters.append((BUTTON, lambda now, at=screen.now + 0.8: 0 if now >= at else 200))
    assert (await screen.watcher.settle(await screen.capture(), lag=0.4)).changes


async def test_a_server_that_stalls_is_not_taken_for_a_screen_that_did_not_change(screen):
    async def capture():
        screen.now += stalls.pop() if stalls else 0
        return await screen.capture()

    stalls = [2.5]
    screen.painters.append((BUTTON, lambda now, at=screen.now + 2.6: 0 if now >= at else 200))
    screen.watcher._capture = capture
    assert (await screen.watcher.settle(await screen.capture())).changes


async def test_a_quick_reaction_is_not_waited_out(screen):
    settled, seconds = await screen.act((0.02, BUTTON, 0))
    assert [change.rect for change in settled.changes] == [BUTTON]
    assert seconds < 0.15


@pytest.mark.parametrize(("hover", "full_wait"), [(190, False), (0, True)])
async def test_a_hover_is_not_taken_for_the_reaction(screen, hover, full_wait):
    settled, _ = await screen.act((0.02, BUTTON, hover), (0.3, PAGE, 0), full_wait=full_wait)
    assert not settled.frame.crop(PAGE).pixels.any()


@pytest.mark.parametrize(
    ("rect", "period"),
    [
        (Rect(350, 10, 2, 18), 0.6),
        (Rect(350, 10, 9, 14), 1),
        (Rect(350, 10, 24, 24), 0.07),
        (Rect(310, 0, 90, 300), 0.04),
    ],
    ids=["caret", "clock", "spinner", "video"],
)
async def test_what_moves_by_itself_neither_holds_it_up_nor_counts_as_a_change(screen, rect, period):
    screen.flicker(rect, period)
    await screen.watcher.watch(settle.CLOCK_SECONDS)
    for _ in range(3):
        settled, seconds = await screen.act()
        assert (settled.changes, seconds < 0.7) == ([], True)
    settled, seconds = await screen.act((0.3, PAGE, 0))
    assert ([change.rect for change in settled.changes], seconds < 0.5) == ([PAGE], True)


async def test_the_underscore_of_a_console_is_no_change_even_at_first_sight(screen):
    screen.flicker(Rect(36, 46, 9, 2), 0.25)
    assert [(await screen.act())[0].changes for _ in range(3)] == [[], [], []]


async def test_a_video_never_seen_before_holds_it_up_once_and_briefly(screen):
    screen.flicker(PAGE, 0.04)
    assert (await screen.act())[1] < 1.3
    assert (await screen.act((0.02, BUTTON, 0)))[1] < 0.15


async def test_an_area_that_has_stopped_moving_counts_again(screen):
    screen.flicker(PAGE, 0.04)
    await screen.watcher.watch(1.5)
    screen.painters.clear()
    await screen.watcher.watch(settle.CLOCK_SECONDS)
    assert (await screen.act((0.02, PAGE, 0)))[0].changes


def test_a_new_size_is_a_change_of_everything():
    small, large = (Frame(np.zeros((side, side, 3), np.uint8)) for side in (10, 20))
    assert [change.rect for change in changes(small, large)] == [Rect(0, 0, 20, 20)]
