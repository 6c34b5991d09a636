"""Plain and TLS servers on loopback, a few lines each."""

import contextlib
import socket
import ssl
import threading

from tests.support.certificates import make_certificate


@contextlib.contextmanager
def serving(serve):
    """Call `serve` with each connection, in a thread of its own. Yield the port."""

    def answer(peer):
        with peer, contextlib.suppress(OSError):
            serve(peer)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=answer, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def tls_server(folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*make_certificate(folder)[:2])
    return context
