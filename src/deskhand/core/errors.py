"""The few ways in which Deskhand fails. Each message names the cause, and is shown to people as it is."""

import re
import sys
from importlib.util import find_spec


class DeskhandError(Exception):
    """An expected failure: shown as a message, never as a traceback."""


class UsageError(DeskhandError):
    """Bad usage or set-up. Commands exit with status 2."""


class DesktopError(DeskhandError):
    """The desktop cannot be reached, or stopped answering. Input in progress may or may not have arrived."""


class AuthError(DesktopError):
    """The server refused the login, or is not the one that was pinned. Trying again could lock the account."""


class ActionError(DeskhandError):
    """An action cannot be carried out as asked. Nothing was sent, and the desktop is still usable."""


class ModelError(DeskhandError):
    """The model cannot be used, and asking again will not help."""


def has_modules(*modules: str) -> bool:
    return all(find_spec(module) is not None for module in modules)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not has_modules(*modules):
        raise UsageError(f"{purpose} needs the `{extra}` extra. Run: {install_command(extra)}")


def extras() -> dict[str, list[str]]:
    """Return the requirements of each extra, as the installed package declares them."""
    from importlib import metadata

    found: dict[str, list[str]] = {}
    for requirement in metadata.requires("deskhand") or ():
        if match := re.fullmatch(r"(.+); extra == .(\w+).", requirement):
            found.setdefault(match[2], []).append(match[1])
    return found


def install_command(extra: str) -> str:
    """Return the command that adds an extra to this Python, from any folder.

    It names the packages and not `deskhand[extra]`, which an installer might look for in an index that it is not in.
    """
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if has_modules("pip") else f"uv pip install --python {python}"
    return " ".join([installer, *(f'"{each}"' for each in extras()[extra])])
