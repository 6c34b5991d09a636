"""Make the data, train both networks, and put them where Deskhand loads them from. `scripts/train` runs this."""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import torch

from deskhand.vision import detector as shipped_detector
from deskhand.vision import recognisers as shipped_recogniser
from training import detector, recogniser

_DEBIAN = "/usr/bin/python3"  # which has the toolkits' bindings
_PAINTERS = {
    "web": (sys.executable, 3000), "gtk3": (_DEBIAN, 2400), "qt": (_DEBIAN, 2400), "tk": (_DEBIAN, 600),
    "swing": (sys.executable, 600), "gtk4": (_DEBIAN, 600), "plain": (sys.executable, 500),
}  # fmt: skip
_STEPS = {"detector": 17_000, "recogniser": 16_000}


def paint(name: str, folder: Path, share: float, seed: int) -> None:
    """Run one painter on a display of its own."""
    python, count = _PAINTERS[name]
    command = [python, "-m", f"training.painters.{name}", folder, str(max(20, round(count * share))), str(seed)]
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "2560x1600x24", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        try:
            subprocess.run(command, env=os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}, check=True)
        finally:
            server.terminate()


def train(name: str, options: argparse.Namespace) -> Path:
    torch.set_num_threads(max(1, (os.cpu_count() or 2) // 2))
    torch.manual_seed(options.seed)
    out, steps = options.folder / f"{name}.onnx", max(10, round(_STEPS[name] * options.share))
    network = detector.Detector() if name == "detector" else recogniser.Recogniser()
    if options.go_on:
        network.load_state_dict(torch.load(out.with_suffix(".pt")))
    if name == "detector":
        detector.train(network, options.folder / "sheets", options.seed, steps, out)
    else:
        recogniser.train(network, options.seed, steps, out)
    return out


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/train", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("build/training"), help="for the data and the checkpoints")
    parser.add_argument("--only", choices=list(_STEPS), help="train just this network")
    parser.add_argument(
        "--share", type=float, default=1, help="of the usual data and steps; below 1, nothing is installed"
    )
    parser.add_argument("--go-on", action="store_true", help="start from the checkpoints in the folder")
    options = parser.parse_args()
    names, sheets = [options.only] if options.only else list(_STEPS), options.folder / "sheets"
    sheets.mkdir(parents=True, exist_ok=True)
    if "detector" in names:
        with ThreadPoolExecutor(os.cpu_count()) as painters:
            list(painters.map(lambda name: paint(name, sheets, options.share, options.seed), _PAINTERS))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as trainers:
        trained = list(trainers.map(train, names, [options] * len(names)))
    for path in trained if options.share >= 1 else ():
        print("Wrote", shutil.copy(path, (shipped_detector if path.stem == "detector" else shipped_recogniser).WEIGHTS))


if __name__ == "__main__":
    main()
