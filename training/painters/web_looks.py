"""Random looks for the web painter: a family, classes that `web_skins.css` knows, and values for the CSS variables."""

from random import Random

from training.forms import Node

_SANS = ["Liberation Sans", "Liberation Sans", "Roboto", "Inter", "Open Sans", "Noto Sans", "Carlito", "Cantarell",
         "DejaVu Sans", "Nimbus Sans", "Lato", "URW Gothic"]  # fmt: skip
_SERIF = ["Liberation Serif", "Liberation Serif", "DejaVu Serif", "P052", "C059"]
_MONO = ["DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono", "Nimbus Mono PS"]
_SEGOE = ["Open Sans", "Noto Sans", "Open Sans", "Carlito"]


def look(rng: Random) -> Node:
    makers = [_native, _design, _classic, _wine, _seven, _ten, _eleven, _mac]
    result = rng.choices(makers, [22, 33, 10, 11, 4, 7, 6, 7])[0](rng)
    result.setdefault("scale", rng.choices([1, 1.25, 1.5, 2], [64, 11, 11, 14])[0])
    result["vars"]["mono"] = rng.choice(_MONO)
    result["classes"] += " grey" * (rng.random() < 0.55 or "mac" in result["classes"])
    return result


def _look(family: str, classes: str, font: str, size: float, **values: object) -> Node:
    """Numbers are lengths in logical pixels."""
    values |= {"font": f'"{font}", "Liberation Sans"', "size": size}
    variables = {name: value if isinstance(value, str) else f"{value}px" for name, value in values.items()}
    return {"family": family, "classes": classes, "vars": variables}


def _hsl(hue: float, saturation: float, lightness: float) -> str:
    return f"hsl({hue:.0f} {saturation:.0f}% {lightness:.0f}%)"


def _native(rng: Random) -> Node:
    small, dark = rng.random() < 0.4, rng.random() < 0.15
    size = rng.choice([10, 10, 11, 12] if small else [12, 13, 13.33, 14, 16, 16])
    paper = rng.choice(["#fff"] * 5 + ["#f4f4f4", _hsl(rng.randrange(360), 60, 93)])
    colours = {"bg": paper, "link": rng.choice(["#00e", "#00e", "#551a8b", "#06c"])}
    if dark:
        colours = {"bg": "#121212", "fg": "#fff", "paper": "#3b3b3b", "line": "#858585", "link": "#9e9eff",
                   "face": "#444", "rule": "#666", "accent": "#3b6fb5"}  # fmt: skip
    control = rng.choice([13.33, 13.33, size])
    classes = "native" + " dark" * dark + " underlined" * (rng.random() < 0.75) + rng.choice(["", " tabs-filled"])
    font = rng.choice(["Liberation Sans"] * 9 + _SERIF + _SANS[2:9])
    result = _look("native", classes, font, size, control=control, h=round(control * 1.15) + 6, **colours)
    return result | ({"scale": rng.choice([1, 2, 2, 3, 3]), "small": True} if small else {})


def _design(rng: Random) -> Node:
    hue, dark, size = (
        rng.choice([210, 215, 200, rng.randrange(360), rng.randrange(360)]),
        rng.random() < 0.2,
        rng.randint(12, 16),
    )
    tint, base = rng.choice([0, 0, 10, 25]), rng.randint(7, 20) if dark else rng.choice([100, 100, 100, 98, 96, 93])

    def shade(step: float) -> str:
        return _hsl(hue, tint, base + step if dark else base - step)

    fields = rng.choices(["outlined", "pale", "under", "filled"], [12, 3, 1.5, 1.5])[0]
    classes = [
        "design",
        f"fields-{fields}",
        "buttons-" + rng.choice(["solid", "solid", "outline", "plain", "plain", "raised"]),
        "tabs-" + rng.choice(["under", "under", "pills", "boxed", "filled"]),
        "marks-filled" * (rng.random() < 0.7),
        "dark" * dark,
        "underlined" * (rng.random() < 0.3),
        "chevrons" * (rng.random() < 0.6),
        "bare-heads" * (rng.random() < 0.6),
        "ruled" * (rng.random() < 0.6),
        "thin-bars",
        "unhinted" * (rng.random() < 0.4),
        "glow" * (rng.random() < 0.5),
        "native-marks" * (rng.random() < 0.3),
    ]
    radius, height = rng.choice([0, 2, 3, 4, 4, 6, 8, 12]), round(size * rng.uniform(1.8, 2.8))
    accent = _hsl(hue, rng.randint(45, 95), rng.randint(34, 52))
    return _look(
        "design",
        " ".join(classes),
        rng.choice(_SANS * 3 + _SERIF),
        size,
        h=height,
        bg=shade(0),
        fg=shade(rng.randint(68, 88)),
        paper=shade(rng.choice([-4, 0, 5]) if dark else -7),
        face=shade(rng.randint(5, 11)),
        line=shade(rng.choice([12, 16, 20, 20, 28, 45, 70])),
        rule=shade(rng.randint(9, 18)),
        accent=accent,
        link=_hsl(hue, 85, 70 if dark else 42),
        radius=radius,
        round=rng.choice([radius] * 5 + [height / 2]),
        edge=rng.choice([1, 1, 1, 1, 2]),
        pad=rng.randint(6, 14),
        box=rng.randint(13, 20),
        row=round(size * rng.uniform(1.7, 3)),
        bar=rng.choice([accent, _hsl(hue, 20, 18), _hsl(rng.randrange(360), 50, 32)]),
        weight=rng.choice(["400", "500", "700"]),
    )


def _classic(rng: Random) -> Node:
    face = rng.choice(["#c0c0c0", "#d4d0c8", "#d4d0c8", "#ece9d8", "#f0f0f0"])
    font, size = rng.choice([("Tahoma", 11)] * 4 + [("Tahoma", 13), ("Liberation Sans", 11), ("Liberation Sans", 12)])
    classes = "windows classic" + " aliased" * (rng.random() < 0.6)
    return _look(
        "desktop",
        classes,
        font,
        size,
        bg=face,
        face=face,
        h=size + rng.randint(8, 11),
        row=size + rng.randint(3, 6),
        accent=rng.choice(["#000080", "#0a246a", "#316ac5"]),
    )


def _wine(rng: Random) -> Node:
    font, size = (
        rng.choice(["Tahoma", "Smooth Tahoma", "Smooth Tahoma", "Liberation Sans"]),
        rng.choice([11, 11, 11, 12, 13]),
    )
    classes = "windows wine" + rng.choice(["", " marks-filled", " marks-blue"])
    return _look(
        "desktop",
        classes,
        font,
        size,
        bg=rng.choice(["#f5f5f5", "#f5f5f5", "#fff"]),
        h=size + rng.randint(7, 12),
        row=size + rng.randint(3, 7),
        accent="#3096fa",
        face=rng.choice(["#fff", "#fdfdfd", "#f5f5f5"]),
        line=rng.choice(["#a6a6a6", "#aeaeae", "#c8c8c8", "#828790"]),
        round=rng.choice([0, 2, 3]),
    )


def _seven(rng: Random) -> Node:
    return _look("desktop", "windows seven", rng.choice([*_SEGOE, "Smooth Tahoma"]), rng.choice([11, 12]), bg="#f0f0f0",
                 h=rng.randint(20, 24), row=19, accent="#3399ff", line="#abadb3", round=3)  # fmt: skip


def _ten(rng: Random) -> Node:
    return _look("desktop", "windows ten chevrons", rng.choice([*_SEGOE, "Smooth Tahoma"]), rng.choice([11, 12, 12]),
                 bg=rng.choice(["#f0f0f0", "#f0f0f0", "#fff"]), h=rng.randint(20, 25), row=rng.randint(17, 22),
                 accent="#0078d7", line="#7a7a7a", face="#e1e1e1")  # fmt: skip


def _eleven(rng: Random) -> Node:
    dark, large = rng.random() < 0.3, rng.random() < 0.6
    colours = {"bg": rng.choice(["#f3f3f3", "#f9f9f9", "#fff"]), "paper": "#fefefe", "face": "#fdfdfd", "fg": "#1b1b1b",
               "line": "#d6d6d6", "accent": "#005fb8"}  # fmt: skip
    if dark:
        colours = {
            "bg": "#202020",
            "paper": "#2d2d2d",
            "face": "#323232",
            "fg": "#fff",
            "line": "#414141",
            "rule": "#3a3a3a",
            "accent": "#4cc2ff",
            "on": "#000",
            "link": "#99ebff",
        }
    classes = "eleven chevrons marks-filled bare-heads thin-bars" + " dark" * dark + rng.choice(["", " tabs-under"])
    return _look(
        "desktop",
        classes,
        rng.choice(_SEGOE),
        14 if large else 12,
        h=32 if large else 24,
        row=30 if large else 22,
        box=20 if large else 14,
        radius=4,
        round=4,
        pad=9,
        **colours,
    )


def _mac(rng: Random) -> Node:
    dark = rng.random() < 0.3
    colours = {"bg": rng.choice(["#ececec", "#f6f6f6", "#fff"]), "face": "#fff", "fg": "#262626", "line": "#cbcbcb"}
    if dark:
        colours = {"bg": "#2d2d2d", "paper": "#383838", "face": "#606060", "fg": "#dfdfdf", "line": "#505050",
                   "rule": "#484848", "link": "#419cff"}  # fmt: skip
    classes = "mac unhinted chevrons marks-filled bare-heads thin-bars glow" + " dark" * dark
    return _look(
        "desktop",
        classes,
        rng.choice(["Inter", "Inter", "Nimbus Sans"]),
        rng.choice([11, 12, 13, 13]),
        h=rng.randint(20, 23),
        row=rng.randint(19, 25),
        box=14,
        radius=rng.choice([0, 5]),
        round=5,
        accent="#0a7aff",
        **colours,
    ) | {"scale": rng.choice([1, 2])}
