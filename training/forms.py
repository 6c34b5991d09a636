"""Random windows and menus, as trees of plain data that every painter can build with its own widgets.

Each node has a `type`. A painter leaves out what it lacks, and adds looks of its own. Widths are in characters.
"""

from collections.abc import Callable
from random import Random
from typing import Any

from training import words

Node = dict[str, Any]


def sheet(rng: Random) -> Node:
    """A `window`, with `width` and `height` as a wish in logical pixels, or a `menu`."""
    if rng.random() < 0.16:
        return menu(rng)
    if rng.random() < 0.16:
        return small(rng)
    main = rng.random() < 0.4
    parts = [
        bar(rng) for bar, chance in ((menubar, 0.8), (toolbar, 0.8), (toolbar, 0.25)) if main and rng.random() < chance
    ]
    if main:
        makers = [table, table, area, area, form, icons, picture, keypad]
        panes = [_tabbed(rng, rng.choice(makers)(rng), 0.3) | {"grow": True} for _ in range(rng.randint(1, 2))]
        panes = [toolbox(rng)] * (rng.random() < 0.2) + panes + [dock(rng)] * (len(panes) == 1 and rng.random() < 0.5)
        parts += [_row(panes) | {"grow": True}, *[statusbar(rng)] * (rng.random() < 0.65)]
    else:
        body = _tabbed(rng, _column([section(rng) for _ in range(rng.choice([1, 1, 2, 2, 3]))]), 0.35)
        parts += [_row([table(rng, side=True), body]) if rng.random() < 0.12 else body]
        parts += [
            _row([button(rng) for _ in range(rng.randint(1, 4))])
            | {"align": rng.choice(["end", "end", "centre", "fill"])}
        ]
    width, height = (
        (rng.randint(500, 900), rng.randint(300, 520)) if main else (rng.randint(200, rng.choice([600, 950])), 0)
    )
    return {
        "type": "window",
        "title": words.caption(rng, 4),
        "width": width,
        "height": height,
        "margin": 0 if main else rng.randint(2, 18),
        "spacing": rng.randint(0, 3) if main else rng.randint(1, 12),
        "children": parts,
    }


def small(rng: Random) -> Node:
    """A message box, or a short form with passwords, lone characters and placeholders."""
    body = {"type": "paragraph", "text": words.sentence(rng, 8), "icon": rng.random() < 0.4}
    if rng.random() < 0.65:
        values = [words.key, words.number, words.value, words.value, lambda _: ""]
        odd = [
            {
                "text": rng.choice(values)(rng),
                "hidden": rng.random() < 0.4,
                "placeholder": words.caption(rng) * rng.randrange(2),
            }
            for _ in range(rng.randint(1, 4))
        ]
        inputs = [field(rng) | each | {"enabled": True} for each in odd] + [
            rng.choice([spinbox, dropdown, area])(rng)
        ] * rng.randrange(2)
        rows = [
            [{"type": "label", "text": words.caption(rng, 1) + rng.choice([":", ""]), "enabled": True}, each]
            for each in inputs
        ]
        body = {"type": "form", "rows": rows, "captions": "left", "fill": rng.random() < 0.6}
    answers = _row([button(rng) | {"flat": False} for _ in range(rng.randint(1, 3))]) | {
        "align": rng.choice(["end", "centre"])
    }
    sizes = {"width": rng.randint(120, 420), "height": 0, "margin": rng.randint(4, 14), "spacing": rng.randint(2, 10)}
    return {"type": "window", "title": words.caption(rng), "children": [body, answers], **sizes}


def section(rng: Random) -> Node:
    child = rng.choices([form, toggles, strip, paragraph, table, area, keypad], [9, 4, 3, 2, 1, 1, 0.5])[0](rng)
    if rng.random() < 0.15:
        child = _row([child, rng.choice([toggles, form, buttons])(rng)])
    if rng.random() < 0.35:
        return {"type": "group", "text": words.caption(rng), "framed": rng.random() < 0.65, "child": child}
    return child


def form(rng: Random) -> Node:
    """Rows of a caption and a control. `captions` is where they stand: left, right (against it) or above."""
    makers: list[Callable[[Random], Node]] = [field, spinbox, dropdown, toggle, slider, strip, label, area]
    colon, rows = rng.choice([":", ""]), []
    for make in rng.choices(makers, [9, 3, 4, 3, 1, 3, 0.7, 0.3], k=rng.randint(1, 6)):
        control = make(rng) | ({"text": ""} if make is toggle else {})
        rows.append(
            [{"type": "label", "text": words.caption(rng) + colon, "enabled": control.get("enabled", True)}, control]
        )
    return {
        "type": "form",
        "rows": rows,
        "captions": rng.choice(["left", "left", "right", "above"]),
        "fill": rng.random() < 0.6,
    }


def strip(rng: Random) -> Node:
    makers = [field, spinbox, dropdown, button, icon, toggle, label, link, progress]
    return _row([make(rng) for make in rng.choices(makers, [3, 2, 2, 3, 2, 2, 3, 1, 0.3], k=rng.randint(2, 3))])


def toggles(rng: Random) -> Node:
    kind, after = rng.choice(["checkbox", "checkbox", "radio"]), rng.random() < 0.12
    children = [toggle(rng) | {"type": kind, "box_after": after} for _ in range(rng.randint(2, 5))]
    return _row(children[:3]) if rng.random() < 0.25 else _column(children)


def toolbox(rng: Random) -> Node:
    """Flat icons in a grid, or in one column."""
    columns = rng.choice([1, 1, 2, 4])
    return _column([_flat_icons(rng, columns) for _ in range(rng.randint(3, 10 if columns < 3 else 5))])


def dock(rng: Random) -> Node:
    """A crowded panel beside a document."""
    title = _row([label(rng) | {"size": 1}, _flat_icons(rng, rng.randint(1, 2))])
    makers = [form, toggles, lambda rng: table(rng, side=True), lambda rng: _flat_icons(rng, rng.randint(2, 7))]
    return _column([title, _tabbed(rng, _column([make(rng) for make in rng.sample(makers, 2)]), 0.4)])


def _flat_icons(rng: Random, count: int) -> Node:
    return _row([icon(rng) | {"flat": True} for _ in range(count)])


def statusbar(rng: Random) -> Node:
    makers = rng.choices([label, icon, dropdown, spinbox, slider], [12, 3, 1, 0.5, 0.5], k=rng.randint(1, 5))
    return {"type": "statusbar", "children": [make(rng) | ({"flat": True} if make is icon else {}) for make in makers]}


def buttons(rng: Random) -> Node:
    return _column([button(rng) for _ in range(rng.randint(2, 4))])


def toggle(rng: Random) -> Node:
    kind = rng.choice(["checkbox", "checkbox", "radio", "switch"])
    return {
        "type": kind,
        "text": words.caption(rng, 5),
        "checked": rng.random() < 0.5,
        "box_after": False,
        **_state(rng),
    }


def field(rng: Random) -> Node:
    text = rng.choices(["", words.value(rng), words.sentence(rng)], [4, 6, 0.7])[0]
    return {
        "type": "field",
        "text": text,
        "placeholder": words.caption(rng) * (rng.random() < 0.3),
        "icon": rng.random() < 0.15,
        "hidden": rng.random() < 0.12,
        "selected": rng.random() < 0.3,
        "width": rng.randint(3, 30),
        "align": rng.choices(["start", "end", "centre"], [15, 2, 0.5])[0],
        **_state(rng, focus=0.3),
    }


def spinbox(rng: Random) -> Node:
    return {
        "type": "spinbox",
        "value": rng.randrange(10 ** rng.randint(1, 4)),
        "digits": rng.choice([0, 0, 1, 2]),
        "suffix": rng.choice(["", "", " px", " %", " min"]),
        **_state(rng),
    }


def dropdown(rng: Random) -> Node:
    text = words.value(rng) * (rng.random() < 0.9)
    return {"type": "list", "text": text, "editable": rng.random() < 0.3, "icon": rng.random() < 0.12, **_state(rng)}


def button(rng: Random) -> Node:
    text = words.caption(rng, 2) + rng.choices(["", "...", "\n" + words.caption(rng, 1)], [20, 3, 1])[0]
    return {
        "type": "button",
        "text": text,
        "icon": rng.random() < 0.25,
        "flat": rng.random() < 0.08,
        "default": rng.random() < 0.2,
        "pressed": rng.random() < 0.05,
        **_state(rng),
    }


def icon(rng: Random) -> Node:
    return {"type": "icon", "flat": rng.random() < 0.4, "pressed": rng.random() < 0.08, **_state(rng)}


def slider(rng: Random) -> Node:
    return {"type": "slider", "fraction": rng.random(), **_state(rng)}


def progress(rng: Random) -> Node:
    return {"type": "progress", "fraction": rng.random()}


def label(rng: Random) -> Node:
    """With a `width`, it is cut short with an ellipsis."""
    return {
        "type": "label",
        "text": words.value(rng),
        "bold": rng.random() < 0.15,
        "icon": rng.random() < 0.12,
        "size": rng.choices([1, 0.85, 1.4, 2], [12, 1, 1, 0.5])[0],
        "width": rng.randint(5, 12) * (rng.random() < 0.15),
    }


def link(rng: Random) -> Node:
    return {"type": "link", "text": words.caption(rng)}


def paragraph(rng: Random) -> Node:
    """Text that wraps. With `icon`, a message box's large picture stands before it."""
    return {"type": "paragraph", "text": words.sentence(rng, 24), "icon": rng.random() < 0.4}


def area(rng: Random) -> Node:
    lines = [words.sentence(rng, 9) * (rng.random() < 0.85) for _ in range(rng.choice([0, 0, 1, 3, 8, 20]))]
    return {"type": "area", "lines": lines, "monospace": rng.random() < 0.5, "wrap": rng.random() < 0.5, **_state(rng)}


def table(rng: Random, *, side: bool = False) -> Node:
    """Also a tree or, with one column and no headings, a list box. `side` is the narrow one that picks a page."""
    sorts = [0, *(rng.randrange(10) for _ in range(0 if side else rng.randint(0, 4)))]
    rng.shuffle(sorts)
    rows = [
        [words.value(rng, sort) * (rng.random() < 0.93) for sort in sorts]
        for _ in range(rng.choice([0, 2, 4, 7, 12, 25]))
    ]
    return {
        "type": "table",
        "rows": rows,
        "numeric": [3 <= sort < 6 for sort in sorts],
        "headings": [words.caption(rng, 2) for _ in sorts] if not side and rng.random() < 0.8 else [],
        "grid": rng.random() < 0.4,
        "stripes": rng.random() < 0.3,
        "tree": rng.random() < 0.25,
        "icon": rng.random() < 0.35,
        "checks": rng.random() < 0.12,
        "numbered": rng.random() < 0.2,
        "narrow": rng.random() < 0.3,
        "selected": rng.randrange(len(rows)) if rows and rng.random() < 0.6 else None,
    }


def icons(rng: Random) -> Node:
    """Large pictures over names, as in a file manager. The pictures are not controls."""
    return {"type": "icons", "names": [words.caption(rng, 2) for _ in range(rng.randint(1, 14))]}


def picture(rng: Random) -> Node:
    """A canvas with shapes on it, and no control."""
    return {"type": "picture", "seed": rng.randrange(2**30)}


def keypad(rng: Random) -> Node:
    columns = rng.randint(3, 6)
    rows = [[{"type": "button", "text": words.key(rng)} for _ in range(columns)] for _ in range(rng.randint(2, 5))]
    return {"type": "keypad", "rows": rows}


def menubar(rng: Random) -> Node:
    return {"type": "menubar", "items": [words.caption(rng, 1) for _ in range(rng.randint(2, 8))]}


def toolbar(rng: Random) -> Node:
    """`captions` is where a button's words stand beside its picture."""
    makers = [icon, button, dropdown, field, spinbox, label, lambda _: {"type": "separator"}]
    weights = rng.choice([[14, 0.5, 1, 0.5, 0.3, 0.3, 3], [1, 10, 0.5, 0.5, 0, 0, 2]])
    children = [make(rng) for make in rng.choices(makers, weights, k=rng.randint(3, 14 if weights[0] > 1 else 6))]
    children = [
        child | ({"flat": True, "icon": True} if child["type"] in ("icon", "button") else {}) for child in children
    ]
    return {
        "type": "toolbar",
        "children": children,
        "captions": rng.choice(["right", "below"]),
        "size": rng.choice([16, 22, 24, 32]),
    }


def menu(rng: Random) -> Node:
    """With `plain`, it is an open drop-down: only words. `checked` is None for an item that cannot be ticked."""
    plain, items = rng.random() < 0.25, []
    for _ in range(rng.randint(2, rng.choice([3, 12, 12]))):
        extras = {
            "icon": rng.random() < 0.3,
            "submenu": rng.random() < 0.15,
            "separator": rng.random() < 0.2,
            "shortcut": rng.choice(["", "", "Ctrl+S", "Shift+Ctrl+N", "F5"]),
            "radio": rng.random() < 0.3,
            "checked": rng.choices([None, True, False], [6, 1, 1])[0],
            "enabled": rng.random() > 0.2,
        }
        items.append({"text": words.caption(rng), **({} if plain else extras)})
    return {"type": "menu", "items": items, "plain": plain, "selected": rng.choice([None, rng.randrange(len(items))])}


def _tabbed(rng: Random, child: Node, chance: float) -> Node:
    if rng.random() > chance:
        return child
    titles = [words.caption(rng, 2) for _ in range(rng.randint(1, 7))]
    return {
        "type": "tabs",
        "titles": titles,
        "selected": rng.randrange(len(titles)),
        "child": child,
        "side": rng.choices(["top", "bottom", "left"], [12, 1, 1])[0],
        "closable": rng.random() < 0.15,
    }


def _state(rng: Random, focus: float = 0.08) -> Node:
    enabled = rng.random() > 0.15
    return {"enabled": enabled, "focus": enabled and rng.random() < focus, "hover": enabled and rng.random() < 0.06}


def _row(children: list[Node]) -> Node:
    return {"type": "row", "children": children}


def _column(children: list[Node]) -> Node:
    return {"type": "column", "children": children}
