"""The arithmetic of VNC's and Apple's password checks."""

import hashlib
import secrets

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from deskhand.core.errors import UsageError
from deskhand.rfb.wire import ProtocolError

_APPLE_FIELD = 64


def vnc_response(password: str, challenge: bytes) -> bytes:
    return _des(_eight_bytes(password), challenge)


def password_file(password: str) -> bytes:
    """Return what `vncpasswd` writes. The key is public, so this hides the password only from a glance."""
    return _des(bytes([23, 82, 107, 6, 35, 78, 88, 7]), _eight_bytes(password))


def _eight_bytes(password: str) -> bytes:
    return encode(password)[:8].ljust(8, b"\0")


def _des(key: bytes, data: bytes) -> bytes:
    """Encrypt with VNC's DES, which takes the bits of each byte of the key in reverse."""
    key = bytes(int(f"{byte:08b}"[::-1], 2) for byte in key)
    return Cipher(TripleDES(key * 3), modes.ECB()).encryptor().update(data)


def apple_response(username: str, password: str, generator: int, prime: bytes, server_key: bytes) -> bytes:
    """Return the credentials under a key agreed by Diffie-Hellman, followed by our half of the agreement."""
    modulus = int.from_bytes(prime)
    if not 1 < int.from_bytes(server_key) < modulus - 1:
        raise ProtocolError("its Diffie-Hellman key is not valid")
    private = secrets.randbits(512)
    shared = pow(int.from_bytes(server_key), private, modulus).to_bytes(len(prime))
    cipher = Cipher(algorithms.AES(hashlib.md5(shared).digest()), modes.ECB())
    sealed = cipher.encryptor().update(_apple_field(username) + _apple_field(password))
    return sealed + pow(generator, private, modulus).to_bytes(len(prime))


def _apple_field(text: str) -> bytes:
    data = encode(text) + b"\0"
    if len(data) > _APPLE_FIELD:
        raise UsageError(f"Apple's authentication takes a user name and a password of up to {_APPLE_FIELD - 1} bytes.")
    return data + secrets.token_bytes(_APPLE_FIELD - len(data))


def encode(text: str) -> bytes:
    """Return the text as UTF-8. Bytes of an argument or a variable that were not UTF-8 go out as they came in."""
    return text.encode(errors="surrogateescape")
