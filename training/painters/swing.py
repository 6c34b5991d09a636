"""Paints forms with Java Swing: hands them, as XML, to the Java program in `swing_java`. Needs an X display."""

import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from training import forms

_SOURCES = Path(__file__).with_name("swing_java")
_EXPORTS = ["--add-exports", "java.desktop/sun.print=ALL-UNNAMED"]


def _element(name: str, value: object) -> ElementTree.Element:
    """Every key, and every item of a list, is an element of its own."""
    element = ElementTree.Element(name)
    if isinstance(value, dict):
        element.extend(_element(key, item) for key, item in value.items() if item is not None)
    elif isinstance(value, list):
        element.extend([_element("item", item) for item in value])
    else:
        element.text = str(value)
    return element


def main(folder: str, count: str, seed: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    # Twice as many as asked for, as some come out too large.
    sheets = [forms.sheet(Random(f"swing {seed} {number}")) for number in range(2 * int(count) + 10)]
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run(
            [
                "javac",
                *_EXPORTS,
                "-XDignore.symbol.file",
                "-encoding",
                "UTF-8",
                "-d",
                classes,
                *_SOURCES.glob("*.java"),
            ],
            check=True,
        )
        command = [
            "java",
            *_EXPORTS,
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classes,
            "Painter",
            folder,
            count,
            seed,
        ]
        subprocess.run(command, input=ElementTree.tostring(_element("sheets", sheets)), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
