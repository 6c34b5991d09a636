"""Build the controls and layouts of a form in Qt. A widget's name is the role of its texts, or its kind of pane."""

import html
from random import Random

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import QDate, Qt
from PyQt5.QtGui import QIcon, QImage, QPixmap

from training import words
from training.forms import Node
from training.painters import native


def laid(layout: W.QLayout, spacing: int, margin: int = 0, widget: W.QWidget | None = None) -> W.QWidget:
    widget = W.QWidget() if widget is None else widget
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


class Controls:
    """Has one method for each type of node, together with `qt_views.Builder`."""

    def __init__(self, rng: Random, icons: list[QIcon]) -> None:
        self.rng, self.pictures = rng, icons
        self.mnemonic, self.gap, self.later, self.focused = "&" * self.chance(0.4), rng.randint(3, 9), [], None

    def build(self, node: Node) -> W.QWidget:
        widget = getattr(self, node["type"])(node)
        widget.setEnabled(node.get("enabled", True))
        widget.setAttribute(Qt.WA_UnderMouse, node.get("hover", False))
        if node.get("focus") and node["type"] in ("field", "spinbox", "list", "button", "area"):
            self.focused = widget, node
        return widget

    def finish(self, window: W.QWidget) -> None:
        """Set the states that need a window that shows."""
        if self.chance(0.92):
            window.setFocus()
            W.QApplication.setActiveWindow(window)
            if self.focused:
                widget, node = self.focused
                window.setAttribute(Qt.WA_KeyboardFocusChange)
                widget.setFocus()
                if node.get("selected"):
                    widget.selectAll()
        for step in self.later:
            step()

    def chance(self, chance: float) -> bool:
        return self.rng.random() < chance

    def image(self, wanted: bool = True) -> QIcon:
        return self.rng.choice(self.pictures) if wanted else QIcon()

    def words(self, text: str) -> str:
        return self.mnemonic * text[:1].isalpha() + text

    def beside(self, *widgets: W.QWidget, size: int = 0) -> W.QWidget:
        """A row that starts with a picture, if that has a `size`."""
        layout = W.QHBoxLayout()
        if size:
            layout.addWidget(W.QLabel(pixmap=self.image().pixmap(size)))
        for widget in widgets:
            layout.addWidget(widget, 1)
        return laid(layout, self.gap)

    def window(self, node: Node) -> W.QWidget:
        layout = W.QVBoxLayout()
        for child in node["children"]:
            layout.addWidget(self.build(child), int(child.get("grow", False)))
        window = laid(layout, node["spacing"], node["margin"])
        self.later.append(lambda: window.resize(max(node["width"], window.sizeHint().width() * (not node["height"])),
                                                node["height"] or window.sizeHint().height()))  # fmt: skip
        return window

    def row(self, node: Node) -> W.QWidget:
        layout, align = W.QHBoxLayout(), node.get("align")
        if align in ("end", "centre"):
            layout.addStretch()
        for child in node["children"]:
            widget = self.build(child)
            if child.get("grow") and self.chance(0.15):
                dock = W.QDockWidget(words.caption(self.rng, 2), objectName="legend")
                dock.setWidget(widget)
                widget = dock
            layout.addWidget(widget, int(child.get("grow", False)))
        if align == "centre" or (not align and not node.get("grow") and self.chance(0.3)):
            layout.addStretch()
        return laid(layout, self.gap)

    def column(self, node: Node) -> W.QWidget:
        layout = W.QVBoxLayout()
        for child in node["children"]:
            layout.addWidget(self.build(child))
        return laid(layout, self.gap)

    def group(self, node: Node) -> W.QWidget:
        layout = W.QVBoxLayout()
        if not node["framed"]:
            layout.addWidget(W.QLabel(f"<b>{html.escape(node['text'])}</b>", objectName="legend"))
        layout.addWidget(self.build(node["child"]))
        if not node["framed"]:
            return laid(layout, self.gap)
        group = laid(layout, 0, self.gap + 3, W.QGroupBox(node["text"], objectName="legend"))
        group.setCheckable(self.chance(0.25))
        group.setChecked(self.chance(0.7))
        return group

    def form(self, node: Node) -> W.QWidget:
        layout = W.QFormLayout()
        layout.setLabelAlignment(Qt.AlignRight if node["captions"] == "right" else Qt.AlignLeft)
        layout.setRowWrapPolicy(layout.WrapAllRows if node["captions"] == "above" else layout.DontWrapRows)
        layout.setFieldGrowthPolicy(layout.AllNonFixedFieldsGrow if node["fill"] else layout.FieldsStayAtSizeHint)
        for caption, child in node["rows"]:
            label, control = W.QLabel(self.words(caption["text"]), enabled=caption["enabled"]), self.build(child)
            label.setBuddy(control)
            layout.addRow(label, control)
        return laid(layout, self.gap)

    def keypad(self, node: Node) -> W.QWidget:
        layout = W.QGridLayout()
        for y, row in enumerate(node["rows"]):
            for x, key in enumerate(row):
                button = W.QPushButton(key["text"], minimumWidth=44)
                button.setSizePolicy(W.QSizePolicy.Ignored, W.QSizePolicy.Minimum)
                layout.addWidget(button, y, x)
        return laid(layout, self.rng.randint(0, 6))

    def checkbox(self, node: Node) -> W.QWidget:
        make, text = W.QRadioButton if node["type"] == "radio" else W.QCheckBox, self.words(node["text"])
        button = make("" if node["box_after"] else text, autoExclusive=False, checked=node["checked"])
        return self.beside(W.QLabel(node["text"]), button) if node["box_after"] else button

    radio = switch = checkbox

    def field(self, node: Node) -> W.QWidget:
        field = W.QLineEdit(node["text"], placeholderText=node["placeholder"], cursorPosition=0)
        field.setAlignment({"start": Qt.AlignLeft, "end": Qt.AlignRight, "centre": Qt.AlignHCenter}[node["align"]])
        field.setEchoMode(field.Password if node["hidden"] else field.Normal)
        field.setMinimumWidth(30 + 6 * node["width"] + 24 * node["icon"])
        if self.chance(0.3):
            field.setMaximumWidth(field.minimumWidth())
        if node["icon"]:
            field.addAction(self.image(), self.rng.choice([field.LeadingPosition, field.TrailingPosition]))
        if node["focus"]:
            field.end(False)
        return field

    def spinbox(self, node: Node) -> W.QWidget:
        if self.chance(0.15):
            make, day = self.rng.choice([W.QDateEdit, W.QDateTimeEdit]), self.rng.randrange(15000)
            return make(QDate(1995, 1, 1).addDays(day))
        spin = W.QDoubleSpinBox(decimals=node["digits"], maximum=9999, suffix=node["suffix"])
        spin.setValue(node["value"])
        return spin

    def list(self, node: Node) -> W.QWidget:
        combo = W.QComboBox(editable=node["editable"], minimumContentsLength=self.rng.randint(3, 14))
        combo.addItem(self.image(node["icon"]), node["text"])
        return combo

    def button(self, node: Node) -> W.QWidget:
        button = W.QPushButton(self.image(node["icon"]), self.words(node["text"]), flat=node["flat"], checkable=True)
        button.setChecked(node["pressed"])
        button.setDefault(node["default"])
        return button

    def icon(self, node: Node) -> W.QWidget:
        button = W.QToolButton(icon=self.image(), autoRaise=node["flat"], checkable=True)
        button.setChecked(node["pressed"])
        if self.chance(0.14):
            button.setMenu(W.QMenu(button))
            button.setPopupMode(self.rng.choice([button.MenuButtonPopup, button.InstantPopup]))
        return button

    def slider(self, node: Node) -> W.QWidget:
        return W.QSlider(Qt.Horizontal, value=int(99 * node["fraction"]), minimumWidth=self.rng.randint(80, 180))

    def progress(self, node: Node) -> W.QWidget:
        return W.QProgressBar(value=int(99 * node["fraction"]), textVisible=False)

    def label(self, node: Node) -> W.QWidget:
        label, font = W.QLabel(), W.QApplication.font()
        font.setBold(node["bold"])
        font.setPointSizeF(font.pointSizeF() * node["size"])
        label.setFont(font)
        label.setText(label.fontMetrics().elidedText(node["text"], Qt.ElideRight, 10 * node["width"] or 999))
        return self.beside(label, size=16 * node["icon"])

    def link(self, node: Node) -> W.QWidget:
        return W.QLabel(f'<a href="#">{html.escape(node["text"])}</a>', objectName="link")

    def paragraph(self, node: Node) -> W.QWidget:
        return self.beside(W.QLabel(node["text"], wordWrap=True, minimumWidth=220), size=48 * node["icon"])

    def picture(self, node: Node) -> W.QWidget:
        image = native.canvas(node["seed"])
        picture = QImage(image.tobytes(), *image.size, QImage.Format_RGB888).copy()
        return W.QLabel(pixmap=QPixmap.fromImage(picture), scaledContents=True)
