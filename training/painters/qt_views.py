"""Build the text areas, tables, tabs, bars and menus of a form in Qt."""

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QFont, QKeySequence

from training.forms import Node
from training.painters import native
from training.painters.qt_widgets import Controls, laid


class Builder(Controls):
    def scrolled(self, view: W.QAbstractScrollArea, kind: str, width: int = 200) -> W.QWidget:
        view.setObjectName(kind)
        view.setMinimumSize(width, self.rng.randint(80, 150))
        view.setSizePolicy(W.QSizePolicy.Expanding, W.QSizePolicy.Ignored)
        if self.chance(0.12):
            view.setFrameShape(W.QFrame.NoFrame)
        if self.chance(0.25):
            self.later.append(lambda: view.verticalScrollBar().setValue(self.rng.randrange(8)))
        return view

    def area(self, node: Node) -> W.QWidget:
        area = W.QPlainTextEdit("\n".join(node["lines"]))
        area.setLineWrapMode(area.WidgetWidth if node["wrap"] else area.NoWrap)
        if node["monospace"]:
            area.setFont(QFont(self.rng.choice(native.MONOSPACES), self.rng.randint(9, 12)))
        return self.scrolled(area, "area")

    def table(self, node: Node) -> W.QWidget:
        count = len(node["numeric"])
        view = self.sheet(node) if (node["grid"] or node["numbered"]) and node["headings"] else self.tree(node)
        view.setAlternatingRowColors(node["stripes"])
        for x in range(count):
            view.setColumnWidth(x, self.rng.randint(60, 110) if node["narrow"] else self.rng.randint(100, 190))
        if node["selected"] is not None:
            view.setCurrentIndex(view.model().index(node["selected"], 0))
        return self.scrolled(view, "table", 100 + 60 * count)

    def sheet(self, node: Node) -> W.QTableWidget:
        blank = self.chance(0.3)
        view = W.QTableWidget(len(node["rows"]) + 20 * blank, len(node["headings"]) + 6 * blank, wordWrap=False)
        view.setHorizontalHeaderLabels([*"ABCDEFGHIJK"] if blank else node["headings"])
        view.verticalHeader().setVisible(blank or node["numbered"] or self.chance(0.4))
        view.verticalHeader().setDefaultSectionSize(self.rng.randint(20, 30))
        for y, row in enumerate(node["rows"]):
            for x, text in enumerate(row):
                item = W.QTableWidgetItem(text)
                item.setTextAlignment(int(Qt.AlignVCenter | (Qt.AlignRight if node["numeric"][x] else Qt.AlignLeft)))
                if x == 0 and node["checks"]:
                    item.setCheckState(self.rng.choice([Qt.Checked, Qt.Unchecked]))
                view.setItem(y, x, item)
        return view

    def tree(self, node: Node) -> W.QTreeWidget:
        view, parent = W.QTreeWidget(columnCount=len(node["numeric"]), rootIsDecorated=node["tree"]), None
        view.setHeaderLabels(node["headings"])
        view.setHeaderHidden(not node["headings"])
        view.header().setSortIndicatorShown(self.chance(0.4))
        if view.columnCount() == 1 and self.chance(0.4):
            view.setIconSize(QSize(32, 32))
        for row in node["rows"]:
            parent = parent if node["tree"] and self.chance(0.6) else None
            item = W.QTreeWidgetItem(parent or view, row)
            item.setIcon(0, self.image(node["icon"]))
            for x in (x for x, numeric in enumerate(node["numeric"]) if numeric):
                item.setTextAlignment(x, int(Qt.AlignRight | Qt.AlignVCenter))
            if node["checks"]:
                item.setCheckState(0, self.rng.choice([Qt.Checked, Qt.Unchecked]))
            parent = parent or item
        view.expandAll()
        return view

    def icons(self, node: Node) -> W.QWidget:
        view = W.QListWidget(viewMode=W.QListView.IconMode, resizeMode=W.QListView.Adjust, wordWrap=True)
        view.setIconSize(QSize(48, 48))
        view.setGridSize(QSize(self.rng.randint(90, 120), 96))
        for name in node["names"]:
            W.QListWidgetItem(self.image(), name, view)
        view.setCurrentRow(self.rng.randint(-1, 3))
        return self.scrolled(view, "icons")

    def tabs(self, node: Node) -> W.QWidget:
        tabs = W.QTabWidget(usesScrollButtons=False, tabsClosable=node["closable"], documentMode=self.chance(0.15))
        tabs.setTabPosition(tabs.South if node["side"] == "bottom" else tabs.North)
        layout, pictured = W.QVBoxLayout(), self.chance(0.2)
        layout.addWidget(self.build(node["child"]))
        for n, title in enumerate(node["titles"]):
            page = laid(layout, 0, self.gap) if n == node["selected"] else W.QWidget()
            tabs.addTab(page, self.image(pictured), self.words(title))
        tabs.setCurrentIndex(node["selected"])
        return tabs

    def statusbar(self, node: Node) -> W.QWidget:
        bar = W.QStatusBar()
        for child in node["children"]:
            self.rng.choice([bar.addWidget, bar.addPermanentWidget])(self.build(child))
        return bar

    def toolbar(self, node: Node) -> W.QWidget:
        bar = W.QToolBar()
        for child in node["children"]:
            if child["type"] == "separator":
                bar.addSeparator()
                continue
            widget = self.build(child | {"type": "icon"} if child["type"] == "button" else child)
            if child["type"] in ("icon", "button"):
                widget.setIconSize(QSize(node["size"], node["size"]))
            if child["type"] == "button":
                widget.setText(child["text"])
                below = node["captions"] == "below"
                widget.setToolButtonStyle(Qt.ToolButtonTextUnderIcon if below else Qt.ToolButtonTextBesideIcon)
            bar.addWidget(widget)
        return bar

    def menubar(self, node: Node) -> W.QWidget:
        bar = W.QMenuBar(nativeMenuBar=False)
        for text in node["items"]:
            bar.addAction(self.words(text))
        return bar

    def menu(self, node: Node) -> W.QWidget:
        menu = W.QMenu(minimumWidth=self.rng.randint(60, 200))
        marks = W.QApplication.style().objectName() != "plastique"  # Its gutter cannot be told from a mark.
        for n, entry in enumerate(node["items"]):
            if entry.get("separator") and n:
                menu.addSeparator()
            action = menu.addAction(entry["text"] if node["plain"] else self.words(entry["text"]))
            action.setEnabled(entry.get("enabled", True))
            if entry.get("submenu"):
                action.setMenu(W.QMenu(menu))
            else:
                action.setShortcut(QKeySequence(entry.get("shortcut", "")))
            if marks and entry.get("checked") is not None and not entry["submenu"]:
                action.setCheckable(True)
                action.setChecked(entry["checked"])
                action.setActionGroup(W.QActionGroup(menu) if entry["radio"] else None)
            else:
                action.setIcon(self.image(entry.get("icon", False)))
            if n == node["selected"] and action.isEnabled() and not entry.get("submenu"):
                self.later.append(lambda action=action: menu.setActiveAction(action))
        return menu
