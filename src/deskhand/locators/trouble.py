"""Whether the application has refused or failed, going by what is new since an input: English words, or red. Blocks.

Words that stood there before are no trouble. Nor are the captions of controls, a form that has just opened, or a
dialog that only asks something.
"""

import math
import re

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.locators.actor import Actor, Input
from deskhand.screen import dialogs, matching, report
from deskhand.screen.dialogs import word_of_trouble
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Trouble
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ink import is_red
from deskhand.vision.ocr import Text

_SHORT_ANSWER = 10
"""New lines of text."""
_WORDY = {"link": 3, "tab": 4, "button": 4}
"""From how many words on a supposed control may be a message in colour, or one in a box."""
_SENTENCE = re.compile(r"[^\W\d]{2} [^\W\d]+ [^\W\d]")


def is_acknowledgement(text: str) -> bool:
    """Return whether this is what the button of a message box says, whatever the message."""
    return matching.skeleton(text) in ("ok", "retry")


def _is_alarming(snapshot: Snapshot, text: Text) -> bool:
    """Return whether it has a word of trouble, or is a sentence in red that is no part of a document."""
    if word_of_trouble(text.text):
        return True
    red = _SENTENCE.search(text.text) and is_red(snapshot.frame.pixels, text.rect)
    return bool(red and not snapshot.control_at(text.rect.centre, ("area",)))


def note_standing(actor: Actor, before: Snapshot) -> None:
    """Remember the words of trouble that show before an input, and keep those that a window has since covered."""

    def window(place: Rect) -> Rect | None:
        return next((each.rect for each in before.windows if each.rect.intersect(place).area), None)

    covered = {key: own for key, own in actor.standing.items() if window(key[1]) != own}
    shown = [text for text in (*before.texts, *before.dimmed_texts) if _is_alarming(before, text)]
    actor.standing = covered | {(matching.skeleton(text.text), text.rect): window(text.rect) for text in shown}


def find_trouble(
    actor: Actor, sent: Input, frame: Frame, *, proved: bool = False, anywhere: bool = False
) -> Text | None:
    """Return a new message of trouble.

    `proved`: what was expected has newly shown. `anywhere`: it may also be in a table, a document or a terminal.
    """
    screen = actor.controller.screen
    now = screen.read(frame)
    if not (alarming := [text for text in now.texts if _is_alarming(now, text)]):
        return None
    before = screen.read(sent.before)
    note_standing(actor, screen.read(sent.since or sent.before))
    old = {matching.skeleton(text.text) for text in (*before.texts, *before.dimmed_texts)}
    short = sum(matching.skeleton(text.text) not in old for text in now.texts) <= _SHORT_ANSWER
    standing, foreseen = {words for words, _ in actor.standing}, " ".join([*sent.foreseen, sent.typed or ""]).lower()
    # A message can pass for a control. Among the many links of a new page, one such word means nothing.
    coloured = [text for text in alarming if short and len(text.text.split()) >= _WORDY.get(text.kind, math.inf)]
    plain = report.remaining(now) + coloured
    for text in alarming if anywhere else [each for each in alarming if each in plain and now.role(each) != "cell"]:
        word = word_of_trouble(text.text)
        known = (
            word[0].lower() in foreseen if word else any(matching.phrases([text], w).sure for w in sent.foreseen if w)
        )
        if known or (text.kind != "text" and text not in coloured):
            continue
        if matching.skeleton(text.text) in standing or any(_is_rest_of(text, *each) for each in actor.standing):
            continue
        window = now.window_at(text.rect.centre)
        opened = window and not any(each.rect.is_about(window.rect, 0.8) for each in before.windows)
        if window and opened and len(dialogs.controls_in(now, window, *INPUTS)) > 1:
            continue
        if word and word["failure"] and (short or not proved):
            return text
        if short and not (word and proved) and not (window and opened and dialogs.asks(now, window)):
            return text
    return None


def _is_rest_of(text: Text, words: str, place: Rect) -> bool:
    """Return whether this is what a window has left uncovered of words that stood there. Its edge spoils letters."""
    spoilt = 1 + (text.rect.right < place.right - place.height)
    return place.grow(3).holds(text.rect) and matching.skeleton(text.text)[1:-spoilt] in words


def refuse(snapshot: Snapshot, text: Text, *, advise: bool = True) -> Trouble:
    """Return the halt that quotes a message, with all of its dialog if it has one."""
    window = snapshot.window_at(text.rect.centre)
    if window and dialogs.is_message_box(snapshot, window):
        said = " ".join(each.text for each in dialogs.texts_in(snapshot, window)) or text.text
    else:
        said = text.text
    return Trouble(
        f'brought up "{said[:300]}"', "If that belongs there, expect its `text`." * advise, places=[text.rect]
    )
