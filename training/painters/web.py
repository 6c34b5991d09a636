"""Paints forms in headless Chromium: unstyled, in random design systems, or imitating Windows and macOS."""

import base64
import io
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from training.forms import Node
from training.painters import web_forms, web_looks

_HERE = Path(__file__).parent
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
          "--no-first-run", "--disable-gpu", "--enable-lcd-text"]  # fmt: skip
_TAHOMA = Path("/usr/share/wine/fonts/tahoma.ttf")
_VIEW = {"width": 2300, "height": 1700}


def _job(seed: str) -> Node:
    rng = Random(seed)
    look = web_looks.look(rng)
    return {"look": look, "form": web_forms.sheet(rng, look), "seed": rng.randrange(2**31)}


def _pictures(rng: Random) -> list[str]:
    """Coloured icons as data addresses."""
    folders = [
        f"Tango/{size}/{sort}" for size in ("16x16", "32x32") for sort in ("actions", "apps", "places", "devices")
    ]
    paths = sorted(
        p for folder in folders for p in Path("/usr/share/icons", folder).glob("*.png") if not p.is_symlink()
    )
    paths = rng.sample(paths, min(400, len(paths)))
    return ["data:image/png;base64," + base64.b64encode(path.read_bytes()).decode() for path in paths]


def _painted(page: Page, count: int, seed: str) -> Iterator[tuple[Image.Image, Node]]:
    """Fills the page with as many sheets as fit, and cuts them out of one screenshot."""
    devtools, made, waiting = page.context.new_cdp_session(page), 0, []
    while True:
        while len(waiting) < 24:
            waiting.append(_job(f"web {seed} {made}"))
            made += 1
        answer = json.loads(page.evaluate("jobs => paint(JSON.parse(jobs))", json.dumps(waiting)))
        waiting = [waiting[index] for index in answer["left"]]
        shot = devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        image = Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")
        for labels in answer["sheets"]:
            yield image.crop(labels.pop("crop")), labels
            count -= 1
            if count <= 0:
                return


def main(folder: str, count: str, seed: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        environment = {**os.environ, "FONTCONFIG_FILE": str(_HERE / "web_fonts.conf")}
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS, env=environment)
        page = browser.new_page(viewport=_VIEW)
        page.set_content("<!doctype html><body>")
        for name in ("web.css", "web_skins.css"):
            page.add_style_tag(content=(_HERE / name).read_text())
        for name in ("web_controls.js", "web_layout.js", "web_measure.js"):
            page.add_script_tag(content=(_HERE / name).read_text())
        page.evaluate("font => loadSmoothTahoma(font)", base64.b64encode(_TAHOMA.read_bytes()).decode())
        page.evaluate("pictures => loadPictures(pictures)", _pictures(Random(seed)))
        for number, (image, labels) in enumerate(_painted(page, int(count), seed), 1):
            path = Path(folder, f"web-{number:05}.png")
            image.save(path, compress_level=1)
            path.with_suffix(".json").write_text(json.dumps(labels))
        browser.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
