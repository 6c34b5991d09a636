"""Learn a server's security and check its certificate, on a connection that carries no password.

FreeRDP is then told to accept that protocol and that certificate, and no other.
"""

import asyncio
import struct
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from deskhand.core.address import Address, AddressOptions, RdpOptions
from deskhand.core.errors import AuthError, DesktopError
from deskhand.desktops.rdp.freerdp import Security
from deskhand.desktops.streams import SocketStream, Stream, describe
from deskhand.desktops.trust import Trust, UnknownCertificate

# MS-RDPBCGR 2.2.1.1: an X.224 connection request that offers TLS (1) and NLA (2).
_REQUEST = bytes.fromhex("03000013 0ee00000000000 0100080003000000")
_ACCEPTED = 2
_PROTOCOLS = {1: "tls", 2: "nla"}


async def examine(address: Address[RdpOptions], pins: Path | None) -> Security:
    options = address.options
    if (gateway := first_hop(address)) is address:
        return await _check(address, pins, _negotiate)
    try:
        checked = await _check(gateway, pins, _assume_nla)
    except DesktopError as error:
        why = str(error).replace("?fingerprint=", "?gateway_fingerprint=")
        raise type(error)(f"At the gateway {gateway.authority}: {why}") from None
    # The desktop itself is out of our reach, so FreeRDP checks it: by `fingerprint`, or else by the authorities.
    return checked._replace(fingerprints=checked.fingerprints + ([options.fingerprint] if options.fingerprint else []))


def first_hop(address: Address[RdpOptions]) -> Address[AddressOptions]:
    """Return what this machine connects to: the gateway if there is one."""
    options = address.options
    if not options.gateway:
        return address
    own = AddressOptions(timeout=options.timeout, fingerprint=options.gateway_fingerprint, ca=options.ca)
    return replace(options.gateway, options=own)


async def _check(
    address: Address[AddressOptions], pins: Path | None, begin: Callable[[Stream], Awaitable[str]]
) -> Security:
    trust, timeout = Trust(address, pins), address.options.timeout
    while True:
        stream = await SocketStream.open(address)
        try:
            async with asyncio.timeout(timeout):
                protocol = await begin(stream)
                await trust.secure(stream)
        except UnknownCertificate:
            continue
        except TimeoutError:
            raise DesktopError(
                f"Timed out: something accepted the connection but did not answer for {timeout:g} s. "
                "It is frozen, or not an RDP server."
            ) from None
        except OSError as error:
            raise DesktopError(describe(error)) from None
        finally:
            stream.close()
        assert trust.accepted
        return Security(protocol, [trust.accepted])


async def _assume_nla(_: Stream) -> str:
    return "nla"


async def _negotiate(stream: Stream) -> str:
    stream.write(_REQUEST)
    answer = b""
    while len(answer) < 4 or len(answer) < int.from_bytes(answer[2:4]):
        if not (data := await stream.read()):
            raise DesktopError("The server closed the connection during the handshake.")
        if not (answer := answer + data).startswith(b"\3"):
            raise DesktopError("This is not an RDP server.")
    kind, chosen = struct.unpack("<B3xI", answer[11:19].ljust(8, b"\0"))
    if kind != _ACCEPTED or chosen not in _PROTOCOLS:
        raise AuthError("The server offers neither NLA nor TLS, so it cannot be checked. No password was sent.")
    return _PROTOCOLS[chosen]
