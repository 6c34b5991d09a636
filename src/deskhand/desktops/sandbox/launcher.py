"""The bar along the bottom of a sandbox, from which a model can start a terminal, an editor or a browser.

Its buttons are words, not icons, so that a text-only model can read them.
"""

import os
import shlex
import shutil
from pathlib import Path

_CHROMIUM = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--password-store=basic",
]
_CANDIDATES = {
    "Terminal": [["xterm", "-fa", "Monospace", "-fs", "12", "-bg", "white", "-fg", "black"], ["xfce4-terminal"]],
    "Editor": [["mousepad"], ["gedit"], ["pluma"], ["featherpad"], ["kate"]],
    "Browser": [
        *([name, *_CHROMIUM] for name in ("chromium", "chromium-browser", "google-chrome")),
        ["firefox-esr", "--no-remote"],
        ["firefox", "--no-remote"],
    ],
}

_BAR = """\
rounded = 4
background_color = #20262e 100
rounded = 4
background_color = #f2f4f7 100
rounded = 4
background_color = #46505e 100
panel_items = {items}T
panel_size = 100% 40
panel_padding = 8 5 24
panel_position = bottom center horizontal
panel_background_id = 1
panel_layer = top
strut_policy = follow_size
disable_transparency = 1
mouse_effects = 0
taskbar_padding = 0 0 12
task_font = Sans 10
task_icon = 0
task_maximum_size = 240 30
task_padding = 10 2 4
task_background_id = 3
task_tooltip = 0
mouse_left = toggle
mouse_right = none
"""
_BUTTON = """\
button = new
button_text = {label}
button_lclick_command = {command}
button_font = Sans 11
button_font_color = #000000 100
button_padding = 14 2
button_background_id = 2
"""


def applications() -> dict[str, list[str]]:
    """Return the command behind each button, for the kinds of application that are installed."""
    found = {}
    for label, commands in _CANDIDATES.items():
        if command := next((command for command in commands if shutil.which(command[0])), None):
            # Chromium refuses to start as root with its own sandbox on.
            as_root = _CHROMIUM[0] in command and os.geteuid() == 0
            found[label] = [*command, "--no-sandbox", "--test-type"] if as_root else command
    return found


def write_bar(folder: Path) -> Path:
    """Write a tint2 configuration file, and return its path."""
    buttons = [_BUTTON.format(label=label, command=shlex.join(command)) for label, command in applications().items()]
    path = folder / "bar"
    path.write_text(_BAR.format(items="P" * len(buttons)) + "".join(buttons))
    return path
