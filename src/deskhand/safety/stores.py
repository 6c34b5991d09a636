"""The two places where a named desktop's address and password are kept, in the formats that vnc-use reads too."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from deskhand.core.errors import UsageError, has_modules
from deskhand.safety import netrc

_SERVICE = "vnc-use"
_INDEX = ("deskhand", "desktop names v1")
"""A keyring cannot list its entries, so one more entry lists ours."""
_MAX_FILE = 1 << 22


@dataclass(frozen=True)
class Credential:
    name: str
    address: str
    password: str | None = field(default=None, repr=False)
    username: str | None = None
    source: str = ""

    @property
    def shown_address(self) -> str:
        """A WebSocket's query often holds a token, which is as good as a password."""
        place, _, query = self.address.partition("?")
        return f"{place}?..." if query and place.lower().startswith(("ws://", "wss://")) else self.address


class FileStore:
    def __init__(self, path: Path) -> None:
        self.path = path

    def all(self) -> dict[str, Credential]:
        return {
            machine.name: Credential(
                machine.name,
                machine.fields.get("login") or machine.name,
                machine.fields.get("password") or None,
                machine.fields.get("account") or None,
                str(self.path),
            )
            for machine in netrc.parse(self._read())
            if machine.name
        }

    def set(self, credential: Credential) -> None:
        fields = {"login": credential.address, "account": credential.username, "password": credential.password}
        with self._editing():
            self._write(netrc.with_entry(self._read(), credential.name, {k: v for k, v in fields.items() if v}))

    def delete(self, name: str) -> bool:
        if name not in self.all():
            return False
        with self._editing():
            self._write(netrc.without(self._read(), name))
        return True

    def _read(self) -> str:
        try:
            with self.path.open("rb") as file:
                data = file.read(_MAX_FILE + 1)
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise UsageError(f"Cannot read {self.path}: {error.strerror}.") from None
        if len(data) > _MAX_FILE:
            raise UsageError(f"{self.path} is over {_MAX_FILE >> 20} MB, too large for a credentials file.")
        text = data.decode("utf-8-sig", "surrogateescape")
        try:
            netrc.parse(text)
        except ValueError as line:
            raise UsageError(f"{self.path}, line {line}: expected machine, login, account or password.") from None
        return text

    @contextlib.contextmanager
    def _editing(self) -> Iterator[None]:
        try:
            with FileLock(f"{self.path}.lock", timeout=30, mode=0o600):
                yield
        except Timeout:
            raise UsageError(f"Another process has been changing {self.path} for 30 s.") from None
        except OSError as error:
            raise UsageError(f"Cannot write {self.path}: {error.strerror}.") from None

    def _write(self, text: str) -> None:
        path = self.path.resolve()  # a link stays a link
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")  # mode 600 from the start
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(text.encode(errors="surrogateescape"))
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)


class KeyringStore:
    """Reads as empty where there is no keyring, as on most servers, or where it cannot be opened."""

    def get(self, name: str) -> Credential | None:
        match self._load(_SERVICE, name):
            case {"server": str(address), **rest}:
                password, username = (rest.get(key) for key in ("password", "username"))
                return Credential(name, address, _text(password), _text(username), "the keyring")
        return None

    def all(self) -> dict[str, Credential]:
        return {name: found for name in self._names() if (found := self.get(name))}

    def set(self, credential: Credential) -> bool:
        """Store an entry, and return whether the keyring took it."""
        entry = {"server": credential.address, "password": credential.password}
        if credential.username:
            entry["username"] = credential.username
        if not self._save(_SERVICE, credential.name, entry):
            return False
        self._save(*_INDEX, sorted({*self._names(), credential.name}))
        return True

    def delete(self, name: str) -> bool:
        if self.get(name) is None:
            return False
        import keyring

        try:
            keyring.delete_password(_SERVICE, name)
        except Exception as error:
            raise UsageError(f"The keyring would not delete {name!r}: {error}") from None
        self._save(*_INDEX, [other for other in self._names() if other != name])
        return True

    def _names(self) -> list[str]:
        names = self._load(*_INDEX)
        return [str(name) for name in names] if isinstance(names, list) else []

    def _load(self, service: str, user: str) -> object:
        if has_modules("keyring"):
            import keyring

            with contextlib.suppress(Exception):  # each backend has errors of its own
                return json.loads(keyring.get_password(service, user) or "null")
        return None

    def _save(self, service: str, user: str, value: object) -> bool:
        if has_modules("keyring"):
            import keyring

            with contextlib.suppress(Exception):
                keyring.set_password(service, user, json.dumps(value))
        return self._load(service, user) == value  # the null backend accepts everything and keeps nothing


def _text(value: object) -> str | None:
    return str(value) if value else None
