"""The characters that our own recogniser reads. Training goes by this file too: the weights fix its order."""

import string

UNKNOWN = "\ufffd"
"""Stands for a character of any other script, or for a picture."""

ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßāăąćčďđēėęěğīłńňőœřśşšţťūůűźżžșț"
CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґ"
GREEK = "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊ"
SYMBOLS = "€£¥§°±×÷©®™–—“”‘’«»•←→²³½¿¡№₽ı"

# Letters of different scripts that fonts draw alike are one letter to the recogniser. The rest of a word says which.
CYRILLIC_TWINS = dict(zip("АВЕКМНОРСТХаеорсухіїІЇёЁ", "ABEKMHOPCTXaeopcyxiïIÏëË", strict=True))
GREEK_TWINS = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοόΓΠΦκ", "ABEZHIKMNOPTYXoóГПФк", strict=True))
TWINS = str.maketrans(CYRILLIC_TWINS | GREEK_TWINS | {"µ": "μ", "−": "-", "…": "...", "Ϊ": "Ï"})

_LETTERS = ACCENTED + CYRILLIC + GREEK
READABLE = frozenset(string.printable[:95] + _LETTERS + _LETTERS.upper() + SYMBOLS + "µ−…İ")
CLASSES = ("", UNKNOWN, *sorted(set("".join(READABLE).translate(TWINS))))
"""What each of the network's outputs stands for. The first is "nothing begins here"."""

_OWN = {
    "cyrillic": set(CYRILLIC + CYRILLIC.upper()) - {*CYRILLIC_TWINS, *GREEK_TWINS.values()},
    "greek": set(GREEK + GREEK.upper()) - {*GREEK_TWINS, "μ", "Ω", "π"},
    "latin": set(string.ascii_letters) - {*CYRILLIC_TWINS.values(), *GREEK_TWINS.values()},
}
_BACK = {
    "cyrillic": str.maketrans({twin: own for own, twin in CYRILLIC_TWINS.items()}),
    "greek": str.maketrans({twin: own for own, twin in GREEK_TWINS.items()}),
    "latin": {},
}


def in_own_script(words: list[str]) -> list[str]:
    """Return the words of a line with their twin letters in the script of the word, or else of the line."""

    def script(text: str) -> str | None:
        counts = {name: sum(letter in own for letter in text) for name, own in _OWN.items()}
        counts["cyrillic"] += 0 if counts["greek"] else sum(letter in "ГПФк" for letter in text)
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    if all(word.isascii() for word in words):
        return words
    usual = script("".join(words)) or "latin"
    return [word.translate(_BACK[script(word) or usual]) for word in words]
