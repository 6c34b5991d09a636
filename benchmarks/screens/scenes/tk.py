"""Scenes of Tk applications."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage


def idle(stage: Stage) -> None:
    launch.tk(stage, "idle", "-e", "total.py")
    stage.place("total.py", 20, 20, 700, 560)
    if stage.look.theme == "light":
        stage.click("Edit", "menuitem")
        stage.still("menu")
        stage.key("Escape", "Escape")
    stage.click("Edit", "menuitem")
    stage.click("Replace")
    stage.place("Replace", 560, 300)
    stage.type("price")
    stage.still("replace")
    stage.key("Escape")
    stage.click("Options", "menuitem")
    stage.click("Configure IDLE")
    stage.place("Settings", 600, 10)
    for page in ("Fonts", "Windows") if stage.look.theme == "light" else ("Shell", "Highlights"):
        stage.click(page, "tab")
        stage.still(page.lower())


def gitgui(stage: Stage) -> None:
    (stage.home / ".gitconfig").write_text("[user]\nname = Ann Lee\nemail = ann@example.com\n")
    (stage.home / ".gitignore").write_text(".*\n")
    for command in ("init -q -b main", "add notes.txt total.py", "commit -qm Start", "add orders.csv"):
        stage.run("git", *command.split())
    launch.tk(stage, "/usr/lib/git-core/git-gui")
    stage.place("Git Gui", 10, 10, 900, 600)
    stage.click(0, "area")
    stage.type("Add the orders of March")
    stage.click("Repository" if stage.look.theme == "light" else "Commit", "menuitem")
    stage.still("menu")
    stage.key("Escape", "Escape", "ctrl+n")
    stage.place("Create Branch", 700, 160)
    stage.type("prices")
    stage.still("branch")
    stage.click("Cancel")
    stage.click("Edit", "menuitem")
    stage.click("Options")
    stage.place("Options", 120, 0)
    stage.still("options")
