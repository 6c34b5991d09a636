"""How often the demo's model run passes: its form, sentence and check, with the model loaded once for all seeds."""

import asyncio
import os
import random
import sys
import tempfile
from typing import Any

import deskhand
from deskhand.cli.demo import SIZE, Form, Visitor
from deskhand.desktops.sandbox import Sandbox
from deskhand.models.base import ModelSettings
from deskhand.models.embedded import open_embedded


async def main(seeds: range, runs: str) -> None:
    loaded: Any = open_embedded(ModelSettings(env=os.environ))
    await loaded.start(print)
    passed = 0
    for seed in seeds:
        visitor = Visitor.draw(random.Random(seed))
        async with Sandbox(SIZE, launcher=False) as box:
            form = Form(box)
            await form.open()
            model = loaded.conversation()
            options = {"model": model, "check": form.check_for(visitor), "runs_dir": runs, "memory": False}
            result = await deskhand.arun(visitor.task, **form.desktop, **options)
        passed += result.success
        print(seed, result.status, f"{result.usage.model_calls} calls", visitor.task, result.error or "", flush=True)
    print(f"{passed} of {len(seeds)} passed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(range(100, 100 + int(sys.argv[1] if sys.argv[1:] else 10)), folder))
