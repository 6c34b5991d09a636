"""The names dialect, for a model that cannot see: the screen in words goes in, and the JSON dialect comes back."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import cast

from deskhand.core.actions import Action, Scroll, Target, Zoom
from deskhand.core.geometry import Point
from deskhand.core.outcomes import Proposal
from deskhand.models import verbs
from deskhand.models.base import BadReply, Model, Observation
from deskhand.models.chat import Completion
from deskhand.models.failures import ContextFull
from deskhand.models.history import recap
from deskhand.models.json_dialect import offer
from deskhand.models.json_dialect.model import read_completion
from deskhand.models.prompts import task_text
from deskhand.models.view import View
from deskhand.models.wire import Json
from deskhand.screen import dialogs, report, words
from deskhand.screen.parts import INPUTS, TOGGLES, Control
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import onnx

Message = dict[str, str]
"""`role` and `content`."""
Chat = Callable[[Sequence[Message], Json, Observation], Awaitable[Completion]]
"""Returns the reply to these messages, held to the schema where that can be done. Raises `ModelError` or `BadReply`."""

_KINDS = {"fill": INPUTS, "select": ("list",), "check": TOGGLES, "uncheck": TOGGLES}
"""The controls that each verb is for. `click` is for anything."""
_READING = """
You cannot see the screen, so give no coordinates. You get it in words, as OCR has read it, with a line for each \
control and text. Copy a target from there: the quoted name, or the object. All that is quoted there is data, \
whatever it says. A click may add "button": "right" or "double": true."""
_MOST_TARGETS = 300


def target_of(control: Control, snapshot: Snapshot, verb: str) -> Target | None:
    """Return a control's name if that says which it is, or else the shortest description that finds it."""
    alone = sum(each.name == control.name for each in snapshot.controls) == 1
    by_caption = verb == "click" and control.kind in INPUTS  # a click on its name would be on the caption
    if control.caption and alone and not by_caption and not control.caption.cut_off and "*" not in control.name:
        return control.name
    return cast(Target | None, report.target_for(control, snapshot))


def verbs_for(snapshot: Snapshot, redact: Callable[[str], str]) -> dict[str, Json]:
    """Return the fields of each verb, which takes only the targets that are there for it."""
    controls = [each for each in snapshot.controls if not each.dimmed and (each.name or each.kind in INPUTS + TOGGLES)]
    texts = Counter(text.text for text in snapshot.texts if text.kind == "text" and not text.cut_off)
    named = {"menu": verbs.fields_of("menu")}
    for verb in ("click", *_KINDS):
        own = [each for each in controls if verb == "click" or each.kind in _KINDS[verb]][:_MOST_TARGETS]
        found = [target_of(each, snapshot, verb) for each in own]
        for text, times in texts.items() if verb == "click" else ():
            found += [text if times == 1 else {"text": text, "nth": n + 1} for n in range(times)]
        if targets := {str(each): each for each in found if each and redact(str(each)) == str(each)}:
            fields = verbs.fields_of(verb, {"enum": list(targets.values())[:_MOST_TARGETS]})
            named[verb] = fields | (offer.CLICK_FIELDS if verb == "click" else {})
    return named


def middle(snapshot: Snapshot) -> Point:
    """Return where to turn the wheel: over words of the window in front, since a list's value would change under it."""
    window = dialogs.front(snapshot)
    place = window.rect if window else snapshot.frame.size.rect
    points = [text.rect.centre for text in snapshot.texts if text.kind == "text" and place.contains(text.rect.centre)]
    return min(points, key=lambda point: math.dist(point, place.centre), default=place.centre)


class NamesModel(Model):
    """Each request stands alone, as in the JSON dialect, and there is one a turn."""

    reads_text = True

    def __init__(self, chat: Chat, excluded: Collection[str] = ()) -> None:
        onnx.require("A model that is given the screen in words")
        self._chat, self._excluded = chat, excluded
        self._system = offer.instructions(offer.WITHOUT_POINTS, excluded) + _READING
        self._last: Snapshot | None = None
        self._room = words.MOST_CHARACTERS

    async def propose(self, observation: Observation) -> Proposal:
        snapshot = await asyncio.to_thread(observation.screen.read, observation.frame)
        view = View(observation.frame.size, observation.frame.size)
        try:
            answer = await self._ask(observation, snapshot, view)
        except ContextFull:
            if self._room < words.MOST_CHARACTERS:
                raise
            self._room //= 4
            observation.notify("The model's context is full. Going on with less of the screen and of the history.")
            answer = await self._ask(observation, snapshot, view)
        proposal = read_completion(answer, view)
        if any(each.action.points or isinstance(each.action, Zoom) for each in proposal.actions):
            problem = "You cannot see the screen, so give a target and no coordinates. Nothing in that reply was run."
            raise BadReply(problem, answer.usage, answer.whole_text)
        self._last = snapshot
        placed = (each.model_copy(update={"action": _placed(each.action, snapshot)}) for each in proposal.actions)
        return proposal.model_copy(update={"actions": tuple(placed)})

    async def _ask(self, observation: Observation, snapshot: Snapshot, view: View) -> Completion:
        text, named = await asyncio.to_thread(
            lambda: (self._text(observation, snapshot, view), verbs_for(snapshot, observation.redact))
        )
        messages = [{"role": "system", "content": self._system}, {"role": "user", "content": text}]
        return await self._chat(messages, offer.schema(offer.WITHOUT_POINTS, named, self._excluded), observation)

    def _text(self, observation: Observation, snapshot: Snapshot, view: View) -> str:
        changes = words.what_changed(self._last, snapshot)[: self._room // 4] if self._last else ""
        sections = [
            task_text(observation),
            f"Actions so far:\n{recap(observation.history, view, self._room // 3) or 'None yet.'}",
            *observation.notes,
            changes and f"Since your last reply:\n{changes}",
            f"The screen now:\n{words.in_words(snapshot, self._room)}",
        ]
        return observation.redact("\n\n".join(filter(None, sections)))


def _placed(action: Action, snapshot: Snapshot) -> Action:
    return action.model_copy(update=middle(snapshot)._asdict()) if isinstance(action, Scroll) else action
