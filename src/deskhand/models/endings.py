"""Whether a reply in prose says that the task is done, or that it is not. What says neither is never a success."""

import re

from deskhand.core.outcomes import Finish

_VERDICT = re.compile(r"^[\s*#_]{0,8}(DONE|FAILED)\b[*_]*[:.]?[*_]*", re.M)
_GAVE_UP = re.compile(
    r"^\W*(sorry|unfortunately|I'm sorry|failed\b)|\b(unable|not possible|impossible) to\b|\bg(ive|iving|ave) up\b"
    r"|\btask (has )?(failed|is not|was not|cannot|can't|could not)\b"
    r"|\bI('m| am| was)? (not able|cannot|can't|could not|couldn't|wasn't able|won't|failed)\b",
    re.I,
)
_DOUBT = re.compile(
    r"n't\b|\b(not|no|none|nothing|never|cannot|unable|fail\w*|errors?|but|however|although|though|instead|only|except"
    r"|partly|partially|still|yet|missing|disabled|refused|rejected|denied|stuck|needs?|must|will|would|let me|once"
    r"|when|until|after|before|if|(should|shall|may) I|please|me to)\b",
    re.I,
)
_SAYS_DONE = re.compile(
    r"^\W*(all )?(done|finished|completed?)\b|\btask( is| was| has been)?( now)? (done|complete|finished)"
    r"|\bI('ve| have)?( \w+ly| now)? (completed|finished) (the|your|this) task",
    re.I,
)
_SAYS_WHAT_WAS_DONE = re.compile(
    r"\b(successfully|done|completed?|finished|saved|sent|submitted|created|entered|typed|filled|clicked|pressed"
    r"|selected|opened|closed|deleted|added|changed|updated)\b",
    re.I,
)


def read_ending(text: str, *, is_last: bool) -> Finish | None:
    """Return how a reply ends the task, or None if that cannot be told.

    `is_last`: the model has ended its turn on purpose, so "I saved it" is its report, and not its thinking aloud.
    """
    text = text.strip()
    if verdicts := _VERDICT.findall(text):
        return Finish(done="FAILED" not in verdicts, text=_VERDICT.sub("", text).strip())
    plain = text.replace("’", "'")
    if is_last and _GAVE_UP.search(plain):
        return Finish(done=False, text=text)
    claims = _SAYS_DONE.search(plain) or (is_last and _SAYS_WHAT_WAS_DONE.search(plain))
    return Finish(done=True, text=text) if claims and not _DOUBT.search(plain) else None
