"""A workbook's numbers and dates as their cells show them.

A postcode is stored as 2134 and shown as 02134, and it is the second that a person means. A format that is beyond this
module, or that differs from one computer to the next, is `Unclear` and never approximated.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal

from deskhand.rows.grid import Cell, Unclear

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]|general|am/pm|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.IGNORECASE)
# Excel's built-in short date, alone and with a time, as openpyxl names them; and the system's long date and time.
_REGIONAL = re.compile(r"mm-dd-yy$|m/d/yy h:mm$|\[\$-(F800|F400|x-sys\w+)\]", re.IGNORECASE)
_NOT_ENGLISH = re.compile(r"\[\$[^]-]*-(?!0*[0-9A-F]{0,2}09\]|en\b)", re.IGNORECASE)
_CONDITION = re.compile(r"\[([<>=]{1,2})([-\d.]+)\]")
_SIGNS = {-1: "<", 0: "=", 1: ">"}
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DIGITS = ("0", "#", "?")


class _Unsupported(Exception):
    pass


def format_cell(value: object, number_format: str, date_format: str | None = None) -> Cell:
    """Return a value as its cell shows it. `date_format` stands in for a format that follows the computer's region."""
    try:
        match value:
            case None:
                return ""
            case bool():
                return str(value).upper()
            case int() | float():
                return _number(Decimal(f"{value:.15g}"), _sections(number_format))
            case date() | time() | timedelta():
                if _REGIONAL.match(number_format):
                    if not date_format or isinstance(value, time):
                        return Unclear(
                            f"{value} is shown in another way in each country. Say how to type it, as in "
                            "--date-format dd/mm/yyyy, or give the column a format without an asterisk."
                        )
                    number_format = date_format + " h:mm" * (number_format.endswith("h:mm") and "h" not in date_format)
                return _moment(value, number_format)
            case _:
                section = next((each for each in _sections(number_format) if "@" in each), ["@"])
                return "".join(str(value) if token == "@" else _literal(token) for token in section)
    except (_Unsupported, ArithmeticError) as error:
        why = str(error) if isinstance(error, _Unsupported) else ""
        why = why or f"has the format {number_format!r}, which Deskhand cannot follow"
        return Unclear(f"{str(value)[:60]} {why}. Store the column as text, or save the sheet as CSV.")


def _sections(number_format: str) -> list[list[str]]:
    """Return the tokens for positive numbers, negative ones, zero and text."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_COLOUR.sub("", number_format or "General")):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, with its locale
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")  # the other two only pad
    if token[0] in "[0#?" or (token.isascii() and token[0].isalpha() and token not in ("T", "Z")):
        raise _Unsupported
    return token


def _number(value: Decimal, sections: list[list[str]]) -> str:
    if not value.is_finite() or abs(value) >= 10**15:
        raise _Unsupported("has more than the 15 digits that a spreadsheet keeps of a number")
    sections = [section for section in sections if "@" not in section] or [["General"]]
    own = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    if any(_CONDITION.match(token) for section in sections for token in section):
        own, sections = 0, [_by_condition(value, sections)]
    elif own == 1 and sections[1] and not set(_shown_as_all(sections[1])) - set(_shown_as_all(sections[0])):
        own = 0  # only its colour shows that it is negative
    elif own == 2 and "-" in _shown_as_all(sections[2]):
        own = 0  # an accountant's dash
    tokens = sections[own]
    size = abs(value) * 100 ** tokens.count("%")
    if any(token in _DIGITS for token in tokens):
        text = _digits(size, tokens)
    else:
        text = "".join(f"{size.normalize():f}" if token.lower() == "general" else _literal(token) for token in tokens)
    return ("-" if value < 0 and own == 0 and re.search("[1-9]", text) else "") + text


def _shown_as_all(section: list[str]) -> str:
    return "".join(map(_shown_as, section))


def _shown_as(token: str) -> str:
    return "" if token in _DIGITS or token.lower() == "general" else _literal(token).strip()


def _by_condition(value: Decimal, sections: list[list[str]]) -> list[str]:
    """Return the first section whose condition holds, as in a telephone number with or without its area code."""
    for section in sections if value >= 0 else ():
        tests = [test for token in section if (test := _CONDITION.fullmatch(token))]
        if all(_SIGNS[int(value.compare(Decimal(test[2])))] in test[1] for test in tests):
            return [token for token in section if not _CONDITION.fullmatch(token)]
    raise _Unsupported


def _digits(size: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    last = max(index for index, token in enumerate(tokens) if token in _DIGITS)
    if "/" in tokens or "." in after or "," in after or "," in tokens[last:]:  # fractions, and thousands left off
        raise _Unsupported
    places = [token for token in after if token in _DIGITS]
    whole, _, fraction = f"{size.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP):f}".partition(".")
    whole = whole.lstrip("0")
    slots = [index for index, token in enumerate(before) if token in _DIGITS]
    if "," in before:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole.zfill(before.count("0")))
        slots = slots[:1]
    # Digits fill the slots from the right, around any dashes or spaces; the first slot takes all that are left.
    filled = {}
    for slot in reversed(slots):
        digits, whole = (whole, "") if slot == slots[0] else (whole[-1:], whole[:-1])
        filled[slot] = digits or "0" * (before[slot] == "0")
    left = [filled.get(n, "") if token in (*_DIGITS, ",") else _literal(token) for n, token in enumerate(before)]
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    decimals = iter(fraction)
    right = [next(decimals, "") if token in _DIGITS else _literal(token) for token in after]
    return "".join([*left, whole, "." * bool(fraction), *right])


def _moment(value: date | time | timedelta, number_format: str) -> str:
    tokens = _sections(number_format)[0]
    codes = [token.lower() for token in tokens]
    if isinstance(value, timedelta):
        moment, hours = datetime.min + value, int(value.total_seconds() // 3600)
    else:
        day = value if isinstance(value, date) else date.min
        moment = (
            value
            if isinstance(value, datetime)
            else datetime.combine(day, value if isinstance(value, time) else time())
        )
        hours = moment.hour
    if moment.microsecond >= 500_000 and any(code[0] == "s" for code in codes):
        raise _Unsupported("has a fraction of a second, which spreadsheets round in different ways")
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    clock = {"am/pm": "AM" if moment.hour < 12 else "PM", "[h]": f"{hours}", "[hh]": f"{hours:02}"}
    clock |= {"h": f"{hour}", "hh": f"{hour:02}", "s": f"{moment.second}", "ss": f"{moment.second:02}"}
    parts = clock | (_calendar(moment, not _NOT_ENGLISH.search(number_format)) if isinstance(value, date) else {})
    units = [(index, code.lstrip("[")[:1]) for index, code in enumerate(codes) if re.match(r"\[?[ymdhs]", code)]
    text = []
    for index, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        earlier, later = [unit for n, unit in units if n < index], [unit for n, unit in units if n > index]
        if code in ("m", "mm") and (earlier[-1:] == ["h"] or later[:1] == ["s"]):
            text.append(f"{moment.minute:0{len(code)}}")
        else:
            text.append(parts[code] if code in parts else _literal(token))
    return "".join(text)


def _calendar(moment: datetime, english: bool) -> dict[str, str]:
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    names = {"mmm": month[:3], "mmmm": month, "ddd": day[:3], "dddd": day} if english else {}
    numbers = {"m": f"{moment.month}", "mm": f"{moment.month:02}", "d": f"{moment.day}", "dd": f"{moment.day:02}"}
    return names | numbers | {"yy": f"{moment.year % 100:02}", "yyyy": f"{moment.year}"}
