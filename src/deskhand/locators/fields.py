"""Set a field exactly: focus it, empty it, type, undo its completion, and read it back. Then see that it stays so."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from deskhand.control.freshness import is_dialog_sized
from deskhand.core.actions import Click, Press, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators import focus, waiting
from deskhand.locators.actor import Actor, Role, SetField
from deskhand.screen import dialogs, matching, values
from deskhand.screen.fields import count_marks, field_at
from deskhand.screen.parts import INPUTS, Control
from deskhand.screen.queries import Found, Miss, Trouble
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.changes import clear_changes

_MASK = re.compile(r"[\W_0mdyhjta]*", re.IGNORECASE)
"""What an emptied field may still show: "0.00", "__/__", "mm/dd/yyyy"."""
_REFORMATS = "If the field reformats it, say what it should show with `expect: {value: ...}`."
_CLEAR_SECONDS = 1.0


@dataclass(frozen=True)
class Entry:
    """What is to go into a field."""

    pieces: Sequence[str]
    """The text, with any secrets as placeholders, each piece to be typed apart from the next."""
    shows: str | None = None
    """What the field makes of it, if not just the same."""
    checked: bool = True
    interval: float | None = None
    wants_list: Callable[[Snapshot, Rect], bool] = lambda *_: False
    """Whether a list of suggestions at this place is about to be used, and so must stay open."""
    more: bool = False
    """Whether the same step goes on to send other keys."""


async def fill(actor: Actor, found: Found, before: Frame, entry: Entry, patience: float) -> None:
    """Raises `Miss` unless the field ends up holding the text."""
    await _Filling(actor, found, await actor.controller.snapshot(before), entry, patience).run()


class _Filling:
    def __init__(self, actor: Actor, found: Found, before: Snapshot, entry: Entry, patience: float) -> None:
        self._actor, self._before, self._entry, self._patience = actor, before, entry, patience
        self._controller, self._field = actor.controller, field_at(before, found.rect)
        self._point, self._place = found.point if found.by == "offset" else self._field.point, self._field.rect
        self._role: Role = "in part" if entry.more else ""
        self._in_place = found.by == "offset"
        text = "".join(map(self._controller.secrets.fill, entry.pieces))
        window = before.window_at(self._place.centre)
        value, secret = text if entry.shows is None else entry.shows, text != "".join(entry.pieces)
        self._record = SetField(self._field.name, window.title if window else "", self._place, value, text, secret)

    async def run(self) -> None:
        actor, record = self._actor, self._record
        actor.last = None
        actor.before_fields = actor.before_fields or self._before.frame
        actor.fields = [replace(each, focused=False) for each in actor.fields if not each.rect.contains(self._point)]
        await actor.send(Click(x=self._point.x, y=self._point.y), "to prepare", settle=False)
        await focus.require_taken(actor, self._before.frame, self._field, self._patience)
        picks = self._field.kind == "list" and not await focus.shows_caret(actor, self._place) and await self._list()
        if not picks:  # a list that cannot be edited takes the keys as a search
            await self._empty()
        if record.secret:
            await focus.require_caret(actor, self._place)
        await self._type()
        if picks:
            record.focused = False
        elif self._entry.checked:
            await self._read_back()
        else:
            await self._close_list()
        actor.fields += [record] * self._entry.checked

    async def _press(self, *chords: str, role: Role = "to prepare", settle: bool = False) -> None:
        for left, chord in zip(range(len(chords), 0, -1), chords, strict=True):
            await self._actor.send(Press(keys=chord), role, settle=settle and left == 1)

    @property
    def _select_all(self) -> tuple[str, str]:
        """Ctrl+A goes to the start of the line in Tk, and three clicks select nothing in Win32."""
        return ("ctrl+end", "ctrl+shift+home") if self._field.kind == "area" else ("end", "shift+home")

    async def _empty(self) -> None:
        if self._in_place and _MASK.fullmatch(self._field.value or ""):  # a click into one part of a date
            return
        await self._require_front()
        await self._press(*self._select_all)
        if self._field.is_empty:  # any blanks in it are now selected, and the first key replaces them
            return
        old = self._field.value

        def emptied(frame: Frame) -> None:
            now = field_at(self._controller.screen.read(frame), self._place)
            if not now.is_empty and (now.hidden or (now.value == old and not _MASK.fullmatch(old or ""))):
                raise Miss("could not empty the field" + ("" if now.hidden else f', which still holds "{old}"'))

        await self._press("backspace")
        try:
            await waiting.until(self._controller, emptied, min(_CLEAR_SECONDS, self._patience), settled=False)
        except Miss:  # on macOS, End and Home only scroll
            await self._require_front()
            await self._actor.send(Click(x=self._point.x, y=self._point.y, clicks=3), "to prepare", settle=False)
            await self._press("backspace")
            await waiting.until(self._controller, emptied, self._patience)
        if self._field.kind == "spinbox" or not field_at(await self._controller.snapshot(), self._place).is_empty:
            await self._press("home", "shift+end")  # a mask or a default has stayed, and is typed over from its start

    async def _type(self) -> None:
        """A space would press the button of a window that has taken the focus, so each word is seen to arrive first."""
        words = [word for piece in self._entry.pieces for word in re.split(r"(?<=\S)(?=\s)(?![^{]*}})", piece) if word]
        for left, word in zip(range(len(words), 0, -1), words, strict=True):
            before = await self._require_front()
            await self._actor.send(
                Type(text=word, interval=self._entry.interval), "in part" if left > 1 else self._role
            )
            if left > 1 and not self._field.hidden:
                await waiting.changes_within(self._controller, before, self._place, self._patience)
        await self._require_front()

    async def _require_front(self) -> Frame:
        """Raise `Trouble` if another window has come up since the field was found. Return the screen."""
        frame = await self._controller.frame()
        changed = await asyncio.to_thread(clear_changes, self._before.frame, frame)
        if any(is_dialog_sized(rect) and not self._place.grow(8).holds(rect) for rect in changed):
            snapshot = await self._controller.snapshot(frame)
            if window := await asyncio.to_thread(focus.intruder, self._before, snapshot, self._place):
                raise Trouble(f"stopped typing: {dialogs.quote(snapshot, window)}", places=[window.rect])
        return frame

    async def _list(self) -> Rect | None:
        """Return the place of the list that has dropped from the field."""
        return await asyncio.to_thread(focus.dropped_list, self._before, await self._controller.snapshot(), self._place)

    async def _close_list(self) -> None:
        if not (place := await self._list()):
            return
        if await asyncio.to_thread(self._entry.wants_list, await self._controller.snapshot(), place):
            self._entry = replace(self._entry, checked=False)  # the choice will replace the text
        else:
            await self._press("escape", role=self._role, settle=True)

    async def _read_back(self) -> None:
        record = self._record

        def arrived(frame: Frame) -> Control:
            now = field_at(self._controller.screen.read(frame), self._place)
            shown = now.value
            if (
                shown is not None
                and len(shown) < len(record.typed)
                and record.typed.startswith(shown)
                and not now.cut_off
            ):
                raise Miss("")  # the application is still taking the keys
            return now

        with contextlib.suppress(Miss):
            await waiting.until(self._controller, arrived, self._patience)
        if await self._complaint() and not self._field.hidden:
            await self._require_front()
            await self._press("delete", role=self._role, settle=True)  # the selected rest of an inline completion
        await self._close_list()
        if not self._entry.checked or not (complaint := await self._complaint()):
            return
        now = field_at(await self._controller.snapshot(), self._place)
        if not record.secret and not now.hidden and (copied := await self._copy()) is not None:
            if copied.replace("\r\n", "\n") in (record.typed, record.value):
                record.reading = field_at(await self._controller.snapshot(), self._place).value
                return
            complaint = f'sees the field hold "{copied[:200]}", where it should hold "{record.value[:200]}"'
        raise Miss(complaint, "" if record.secret else _REFORMATS, places=[self._place])

    async def _complaint(self) -> str | None:
        snapshot = await self._controller.snapshot()
        return await asyncio.to_thread(lambda: complaint(self._record, field_at(snapshot, self._place), snapshot.frame))

    async def _copy(self) -> str | None:
        """Return the field's text by way of the clipboard, which is then put back. None where that does not work."""
        await self._require_front()
        async with self._controller.borrowed_clipboard() as usable:
            if not usable:
                return None
            await self._press(*self._select_all, "ctrl+c", role=self._role)
            end, copied = monotonic() + _CLEAR_SECONDS, None
            while not (copied := await self._controller.desktop.clipboard()) and monotonic() < end:
                await asyncio.sleep(0.02)
            await self._press(self._select_all[0], role=self._role, settle=True)
        return copied or None


def complaint(record: SetField, field: Control, frame: Frame) -> str | None:
    """Return why a field is not seen to hold what it was set to, or None if it is."""
    if field.hidden:
        marks = count_marks(frame, field)
        if record.typed and marks in (None, len(record.typed)):
            return None
        return f"sees {'more' if (marks or 1) > len(record.typed) else 'fewer'} marks in the field than keys were typed"
    allowed = [record.value, *[record.typed] * record.focused]
    if any(values.shows_exactly(field, each) for each in allowed):
        return None
    if record.reading is not None and (field.value == record.reading or values.shows_part(field, record.value)):
        return None
    if record.secret:
        return None if values.shows_part(field, record.value) else "does not see the secret arrive as it was typed"
    return f'sees the field hold "{(field.value or "")[:200]}", where it should hold "{record.value[:200]}"'


def require_held(actor: Actor, snapshot: Snapshot) -> None:
    """Raise `Miss` unless each field that was set, and is in view, still holds its value."""
    for record in actor.fields:
        if (field := _in_view(record, snapshot)) and (why := complaint(record, field, snapshot.frame)):
            name = f'"{record.name}"' if record.name else f"at {field.rect.centre}"
            advice = "" if record.secret else _REFORMATS
            raise Miss(
                why.replace("the field", f"the {'list' if field.kind == 'list' else 'field'} {name}", 1),
                advice,
                places=[field.rect],
            )


def _in_view(record: SetField, snapshot: Snapshot) -> Control | None:
    """Return the field by its name, since its window may have moved, or else by its place."""
    inputs = [each for each in snapshot.controls if each.kind in INPUTS and not each.dimmed]
    here = [each for each in inputs if each.rect.intersect(record.rect).area > 0.4 * each.rect.union(record.rect).area]
    named = [each for each in inputs if record.name and matching.skeleton(each.name) == matching.skeleton(record.name)]
    moved = [each for each in named if abs(each.rect.width - record.rect.width) < 8 and len(named) == 1]
    # A placeholder that named the field has given way to its text.
    found = next(iter([each for each in here if each in named or not each.name] or moved), None)
    over = snapshot.windows[: found.window] if found else []
    return (
        None
        if not found
        or any(
            window.rect.grow(-3).intersect(found.rect).area
            for window in over
            if found.window is not None or window.heading
        )
        else found
    )
