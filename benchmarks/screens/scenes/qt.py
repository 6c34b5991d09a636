"""Scenes of Qt applications."""

from benchmarks.screens import launch
from benchmarks.screens.stage import Stage


def keepassxc(stage: Stage) -> None:
    settings = stage.home / ".config/keepassxc/keepassxc.ini"
    settings.parent.mkdir()
    settings.write_text(f"[General]\nUpdateCheckMessageShown=true\n[GUI]\nApplicationTheme={stage.look.theme}\n")
    stage.run("keepassxc-cli", "db-create", "-p", "-t", "100", "vault.kdbx", input="sample\nsample\n")
    for title, user in (("Bank", "ann.lee"), ("Mail", "omar"), ("Supplier portal", "purchasing")):
        stage.run("keepassxc-cli", "add", "-q", "-u", user, "vault.kdbx", title, input="sample\n")
    launch.native(stage, "keepassxc", "vault.kdbx")
    stage.place("KeePassXC", 80, 40, 1040, 720)
    stage.type("sample")
    if not stage.look.dark:
        stage.still("unlock")
    stage.key("Return")
    stage.rest(1)
    if stage.look.dark:
        stage.click("Entries")
        stage.still("menu")
        stage.key("Escape", "Escape")
    stage.key("ctrl+n")
    stage.type("Carrier\tgreta.lind")
    stage.still("entry")
    stage.click("Settings", "icon")
    if stage.look.dark:
        stage.click("Security", "item")
    stage.still("settings")


def sqlitebrowser(stage: Stage) -> None:
    launch.native(stage, "sqlitebrowser", "orders.db")
    stage.place("DB Browser", 20, 40, 1200, 720)
    stage.click("Browse Data", "tab")
    stage.still("browse")
    stage.click("Edit", "menuitem")
    if stage.look.theme == "classic":
        stage.still("menu")
    stage.click("Preferences")
    stage.window("Preferences")
    for page in ("General", "SQL") if stage.look.theme == "classic" else ("Data Browser",):
        stage.click(page, "tab")
        stage.still(page.lower().replace(" ", ""))


def qbittorrent(stage: Stage) -> None:
    settings = stage.home / ".config/qBittorrent/qBittorrent.conf"
    settings.parent.mkdir()
    offline = "".join(f"Session\\{each}Enabled=false\n" for each in ("DHT", "LSD", "PeX"))
    settings.write_text(
        f"[LegalNotice]\nAccepted=true\n[BitTorrent]\n{offline}[Network]\nPortForwardingEnabled=false\n"
    )
    launch.native(stage, "qbittorrent")
    stage.place("qBittorrent v", 10, 40, 1100, 680)
    stage.click("View" if stage.look.dark else "Tools", "menuitem")
    stage.still("menu")
    stage.key("Escape", "Escape", "alt+o")
    stage.place("Preferences", 300, 60, 920, 720)
    for page in ("Behavior", "Speed") if stage.look.dark else ("Downloads", "Connection", "BitTorrent"):
        stage.click(page, "item")
        stage.still(page.lower())
