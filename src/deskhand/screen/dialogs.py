"""What stands in the way: which window is a dialog, what it says, and which window a title names.

Pixels do not show whether a dialog is modal. One that dims what is behind it is. So is taken to be a message box in
front: a window with nothing to fill in, that asks a question or offers only answers.
"""

import re

from deskhand.core.geometry import Point, Rect
from deskhand.screen import matching
from deskhand.screen.parts import INPUTS, TOGGLES, Control, Line, Window
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text

_ANSWERS = re.compile(
    r"ok|yes|no|cancel|close|retry|abort|ignore|continue|dismiss|discard|later|not now|don't .*|.* later", re.IGNORECASE
)
_LONGEST_QUOTE = 200
_FAILURE = (
    r"errors?|fail(ed|ure)|could ?n[o']t|unable|invalid|incorrect|denied|rejected|refused|declined"
    r"|not (be |been )?(saved|sent)|went wrong|timed out"
)
_OBJECTION = (
    r"cannot|can't|expired|not (found|allowed|(a )?valid|permitted)|no such|(is|are|field) required|already exists"
    r"|try again|violat(ed|es|ion)|please (provide|enter|choose|select) a valid|please fill (in|out) this field"
)
"""These also stand in hints and warnings, so they count only in a short answer."""
_TROUBLE = re.compile(
    rf"(?<!\bno )(?<!\b0 )(?<!without )\b(?:(?P<failure>{_FAILURE})|{_OBJECTION})\b(?!: ?0\b)", re.IGNORECASE
)


def word_of_trouble(text: str) -> re.Match[str] | None:
    return _TROUBLE.search(text.replace("’", "'"))


def texts_in(snapshot: Snapshot, window: Window) -> list[Text]:
    """Return the plain text of a window, without its title."""
    title = window.heading.rect if window.heading else Rect(0, 0, 0, 0)
    own = [text for text in snapshot.texts if text.kind == "text" and snapshot.window_at(text.rect.centre) is window]
    return [text for text in own if not title.contains(text.rect.centre)]


def controls_in(snapshot: Snapshot, window: Window, *kinds: str) -> list[Control]:
    number = snapshot.windows.index(window)
    return [each for each in snapshot.controls if each.window == number and each.kind in kinds]


def asks(snapshot: Snapshot, window: Window) -> bool:
    """Return whether a window puts a question, or offers a choice of answers."""
    buttons = controls_in(snapshot, window, "button")
    question = any(text.text.endswith("?") or "? " in text.text for text in texts_in(snapshot, window))
    return bool(buttons) and (question or (len(buttons) > 1 and any(_ANSWERS.fullmatch(each.name) for each in buttons)))


def is_message_box(snapshot: Snapshot, window: Window) -> bool:
    if window.popup or controls_in(snapshot, window, *INPUTS, "menuitem", "tab", "heading"):
        return False
    if not window.heading:  # a card or a banner has no title either
        return len(controls_in(snapshot, window, "button")) > 1 and any(
            t.text.endswith("?") for t in texts_in(snapshot, window)
        )
    answers = any(_ANSWERS.fullmatch(each.name) for each in controls_in(snapshot, window, "button"))
    return len(controls_in(snapshot, window, *TOGGLES)) < 2 and (answers or asks(snapshot, window))


def front(snapshot: Snapshot) -> Window | None:
    """Return the window that takes input, if it is one with a title or one that dims the rest."""
    active = next((window for window in snapshot.windows if window.active), None)
    return active if active and (active.heading or snapshot.dimmed_texts or is_message_box(snapshot, active)) else None


def has_come(before: Snapshot, now: Snapshot) -> bool:
    """Return whether a dialog shows that did not before: a new title, a veil or a message box."""

    def stood(title: Line) -> bool:
        """A dialog is centred on its window, so its title may lie just where the window's did."""
        old = [line.text for line in before.lines if line.rect.is_about(title.rect) and line.text]
        return not title.text or any(matching.likeness(each.text, title.text.text) > 0.8 for each in old)

    titled = not all(stood(line) for line in now.lines if line.role == "title")
    return titled or bool((now.dimmed_texts and not before.dimmed_texts) or new_message_box(before, now))


def new_message_box(before: Snapshot, now: Snapshot) -> Window | None:
    new = (window for window in now.windows if not any(window.rect.is_about(old.rect, 0.8) for old in before.windows))
    return next((window for window in new if is_message_box(now, window)), None)


def lies_over(snapshot: Snapshot, dialog: Window, point: Point) -> bool:
    """Return whether a window is a dialog of the one at this point: a message box, or a smaller window on top of it."""
    under = snapshot.window_at(point)
    if under is dialog or (under and under.popup):
        return False
    on_top = not under or (dialog.rect.intersect(under.rect).grow(-4).area > 0 and dialog.rect.area < under.rect.area)
    return on_top or is_message_box(snapshot, dialog)


def quote(snapshot: Snapshot, window: Window) -> str:
    """Return a sentence that says that this dialog is in front, with its words and its buttons."""
    ticks = [each.name for each in controls_in(snapshot, window, *TOGGLES)]  # a round icon passes for a radio button
    said = " ".join([text.text for text in texts_in(snapshot, window)] or ticks)[:_LONGEST_QUOTE]
    buttons = "".join(f" [{each.name}]" for each in controls_in(snapshot, window, "button")[:6])
    name = f'the dialog "{window.title}"' if window.title else "a dialog"
    return f"{name} is in front" + (f'. It says "{said}"{buttons}' if said or buttons else "")


def titled(snapshot: Snapshot, title: str) -> list[Window]:
    """Return the windows of that title. "notes.txt - Editor" is also named by either of its parts."""
    headed = [(text, w) for w in snapshot.windows if w.heading and (text := w.heading.text_on("text"))]
    if whole := matching.named([text for text, _ in headed], title).sure:
        return [window for text, window in headed if text in whole]
    return [w for text, w in headed if any(matching.closeness(part, title) for part in re.split(" [-–—|] ", text.text))]
