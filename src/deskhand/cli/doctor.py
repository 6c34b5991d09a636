"""`deskhand doctor`: what works on this machine, and how to mend what does not.

Desktops are really opened and looked at. No input is sent, and no model is called.
"""

import asyncio
import contextlib
import platform
import re
import stat
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Literal

import deskhand
from deskhand.cli import flags
from deskhand.cli.output import print_json, say
from deskhand.core.errors import DeskhandError, extras, install_command

if TYPE_CHECKING:
    from deskhand.desktops.base import Desktop

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}


@dataclass(frozen=True)
class Finding:
    name: str
    state: Literal["ok", "absent", "broken"]
    """What is `absent` can be done without; what is `broken` would stop a run with the present settings."""
    detail: str


def doctor(*, target: flags.DesktopFlags | None = None, as_json: flags.Json = False) -> int:
    """Say what works on this machine, and how to mend what does not. Exits with 1 if a run could not start."""
    findings = asyncio.run(_examine(target or flags.DesktopFlags()))
    healthy = all(finding.state != "broken" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            say(f"{finding.state:<7} {finding.name:<14} {finding.detail}", _STYLES[finding.state])
    return 0 if healthy else 1


async def _examine(target: flags.DesktopFlags) -> list[Finding]:
    from deskhand.safety.credentials import resolve
    from deskhand.settings import load_settings

    version = f"{getattr(deskhand, '__version__', '')} on Python {platform.python_version()}, {platform.platform()}"
    findings = [Finding("deskhand", "ok", version)]
    try:
        settings = load_settings(flags.options(target))
        env, named = settings["env"], settings["desktop"]
        chosen = resolve(str(named) if named else None, settings["password"], env)
    except DeskhandError as error:
        return [*findings, Finding("settings", "broken", str(error)), *_extras()]
    findings.append(await _desktop("desktop", chosen.address, env, chosen.password, chosen.username))
    findings += [await _desktop(other, other, env) for other in ("local", "sandbox") if other != chosen.address]
    return [*findings, _rdp(), _credentials(env), *_extras(), _providers(env)]


async def _desktop(
    name: str, address: str, env: Mapping[str, str], password: str | None = None, username: str | None = None
) -> Finding:
    from deskhand.desktops.connect import open_desktop
    from deskhand.desktops.sandbox import Sandbox
    from deskhand.desktops.sandbox.launcher import applications

    try:
        if address == "sandbox":
            async with Sandbox() as sandbox:
                await (await sandbox.open()).close()
            launches = ", ".join(command[0] for command in applications().values()) or "nothing (install xterm)"
            return Finding(name, "ok", f"The sandbox starts, and can launch {launches}.")
        started = monotonic()
        async with contextlib.AsyncExitStack() as stack:
            desktop = await open_desktop(address, password=password, username=username, env=env)
            stack.push_async_callback(desktop.close)
            return Finding(name, "ok", await _describe(desktop, monotonic() - started))
    except DeskhandError as error:
        return Finding(name, "broken" if name == "desktop" else "absent", str(error))


async def _describe(desktop: "Desktop", seconds: float) -> str:
    frame = await desktop.frame()
    blank = [] if frame.pixels.any() else ["The screen is all black: it may be asleep, locked or empty."]
    return " ".join([f"{desktop.name} shows {frame.size}, opened in {seconds:.1f} s.", *blank, *await desktop.limits()])


def _rdp() -> Finding:
    from deskhand.desktops.rdp.freerdp import find_client

    try:
        return Finding("rdp", "ok", f"rdp:// desktops open with {find_client()}.")
    except DeskhandError as error:
        return Finding("rdp", "absent", str(error))


def _credentials(env: Mapping[str, str]) -> Finding:
    from deskhand.safety.credentials import Store

    store = Store(env)
    try:
        entries = store.list()
    except DeskhandError as error:
        return Finding("credentials", "broken", str(error))
    if _open_to_others(store.file):
        return Finding("credentials", "broken", f"Other users can read your passwords. Run: chmod 600 {store.file}")
    return Finding("credentials", "ok", f"Stored desktops: {', '.join(entry.name for entry in entries) or 'none'}.")


def _open_to_others(path: Path) -> bool:
    return (
        platform.system() != "Windows" and path.exists() and bool(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))
    )


def _extras() -> Iterator[Finding]:
    """Yield the state of each extra that the package declares, so that a new extra needs no change here."""
    for extra, requirements in extras().items():
        packages = [re.split(r"[^\w.-]", each)[0] for each in requirements]
        if extra == "all":
            continue
        if missing := [package for package in packages if not any(metadata.distributions(name=package))]:
            advice = f"Needs {', '.join(missing)}. Run: {install_command(extra)}"
            yield Finding(f"extra {extra}", "absent", advice)
        else:
            yield Finding(f"extra {extra}", "ok", "Installed.")


def _providers(env: Mapping[str, str]) -> Finding:
    from deskhand.models.table import PROVIDERS

    keyed = [f"{name} ({key})" for name, provider in PROVIDERS.items() if (key := provider.key_name(env))]
    embedded = any(finding.name == "extra local" and finding.state == "ok" for finding in _extras())
    if ready := keyed + ["local"] * embedded:
        return Finding("providers", "ok", f"Ready: {', '.join(ready)}. For model servers, see `deskhand providers`.")
    advice = "Set a provider's key, install the `local` extra, or start a model server: see `deskhand providers`."
    return Finding("providers", "absent", advice)
