"""A run whose actions come from a script, where a model would have chosen them. It is there to be learned from."""

import asyncio
import inspect
from collections.abc import Callable
from typing import NamedTuple

import deskhand
from deskhand.core.actions import parse_action
from deskhand.screen.reader import ScreenReader


class Aim(NamedTuple):
    """A move that is made from the frame."""

    move: Callable


class Script(deskhand.Model):
    """Each move is an action's JSON form, or a function (async or not) that gives one when its turn comes."""

    provider = name = "scripted"

    def __init__(self, moves):
        self._moves = list(moves)
        self._action, self.told = None, ""

    async def propose(self, observation):
        self.told += " ".join([observation.task, observation.briefing, *observation.notes])
        stale = observation.results and observation.results[-1].outcome == "stale"
        if not stale and not self._moves:
            return deskhand.Proposal(finish=deskhand.Finish(done=True))
        if not stale:
            move = self._moves.pop(0)
            move = await asyncio.to_thread(move.move, observation.frame) if isinstance(move, Aim) else move
            move = move() if callable(move) else move
            self._action = parse_action(await move if inspect.isawaitable(move) else move)
        return deskhand.Proposal(actions=(deskhand.Proposed(action=self._action),))


async def demonstrate(task, moves, **options):
    """Returns the run's folder."""
    result = await deskhand.arun(task, model=Script(moves), approval="never", memory=False, timeout=900, **options)
    assert result.success, result.error
    return result.run_dir


def click(point, **more):
    return {"type": "click", "x": round(point[0]), "y": round(point[1]), **more}


def on(words, right=0, down=0, nth=0, **more):
    """A click at a distance from the middle of a line on the screen. The run records only the point."""

    def move(frame):
        texts = ScreenReader().read(frame).texts
        whole = [text for text in texts if text.text.strip(" .:").lower() == words.lower()]
        found = whole or [text for text in texts if text.text.startswith(words)]
        assert found, f"no {words!r} among {[each.text for each in texts]}"
        point = found[nth].rect.centre
        return click((point.x + right, point.y + down), **more)

    return Aim(move)


def write(text):
    return {"type": "type", "text": text}


def press(keys):
    return {"type": "press", "keys": keys}


def wait(seconds=1):
    return {"type": "wait", "seconds": seconds}
