"""The Tight encoding, which is the one that we prefer: small on the wire, and decoded a rectangle at a time."""

import io

import numpy as np

from deskhand.core.frame import Pixels
from deskhand.rfb import wire
from deskhand.rfb.canvas import fill, look_up
from deskhand.rfb.wire import Inflater, ProtocolError, Reads

_FILL, _JPEG = 8, 9
_HAS_FILTER = 4
_COPY, _PALETTE, _GRADIENT = 0, 1, 2
_SMALLEST_COMPRESSED = 12


class Tight:
    def __init__(self) -> None:
        self._streams = [Inflater() for _ in range(4)]

    def decode(self, target: Pixels) -> Reads[int]:
        """Paint a rectangle, and return its error: 0 for none, 1 for the finest JPEG, 2 for any other."""
        if not target.size:
            raise ProtocolError("a Tight rectangle is empty")
        kind, resets = divmod((yield from wire.byte()), 16)
        for index in range(4):
            if resets >> index & 1:
                self._streams[index] = Inflater()
        if kind == _FILL:
            fill(target, (yield 3))
        elif kind == _JPEG:
            return _jpeg((yield (yield from _length())), target)
        elif kind > _JPEG:
            raise ProtocolError(f"Tight has no compression type {kind}")
        else:
            method = (yield from wire.byte()) if kind & _HAS_FILTER else _COPY
            target[:] = yield from _filtered(method, self._streams[kind & 3], *target.shape[:2])
        return 0


def _filtered(method: int, stream: Inflater, height: int, width: int) -> Reads[Pixels]:
    if method in (_COPY, _GRADIENT):
        pixels = (yield from _rows(stream, height, 3 * width)).reshape(height, width, 3)
        return pixels if method == _COPY else _undo_gradient(pixels)
    if method != _PALETTE:
        raise ProtocolError(f"Tight has no filter {method}")
    colours = (yield from wire.byte()) + 1
    palette = np.frombuffer((yield 3 * colours), np.uint8).reshape(colours, 3)
    if colours == 2:
        bits = yield from _rows(stream, height, (width + 7) // 8)
        return look_up(palette, np.unpackbits(bits, axis=1, count=width))
    return look_up(palette, (yield from _rows(stream, height, width)))


def _rows(stream: Inflater, height: int, row: int) -> Reads[Pixels]:
    length = height * row
    if length < _SMALLEST_COMPRESSED:
        data = yield length
    else:
        data = stream.exactly((yield from wire.compressed((yield from _length()), length)), length)
    return np.frombuffer(data, np.uint8).reshape(height, row)


def _length() -> Reads[int]:
    """Read a length of one to three bytes, so never more than 4 MB."""
    length = 0
    for shift in (0, 7):
        part = yield from wire.byte()
        length |= (part & 0x7F) << shift
        if part < 0x80:
            return length
    return length | (yield from wire.byte()) << 14


def _undo_gradient(errors: Pixels) -> Pixels:
    """Undo the gradient filter.

    A pixel is predicted from those above and to its left, so each diagonal can be done at once.
    """
    height, width, _ = errors.shape
    done = np.zeros((height + 1, width + 1, 3), np.int16)
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        predicted = np.clip(done[y, x + 1] + done[y + 1, x] - done[y, x], 0, 255)
        done[y + 1, x + 1] = (predicted + errors[y, x]) & 0xFF
    return done[1:, 1:].astype(np.uint8)


def _jpeg(data: bytes, target: Pixels) -> int:
    from PIL.JpegImagePlugin import JpegImageFile, get_sampling

    try:
        with JpegImageFile(io.BytesIO(data)) as image:
            if (image.height, image.width) != target.shape[:2]:
                raise ProtocolError("a JPEG is not the size of its rectangle")
            target[:] = np.asarray(image.convert("RGB"))
            finest = all(step == 1 for table in image.quantization.values() for step in table)
            return 1 if finest and get_sampling(image) <= 0 else 2
    except (OSError, SyntaxError, ValueError):
        raise ProtocolError("a JPEG is corrupt") from None
