"""Prints the surfaces of every application on the accessibility bus. Usage: /usr/bin/python3 atspi.py SCALE"""

import json
import sys
from contextlib import suppress

import pyatspi
from gi.repository import GLib

BUTTONS = ("push button", "toggle button", "push button menu")
MENU_ITEMS = ("menu", "menu item", "check menu item", "radio menu item")
BODIES = ("table", "tree", "tree table", "list", "list box", "calendar", "document spreadsheet")
DRAWN = ("drawing area", "canvas", "ruler", "color chooser", "unknown", "table column header", "progress bar")
SCALE = float(sys.argv[1])
HINTS = ("filter", "enter tags")  # GIMP puts its placeholders in as text
PLAIN = {"slider": "slider", "scroll bar": "scrollbar", "link": "link"}


def box(node):
    return list(node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS))


def has(node, state):
    return node.getState().contains(getattr(pyatspi, f"STATE_{state}"))


def children(node):
    return [each for each in node if each and has(each, "SHOWING")] if node.childCount < 400 else []


def text(node):
    with suppress(NotImplementedError):
        return node.queryText().getText(0, -1)
    return None


def common(a, b):
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return [x, y, max(0, min(a[0] + a[2], b[0] + b[2]) - x), max(0, min(a[1] + a[3], b[1] + b[3]) - y)]


def caption(node):
    """The label that the application relates to a control."""
    for relation in node.getRelationSet():
        if relation.getRelationType() == pyatspi.RELATION_LABELLED_BY:
            for label in map(relation.getTarget, range(relation.getNTargets())):
                if label and label.getRoleName() == "label" and has(label, "SHOWING") and label.name:
                    return {"name": text(label) or label.name, "name_box": box(label)}
    hint = dict(each.split(":", 1) for each in node.getAttributes()).get("placeholder-text")
    return {"name": hint if hint and not text(node) and not has(node, "FOCUSED") else None}


def shows_words(node):
    """No toolkit says whether a button's name is written on it, so this goes by the room that it has."""
    _, _, width, height = box(node)
    picture = 0
    with suppress(NotImplementedError, GLib.Error):
        picture = max(0, node.queryImage().getImageSize()[0])
    name = node.name.strip()
    if not name or (name == "Menu" and width < 2 * height) or len(name) * 4.5 > width - picture:
        return False
    return not picture or width > max(48, 1.7 * height)


def choice(node):
    """What a drop-down list shows."""
    for part in children(node):
        for each in (part, *(children(part) if part.getRoleName() in ("filler", "panel") else ())):
            if each.getRoleName() == "text":
                return text(each)
    with suppress(NotImplementedError, GLib.Error):
        chosen = node.querySelection().getSelectedChild(0)
        return (chosen and chosen.name) or None
    return None


def describe(node, role):
    """The control that a node is, if it is one."""
    if role in BUTTONS:
        if role == "toggle button" and node.queryAction().nActions and node.queryAction().getName(0) == "toggle":
            return {"kind": "switch", "checked": has(node, "CHECKED"), **caption(node)}
        if shows_words(node):
            return {"kind": "button", "name": node.name}
        own_frame = node.name in ("Minimize", "Maximize", "Close")
        return {"kind": "ignore" if own_frame else "icon", "name": node.name}
    if role in ("check box", "radio button"):
        _, _, width, height = box(node)
        if width < 1.2 * height and (not node.name or height > 26 * SCALE):
            return {"kind": "button" if shows_words(node) else "icon", "name": node.name}
        name = {"name": node.name} if node.name and width > 30 else caption(node)
        kind = "checkbox" if role == "check box" else "radio"
        return {"kind": kind, "checked": has(node, "CHECKED"), "with_caption": True, **name}
    if role == "combo box":
        name = caption(node)  # GIMP's unlabelled lists of units show other words than they report
        return {"kind": "list", "value": choice(node) if name["name"] else None, **name}
    if role == "spin button":
        inner = [text(each) for each in children(node) if each.getRoleName() == "text"]
        return {"kind": "spinbox", "value": inner[0] if inner else text(node), **caption(node)}
    if role in ("text", "password text", "entry"):
        if has(node, "MULTI_LINE") or box(node)[3] > 60 * SCALE:
            return {"kind": "area", **caption(node)}
        return {"kind": "field", "value": None if role == "password text" else text(node), **caption(node)}
    if role in PLAIN:
        if role == "scroll bar" and min(box(node)[2:]) < 10:
            return {"kind": "ignore"}
        return {"kind": PLAIN[role], **({"name": node.name} if role == "link" else caption(node))}
    return None


def walk(node, clip, popup=False):
    role, own = node.getRoleName(), box(node)
    base = {"box": own, "clip": clip, "popup": popup, "enabled": has(node, "SENSITIVE") or has(node, "ENABLED")}
    if role in MENU_ITEMS or role == "popup menu":
        if node.name and role != "popup menu" and own[3] < 60:
            yield base | {"kind": "menuitem", "name": node.name}
        for each in (each for each in node if each and box(each)[0] > -9999):  # GTK 2 never calls them showing
            yield from walk(each, None, popup=True)
        return
    if control := describe(node, role):
        value, spare = control.get("value"), own[2] / SCALE - (10 if control["kind"] == "field" else 28)
        if value in HINTS or (value and len(value) > 4 and len(value) * 7 > spare):
            control["value"] = None  # it is no value, or may not show whole
        yield base | control
        return
    if role in BODIES:
        yield base | {"kind": "ignore"}
        yield from rows(node, common(clip, own) if clip else own)
        return
    inner = children(node)
    if role == "page tab":
        worded = node.name and len(node.name) * 4.5 < own[2] and own[2] > 1.2 * own[3]
        if worded:
            yield base | {"kind": "tab", "name": node.name, "selected": has(node, "SELECTED")}
    elif role == "page tab list":  # GTK 2 gives no place for most tabs that have only a picture
        pages = [box(page) for tab in node if tab for page in children(tab)]
        yield base | {"kind": "ignore", "box": [*own[:3], min((each[1] - own[1] for each in pages), default=0)]}
    elif role == "label":
        yield base | {"kind": "item", "name": node.name}
    elif role in DRAWN or (not node.childCount and role in ("panel", "filler")):
        yield base | {"kind": "ignore"}
    if role in ("scroll pane", "viewport"):
        clip = common(clip, own) if clip else own
    for each in inner:
        with suppress(GLib.Error, NotImplementedError):
            yield from walk(each, clip, popup)


def rows(node, clip):
    for each in children(node) if 0 < node.childCount < 120 else ():
        with suppress(GLib.Error, NotImplementedError):
            name = each.name or next((part.name for part in each if part and part.name), "")
            yield {"kind": "item", "name": name, "box": box(each), "clip": clip}


if __name__ == "__main__":
    pyatspi.setTimeout(10000, 15000)
    surfaces = []
    for application in filter(None, pyatspi.Registry.getDesktop(0)):
        with suppress(GLib.Error):
            surfaces += [{"box": box(each), "controls": list(walk(each, None))} for each in children(application)]
    print(json.dumps(surfaces))
