"""Type each kind of text into each application on each server, and ask the application what arrived.

    python -m benchmarks.typing_conformance [SERVER...]

Prints a Markdown table. With no server named, also writes it into docs/typing.md.
"""

import asyncio
import contextlib
import re
import sys
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from Xlib import XK, X

from deskhand.core.actions import Press, Type
from deskhand.core.errors import ActionError, DesktopError
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.local import xguard
from tests.support import rdp_servers, vnc_servers
from tests.support.vnc_servers import Server
from tests.support.witnesses import FIELDS, TEXTS, Field, Guest, eventually, opened

SERVERS = vnc_servers.SERVERS | rdp_servers.SERVERS | {"chansrv": partial(rdp_servers.xrdp, channels=True)}
NAMES = {
    "tigervnc": "TigerVNC", "x11": "X11 (`local`)", "x11vnc": "x11vnc", "tightvnc": "TightVNC", "wayvnc": "wayvnc",
    "xrdp": "xrdp", "chansrv": "xrdp with chansrv", "shadow": "FreeRDP shadow",
    "qemu": "QEMU", "bios": "a BIOS guest", "terminal": "terminal", "gtk": "GTK field", "chromium": "Chromium",
}  # fmt: skip
DOCS = Path(__file__).parents[1] / "docs" / "typing.md"


async def verdict(gestures: Gestures, field: Field, text: str) -> str:
    field.forget()
    try:
        await gestures.perform(Type(text=text + "\n"))
    except ActionError:
        await gestures.perform(Press(keys="enter"))
        text, word = "", "refused"
    except DesktopError:
        await gestures.perform(Press(keys="enter"))
        await eventually(field.text, seconds=5)
        return "error"
    else:
        word = "exact"
    await eventually(lambda: field.text().endswith("\n"), seconds=30)
    if (arrived := field.text()) == text + "\n":
        return word
    print(f"sent {text!r}\n got {arrived!r}", file=sys.stderr)
    if arrived == text.swapcase() + "\n":
        return "**case inverted**"
    dropped = [character for character in text if character not in arrived]
    if 0 < len(dropped) < 5 and arrived == "".join(each for each in text + "\n" if each not in dropped):
        return f"**drops** `` {' '.join(dropped)} ``"
    return "**wrong**"


async def turn_caps_lock_on(server: Server, gestures: Gestures) -> bool:
    if "WAYLAND_DISPLAY" in server.env or "rdp:" in server.address:  # these have a keyboard of their own
        await gestures.perform(Press(keys="capslock"))
        return True
    display = xguard.connect(server.env["DISPLAY"])  # as a person at the machine would, behind the server's back
    if keycode := display.keysym_to_keycode(XK.XK_Caps_Lock):
        display.xtest_fake_input(X.KeyPress, keycode)
        display.xtest_fake_input(X.KeyRelease, keycode)
    locked = display.screen().root.query_pointer().mask & X.LockMask
    display.close()
    await asyncio.sleep(0.5)
    return bool(locked)


@contextlib.asynccontextmanager
async def typing_into(name: str, application: str, **options: str) -> AsyncIterator[tuple[Server, Gestures, Field]]:
    with SERVERS[name](**options) as server:
        if name != "wayvnc":
            server.manage_windows()
        async with opened(server, "" if name == "x11" else "timeout=6") as desktop:
            with FIELDS[application](server) as field:
                await field.ready(gestures := Gestures(desktop))
                yield server, gestures, field


async def row(name: str, application: str) -> list[str]:
    cells = dict.fromkeys(TEXTS, "n/a")
    async with typing_into(name, application) as (server, gestures, field):
        for kind in ("ASCII", "Accents", "300 CJK", "Emoji"):
            cells[kind] = await verdict(gestures, field, TEXTS[kind])
        if await turn_caps_lock_on(server, gestures):
            cells["Caps Lock on"] = await verdict(gestures, field, TEXTS["Caps Lock on"])
    if name != "tightvnc":  # it has one fixed layout
        async with typing_into(name, application, layout="de") as (server, gestures, field):
            cells["German layout"] = await verdict(gestures, field, TEXTS["German layout"])
    return list(cells.values())


async def qemu_row() -> list[str]:
    cells = dict.fromkeys(TEXTS, "n/a")
    with vnc_servers.qemu() as server:
        async with opened(server) as desktop:
            gestures, guest = Gestures(desktop), Guest(server)
            for kind in ("ASCII", "Accents", "300 CJK", "Emoji", "Caps Lock on"):
                if kind == "Caps Lock on":
                    await gestures.perform(Press(keys="capslock"))
                    assert await eventually(lambda: desktop.caps_lock)
                cells[kind] = await verdict(gestures, guest, TEXTS[kind])
    return list(cells.values())


async def main(names: list[str]) -> None:
    lines = ["| Server | Into | " + " | ".join(TEXTS) + " |", "|---" * (len(TEXTS) + 2) + "|"]
    for name in names or ("tigervnc", "x11", "x11vnc", "tightvnc", "wayvnc", "qemu", "xrdp", "chansrv", "shadow"):
        for application in ["bios"] if name == "qemu" else FIELDS:
            cells = await (qemu_row() if name == "qemu" else row(name, application))
            lines.append(f"| {NAMES[name]} | {NAMES[application]} | {' | '.join(cells)} |")
            print(lines[-1], file=sys.stderr)
    table = "\n".join(lines)
    print(table)
    if not names:
        DOCS.write_text(re.sub(r"(?s)(?<=<!-- table -->\n).*(?=<!-- end -->)", table + "\n", DOCS.read_text()))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
