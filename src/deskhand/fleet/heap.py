"""Keeping a worker small. A frame is megabytes, and neither Python nor libc expects that."""

import contextlib
import ctypes
import gc
import sys

_M_ARENA_MAX = -8


def keep_small() -> None:
    """Set up the process to hold little memory. Call it once, with the imports done and no thread started."""
    if sys.platform == "linux":
        # glibc would give each thread a heap of its own, and each heap would keep a few frames' worth of free space.
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    gc.freeze()  # so that `sweep` does not walk every module


def sweep() -> None:
    """Free a finished run's frames. They are in reference cycles, and Python counts objects, not bytes."""
    gc.collect()
