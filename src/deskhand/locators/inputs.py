"""Send a plain input. Before one that may commit, the fields that were set must still hold their values."""

import contextlib

from deskhand.core.actions import Action, Click, KeyDown, MouseDown, Move, Press, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.outcomes import Role
from deskhand.locators import expectations, holding, waiting
from deskhand.locators.actor import Actor, Input
from deskhand.locators.targets import Expect
from deskhand.screen.parts import INPUTS, TOGGLES
from deskhand.screen.queries import Found, Miss, passes

_HARMLESS = (*INPUTS, *TOGGLES, "slider", "scrollbar")
"""A click on one of these commits nothing."""
_SHOWS_OTHER_THINGS = ("tab", "heading")
_RETURN_SECONDS = 0.5
"""A field that does not hold its value gets this long, in case it was caught in a repaint."""


async def click(actor: Actor, found: Found) -> Input:
    return await send(actor, Click(x=found.point.x, y=found.point.y), found)


async def send(
    actor: Actor,
    action: Action,
    found: Found | None = None,
    *,
    role: Role = "",
    settle: bool = True,
    expect: Expect | None = None,
) -> Input:
    """Return what was sent, to wait for its answer. Raises `Miss`, with nothing sent, if a field has changed.

    Once what is in `expect` newly shows, the screen need not be quiet for so long.
    """
    clicks = isinstance(action, Click | MouseDown)
    if clicks and not found and action.points:
        found = Found(action.points[0], Rect.around(action.points[0], 2, 2))
    moves_focus = (clicks and bool(found and found.kind in _HARMLESS)) or _is_tab(action)
    commits = not moves_focus and may_commit(action)
    since, before = actor.before_fields, await actor.controller.frame()
    if commits:
        await check_fields(actor)
    elif moves_focus:
        for each in actor.fields:
            each.focused = False
    elif isinstance(action, Type | Press | KeyDown):  # the author edits the text
        actor.forget_fields()
    elif not action.sends_input or isinstance(action, Move):  # the last input is still the one that may be answered
        await actor.send(action, role, settle=settle)
        return Input(before)
    watched = commits and not (found and found.kind in _SHOWS_OTHER_THINGS)
    actor.last = sent = Input(before, found if clicks else None, commits=watched, since=since if commits else None)

    def shows(frame: Frame) -> bool:
        with contextlib.suppress(Miss):
            return bool(expect and expectations.judge(expect, frame, actor.controller.screen, sent))
        return False

    await actor.send(action, role, settle=settle and (shows if expect and (expect.text or expect.line) else True))
    return sent


def _is_tab(action: Action) -> bool:
    return (isinstance(action, Press) and action.keys[-1] == "tab") or (
        isinstance(action, Type) and action.text == "\t"
    )


def may_commit(action: Action) -> bool:
    """Return whether an input may set something going. A shortcut may save, but the keys that edit and move do not."""
    if isinstance(action, Type):
        return "\n" in action.text
    if isinstance(action, Press | KeyDown):
        key, held = action.keys[-1], set(action.keys[:-1]) - {"shift"}
        return (
            key in ("enter", "kpenter")
            or (key[0] == "f" and key[1:].isdigit())
            or (bool(held) and len(key) == 1 and key not in "acvxz")
        )
    return isinstance(action, Click | MouseDown)


async def leave_field(actor: Actor, towards: Found | None = None, role: Role = "to prepare") -> bool:
    """Move the focus out of the field that was set last, which may then change its text. Return whether it was needed.

    A click on a button would do both at once, with no chance to look in between.
    """
    if not (record := next((each for each in actor.fields if each.focused), None)):
        return False
    snapshot = await actor.controller.snapshot()
    if towards and (
        towards.kind in (*_HARMLESS, "menuitem")
        or snapshot.window_at(towards.point) is not snapshot.window_at(record.rect.centre)
    ):
        return False
    record.focused = False
    if (
        not (field := snapshot.control_at(record.rect.centre, INPUTS)) or field.kind == "area"
    ):  # where Tab is a character
        return False

    def kept(frame: Frame) -> bool:
        return passes(holding.require_held, actor, actor.controller.screen.read(frame))

    await actor.send(Press(keys="tab"), role, settle=False)
    await waiting.changes_within(
        actor.controller, snapshot.frame, snapshot.frame.size.rect, _RETURN_SECONDS, carets=True
    )
    await actor.controller.settled(snapshot.frame, kept)
    return True


async def check_fields(actor: Actor) -> None:
    """Raise `Miss` unless the fields that were set hold their values. What follows may change them, so forget them."""

    def look(frame: Frame) -> None:
        holding.require_held(actor, actor.controller.screen.read(frame))

    if actor.fields:
        await waiting.until(actor, look, _RETURN_SECONDS)
    actor.forget_fields()
