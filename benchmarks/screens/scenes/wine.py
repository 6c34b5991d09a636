"""Scenes of Wine's own Windows programs."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage


def winecfg(stage: Stage) -> None:
    launch.wine(stage, "winecfg")
    stage.place("Wine configuration", 300, 60)
    for page in ("Applications", "Graphics", "Desktop") if stage.look.theme == "light" else ("Libraries", "Graphics"):
        stage.click(page, "tab")
        stage.still(page.lower())


def notepad(stage: Stage) -> None:
    launch.wine(stage, "notepad notes.txt")
    stage.place("Notepad", 40, 40, 760, 520)
    stage.click("Edit" if stage.look.theme == "light" else "File", "menuitem")
    stage.still("menu")
    stage.key("Escape", "Escape")
    if stage.look.theme == "light":
        stage.key("ctrl+h")
        stage.place("Replace", 520, 260)
        stage.type("hinges")
        stage.click("Match Case")
        stage.still("replace")
        return
    stage.key("ctrl+o")
    stage.place("Open", 480, 200)
    stage.still("open")
    stage.key("Escape")
    stage.click("File", "menuitem")
    stage.click("Page Se")
    stage.window("Page Setup")
    stage.still("page")


def wordpad(stage: Stage) -> None:
    launch.wine(stage, r'"C:\Program Files\Windows NT\Accessories\wordpad.exe" notes.txt')
    stage.place("Wordpad", 40, 40, 860, 560)
    stage.click("Edit", "menuitem")
    stage.still("menu")
    stage.key("Escape", "Escape")
    stage.click("View", "menuitem")
    stage.click("Options")
    stage.place("Options", 640, 200)
    stage.still("options")
    stage.key("Escape")
    stage.click("Format", "menuitem")
    stage.click("Font" if stage.look.theme == "light" else "Paragraph")
    stage.rest(1)
    stage.still("format")
