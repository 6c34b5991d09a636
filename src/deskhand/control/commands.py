"""The commands that people and programs write: JSON-RPC methods, which are also the steps of a routine."""

import asyncio
import base64
import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.actions import Action, Button, Chord, Seconds, Text
from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Step
from deskhand.vision import encode

Data = dict[str, Any]


def _whole(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return round(value) if isinstance(value, float) and abs(value) < 1e9 else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_whole), Field(gt=-(10**9), lt=10**9)]
AnyButton = Annotated[Button, BeforeValidator(_lower)]


class Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class At(Params):
    x: Whole
    y: Whole

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: object) -> object:
        return dict(zip("xy", value, strict=True)) if isinstance(value, list) and len(value) == 2 else value

    @property
    def point(self) -> Point:
        return Point(self.x, self.y)


class Region(Params):
    x: Whole
    y: Whole
    width: Annotated[Whole, Field(ge=1)]
    height: Annotated[Whole, Field(ge=1)]

    @property
    def rect(self) -> Rect:
        return Rect(self.x, self.y, self.width, self.height)


class Command(Params):
    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        raise NotImplementedError


class Input(Command):
    """A command that stands for one action."""

    settle: bool = True

    @model_validator(mode="after")
    def _is_an_action(self) -> Self:
        self.action()
        return self

    def action(self) -> Action:
        raise NotImplementedError

    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        step = ran(await controller.act(self.action(), settle=self.settle, full_wait=full_wait))
        where = step.pointer._asdict() if step.pointer and step.action.points else {}
        return where | ({"changed": step.changed} if self.settle else {})


class NotRun(ActionError):
    """The Controller did not send an action. `step` says why."""

    def __init__(self, step: Step) -> None:
        super().__init__(step.detail if step.outcome == "invalid" else f"{step.outcome.capitalize()}: {step.detail}")
        self.step = step


def ran(step: Step) -> Step:
    if step.outcome != "done":
        raise NotRun(step)
    return step


class Move(Input):
    x: Whole
    y: Whole
    hold: Chord = ()

    def action(self) -> Action:
        return actions.Move(x=self.x, y=self.y, hold=self.hold)


class _MaybeAt(Input):
    x: Whole | None = None
    y: Whole | None = None


class Click(_MaybeAt):
    button: AnyButton = "left"
    clicks: Whole = 1
    hold: Chord = ()

    def action(self) -> Action:
        return actions.Click(x=self.x, y=self.y, button=self.button, clicks=self.clicks, hold=self.hold)


class MouseDown(_MaybeAt):
    button: AnyButton = "left"

    def action(self) -> Action:
        return actions.MouseDown(x=self.x, y=self.y, button=self.button)


class MouseUp(_MaybeAt):
    button: AnyButton = "left"

    def action(self) -> Action:
        return actions.MouseUp(x=self.x, y=self.y, button=self.button)


class Drag(Input):
    start: At
    end: At
    via: tuple[At, ...] = ()
    button: AnyButton = "left"
    duration: Seconds = 0.3
    move_duration: Seconds = Field(0, alias="moveDuration")
    hold: Chord = ()

    def action(self) -> Action:
        path = tuple(each.point for each in (self.start, *self.via, self.end))
        timing = {"duration": self.duration, "move_duration": self.move_duration}
        return actions.Drag(path=path, button=self.button, hold=self.hold, **timing)


class Scroll(_MaybeAt):
    amount: Whole
    """Wheel clicks. Positive is up, or left."""
    axis: Annotated[Literal["vertical", "horizontal"], BeforeValidator(_lower)] = "vertical"
    hold: Chord = ()

    def action(self) -> Action:
        positive, negative = ("up", "down") if self.axis == "vertical" else ("left", "right")
        direction = positive if self.amount > 0 else negative
        return actions.Scroll(x=self.x, y=self.y, direction=direction, clicks=abs(self.amount), hold=self.hold)


class Type(Input):
    text: Text
    interval: Seconds | None = None

    def action(self) -> Action:
        return actions.Type(text=self.text, interval=self.interval)


class Press(Input):
    key: Chord
    repeat: Whole = 1
    duration: Seconds = 0

    def action(self) -> Action:
        return actions.Press(keys=self.key, repeat=self.repeat, duration=self.duration)


class Hotkey(Input):
    keys: Chord

    def action(self) -> Action:
        return actions.Press(keys=self.keys)


class KeyDown(Input):
    key: Chord

    def action(self) -> Action:
        return actions.KeyDown(keys=self.key)


class KeyUp(Input):
    key: Chord

    def action(self) -> Action:
        return actions.KeyUp(keys=self.key)


class Wait(Input):
    seconds: Seconds = 1

    def action(self) -> Action:
        return actions.Wait(seconds=self.seconds)


class Ping(Command):
    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        return {"pong": True}


class Screenshot(Command):
    region: Region | None = None

    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        frame = await controller.frame()
        frame = frame.crop(self.region.rect) if self.region else frame
        image = await asyncio.to_thread(encode.png, frame)
        return frame.size._asdict() | {"image": base64.b64encode(image).decode()}


class Clipboard(Command):
    """Sets the clipboard, or without `text` reads it."""

    text: Text | None = None

    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        if self.text is None:
            return {"text": await controller.desktop.clipboard()}
        ran(await controller.act(actions.SetClipboard(text=self.text), settle=False))
        return {"text": self.text}


class FindText(Command):
    text: str = Field(pattern=r"\S", max_length=1000)

    async def run(self, controller: Controller, *, full_wait: bool = False) -> Data:
        found = await controller.find_text(self.text)
        matches = [{"text": each.text, **each.rect.centre._asdict(), "region": each.rect._asdict()} for each in found]
        return {"found": bool(matches), "matches": matches}


COMMANDS: dict[str, type[Command]] = {
    "ping": Ping, "move": Move, "click": Click, "drag": Drag, "scroll": Scroll, "type": Type, "press": Press,
    "hotkey": Hotkey, "screenshot": Screenshot, "clipboard": Clipboard, "find_text": FindText, "wait": Wait,
    "mouse_down": MouseDown, "mouse_up": MouseUp, "key_down": KeyDown, "key_up": KeyUp,
}  # fmt: skip


def parse_command(name: str, params: Mapping[str, object]) -> Command:
    """Return the command of this name, one of `COMMANDS`. Bad parameters raise `ActionError`."""
    kind = COMMANDS[name]
    known = [field.alias or key for key, field in kind.model_fields.items()]
    for key in params.keys() - set(known):
        close = difflib.get_close_matches(key[:40], known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It takes: {', '.join(known) or 'none'}."
        raise ActionError(f"{name} has no parameter {key[:40]!r}. {hint}")
    try:
        return kind.model_validate(params)
    except ValidationError as error:
        raise ActionError(f"Bad {name}: {actions.explain(error)}.") from None
