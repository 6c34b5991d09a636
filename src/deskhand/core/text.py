"""Text as people save it, and text as it is safe to show."""

import re

_CODE_PAGES = (
    "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp850",
    "mac-roman", "cp932", "cp949", "gb18030",
)  # fmt: skip
# Controls, the bidirectional overrides that reorder what a person reads, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Return a file's text, with `\\n` line ends. Raises `UnicodeError` unless it is Unicode or Windows-1252."""
    text = data.decode(encoding or encoding_of(data)).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """Return the likeliest of the encodings that are read unasked. It is UTF-8, which then fails, if none is likely."""
    valid = data.decode(errors="ignore")
    if b"\0" not in data and (len(valid) == len(data) or not valid.isascii()):
        return "utf-8"
    import chardet  # slow, and seldom needed

    telling = [word for word in re.split(rb"[\0-?]", data) if len(word) > 1 and not word.isascii()]  # "£5" is not
    sample = data if b"\0" in data else b" %b " % b" ".join(telling)
    if sample.isspace():
        return "cp1252"
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CODE_PAGES)
    best, likelihood = guesses[0]["encoding"] or "utf-8", {each["encoding"]: each["confidence"] for each in guesses}
    if best.lower().startswith("utf"):
        return best
    # On a word or two, "Genève" loses to "Genčve", so Windows-1252 need not win. It does lose far more to "Michał".
    return "cp1252" if best != "cp850" and likelihood.get("Windows-1252", 0) > 0.3 * likelihood[best] else "utf-8"


def printable(text: str) -> str:
    """Return the text with characters that would steer a terminal spelled out. Line breaks and tabs stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, limit: int = 2000) -> str:
    """Return the text printable, and unable to pass for a second line of a log."""
    line = printable(text[:limit]).replace("\n", "\\n")
    return line + "..." if len(text) > limit else line


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
