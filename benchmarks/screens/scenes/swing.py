"""Scenes of Swing applications. The theme `light` is Metal, and `flat` is Nimbus."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage

STYLES = {"light": "javax.swing.plaf.metal.MetalLookAndFeel", "flat": "javax.swing.plaf.nimbus.NimbusLookAndFeel"}


def jconsole(stage: Stage) -> None:
    launch.swing(stage, "jconsole", f"-J-Dswing.defaultlaf={STYLES[stage.look.theme]}", "-interval=600")
    stage.place("Java Monitoring", 100, 20, 1000, 730)
    stage.click("Remote Process")
    stage.fill(0, "localhost:0")
    stage.fill(1, "ann")
    stage.still("connect")
    stage.click("Remote Process")
    stage.click("Connect", "button")
    stage.rest(2)
    stage.click("Memory" if stage.look.theme == "light" else "Threads", "tab")
    stage.still("monitor")
    stage.click("Window", "menuitem")
    stage.still("menu")


def jedit(stage: Stage) -> None:
    settings = stage.home / ".jedit/properties"
    settings.parent.mkdir()
    settings.write_text(f"firstTime=false\ntip.show=false\nlookAndFeel={STYLES[stage.look.theme]}\n")
    launch.swing(stage, "jedit", "-nosplash", "-noserver", "total.py")
    stage.place("jEdit", 10, 10, 900, 640)
    stage.click("Search" if stage.look.theme == "light" else "File", "menuitem")
    stage.still("menu")
    stage.key("Escape", "Escape", "ctrl+f")
    stage.place("Search And Replace", 560, 260)
    stage.type("orders")
    stage.still("search")
    stage.click("Close", "button")
    stage.click("Utilities", "menuitem")
    stage.click("Global Options")
    stage.place("Options", 300, 20, 940, 740)
    for page in ("General", "Editing") if stage.look.theme == "light" else ("Gutter",):
        stage.click(page, "item")
        stage.still(page.lower())
