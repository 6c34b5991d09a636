"""Starts an application together with the probe that asks it for its controls."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.screens.stage import Stage

PROBES = Path(__file__).with_name("probes")
_MODULES = {"GTK 3": "gtk3_widgets", "GTK 4": "gtk4_widgets", "Qt": "qt_widgets"}


def native(stage: Stage, *command: str, program: str | None = None, **env: str) -> None:
    """GTK 3, GTK 4 and Qt. Their widgets say what AT-SPI does not: whether a name is painted, and a text fits."""
    library, module = stage.tools / "python.so", _MODULES[stage.toolkit]
    stage.run("gcc", "-shared", "-fPIC", "-std=gnu11", "-o", library, PROBES / "python.c")
    code = f"import json, os, pathlib, {module}\n"
    code += f"pathlib.Path(os.environ['PROBE_ANSWER']).write_text(json.dumps({module}.surfaces()) + '\\n')"
    env |= {"LD_PRELOAD": str(library), "PYTHONPATH": str(PROBES), "PYTHONDONTWRITEBYTECODE": "1", "PROBE_CODE": code}
    env |= _asked(stage, stage.look.scale if stage.toolkit == "Qt" else stage.look.whole_scale)
    if stage.toolkit == "GTK 4":
        stage.start("xcompmgr")  # without a compositor, a popover has a black margin
        stage.run("xrdb", "-nocpp", "-merge", input=f"Xft.dpi: {stage.look.dpi // stage.look.whole_scale}\n")
    stage.start(*command, PROBE_PROGRAM=program or command[0], NO_AT_BRIDGE="1", GTK_A11Y="none", **env)


def accessible(stage: Stage, *command: str, **env: str) -> None:
    """GTK 2, over AT-SPI."""
    stage.start("/usr/libexec/at-spi-bus-launcher", "--launch-immediately", "--a11y=1")
    stage.rest()
    stage.start(*command, **env)
    stage.probe = lambda: json.loads(stage.run("/usr/bin/python3", PROBES / "atspi.py", str(stage.look.scale)))


def swing(stage: Stage, *command: str) -> None:
    jar, manifest = stage.tools / "probe.jar", stage.tools / "manifest"
    manifest.write_text("Premain-Class: Probe\n")
    stage.run("javac", "-d", stage.tools, PROBES / "Probe.java")
    stage.run("jar", "cfm", jar, manifest, "-C", stage.tools, "Probe.class")
    options = f"-javaagent:{jar} -Duser.home={stage.home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    stage.start(*command, JAVA_TOOL_OPTIONS=options, **_asked(stage, stage.look.whole_scale))


def tk(stage: Stage, program: str, *arguments: str) -> None:
    """A Tcl script, or IDLE, which like any Tkinter program reads a profile that bears its class name."""
    loader = stage.home / ".Idle.tcl" if program == "idle" else stage.tools / Path(program).name
    loader.write_text(f"source {{{PROBES / 'tk.tcl'}}}\n")
    if program != "idle":
        loader.write_text(f"{loader.read_text()}set argv0 {program}\nsource $argv0\n")
    stage.start(*([program] if program == "idle" else ["wish", loader, "--"]), *arguments, **_asked(stage, 1))


def wine(stage: Stage, command: str) -> None:
    """The theme `classic` is Wine's look without a visual style."""
    library, starter = stage.tools / "probe.dll", stage.tools / "start.exe"
    stage.run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, PROBES / "win32.c", "-lgdi32")
    stage.run("x86_64-w64-mingw32-gcc", "-mwindows", "-o", starter, PROBES / "win32_start.c")
    stage.env |= {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
    settings = f'REGEDIT4\n[HKEY_CURRENT_USER\\Control Panel\\Desktop]\n"LogPixels"=dword:{stage.look.dpi:08x}\n'
    if stage.look.theme == "classic":
        settings += (
            '[HKEY_CURRENT_USER\\Software\\Microsoft\\Windows\\CurrentVersion\\ThemeManager]\n"ThemeActive"="0"\n'
        )
        settings += "[-HKEY_CURRENT_USER\\Control Panel\\Colors]\n"
    (stage.tools / "look.reg").write_text(settings)
    stage.run("sh", "-c", f"(wine regedit /S {stage.tools}/look.reg; wineserver -w) >/dev/null 2>&1")
    stage.start(
        "wine", starter, f"Z:{library}", command, **{key: f"Z:{path}" for key, path in _asked(stage, 1).items()}
    )


@contextmanager
def browser(stage: Stage, address: str) -> Iterator[Page]:
    """Chromium without its toolbar, of which the page can say nothing."""
    options = [f"--app={address}", f"--force-device-scale-factor={stage.look.scale}", "--disable-gpu", "--test-type"]
    settings = stage.tools / "chromium/Default/Preferences"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"credentials_enable_service": False}))
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            stage.tools / "chromium",
            executable_path="/usr/bin/chromium",
            args=[*options, "--window-size=1200,740", "--window-position=40,10"],
            env=stage.env | {"GDK_SCALE": "1"},
            headless=False,
            no_viewport=True,
            color_scheme="dark" if stage.look.dark else "light",
        )
        page = context.pages[0]
        page.goto(address)

        def probe() -> list[dict]:
            controls, height = page.evaluate((PROBES / "page.js").read_text()), page.evaluate("innerHeight")
            window = stage.window("")
            above = window.inside[3] - round(height * stage.look.scale)
            return _scaled([{"window": window.id, "down": above, "controls": controls}], stage.look.scale)

        stage.probe = probe
        yield page


def _asked(stage: Stage, factor: float) -> dict[str, str]:
    """Has the stage ask a probe inside the application, through two files. Returns the variables that name them."""
    ask, answer = stage.tools / "ask", stage.tools / "answer"

    def probe() -> list[dict]:
        answer.write_text("")
        ask.touch()
        for _ in range(150):
            time.sleep(0.1)
            if (text := answer.read_text()).endswith("]\n"):
                return _scaled(json.loads(text, strict=False), factor)
        raise LookupError("the probe does not answer")

    stage.probe = probe
    return {"PROBE_ASK": str(ask), "PROBE_ANSWER": str(answer)}


def _scaled(surfaces: list[dict], factor: float) -> list[dict]:
    for each in (*surfaces, *(control for surface in surfaces for control in surface["controls"])):
        for key in ("box", "clip", "name_box"):
            each[key] = each.get(key) and [round(number * factor) for number in each[key]]
        each["covers"] = [[round(number * factor) for number in box] for box in each.get("covers", [])]
    return surfaces
