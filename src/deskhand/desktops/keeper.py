"""The parent of every process on a private display, which outlives Deskhand just long enough to end them all.

Deskhand cannot clean up after its own `kill -9`, so this program does: it starts one command for each line of its
standard input, and when that input closes, for whatever reason, it kills its descendants and removes the display's
folder. It is run by path and uses the standard library alone, so that it starts in milliseconds.
"""

import contextlib
import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
MNT_DETACH = 2
GRACE_SECONDS = 2


def prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def end_descendants() -> None:
    """End every descendant. Orphans become our children, so ending children until none is left reaches daemons."""
    started = time.monotonic()
    asked: set[int] = set()
    while (alive := children()) and (waited := time.monotonic() - started) < 5 * GRACE_SECONDS:
        for pid in alive:
            with contextlib.suppress(OSError):
                if waited > GRACE_SECONDS:
                    os.kill(pid, signal.SIGKILL)
                elif pid not in asked:  # politely first, so that the X server removes its socket
                    asked.add(pid)
                    os.kill(pid, signal.SIGTERM)
        time.sleep(0.02)


def unmount(folder: Path) -> None:
    """Detach what a killed program left mounted in the folder, as FreeRDP 3 does for copied files."""
    for line in Path("/proc/self/mounts").read_bytes().splitlines():
        place = line.split()[1].replace(b"\\040", b" ")
        if place.startswith(bytes(folder.resolve()) + b"/") and ctypes.CDLL(None).umount2(place, MNT_DETACH):
            with contextlib.suppress(OSError):  # only root may do it directly
                subprocess.run([b"fusermount3", b"-uz", place], check=False)


def serve(folder: Path) -> None:
    with (folder / "log").open("ab") as log:
        for line in sys.stdin:
            order = json.loads(line)
            try:
                subprocess.Popen(
                    order["command"],
                    env=order["env"],
                    cwd=order["env"]["HOME"],
                    stdin=subprocess.DEVNULL,
                    stdout=None if order["reports"] else log,
                    stderr=log,
                    preexec_fn=prepare_child,
                )
            except OSError as error:
                print(error, file=sys.stderr)
            if order["reports"]:  # now only that command holds the pipe, so Deskhand sees it end
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)


def prepare_child() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    prctl(PR_SET_PDEATHSIG, signal.SIGTERM)  # if the keeper is killed too, the X server goes, and its clients with it


def main(folder: Path) -> None:
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no zombies
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        serve(folder)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        end_descendants()
        unmount(folder)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
