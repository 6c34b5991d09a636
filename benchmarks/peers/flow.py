"""The job in OpenAdapt Flow, run by that tool's own Python: record it once, compile it, and replay it for each row."""

import io
import json
import subprocess
from pathlib import Path

from openadapt_flow.compiler import compile_recording
from openadapt_flow.recorder import Recorder
from openadapt_flow.runtime.replayer import Replayer
from PIL import ImageGrab


class Display:
    """Flow's `Backend`, on the X display."""

    viewport = (1280, 800)

    def screenshot(self):
        ImageGrab.grab().save(image := io.BytesIO(), "PNG", compress_level=1)
        return image.getvalue()

    def click(self, x, y, *, double=False):
        xdotool("mousemove", x, y, "click", "--repeat", 1 + double, "--delay", 1, 1)

    def type_text(self, text):
        xdotool("type", "--delay", 0, text)

    def press(self, key):
        xdotool("key", key.replace("ControlOrMeta", "ctrl"))

    def scroll(self, dx, dy):
        xdotool("click", 5 if dy > 0 else 4)


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True)


job, display = json.loads(Path("job.json").read_text()), Display()
recorder = Recorder(display, "recording")
for label, example in job["example"].items():
    recorder.click(*job["points"][label])
    recorder.hotkey(["Control"], "a")
    recorder.type_text(example, param=label)
recorder.click(*job["points"]["Save"])
workflow = compile_recording(recorder.finish(), "bundle", name="order")
for number, row in enumerate(job["rows"]):
    report = Replayer(display).run(workflow, params=row, bundle_dir=Path("bundle"), run_dir=Path(f"run{number}"))
    if not report.success:
        print("Flow did not call the row a success:", [each.error for each in report.results if each.error])
