"""From the server's greeting to its screen size: versions 3.3 to 3.8, and the choice of security.

The handshake is a generator. It yields a number to be sent that many bytes, bytes to have them sent, or `StartTls`.
"""

import re
import struct
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from deskhand.core.errors import AuthError, DesktopError
from deskhand.core.geometry import Size
from deskhand.rfb import auth, wire
from deskhand.rfb.wire import ProtocolError, T

NONE, VNC, VENCRYPT, APPLE = 1, 2, 19, 30
PLAIN, TLS_NONE, TLS_VNC, TLS_PLAIN, X509_NONE, X509_VNC, X509_PLAIN = range(256, 263)

_NAMES = {
    NONE: "None", VNC: "VncAuth", 5: "RA2", 6: "RA2ne", 13: "RA2r", 16: "Tight", 17: "Ultra", 18: "TLS",
    VENCRYPT: "VeNCrypt", 20: "SASL", APPLE: "Apple", 113: "MS-Logon II", 129: "RA2-256", 130: "RA2ne-256",
    PLAIN: "Plain", TLS_NONE: "TLSNone", TLS_VNC: "TLSVnc", TLS_PLAIN: "TLSPlain", X509_NONE: "X509None",
    X509_VNC: "X509Vnc", X509_PLAIN: "X509Plain", 263: "X509SASL", 264: "TLSSASL",
}  # fmt: skip
_WITH_CERTIFICATE = (X509_NONE, X509_PLAIN, X509_VNC)
_ANONYMOUS_TLS = (TLS_NONE, TLS_PLAIN, TLS_VNC)
_BEST_FIRST = (*_WITH_CERTIFICATE, *_ANONYMOUS_TLS, NONE, APPLE, VNC, PLAIN)
_NEEDS_PASSWORD = (VNC, TLS_VNC, X509_VNC)
_NEEDS_USER = (APPLE, PLAIN, TLS_PLAIN, X509_PLAIN)


class _NoCommonType(AuthError):
    pass


class StartTls(NamedTuple):
    anonymous: bool


class Welcome(NamedTuple):
    size: Size
    name: str
    apple: bool = False
    """Whether it is the server of macOS, which alone offers Apple's login."""


@dataclass(frozen=True)
class Login:
    password: str | None = field(default=None, repr=False)
    username: str | None = None
    private: bool = False
    """Nobody can listen in on the transport, so a password may cross it as it is."""
    needs_certificate: bool = False
    """The server is known to have a certificate: whoever offers less is somebody else."""


Steps: TypeAlias = Generator[int | bytes | StartTls, bytes, T]


def handshake(login: Login) -> Steps[Welcome]:
    minor = yield from _version()
    offered = yield from _security_types(minor)
    outer = VENCRYPT if VENCRYPT in offered else _choose(offered, login)
    if minor > 3:
        yield bytes([outer])
    try:
        chosen = (yield from _vencrypt(login)) if outer == VENCRYPT else outer
    except _NoCommonType as error:
        raise AuthError(f"{error} Those came under VeNCrypt, out of {_names(offered)}.") from None
    yield from _authenticate(chosen, login)
    if outer != NONE or minor == 8:
        yield from _result(minor, chosen)
    yield b"\1"  # share the desktop with its other viewers
    try:
        width, height = yield from wire.unpack(">HH16x")
        return Welcome(Size(width, height), (yield from wire.message()), APPLE in offered)
    except DesktopError as error:
        if chosen in _NEEDS_USER:  # wayvnc 0.5 garbles its refusal, which can then read as a yes
            raise AuthError(f"The server has probably rejected the user name or password. {error}") from None
        raise


def _version() -> Steps[int]:
    greeting = yield 4
    if greeting == b"RFB ":
        greeting += yield 8
    if not (match := re.fullmatch(rb"RFB (\d{3})\.(\d{3})\n", greeting)):
        raise DesktopError(f"This is not a VNC server: it began with {repr(greeting)[1:]}.")
    version = int(match[1]), int(match[2])
    if version < (3, 3):
        raise DesktopError(f"The server speaks RFB {version[0]}.{version[1]}; Deskhand needs 3.3 or later.")
    minor = 8 if version >= (3, 8) else 7 if version == (3, 7) else 3
    yield b"RFB 003.%03d\n" % minor
    return minor


def _security_types(minor: int) -> Steps[Sequence[int]]:
    offered: Sequence[int]
    if minor == 3:
        imposed = yield from wire.u32()
        offered = [imposed] if imposed else []
    else:
        offered = list((yield (yield from wire.byte())))
    if not offered:
        raise AuthError(f"The server turned the connection away: {(yield from wire.message())}")
    return offered


def _names(kinds: Iterable[int]) -> str:
    return ", ".join(f"{kind} ({_NAMES.get(kind, 'unknown')})" for kind in kinds)


def _choose(offered: Sequence[int], login: Login) -> int:
    known = [kind for kind in _BEST_FIRST if kind in offered]
    offers = f"It offers security types {_names(offered[:20])}."
    if login.needs_certificate and not (known := [kind for kind in known if kind in _WITH_CERTIFICATE]):
        raise _NoCommonType(f"The server should have a certificate, but shows none. {offers}")
    if known == [PLAIN] and not login.private:
        raise _NoCommonType(f"The server wants the password unencrypted: use TLS or an SSH tunnel. {offers}")
    if not known:
        raise _NoCommonType(f"The server has no security type that Deskhand supports. {offers}")
    for kind in known:
        if kind in _NEEDS_USER:
            if login.password is not None and login.username and (kind != PLAIN or login.private):
                return kind
        elif kind not in _NEEDS_PASSWORD or login.password is not None:
            return kind
    if any(kind in _NEEDS_PASSWORD for kind in known):
        raise AuthError("The server needs a password. Give --password, set VNC_PASSWORD, or store one.")
    raise _NoCommonType(f"The server needs a user name, as in vnc://USER@host:5900, and a password. {offers}")


def _vencrypt(login: Login) -> Steps[int]:
    version = yield 2
    if version >= b"\0\2":
        yield b"\0\2"
    if version < b"\0\2" or (yield from wire.byte()):
        raise _NoCommonType("The server does not speak VeNCrypt 0.2.")
    chosen = _choose((yield from wire.unpack(f">{(yield from wire.byte())}I")), login)
    yield struct.pack(">I", chosen)
    if chosen in _WITH_CERTIFICATE + _ANONYMOUS_TLS:
        if not (yield from wire.byte()):
            raise AuthError(f"The server could not start TLS for security type {_names([chosen])}.")
        yield StartTls(anonymous=chosen in _ANONYMOUS_TLS)
    return chosen


def _authenticate(kind: int, login: Login) -> Steps[None]:
    username, password = login.username or "", login.password or ""
    if kind in _NEEDS_PASSWORD:
        yield auth.vnc_response(password, (yield 16))
    elif kind == APPLE:
        generator, length = yield from wire.unpack(">HH")
        if not 16 <= length <= 1024:
            raise ProtocolError(f"a Diffie-Hellman key of {length} bytes is out of range")
        yield auth.apple_response(username, password, generator, (yield length), (yield length))
    elif kind in _NEEDS_USER:
        fields = auth.encode(username), auth.encode(password)
        yield struct.pack(">II", *map(len, fields)) + b"".join(fields)


def _result(minor: int, kind: int) -> Steps[None]:
    if not (yield from wire.u32()):
        return
    what = "user name or password" if kind in _NEEDS_USER else "password" if kind in _NEEDS_PASSWORD else "connection"
    reason = ""
    try:
        if minor == 8:
            reason = yield from wire.message()
    except DesktopError:  # some hang up without giving the reason that they owe
        pass
    raise AuthError(f"The server rejected the {what}" + (f" ({reason})." if reason else "."))
