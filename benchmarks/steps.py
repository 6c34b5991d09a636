"""The agent's own time for a step at 1080p, early and late in a long run, and its memory.

python -m benchmarks.steps [STEPS]

A step here is everything between one request reaching the model's server and the next: reading the reply, the policy,
the check of the screen, the journal, sending, storing the frame, and scaling and encoding it for the next request.
The model is a script that answers at once. Settling and OCR are timed and taken off.
"""

import statistics
import sys
import tempfile
import time
from typing import Any
from unittest.mock import patch

import psutil

import deskhand
from deskhand.control import controller
from deskhand.vision import settle
from tests.support.chat_server import ChatServer
from tests.support.form import open_form
from tests.support.scripted import DONE, model_options


def main(steps: int) -> None:
    own: list[float] = []
    memory: list[int] = []
    left_out, last = 0.0, None
    real_settle, real_label = settle.Watcher.settle, controller.label_at

    async def timed_settle(self: settle.Watcher, *args: Any, **kwargs: Any) -> settle.Settled:
        nonlocal left_out
        started = time.perf_counter()
        settled = await real_settle(self, *args, **kwargs | {"full_wait": False})
        left_out += time.perf_counter() - started
        return settled

    def timed_label(*args: Any) -> str | None:
        nonlocal left_out
        started = time.perf_counter()
        label = real_label(*args)
        left_out += time.perf_counter() - started
        return label

    def reply(_request: object) -> object:
        nonlocal left_out, last
        if last:
            own.append(time.perf_counter() - last - left_out)
            memory.append(psutil.Process().memory_info().rss)
        server.requests.clear()
        left_out, last = 0.0, time.perf_counter()
        return DONE if len(own) >= steps else {"type": "click", "x": 50 + len(own) % 30, "y": 225}

    with (
        open_form((1920, 1080)) as form,
        ChatServer([reply]) as server,
        tempfile.TemporaryDirectory() as scratch,
        patch.object(settle.Watcher, "settle", timed_settle),
        patch.object(controller, "label_at", timed_label),
    ):
        limits = {"step_limit": steps, "timeout": 3600, "runs_dir": f"{scratch}/runs", "memory": False}
        result = deskhand.run("Count", **form.options, **model_options(server), **limits)
        assert (result.status, len(form.state.clicked)) == ("succeeded", steps), result
    for end in (50, steps):
        print(f"Steps {end - 39}-{end}: {statistics.median(own[end - 40 : end]) * 1000:.0f} ms", end=", ")
        print(f"{memory[end - 1] / 1e6:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
