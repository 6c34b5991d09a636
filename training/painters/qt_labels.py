"""Ask Qt widgets where their controls, lines of text and panes are."""

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import QPoint, QRect, Qt

from training.painters import qt_texts
from training.painters.native import Box, Sheet, overlap

_WHOLES = {W.QComboBox: "list", W.QAbstractSpinBox: "spinbox", W.QLineEdit: "field", W.QScrollBar: "scrollbar"}
_WRITERS = (W.QLabel, W.QAbstractButton, W.QLineEdit, W.QComboBox, W.QGroupBox, W.QTabBar, W.QMenu, W.QMenuBar,
            W.QDockWidget)  # fmt: skip


def read(window: W.QWidget, sheet: Sheet) -> None:
    _walk(window, sheet, sheet.whole, part=False)


def _walk(widget: W.QWidget, sheet: Sheet, clip: Box, part: bool) -> None:
    """A `part` of a field, a spin box or a drop-down is not a control of its own."""
    reader = _Reader(widget, sheet, clip)
    reader.texts()
    if not part:
        reader.controls()
    for child in widget.children():
        if isinstance(child, W.QWidget) and child.isVisible() and not child.isWindow():
            _walk(child, sheet, reader.clip, part or isinstance(widget, tuple(_WHOLES)))


class _Reader:
    def __init__(self, widget: W.QWidget, sheet: Sheet, clip: Box) -> None:
        self.widget, self.sheet, self.origin = widget, sheet, widget.mapTo(widget.window(), QPoint())
        self.clip = overlap(clip, self.place(widget.rect()))
        parent = widget.parentWidget()
        self.view = parent if isinstance(parent, W.QAbstractScrollArea) and parent.viewport() is widget else None
        self.lines = qt_texts.lines(widget) if self.view is not None or isinstance(widget, _WRITERS) else []

    def place(self, rect: QRect) -> Box:
        return rect.translated(self.origin).getRect()

    def add(self, kind: str, rect: QRect, **state: bool) -> None:
        self.sheet.control(kind, self.place(rect), self.clip, **{"enabled": self.widget.isEnabled(), **state})

    def mark(self, kind: str, rect: QRect, **state: bool) -> None:
        """Styles leave a margin of their own round a check box, a radio button or a slider."""
        box = self.sheet.drawn(self.place(rect.adjusted(0, 0, 2, 0)))
        self.sheet.control(kind, box, self.clip, **{"enabled": self.widget.isEnabled(), **state})

    def texts(self) -> None:
        widget = self.widget
        role = widget.objectName() if widget.objectName() in ("legend", "link") else None
        if isinstance(widget, W.QLineEdit) and not widget.text():
            role = "placeholder"
        elif isinstance(widget, W.QLineEdit) and widget.echoMode() == widget.Password:
            return
        elif self.view is not None and self.view.objectName() == "table":
            role = "cell"
        for line in self.lines:
            item = widget.actionAt(line.ink.center().toPoint()) if isinstance(widget, W.QMenu) else None
            clip = overlap(self.clip, self.place(line.clip))
            self.sheet.text(self.place(line.ink), clip, role, (item or widget).isEnabled(), "…" in line.text)

    def controls(self) -> None:
        widget, rect = self.widget, self.widget.rect()
        if kind := next((kind for sort, kind in _WHOLES.items() if isinstance(widget, sort)), None):
            self.add(kind, rect, hidden=kind == "field" and widget.text() != widget.displayText())
        elif isinstance(widget, W.QCheckBox | W.QRadioButton):
            widget.initStyleOption(option := W.QStyleOptionButton())
            radio = isinstance(widget, W.QRadioButton)
            element = W.QStyle.SE_RadioButtonIndicator if radio else W.QStyle.SE_CheckBoxIndicator
            zone = widget.style().subElementRect(element, option, widget)
            self.mark("radio" if radio else "checkbox", zone, checked=widget.isChecked())
        elif isinstance(widget, W.QAbstractButton) and not widget.inherits("QTableCornerButton"):
            self.add("button" if self.lines else "icon", rect, selected=widget.isChecked())
        elif isinstance(widget, W.QSlider):
            self.mark("slider", rect)
        elif isinstance(widget, W.QTabBar):
            for n in range(widget.count()):
                self.add("tab", widget.tabRect(n), selected=n == widget.currentIndex())
        elif isinstance(widget, W.QMenu | W.QMenuBar):
            self.items()
        elif isinstance(widget, W.QGroupBox):
            self.group()
        elif widget.objectName() in ("area", "table"):
            self.sheet.pane(widget.objectName(), self.place(rect), self.clip)
        elif isinstance(self.view, W.QHeaderView) and self.view.orientation() == Qt.Horizontal:
            for n in range(self.view.count()):
                left, width = self.view.sectionViewportPosition(n), self.view.sectionSize(n)
                self.add("heading", QRect(left, 0, width, rect.height()))
        elif isinstance(self.view, W.QTreeWidget | W.QTableWidget):
            self.ticks()

    def items(self) -> None:
        for action in self.widget.actions():
            rect, enabled = self.widget.actionGeometry(action), action.isEnabled()
            starts = [line.start for line in self.lines if rect.contains(line.ink.center().toPoint())]
            if action.isSeparator() or not starts:
                continue
            self.add("menuitem", rect, enabled=enabled, selected=action is self.widget.activeAction())
            if action.isCheckable():
                zone = QRect(rect.x() + 2, rect.y() + 2, int(min(starts)) - rect.x() - 5, rect.height() - 4)
                self.mark(
                    "radio" if action.actionGroup() else "checkbox", zone, checked=action.isChecked(), enabled=enabled
                )

    def group(self) -> None:
        group = self.widget
        group.initStyleOption(option := W.QStyleOptionGroupBox())
        frame, tick = (
            group.style().subControlRect(W.QStyle.CC_GroupBox, option, part, group)
            for part in (W.QStyle.SC_GroupBoxFrame, W.QStyle.SC_GroupBoxCheckBox)
        )
        if group.style().objectName() == "fusion":  # It reports a frame that takes in the title.
            frame.setTop(max(frame.top(), group.fontMetrics().height() + 3))
        self.sheet.pane("group", self.place(frame), self.clip)
        if group.isCheckable():
            self.add("checkbox", tick, checked=group.isChecked())

    def ticks(self) -> None:
        view, option = self.view, W.QStyleOptionViewItem()
        option.initFrom(view)
        option.features = W.QStyleOptionViewItem.HasCheckIndicator
        index = view.model().index(0, 0)
        while index.isValid():
            option.rect, state = view.visualRect(index), index.data(Qt.CheckStateRole)
            if state is not None and option.rect.intersects(self.widget.rect()):
                zone = view.style().subElementRect(W.QStyle.SE_ItemViewItemCheckIndicator, option, view)
                self.add("checkbox", zone, checked=state == Qt.Checked)
            index = view.indexBelow(index) if isinstance(view, W.QTreeWidget) else index.siblingAtRow(index.row() + 1)
