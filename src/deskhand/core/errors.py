"""The few ways in which Deskhand fails. Each message names the cause, and is shown to people as it is."""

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
        raise UsageError(f"{purpose} needs the `{extra}` extra. In Deskhand's folder, run: pip install '.[{extra}]'")
