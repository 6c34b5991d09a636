"""Which desktop is meant, and which password may go to it.

A password that is tied to a server goes to no other, and an unknown name is an error, never a guess.
"""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from deskhand.core.address import FORMS, Address, AddressOptions, is_local, login_name, parse_address, parse_monitor
from deskhand.core.errors import UsageError
from deskhand.safety.stores import Credential, FileStore, KeyringStore

__all__ = ["Credential", "Destination", "Store", "default_desktop", "resolve"]

_MAX_FIELD = 4096


@dataclass(frozen=True)
class Destination:
    name: str
    """For people and for records: a stored name, or the address without any token."""
    address: str
    password: str | None = field(default=None, repr=False)
    username: str | None = None


class Store:
    """The keyring, then `~/.vnc_credentials`, then `VNC_SERVER` with `VNC_PASSWORD`."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._keyring = KeyringStore()
        self.file = Path(env.get("HOME") or Path.home()) / ".vnc_credentials"
        self._file = FileStore(self.file)

    def get(self, name: str) -> Credential | None:
        if stored := self._stored(name):
            return stored
        given = self.from_environment()
        return given if given and name in (given.name, self._env["VNC_SERVER"]) else None

    def list(self) -> list[Credential]:
        """Return the entries, in the order in which they are looked up."""
        found: dict[str, Credential] = {}
        for credential in (*self._keyring.all().values(), *self._file.all().values(), self.from_environment()):
            if credential:
                found.setdefault(credential.name, credential)
        return [*found.values()]

    def set(self, name: str, address: str, password: str | None = None, username: str | None = None) -> Credential:
        """Store a desktop, in place of any entry of that name, in both stores."""
        if not name.strip() or not name.isprintable() or name != name.strip() or len(name) > 255:
            raise UsageError("A name is up to 255 printable characters, with no space at either end.")
        if _is_built_in(name) or _is_built_in(address):
            raise UsageError("`local` and `sandbox` are built in, and need no credentials.")
        if any(len(text) > _MAX_FIELD or re.search("[\r\n\0]", text) for text in (password or "", username or "")):
            raise UsageError(f"A password or user name is one line of up to {_MAX_FIELD} characters.")
        parse_address(_with_port(address))
        credential = Credential(name, address.strip(), password or None, username or None)
        self._file.all()  # if the file is damaged, say so before changing anything
        if self._keyring.set(credential):
            self._file.delete(name)
            return replace(credential, source="the keyring")
        self._keyring.delete(name)  # an old entry there would hide the new one
        self._file.set(credential)
        return replace(credential, source=str(self.file))

    def delete(self, name: str) -> bool:
        """Remove an entry, and return whether there was one."""
        return any([self._file.delete(name), self._keyring.delete(name)])

    def from_environment(self) -> Credential | None:
        if not (server := self._env.get("VNC_SERVER")) or _is_built_in(server):
            return None
        entry = self._stored(server) or Credential(server, server)
        if entry.name == entry.address and (address := _parsed(entry)):
            entry = replace(entry, name=address.host or str(address))
        return replace(entry, password=self._env.get("VNC_PASSWORD") or None, source="the environment")

    def _stored(self, name: str) -> Credential | None:
        return self._keyring.get(name) or self._file.all().get(name)


def default_desktop(env: Mapping[str, str]) -> str:
    has_display = sys.platform in ("darwin", "win32") or env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")
    return env.get("DESKHAND_DESKTOP") or env.get("VNC_SERVER") or ("local" if has_display else "sandbox")


def resolve(desktop: str | None, password: str | None, env: Mapping[str, str]) -> Destination:
    """Return a desktop's address and password. It may wait on the keyring, so keep it off the event loop."""
    wanted = (default_desktop(env) if desktop is None else desktop).strip()
    if _is_built_in(wanted):
        parse_monitor(wanted)
        return Destination(wanted, wanted)
    store = Store(env)
    named = store.get(wanted)
    if named is None and ":" not in wanted:
        names = ", ".join(repr(entry.name) for entry in store.list()[:20]) or "none"
        raise UsageError(f"No desktop is stored as {wanted[:100]!r} (stored: {names}). An address is {FORMS}.")
    text = _with_port(named.address) if named else wanted
    address = parse_address(text)
    name = wanted if named and wanted != named.address else str(address)
    entry = named if named and (password or named.password) else None if password else _tied_to(address, store)
    if entry and not named:  # with the stored options too: a password must not travel without its pin
        text = _with_options(_with_port(entry.address), wanted)
    untied = None if env.get("VNC_SERVER") else env.get("VNC_PASSWORD")
    username = address.username or (named and named.username) or (entry and entry.username) or env.get("VNC_USERNAME")
    return Destination(name, text, password or (entry and entry.password) or untied or None, username or None)


def _tied_to(address: Address[AddressOptions], store: Store) -> Credential | None:
    for entry in (*store.list(), store.from_environment()):
        if entry and entry.password and (other := _parsed(entry)) and other.server == address.server:
            user = login_name(other, entry.username)
            if not (user and address.username) or user == address.username:
                return entry
    return None


def _is_built_in(text: str) -> bool:
    return text == "sandbox" or is_local(text)


def _with_port(address: str) -> str:
    """Return the address with a port: in a store, a host alone means its first display."""
    return address if ":" in address else f"vnc://{address}"


def _with_options(address: str, other: str) -> str:
    place, _, query = address.partition("?")
    pairs = query.split("&")
    pairs += [pair for pair in other.partition("?")[2].split("&") if pair not in pairs]
    return f"{place}?{'&'.join(filter(None, pairs))}".removesuffix("?")


def _parsed(entry: Credential) -> Address[AddressOptions] | None:
    try:
        return parse_address(_with_port(entry.address))
    except UsageError:
        return None
