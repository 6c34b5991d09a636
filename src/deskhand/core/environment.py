"""The variables that Deskhand goes by. Small commands need only these, and `settings` is slow to import."""

import io
import os
from pathlib import Path

from dotenv.parser import parse_stream

from deskhand.core.errors import UsageError
from deskhand.core.text import decode_text

MAX_SETTINGS_FILE = 1 << 20


def environment(folder: Path = Path()) -> dict[str, str]:
    """Return the process's variables, over those of the `.env` file.

    Values are taken as written: `$` is not expanded.
    """
    path = folder / ".env"
    values = {}
    for line in parse_stream(io.StringIO(read_settings(path))):
        if line.error:  # not quoted: it may hold a key
            number = line.original.line + len(line.original.string) - len(line.original.string.lstrip("\n"))
            raise UsageError(f"{path}, line {number}: expected NAME=value. Is a quote left open?")
        if line.key and line.value is not None:
            values[line.key] = line.value
    return values | dict(os.environ)


def read_settings(path: Path) -> str:
    if not path.is_file():
        return ""
    try:
        if path.stat().st_size > MAX_SETTINGS_FILE:
            raise UsageError(f"{path} is larger than 1 MiB.")
        return decode_text(path.read_bytes())
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', 'it is not text')}.") from None
