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


def gnucash(company: str, street: str) -> list[Move]:
    return [
        *(on("Business"), on("Customer"), on("New Customer"), wait(2), on("Company Name", 250), write(company)),
        *(on("Address", 250), write(f"{street}s"), press("backspace"), on("OK"), wait(), press("ctrl+s"), wait(2)),
    ]


def jedit(old: str, new: str) -> list[Move]:
    return [
        *(on("Edit"), press("escape"), press("escape"), on("Search"), on("Find"), wait(), on("Search for", 90, 30)),
        *(write(old), on("Replace with", 90, 30), write(new), on("Replace All"), on("Close"), press("ctrl+s"), wait()),
    ]


def gitgui(branch: str) -> list[Move]:
    return [
        *(on("Branch"), on("Create"), wait(), on("Name", 200), write(branch), on("Checkout After Creation")),
        *(on("Create", nth=-1), wait()),
    ]


def adminer(number: str, customer: str, price: str) -> list[Move]:
    return [
        *(on("New item"), wait(), on("number", 250), write(number), on("customer", 250), write(customer)),
        *(on("price", 260), write(price), on("Save"), wait()),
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
        (gnucash, 'Add the customer "{company}" of "{street}", and save'),
        (jedit, 'Replace every "{old}" with "{new}", and save'),
        (gitgui, 'Create the branch "{branch}", and stay on this one'),
        (adminer, 'Insert order "{number}" for "{customer}" at "{price}"'),
    )
}
