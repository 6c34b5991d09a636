"""`deskhand sandbox`."""

import asyncio
import re

from deskhand.cli import flags
from deskhand.cli.output import print_json, say
from deskhand.cli.running import on_signal
from deskhand.core.errors import DesktopError, UsageError


def sandbox(*, size: str = "1280x800", as_json: flags.Json = False) -> None:
    """Keep a private desktop open until Ctrl-C. It separates the display, not files or the network.

    Parameters
    ----------
    size
        WIDTHxHEIGHT in pixels.
    """
    if not (sides := re.fullmatch(r"(\d{1,5})[xX](\d{1,5})", size.strip())):
        raise UsageError(f"--size takes WIDTHxHEIGHT, such as 1280x800, not {size!r}.")
    asyncio.run(_keep_open(int(sides[1]), int(sides[2]), as_json))


async def _keep_open(width: int, height: int, as_json: bool) -> None:
    from deskhand.desktops.sandbox import Sandbox

    with on_signal(lambda _: None) as received:
        async with Sandbox((width, height)) as box:
            await (await box.open()).close()
            display = {name: box.env[name] for name in ("DISPLAY", "XAUTHORITY")}
            if as_json:
                print_json({"address": box.address, "password": box.password, "home": str(box.home), "env": display})
            else:
                say(f"Address:  {box.address}\nPassword: {box.password}\nHome:     {box.home}\n")
                say(f'Give it a task:   VNC_PASSWORD={box.password} deskhand run --desktop {box.address} "..."')
                say(f"Start a program:  {' '.join(f'{name}={value}' for name, value in display.items())} xterm")
                say("Ctrl-C closes it, and removes its home folder.")
            while not received:
                if not box.running:
                    raise DesktopError("The sandbox has stopped.")
                await asyncio.sleep(0.2)
