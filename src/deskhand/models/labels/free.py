"""For a capable text-only model: it gets the whole task and the list of what is on screen, and leads by itself."""

from collections.abc import Collection, Mapping
from typing import Any

from deskhand.core.actions import Action, Click, Press, Scroll, Type, Wait
from deskhand.core.errors import ActionError
from deskhand.core.exclusions import excludes
from deskhand.core.outcomes import Finish, Proposal, Proposed
from deskhand.core.text import one_line
from deskhand.models.base import BadReply, Observation
from deskhand.models.history import outcome
from deskhand.models.labels.chat import Chat, parse_reply
from deskhand.models.labels.forms import aim
from deskhand.models.labels.screen import Screen, by_name
from deskhand.models.listing import Element
from deskhand.models.prompts import CONDUCT, task_text
from deskhand.models.wire import object_of

_MOST_LABELS = 250
_MOST_STEPS = 30
_ACTIONS = {
    "click": "`label`",
    "double_click": "`label`",
    "right_click": "`label`",
    "type": "`text`, where the keyboard is; with a `label`, into that field in place of what it holds",
    "press": "`text` is a key or a chord, such as enter or ctrl+s",
    "scroll": "`text` is up or down; over `label`, if given",
    "wait": "for a slow screen",
    "done": "`text` is the answer, if the task asks for one",
    "fail": "`text` says why the task cannot be done",
}


async def propose(chat: Chat, observation: Observation, screen: Screen, excluded: Collection[str]) -> Proposal:
    listed = [*screen.targets, *screen.of("area")]
    kept = sorted(listed, key=lambda element: element.kind == "text")[:_MOST_LABELS]
    named = by_name(element for element in screen.elements if element in kept)
    actions = {name: use for name, use in _ACTIONS.items() if not excludes(name, excluded)}
    system = (
        f"{CONDUCT}\nYou cannot see the screen: you get a list of what OCR found on it, in reading order.\n"
        'Reply with one JSON object: {"reason": "...", "action": "...", "label": "...", "text": "..."}. '
        'Copy `label` exactly from the list. Leave as "" what the action does not use. The actions:\n'
    ) + "\n".join(f"- {name}: {use}" for name, use in actions.items())
    done = [f"- {one_line(f'{s.action} ({s.reason})', 300)}: {outcome(s)}" for s in observation.history[-_MOST_STEPS:]]
    parts = [task_text(observation), "So far:", *(done or ["- nothing"]), *observation.notes, "On the screen:"]
    parts += [_describe(name, element) for name, element in named.items()]
    text = {"type": "string"}
    choices = {"action": text | {"enum": list(actions)}, "label": text | {"enum": [*named, ""]}}
    messages = [{"role": "system", "content": system}, {"role": "user", "content": "\n".join(parts)}]
    said, usage = await chat(messages, object_of({"reason": text, **choices, "text": text}))
    reply = {"reason": "", "label": "", "text": ""} | {k: v for k, v in parse_reply(said).items() if v is not None}
    try:
        if not all(isinstance(reply.get(key), str) for key in ("action", "reason", "label", "text")):
            raise ActionError("Reply with one JSON object whose `reason`, `action`, `label` and `text` are strings.")
        if reply["action"] in ("done", "fail"):
            finish = Finish(done=reply["action"] == "done", text=reply["text"])
            return Proposal(finish=finish, thought=reply["reason"], usage=usage)
        proposed = tuple(Proposed(action=a, reason=reply["reason"]) for a in _actions(reply, named, observation))
    except ActionError as error:
        raise BadReply(str(error), usage, said) from None
    return Proposal(actions=proposed, thought=reply["reason"], usage=usage)


def _describe(name: str, element: Element) -> str:
    holds = f' holding "{element.value}"' if element.value else ""
    state = {None: "", True: ", on", False: ", off"}[element.checked]
    return f'{element.kind} "{name}"{holds}{state} at {element.rect.centre}'


def _actions(reply: Mapping[str, Any], named: Mapping[str, Element], observation: Observation) -> list[Action]:
    name, label, text = reply["action"], reply["label"], reply["text"]
    if name not in _ACTIONS:
        raise ActionError(f"There is no action {one_line(name, 40)!r}.")
    if name in ("press", "wait"):
        return [Press(keys=text) if name == "press" else Wait(seconds=2)]
    if label not in named and (label or name.endswith("click")):
        raise ActionError(f"There is no label {one_line(label, 80)!r} on the screen.")
    x, y = named[label].rect.centre if label else observation.frame.size.rect.centre
    if name == "scroll":
        return [Scroll(x=x, y=y, direction=text or "down", clicks=5)]
    if name == "type":
        if label and named[label].kind == "field":
            return [aim(named[label]), Type(text=text)]
        return [Click(x=x, y=y), Type(text=text)] if label else [Type(text=text)]
    return [Click(x=x, y=y, clicks=1 + (name == "double_click"), button="right" if name == "right_click" else "left")]
