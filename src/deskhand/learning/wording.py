"""Turn what was typed and seen in one run into words that will hold in the next."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping

from deskhand.routines import template
from deskhand.safety.secrets import PLACEHOLDER as SECRET
from deskhand.screen import matching
from deskhand.vision.ocr import Text

_QUOTED = re.compile(r"\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)['‘]([^'’\n]+)['’](?!\w)|`([^`\n]+)`")
_NUMBER = re.compile(r"#?\d+(?:[.,:/-]\d+)*")
_CALENDAR = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|am|pm)"
    r"(s?day|nesday|rsday|urday|uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\W*",
    re.IGNORECASE,
)
_PATH = re.compile(r"[\\/][^\\/]+[\\/]")
_SLOTS = re.compile(r"(\{\{[^{}]+\}\})")


def quoted(task: str) -> list[str]:
    return list(dict.fromkeys(apart(task)[1]))


def apart(task: str) -> tuple[tuple[str, ...], list[str]]:
    """Return a task's own words, in pieces, and the quoted texts between them."""
    pieces, texts, end = [], [], 0
    for match in _QUOTED.finditer(task):
        if (text := match[match.lastindex or 1]).strip() and not SECRET.search(text):
            pieces.append(task[end : match.start()])
            texts.append(text)
            end = match.end()
    words = " ".join("\0".join([*pieces, task[end:]]).split()).rstrip(".")
    return tuple(words.split("\0", len(texts))), texts


def parameter_name(caption: str, taken: Collection[str]) -> str:
    stem = "_".join(re.findall(r"[^\W\d_]\w*", caption.lower())[:3])[:40] or "value"
    return next(name for n in range(1, len(taken) + 2) if (name := stem + (f"_{n}" if n > 1 else "")) not in taken)


class Wording:
    def __init__(self, task: str, values: Mapping[str, str], redact: Callable[[str], str] = str) -> None:
        """`redact` knows the secrets' values, where they can still be had."""
        self.task, self.values, self._redact = task, dict(values), redact
        self._hidden: list[str] = []
        self._known = set(_NUMBER.findall(task))

    def hide(self, text: str) -> None:
        """Note that the screen has shown a secret as this."""
        self._hidden += filter(None, [matching.skeleton(text)])

    def is_private(self, text: str) -> bool:
        shape = matching.skeleton(text)
        shown = any(each in shape or matching.resembles(shape, each) for each in self._hidden)
        return shown or self._redact(text) != text

    def know(self, text: str) -> None:
        """Note that the routine has typed or chosen this, so a number in it is no accident."""
        self._known.update(_NUMBER.findall(text))

    def in_task(self, text: str) -> bool:
        return bool(_whole(text.strip(" :.?"), re.IGNORECASE).search(self.task)) and len(text) > 1

    def typed(self, text: str) -> str:
        """Return text to type, with each parameter's name in place of its value."""
        parts = re.split(rf"({SECRET.pattern})", text, flags=re.IGNORECASE)
        written = (self._named(part, 0, template.quote) if n % 3 == 0 else part for n, part in enumerate(parts))
        return "".join(part for n, part in enumerate(written) if n % 3 != 2)

    def choice(self, item: Text) -> str:
        """Return an option or a menu's item, without the dots that say that a dialog follows."""
        said = item.text.removesuffix("...").rstrip()
        return self.seen(said).replace("＊", "*")

    def seen(self, text: str) -> str:
        """Return text from the screen, with each parameter's name in place of its value."""
        for name, value in self.values.items():
            if matching.closeness(text, matching.literal(value)):
                return template.slot(name)
        return self._named(text, re.IGNORECASE, lambda rest: template.quote(rest.replace("*", "＊")))

    def name(self, text: str, shared: Collection[str] = ()) -> str:
        """Word a target.

        Around a parameter, all but the `shared` words that lead up to it may differ with its value.
        """
        pattern = re.sub(r" ?\(\d+\)$", " *", self.seen(text.rstrip(" :*") or text))
        if len(parts := _SLOTS.split(pattern)) < 3:
            return pattern
        lead, tail = parts[0], parts[-1]
        if not all(word in shared or self.in_task(word) or not word.isalnum() for word in lead.split()):
            lead = "* "
        if re.search(r"\w", tail):
            tail = tail if self.in_task(tail) and not re.search(r"\d", tail) else " *"
        return "".join([lead, *parts[1:-1], tail])

    def outcome(self, text: str, data: Collection[str] = ()) -> str:
        """Word an expected line. Dates, ids, counts, paths and `data` differ next time, unless asked for."""
        dated = bool(re.search(r"\d", text))

        def word(match: re.Match[str]) -> str:
            token = match[0]
            numbers = _NUMBER.findall(token)
            icon = any(not letter.isascii() and unicodedata.category(letter) in ("Sm", "So") for letter in token)
            if token in data or token.strip(".,:;!?()\"'“”‘’") in data:
                return "*?" if token.endswith("?") else "*"
            if (
                icon
                or (_PATH.search(token) and not self.in_task(token))
                or (dated and _CALENDAR.fullmatch(token) and not self.in_task(token))
            ):
                return "*"
            if all(number == "0" or number.lstrip("#") in self._known for number in numbers):
                return token
            return "*" if re.search(r"[^\W\d]", token) else _NUMBER.sub("#", token)

        parts = _SLOTS.split(self.seen(text))
        pattern = "".join(part if n % 2 else re.sub(r"\S+", word, part) for n, part in enumerate(parts))
        return re.sub(r"\*(?: \*)+", "*", pattern)

    def steady(self, text: str) -> str:
        """Return the longest stretch of the text that holds neither a number nor a parameter."""
        stretches = re.split(r"\S*(?:\{\{[^{}]+\}\}|[\d#＊])\S*", self.seen(text))
        return max((" ".join(each.split()[:5]).strip(" :.,-\"'") for each in stretches), key=len)

    def _named(self, text: str, flags: int, rest: Callable[[str], str]) -> str:
        if not self.values:
            return rest(text)
        longest_first = sorted(self.values, key=lambda name: -len(self.values[name]))
        finder = re.compile("|".join(f"({_whole(self.values[name], flags).pattern})" for name in longest_first), flags)
        written, end = "", 0
        for match in finder.finditer(text):
            written += rest(text[end : match.start()]) + template.slot(longest_first[(match.lastindex or 1) - 1])
            end = match.end()
        return written + rest(text[end:])


def _whole(text: str, flags: int) -> re.Pattern[str]:
    opens = r"(?<![^\W_])(?<!\d[.,:/])" if text[:1].isalnum() else ""
    closes = r"(?![^\W_])(?![.,:/]\d)" if text[-1:].isalnum() else ""
    # OCR drops and adds spaces, so on a screen they do not count.
    body = " ?".join(map(re.escape, text.replace(" ", ""))) if flags else re.escape(text)
    return re.compile(opens + body + closes, flags)
