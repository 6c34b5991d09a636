"""How well Deskhand reads real applications, against what each application says about its own controls."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.screens import draw, readings, report, samples, scoring
from benchmarks.screens.applications import APPLICATIONS, DEVELOPMENT, HELD_OUT
from benchmarks.screens.capture import capture


def score(options: argparse.Namespace) -> None:
    folder = options.folder / (HELD_OUT if options.held_out else DEVELOPMENT)
    stills = sorted(folder.glob(f"{options.only}*.png"))
    if not stills:
        sys.exit(f"No such stills in {folder}. Run `capture` first.")
    if options.release and not (options.release / "src/deskhand").is_dir():
        sys.exit(f"{options.release} is not a checkout of Deskhand.")
    read = readings.released(stills, options.release) if options.release else readings.current(stills)
    scores = []
    for still, reading in zip(stills, read, strict=True):
        truth = json.loads(still.with_suffix(".json").read_text())
        scores.append((truth, scoring.score(truth, reading)))
        if options.faults:
            report.faults(still, scores[-1][1])
    report.tables(scores)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.screens", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    taking = commands.add_parser("capture", help="take the stills; needs scripts/setup-benchmarks")
    taking.add_argument("folder", type=Path)
    taking.add_argument("names", nargs="*", metavar="APP[:THEME]", help=", ".join(APPLICATIONS))

    judging = commands.add_parser("score", help="read the stills, and compare with their truth")
    judging.add_argument("folder", type=Path)
    judging.add_argument("--release", type=Path, metavar="PATH", help="score this checkout of the first release")
    judging.add_argument(
        "--only", default="", metavar="PREFIX", help="the stills whose names begin so; * is a wildcard"
    )
    either = judging.add_mutually_exclusive_group()
    either.add_argument("--held-out", action="store_true", help="score the held-out set")
    either.add_argument("--faults", action="store_true", help="list each miss; for the development set only")

    drawing = commands.add_parser("draw", help="draw the truth on a still")
    drawing.add_argument("still", type=Path)
    drawing.add_argument("output", type=Path)

    cutting = commands.add_parser("samples", help="cut the tests' stills out of the development set")
    cutting.add_argument("folder", type=Path)

    options = parser.parse_args()
    if options.command == "capture":
        looks = [f"{name}:{look.theme}" for name, each in APPLICATIONS.items() for look in each.looks]
        if unknown := [name for name in options.names if name not in (*APPLICATIONS, *looks)]:
            parser.error(f"no such application or theme: {', '.join(unknown)}")
        sys.exit(not capture(options.folder, options.names))
    elif options.command == "score":
        score(options)
    elif options.command == "draw":
        draw.draw(options.still).save(options.output)
    else:
        samples.cut(options.folder / DEVELOPMENT)


main()
