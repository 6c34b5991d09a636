"""Random styles, palettes and style sheets for Qt."""

from random import Random

from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QApplication

from training.painters import native

_STYLES = {"Fusion": 50, "Windows": 8, "Breeze": 16, "Adwaita": 5, "Adwaita-Dark": 3, "cleanlooks": 4, "plastique": 4,
           "motif": 1, "flat": 10}  # fmt: skip


def dress(rng: Random) -> tuple[bool, str]:
    """Set the application's style and palette. Returns whether they are dark, and a style sheet for the window."""
    name = native.weighted(rng, _STYLES)
    style = QApplication.setStyle("Fusion" if name == "flat" else name)
    palette = style.standardPalette()
    if name in ("Breeze", "flat") or (name in ("Fusion", "Windows") and rng.random() < 0.55):
        palette = _palette(rng, dark=rng.random() < 0.4)
    QApplication.setPalette(palette)
    return palette.window().color().lightness() < 128, _flat(rng, palette) if name == "flat" else ""


def _palette(rng: Random, dark: bool) -> QPalette:
    hue, tint = rng.randrange(360), rng.choice([0, 0, 8, 16, 40])

    def shade(light: tuple[int, int], in_dark: tuple[int, int]) -> QColor:
        return QColor.fromHsl(hue, tint, rng.randint(*(in_dark if dark else light)))

    window, base, text = shade((212, 250), (36, 68)), shade((250, 255), (20, 48)), shade((0, 50), (205, 255))
    palette = QPalette(shade((220, 252), (48, 82)), window)
    accent = QColor.fromHsl(rng.choice([205, 212, rng.randrange(360)]), rng.randint(110, 220), rng.randint(85, 135))
    for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
        palette.setColor(role, text)
        palette.setColor(QPalette.Disabled, role, shade((145, 175), (110, 130)))
    palette.setColor(QPalette.Base, base)
    palette.setColor(QPalette.Disabled, QPalette.Base, window)
    palette.setColor(QPalette.AlternateBase, base.lighter(125) if dark else base.darker(104))
    palette.setColor(QPalette.PlaceholderText, QColor(135, 135, 135))
    palette.setColor(QPalette.Highlight, accent)
    palette.setColor(QPalette.HighlightedText, QColor("white"))
    palette.setColor(QPalette.Link, QColor("#5aa9f0" if dark else "#1558c0"))
    return palette


def _flat(rng: Random, palette: QPalette) -> str:
    window = palette.window().color()
    edge = (window.lighter(170) if window.lightness() < 128 else window.darker(rng.randint(115, 150))).name()
    border, radius, pad = f"1px solid {edge}", rng.randint(0, 7), rng.randint(2, 7)
    field = rng.choice([f"border: {border}; border-radius: {radius}px"] * 3 + [f"border: 0; border-bottom: {border}"])
    button = rng.choice([f"border: {border}; background: palette(button)", f"border: 0; background: {edge}"])
    tab = rng.choice(["border-bottom: 2px solid palette(highlight)", f"background: palette(base); border: {border}"])
    return f"""
        QLineEdit {{ {field}; padding: {pad}px; background: palette(base) }}
        QLineEdit:focus {{ border-color: palette(highlight) }}
        QComboBox, QAbstractSpinBox {{ min-height: {18 + 2 * pad}px }}
        QPushButton {{ {button}; border-radius: {radius}px; padding: {pad}px {8 + pad}px }}
        QPushButton:default:enabled {{ background: palette(highlight); color: white }}
        QPushButton:checked {{ background: palette(dark) }}
        QTabBar::tab {{ border: 0; padding: {pad + 2}px 12px }}
        QTabBar::tab:selected {{ {tab} }}
        QHeaderView::section {{ border: 0; border-right: {border}; border-bottom: {border}; padding: {pad}px;
                                background: palette(window) }}
        QGroupBox {{ border: {border}; border-radius: {radius}px; margin-top: 10px; padding-top: 10px }}
        QGroupBox::title {{ subcontrol-origin: margin; left: 9px; padding: 0 3px }}
        QScrollBar {{ background: palette(window) }}
        QScrollBar:vertical {{ width: {7 + pad}px }}
        QScrollBar:horizontal {{ height: {7 + pad}px }}
        QScrollBar::handle {{ background: {edge}; border-radius: 3px; margin: 1px }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
    """
