"""The blocking forms of locators and of their assertions."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from deskhand.api.assertions import AsyncAssertions
from deskhand.api.locators import AsyncLocator, AsyncScope, AsyncTable

T = TypeVar("T")
P = ParamSpec("P")


class Loop(Protocol):
    def wait(self, work: Coroutine[Any, Any, T]) -> T: ...


class Blocking:
    """Wraps an async object, whose work runs on a loop in another thread."""

    def __init__(self, inner: Any, loop: Loop) -> None:
        self._inner, self._loop = inner, loop

    def __repr__(self) -> str:
        return repr(self._inner)


def blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Blocking, P], T]:
    @functools.wraps(method)
    def call(self: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> T:
        __tracebackhide__ = True
        return self._loop.wait(method(self._inner, *args, **kwargs))

    return call


def _locating(method: Callable[Concatenate[Any, P], AsyncLocator]) -> Callable[Concatenate[Blocking, P], "Locator"]:
    @functools.wraps(method, assigned=("__name__", "__doc__"))
    def call(self: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> "Locator":
        return Locator(method(self._inner, *args, **kwargs), self._loop)

    return call


class Table(Blocking):
    rows = blocking(AsyncTable.rows)


class Scope(Blocking):
    field = _locating(AsyncScope.field)
    button = _locating(AsyncScope.button)
    checkbox = _locating(AsyncScope.checkbox)
    text = _locating(AsyncScope.text)
    image = _locating(AsyncScope.image)
    row = _locating(AsyncScope.row)
    window = _locating(AsyncScope.window)
    menu = blocking(AsyncScope.menu)

    def table(self, heading: str = "") -> Table:
        """Return the only table, or the one that has this heading."""
        return Table(self._inner.table(heading), self._loop)


class Locator(Scope):
    """The blocking form of `AsyncLocator`."""

    nth = _locating(AsyncLocator.nth)
    near = _locating(AsyncLocator.near)
    click = blocking(AsyncLocator.click)
    hover = blocking(AsyncLocator.hover)
    fill = blocking(AsyncLocator.fill)
    select = blocking(AsyncLocator.select)
    check = blocking(AsyncLocator.check)
    uncheck = blocking(AsyncLocator.uncheck)
    is_checked = blocking(AsyncLocator.is_checked)
    value = blocking(AsyncLocator.value)


class Assertions(Blocking):
    """The blocking form of `AsyncAssertions`."""

    to_be_visible = blocking(AsyncAssertions.to_be_visible)
    to_be_hidden = blocking(AsyncAssertions.to_be_hidden)
    to_be_checked = blocking(AsyncAssertions.to_be_checked)
    to_be_enabled = blocking(AsyncAssertions.to_be_enabled)
    to_be_disabled = blocking(AsyncAssertions.to_be_disabled)
    to_have_value = blocking(AsyncAssertions.to_have_value)


@overload
def expect(locator: Locator) -> Assertions: ...
@overload
def expect(locator: AsyncLocator) -> AsyncAssertions: ...
def expect(locator: Locator | AsyncLocator) -> Assertions | AsyncAssertions:
    """Return the assertions about a locator. One that fails raises `AssertionError`, which says what it saw."""
    if isinstance(locator, Locator):
        return Assertions(AsyncAssertions(locator._inner), locator._loop)
    if isinstance(locator, AsyncLocator):
        return AsyncAssertions(locator)
    raise TypeError(f"expect takes a locator, such as desktop.text('Saved'), and not {type(locator).__name__}.")
