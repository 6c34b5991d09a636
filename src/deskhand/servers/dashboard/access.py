"""Who may use the dashboard. It holds the mouse and keys of real machines, and any web page can reach loopback.

Host is checked against DNS rebinding, Origin against other pages, and the token against other users of the machine.

A link with the token signs a browser in with two secrets. The cookie goes to every port of the host, so any other local
server may see it, and alone it gets only the page's own files. All else needs the key too, which the page keeps in
`localStorage`, where no other port can read it.
"""

import hmac
import re
import secrets
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from deskhand.runs.reports import content_hash

# Any port, because an SSH tunnel has its own.
_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_OUR_OWN = "script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"
_HEADERS = {
    "Content-Security-Policy": f"{_NOTHING_ELSE}; {_OUR_OWN}",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    def __init__(self, token: str | None, port: int) -> None:
        self.token = token or secrets.token_urlsafe(24)
        self._tickets: set[str] = set()
        self.cookie_name = f"deskhand_{port}"
        self.cookie, self.key = (
            hmac.new(_bytes(self.token), f"{use} {port}".encode(), "sha256").hexdigest() for use in ("cookie", "key")
        )

    def ticket(self) -> str:
        """Return a token that works once, for a browser's command line, which other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    def admits_link(self, given: str) -> bool:
        if given in self._tickets:
            self._tickets.remove(given)
            return True
        return _same(given, self.token)


class Guarded:
    """Wraps the whole application, so that no route can be added without it."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection, access = HTTPConnection(scope), self._access
        by_link = scope["path"] == "/" and access.admits_link(connection.query_params.get("token", ""))
        refusal = self._refusal(connection, by_link)
        scope["page_key"] = access.key if by_link else ""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if by_link and not refusal:
                    headers["Set-Cookie"] = f"{access.cookie_name}={access.cookie}; Path=/; HttpOnly; SameSite=Strict"
            await send(message)

        app = self._app if not refusal else WebSocketClose(1008) if scope["type"] == "websocket" else refusal
        await app(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection, by_link: bool) -> Response | None:
        headers, access = connection.headers, self._access
        host, origin = headers.get("host", ""), headers.get("origin")
        if not _HOST.fullmatch(host):
            return JSONResponse({"error": "The dashboard answers only as 127.0.0.1 or localhost."}, 403)
        if origin is not None and origin.lower() != f"http://{host}".lower():
            return JSONResponse({"error": "The request came from another site."}, 403)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if by_link or (scheme.lower() == "bearer" and _same(bearer.strip(), access.token)):
            return None
        if not _same(connection.cookies.get(access.cookie_name, ""), access.cookie):
            return _locked(connection)
        is_static = connection.scope["path"] == "/" or connection.scope["path"].startswith("/static/")
        if not (is_static or _same(connection.query_params.get("key", ""), access.key)):
            return _locked(connection)
        if origin is None and connection.scope.get("method") not in ("GET", "HEAD"):
            return JSONResponse({"error": "With the cookie, this request needs an Origin."}, 403)
        return None


def _locked(connection: HTTPConnection) -> Response:
    headers = {"WWW-Authenticate": "Bearer"}
    if "text/html" not in connection.headers.get("accept", ""):
        return JSONResponse({"error": "A token is needed. Open the link that Deskhand printed."}, 401, headers)
    page = Path(__file__).with_name("locked.html").read_text(encoding="utf-8")
    style = page.partition("<style>")[2].partition("</style>")[0]
    headers["Content-Security-Policy"] = f"{_NOTHING_ELSE}; style-src '{content_hash(style)}'"
    return HTMLResponse(page, 401, headers)


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(expected))


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
