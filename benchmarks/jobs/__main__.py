"""Play routines in real applications, and judge each by what the application wrote.

The routines are written the plain way or, with --learned, are learned from one run of raw clicks and keys, and not
edited. Each sitting opens one application in one look and place, with no network but loopback, and plays its job with
new values until a run does not succeed. With --faults, its last run is disturbed. Needs scripts/setup-benchmarks.
"""

import argparse
import asyncio
import json
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import deskhand
from benchmarks.jobs import applications, isolation, unseen
from benchmarks.jobs.applications import SECRET, Job
from benchmarks.jobs.demonstrations import DEMONSTRATIONS
from benchmarks.jobs.faults import FAULTS
from benchmarks.screens.looks import Look
from benchmarks.screens.stage import Stage
from deskhand.models.base import ModelSettings
from deskhand.models.embedded import open_embedded
from tests.routines.demonstration import demonstrate

JOBS = applications.JOBS | unseen.JOBS
LOOKS = [Look("light", 100), Look("dark", 100), Look("flat", 125), Look("classic", 100), Look("light", 150)]
VERDICTS = ("right", "halted", "wrong record", "false success")
SECRETS = {"DESKHAND_SECRET_ENTRY": SECRET}


def run(job: Job, routine: Path | str, stage: Stage, rng: Random, fault: str, seconds: float, folder: Path) -> dict:
    old = job.records(stage)
    values = job.values(rng, old) | (job.refused if fault == "refusal" else {})

    def disturb():
        time.sleep(rng.uniform(0.1, 0.8) * seconds)
        return FAULTS[fault](stage, job.program)

    with ThreadPoolExecutor() as pool:
        disturbing, started = pool.submit(disturb) if fault in FAULTS else None, time.monotonic()
        try:
            options = {"desktop": "local", "env": stage.env | SECRETS, "runs_dir": folder}
            if isinstance(routine, str):
                model, task = open_embedded(ModelSettings(env=os.environ)), routine.format(**values)
                task = task.replace("ENTRY", "{{secret:ENTRY}}")
                result = deskhand.run(task, model=model, secrets=["ENTRY"], approval="never", memory=False, **options)
            else:
                result = deskhand.play(routine, values, **options)
        except deskhand.UsageError as refusal:  # a learned routine that cannot be played
            return {"verdict": "halted", "fault": fault, "error": str(refusal)}
        seconds, astray = time.monotonic() - started, disturbing.result()() if disturbing else False
    stage.rest(1)
    now, wanted = job.records(stage), job.after(old, values)
    if astray or now not in (old, wanted):
        verdict = "wrong record"
    else:
        verdict = (
            "halted" if not result.success else "right" if now == wanted and fault != "refusal" else "false success"
        )
    return {
        "verdict": verdict,
        "fault": fault,
        "seconds": round(seconds, 1),
        "error": result.error,
        "run": result.run_dir,
    }


def sitting(name: str, options: argparse.Namespace) -> None:
    seed, folder = options.first, options.folder
    job, rng, look = JOBS[name], Random(f"{name} {seed}"), LOOKS[seed % len(LOOKS)]
    routine = folder / f"{name}.yaml" if options.learned else job.routine
    routine = DEMONSTRATIONS[name].task if options.told else routine
    with isolation.stage(name, look) as stage:
        stage.shift = rng.randrange(200), rng.randrange(120)
        job.open(stage)
        stage.rest(1)
        outcome = {"verdict": "right", "seconds": 5}
        for fault in [""] * options.runs + [rng.choice([*FAULTS, *["refusal"] * bool(job.refused)])] * options.faults:
            if outcome["verdict"] == "right":
                outcome = run(job, routine, stage, rng, fault, outcome["seconds"], folder)
                print(json.dumps({"job": name, "look": f"{look.theme} {look.percent}%", **outcome}), flush=True)


def learn(name: str, folder: Path) -> None:
    job, shown = JOBS[name], DEMONSTRATIONS[name]
    with isolation.stage(name, LOOKS[0]) as stage:
        job.open(stage)
        stage.rest(1)
        values = job.values(Random(name), old := job.records(stage))
        options = {"desktop": "local", "env": stage.env | SECRETS, "runs_dir": folder / name, "secrets": ["ENTRY"]}
        run_dir = asyncio.run(demonstrate(shown.task.format(**values), shown.moves(**values), **options))
        if job.records(stage) != job.after(old, values):
            sys.exit(f"The script for {name} has not done its job: {run_dir}")
        started = time.monotonic()
        steps = deskhand.load_routine(deskhand.learn(run_dir, folder / f"{name}.yaml", values)).steps
        print(f"{name}: learned {len(steps)} steps in {time.monotonic() - started:.1f} s")


def report(outcomes: list[dict]) -> None:
    print("\n| Job | Runs |", " | ".join(VERDICTS), "|\n" + "|---" * (2 + len(VERDICTS)) + "|")
    groups = {name: [each for each in outcomes if each["job"] == name and not each["fault"]] for name in JOBS}
    for jobs, title in ((applications.JOBS, "The first eight"), (unseen.JOBS, "The last four")):
        own = [each for each in outcomes if each["job"] in jobs]
        groups[f"{title}, undisturbed"] = [each for each in own if not each["fault"]]
        groups[f"{title}, disturbed"] = [each for each in own if each["fault"]]
    for title, own in filter(lambda pair: pair[1], groups.items()):
        counts = Counter(each["verdict"] for each in own)
        print(f"| {title} | {len(own)} |", " | ".join(str(counts[each]) for each in VERDICTS), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs' records, and the learned routines")
    parser.add_argument("names", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--sittings", type=int, default=5, help="for each job, each in the next look")
    parser.add_argument("--first", type=int, default=0, help="the first sitting's seed")
    parser.add_argument("--runs", type=int, default=4, help="undisturbed, in each sitting")
    parser.add_argument("--faults", action="store_true")
    parser.add_argument("--learned", action="store_true", help="learns each routine that the folder lacks")
    parser.add_argument("--told", action="store_true", help="gives the embedded model a sentence, and no routine")
    options = parser.parse_args()
    if unknown := set(options.names) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    folder, names = options.folder.resolve(), options.names or list(JOBS)
    if os.getpid() == 1:
        return sitting(names[0], options) if options.sittings else learn(names[0], folder)
    own, outcomes = [sys.executable, "-m", __package__, folder], []
    for name in (name for name in names if options.learned and not (folder / f"{name}.yaml").exists()):
        print(isolation.run([*own, name, "--sittings=0"]), end="", flush=True)
    flags = [f"--runs={options.runs}", *["--faults"] * options.faults, *["--learned"] * options.learned]
    flags += ["--told"] * options.told
    for seed in range(options.first, options.first + options.sittings):
        for name in names:
            print(lines := isolation.run([*own, name, f"--first={seed}", *flags]), end="", flush=True)
            outcomes += map(json.loads, lines.splitlines())
    return report(outcomes)


main()
