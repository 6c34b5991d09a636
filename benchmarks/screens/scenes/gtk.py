"""Scenes of GTK applications."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage


def mousepad(stage: Stage) -> None:
    launch.native(stage, "mousepad", "notes.txt", "total.py")
    stage.place("Mousepad", 60, 40, 760, 520)
    if stage.look.theme == "light":
        stage.click("Search")
        stage.still("menu")
        stage.key("Escape", "ctrl+r")
        stage.type("washers")
        stage.click("Match case")
        stage.still("replace")
        stage.key("Escape", "ctrl+shift+s")
        stage.place("Save As", 300, 120, 860, 560)
        stage.still("save")
        return
    stage.click("Edit")
    stage.click("Preferences")
    stage.place("Preferences", 700, 120)
    stage.click("Show line numbers")
    stage.still("view")
    stage.click("Window", "tab")
    stage.still("window")


def galculator(stage: Stage) -> None:
    launch.native(stage, "galculator")
    stage.place("galculator", 40, 60)
    stage.type("1042")
    stage.click("Edit")
    stage.click("Preferences")
    stage.place("Preferences", 520, 60)
    stage.still("preferences")
    stage.click(2, "tab")
    stage.still("constants")


def thunar(stage: Stage) -> None:
    launch.native(stage, "thunar")
    stage.place("Thunar", 30, 30, 800, 520)
    stage.key("ctrl+2")
    stage.click("View")
    stage.still("menu")
    stage.key("Escape")
    stage.click("Edit")
    stage.click("Preferences")
    stage.place("Preferences", 600, 20)
    for page in ("Display", "Behavior") if stage.look.dark else ("Side Pane",):
        stage.click(page, "tab")
        stage.still(page.lower().replace(" ", ""))


def libreoffice(stage: Stage) -> None:
    settings = stage.home / ".config/libreoffice/4/user/registrymodifications.xcu"
    settings.parent.mkdir(parents=True)
    quiet = {"Office.Common/Misc": {"ShowTipOfTheDay": "false"}, "Setup/Product": {"ooSetupLastVersion": "99.0"}}
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in quiet.items()
        for name, value in values.items()
    )
    settings.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')
    launch.native(stage, "localc", "--nologo", "orders.csv", program="soffice.bin", SAL_USE_VCLPLUGIN="gtk3")
    stage.window("Text Import")
    if not stage.look.dark:
        stage.still("import")
    stage.key("Return")
    stage.place("orders.csv - LibreOffice", 0, 0, 1276, 760)
    if stage.look.dark:
        stage.key("ctrl+h")
        stage.window("Find and Replace")
        stage.type("Hinges")
        stage.still("replace")
        stage.key("Escape")
    else:
        stage.key("alt+o")
        stage.still("menu")
        stage.key("Escape", "Escape")
    stage.key("ctrl+1")
    stage.window("Format Cells")
    stage.click("Alignment" if stage.look.dark else "Numbers", "tab")
    stage.still("cells")


def gimp(stage: Stage) -> None:
    launch.accessible(stage, "gimp", "--no-splash", "--no-data", "photo.png", GTK_MODULES="gail:atk-bridge")
    stage.place("photo", 0, 0, 1276, 760)
    stage.click("Image", "menuitem")
    stage.still("menu")
    stage.click("Scale Image")
    stage.window("Scale Image")
    stage.still("scale")
    stage.key("Escape")
    stage.click("Edit", "menuitem")
    stage.click("Preferences")
    stage.window("Preferences")
    stage.still("preferences")


def inkscape(stage: Stage) -> None:
    launch.native(stage, "inkscape", "drawing.svg")
    stage.place("drawing.svg", 0, 0, 1276, 760)
    stage.key("ctrl+a", "ctrl+shift+f")
    stage.still("fill")
    stage.key("ctrl+shift+d")
    stage.still("document")
    stage.click("Object", "menuitem")
    stage.still("menu")


def gnucash(stage: Stage) -> None:
    stage.run("gsettings", "set", "org.gnucash.GnuCash.dialogs.new-user", "first-startup", "false")
    stage.run("gsettings", "set", "org.gnucash.GnuCash.dialogs.totd", "show-at-startup", "false")
    launch.native(stage, "gnucash", "--nofile")
    stage.place("- GnuCash", 10, 10, 1100, 700)
    stage.click("Business", "menuitem")
    if stage.look.dark:
        stage.still("menu")
    stage.click("Customer", "menuitem")
    stage.click("New Customer")
    stage.window("New Customer")
    stage.fill(1, "Lind Hardware")
    stage.fill(2, "Greta Lind")
    stage.click(3, "field")
    stage.still("customer")
    stage.click("Cancel")
    stage.click("Edit", "menuitem")
    stage.click("Preferences")
    stage.window("Preferences")
    for page in ("Register", "Business") if stage.look.dark else ("Accounts", "General", "Numbers"):
        stage.click(page, "tab")
        stage.still(page.lower())


def filezilla(stage: Stage) -> None:
    launch.native(stage, "filezilla")
    stage.window("Welcome")
    stage.click("OK")
    stage.place("FileZilla", 10, 10, 1240, 720)
    stage.fill(0, "files.example")
    stage.fill(1, "ann")
    stage.click("Transfer", "menuitem")
    stage.still("menu")
    stage.key("Escape", "ctrl+s")
    stage.window("Site Manager")
    stage.click("New site")
    stage.type("Supplier\n")
    if stage.look.theme == "flat":
        stage.click("Transfer Settings", "tab")
    stage.still("sites")
    stage.click("Cancel")
    stage.click("Edit", "menuitem")
    stage.click("Settings")
    stage.window("Settings")
    stage.key(*["Down"] * (2 if stage.look.theme == "flat" else 0))
    stage.still("settings")
