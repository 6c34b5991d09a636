"""The server's messages after the handshake: bytes in, events out, pixels onto the canvas.

This is the part that costs CPU. It shares nothing with `client` but its events, so it can run on another thread.
"""

from collections import deque

from deskhand.core.geometry import Point, Rect, Size
from deskhand.rfb import decoders, events, wire
from deskhand.rfb.canvas import Canvas
from deskhand.rfb.events import Clip, Encoding, Event
from deskhand.rfb.tight import Tight
from deskhand.rfb.wire import Inflater, ProtocolError, Reads
from deskhand.rfb.zrle import zrle

MAX_CLIPBOARD = 1 << 22
"""A longer clipboard is passed over."""
_MAX_SKIPPED = 1 << 28
_MAX_CURSOR = 1024
_UPDATE, _COLOUR_MAP, _BELL, _CUT_TEXT, _END_OF_CONTINUOUS_UPDATES, _FENCE = 0, 1, 2, 3, 150, 248
_PIXEL_ENCODINGS = {Encoding.RAW, Encoding.COPY_RECT, Encoding.HEXTILE, Encoding.ZLIB, Encoding.TIGHT, Encoding.ZRLE}


class Parser:
    def __init__(self, size: Size) -> None:
        self.canvas = Canvas(size)
        self.updates = 0
        """Counts the start and the end of each update, so it is odd while one is arriving."""
        self._abandoned = False
        self._buffer = bytearray()
        self._events: deque[Event] = deque()
        self._tight, self._zlib, self._zrle = Tight(), Inflater(), Inflater()
        self._reader = self._messages()
        self._needed = next(self._reader)

    def feed(self, data: bytes) -> None:
        self._buffer += data

    @property
    def hungry(self) -> bool:
        """True when `next_event` can do nothing without more bytes."""
        return not self._events and len(self._buffer) < self._needed

    def next_event(self) -> Event | None:
        while not (self._events or self._abandoned) and len(self._buffer) >= self._needed:
            data = bytes(memoryview(self._buffer)[: self._needed])
            del self._buffer[: self._needed]
            self._needed = self._reader.send(data)
        return self._events.popleft() if self._events else None

    def abandon(self) -> None:
        """End `next_event`, from any thread: a megabyte of fills can be an hour's painting."""
        self._abandoned = True

    def close(self) -> None:
        """Drop the reader, which refers back to us: the canvas would otherwise linger until a garbage collection."""
        self._reader.close()

    def _messages(self) -> Reads[None]:
        while True:
            kind = yield from wire.byte()
            if kind == _UPDATE:
                self.updates += 1
                yield from self._update()
                self.updates += 1
            elif kind == _COLOUR_MAP:
                yield from wire.skip(6 * (yield from wire.unpack(">3xH"))[0])
            elif kind == _CUT_TEXT:
                self._events.append((yield from _cut_text()))
            elif kind == _FENCE:
                flags, length = yield from wire.unpack(">3xIB")
                self._events.append(events.Fence(flags, (yield from wire.bounded(length, 64, "a fence"))))
            elif kind not in (_BELL, _END_OF_CONTINUOUS_UPDATES):
                raise ProtocolError(f"there is no message of type {kind}")

    def _update(self) -> Reads[None]:
        resized = corner = False
        area, before = 0, self.canvas.frame
        for _ in range((yield from wire.unpack(">xH"))[0]):
            *place, encoding = yield from wire.unpack(">HHHHi")
            region = Rect(*place)
            if encoding == Encoding.LAST_RECT:
                break
            if encoding in _PIXEL_ENCODINGS:
                yield from self._pixels(region, encoding)
                area += region.area
                corner |= region.contains(Point(0, 0))
            elif encoding in (Encoding.DESKTOP_SIZE, Encoding.EXTENDED_DESKTOP_SIZE):
                if encoding == Encoding.EXTENDED_DESKTOP_SIZE:
                    yield from wire.skip(16 * (yield from wire.unpack(">B3x"))[0])
                if (size := Size(region.width, region.height)) != self.canvas.size:
                    self.canvas.resize(size)
                    resized = True
            elif event := (yield from _state(region, encoding)):
                self._events.append(event)
        self.canvas.publish()
        self._events.append(events.Updated(self.canvas.size, resized, corner, area, self.canvas.frame is not before))

    def _pixels(self, region: Rect, encoding: int) -> Reads[None]:
        target, error = self.canvas.paint(region), 0
        if encoding == Encoding.TIGHT:
            error = yield from self._tight.decode(target)
        elif encoding == Encoding.COPY_RECT:
            x, y = yield from wire.unpack(">HH")
            target[:] = self.canvas.view(region._replace(x=x, y=y))  # numpy copes with the overlap
        elif encoding == Encoding.ZRLE:
            yield from zrle(target, self._zrle)
        elif encoding == Encoding.ZLIB:
            yield from decoders.zlib(target, self._zlib)
        elif encoding == Encoding.HEXTILE:
            yield from decoders.hextile(target)
        else:
            yield from decoders.raw(target)
        self.canvas.note_error(region, error)


def _state(region: Rect, encoding: int) -> Reads[Event | None]:
    match encoding:
        case Encoding.CURSOR:  # asked for only so that the server keeps the cursor out of the picture
            if max(region.width, region.height) > _MAX_CURSOR:
                raise ProtocolError(f"a cursor of {region.width}x{region.height} is too large")
            yield from wire.skip(4 * region.area + (region.width + 7) // 8 * region.height)
        case Encoding.DESKTOP_NAME:
            yield from wire.message()
        case Encoding.POINTER_POSITION:
            return events.PointerMoved(Point(region.x, region.y))
        case Encoding.QEMU_POINTER_MODE:
            return events.PointerMode(absolute=bool(region.x))
        case Encoding.LOCK_KEYS:
            return events.CapsLock(bool((yield from wire.byte()) & 4))
        case Encoding.QEMU_KEYS | Encoding.EXTENDED_BUTTONS:
            return events.Supports(Encoding(encoding))
        case _:
            raise ProtocolError(f"it used encoding {encoding}, which was not offered")
    return None


def _cut_text() -> Reads[Event]:
    (length,) = yield from wire.unpack(">3xi")
    if abs(length) > _MAX_SKIPPED:
        raise ProtocolError(f"a clipboard of {abs(length)} bytes is over the limit of {_MAX_SKIPPED}")
    if abs(length) > MAX_CLIPBOARD:
        yield from wire.skip(abs(length))
        return events.Copied(None)
    data = yield abs(length)
    if length >= 0:
        return events.Copied(_text(data))
    flags = int.from_bytes(data[:4])
    if flags & Clip.CAPS or not flags & Clip.PROVIDE:
        return events.ClipboardMessage(flags)
    try:
        content = Inflater().at_most(data[4:], MAX_CLIPBOARD)
    except ProtocolError:  # each of these messages is a stream of its own, so the connection is none the worse
        return events.Copied(None)
    text = _text(content[4 : 4 + int.from_bytes(content[:4])]).removesuffix("\0").replace("\r\n", "\n")
    return events.Copied(text if flags & Clip.TEXT else None)


def _text(data: bytes) -> str:
    """Decode a clipboard's text.

    The old message is Latin-1 by the book and UTF-8 on several servers. Latin-1 is almost never valid UTF-8.
    """
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
