"""MiniWoB++ through Deskhand, by pixels over VNC, with any provider.

    pip install --no-deps miniwob
    python benchmarks/miniwob_run.py easy                         # the embedded model
    python benchmarks/miniwob_run.py other --provider anthropic
    python benchmarks/miniwob_run.py easy --baseline overlap

Each episode's result is appended to a file as it ends. Run the same command again to carry on after an interrupt.
"""

import argparse
import asyncio
import json
import os
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from miniwob_baselines import WordOverlap, dice
from miniwob_pages import Pages, all_tasks, open_pages
from miniwob_scripted import Scripted

import deskhand
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.models.base import ModelSettings
from deskhand.models.embedded import open_embedded

EASY = [
    "click-button", "click-test-2", "click-dialog-2", "click-link", "click-option", "click-button-sequence",
    "enter-text", "focus-text", "click-collapsible-nodelay", "login-user",
]  # fmt: skip
FIRST_SEED = 1000
"""The harness was developed on seeds below this."""
SPLIT_SEED = 2

Player = Callable[[int], dict[str, Any]]
"""From a seed to the options of `deskhand.arun` that say who plays."""


def halves() -> tuple[list[str], list[str]]:
    """Return the tasks to develop on, which include the easy ten, and those that are only ever scored."""
    known = all_tasks()
    unseen = random.Random(SPLIT_SEED).sample([task for task in known if task not in EASY], len(known) // 2)
    return [task for task in known if task not in unseen], sorted(unseen)


def episodes(arguments: argparse.Namespace) -> list[tuple[str, int]]:
    known = all_tasks()
    suites = {"easy": EASY, "other": random.Random(1).sample([task for task in known if task not in EASY], 30)}
    suites["development"], suites["unseen"] = halves()
    tasks = [task for name in arguments.tasks for task in suites.get(name, [name])]
    if unknown := set(tasks) - set(known):
        raise UsageError(f"MiniWoB++ has no task {min(unknown)!r}.")
    seeds = arguments.seeds or (10 if arguments.tasks == ["easy"] else 1)
    return [(task, arguments.first_seed + number) for number in range(seeds) for task in tasks]


async def choose_player(arguments: argparse.Namespace) -> Player:
    if arguments.baseline:
        players = {"overlap": lambda _: WordOverlap(), "dice": dice, "scripted": lambda _: Scripted()}
        return lambda seed: {"model": players[arguments.baseline](seed)}
    if arguments.provider != "local":
        return lambda _: {name: getattr(arguments, name) for name in ("provider", "model", "base_url", "dialect")}
    # Loaded once, and lent to a new conversation for each episode.
    loaded: Any = open_embedded(ModelSettings(model=arguments.model, dialect=arguments.dialect, env=os.environ))
    await loaded.start(print)
    return lambda _: {"model": loaded.conversation()}


async def play(pages: Pages, task: str, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    instruction = await pages.begin(task, seed)
    started = time.monotonic()
    result = await deskhand.arun(
        instruction, desktop=pages.box.address, password=pages.box.password, approval="never", seed=seed, **options
    )
    if result.status == "error" and not result.usage.model_calls and not result.steps:
        raise DeskhandError(f"{task} could not be played: {result.error}")  # a fault in the set-up is not a score
    outcome = {"solved": await pages.solved(), "seconds": round(time.monotonic() - started, 1)}
    return {"task": task, "seed": seed, "instruction": instruction} | outcome | result.to_dict()


def report(rows: list[dict[str, Any]]) -> None:
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    print(
        "| Task | Solved | Said done, wrongly | Asked a model | Steps | Seconds | Tokens | Cost |\n" + "|---" * 8 + "|"
    )
    for name, part in [*by_task.items(), ("all", rows)]:
        usages = [row["usage"] for row in part]
        costs = [usage["cost_usd"] for usage in usages if usage["model_calls"]]
        cells = [
            f"{sum(row['solved'] for row in part)}/{len(part)}",
            sum(row["success"] and not row["solved"] for row in part),
            len(costs),
            *(f"{mean(row[key] for row in part):.1f}" for key in ("steps", "seconds")),
            round(mean(usage["input_tokens"] + usage["output_tokens"] for usage in usages)),
            "unknown" if None in costs else f"${sum(costs):.2f}",
        ]
        print(f"| {name} | " + " | ".join(map(str, cells)) + " |")


async def main(arguments: argparse.Namespace) -> None:
    who = arguments.baseline or f"{arguments.provider} {arguments.model or ''} {arguments.dialect or ''}"
    folder = arguments.out / re.sub(r"\W+", "-", who).strip("-")
    folder.mkdir(parents=True, exist_ok=True)
    file, wanted = folder / "episodes.jsonl", episodes(arguments)
    lines = file.read_text().splitlines() if file.exists() else []
    done = {(row["task"], row["seed"]): row for row in (json.loads(line) for line in lines if line.endswith("}}"))}
    if remaining := [episode for episode in wanted if episode not in done]:
        player = await choose_player(arguments)
        limits = {
            "memory": False,
            "step_limit": arguments.step_limit,
            "timeout": arguments.timeout,
            "runs_dir": folder / "runs",
        }
        async with open_pages() as pages:
            for task, seed in remaining:
                done[task, seed] = row = await play(pages, task, seed, player(seed) | limits)
                with file.open("a") as results:  # the line break first, in case a kill cut the last line short
                    results.write("\n" + json.dumps(row))
                verdict = "solved" if row["solved"] else "missed"
                print(f"{task} {seed}: {verdict}, {row['status']} in {row['seconds']} s", file=sys.stderr)
    report([done[episode] for episode in wanted])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", help="easy (10 tasks), other (30), development or unseen (65), or names")
    parser.add_argument("--provider", default="local")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--dialect", choices=["json", "names"])
    parser.add_argument("--baseline", choices=["overlap", "dice", "scripted"], help="play with no model")
    parser.add_argument("--seeds", type=int, help="episodes of each task: 10 for easy, else 1")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--step-limit", type=int, default=20)
    parser.add_argument("--timeout", type=float, default=300)
    parser.add_argument("--out", type=Path, default=Path("runs/miniwob"))
    try:
        asyncio.run(main(parser.parse_args()))
    except DeskhandError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
