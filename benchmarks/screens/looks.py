"""Themes and scales, and the settings that give them to each toolkit."""

from dataclasses import dataclass
from pathlib import Path

# For each theme: GTK's theme, Qt's style, Openbox's theme and the font.
THEMES = {
    "light": ("Adwaita", "Fusion", "Clearlooks", "DejaVu Sans 10"),
    "dark": ("Adwaita-dark", "Adwaita-Dark", "Onyx", "Cantarell 11"),
    "flat": ("Arc", "Adwaita", "Breeze-ob", "Liberation Sans 10"),
    "flatdark": ("Arc-Dark", "Adwaita-Dark", "Onyx-Citrus", "DejaVu Sans 9"),
    "classic": ("Greybird", "Windows", "Bear2", "Liberation Sans 9"),
}


@dataclass(frozen=True)
class Look:
    theme: str
    percent: int

    @property
    def scale(self) -> float:
        return self.percent / 100

    @property
    def dark(self) -> bool:
        return self.theme.endswith("dark")

    @property
    def size(self) -> tuple[int, int]:
        return round(1280 * self.scale), round(800 * self.scale)

    @property
    def dpi(self) -> int:
        return round(96 * self.scale)

    @property
    def whole_scale(self) -> int:
        """GTK and Swing scale only by whole numbers. Between those, GTK's text grows, and its controls with it."""
        return self.percent // 100

    def environment(self) -> dict[str, str]:
        return {
            "GDK_SCALE": str(self.whole_scale),
            "GDK_DPI_SCALE": str(1 / self.whole_scale),
            "QT_SCALE_FACTOR": str(self.scale),
            "QT_FONT_DPI": "96",
            "QT_STYLE_OVERRIDE": THEMES[self.theme][1],
            "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if self.dark else "prefer-light",
        }

    def write(self, home: Path) -> None:
        """Writes the settings files of GTK and Openbox."""
        gtk, _, frames, font = THEMES[self.theme]
        common = f'gtk-theme-name="{gtk}"\ngtk-font-name="{font}"\ngtk-icon-theme-name="Adwaita"\n'
        common += "gtk-enable-animations=0\ngtk-cursor-blink=0\n"
        settings = "[Settings]\n" + common.replace('"', "")
        places = ("ActiveWindow", "InactiveWindow")
        fonts = "".join(
            f'<font place="{each}"><name>{font.rsplit(" ", 1)[0]}</name><size>10</size></font>' for each in places
        )
        files = {
            ".gtkrc-2.0": common,
            ".config/gtk-3.0/settings.ini": settings,
            ".config/gtk-4.0/settings.ini": settings,
            ".config/openbox/rc.xml": '<openbox_config xmlns="http://openbox.org/3.4/rc">'
            f"<theme><name>{frames}</name><titleLayout>NLIMC</titleLayout>{fonts}</theme>"
            '<mouse><context name="Client"><mousebind button="Left" action="Press">'
            '<action name="Focus"/><action name="Raise"/></mousebind></context></mouse></openbox_config>',
        }
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
