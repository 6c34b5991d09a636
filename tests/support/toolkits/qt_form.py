"""A form in Qt, to which a test's source adds its rows. Run by the system's Python: see `apps.py`."""

import json
import sys
import time  # noqa: F401 (for the test's source)
from pathlib import Path

from PyQt5 import QtWidgets as W
from PyQt5.QtCore import Qt, QTimer  # noqa: F401

app, window = W.QApplication([]), W.QMainWindow()
window.setWindowTitle("Orders")
window.setCentralWidget(W.QWidget())
form, status, inputs = W.QFormLayout(window.centralWidget()), W.QLabel("Ready"), {}


def did(*what):
    with Path(sys.argv[1]).open("a") as file:
        print(json.dumps(what), file=file)


def add(label, widget):
    inputs[label] = widget
    form.addRow(f"{label}:", widget)
    return widget


def field(label, text=""):
    return add(label, W.QLineEdit(text))


def choice(label, options, editable=False):
    widget = W.QComboBox(editable=editable)
    widget.addItems(options)
    return add(label, widget)


def box(label, checked=False):
    inputs[label] = widget = W.QCheckBox(label, checked=checked)
    form.addRow(widget)
    return widget


def values():
    getters = {W.QComboBox: "currentText", W.QCheckBox: "isChecked", W.QPlainTextEdit: "toPlainText"}
    return {label: getattr(each, getters.get(type(each), "text"))() for label, each in inputs.items()}


def answer():
    status.setText("Saved")


def ask(title, text, *buttons):
    dialog = W.QMessageBox(W.QMessageBox.NoIcon, title, text, parent=window)
    for name in buttons:
        dialog.addButton(name, W.QMessageBox.ActionRole).clicked.connect(lambda _, name=name: did("Dialog", name))
    dialog.show()


save, cancel = W.QPushButton("Save"), W.QPushButton("Cancel")
save.clicked.connect(lambda: (did("Save", values()), answer()))
cancel.clicked.connect(lambda: did("Cancel"))
window.setGeometry(60, 60, 460, 100)
exec(sys.argv[2])
row = W.QHBoxLayout()
row.addWidget(status, 1)
row.addWidget(save)
row.addWidget(cancel)
form.addRow(row)
window.show()
QTimer.singleShot(300, lambda: did("ready"))
app.exec()
