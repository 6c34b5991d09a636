"""Compares one reading, in the shape of `deskhand inspect --json`, with the truth of its still."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.screens import boxes

# The kinds of the first release, which had no detector and no enabled state.
BASIC = ("button", "field", "list", "checkbox", "radio", "link", "area")


@dataclass
class Score:
    """`counts` is keyed by kind and by one of these:

    controls, found, right   true controls; those matched by place; those also of the right kind, name and state
    right basic              right, but for whether it is enabled
    invented                 reported where nothing is, outside what is ignored (by the reported kind)
    wrong check, wrong value given as certain

    The kind "window" has controls, found, right (the title, where that shows) and active (rightly told or denied).
    """

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    faults: list[dict] = field(default_factory=list)

    def total(self, what: str, kinds: tuple[str, ...] | None = None) -> int:
        """Over these kinds, or over all controls."""
        counts = [(kind, number) for (kind, each), number in self.counts.items() if each == what]
        return sum(number for kind, number in counts if (kind in kinds if kinds else kind != "window"))

    def __add__(self, other: "Score") -> "Score":
        return Score(self.counts + other.counts, self.faults + other.faults)


def score(truth: dict, reading: dict) -> Score:
    result, reported = Score(), reading["controls"]
    pairs = _pair(truth["controls"], reported, _fit)
    for number, true in enumerate(truth["controls"]):
        said = reported[pairs[number]] if number in pairs else None
        wrong = _differences(true, said) if said else ["missed"]
        certain = bool(said) and not said.get("unsure") and not said.get("cut_off")
        marks = {
            "controls": True,
            "found": bool(said),
            "right": not wrong,
            "right basic": wrong in ([], ["enabled"]),
            "wrong check": certain and "checked" in wrong and said.get("checked") is not None,
            "wrong value": certain and "value" in wrong and said.get("value") is not None,
        }
        result.counts.update((true["kind"], what) for what, holds in marks.items() if holds)
        if wrong:
            result.faults.append({"fault": ", ".join(wrong), "truth": true, "reported": said})
    for number, said in enumerate(reported):
        if number not in pairs.values() and not _ignored(said["box"], truth["ignore"]):
            result.counts[said["kind"], "invented"] += 1
            result.faults.append({"fault": "invented", "truth": None, "reported": said})
    return result + _windows(truth["windows"], reading.get("windows", []))


def _windows(windows: list[dict], reported: list[dict]) -> Score:
    result, pairs = Score(), _pair(windows, reported, _overlap)
    for number, true in enumerate(windows):
        said = reported[pairs[number]] if number in pairs else None
        marks = {
            "controls": True,
            "found": bool(said),
            "right": bool(said) and _same_name(true["title"], said["title"]),
            "active": bool(said) and true["active"] == said["active"],
        }
        result.counts.update(("window", what) for what, holds in marks.items() if holds)
        if not all(marks.values()):
            result.faults.append({"fault": "window", "truth": true, "reported": said})
    return result


def _pair(true: list[dict], reported: list[dict], fit) -> dict[int, int]:
    """One to one, the best fits first."""
    fits = [(each, a, b) for a, one in enumerate(true) for b, other in enumerate(reported) if (each := fit(one, other))]
    pairs: dict[int, int] = {}
    for _, a, b in sorted(fits, reverse=True):
        if a not in pairs and b not in pairs.values():
            pairs[a] = b
    return pairs


def _overlap(true: dict, said: dict) -> float:
    overlap = boxes.iou(true["box"], said["box"])
    return overlap if overlap >= 0.5 else 0


def _fit(true: dict, said: dict) -> float:
    """0 if they are not in the same place. Of two reports in one place, the one of the right kind fits better."""
    own, other = true["box"], said["box"]
    if true.get("with_caption"):
        inside = boxes.share(other, own) >= 0.6
    elif true["kind"] in ("menuitem", "tab", "link"):
        inside = boxes.holds(own, boxes.centre(other)) and other[3] <= 2.5 * own[3]
    elif true["kind"] in ("slider", "scrollbar"):  # toolkits count marks and margins in, so only the length must fit
        inside = boxes.holds(own, boxes.centre(other)) and 0.5 <= max(other[2:]) / max(own[2:]) <= 2
    else:
        inside = False
    if not inside and not _overlap(true, said):
        return 0
    return 1 + (true["kind"] == said["kind"]) + boxes.iou(own, other)


def _differences(true: dict, said: dict) -> list[str]:
    agrees = {
        "kind": true["kind"] == said["kind"],
        "name": _same_name(true["name"], said.get("name")),
        "value": true["value"] is None or _plain(true["value"]).split() == _plain(said.get("value") or "").split(),
        "checked": true["checked"] in (None, said.get("checked")),
        "selected": true["kind"] != "tab" or true["selected"] == bool(said.get("selected")),
        "enabled": true["enabled"] == said.get("enabled", True),
    }
    return [what for what, holds in agrees.items() if not holds]


def _same_name(true: str | None, said: str | None) -> bool:
    true_, said_ = (re.sub(r"[\s:]", "", _plain(each or "")).casefold().removesuffix("...") for each in (true, said))
    return true is None or true_ == said_


def _plain(text: str) -> str:
    """Without the differences that pixels hardly show: an ellipsis or three dots, the kinds of dash and of quote."""
    return unicodedata.normalize("NFKC", text).translate(str.maketrans("−–—‘’“”", "---''\"\""))


def _ignored(box: boxes.Box, ignore: list[boxes.Box]) -> bool:
    outside = sum(map(boxes.area, boxes.without(box, ignore)))
    return outside <= boxes.area(box) / 2 or any(boxes.holds(each, boxes.centre(box)) for each in ignore)
