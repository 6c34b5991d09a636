"""The parser against streams built here. Real servers' encoders are in tests/desktops/test_vnc_servers.py."""

import contextlib
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Size
from deskhand.rfb import events, messages
from deskhand.rfb.parser import MAX_CLIPBOARD, Parser
from deskhand.rfb.wire import ProtocolError
from deskhand.vision.encode import jpeg
from tests.support.fake_vnc import cut_text, raw, rect, update

SIZE = Size(8, 4)
NOISE = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
PALETTE = np.array([[200, 10, 20], [5, 150, 60], [1, 2, 250], [9, 9, 9], [70, 80, 90]], np.uint8)
BGR = [colour[::-1].tobytes() for colour in PALETTE]
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def deflate(data: bytes) -> bytes:
    stream = zlib.compressobj()
    return stream.compress(data) + stream.flush(zlib.Z_SYNC_FLUSH)


def sized(data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + data


def tight(stream: int, header: bytes, data: bytes) -> bytes:
    """Resets its stream first, so that samples can follow one another."""
    packed = deflate(data)
    body = data if len(data) < 12 else bytes([len(packed) & 0x7F | 0x80, len(packed) >> 7]) + packed
    return bytes([(stream | 4 * bool(header)) << 4 | 1 << stream]) + header + body


def gradient_errors(pixels: np.ndarray) -> bytes:
    padded = np.pad(pixels.astype(int), ((1, 0), (1, 0), (0, 0)))
    predicted = np.clip(padded[1:, :-1] + padded[:-1, 1:] - padded[:-1, :-1], 0, 255)
    return (pixels - predicted).astype(np.uint8).tobytes()


def painted(*indices: int) -> np.ndarray:
    """The same row of palette colours, four times."""
    return PALETTE[np.tile(indices, (4, 1))]


SAMPLES = {
    "raw": (0, raw(NOISE), NOISE),
    "zlib": (6, sized(deflate(raw(NOISE))), NOISE),
    "hextile raw": (5, b"\x01" + raw(NOISE), NOISE),
    "hextile": (5, b"\x0e" + BGR[0] + b"\0" + BGR[1] + b"\0\x01\x20\x13", painted(0, 0, 1, 1, 0, 0, 0, 0)),
    "hextile coloured": (5, b"\x1a" + BGR[0] + b"\0\x01" + BGR[2] + b"\0\x70\x03", painted(0, 0, 0, 0, 0, 0, 0, 2)),
    "tight fill": (7, b"\x80" + PALETTE[1].tobytes(), painted(*[1] * 8)),
    "tight copy": (7, tight(0, b"", NOISE.tobytes()), NOISE),
    "tight two colours": (
        7, tight(1, b"\1\1" + PALETTE[:2].tobytes(), b"\xc1" * 4), painted(1, 1, 0, 0, 0, 0, 0, 1)
    ),
    "tight palette": (
        7, tight(2, b"\1\4" + PALETTE.tobytes(), bytes([0, 1, 2, 3, 4, 3, 2, 1] * 4)), painted(0, 1, 2, 3, 4, 3, 2, 1)
    ),
    "tight gradient": (7, tight(3, b"\2", gradient_errors(NOISE)), NOISE),
    "zrle raw": (16, sized(deflate(b"\0" + NOISE[..., ::-1].tobytes())), NOISE),
    "zrle solid": (16, sized(deflate(b"\1" + BGR[2])), painted(*[2] * 8)),
    "zrle 1 bit": (16, sized(deflate(b"\2" + BGR[0] + BGR[1] + b"\x81" * 4)), painted(1, 0, 0, 0, 0, 0, 0, 1)),
    "zrle 2 bits": (16, sized(deflate(b"\3" + b"".join(BGR[:3]) + b"\x18\x60" * 4)), painted(0, 1, 2, 0, 1, 2, 0, 0)),
    "zrle 4 bits": (
        16, sized(deflate(b"\5" + b"".join(BGR) + b"\x01\x23\x44\x00" * 4)), painted(0, 1, 2, 3, 4, 4, 0, 0)
    ),
    "zrle runs": (16, sized(deflate(b"\x80" + (BGR[0] + b"\4" + BGR[1] + b"\2") * 4)), painted(0, 0, 0, 0, 0, 1, 1, 1)),
    "zrle palette runs": (
        16, sized(deflate(b"\x82" + BGR[0] + BGR[1] + b"\x81\6\0" * 4)), painted(1, 1, 1, 1, 1, 1, 1, 0)
    ),
}  # fmt: skip
CHATTER = (
    b"\x02"  # a bell
    + cut_text("café".encode("latin-1"))
    + b"\x01\0\0\0\0\1" + bytes(6)  # a colour map
    + update(rect(0, 0, 2, 2, -239, bytes(18)), rect(3, 1, 0, 0, -232), rect(0, 0, 0, 0, -261, b"\4"))
)  # fmt: skip


def stream_of(name: str) -> bytes:
    encoding, data, _ = SAMPLES[name]
    return CHATTER + update(rect(0, 0, *SIZE, encoding, data))


def parse(*pieces: bytes, size: Size = SIZE) -> tuple[Parser, list]:
    parser, found = Parser(size), []
    for piece in pieces:
        parser.feed(piece)
        found += iter(parser.next_event, None)
    return parser, found


@pytest.mark.parametrize("name", SAMPLES)
def test_each_encoding_paints_its_pixels(name):
    parser, found = parse(stream_of(name))
    assert np.array_equal(parser.canvas.frame.pixels, SAMPLES[name][2])
    assert found[:3] == [events.Copied("café"), events.PointerMoved(Point(3, 1)), events.CapsLock(True)]


@seeded
@given(st.sampled_from(list(SAMPLES)), st.lists(st.integers(0, 250), max_size=20))
def test_how_the_stream_is_split_makes_no_difference(name, cuts):
    data, cuts = stream_of(name), sorted(cuts)
    parser, found = parse(*(data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)))
    assert found == parse(data)[1]
    assert np.array_equal(parser.canvas.frame.pixels, SAMPLES[name][2])


@pytest.mark.parametrize("name", SAMPLES)
def test_an_update_cut_short_shows_nothing(name):
    data = stream_of(name)
    assert all(parse(data[:end])[0].canvas.frame is None for end in range(len(data)))


@settings(seeded, max_examples=600)
@given(st.sampled_from(list(SAMPLES)), st.lists(st.tuples(st.integers(0, 250), st.integers(0, 255)), max_size=4))
def test_a_corrupt_stream_raises_only_protocol_errors(name, damage):
    data = bytearray(stream_of(name))
    for place, value in damage:
        data[place % len(data)] = value
    with contextlib.suppress(ProtocolError):
        frame = parse(bytes(data))[0].canvas.frame
        assert frame is None or frame.size == SIZE


@settings(seeded, max_examples=500)
@given(st.integers(0, 255), st.binary(max_size=120))
def test_any_zrle_tile_is_painted_or_refused(kind, rest):
    with contextlib.suppress(ProtocolError):
        assert parse(update(rect(0, 0, *SIZE, 16, sized(deflate(bytes([kind]) + rest)))))[0].canvas.complete


def test_an_overlapping_copy_moves_the_old_pixels():
    parser, _ = parse(stream_of("raw"), update(rect(1, 1, 7, 3, 1, struct.pack(">HH", 0, 0))))
    assert np.array_equal(parser.canvas.frame.pixels[1:, 1:], NOISE[:3, :7])


def test_a_frame_is_replaced_only_when_pixels_differ_and_is_never_written_to():
    parser, _ = parse(stream_of("raw"))
    first = parser.canvas.frame
    for name, same in (("tight copy", True), ("tight fill", False)):
        parser.feed(stream_of(name))
        list(iter(parser.next_event, None))
        assert (parser.canvas.frame is first) == same
    assert np.array_equal(first.pixels, NOISE)


def test_a_jpeg_that_nobody_asked_for_is_decoded():
    data = jpeg(Frame(painted(*[0] * 8)), 95)
    message = b"\x90" + bytes([len(data) & 0x7F | 0x80, len(data) >> 7]) + data
    frame = parse(update(rect(0, 0, *SIZE, 7, message)))[0].canvas.frame
    assert np.abs(frame.pixels.astype(int) - PALETTE[0]).max() < 4
    with pytest.raises(ProtocolError, match="size of its rectangle"):
        parse(update(rect(0, 0, 2, 2, 7, message)))


BOMB = deflate(bytes(50_000_000))


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (update(rect(0, 0, 65535, 65535, -223)), "over the limit"),
        (update(rect(0, 0, 65535, 65535, 0)), "outside"),
        (update(rect(0, 0, 2, 2, 1, struct.pack(">HH", 499, 0))), "outside"),
        (update(rect(0, 0, 65535, 65535, -239)), "too large"),
        (update(rect(0, 0, 1, 1, 99)), "not offered"),
        (update(rect(0, 0, 1, 1, 16, b"\xff\xff\xff\xff")), "over the limit"),
        (update(rect(0, 0, 0, 0, -307, b"\xff\xff\xff\xff")), "over the limit"),
        (update(rect(0, 0, 500, 500, 16, sized(BOMB))), "holds more"),
        (update(rect(0, 0, 500, 500, 6, sized(BOMB))), "holds more"),
        (b"\3\0\0\0\x7f\xff\xff\xff", "over the limit"),
        (b"\3\0\0\0\x80\0\0\0", "over the limit"),
        (b"\x63", "no message of type 99"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sizes_from_the_server_are_bounded(data, complaint):
    tracemalloc.start()
    try:
        with pytest.raises(ProtocolError, match=complaint):
            parse(data, size=Size(500, 500))
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_an_abandoned_parser_paints_no_more():
    parser = Parser(SIZE)
    parser.feed(update(rect(0, 0, *SIZE, 0, raw(NOISE))))
    parser.abandon()
    assert parser.next_event() is None and parser.canvas.frame is None


def test_a_clipboard_too_long_to_keep_does_not_end_the_connection():
    swollen = b"\3" + messages.clipboard(0x10000001, BOMB)[1:]
    parser, found = parse(cut_text(bytes(MAX_CLIPBOARD + 1)), swollen, stream_of("raw"))
    assert found[:2] == [events.Copied(None), events.Copied(None)]
    assert parser.canvas.complete


@seeded
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\0")))
def test_clipboard_text_survives_the_wire(text):
    assert parse(b"\3" + messages.provide_clipboard(text)[1:])[1] == [events.Copied(text)]
