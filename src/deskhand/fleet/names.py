"""What the database calls a desktop. Two spellings of an address get one queue, and no token or option is stored."""

import hashlib
import re
from dataclasses import replace

from deskhand.core.address import is_local, parse_address
from deskhand.core.errors import UsageError

_TOKEN_MARK = "#"


def desktop_key(text: str) -> str:
    text = text.strip()
    if is_local(text) or ":" not in text:
        if not text or not text.isprintable() or len(text) > 255:
            raise UsageError("A desktop is an address, or a stored name of up to 255 printable characters.")
        return text.partition("?")[0] if is_local(text) else text
    address = parse_address(text)
    key = str(replace(address, host=address.server[1]))
    # A proxy tells its desktops apart by the token alone.
    if address.scheme != "unix" and (token := address.path.partition("?")[2]):
        return f"{key}{_TOKEN_MARK}{hashlib.scrypt(token.encode(), salt=key.encode(), n=4096, r=8, p=1).hex()[:10]}"
    return key


def spelling(text: str) -> str:
    """Return a desktop as the user wrote it, unless it has a query."""
    return desktop_key(text) if "?" in text else text.strip()


def route(text: str) -> str | None:
    """Return what another worker needs to open the desktop, options included, or None if that has a token."""
    key = desktop_key(text)
    return None if key.startswith(("ws://", "wss://")) and _TOKEN_MARK in key else text.strip()


def tokens_in(text: str) -> list[str]:
    """Return the long values in a WebSocket's own query. Our options, such as an RDP domain, are no secrets."""
    query = parse_address(text).path.partition("?")[2] if "://" in text else ""
    return [pair.partition("=")[2] for pair in query.split("&") if len(pair) > 12]


def is_relative(key: str) -> bool:
    """Return whether a key means another screen on each machine."""
    return key in ("local", "sandbox") or bool(re.match(r"unix:|(\w+://([^/@]*@)?)?localhost:", key))


def plain_name(text: str, what: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", text):
        raise UsageError(f"A {what}'s name is 1 to 100 letters, digits, dots, dashes and underscores.")
    return text
