"""Learn each of twelve MiniWoB++ tasks from one scripted demonstration, and play it on other seeds.

    python -m benchmarks.replay_miniwob FOLDER [--seeds 10] [--first 100] [--tasks ...]

The demonstration asks the page where things are. The routine learned from it gets only pixels, and the values that
the instruction names. The page's own reward is the judge.
"""

import argparse
import asyncio
import functools
import re
import time
from pathlib import Path

from benchmarks.miniwob_pages import Pages, open_pages
from benchmarks.replay_ledger import Ledger, tally
from deskhand import aplay, learn
from deskhand.routines import load_routine
from tests.routines.demonstration import click, demonstrate, write

SCALE = 3
# The instruction's shape, and the moves: a CSS selector (with the element's text after |) to click, or text to type.
TASKS = {
    "login-user": (
        '"(?P<user>.*)" and the password "(?P<password>.*)"',
        *("#username", ">{user}", "#password", ">{password}", "#subbtn"),
    ),
    "enter-password": ('"(?P<password>.*)"', "#password", ">{password}", "#verify", ">{password}", "#subbtn"),
    "enter-text": ('"(?P<text>.*)"', "#tt", ">{text}", "#subbtn"),
    "enter-text-dynamic": ('"(?P<text>.*)"', "#tt", ">{text}", "#subbtn"),
    "enter-date": (r"Enter (?P<date>\S+)", "<#tt", ">{date}", "#subbtn"),
    "choose-list": ("Select (?P<item>.*) from", "#options", "option|{item}", "button"),
    "multi-orderings": (
        r"for (?P<genre>.*) movies directed by (?P<director>.*) from year (?P<year>\d+)",
        *("th|Genre", ">{genre}", "th|Director", ">{director}", "th|Year", ">{year}", ".final"),
    ),
    "click-option": ("Select (?P<option>.*) and", "label|{option}", "#subbtn"),
    "click-button": ('"(?P<button>.*)"', "button|{button}"),
    "click-dialog-2": ('"(?P<button>.*)"', "button|{button}"),
    "click-link": ('"(?P<link>.*)"', ".alink|{link}"),
    "click-tab": (r"(?P<tab>Tab #\d)", "li a|{tab}"),
}  # fmt: skip

_WHERE = """((selector, text) => {
  let e = [...document.querySelectorAll(selector)].find(e => !text || e.textContent.trim() == text);
  e = e.tagName == 'TH' ? e.parentNode.querySelector('input') : e.tagName == 'LABEL' ? e.querySelector('input') : e;
  const r = e.getBoundingClientRect();
  return [r.x, r.y, r.width, r.height];
})(%r, %r)"""


async def _click(pages: Pages, move: str) -> dict[str, object]:
    selector, _, text = move.lstrip("<").partition("|")
    if selector == "option":  # the open list is the browser's own window, which the page knows nothing of
        from tests.support.stills import find_text

        desktop = await pages.box.open()
        found = find_text(await desktop.frame(), text)
        await desktop.close()
        return click(max(found, key=lambda each: each.rect.y).rect.centre)
    x, y, width, height = await pages._evaluate(_WHERE % (selector, text))
    return click((SCALE * (x + (10 if move[0] == "<" else width / 2)), SCALE * (y + height / 2)))


async def _begin(pages: Pages, task: str, seed: int) -> tuple[str, dict[str, str]]:
    instruction = await pages.begin(task, seed)
    found = re.search(TASKS[task][0], instruction)
    assert found, instruction
    return instruction, found.groupdict()


async def _learn(pages: Pages, task: str, file: Path, options: dict[str, object]) -> None:
    seed = 1
    while (begun := await _begin(pages, task, seed))[1].get("button") == "x":  # the script finds buttons by their words
        seed += 1
    instruction, values = begun
    moves = [move.format(**values) for move in TASKS[task][1:]]
    script = [write(move[1:]) if move[0] == ">" else functools.partial(_click, pages, move) for move in moves]
    learn(await demonstrate(instruction, script, check=pages.solved, **options), file, values)


async def main(folder: Path, tasks: list[str], seeds: range) -> None:
    ledger = Ledger(folder)
    async with open_pages() as pages:
        options = {"desktop": pages.box.address, "password": pages.box.password, "runs_dir": folder / "runs"}
        for task in tasks:
            if not (file := folder / f"{task}.yaml").exists():
                await _learn(pages, task, file, options)
            for seed in (seed for seed in seeds if not ledger.has(task, seed)):
                _, values = await _begin(pages, task, seed)
                started = time.monotonic()
                result = await aplay(load_routine(file), values, **options)
                ledger.add(task, seed, result, await pages.solved(), seconds=round(time.monotonic() - started, 1))
    for task in tasks:
        tally(task, [row for row in ledger.rows if row["group"] == task])
    tally("All", ledger.rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first", type=int, default=100)
    given = parser.parse_args()
    asyncio.run(main(given.folder, given.tasks, range(given.first, given.first + given.seeds)))
