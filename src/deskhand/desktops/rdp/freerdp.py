"""FreeRDP's X11 client, version 2 or 3: how to start it, and what it means when it ends."""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from deskhand.core.address import Address, RdpOptions
from deskhand.core.errors import UsageError

INSTALL = "sudo apt-get install xvfb freerdp3-x11 (freerdp2-x11 on older releases)"

_LAYOUT_IDS = {"us": 0x409, "gb": 0x809, "de": 0x407, "fr": 0x40C}

# By the names that FreeRDP logs, which are the same in both versions, as its exit statuses are not. The first counts.
_FINAL = {
    "DISCONNECTED_BY_OTHER_?CONNECTION": "Someone else has taken the session.",
    "LOGOFF_BY_USER|RPC_INITIATED_LOGOFF": "The session was logged off, or closed by the server.",
    "RPC_INITIATED_DISCONNECT": "The session was disconnected on the server, by its user or an administrator.",
    "IDLE_TIMEOUT|LOGON_TIMEOUT": "The session has reached a time limit of the server's.",
    "ACCOUNT_LOCKED_OUT": "The account is locked out.",
    "ACCOUNT_DISABLED|ACCOUNT_EXPIRED|CLIENT_REVOKED": "The account is disabled, or has expired.",
    "PASSWORD_(CERTAINLY_)?EXPIRED|PASSWORD_MUST_CHANGE": "The password has expired, and must be changed.",
    "ACCOUNT_RESTRICTION|LOGON_TYPE_NOT_GRANTED|INSUFFICIENT_PRIVILEGES|ACCESS_DENIED|SERVER_DENIED_CONNECTION": (
        "The server does not allow this user a remote desktop."
    ),
    "LOGON_FAILURE|WRONG_PASSWORD|AUTHENTICATION_FAILED": "Authentication failed: wrong user name or password.",
    "TLS_CONNECT_FAILED": "The server's certificate was not accepted, or TLS failed.",
    "LICENSE_": "The server has no licence for this connection.",
}


class Security(NamedTuple):
    protocol: str
    """`nla` or `tls`. RDP's own old encryption checks no certificate, so it is never allowed."""
    fingerprints: list[str]


def find_client() -> str:
    """Return the newest FreeRDP that is installed, or say how to install one."""
    program = shutil.which("xfreerdp3") or shutil.which("xfreerdp")
    if sys.platform != "linux" or not program or not shutil.which("Xvfb"):
        raise UsageError(f"RDP needs Linux with FreeRDP and Xvfb. On Debian or Ubuntu: {INSTALL}")
    return program


def major_version(program: str, env: Mapping[str, str]) -> int:
    """Ask the program, as its name does not tell. This blocks, and version 2 answers only if `env` has a display."""
    said = subprocess.run([program, "/version"], env=env, capture_output=True, text=True, timeout=30).stdout
    if not (version := re.search(r"version ([23])\.", said)):
        raise UsageError(f"{program} is not FreeRDP 2 or 3. On Debian or Ubuntu: {INSTALL}")
    return int(version[1])


@dataclass(frozen=True)
class Login:
    program: str
    version: int
    address: Address[RdpOptions]
    password: str = field(repr=False)
    pins: Path | None

    def command(self, security: Security, relay_port: int) -> tuple[list[str], bytes]:
        """Return the client's command and its standard input, by which alone the password travels."""
        options, gateway = self.address.options, self.address.options.gateway
        domain, _, user = (self.address.username or "").rpartition("\\")
        pinned = "".join(f",fingerprint:sha256:{bytes.fromhex(each).hex(':')}" for each in security.fingerprints)
        layout = hex(_LAYOUT_IDS[options.layout])
        arguments = [
            f"/v:{self.address.authority}", f"/proxy:socks5://127.0.0.1:{relay_port}", f"/u:{user}", f"/d:{domain}",
            f"/sec:{security.protocol}", f"/cert:deny{pinned}", f"/timeout:{round(options.timeout * 3000)}",
            f"/size:{options.size}", "/bpp:32", "-wallpaper", "+fonts", "+clipboard", "-decorations",
            "/window-position:0x0", "-toggle-fullscreen", "-grab-keyboard", "/log-level:INFO",
        ]  # fmt: skip
        if self.version == 2:
            arguments += [f"/kbd:{layout}", *([f"/g:{gateway.authority}"] if gateway else []), "/from-stdin:force"]
            return [self.program, *arguments], f"{self.password}\n".encode() * (2 if gateway else 1)
        arguments += [f"/kbd:layout:{layout}", *([f"/gateway:g:{gateway.authority}"] if gateway else [])]
        return [self.program, "/args-from:stdin"], "\n".join([*arguments, f"/p:{self.password}\n"]).encode()


def final_reason(log: str) -> str | None:
    """Return why the server refused or ended the session, if it said. Connecting again would then do harm."""
    return next((why for name, why in _FINAL.items() if re.search(rf"ERR(INFO|CONNECT)_\w*?({name})", log)), None)


def last_error(log: str) -> str:
    errors = re.findall(r"\[ERROR\]\[[\w.]+\] - (.*)", log)
    return f"FreeRDP said: {errors[-1][:200]!r}" if errors else "FreeRDP gave no reason."
