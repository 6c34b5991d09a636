"""The jobs: how each application is opened, the values of a run, and the records that the application has written."""

import re
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import openpyxl
from PIL import Image

from benchmarks.screens import documents
from benchmarks.screens.scenes.web import USERS
from benchmarks.screens.stage import Stage

Values = dict[str, str]
SECRET = "correct-Horse9"
EXAMPLES, ROUTINES = Path(__file__).parents[2] / "examples/applications", Path(__file__).with_name("routines")
_WORDS = ["bracket", "gasket", "rivet", "spindle", "washer", "pulley", "dowel", "flange"]


@dataclass(frozen=True)
class Job:
    routine: Path
    program: str
    """The process that a freeze stops."""
    open: Callable[[Stage], None]
    values: Callable[[Random, object], Values]
    """For the next run, given the records so far."""
    records: Callable[[Stage], object]
    after: Callable[[object, Values], object]
    """What the records must be once the job is done."""
    refused: Values = field(default_factory=dict)
    """Values that the application does not accept."""


def name(rng: Random) -> str:
    return f"{rng.choice(_WORDS)}{rng.randrange(100, 999)}"


def query(path: Path, sql: str) -> list[tuple]:
    with closing(sqlite3.connect(path, timeout=20)) as base:
        return base.execute(sql).fetchall()


def browse(stage: Stage, address: str) -> None:
    flags = [
        "--no-sandbox",
        "--test-type",
        "--no-first-run",
        "--disable-gpu",
        "--password-store=basic",
        "--start-maximized",
    ]
    flags += [f"--force-device-scale-factor={stage.look.scale}", *["--force-dark-mode"] * stage.look.dark]
    stage.start("chromium", *flags, f"--app={address}", GDK_SCALE="1")


def keepassxc(stage: Stage) -> None:
    (settings := stage.home / ".config/keepassxc/keepassxc.ini").parent.mkdir()
    theme = "dark" if stage.look.dark else "light"
    settings.write_text(f"[General]\nUpdateCheckMessageShown=true\n[GUI]\nApplicationTheme={theme}\n")
    stage.run("keepassxc-cli", "db-create", "-p", "-t", "100", "vault.kdbx", input="sample\nsample\n")
    stage.run("keepassxc-cli", "add", "-q", "-u", "bob.roy", "vault.kdbx", "Bank", input="sample\n")
    stage.start("sh", "-c", "echo sample | keepassxc --pw-stdin vault.kdbx")
    stage.place("KeePassXC", 80, 40, 1040, 720)


def _entries(stage: Stage) -> set[tuple[str, ...]]:
    lines = stage.run("keepassxc-cli", "export", "-q", "-f", "csv", "vault.kdbx", input="sample\n").splitlines()
    return {tuple(re.findall('"(.*?)"', line)[1:5]) for line in lines[1:]}


def thunar(stage: Stage) -> None:
    for each in ("offer.txt", "order.txt", "taken.txt"):
        (stage.home / "Invoices" / each).touch()
    stage.start("thunar", "Invoices")
    stage.place("Thunar", 30, 30, 800, 520)


def mousepad(stage: Stage) -> None:
    stage.start("mousepad", "notes.txt")
    stage.place("Mousepad", 60, 40, 760, 520)


def notepad(stage: Stage) -> None:
    stage.env |= {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
    stage.start("wine", "notepad", "notes.txt")
    stage.place("Notepad", 40, 40, 760, 520)


def replacing(rng: Random, text: str) -> Values:
    return {"old": re.search(r"deliver the (\w+)", text)[1], "new": name(rng)}


def sqlitebrowser(stage: Stage) -> None:
    stage.start("sqlitebrowser", "orders.db")
    stage.place("DB Browser", 20, 40, 1200, 740)


def _pragmas(stage: Stage) -> tuple:
    return tuple(query(stage.home / "orders.db", f"pragma {each}")[0][0] for each in ("user_version", "journal_mode"))


def calc(stage: Stage, book: openpyxl.Workbook | None = None) -> None:
    (settings := stage.home / ".config/libreoffice/4/user/registrymodifications.xcu").parent.mkdir(parents=True)
    quiet = [("Office.Common/Misc", "ShowTipOfTheDay", "false"), ("Setup/Product", "ooSetupLastVersion", "99.0")]
    quiet += [("Office.Common/Save/Document", "WarnAlienFormat", "false")]
    item = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
    items = "".join(item.format(*each) for each in quiet)
    settings.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')
    if not book:
        book = openpyxl.Workbook()
        for order in documents.ORDERS[:12]:
            book.active.append(order)
    book.save(stage.home / "orders.xlsx")
    stage.start("localc", "--nologo", "orders.xlsx", SAL_USE_VCLPLUGIN="gtk3")
    stage.place("orders.xlsx - LibreOffice", 0, 0, 1276, 760)


def _sheet_name(stage: Stage) -> str:
    with zipfile.ZipFile(stage.home / "orders.xlsx") as book:
        return re.search('<sheet [^>]*name="(.*?)"', book.read("xl/workbook.xml").decode())[1]


def gimp(stage: Stage) -> None:
    stage.start("gimp", "--no-splash", "--no-data", "photo.png")
    stage.place("photo", 0, 0, 1276, 760)


def django(stage: Stage) -> None:
    manage = ("/usr/bin/python3", "manage.py")
    stage.run("/usr/bin/python3", "-m", "django", "startproject", "office", ".")
    signed_in = (
        "\n    def m(r): r.user = __import__('django').contrib.auth.get_user_model().objects.get(id=1); return get(r)"
    )
    with (stage.home / "office/settings.py").open("a") as settings:
        settings.write(f"def admin(get):{signed_in}\n    return m\nMIDDLEWARE.append('office.settings.admin')\n")
    stage.run(*manage, "migrate")
    stage.run(*manage, "shell", "-c", USERS)
    stage.start(*manage, "runserver", "--noreload", "127.0.0.1:8000")
    stage.rest(1)
    browse(stage, "http://127.0.0.1:8000/admin/auth/user/")
    stage.window("Select user")


def _users(stage: Stage) -> dict[str, tuple]:
    rows = query(stage.home / "db.sqlite3", "select username, first_name, last_name, email, is_staff from auth_user")
    return {user: tuple(rest) for user, *rest in rows}


def notes(stage: Stage) -> str:
    return (stage.home / "notes.txt").read_text()


JOBS = {
    "keepassxc": Job(
        EXAMPLES / "keepassxc-entry.yaml",
        "keepassxc",
        keepassxc,
        lambda rng, _: {
            "title": f"Portal {name(rng)}",
            "user": rng.choice(["bob", "bob.new", name(rng)]),
            "url": f"https://{name(rng)}.example",
        },
        _entries,
        lambda old, new: old | {(new["title"], new["user"], SECRET, new["url"])},
    ),
    "thunar": Job(
        EXAMPLES / "thunar-rename.yaml",
        "thunar",
        thunar,
        lambda rng, old: {"old": rng.choice(sorted(old - {"taken.txt"})), "new": f"{name(rng)}.txt"},
        lambda stage: {path.name for path in (stage.home / "Invoices").iterdir()},
        lambda old, new: old - {new["old"]} | {new["new"]},
        {"new": "taken.txt"},
    ),
    "mousepad": Job(
        EXAMPLES / "mousepad-replace.yaml",
        "mousepad",
        mousepad,
        replacing,
        notes,
        lambda old, new: old.replace(new["old"], new["new"]),
    ),
    "notepad": Job(
        ROUTINES / "notepad-replace.yaml",
        "notepad.exe",
        notepad,
        replacing,
        notes,
        lambda old, new: old.replace(new["old"], new["new"]),
    ),
    "sqlitebrowser": Job(
        ROUTINES / "sqlitebrowser-pragmas.yaml",
        "sqlitebrowser",
        sqlitebrowser,
        lambda rng, old: {"version": str(rng.randrange(2, 9999)), "mode": "Delete" if old[1] == "wal" else "WAL"},
        _pragmas,
        lambda _, new: (int(new["version"]), new["mode"].lower()),
    ),
    "calc": Job(
        ROUTINES / "calc-sheet.yaml",
        "soffice.bin",
        calc,
        lambda rng, _: {"name": f"Stock {name(rng)}"},
        _sheet_name,
        lambda _, new: new["name"],
        {"name": "Stock [old]"},
    ),
    "gimp": Job(
        ROUTINES / "gimp-scale.yaml",
        "gimp",
        gimp,
        lambda rng, _: {"width": str(rng.randrange(200, 470))},
        lambda stage: Image.open(stage.home / "photo.png").width,
        lambda _, new: int(new["width"]),
    ),
    "django": Job(
        ROUTINES / "django-user.yaml",
        "python3",
        django,
        lambda rng, _: {
            "user": rng.choice(["greta", "omar", "pavel"]),
            "first": name(rng).title(),
            "email": f"{name(rng)}@example.com",
        },
        _users,
        lambda old, new: old | {new["user"]: (new["first"], old[new["user"]][1], new["email"], 1)},
        {"email": "nobody@nowhere"},
    ),
}
