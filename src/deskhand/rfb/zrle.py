"""The ZRLE encoding: tiles of runs and palettes inside one zlib stream. For servers without Tight, such as Apple's."""

import numpy as np

from deskhand.core.frame import Pixels
from deskhand.rfb import wire
from deskhand.rfb.canvas import fill, look_up
from deskhand.rfb.decoders import tiles
from deskhand.rfb.wire import Inflater, ProtocolError, Reads

_SIDE = 64
_RAW, _SOLID, _LARGEST_PACKED, _RUNS = 0, 1, 16, 128


def zrle(target: Pixels, stream: Inflater) -> Reads[None]:
    height, width, _ = target.shape
    # At worst every pixel is a run of its own, and every tile has a full palette.
    limit = 4 * width * height + (1 + 3 * 127) * (width // _SIDE + 1) * (height // _SIDE + 1)
    data = stream.at_most((yield from wire.compressed((yield from wire.u32()), limit)), limit)
    at = 0
    try:
        for tile in tiles(target, _SIDE):
            at = _tile(tile, data, at)
    except (IndexError, ValueError):  # from reading past the end, or from runs that do not add up to the tile
        raise ProtocolError("a ZRLE tile does not match its size") from None


def _colours(data: bytes, at: int, count: int) -> Pixels:
    return np.frombuffer(data, np.uint8, 3 * count, at).reshape(count, 3)[:, ::-1]


def _tile(tile: Pixels, data: bytes, at: int) -> int:
    """Paint the tile that starts at `at`, and return where the next one starts."""
    height, width, _ = tile.shape
    kind, at = data[at], at + 1
    if kind == _RAW:
        tile[:] = _colours(data, at, height * width).reshape(tile.shape)
        return at + tile.size
    if _LARGEST_PACKED < kind < _RUNS or kind == _RUNS + 1:
        raise ProtocolError(f"ZRLE has no tile of type {kind}")
    palette = _colours(data, at, kind % _RUNS)
    at += palette.size
    if kind == _SOLID:
        fill(tile, palette.tobytes())
        return at
    if kind <= _LARGEST_PACKED:
        bits = 1 if kind == 2 else 2 if kind <= 4 else 4
        packed = np.frombuffer(data, np.uint8, height * ((width * bits + 7) // 8), at).reshape(height, -1, 1)
        indices = packed >> np.arange(8 - bits, -1, -bits, dtype=np.uint8) & np.uint8((1 << bits) - 1)
        tile[:] = look_up(palette, indices.reshape(height, -1)[:, :width])
        return at + packed.size
    values, lengths, at = _runs(data, at, height * width, indexed=kind != _RUNS)
    colours = _colours(values, 0, len(lengths)) if kind == _RUNS else look_up(palette, np.frombuffer(values, np.uint8))
    tile[:] = np.repeat(colours, lengths, axis=0).reshape(tile.shape)
    return at


def _runs(data: bytes, at: int, pixels: int, *, indexed: bool) -> tuple[bytes, list[int], int]:
    values, lengths = bytearray(), []
    while pixels > 0:
        length = 1
        if indexed:
            values.append(data[at] & 0x7F)
            has_length = data[at] > 0x7F
            at += 1
        else:
            values += data[at : at + 3]
            has_length = True
            at += 3
        while has_length:
            length += data[at]
            has_length = data[at] == 255
            at += 1
        lengths.append(length)
        pixels -= length
    if pixels:
        raise ProtocolError("a ZRLE run goes past the end of its tile")
    return bytes(values), lengths, at
