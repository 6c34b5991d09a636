"""A small VNC server for what no real one will do on request: old versions, Apple's login, and misbehaviour."""

import contextlib
import hashlib
import socket
import struct
import threading
import zlib

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from deskhand.rfb.auth import vnc_response

APPLE_PRIME = 2**521 - 1
CHALLENGE = bytes(range(16))


def rect(x: int, y: int, width: int, height: int, encoding: int, data: bytes = b"") -> bytes:
    return struct.pack(">HHHHi", x, y, width, height, encoding) + data


def update(*rects: bytes) -> bytes:
    return struct.pack(">BxH", 0, len(rects)) + b"".join(rects)


def raw(pixels: np.ndarray) -> bytes:
    return np.dstack([pixels[..., ::-1], np.zeros(pixels.shape[:2], np.uint8)]).tobytes()


def cut_text(data: bytes) -> bytes:
    return struct.pack(">B3xI", 3, len(data)) + data


class FakeVnc:
    """`first_replies` answer the first requests for the whole screen, in place of its pixels."""

    def __init__(self, *, version="003.008", types=(1,), password="", username="", first_replies=(), size=(64, 48)):
        self.version, self.types, self.password, self.username = version, types, password, username
        self.first_replies = list(first_replies)
        self.pixels = np.random.default_rng(1).integers(1, 256, (size[1], size[0], 3), np.uint8)
        self.input: list[tuple] = []
        self.heard = b""
        self.connections = 0
        self.hang_up_on = lambda event: False
        self.whole_answers = False
        """Answer any request for a part of the screen with all of it, as UltraVNC does."""
        self.clipboard: bytes | None = None
        """Set it to have libvncserver's extended clipboard, which takes text unasked and announces nothing."""
        self.requests = 0
        self._peers: list[socket.socket] = []

    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1::{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.hang_up()

    def send(self, data: bytes) -> None:
        self._peers[-1].sendall(data)

    def hang_up(self) -> None:
        for peer in list(self._peers):
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                peer = self._listener.accept()[0]
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                self._peers.append(peer)
                threading.Thread(target=self._serve, args=(peer,), daemon=True).start()

    def _serve(self, peer: socket.socket) -> None:
        def read(length: int) -> bytes:
            if len(data := peer.recv(length, socket.MSG_WAITALL) if length else b"") < length:
                raise ConnectionError
            self.heard = (self.heard + data)[-4096:]
            return data

        with peer, contextlib.suppress(OSError):
            if self._log_in(read, peer.sendall):
                read(1)
                peer.sendall(struct.pack(">HH16xI", *self.pixels.shape[1::-1], 4) + b"fake")
                while self._answer(read, peer.sendall):
                    pass
        self._peers.remove(peer)

    def _log_in(self, read, send) -> bool:
        send(f"RFB {self.version}\n".encode())
        minor = int(read(12)[8:11])
        send(struct.pack(">I", self.types[0]) if minor == 3 else bytes([len(self.types), *self.types]))
        kind = self.types[0] if minor == 3 else read(1)[0]
        accepted = True
        if kind == 2:
            send(CHALLENGE)
            accepted = read(16) == vnc_response(self.password, CHALLENGE)
        elif kind == 19:  # offers only a password in the clear
            send(b"\0\2")
            read(2)
            send(b"\0\1" + struct.pack(">I", 256))
            fields = [read(length).decode() for length in struct.unpack(">4xII", read(12))]
            accepted = fields == [self.username, self.password]
        elif kind == 30:
            send(struct.pack(">HH", 3, 66) + APPLE_PRIME.to_bytes(66) + pow(3, 7**150, APPLE_PRIME).to_bytes(66))
            sealed, theirs = read(128), int.from_bytes(read(66))
            key = hashlib.md5(pow(theirs, 7**150, APPLE_PRIME).to_bytes(66)).digest()
            opened = Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(sealed)
            fields = [field.split(b"\0")[0].decode() for field in (opened[:64], opened[64:])]
            accepted = fields == [self.username, self.password]
        if kind != 1 or minor == 8:
            send(struct.pack(">I", not accepted))
        return accepted

    def _extended_clipboard(self, message: bytes, send) -> tuple | None:
        if message[0] == 0x10:
            self.clipboard = message[4:]
            return "provided", zlib.decompressobj().decompress(self.clipboard)[4:-1].decode()
        if message[0] == 0x02 and self.clipboard:
            send(struct.pack(">B3xiI", 3, -4 - len(self.clipboard), 0x10000001) + self.clipboard)
        return None

    def _answer(self, read, send) -> bool:
        kind, event = read(1)[0], None
        if kind == 0:
            read(19)
        elif kind == 2:
            read(4 * struct.unpack(">xH", read(3))[0])
            if self.clipboard is not None:
                send(struct.pack(">B3xiII", 3, -8, 0x17000001, 1 << 20))
        elif kind == 3:
            incremental, x, y, width, height = struct.unpack(">?HHHH", read(9))
            self.requests += not incremental
            width, height = (9999, 9999) if self.whole_answers else (width, height)
            if not incremental and self.first_replies:
                send(self.first_replies.pop(0))
            elif not incremental:
                part = self.pixels[y : y + height, x : x + width]
                send(update(rect(x, y, part.shape[1], part.shape[0], 0, raw(part))))
        elif kind == 4:
            event = ("key", *struct.unpack(">?2xI", read(7)))
        elif kind == 5:
            event = ("pointer", *struct.unpack(">BHH", read(5)))
            event += tuple(read(1)) if event[1] & 0x80 else ()  # the extended buttons
        elif kind == 6:
            (length,) = struct.unpack(">3xi", read(7))
            event = ("clipboard", read(length)) if length >= 0 else self._extended_clipboard(read(-length), send)
        if event:
            self.input.append(event)
        return not (event and self.hang_up_on(event))
