"""MCP over streamable HTTP, at /mcp. Host, Origin, the token and the size of a request are checked by the SDK."""

import asyncio
import hmac
import ipaddress
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from deskhand.core.errors import UsageError
from deskhand.servers.http import Uvicorn

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class _Token:
    value: str

    async def verify_token(self, token: str) -> AccessToken | None:
        right = hmac.compare_digest(token.encode(), self.value.encode())
        return AccessToken(token=token, client_id="operator", scopes=[]) if right else None


class HttpServer:
    def __init__(self, server: Server[Any], host: str, port: int, token: str, more_hosts: Sequence[str] = ()) -> None:
        """Listens at once. `more_hosts` are the other names under which clients reach this machine."""
        if not (token.isascii() and token.isprintable()):
            raise UsageError("DESKHAND_TOKEN goes in an HTTP header, so it must be printable ASCII.")
        host = host.strip("[]")
        family, place = _resolve(host, port)
        address = ipaddress.ip_address(place[0])
        if not token and not (address.is_loopback and not more_hosts):
            raise UsageError(
                "Off loopback, whoever reaches the port could drive your desktops. Set DESKHAND_TOKEN to a long random "
                "value, which clients then send as `Authorization: Bearer ...`."
            )
        try:
            self._socket = socket.create_server(place, family=family)
        except OSError as error:
            raise UsageError(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.") from None
        own = socket.gethostname() if address.is_unspecified else host
        self.hosts = [*dict.fromkeys(map(_in_url, (*_LOOPBACK, own, *more_hosts)))]
        self.url = f"http://{_in_url(host)}:{self._socket.getsockname()[1]}/mcp"
        app = _application(server, self.hosts, token)
        self._uvicorn = Uvicorn(uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1))

    async def serve(self) -> None:
        """Serve until cancelled."""
        serving = asyncio.create_task(self._uvicorn.serve([self._socket]))
        try:
            await asyncio.shield(serving)
        finally:
            self._uvicorn.should_exit = True
            await asyncio.wait([serving])


def _application(server: Server[Any], hosts: Sequence[str], token: str) -> Starlette:
    places = [place for host in hosts for place in (host, f"{host}:*")]
    origins = [f"{scheme}://{place}" for scheme in ("http", "https") for place in places]
    # The SDK checks a token only when it has settings for OAuth. With no resource named, it advertises none of it.
    auth = AuthSettings.model_validate({"issuer_url": "http://localhost", "resource_server_url": None})
    return server.streamable_http_app(
        transport_security=TransportSecuritySettings(allowed_hosts=places, allowed_origins=origins),
        auth=auth if token else None,
        token_verifier=_Token(token) if token else None,
        custom_starlette_routes=[Route("/health", lambda _: JSONResponse({"ok": True}))],
    )


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UsageError(f"Cannot listen on {host[:100]!r}: it is not a name or an address that is known.") from None
    family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, place


def _in_url(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host
