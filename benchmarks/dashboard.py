"""Whether the dashboard stays quick with many runs and long runs, and what watching costs a run.

    python -m benchmarks.dashboard [--only history|watching] [--repeats 3]

Times are medians, in real Chromium, from the request to the content being in the page. The listed runs are made up,
with pictures of the tests' form. The timed run is a scripted model clicking in that form beside a flashing panel.
"""

import argparse
import asyncio
import contextlib
import json
import os
import statistics
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from deskhand.desktops.connect import open_desktop
from deskhand.runs.catalog import list_runs
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline
from deskhand.servers.dashboard.run_index import RunIndex, Search
from deskhand.vision.encode import png
from tests.dashboard.support import Served, chromium, next_message, write_run
from tests.support.chat_server import ChatServer
from tests.support.form import open_form
from tests.support.scripted import model_flags

_SHOWN = """(selector) => new Promise((done) => {
  const look = () => requestAnimationFrame(document.querySelector(selector) ? () => done(performance.now()) : look);
  look();
})"""
_STEP = """async () => {
  const began = performance.now();
  for (let count = 0; count < 20; count++) {
    document.querySelector("[name=previous]").click();
    await document.querySelector(".stage img").decode();
  }
  return (performance.now() - began) / 20;
}"""


def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return 1000 * (perf_counter() - began)


async def pictures(form) -> list[Path]:
    desktop, paths = await open_desktop(form.address, password=form.password, env={}), []
    for number in range(5):
        form.order("say", f"Count is {number}")
        await asyncio.sleep(0.2)
        paths.append(Path(f"screen{number}.png"))
        paths[-1].write_bytes(png(await desktop.frame()))
    await desktop.close()
    return paths


def history(browser, screens: list[Path], runs: int, steps: int, repeats: int) -> dict[str, float]:
    folder = Path(f"runs{runs}")
    for number in range(runs - 1):
        write_run(folder, f"Task {number}", steps=10, minutes_ago=number + 1, screens=screens)
    long = write_run(folder, "The long one", steps=steps, screens=screens)
    with Served("dashboard", "--runs-dir", folder) as served, browser.new_page() as page:

        def load(url: str, selector: str) -> float:
            page.goto("about:blank")
            page.goto(url, wait_until="commit")
            return page.evaluate(_SHOWN, selector)

        measures = {
            "List the newest runs, first time": lambda: timed(lambda: RunIndex(folder).find(Search())),
            "Peer: read every journal, as `deskhand runs` does": lambda: timed(
                lambda: [Timeline.read(run) for run in list_runs(folder)]
            ),
            "Load the page with its list": lambda: load(served.link, "#history li"),
            "Search": lambda: timed(lambda: served.runs(query="task 7")),
            "Load the page on the long run": lambda: load(f"{served.link}#/runs/{long.name}", ".row.end"),
            "Step to the next picture": lambda: page.click(".row.end") or page.evaluate(_STEP),
            "Write the long run's reports": lambda: timed(lambda: write_reports(Timeline.read(long))),
            "Open its `report.html`": lambda: load((long / "report.html").absolute().as_uri(), ".stepping"),
        }
        return {name: statistics.median(take() for _ in range(repeats)) for name, take in measures.items()}


def step_time(browser, form, watcher: str) -> float:
    ready = threading.Event()
    replies = [lambda _: ready.wait(60) and form.click("Count"), *[form.click("Agree"), form.click("Count")] * 4]
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(ChatServer([*replies, {"type": "done"}]))
        flags = ["--dashboard", "--no-hitl", "--no-memory", *form.flags, *model_flags(model)]
        served = stack.enter_context(Served("run", "Count", *flags))
        if watcher == "Chromium":
            page = stack.enter_context(browser.new_page())
            page.goto(served.link)
            page.locator("canvas").wait_for()
        elif watcher == "a stalled page":
            socket = stack.enter_context(served.socket(max_queue=1, close_timeout=0))
            socket.send(json.dumps({"type": "watch", "run": served.runs()["runs"][0]["id"]}))
            next_message(socket, "frame")
        ready.set()
        result = served.result()[1]
    assert result["success"], result
    timeline = Timeline.read(Path(result["run_dir"]))
    times = [entry.seconds for entry in timeline.entries if entry.step]
    return 1000 * (times[-1] - times[1]) / (len(times) - 2)


def print_history(browser, screens: list[Path], repeats: int) -> None:
    small, large = (history(browser, screens, runs, steps, repeats) for runs, steps in ((100, 50), (1000, 500)))
    print("| ms | 100 runs, 50 steps | 1,000 runs, 500 steps | Ratio |\n|---|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:.0f} | {large[name]:.0f} | {large[name] / small[name]:.1f} |", flush=True)


def print_watching(browser, form, repeats: int) -> None:
    form.order("video")
    watchers = ("nobody", "a stalled page", "Chromium")
    rounds = [[step_time(browser, form, each) for each in watchers] for _ in range(repeats)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    print("\n| Watched by | ms a step | Ratio |\n|---|---|---|")
    for watcher, each in zip(watchers, medians, strict=True):
        print(f"| {watcher} | {each:.0f} | {each / medians[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("history", "watching"))
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home), open_form() as form:
        os.environ["DESKHAND_HOME"] = home
        screens = asyncio.run(pictures(form))
        with chromium() as browser:
            if given.only != "watching":
                print_history(browser, screens, given.repeats)
            if given.only != "history":
                print_watching(browser, form, given.repeats)
    print(f"\n{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
