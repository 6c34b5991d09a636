"""The one action vocabulary: frozen, in screen pixels, with scrolls in wheel clicks.

Each model dialect and wire format converts to it at its own edge. Journals store these actions, so a class may gain a
field with a default, but never loses or renames one.
"""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point, Rect, Size
from deskhand.core.keys import parse_chord

MAX_TEXT = 100_000
MAX_SECONDS = 3600

Button = Literal["left", "middle", "right", "back", "forward"]
Direction = Literal["up", "down", "left", "right"]


def _chord(keys: object) -> tuple[str, ...]:
    if isinstance(keys, str) or (isinstance(keys, list | tuple) and all(isinstance(key, str) for key in keys)):
        return parse_chord(keys)
    raise ValueError("must be a key name or a list of them")


Chord = Annotated[tuple[str, ...], BeforeValidator(_chord), Field(max_length=8)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]


def explain(error: ValidationError) -> str:
    """Return Pydantic's findings in one line, without its links or the input, which may be huge or secret."""
    problems = [
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")
        for problem in error.errors()[:3]
    ]
    return "; ".join(problems)


class BaseAction(BaseModel):
    """What all actions share. Building one with a bad value raises `ActionError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    sends_input: ClassVar[bool] = True

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise ActionError(f"Bad {type(self).model_fields['type'].default}: {explain(error)}.") from None

    @property
    def points(self) -> tuple[Point, ...]:
        """The places that the action names."""
        return ()

    def check_within(self, screen: Size) -> None:
        for point in self.points:
            if not screen.rect.contains(point):
                raise ActionError(f"The point {point} is outside the {screen} screen.")


class PointerAction(BaseAction):
    """Acts at (x, y), or where the pointer already is when both are left out."""

    x: int | None = None
    y: int | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        return self

    @property
    def points(self) -> tuple[Point, ...]:
        return () if self.x is None or self.y is None else (Point(self.x, self.y),)

    @property
    def _where(self) -> str:
        return "".join(f" at {point}" for point in self.points)


def _holding(keys: tuple[str, ...]) -> str:
    return f" holding {'+'.join(keys)}" if keys else ""


def _quoted(text: str) -> str:
    return repr(text) if len(text) <= 200 else f"{text[:200]!r}... ({len(text)} characters)"


class Click(PointerAction):
    type: Literal["click"] = "click"
    button: Button = "left"
    clicks: int = Field(default=1, ge=1, le=10)
    hold: Chord = ()

    def __str__(self) -> str:
        times = {1: "", 2: "double ", 3: "triple "}.get(self.clicks, f"{self.clicks}x ")
        button = "" if self.button == "left" else f"{self.button} "
        return f"{times}{button}click{self._where}{_holding(self.hold)}"


class Move(PointerAction):
    type: Literal["move"] = "move"
    x: int
    y: int
    hold: Chord = ()

    def __str__(self) -> str:
        return f"move to {self.points[0]}{_holding(self.hold)}"


class Scroll(PointerAction):
    type: Literal["scroll"] = "scroll"
    direction: Direction
    clicks: int = Field(default=3, ge=0, le=1000)
    hold: Chord = ()

    def __str__(self) -> str:
        return f"scroll {self.direction} {self.clicks}{self._where}{_holding(self.hold)}"


class MouseDown(PointerAction):
    type: Literal["mouse_down"] = "mouse_down"
    button: Button = "left"

    def __str__(self) -> str:
        return f"{self.button} button down{self._where}"


class MouseUp(PointerAction):
    type: Literal["mouse_up"] = "mouse_up"
    button: Button = "left"

    def __str__(self) -> str:
        return f"{self.button} button up{self._where}"


class Drag(BaseAction):
    type: Literal["drag"] = "drag"
    path: tuple[Point, ...] = Field(min_length=2, max_length=1000)
    button: Button = "left"
    duration: Seconds = 0.3
    move_duration: Seconds = 0
    """Time taken to reach the start of the path, before the button goes down."""
    hold: Chord = ()

    @property
    def points(self) -> tuple[Point, ...]:
        return self.path

    def __str__(self) -> str:
        return f"drag from {self.path[0]} to {self.path[-1]}{_holding(self.hold)}"


class Type(BaseAction):
    type: Literal["type"] = "type"
    text: Text
    interval: Seconds | None = None
    """Time between characters; None lets the desktop choose."""

    def __str__(self) -> str:
        return f"type {_quoted(self.text)}"


class Press(BaseAction):
    """One key or a chord: down in order, held for `duration`, then up in reverse."""

    type: Literal["press"] = "press"
    keys: Chord = Field(min_length=1)
    repeat: int = Field(default=1, ge=1, le=1000)
    duration: Seconds = 0

    def __str__(self) -> str:
        times = f" {self.repeat} times" if self.repeat > 1 else ""
        return f"press {'+'.join(self.keys)}{times}" + (f" for {self.duration:g} s" if self.duration else "")


class KeyDown(BaseAction):
    type: Literal["key_down"] = "key_down"
    keys: Chord = Field(min_length=1)

    def __str__(self) -> str:
        return f"hold down {'+'.join(self.keys)}"


class KeyUp(BaseAction):
    type: Literal["key_up"] = "key_up"
    keys: Chord = Field(min_length=1)

    def __str__(self) -> str:
        return f"release {'+'.join(self.keys)}"


class SetClipboard(BaseAction):
    type: Literal["clipboard"] = "clipboard"
    text: Text

    def __str__(self) -> str:
        return f"set the clipboard to {_quoted(self.text)}"


class Wait(BaseAction):
    sends_input = False
    type: Literal["wait"] = "wait"
    seconds: Seconds = 1

    def __str__(self) -> str:
        return f"wait {self.seconds:g} s"


class Screenshot(BaseAction):
    sends_input = False
    type: Literal["screenshot"] = "screenshot"

    def __str__(self) -> str:
        return "look at the screen"


class Zoom(BaseAction):
    sends_input = False
    type: Literal["zoom"] = "zoom"
    region: Rect

    def check_within(self, screen: Size) -> None:
        if not self.region.intersect(screen.rect).area:
            raise ActionError(f"The region {self.region} is empty or outside the {screen} screen.")

    def __str__(self) -> str:
        return f"zoom into {self.region}"


class Verb(NamedTuple):
    about: str
    argument: str = ""
    """What a model calls the `text` of a `Named`, if the verb takes one."""


VERBS = {
    "click": Verb("clicks a button, link, tab or any words"),
    "fill": Verb("makes a field hold exactly this text", "text"),
    "select": Verb("picks an option of a list", "option"),
    "check": Verb("ticks a box or a radio button, unless it is ticked"),
    "uncheck": Verb("clears a box, unless it is clear"),
    "menu": Verb("takes an item of the menu bar, such as File > Save As", "path"),
}
"""The prompts, schemas and tools of every dialect are made from this."""

TargetKey = Literal["text", "label", "kind", "row", "near", "within", "nth", "of"]
Target = str | dict[TargetKey, str | int]
"""A control's name, or a description as in a routine."""


class Named(BaseAction):
    """A verb and its target. A locator finds that, sends the inputs that it takes, and proves their effect."""

    type: Literal["named"] = "named"
    verb: str
    target: Target | None = None
    text: Text = ""
    button: Button = "left"
    clicks: int = Field(default=1, ge=1, le=10)
    hold: Chord = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.verb not in VERBS:
            raise ValueError(f"the verbs are {', '.join(VERBS)}")
        if not self.target and self.verb != "menu":
            raise ValueError("target is missing")
        if not self.text.strip() and self.verb in ("select", "menu"):
            raise ValueError(f"{VERBS[self.verb].argument} is missing")
        return self

    def __str__(self) -> str:
        target = self.target or ""
        name = _quoted(target) if isinstance(target, str) else ", ".join(f"{k}: {v!r:.200}" for k, v in target.items())
        name, text = name if isinstance(target, str) else f"{{{name}}}", _quoted(self.text)
        return {
            "click": f"{Click(button=self.button, clicks=self.clicks)} {name}{_holding(self.hold)}",
            "fill": f"fill {name} with {text}",
            "select": f"select {text} in {name}",
            "menu": f"menu {text}" + f" of {name}" * bool(target),
        }.get(self.verb, f"{self.verb} {name}")


Action = Annotated[
    Click | Move | Scroll | MouseDown | MouseUp | Drag | Type | Press | KeyDown | KeyUp | SetClipboard | Wait
    | Screenshot | Zoom | Named,
    Field(discriminator="type"),
]  # fmt: skip

_ACTION: TypeAdapter[Action] = TypeAdapter(Action, config=ConfigDict(defer_build=True))


def parse_action(fields: object) -> Action:
    """Return an action from its own JSON form, such as `{"type": "click", "x": 5, "y": 9}`."""
    try:
        return _ACTION.validate_python(fields)
    except ValidationError as error:
        raise ActionError(f"Bad action: {explain(error)}.") from None
