"""Set a field exactly: focus it, empty it, type, undo its completion, and read it back."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from deskhand.core.actions import Click, Press, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Role
from deskhand.core.systems import shortcut
from deskhand.locators import answers, focus, segments, waiting
from deskhand.locators.actor import Actor, SetField
from deskhand.locators.holding import REFORMATS, as_set, complaint, has_arrived, words_in
from deskhand.screen import dialogs, matching
from deskhand.screen.fields import glyphs, has_gained_ring, selection
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Found, Miss, Trouble
from deskhand.screen.snapshot import Snapshot

_MASK = re.compile(r"[\W_0mdyhjta]*", re.IGNORECASE)
"""What an emptied field may still show: "0.00", "__/__", "mm/dd/yyyy"."""
_IN_PARTS = re.compile(r"\w+\W+\d|\d+\W+\w")
_CLEAR_SECONDS = 1.0
_WINDOW_SECONDS = 1.5
"""For a window that has taken the end of a word to show itself."""
_SUGGESTION_SECONDS = 0.11
"""For a list of suggestions to show, once the text has. GTK waits 0.1 s from the last key."""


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
        self._controller, self._field = actor.controller, before.field_at(found.rect)
        self._point, self._place = found.point if found.by == "offset" else self._field.point, self._field.rect
        self._role: Role = "in part" if entry.more else ""
        self._safe, self._picks = before.frame, False
        """The last screen on which the field had the focus, and whether it is a list that cannot be edited."""
        self._in_place = found.by == "offset"
        self._stays: Rect | None = None
        """The place of a text that cannot be erased."""
        text = "".join(map(self._controller.secrets.fill, entry.pieces))
        value, secret = text if entry.shows is None else entry.shows, text != "".join(entry.pieces)
        self._record = SetField(self._field.name, self._place, value, text, secret, hint=words_in(self._field))

    async def run(self) -> None:
        actor, record = self._actor, self._record
        actor.last, actor.unlisted = None, self._before
        actor.before_fields = actor.before_fields or self._before.frame
        actor.fields = [replace(each, focused=False) for each in actor.fields if not each.rect.contains(self._point)]
        if not await self._enter():
            return
        if self._picks:
            record.focused = False
        elif self._entry.checked:
            await self._read_back()
        else:
            await self._close_list()
        actor.fields += [record] * self._entry.checked

    async def _enter(self) -> bool:
        """Return whether the text is still to be read back."""
        actor, secret = self._actor, self._record.secret
        await actor.send(Click(x=self._point.x, y=self._point.y), "to prepare", settle=False)
        self._picks = self._field.kind == "list" and await self._opens_list()
        if not self._picks:  # a list that cannot be edited takes the keys as a search
            if not self._in_place or secret:
                await focus.require_taken(actor, self._before.frame, self._field, self._patience, strictly=secret)
            if await self._fill_segments():
                return False
            await self._empty()
        await (self._type_over(self._stays) if self._stays else self._type())
        return True

    async def _fill_segments(self) -> bool:
        """Return whether it is a field of parts, which has then been set."""
        record = self._record
        if self._in_place or record.secret:
            return False
        if not segments.is_segmented(self._field, await self._controller.frame(), record.typed):
            return False
        shown = await segments.fill(self._actor, self._field, record.typed, self._role, self._patience)
        self._actor.fields.append(replace(record, value=shown, focused=False))
        return True

    async def _press(self, *chords: str, role: Role = "to prepare", settle: bool = False) -> None:
        for left, chord in zip(range(len(chords), 0, -1), chords, strict=True):
            press = Press(keys=shortcut(chord, self._controller.desktop.system))
            await self._actor.send(press, role, settle=settle and left == 1)

    @property
    def _select_all(self) -> tuple[str, str]:
        """Return the keys that select the field's text.

        Ctrl+A goes to the start of the line in Tk, and three clicks select nothing in Win32.
        """
        return ("ctrl+end", "ctrl+shift+home") if self._field.kind == "area" else ("end", "shift+home")

    async def _empty(self) -> None:
        if self._in_place and _MASK.fullmatch(self._field.value or ""):  # a click into one part of a date
            return
        await self._require_front()
        await self._press(*self._select_all)
        if self._field.is_empty and not self._field.lines:  # the first key replaces any blanks, which are now selected
            return
        old, self._record.hint = self._field.value or "", ""

        def emptied(frame: Frame) -> bool:
            """Return whether nothing at all is left."""
            if not glyphs(frame, self._place):
                return True
            now = self._controller.screen.read(frame).field_at(self._place)
            self._record.hint = words_in(now)
            if now.hidden or (now.value and not now.hints and _is_still(now.value, old) and not _MASK.fullmatch(old)):
                raise Miss("could not empty the field")
            return now.is_empty

        async def erase(seconds: float) -> bool:
            await self._press("backspace")
            await waiting.briefly(self._controller, lambda frame: not glyphs(frame, self._place))
            return (await waiting.until(self._actor, emptied, seconds, settled=False))[0]

        moment = min(_CLEAR_SECONDS, self._patience)
        date = self._field.content if _IN_PARTS.match(old) and not self._record.secret else None
        try:
            blank = await erase(moment)
        except Miss:  # on macOS, End and Home only scroll
            await self._click(self._point, 3)
            try:
                blank = await erase(moment if date else self._patience)
            except Miss:
                if not date:
                    raise
                self._stays = date.rect
                return
        if self._field.kind == "spinbox" or not blank:
            await self._press("home", "shift+end")  # a mask or a default has stayed, and is typed over from its start

    async def _click(self, point: Point, clicks: int) -> None:
        await self._require_front()
        await self._actor.send(Click(x=point.x, y=point.y, clicks=clicks), "to prepare", settle=False)

    async def _type(self) -> None:
        """Type the value.

        A space would press the button of a window that has taken the focus, so each word is seen to arrive first.
        """
        words = [word for piece in self._entry.pieces for word in re.split(r"(?<=\S)(?=\s)(?![^{]*}})", piece) if word]
        for count, word in enumerate(words, 1):
            before = await self._require_front()
            typing = Type(text=word, interval=self._entry.interval)
            if count == len(words):
                await self._type_last(typing)
            elif not await self._type_word(typing, "".join(words[:count]), before):
                break  # reading it back says what it holds
        await self._require_front()

    async def _type_word(self, typing: Type, so_far: str, before: Frame) -> bool:
        """Type a word that others follow. Return whether the field takes keys at all.

        Its first letters prove little: a window that they have opened has the focus before it shows.
        """
        controller, typed = self._controller, self._controller.secrets.fill(so_far)

        def arrived(frame: Frame) -> bool:
            return has_arrived(typed, controller.screen.read(frame).field_at(self._place), frame)

        await self._actor.send(typing, "in part", settle=arrived)
        inside = self._place.grow(-3)
        if not self._field.hidden and not await waiting.changes_within(controller, before, inside, self._patience):
            return False
        end = monotonic() + _WINDOW_SECONDS
        while not await asyncio.to_thread(arrived, frame := await self._require_front()):
            if not await waiting.screen_changes(controller, frame, end - monotonic()):
                break  # the field reformats the word, or it is misread
        return True

    async def _type_over(self, old: Rect) -> None:
        """Set a date or a time, which is never empty, from its last part to its first.

        Each separator selects the next part. So may the end of a part, which is why each is reached from the start.
        """
        parts = re.split(r"([^\w{}]+)", "".join(self._entry.pieces))
        for number in range(len(parts) - 1, -1, -2):
            if number:
                await self._require_front()
                await self._press("home")
            else:
                await self._click(Point(old.x + 2, old.centre.y), 2)
            keys = "".join(each[0] for each in parts[1:number:2]) + parts[number]
            if keys:
                await self._actor.send(Type(text=keys, interval=self._entry.interval), "in part")
        await self._press("end", role=self._role, settle=True)

    async def _type_last(self, typing: Type) -> None:
        """Type the last word, and read the field while any suggestions have their time to come."""
        shown = 0.0

        def holds_it(frame: Frame) -> bool:
            nonlocal shown
            shown = monotonic()
            return not complaint(self._record, self._controller.screen.read(frame).field_at(self._place), frame)

        await self._actor.send(typing, self._role, settle=holds_it)
        await asyncio.sleep((shown or monotonic()) + _SUGGESTION_SECONDS - monotonic())

    async def _opens_list(self) -> bool:
        if await focus.with_caret(self._actor, [self._field], self._before.frame, _CLEAR_SECONDS / 2):
            return False
        return await asyncio.to_thread(
            focus.upheaval, self._before.frame, await self._controller.observe(), self._place
        )

    async def _require_front(self) -> Frame:
        """Return the screen. Raise `Trouble` if much has changed, and the field no longer shows the focus."""
        frame = await self._controller.frame()
        if self._picks or not await asyncio.to_thread(focus.upheaval, self._safe, frame, self._place):
            return frame
        snapshot = await self._controller.snapshot(await self._controller.observe())
        field, dialog = snapshot.field_at(self._place), dialogs.has_come(self._before, snapshot)
        # The side of a dialog that lies over the field could pass for a caret that stands still.
        clear = not dialog and field.rect.is_about(self._place, 0.8)
        ringed = clear and has_gained_ring(self._before.frame, snapshot.frame, self._place)
        harmless = (ringed and not self._new_words(snapshot)) or (not dialog and await self._list())
        if not harmless and not await focus.with_caret(self._actor, [field], still=clear):
            why = self._what_has_come(await self._controller.snapshot())  # by now it has been drawn whole
            raise Trouble(f"stopped typing: {why}", places=[self._place])
        self._safe = snapshot.frame
        return snapshot.frame

    def _new_words(self, now: Snapshot) -> str:
        old = {text.text for text in self._before.texts}
        return " ".join(text.text for text in now.texts if text.text not in old and text.kind not in INPUTS)

    def _what_has_come(self, now: Snapshot) -> str:
        front = dialogs.front(now)
        if front and (not front.rect.holds(self._place) or dialogs.is_message_box(now, front)):
            return dialogs.quote(now, front)
        return f'the field has lost the focus, and the screen says "{self._new_words(now)[:200]}"'

    async def _list(self) -> Rect | None:
        """Return the place of the list that has dropped from the field."""
        return await asyncio.to_thread(focus.dropped_list, self._before, await self._controller.snapshot(), self._place)

    async def _close_list(self) -> None:
        if not (place := await self._list()):
            return
        if await asyncio.to_thread(self._entry.wants_list, await self._controller.snapshot(), place):
            self._entry = replace(self._entry, checked=False)  # the choice will replace the text
            return
        await self._require_front()  # Escape would dismiss a dialog that has come up where a list would be
        await self._press("escape", role=self._role, settle=True)
        if not self._entry.checked or self._entry.more or not await self._complaint():
            return
        # A calendar takes Escape to cancel the entry. If it has cancelled more than that, reading back will halt.
        if not await asyncio.to_thread(answers.shows_an_answer, self._before, await self._controller.snapshot()):
            await self._enter()
            await self._press("tab", role=self._role, settle=True)
            self._record.focused = False

    async def _read_back(self) -> None:
        record = self._record

        def arrived(frame: Frame) -> None:
            now = as_set(record, self._controller.screen.read(frame).field_at(self._place))
            shown = now.value
            if shown is not None and shown != record.typed and record.typed.startswith(shown) and not now.cut_off:
                raise Miss("")  # the application is still taking the keys

        with contextlib.suppress(Miss):
            await waiting.until(self._actor, arrived, self._patience)
        completed = selection(await self._controller.frame(), self._place)
        if (completed or await self._complaint()) and not (self._in_place or self._stays):
            await self._require_front()
            await self._press("delete", role=self._role, settle=True)  # the selected rest of an inline completion
        await self._close_list()
        if not self._entry.checked or not (complaint := await self._complaint()):
            return
        now = as_set(record, (await self._controller.snapshot()).field_at(self._place))
        # A copy comes from whatever has the focus, so it cannot speak for a field that is seen to be empty.
        may_copy = record.focused and not (record.secret or now.hidden or now.is_empty)
        if may_copy and (copied := await self._copy()) is not None:
            if copied.replace("\r\n", "\n") in (record.typed, record.value):
                record.reading = as_set(record, (await self._controller.snapshot()).field_at(self._place)).value
                return
            complaint = f'sees the field hold "{copied[:200]}", where it should hold "{record.value[:200]}"'
        raise Miss(complaint, "" if record.secret else REFORMATS, places=[self._place])

    async def _complaint(self) -> str | None:
        snapshot = await self._controller.snapshot()
        return await asyncio.to_thread(lambda: complaint(self._record, snapshot.field_at(self._place), snapshot.frame))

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


def _is_still(seen: str, old: str) -> bool:
    """Return whether a text has stayed. A selection blurs its letters, but a unit that has lost its number is new."""
    return matching.resembles(seen, old) and re.findall(r"\d", seen) == re.findall(r"\d", old)
