"""Where per-user data lives: the platform's usual folders, or all under `DESKHAND_HOME`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs

from deskhand.core.errors import UsageError


def user_folder(kind: Literal["config", "data", "cache"], env: Mapping[str, str]) -> Path:
    """Return the folder for this kind of data, which may not exist yet."""
    if home := env.get("DESKHAND_HOME"):
        return Path(home).expanduser() / ("cache" if kind == "cache" else "")
    folders = PlatformDirs("deskhand", appauthor=False)
    return {"config": folders.user_config_path, "data": folders.user_data_path, "cache": folders.user_cache_path}[kind]


def require_writable(path: Path) -> None:
    """Raise `UsageError` now, and not after the work whose result is to go there."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(path if path.exists() else folder, os.W_OK):
        raise UsageError(f"Cannot write {path}.")
