"""Forms with the parts that only the web painter builds: prose with links, site headers, dialogs, terminals."""

from random import Random

from training import forms, words
from training.forms import Node


def sheet(rng: Random, look: Node) -> Node:
    chance = rng.random()
    if chance < 0.035:
        return _terminal(rng)
    if chance < 0.07:
        return _office(rng)
    if look.get("small"):
        return _small(rng)
    if look["family"] != "desktop" and chance < 0.6:
        return _page(rng, styled=look["family"] == "design")
    return forms.sheet(rng)


def _window(children: list[Node], width: int, margin: int = 0, spacing: int = 0, height: int = 0) -> Node:
    return {
        "type": "window",
        "children": children,
        "width": width,
        "height": height,
        "margin": margin,
        "spacing": spacing,
    }


def _captions(rng: Random, kind: str, least: int, most: int) -> Node:
    return {"type": kind, "items": [words.caption(rng, 2) for _ in range(rng.randint(least, most))]}


def _prose(rng: Random) -> Node:
    """Runs of words, as [text, whether it is a link]."""
    runs: list[tuple[str, bool]] = []
    for _ in range(rng.randint(1, 4)):
        plain = words.sentence(rng, 9)
        links = [rng.choice([words.word, words.word, words.caption])(rng) for _ in range(rng.choice([1, 1, 1, 2]))]
        runs += [(rng.choice([plain, plain.lower().rstrip(".?:")]), False), *((link, True) for link in links)]
    runs += [(words.sentence(rng, 6).lower(), False)] * rng.randint(0, 1)
    return {"type": "prose", "runs": runs}


def _links(rng: Random) -> Node:
    """Links in a row or a column, some with words or a control beside them."""
    beside = [forms.link, forms.label, forms.icon, forms.button]
    lines = [
        [forms.link(rng), *(make(rng) for make in rng.sample(beside, rng.choice([0, 0, 1])))]
        for _ in range(rng.randint(2, 5))
    ]
    return {
        "type": rng.choice(["column", "column", "row"]),
        "children": [{"type": "row", "children": each} for each in lines],
    }


def _heading(rng: Random) -> Node:
    return {
        "type": "label",
        "text": words.caption(rng, 4),
        "bold": rng.random() < 0.7,
        "size": rng.choice([1.2, 1.5, 2]),
    }


def _folds(rng: Random) -> Node:
    return _captions(rng, "folds", 1, 4) | {"child": _prose(rng)}


def _alert(rng: Random) -> Node:
    return {"type": "alert", "text": words.sentence(rng, 9)}


def _tabs(rng: Random) -> Node:
    titles = [words.caption(rng, 1) for _ in range(rng.randint(2, 4))]
    return {
        "type": "tabs",
        "titles": titles,
        "selected": rng.randrange(len(titles)),
        "child": _prose(rng),
        "side": "top",
    }


def _dialog(rng: Random) -> Node:
    row = {"type": "row", "align": "end", "children": [forms.button(rng) for _ in range(rng.randint(0, 2))]}
    body = _window([rng.choice([_prose, forms.paragraph, forms.form])(rng), row], 0, 8, 8)
    title = {"type": "titlebar", "text": words.caption(rng) * (rng.random() < 0.85)}
    return _window([title, body], rng.randint(130, 380), 3) | {"titled": True}


def _small(rng: Random) -> Node:
    if rng.random() < 0.15:
        return _dialog(rng)
    makers = [
        _prose,
        forms.form,
        forms.toggles,
        forms.strip,
        forms.field,
        forms.dropdown,
        forms.button,
        forms.area,
        _folds,
        _tabs,
    ]
    parts = [make(rng) for make in rng.choices(makers, [4, 2, 3, 2, 2, 1, 2, 0.6, 1, 1], k=rng.randint(2, 3))]
    banner = [{"type": "banner", "text": words.sentence(rng)}] * (rng.random() < 0.35)
    return _window([*banner, *parts, forms.button(rng)], rng.randint(150, 300), rng.randint(1, 6), rng.randint(1, 7))


def _page(rng: Random, *, styled: bool) -> Node:
    if rng.random() < 0.12:
        return _dialog(rng)
    makers = [forms.section, forms.form, _prose, forms.table, _folds, _tabs, _alert, forms.strip, _links]
    parts = [make(rng) for make in rng.choices(makers, [3, 3, 3, 3, 0.7, 0.7, styled, 1, 1.5], k=rng.randint(1, 3))]
    if styled:
        parts = [
            {"type": "card", "text": words.caption(rng), "child": part} if rng.random() < 0.3 else part
            for part in parts
        ]
    head = [_captions(rng, "crumbs", 2, 5)] * (rng.random() < 0.35) + [_heading(rng)] * (rng.random() < 0.65)
    tail = [_captions(rng, "badges", 1, 3)] * (styled and rng.random() < 0.15)
    tail += [{"type": "row", "children": [forms.button(rng) for _ in range(rng.randint(1, 3))]}]
    body = _window(head + parts + tail, 0, rng.randint(6, 24), rng.randint(4, 16)) | {"grow": True}
    if styled and rng.random() < 0.3:
        body = {"type": "split", "children": [_captions(rng, "sidebar", 3, 8), body]}
    bar = _captions(rng, "navbar", 1, 5) | {"text": words.caption(rng, 2), "field": forms.field(rng) | {"width": 14}}
    return _window([bar] * (rng.random() < (0.6 if styled else 0.1)) + [body], rng.randint(350, 950))


def _terminal(rng: Random) -> Node:
    prompt, lines = rng.choice([f"{words.word(rng)}@{words.word(rng)}:~$", "C:\\>", "$", ">>>", "#"]), []
    for _ in range(rng.randint(0, 5)):
        lines.append([f"{prompt} {words.caption(rng).lower()}"])
        sorts = [rng.randrange(10) for _ in range(rng.choice([0, 0, 2, 4]))]
        lines += [
            [words.value(rng, sort) for sort in sorts] or [words.sentence(rng, 9)] for _ in range(rng.randint(0, 5))
        ]
    terminal = {"type": "terminal", "lines": [*lines, [prompt]], "grow": True}
    bars = [forms.menubar(rng)] * (rng.random() < 0.25)
    return _window([*bars, terminal], rng.randint(480, 820), height=rng.randint(240, 480))


def _office(rng: Random) -> Node:
    """A spreadsheet, or a page in a word processor."""
    sorts = [rng.randrange(8) for _ in range(9)]
    filled, used = rng.randint(0, 14), rng.randint(1, 8)
    rows = [[words.value(rng, sort) * (y < filled and x < used) for x, sort in enumerate(sorts)] for y in range(24)]
    cells = {"type": "table", "rows": rows, "numeric": [3 <= sort < 6 for sort in sorts], "headings": list("ABCDEFGHI"),
             "grid": True, "numbered": True, "cells": True}  # fmt: skip
    page = {"type": "document", "lines": [words.sentence(rng, 30) for _ in range(rng.randint(0, 6))]}
    body = rng.choice([cells, page]) | {"grow": True}
    return _window([forms.menubar(rng), forms.toolbar(rng), body], rng.randint(560, 900), height=rng.randint(320, 520))
