"""Make the README's picture from run folders: python scripts/recording.py OUT.gif RUN_DIR..."""

import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from deskhand.runs.timeline import Timeline
from deskhand.vision.encode import decode
from deskhand.vision.marks import marked

FONT = ImageFont.truetype("DejaVuSans.ttf", 16)
MARGIN = 90  # the demo's screen is empty above and below its dialog


def pictures(timeline: Timeline) -> Iterator[Image.Image]:
    who = "The embedded model" if timeline.started.kind == "task" else "The routine learned from it, with no model"
    for entry in timeline.entries:
        if entry.step and entry.frame:
            frame = marked(decode((timeline.folder / entry.frame).read_bytes()), entry.step.action.points)
            width, height = frame.size
            picture = Image.new("RGB", (width, height - 2 * MARGIN + 64), "#20262e")
            picture.paste(Image.fromarray(frame.pixels[MARGIN:-MARGIN]), (0, 64))
            draw = ImageDraw.Draw(picture)
            draw.text(
                (14, 10), timeline.started.task if timeline.started.kind == "task" else "New values", "white", FONT
            )
            draw.text((14, 36), f"{who}. Step {entry.step.number}: {entry.step.action}", "#9fb3cc", FONT)
            yield picture


if __name__ == "__main__":
    first, *rest = (picture for folder in sys.argv[2:] for picture in pictures(Timeline.read(Path(folder))))
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=900, loop=0)
