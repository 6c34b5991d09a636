"""A TCP proxy on loopback that behaves like a real network: delay, jitter, a bandwidth limit, and cuts."""

import contextlib
import queue
import random
import re
import socket
import threading
import time

_PACKET = 1460
_IN_FLIGHT = 256
"""Packets. A sender that is this far ahead has to wait, as for a TCP window."""


class SlowLine:
    """`address` is the server's own, with the proxy's port. Jitter adds up to that share of the delay, each way."""

    def __init__(self, address: str, round_trip: float = 0, megabits: float = 0, jitter: float = 0.1) -> None:
        self.round_trip, self.megabits, self.jitter = round_trip, megabits, jitter
        self.cut_on = lambda data: False
        """Given what the client sends. If true, the server gets that, and the client hears no more."""
        self.connections = self.downloaded = 0
        self._target = int(re.search(r"127\.0\.0\.1::?(\d+)", address)[1])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = address.replace(f":{self._target}", f":{self._listener.getsockname()[1]}")
        self._sockets: list[socket.socket] = []

    def __enter__(self):
        _start(self._accept)
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self) -> None:
        """End the present connections. New ones are still carried."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            _hang_up(each)
            each.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._target))
                self.connections += 1
                self._sockets += client, server
                for source, sink in ((client, server), (server, client)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    packets = queue.Queue(_IN_FLIGHT)
                    _start(self._take, source, packets, source is client)
                    _start(_deliver, packets, sink)

    def _take(self, source: socket.socket, packets: queue.Queue, upward: bool) -> None:
        free = 0.0
        with contextlib.suppress(OSError):
            while data := source.recv(_PACKET if self.megabits else 1 << 16):
                free = max(free, time.monotonic()) + (len(data) * 8e-6 / self.megabits if self.megabits else 0)
                packets.put((free + self.round_trip / 2 * (1 + random.uniform(0, self.jitter)), data))
                self.downloaded += 0 if upward else len(data)
                if upward and self.cut_on(data):
                    _hang_up(source)
                    break
        packets.put(None)


def _deliver(packets: queue.Queue, sink: socket.socket) -> None:
    while packet := packets.get():
        time.sleep(max(0, packet[0] - time.monotonic()))
        with contextlib.suppress(OSError):
            sink.sendall(packet[1])
    _hang_up(sink)


def _hang_up(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _start(work, *arguments) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
