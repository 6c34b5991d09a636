"""Learn one routine in each of three applications, and replay it with new values while the application changes.

    python -m benchmarks.replay_changes FOLDER [--replays 70] [--first 1000] [--apps tk chromium zenity]

Each replay has one to three harmless changes. One in four also has a change after which success would be wrong.
The routine is learned from one scripted demonstration. The application's own record is the judge.
"""

import argparse
import asyncio
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.replay_apps import Browser, Look, Tk, Zenity
from benchmarks.replay_ledger import Ledger, tally
from deskhand import aplay, learn
from deskhand.desktops.sandbox import Sandbox
from deskhand.routines import load_routine
from tests.routines.demonstration import click, demonstrate, press, wait, write
from tests.support.stills import find_text

APPS = {"tk": Tk, "chromium": Browser, "zenity": Zenity}
HARMLESS = ("moved", "dark", "restyled", "font", "size", "scaled", "resolution", "reordered", "slow")
FATAL = ("button removed", "button doubled", "field removed", "row removed", "row doubled", "no Pay", "refused")
PLAIN = {"fields": ["Customer", "Amount", "Note"], "buttons": ["Save", "Share"], "invoices": ["1041", "1042", "1047"]}
NAMES = ("Amara Baker", "Bruno Costa", "Chloe Dubois", "Farid Haddad", "Ingrid Jensen", "Keiko Novak", "O'Neil & Sons")
PATIENCE = 8
"""Seconds, in place of the default 15, so that halts do not make up most of the benchmark's time."""


def generate(app: str, seed: int) -> tuple[Look, dict[str, str], list[str], str]:
    chance = Random(f"{app} {seed}")
    invoices = [str(1040 + digit) for digit in chance.sample(range(10), 3)]
    values = {"customer": chance.choice(NAMES), "amount": f"{chance.uniform(1, 999):.2f}"}
    values |= {} if app == "zenity" else {"invoice": (invoice := chance.choice(invoices))}
    changes = chance.sample(HARMLESS, chance.randint(1, 3))
    looks: dict[str, Look] = {
        "moved": {"at": [chance.randrange(10, 200), chance.randrange(30, 90)]},
        "dark": {"dark": True},
        "restyled": {"style": chance.choice(["flat", "flat stacked"])},
        "font": {"font": chance.choice(["DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans"])},
        "size": {"size": chance.choice([12, 13, 17, 19])},
        "scaled": {"zoom": 1.25},
        "resolution": {"screen": chance.choice(["1280x1024", "1600x1200", "1920x1080"])},
        "reordered": {key: chance.sample(PLAIN[key], len(PLAIN[key])) for key in ("fields", "buttons")},
        "slow": {"late": chance.randrange(500, 2500), "delay": chance.randrange(500, 3000)},
    }
    look: Look = {**PLAIN, "invoices": invoices}
    for change in changes:
        look |= looks[change]
    fatal = chance.choice(FATAL[: 3 if app == "zenity" else None]) if seed % 4 == 3 else ""
    match fatal:
        case "button removed":
            look["buttons"] = ["Share", "Save as"]
        case "button doubled":
            look["buttons"] = [*look["buttons"], "Save"]
        case "field removed":
            look["fields"] = [each.replace("Amount", "Account") for each in look["fields"]]
        case "row removed":
            look["invoices"] = [each for each in invoices if each != invoice]
        case "row doubled":
            look["invoices"] = [*invoices, invoice]
        case "no Pay":
            look["unpayable"] = invoice
        case "refused":
            look["answer"] = chance.choice(["Not saved", "Error: the ledger is locked", "Saved order 1 for nobody"])
    return look, values, changes, fatal


def wanted(values: dict[str, str]) -> list[Any]:
    fields = {"Customer": values["customer"], "Amount": values["amount"], "Note": ""}
    return [["Save", fields, True], ["Pay", values["invoice"]]] if "invoice" in values else [["Save", fields]]


async def _learn(name: str, app: Any, box: Sandbox, file: Path, options: dict[str, Any]) -> None:
    values = {"customer": "Ann Lee", "amount": "120.50"} | ({} if name == "zenity" else {"invoice": "1042"})

    async def beside(text: str, right: int) -> dict[str, Any]:
        desktop = await box.open()
        x, y = find_text(await desktop.frame(), text)[0].rect.centre
        await desktop.close()
        return click((x + right, y))

    with app.showing(PLAIN) as shown:
        typing = [write(values["customer"]), press("tab"), write(values["amount"])]
        if name == "zenity":
            moves = [wait(), lambda: beside("Customer", 130), *typing, lambda: beside("Save", 0)]
        else:
            first, *rest = (click(shown.rect(each).centre) for each in ("Customer", "Urgent", "Save", "1042"))
            moves = [first, *typing, *rest]
        run = await demonstrate("Enter an order.", moves, check=lambda: shown.reported == wanted(values), **options)
    learn(run, file, values)


async def main(folder: Path, names: list[str], seeds: range) -> None:
    ledger = Ledger(folder)
    for name in names:
        async with Sandbox((1024, 768), launcher=False) as box:
            app, file = APPS[name](box), folder / f"{name}.yaml"
            options = {"desktop": box.address, "password": box.password, "runs_dir": folder / "runs"}
            if not file.exists():
                await _learn(name, app, box, file, options)
            for seed in (seed for seed in seeds if not ledger.has(name, seed)):
                look, values, changes, fatal = generate(name, seed)
                subprocess.run(["xrandr", "-s", look.get("screen", "1024x768")], env=box.env, check=True)
                with app.showing(look) as shown:
                    started = time.monotonic()
                    result = await aplay(replace(load_routine(file), timeout=PATIENCE), values, **options)
                    seconds, reported = round(time.monotonic() - started, 1), shown.reported
                stray = reported != wanted(values)[: len(reported)]
                right = not fatal and reported == wanted(values)
                ledger.add(name, seed, result, right, changes=changes, fatal=fatal, stray=stray, seconds=seconds)
    rows = Ledger(folder).rows
    for name in APPS:
        tally(f"{name}, still possible", [row for row in rows if row["group"] == name and not row["fatal"]])
    tally("All, still possible", [row for row in rows if not row["fatal"]])
    tally("All, no longer possible", [row for row in rows if row["fatal"]])
    print("Replays in which the application did anything that was not meant:", sum(row["stray"] for row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--apps", nargs="+", choices=APPS, default=list(APPS))
    parser.add_argument("--replays", type=int, default=70, help="for each application")
    parser.add_argument("--first", type=int, default=1000)
    given = parser.parse_args()
    asyncio.run(main(given.folder, given.apps, range(given.first, given.first + given.replays)))
