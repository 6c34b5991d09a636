"""Write a run's files: whole or not at all, for this user alone, and only while the disk has room."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from deskhand.core.errors import DeskhandError

RESERVE = 2**20
"""Bytes that are kept free, for a run to record how it ended."""
_ADVICE = "Nothing more was sent. `deskhand runs prune` makes room."


class RecordError(DeskhandError):
    """The run can no longer be recorded, so it must not act."""


def write_private(path: Path, data: bytes) -> None:
    """Write a file whole or not at all, for this user alone."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with open(partial, "wb", opener=private) as file:
            file.write(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def require_room(folder: Path, size: int = 0) -> None:
    """Raise `RecordError` unless that many bytes, and the reserve, are free on the folder's disk."""
    with contextlib.suppress(OSError):  # the folder is still to be made
        usage = shutil.disk_usage(folder)
        if usage.total and usage.free < size + RESERVE:  # some network drives give no figures
            raise RecordError(f"The disk is full: {folder} has {usage.free / 1e6:.1f} MB left. {_ADVICE}")


@contextlib.contextmanager
def recording(folder: Path) -> Iterator[None]:
    """Turn a failure to write in a run's folder into a `RecordError`."""
    try:
        yield
    except OSError as error:
        problem = f"Cannot write the run's record in {folder}: {error.strerror}."
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise RecordError(f"The disk is full. {problem} {_ADVICE}" if is_full else problem) from None
