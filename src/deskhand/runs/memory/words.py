"""How alike two tasks are, by their words.

The same work with other values must match, and other work in the same words ("open", "click", "the") must not. So
values and the words that every task has count for little.
"""

import re
import unicodedata

MAX_WORDS = 200
LIGHT = 0.3

_IGNORED = re.compile(
    "a|an|and|are|as|at|be|by|can|could|do|for|from|i|if|in|into|is|it|its|me|my|of|on|or|our|please|s|so|that|the|then"
    "|there|this|to|up|use|using|was|we|what|when|which|with|you|your"
)
_EVERYDAY = re.compile(
    "app|application|box|button|called|choose|click|desktop|enter|field|go|launch|menu|named|new|open|page|press|screen"
    "|select|start|text|type|window"
)
_VALUE = re.compile(r""""[^"]*"|“[^”]*”|「[^」]*」|(?<!\w)['‘][^'’]*['’](?!\w)|(?<!\S)\S*[\d@]\S*""")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Thai, Japanese and Chinese have no spaces: pairs of characters stand in for words.
_WORD = re.compile(f"(?=([{_UNSPACED}]{{2}}))|([^\\W_{_UNSPACED}]+)")


def words(text: str) -> list[str]:
    """Return the words in order, in lower case, and without the commonest English endings."""
    found = (pair or word for pair, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    return [_stem(word) for word in found if not _IGNORED.fullmatch(word)]


def weigh(task: str) -> dict[str, float]:
    plain = set(words(_VALUE.sub(lambda value: value[0] if _is_prose(value[0]) else " ", task)))
    first = list(dict.fromkeys(words(task)))[:MAX_WORDS]
    return {word: 1 if word in plain and not _EVERYDAY.fullmatch(word) else LIGHT for word in first}


def _is_prose(value: str) -> bool:
    """Return whether this is in a script without spaces, where a digit does not make a sentence a value."""
    return bool(re.match(f"[{_UNSPACED}]", value))


def _stem(word: str) -> str:
    if _EVERYDAY.fullmatch(word):
        return word
    stem = re.sub(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$", "", word)
    return stem if len(word) <= 40 else word[:40]
