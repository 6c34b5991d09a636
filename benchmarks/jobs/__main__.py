"""Play routines that are written the plain way in real applications, and judge each by what the application wrote.

Each sitting opens one application in one look, with no network but loopback, and plays its job with new values until
a run does not succeed. With --faults, its last run is disturbed. Needs scripts/setup-benchmarks.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import deskhand
from benchmarks.jobs.applications import JOBS, SECRET, Job
from benchmarks.jobs.faults import FAULTS
from benchmarks.screens.looks import Look
from benchmarks.screens.stage import Stage

LOOKS = [Look("light", 100), Look("dark", 100), Look("flat", 125), Look("classic", 100), Look("light", 150)]
VERDICTS = ("right", "halted", "wrong record", "false success")


def run(job: Job, stage: Stage, rng: Random, fault: str, seconds: float, folder: Path) -> dict:
    old = job.records(stage)
    values = job.values(rng, old) | (job.refused if fault == "refusal" else {})
    env = stage.env | {"DESKHAND_SECRET_ENTRY": SECRET}

    def disturb():
        time.sleep(rng.uniform(0.1, 0.8) * seconds)
        return FAULTS[fault](stage, job.program)

    with ThreadPoolExecutor() as pool:
        disturbing, started = pool.submit(disturb) if fault in FAULTS else None, time.monotonic()
        result = deskhand.play(job.routine, values, desktop="local", env=env, runs_dir=folder)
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


def sitting(name: str, seed: int, runs: int, faults: bool, home: Path, folder: Path) -> None:
    """Runs as the first process of its own namespaces, so that everything ends with it."""
    subprocess.run(["ip", "link", "set", "lo", "up"], env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, check=True)
    socket.sethostname("localhost")
    job, rng, look = JOBS[name], Random(f"{name} {seed}"), LOOKS[seed % len(LOOKS)]
    stage = Stage(name, "", look, home / "ann", folder)
    os.environ["DISPLAY"] = stage.env["DISPLAY"]
    job.open(stage)
    stage.rest(1)
    outcome = {"verdict": "right", "seconds": 5}
    for fault in [""] * runs + [rng.choice([*FAULTS, *["refusal"] * bool(job.refused)])] * faults:
        if outcome["verdict"] == "right":
            outcome = run(job, stage, rng, fault, outcome["seconds"], folder)
            print(json.dumps({"job": name, "look": f"{look.theme} {look.percent}%", **outcome}), flush=True)


def report(outcomes: list[dict]) -> None:
    print("\n| Job | Runs |", " | ".join(VERDICTS), "|\n" + "|---" * (2 + len(VERDICTS)) + "|")
    groups = {name: [each for each in outcomes if each["job"] == name and not each["fault"]] for name in JOBS}
    for unseen, title in ((False, "Developed on"), (True, "Unseen")):
        own = [each for each in outcomes if JOBS[each["job"]].unseen is unseen]
        groups[f"{title}, undisturbed"] = [each for each in own if not each["fault"]]
        groups[f"{title}, disturbed"] = [each for each in own if each["fault"]]
    for title, own in filter(lambda pair: pair[1], groups.items()):
        counts = Counter(each["verdict"] for each in own)
        print(f"| {title} | {len(own)} |", " | ".join(str(counts[each]) for each in VERDICTS), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs' records")
    parser.add_argument("names", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--sittings", type=int, default=5, help="for each job, each in the next look")
    parser.add_argument("--first", type=int, default=0, help="the first sitting's seed")
    parser.add_argument("--runs", type=int, default=4, help="undisturbed, in each sitting")
    parser.add_argument("--faults", action="store_true")
    parser.add_argument("--home", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    if options.home and os.getpid() == 1:
        sitting(options.names[0], options.first, options.runs, options.faults, options.home, options.folder)
        return
    unshare = [
        "unshare",
        "--net",
        "--uts",
        "--pid",
        "--mount-proc",
        "--kill-child",
        *["--map-root-user"] * bool(os.getuid()),
    ]
    outcomes = []
    for seed in range(options.first, options.first + options.sittings):
        for name in options.names or JOBS:
            with tempfile.TemporaryDirectory(prefix="desk", ignore_cleanup_errors=True) as home:
                flags = [f"--first={seed}", f"--runs={options.runs}", f"--home={home}", *["--faults"] * options.faults]
                command = [*unshare, sys.executable, "-m", __package__, options.folder.resolve(), name, *flags]
                lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
            print(lines, end="", flush=True)
            outcomes += map(json.loads, lines.splitlines())
    report(outcomes)


main()
