"""Let the model choose, in the names dialect, the actions for clauses that are not spelled out.

It gets one reply. Asked again, a small model waits, repeats itself, or says that it is done whatever has happened.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from itertools import takewhile

from deskhand.core.actions import Named
from deskhand.models.json_dialect import offer
from deskhand.models.json_dialect.read import read_reply
from deskhand.models.names import verbs_for
from deskhand.models.planner.binding import Screen, sends
from deskhand.models.planner.clauses import Clause
from deskhand.models.planner.questions import ACT
from deskhand.models.planner.turns import Turns
from deskhand.models.view import View
from deskhand.models.wire import Json
from deskhand.screen import words

CHOSEN = "The model's choice for"

_MOST_CHARACTERS = 2000
"""Of the screen. Two cores read that in under a minute."""


async def choose(clauses: Sequence[Clause], turns: Turns, redact: Callable[[str], str]) -> list[Clause]:
    """Carry out the clauses up to one that sends the form, and return them. With none, nothing has been done."""
    screen = turns.screen
    own = [clauses[0], *takewhile(lambda each: each.intent != "ask" and not sends(each, screen), clauses[1:])]
    if any(each.intent in ("run", "scroll", "wait") for each in own):
        return []
    sender = [each for each in clauses[len(own) : len(own) + 1] if each.intent != "ask"]
    seen, schema = await asyncio.to_thread(_described, screen, redact)
    reply = await turns.questions.ask(ACT.format(". ".join(map(str, own + sender)), seen), schema)
    size = screen.snapshot.frame.size
    proposal = read_reply(json.dumps(reply), (), View(size, size))
    actions = [each.action for each in proposal.actions if isinstance(each.action, Named)]
    confirmers = [each.name for each in screen.confirmers()]
    steps = list(takewhile(lambda each: each.verb != "click" or _name(each) not in confirmers, actions))
    if proposal.finish or not _is_grounded(steps, own, screen):
        return []
    turns.heading = f"{CHOSEN}: {own[0]}"
    for action in actions[: len(steps) + (not sender)]:
        if not await turns.act(action) and action.verb == "click" and not await turns.until(turns.news):
            turns.doubt = f"Did {action}, and nothing changed."
    return own


def _described(screen: Screen, redact: Callable[[str], str]) -> tuple[str, Json]:
    """Return the screen in words, and the schema of a reply that acts on it or gives up. Blocks."""
    lines = words.in_words(screen.without_echo, _MOST_CHARACTERS).removeprefix("Screen\n").split("\n")
    named = {verb: fields for verb, fields in verbs_for(screen.without_echo, redact).items() if verb != "menu"}
    return redact("\n".join(map(str.strip, lines))), offer.schema({"fail": offer.WITHOUT_POINTS["fail"]}, named, ())


def _is_grounded(steps: Sequence[Named], clauses: Sequence[Clause], screen: Screen) -> bool:
    """Return whether each name in the task is seen or entered, and any button is the one that a comparison picks.

    Short of the right button, a small model presses another.
    """
    entered = " ".join(each.text for each in steps)
    names = [word for clause in clauses for word in clause.words if word.is_name]
    buttons = [each.name for each in screen.controls("button")]
    pressed = [each for each in steps if each.verb == "click" and _name(each) in buttons]
    return (
        bool(steps)
        and all(word.text in entered or screen.shows(word) for word in names)
        and len(pressed) <= any(clause.comparison for clause in clauses)
    )


def _name(action: Named) -> object:
    return action.target.get("text") if isinstance(action.target, dict) else action.target
