"""Runs inside a Qt 5 program, and lists its controls in Qt's own pixels, from the corner of each X window."""

import re

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import QPoint, QRect, Qt
from PyQt5.QtGui import QFont, QTextDocumentFragment

PLAIN = (W.QFrame, W.QSplitterHandle, W.QSizeGrip, W.QStatusBar, W.QToolBar, W.QFocusFrame, W.QDialogButtonBox)


def surfaces():
    windows = [each for each in W.QApplication.topLevelWidgets() if each.isVisible()]
    return [{"window": int(each.winId()), "controls": list(walk(each))} for each in windows]


def box(widget, rect=None):
    rect = widget.rect() if rect is None else rect
    corner = widget.mapTo(widget.window(), rect.topLeft())
    return [corner.x(), corner.y(), rect.width(), rect.height()]


def children(widget):
    return [
        each for each in widget.children() if isinstance(each, W.QWidget) and each.isVisible() and not each.isWindow()
    ]


def plain(text):
    text = QTextDocumentFragment.fromHtml(text).toPlainText() if re.search(r"</\w+>", text) else text
    return re.sub("&(.)", r"\1", text.split("\t")[0])


def fitting(widget, text, room):
    return text if widget.fontMetrics().horizontalAdvance(text) <= room else None


def caption(widget):
    """Its buddy, or its label in a form layout, or its placeholder."""
    labels = [each for each in widget.window().findChildren(W.QLabel) if each.buddy() is widget]
    labels += [form.labelForField(widget) for form in widget.parentWidget().findChildren(W.QFormLayout)]
    for label in labels:
        if isinstance(label, W.QLabel) and label.isVisible() and label.text():
            return {"name": plain(label.text()), "name_box": box(label)}
    if isinstance(widget, W.QLineEdit) and not widget.text():
        return {"hint": fitting(widget, widget.placeholderText(), widget.width() - 8)}
    return {}


def typed(line):
    room = line.width() - 4 - sum(each.width() for each in children(line))
    return fitting(line, line.text(), room) if line.echoMode() == W.QLineEdit.Normal else None


def describe(widget):
    """The control that a widget is, if it is one."""
    if isinstance(widget, W.QComboBox):
        value = (
            typed(widget.lineEdit())
            if widget.isEditable()
            else fitting(widget, widget.currentText(), widget.width() - 24)
        )
        return {"kind": "list", "value": value, **caption(widget)}
    if isinstance(widget, W.QAbstractSpinBox):
        kind = "list" if isinstance(widget, W.QDateTimeEdit) and widget.calendarPopup() else "spinbox"
        return {"kind": kind, "value": typed(widget.findChild(W.QLineEdit)), **caption(widget)}
    if isinstance(widget, W.QLineEdit):
        return {
            "kind": "field" if widget.hasFrame() or not widget.isReadOnly() else "ignore",
            "value": typed(widget),
            **caption(widget),
        }
    if isinstance(widget, W.QCheckBox | W.QRadioButton):
        if widget.font().capitalization() == QFont.AllUppercase:
            return {"kind": "ignore"}  # a heading that folds, drawn with an arrow
        kind = "checkbox" if isinstance(widget, W.QCheckBox) else "radio"
        name = {"name": plain(widget.text())} if widget.text() else caption(widget)
        return {"kind": kind, "checked": widget.isChecked(), "with_caption": True, **name}
    if isinstance(widget, W.QAbstractButton):
        pictured = isinstance(widget, W.QToolButton) and widget.toolButtonStyle() in (
            Qt.ToolButtonIconOnly,
            Qt.ToolButtonFollowStyle,
        )
        worded = widget.text() and not (pictured and not widget.icon().isNull())
        return {"kind": "button" if worded else "icon", "name": plain(widget.text())}
    if isinstance(widget, W.QScrollBar):
        return {"kind": "scrollbar" if widget.maximum() > widget.minimum() else "ignore"}
    if isinstance(widget, W.QSlider):
        return {"kind": "slider", **caption(widget)}
    return None


def drawn(widget):
    """The controls that a widget draws itself, with their rectangles in it."""
    if isinstance(widget, W.QMenu | W.QMenuBar):
        for action in (
            each for each in widget.actions() if each.isVisible() and each.text() and not each.isSeparator()
        ):
            rect = widget.actionGeometry(action)
            yield rect, {"kind": "menuitem", "name": plain(action.text()), "enabled": action.isEnabled()}
            if action.isCheckable():
                yield QRect(rect.x(), rect.y(), rect.height() + 6, rect.height()), {"kind": "ignore"}
    elif isinstance(widget, W.QTabBar):
        for number in range(widget.count()):
            state = {
                "selected": number == widget.currentIndex(),
                "enabled": widget.isTabEnabled(number) and widget.isEnabled(),
            }
            name = fitting(widget, plain(widget.tabText(number)), widget.tabRect(number).width() - 8)
            yield widget.tabRect(number), {"kind": "tab", "name": name, **state}
    elif isinstance(widget, W.QGroupBox) and widget.isCheckable():
        option = W.QStyleOptionGroupBox()
        option.initFrom(widget)
        option.text, option.subControls = widget.title(), W.QStyle.SC_All
        pieces = (W.QStyle.SC_GroupBoxCheckBox, W.QStyle.SC_GroupBoxLabel)
        square, title = (widget.style().subControlRect(W.QStyle.CC_GroupBox, option, each, widget) for each in pieces)
        state = {"checked": widget.isChecked(), "with_caption": True}
        yield square.united(title), {"kind": "checkbox", "name": plain(widget.title()), **state}
    elif isinstance(widget, W.QListWidget):
        for item in map(widget.item, range(widget.count())):
            rect = widget.visualItemRect(item).translated(widget.viewport().mapTo(widget, QPoint()))
            yield rect, {"kind": "item", "name": item.text()}


def walk(widget):
    shown = widget.rect()
    for parent in iter_parents(widget):
        shown &= QRect(widget.mapFrom(parent, QPoint()), parent.size())
    base, inner = {"box": box(widget), "clip": box(widget, shown), "enabled": widget.isEnabled()}, children(widget)
    if control := describe(widget):
        yield base | control
        yield from (
            base | {"kind": "ignore", "box": box(each)} for each in inner if isinstance(each, W.QAbstractButton)
        )
        return
    own = [base | control | {"box": box(widget, rect)} for rect, control in drawn(widget)]
    yield from own
    if isinstance(widget, W.QAbstractScrollArea) and not isinstance(widget, W.QScrollArea):
        text = (isinstance(widget, W.QTextEdit | W.QPlainTextEdit) and not widget.isReadOnly()) or widget.inherits(
            "QsciScintillaBase"
        )
        yield base | ({"kind": "area", **caption(widget)} if text else {"kind": "ignore"})
        inner = [each for each in (widget.verticalScrollBar(), widget.horizontalScrollBar()) if each.isVisible()]
    elif isinstance(widget, W.QLabel):
        yield base | {"kind": "ignore" if "<a " in widget.text() else "item", "name": plain(widget.text())}
    elif not (inner or own or isinstance(widget, PLAIN) or widget.metaObject().className() == "QWidget"):
        yield base | {"kind": "ignore"}
    for each in inner:
        yield from walk(each)


def iter_parents(widget):
    while not widget.isWindow():
        widget = widget.parentWidget()
        yield widget
