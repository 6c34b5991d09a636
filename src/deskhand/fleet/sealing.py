"""The values of secret parameters, which go through the database under a key that it does not have.

The key is DESKHAND_FLEET_KEY, or else one that is made in the user's data folder, which serves a fleet on one machine.
"""

import base64
import contextlib
import hmac
import secrets
from collections.abc import Collection, Mapping
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock

from deskhand.core.errors import UsageError
from deskhand.core.paths import user_folder
from deskhand.runs.files import write_private

VARIABLE = "DESKHAND_FLEET_KEY"
_SHORTEST_KEY = 20


def sealed(params: Mapping[str, str], secret: Collection[str], env: Mapping[str, str]) -> dict[str, Any]:
    return {
        name: {"sealed": _cipher(env).encrypt(value.encode()).decode()} if name in secret else value
        for name, value in params.items()
    }


def opened(params: Mapping[str, Any], env: Mapping[str, str]) -> dict[str, str]:
    with contextlib.suppress(InvalidToken):
        return {n: v if isinstance(v, str) else _cipher(env).decrypt(v["sealed"]).decode() for n, v in params.items()}
    raise UsageError(f"The task has secret values that this worker cannot open. Give both sides the same {VARIABLE}.")


def masked(params: Mapping[str, Any]) -> dict[str, str]:
    return {name: value if isinstance(value, str) else "(secret)" for name, value in params.items()}


def fingerprinted(params: Mapping[str, str], secret: Collection[str], env: Mapping[str, str]) -> dict[str, str]:
    """Return what tells one row from another. A plain hash of a PIN would give it away."""
    return {n: hmac.digest(_key(env), v.encode(), "sha256").hex() if n in secret else v for n, v in params.items()}


def _cipher(env: Mapping[str, str]) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hmac.digest(_key(env), b"\0cipher", "sha256")))


def _key(env: Mapping[str, str]) -> bytes:
    if given := env.get(VARIABLE):
        if len(given) < _SHORTEST_KEY:
            raise UsageError(f"{VARIABLE} must be at least {_SHORTEST_KEY} random characters.")
        return given.encode()
    path = user_folder("data", env) / "fleet.key"
    try:
        if not path.exists():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".key.lock")):
                if not path.exists():
                    write_private(path, secrets.token_urlsafe(32).encode())
        return path.read_bytes().strip()
    except OSError as error:
        raise UsageError(f"Cannot keep a key in {path}: {error.strerror}. Set {VARIABLE}.") from None
