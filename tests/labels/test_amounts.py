"""How long, which way and what sum: the words of a clause that no label on the screen can confirm."""

import asyncio

import pytest

from deskhand.core.geometry import Rect
from deskhand.models.labels import guide
from deskhand.models.labels.hands import Hands
from deskhand.models.labels.questions import Questions
from deskhand.models.labels.screen import Screen
from deskhand.models.listing import Element
from tests.support.chooser import Chooser

KEYPAD = [Element(kind="button", label=str(digit), rect=Rect(40 * digit, 100, 30, 30)) for digit in range(10)]


async def first_action(task):
    """In words, or None if the guide gives up."""
    hands = Hands(Screen([Element(kind="text", label="Ready", rect=Rect(0, 0, 20, 20)), *KEYPAD]))
    working = asyncio.create_task(guide.work(task, hands, Questions(Chooser()), ()))
    await asyncio.sleep(0)
    if working.done():
        assert not working.result().done
        return None
    working.cancel()
    return str(hands.proposals.get_nowait().actions[0].action)


@pytest.mark.parametrize(
    ("task", "action"),
    [
        ("Wait", "wait 2 s"),
        ("Wait 1.5 seconds", "wait 1.5 s"),
        ("Wait 2 minutes", "wait 120 s"),
        ("Wait 3 hours", None),
        ("Scroll right", "scroll right 5 at (10, 10)"),
        ("Scroll the left pane down 3 times", "scroll down 3 at (10, 10)"),
        ("Calculate 12 multiplied by 7 on the calculator", "type '12*7='"),
        ("Calculate (1 + 2) * 3.5", "type '(1+2)*3.5='"),
        ("Calculate 12 squared plus 3", None),
        ("Calculate 10 of 50 plus 1", None),
    ],
)
async def test_it_is_done_as_said_or_not_at_all(task, action):
    assert await first_action(task) == action
