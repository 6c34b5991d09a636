"""How parsers ask for bytes.

A parser is a generator: it yields the number of bytes that it needs and is sent exactly that many. So it reads like
blocking code, and does not care how the network splits the stream.
"""

import struct
from collections.abc import Generator
from typing import Any, Protocol, TypeAlias, TypeVar

from isal import isal_zlib

from deskhand.core.errors import DesktopError

T = TypeVar("T")
Reads: TypeAlias = Generator[int, bytes, T]

CHUNK = 1 << 18
_MAX_MESSAGE = 1 << 16


class ProtocolError(DesktopError):
    """The server sent something that is not VNC, or is past our limits. The stream cannot be picked up again."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"The server broke the VNC protocol: {problem}.")


def unpack(layout: str) -> Reads[tuple[Any, ...]]:
    return struct.unpack(layout, (yield struct.calcsize(layout)))


def byte() -> Reads[int]:
    return (yield 1)[0]


def u32() -> Reads[int]:
    return int.from_bytes((yield 4))


def bounded(length: int, limit: int, what: str) -> Reads[bytes]:
    if length > limit:
        raise ProtocolError(f"{what} of {length} bytes is over the limit of {limit}")
    return (yield length)


def skip(length: int) -> Reads[None]:
    for start in range(0, length, CHUNK):
        yield min(CHUNK, length - start)


def message() -> Reads[str]:
    """Return a name or a reason, made safe to show."""
    data = yield from bounded((yield from u32()), _MAX_MESSAGE, "a message")
    text = data.decode(errors="replace")[:300]
    return "".join(character if character.isprintable() else " " for character in text).strip()


class _Decompressor(Protocol):
    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


class Inflater:
    """One zlib stream, which never gives more than was asked for."""

    def __init__(self) -> None:
        self._stream: _Decompressor = isal_zlib.decompressobj()

    def at_most(self, data: bytes, limit: int) -> bytes:
        try:
            inflated = self._stream.decompress(data, limit + 1)
        except isal_zlib.error:  # type: ignore[misc]  # its stub is wrong
            raise ProtocolError("its compressed data is corrupt") from None
        if len(inflated) > limit:
            raise ProtocolError(f"its compressed data holds more than the {limit} bytes expected")
        return inflated

    def exactly(self, data: bytes, length: int) -> bytes:
        inflated = self.at_most(data, length)
        if len(inflated) < length:
            raise ProtocolError(f"its compressed data holds less than the {length} bytes expected")
        return inflated


def compressed(length: int, inflated: int) -> Reads[bytes]:
    """Return compressed data, which has no reason to be much longer than what it holds."""
    return (yield from bounded(length, inflated + inflated // 4 + 1024, "compressed data"))
