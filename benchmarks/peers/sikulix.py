"""The job in SikuliX's Jython, at its fastest: pictures in a small region, no delays, and no text recognition."""

import json

from sikuli import Key, Pattern, Region, Settings

Settings.MoveMouseDelay, Settings.TypeDelay, Settings.WaitScanRate, Settings.ActionLogs = 0, 0, 100, False
job = json.load(open("job.json"))  # noqa: SIM115, PTH123 (Python 2)
window = Region(*job["window"])
for row in job["rows"]:
    for label in job["labels"]:
        window.click(Pattern(job["folder"] + "/" + label + ".png").targetOffset(150, 0))
        window.type("a", Key.CTRL)
        window.type(row[label])
    window.click(job["folder"] + "/Save.png")
    window.wait(Pattern(job["folder"] + "/Saved.png").similar(0.9), 10)
