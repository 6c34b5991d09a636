"""Scenes of GTK 4 applications."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage


def texteditor(stage: Stage) -> None:
    launch.native(stage, "gnome-text-editor", "total.py", "notes.txt")
    stage.place("Text Editor", 60, 40, 820, 600)
    stage.key("F10")
    stage.still("menu")
    stage.key("Escape", "ctrl+h")
    stage.type("washers")
    stage.still("replace")
    stage.key("Escape", "ctrl+comma")
    stage.place("Preferences", 560, 30, 640, 740)
    x, y, width, height = stage.window("Preferences").box
    for _ in range(6):
        stage.click_at(x + width // 20, y + height // 2, button=5)
    stage.still("preferences")


def calculator(stage: Stage) -> None:
    stage.run("gsettings", "set", "org.gnome.calculator", "refresh-interval", "0")
    stage.run("gsettings", "set", "org.gnome.calculator", "button-mode", "financial" if stage.look.dark else "advanced")
    launch.native(stage, "gnome-calculator")
    stage.place("Calculator", 40, 60)
    stage.type("12*35")
    stage.key("Return")
    stage.still("keys")
    stage.click(0, "icon")
    stage.still("menu")
    stage.click("Preferences")
    stage.place("Preferences", 600, 330)
    stage.still("preferences")
