"""`expect`: assertions about a locator, which look again until they hold or the time is up."""

from collections.abc import Callable
from dataclasses import dataclass

from deskhand.api.locators import AsyncLocator, LocatorError, failing
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators import answers, expectations, locate, trouble, waiting
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Target
from deskhand.screen import dialogs, matching, queries
from deskhand.screen.queries import Found, Miss

DEFAULT_TIMEOUT = 5.0


class ExpectationError(AssertionError):
    """What was expected did not come true. Its cause is a `LocatorError`, which has the screen."""


@dataclass(frozen=True)
class AsyncAssertions:
    """What cannot be told, such as text that is cut off, is neither visible nor hidden."""

    _locator: AsyncLocator

    async def to_be_visible(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Wait until it shows.

        Words that were there before the last click count once the application has given a sign of an answer.
        """

        def look(frame: Frame) -> bool:
            places, sent = self._sightings(frame), self._actor.last
            changed = expectations.effects(sent.before, frame) if sent else []
            return bool(self._target.kind or self._target.label) or any(
                a.intersect(b).area for a in places for b in changed
            )

        await self._hold("visible", look, timeout)

    async def to_be_hidden(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Wait until it has gone.

        A form that closes proves little if it gives way to an error, so a new one fails this.
        """

        def look(frame: Frame) -> bool:
            sent, snapshot = self._actor.last, self._actor.controller.screen.read
            if (
                sent
                and sent.commits
                and self._target.needs_ocr
                and (text := trouble.find_trouble(self._actor, sent, frame))
            ):
                raise trouble.refuse(snapshot(frame), text, advise=False)
            try:
                places = self._sightings(frame)
            except Miss as miss:
                if miss.absent:
                    return True
                raise
            raise Miss(f"it is still at {places[0].centre}", places=places)

        await self._hold("hidden", look, timeout)

    async def to_be_checked(self, checked: bool = True, timeout: float = DEFAULT_TIMEOUT) -> None:
        def look(frame: Frame) -> bool:
            expectations.require_tick(checked, self._actor.controller.screen.read(frame), self._found(frame))
            return True

        await self._hold("checked" if checked else "unchecked", look, timeout)

    async def to_be_enabled(self, enabled: bool = True, timeout: float = DEFAULT_TIMEOUT) -> None:
        def look(frame: Frame) -> bool:
            found = self._found(frame)
            if not (control := found.control or self._actor.controller.screen.read(frame).control_at(found.point)):
                raise Miss(f"it is no control, but only text at {found.point}", places=[found.rect])
            if control.enabled != enabled:
                raise Miss(f"it is {'greyed out' if enabled else 'enabled'}", places=[found.rect])
            return True

        await self._hold("enabled" if enabled else "disabled", look, timeout)

    async def to_be_disabled(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        await self.to_be_enabled(False, timeout)

    async def to_have_value(self, value: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        def look(frame: Frame) -> bool:
            if not matching.is_same(seen := self._locator.read_value(frame), value):
                raise Miss(f'it holds "{seen}"')
            return True

        await self._hold(f'"{value}"', look, timeout, value)

    @property
    def _actor(self) -> Actor:
        return self._locator._actor

    @property
    def _target(self) -> Target:
        return self._locator._itself() or self._locator._target

    def _found(self, frame: Frame) -> Found:
        return locate.locate(self._target, frame, self._actor.controller.screen)

    def _sightings(self, frame: Frame) -> list[Rect]:
        """Return each place where it shows. Raises a `Miss` that is `absent` only if it surely does not."""
        target = self._target
        if not target.needs_ocr:
            found = locate.pictured(target, frame)
        else:
            snapshot = self._actor.controller.screen.read(frame)
            wanted = target.text or target.label or target.within
            if not (target.text or target.label or target.image):
                places = [each.rect for each in dialogs.titled(snapshot, wanted)]
                places += [each.rect for each in snapshot.groups if matching.closeness(each.title, wanted)]
                found = [Found(rect.centre, rect) for rect in places]
            elif target.text and not target.kind:
                if (seen := matching.phrases(snapshot.texts, wanted)).doubtful and not seen.sure:
                    raise Miss(f"that cannot be told: {seen.doubt}", places=[seen.doubtful[0].rect])
                found = queries.narrowed(target, snapshot, [Found(text.rect.centre, text.rect) for text in seen.sure])
            else:
                found = queries.narrowed(target, snapshot, locate.candidates(target, snapshot))
            if not found:
                veiled = bool(matching.phrases(snapshot.dimmed_texts, wanted).sure)
                places = locate.nearest(target, snapshot)
                raise Miss(
                    f"it is not on the screen{queries.instead(snapshot, wanted)}", absent=not veiled, places=places
                )
        if len(found) < max(1, target.nth):
            raise Miss("it is not on the screen", absent=True)
        return [each.rect for each in found]

    async def _hold(self, state: str, look: Callable[[Frame], bool], timeout: float, *more: str) -> None:
        __tracebackhide__ = True
        what = f"expected {self._locator} to be {state} within {timeout:g} s"
        try:
            async with failing(self._actor, what, *self._target.naming, self._target.within, *more):
                await waiting.uncover(self._actor.controller)
                await answers.until_judged(self._actor, look, self._actor.last, timeout)
        except LocatorError as error:
            raise ExpectationError(str(error)) from error
