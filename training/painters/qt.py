"""Paint sheets with Qt 5, in many styles and palettes."""

import itertools
import multiprocessing
import os
import sys
from pathlib import Path
from random import Random

from PIL import Image
from PyQt5 import sip
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QFont, QIcon, QImage
from PyQt5.QtWidgets import QApplication

from training import forms
from training.painters import native, qt_looks
from training.painters.qt_labels import read
from training.painters.qt_views import Builder

_ICONS = ["breeze/actions/22", "breeze/actions/16", "gnome/24x24/*", "Tango/32x32/*", "elementary-xfce/actions/24",
          "Adwaita/24x24/legacy", "elementary-xfce/places/48"]  # fmt: skip
_BATCH = 50


def paint(rng: Random, icons: dict[str, list[QIcon]], scale: float) -> native.Sheet | None:
    node, (family, points) = forms.sheet(rng), native.font(rng)
    dark, style_sheet = qt_looks.dress(rng)
    font = QFont(family, points)
    font.setStyleStrategy(QFont.NoAntialias if rng.random() < 0.05 else QFont.PreferDefault)
    QApplication.setFont(font)
    builder = Builder(rng, rng.choice([icons[name] for name in icons if not (dark and "breeze" in name)]))
    window = builder.build(node)
    window.setStyleSheet(style_sheet)
    window.setAttribute(Qt.WA_DontShowOnScreen)
    window.setAttribute(Qt.WA_TranslucentBackground, False)
    window.show()
    QApplication.processEvents()
    builder.finish(window)
    QApplication.processEvents()
    sheet = None
    if window.width() <= native.LARGEST[0] and window.height() <= native.LARGEST[1]:
        picture = QImage(window.size() * scale, QImage.Format_RGB32)
        picture.setDevicePixelRatio(scale)
        picture.fill(window.palette().window().color())
        window.render(picture)
        pixels = picture.constBits().asstring(picture.sizeInBytes())
        image = Image.frombytes("RGB", (picture.width(), picture.height()), pixels, "raw", "BGRX")
        sheet = native.Sheet(image, "popup" if node["type"] == "menu" else "window", scale, scale)
        read(window, sheet)
    window.close()
    sip.delete(window)
    return sheet


def paint_batch(folder: str, numbers: range, seed: int, scale: float) -> None:
    """Runs in a process of its own, because Qt reads its scale once."""
    rng = Random(f"qt look {seed} {numbers.start}")
    os.environ.update(QT_SCALE_FACTOR=str(scale), QT_FONT_DPI="96", QT_QPA_PLATFORM="xcb", QT_XCB_GL_INTEGRATION="none",
                      QT_SUBPIXEL_AA_TYPE=rng.choice(["", "", "RGB"]), QT_LOGGING_RULES="*=false")  # fmt: skip
    application = QApplication([])
    application.setAttribute(Qt.AA_UseHighDpiPixmaps)
    application.setCursorFlashTime(0)
    files = {name: sorted(Path("/usr/share/icons").glob(f"{name}/*.[ps][nv]g")) for name in _ICONS}
    icons = {name: [QIcon(str(path)) for path in rng.choices(paths, k=40)] for name, paths in files.items() if paths}
    for number in numbers:
        tries = (paint(Random(f"qt {seed} {number} {attempt}"), icons, scale) for attempt in itertools.count())
        next(filter(None, tries)).save(folder, "qt", number + 1)
    os._exit(0)  # Some styles crash as they are unloaded.


def main(folder: str, count: int, seed: int) -> None:
    size = min(_BATCH, 1 + count // 4)
    for batch, start in enumerate(range(0, count, size)):
        work = folder, range(start, min(count, start + size)), seed, native.scale_of(batch)
        process = multiprocessing.Process(target=paint_batch, args=work)
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"Qt stopped with status {process.exitcode} in the batch from sheet {start + 1}.")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
