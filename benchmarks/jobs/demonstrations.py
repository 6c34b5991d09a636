"""Each job as a model would do it, by raw clicks and keys, with its slips and detours. These are scripts, not a model.

A point is given by words on the screen and a distance from them, in the first look. The run records only the pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tests.routines.demonstration import Aim, on, press, wait, write

Move = dict | Aim


@dataclass(frozen=True)
class Demonstration:
    task: str
    """With `{name}` for each value."""
    moves: Callable[..., list[Move]]
    """Given the values."""


def over(text: str) -> list[Move]:
    return [press("ctrl+a"), write(text)]


def keepassxc(title: str, user: str, url: str) -> list[Move]:
    return [
        *(on("Groups"), press("escape"), press("escape"), on("Entries"), on("New Entry"), wait()),
        *(on("Title", 300), write(f"{title}x"), press("backspace"), on("Username", 300), *over(user), press("delete")),
        *(on("URL", 300), write(url), on("Password", 300, nth=-1), write("{{secret:ENTRY}}"), on("OK"), wait()),
    ]


def thunar(old: str, new: str) -> list[Move]:
    return [on(old), on(old, button="right"), on("Rename"), wait(), *over(new), on("Rename", nth=-1), wait()]


def mousepad(old: str, new: str) -> list[Move]:
    return [
        *(on("Edit"), press("escape"), on("Search"), on("Find and Replace"), wait(), on("Search for", 200), *over(old)),
        *(press("tab"), on("Replace with", 200), *over(new), on("Match case"), on("Replace all in"), on("Replace All")),
        *(on("Close"), press("ctrl+s"), wait()),
    ]


def notepad(old: str, new: str) -> list[Move]:
    return [
        *(press("ctrl+home"), on("Search"), on("Replace"), wait(), on("Find What", 130), write(old), press("tab")),
        *(write(new), on("Find Next"), on("Replace", nth=-1), wait(), on("OK"), on("Find Next", down=88)),
        *(on("File"), on("Save"), wait()),
    ]


def sqlitebrowser(version: str, mode: str) -> list[Move]:
    return [
        *(on("Browse Data"), on("Edit Pragmas"), on("User Version", 170), *over(version), on("Journal Mode", 170)),
        *(on(mode, nth=-1), on("Save", nth=-1), wait()),
    ]


def calc(name: str) -> list[Move]:
    return [
        *(on("Format"), press("escape"), press("escape"), on("Sheet"), on("Rename Sheet"), wait(), write(name)),
        *(on("OK"), wait(), press("ctrl+s"), wait(2)),
    ]


def gimp(width: str) -> list[Move]:
    return [
        *(on("Image"), on("Canvas Size"), wait(), on("Cancel"), on("Image"), on("Scale Image"), wait()),
        *(on("Width", 100, clicks=3), write(f"{width}\t"), on("Scale", nth=-1), wait(), on("File"), on("Overwrite")),
        wait(2),
    ]


def django(user: str, first: str, email: str) -> list[Move]:
    return [
        *(on(user), wait(), on("First name", 260), *over(first), on("Email address", 260), *over(email)),
        *(on("Staff status"), on("Last name", 260), press("enter"), wait()),
    ]


DEMONSTRATIONS = {
    moves.__name__: Demonstration(task, moves)
    for moves, task in (
        (keepassxc, 'Add an entry "{title}" with the user name "{user}", the URL "{url}" and the password ENTRY'),
        (thunar, 'Rename "{old}" to "{new}"'),
        (mousepad, 'Replace every "{old}" with "{new}", and save'),
        (notepad, 'Replace "{old}" with "{new}", and save'),
        (sqlitebrowser, 'Set the user version to "{version}" and the journal mode to "{mode}"'),
        (calc, 'Rename the sheet to "{name}", and save'),
        (gimp, 'Scale the image to a width of "{width}", and overwrite the file'),
        (django, 'Give the user "{user}" the first name "{first}", the address "{email}" and staff status'),
    )
}
