"""The ways to say where a desktop is, and the options that ride along as `?name=value`."""

import ipaddress
import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import quote, unquote

from deskhand.core.errors import UsageError
from deskhand.core.geometry import Size
from deskhand.core.systems import SYSTEMS, System

FORMS = "host::5901, host:1, vnc://host:5901, rdp://user@host, ws://..., wss://..., unix:PATH, local or sandbox"
ENCODINGS = ("tight", "zrle", "zlib", "hextile", "raw")
LAYOUTS = ("us", "gb", "de", "fr")

_BASE_PORT = 5900
_MAX_LENGTH = 4096
_HOST = r"(?:(?P<user>[^/]*)@)?(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[\w.-]*))"
_PORT = r"(?P<port>[0-9]{1,9})"


@dataclass(frozen=True)
class AddressOptions:
    """What every remote desktop takes."""

    timeout: float = 6
    """Seconds of silence after which the server counts as gone."""
    os: System | None = None
    layout: str = "us"
    key_delay: float | None = None
    fingerprint: str | None = None
    ca: str | None = None


@dataclass(frozen=True)
class VncOptions(AddressOptions):
    encoding: str | None = None
    typing: str = "exact"
    """`keys` sends any character as a key, on the user's word that the server copes."""


@dataclass(frozen=True)
class WebSocketOptions(VncOptions):
    headers: str | None = None
    """A file of HTTP headers. A file, because they hold secrets and addresses are recorded."""


@dataclass(frozen=True)
class RdpOptions(AddressOptions):
    size: Size = Size(1280, 800)  # noqa: RUF009 (a tuple)
    domain: str | None = None
    gateway: "Address[AddressOptions] | None" = None
    gateway_fingerprint: str | None = None


class Scheme(NamedTuple):
    kind: str
    """The package in `desktops` that opens it."""
    port: int
    options: type[AddressOptions]


SCHEMES = {
    "vnc": Scheme("vnc", _BASE_PORT, VncOptions),
    "unix": Scheme("vnc", 0, VncOptions),
    "ws": Scheme("vnc", 80, WebSocketOptions),
    "wss": Scheme("vnc", 443, WebSocketOptions),
    "rdp": Scheme("rdp", 3389, RdpOptions),
}

OptionsT = TypeVar("OptionsT", bound=AddressOptions, covariant=True)


@dataclass(frozen=True)
class Address(Generic[OptionsT]):
    scheme: str
    host: str
    port: int
    options: OptionsT
    path: str = field(default="", repr=False)
    """A socket's file, or a WebSocket's path and query, which may hold a token."""
    username: str | None = None

    def __str__(self) -> str:
        """Return just what tells this desktop from others: no tokens, and no options but a gateway."""
        if self.scheme == "vnc":
            return "::".join(self.authority.rsplit(":", 1))
        if self.scheme == "unix":
            return f"unix:{self.path}"
        user = f"{quote(self._session, safe='')}@" if self._session else ""
        gateway = f"?gateway={self._gateway}" if self._gateway else ""
        return f"{self.scheme}://{user}{self.authority}{self.path.partition('?')[0]}{gateway}"

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def on_this_machine(self) -> bool:
        return self.scheme == "unix" or (is_loopback(self.host) and not self._gateway)

    @property
    def server(self) -> tuple[str, str, int, str]:
        """Equal for two spellings of one server. A password that is tied to it goes to no other."""
        host = "localhost" if self.host in ("127.0.0.1", "::1") else self.host
        return self.scheme, host, self.port, self.path or self._gateway

    @property
    def screen(self) -> tuple[object, ...]:
        """Equal for two spellings of one desktop. An RDP server has one for each user."""
        return (*self.server, self._session.lower()) if self._session else self.server

    @property
    def _session(self) -> str | None:
        return self.username if self.scheme == "rdp" else None

    @property
    def _gateway(self) -> str:
        options = self.options
        return options.gateway.authority if isinstance(options, RdpOptions) and options.gateway else ""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_local(text: str) -> bool:
    return text.partition("?")[0] == "local"


def parse_monitor(text: str) -> int | None:
    """Return the monitor in `local?monitor=2`, counting from 1; None for all of them as one screen."""
    query = text.partition("?")[2]
    if not query or query == "monitor=all":
        return None
    if match := re.fullmatch(r"monitor=([1-9][0-9]?)", query):
        return int(match[1])
    raise UsageError("The local desktop takes one option, as in local?monitor=2. Monitors count from 1.")


def parse_address(text: str) -> Address[Any]:
    """Return the address in `text`. Its options are of the class that its scheme's row names."""
    text = text.strip()
    if len(text) > _MAX_LENGTH or not text.isprintable():
        raise UsageError(f"The desktop's address is too long or has control characters. Use {FORMS}.")
    place, _, query = text.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    scheme, separator, rest = place.partition("://")
    if place.startswith("unix:") and not re.fullmatch(r"unix::?[0-9]+", place):
        if not (path := place.removeprefix("unix:").removeprefix("//")):
            raise UsageError("Give the socket's path, as in unix:/run/vm.sock.")
        return Address("unix", "", 0, _options("unix", pairs), path)
    # A password may hold a slash or a question mark, so only a host and a port may come before the first of those.
    authority = re.split("[/?]", rest if separator else place)[0]
    after_host = authority.rpartition("]")[2].partition(":")[2]
    if "@" in authority.partition(":")[2] or ("@" in text and after_host.strip("0123456789:")):
        raise UsageError("An address must not hold a password, as it would end up in records. Use --password.")
    scheme = scheme.lower()
    if not separator:
        match = _match(rf"{_HOST}(?P<colons>::?){_PORT}", place, place)
        port = int(match["port"])
        if match["colons"] == ":" and port < 100:
            port += _BASE_PORT
        return _address("vnc", match, port, _options("vnc", pairs))
    if scheme not in SCHEMES or scheme == "unix":
        raise _not_an_address(place)
    row, path = SCHEMES[scheme], ""
    if row.options is WebSocketOptions:
        match = _match(rf"{_HOST}(?::{_PORT})?(?P<path>/[^ #]*)?", rest, place)
        theirs = [pair for pair in pairs if pair.partition("=")[0] not in _names(scheme)]
        pairs = [pair for pair in pairs if pair not in theirs]
        path = (match["path"] or "/") + (f"?{'&'.join(theirs)}" if theirs else "")
    else:
        match = _match(rf"{_HOST}(?:::?{_PORT})?/?", rest, place)
    address = _address(scheme, match, int(match["port"] or row.port), _options(scheme, pairs), path)
    return replace(address, username=login_name(address, None))


def login_name(address: Address[AddressOptions], otherwise: str | None) -> str | None:
    """Return the address's user, or else `otherwise`, with `domain=` before it as in `CORP\\ann`."""
    name = address.username or otherwise
    if not (name and isinstance(address.options, RdpOptions) and (domain := address.options.domain)):
        return name
    given, _, user = name.rpartition("\\")
    if given and given.lower() != domain.lower():
        raise UsageError(f"The user's domain is given twice, as {given[:40]!r} and as {domain[:40]!r}.")
    return f"{domain}\\{user}"


def _not_an_address(place: str) -> UsageError:
    return UsageError(f"{place[:100]!r} is not a desktop's address. Use {FORMS}.")


def _match(pattern: str, text: str, place: str) -> re.Match[str]:
    match = re.fullmatch(pattern, text)
    # Only the short form may leave out the host, as in `:1`.
    if match is None or not (match["host"] or match["ipv6"] or text == place):
        raise _not_an_address(place)
    return match


def _address(
    scheme: str, match: re.Match[str], port: int, options: AddressOptions, path: str = ""
) -> Address[AddressOptions]:
    if not 0 < port < 65536:
        raise UsageError(f"Port {port} is out of range: ports run from 1 to 65535.")
    try:
        if match["ipv6"]:
            host = str(ipaddress.IPv6Address(match["ipv6"]))
        else:
            host = (match["host"] or "localhost").lower().encode("idna").decode()
    except ValueError:
        raise UsageError(f"{(match['ipv6'] or match['host'])[:100]!r} is not a host's name or address.") from None
    return Address(scheme, host, port, options, path, unquote(match["user"] or "") or None)


def _names(scheme: str) -> list[str]:
    return [option.name for option in fields(SCHEMES[scheme].options)]


def _options(scheme: str, pairs: list[str]) -> AddressOptions:
    given = {name: unquote(value) for name, _, value in (pair.partition("=") for pair in pairs)}
    for name in given:
        _choice("An address's option", name, _names(scheme))
    return SCHEMES[scheme].options(**{name: _READERS[name](value) for name, value in given.items()})


def _fingerprint(value: str) -> str:
    digits = value.lower().removeprefix("sha256:").replace(":", "")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise UsageError("A fingerprint is the certificate's SHA-256, as 64 hexadecimal digits.")
    return digits


def _size(value: str) -> Size:
    match = re.fullmatch(r"([0-9]{3,4})x([0-9]{3,4})", value.lower())
    if not match or not all(200 <= int(side) <= 8192 for side in match.groups()):
        raise UsageError(f"size must be like 1280x800, with sides of 200 to 8192; got {value[:40]!r}.")
    return Size(int(match[1]), int(match[2]))


def _gateway(value: str) -> Address[AddressOptions]:
    match = re.fullmatch(rf"{_HOST}(?::{_PORT})?", value)
    if not match or "@" in value or not (match["host"] or match["ipv6"]):
        raise UsageError("gateway must be a host, or host:port. It gets the desktop's own user and password.")
    return _address("https", match, int(match["port"] or 443), AddressOptions())


def _choice(what: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise UsageError(f"{what} must be one of {', '.join(choices)}; got {value[:40]!r}.")
    return value


def _seconds(name: str, value: str, least: float, most: float) -> float:
    try:
        seconds = float(value)
    except ValueError:
        seconds = math.nan
    if not least <= seconds <= most:
        raise UsageError(f"{name} must be a number of seconds from {least:g} to {most:g}; got {value[:40]!r}.")
    return seconds


_READERS: dict[str, Callable[[str], Any]] = {
    "timeout": lambda value: _seconds("timeout", value, 0.1, 600),
    "os": lambda value: _choice("os", value, SYSTEMS),
    "layout": lambda value: _choice("layout", value, LAYOUTS),
    "key_delay": lambda value: _seconds("key_delay", value, 0, 10),
    "encoding": lambda value: _choice("encoding", value, ENCODINGS),
    "typing": lambda value: _choice("typing", value, ("exact", "keys", "scancodes")),
    "size": _size,
    "gateway": _gateway,
    **dict.fromkeys(("fingerprint", "gateway_fingerprint"), _fingerprint),
    **dict.fromkeys(("ca", "headers", "domain"), lambda value: value or None),
}
