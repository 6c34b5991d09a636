"""Named secrets: `{{secret:NAME}}` everywhere, and the value only at the keyboard."""

import json
import re
from collections.abc import Iterable, Mapping

from deskhand.core.actions import Named, SetClipboard, Type
from deskhand.core.errors import ActionError, UsageError, has_modules
from deskhand.core.outcomes import Proposed

PLACEHOLDER = re.compile(r"\{\{\s*secret\s*:\s*([^{}\s]*)\s*\}\}", re.IGNORECASE)
KEYRING_SERVICE = "deskhand-secret"


def placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


class Secrets:
    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self._values = dict(values or {})
        # Messages quote text, and replies are JSON: both escape some characters.
        self._names = {
            spelling: name
            for name, value in self._values.items()
            for spelling in (value, repr(value)[1:-1], json.dumps(value)[1:-1])
        }
        # Placeholders are matched too, and kept, so that a value inside one is not replaced again.
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, [*map(placeholder, self._values), *longest_first])))

    @classmethod
    def load(cls, names: Iterable[str], env: Mapping[str, str]) -> "Secrets":
        return cls({name: _find(name, env) for name in names})

    def including(self, more: Mapping[str, str]) -> "Secrets":
        return Secrets({**self._values, **more}) if more else self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._values)

    def fill(self, text: str) -> str:
        values = {name.upper(): value for name, value in self._values.items()}

        def value(match: re.Match[str]) -> str:
            if match[1].upper() not in values:
                given = ", ".join(self._values) or "none"
                raise ActionError(f"The secret {match[1]!r} was not given with --secret. Given: {given}.")
            return values[match[1].upper()]

        return PLACEHOLDER.sub(value, text)

    def redact_proposed(self, proposed: Proposed) -> Proposed:
        """Return the action with placeholders: typing a value that was read on the screen becomes typing the secret."""
        action = proposed.action
        if isinstance(action, Type | SetClipboard | Named):
            action = action.model_copy(update={"text": self.redact(action.text)})
        return proposed.model_copy(update={"action": action, "reason": self.redact(proposed.reason)})

    def redact(self, text: str) -> str:
        """Put each value back to its placeholder, in case a task, a model or a check spells it out."""
        if not self._values:
            return text
        return self._pattern.sub(lambda m: placeholder(self._names[m[0]]) if m[0] in self._names else m[0], text)


def _find(name: str, env: Mapping[str, str]) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        # Not quoted: NAME=VALUE is the usual mistake.
        raise UsageError(
            "--secret takes only a name (letters, digits, - and _). Put the value in DESKHAND_SECRET_NAME."
        )
    variable = f"DESKHAND_SECRET_{name.upper().replace('-', '_')}"
    if value := env.get(f"DESKHAND_SECRET_{name}") or env.get(variable) or _from_keyring(name):
        return value
    raise UsageError(f"The secret {name} has no value. Set {variable}, or run: keyring set {KEYRING_SERVICE} {name}")


def _from_keyring(name: str) -> str | None:
    if not has_modules("keyring"):
        return None
    import keyring

    try:
        return keyring.get_password(KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:
        return None
