"""`deskhand inspect`."""

import asyncio
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_table, say, tell
from deskhand.core.errors import UsageError
from deskhand.core.text import one_line

if TYPE_CHECKING:
    from deskhand.core.frame import Frame
    from deskhand.settings import Options

Json = dict[str, Any]


def inspect(
    image: Path | None = None,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    desktop: flags.DesktopFlags | None = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> None:
    """Show what Deskhand sees on a desktop or in an image, with a target for each control. No input is sent.

    Parameters
    ----------
    image
        A screenshot. Without one, the desktop is read.
    output
        A PNG file to write, with each control outlined and numbered.
    """
    from deskhand.screen import report
    from deskhand.screen.reader import ScreenReader
    from deskhand.settings import load_settings
    from deskhand.vision import encode, marks, onnx

    if image and desktop and desktop.desktop:
        raise UsageError("Give either an image or --desktop, not both.")
    if image and output and output.exists() and image.exists() and output.samefile(image):
        raise UsageError(f"The marked picture would overwrite {image}. Give it a name of its own.")
    onnx.require("deskhand inspect")
    options = flags.options(desktop)
    screen = ScreenReader(load_settings(options)["recogniser"])
    frame = encode.load(image) if image else asyncio.run(_capture(options))
    seen = report.as_json(screen.read(frame))
    if output:
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_bytes(encode.png(marks.outlined(frame, _outlines(seen))))
        except OSError as error:
            raise UsageError(f"Cannot write {output}: {error.strerror}.") from None
        tell(f"Wrote {output}", "dim")
    print_json(seen) if as_json else _show(seen)


async def _capture(options: "Options") -> "Frame":
    from deskhand.api.driver import aconnect

    async with aconnect(**options) as driver:
        return await driver.controller.observe()


def _outlines(seen: Json) -> list[tuple[list[int], str, str]]:
    found = [(each["box"], "", "green") for each in seen["windows"] + seen["tables"]]
    found += [(each["box"], "", "orange" if each["unsure"] or each["cut_off"] else "blue") for each in seen["text"]]
    for number, each in enumerate(seen["controls"], 1):
        found.append((each["box"], str(number), "orange" if each["unsure"] or each["cut_off"] else "red"))
    return found


def _show(seen: Json) -> None:
    if not any(seen[part] for part in ("windows", "controls", "tables", "text")):
        say(f"Nothing was found on this {seen['width']}x{seen['height']} screen.")
    for window in seen["windows"]:
        states = (
            ["in front"] * window["active"]
            + ["partly covered"] * bool(window["covered"])
            + ["dimmed"] * window["dimmed"]
        )
        name = "Menu" if window["popup"] else f"Window {_quoted(window['title'])}"
        say(", ".join([f"{name} at {_place(window)}", *states]), "bold")
    if rows := [_row(number, each) for number, each in enumerate(seen["controls"], 1)]:
        say()
        print_table(["", "Kind", "Shows", "Target"], rows)
    for table in seen["tables"]:
        say(f"\nTable at {_place(table)}", "bold")
        for flag in ("unsure", "cut_off"):
            for row, column in table[flag]:
                table["rows"][row][column] += f" ({flag.replace('_', ' ')})"
        if table["headings"] or table["rows"]:
            print_table(table["headings"] or [""] * len(table["rows"][0]), table["rows"])
    if seen["text"]:
        say("\nOther text", "bold")
    for text in seen["text"]:
        say(" ".join([one_line(text["text"]), *(f"({doubt})" for doubt in _doubts(text))]))


def _row(number: int, control: Json) -> list[str]:
    from deskhand.screen.report import written

    shows = (
        [_quoted(control["value"][:40] + "..." * (len(control["value"]) > 40))] if control["value"] is not None else []
    )
    shows += {None: [], True: ["ticked"], False: ["not ticked"]}[control["checked"]]
    shows += [flag for flag in ("hidden", "selected") if control[flag]] + ["disabled"] * (not control["enabled"])
    target = written(control["target"]) if control["target"] else f"none, for {_quoted(control['name'] or '')}"
    return [str(number), control["kind"], ", ".join(shows + _doubts(control)), target]


def _doubts(thing: Json) -> list[str]:
    return ["unsure"] * thing["unsure"] + ["cut off"] * thing["cut_off"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _place(thing: Json) -> str:
    return "({}, {}), {}x{}".format(*thing["box"])
