"""Decide whether a server's certificate is the right one, before any password is sent.

A `fingerprint` or `ca` in the address settles it. Otherwise the system's authorities are asked. A desktop's is
mostly self-signed, so one that they do not know is pinned at first sight, as SSH does, and must never change.
"""

import hashlib
import ssl
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from deskhand.core.address import Address, AddressOptions
from deskhand.core.errors import AuthError, UsageError
from deskhand.desktops.streams import Stream, TlsStream

_BY_AUTHORITY = "authority"


class UnknownCertificate(Exception):
    """No authority vouches for the certificate. Connect again, and it will be pinned."""


class Trust:
    def __init__(self, address: Address[AddressOptions], folder: Path | None) -> None:
        """Pins are kept in `folder`, a file for each server. Without one, nothing is trusted at first sight."""
        self._address = address
        self._file = folder / quote(str(replace(address, username=None)), safe="")[-200:] if folder else None
        self._first_sight = False
        self._known = None
        self.accepted: str | None = None
        """The SHA-256 of the certificate that last passed."""
        if self._file and self._file.is_file():
            self._known = self._file.read_text(errors="replace").strip().removeprefix("v1 ")

    @property
    def expects_certificate(self) -> bool:
        """Inside the VNC handshake, that is; with `wss` it is the WebSocket that has one."""
        options = self._address.options
        return self._address.scheme != "wss" and bool(options.fingerprint or options.ca or self._known)

    async def secure(self, stream: Stream, *, web: bool = False) -> Stream:
        """Start TLS on `stream`. The certificate of a `web` server is never trusted at first sight."""
        options = self._address.options
        remembers = self._file is not None and not (web or options.fingerprint or options.ca)
        pin = options.fingerprint or (self._known if remembers and self._known != _BY_AUTHORITY else None)
        by_authority = pin is None and not (remembers and self._first_sight)
        context = self._authorities() if by_authority else _unverified()
        secured = TlsStream(stream, context, self._address.host or "localhost")
        try:
            fingerprint = hashlib.sha256(await secured.start()).hexdigest()
        except ssl.SSLCertVerificationError as error:
            if remembers and self._known is None:
                self._first_sight = True
                raise UnknownCertificate from None
            raise AuthError(
                f"The server's certificate is not trusted ({error.verify_message}). "
                "Add ?ca=FILE or ?fingerprint=SHA256 to the address."
            ) from None
        if pin is not None and fingerprint != pin:
            mend = f" If it was replaced on purpose, delete {self._file}." if remembers else ""
            raise AuthError(f"The server's certificate has SHA-256 {fingerprint}, not the pinned {pin[:64]}.{mend}")
        if remembers and self._known is None:
            self._remember(_BY_AUTHORITY if by_authority else fingerprint)
        self.accepted = fingerprint
        return secured

    def _authorities(self) -> ssl.SSLContext:
        ca = self._address.options.ca
        try:
            return ssl.create_default_context(cafile=ca)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot read certificates from {ca!r}: {error}") from None

    def _remember(self, known: str) -> None:
        assert self._file is not None
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(f"v1 {known}\n")
        except OSError as error:
            raise UsageError(f"Cannot pin the server's certificate in {self._file}: {error.strerror}.") from None
        self._known = known


def _unverified() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


async def secure_anonymously(stream: Stream) -> Stream:
    """Start TLS with no certificate, which hides the traffic but says nothing about who is at the other end."""
    context = _unverified()
    context.maximum_version = ssl.TLSVersion.TLSv1_2  # 1.3 has no anonymous ciphers
    context.set_ciphers("aNULL+HIGH:!eNULL:@SECLEVEL=0")
    secured = TlsStream(stream, context, None)
    await secured.start()
    return secured
