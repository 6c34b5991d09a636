"""A run's halt, and the change to the routine that a person's pointing at its screen amounts to. All of it blocks."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from deskhand.core.errors import UsageError
from deskhand.core.events import Halted
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, bounds
from deskhand.locators import locate
from deskhand.locators.pictures import moved
from deskhand.routines import steps, template
from deskhand.routines.forms import Target
from deskhand.runs.frames import read_frame
from deskhand.runs.timeline import Timeline
from deskhand.runs.viewer import frame_path
from deskhand.screen import matching
from deskhand.screen.parts import INPUTS, TOGGLES
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.servers.dashboard.studio import pointing
from deskhand.servers.dashboard.studio.document import Document
from deskhand.servers.dashboard.studio.outline import StepNode
from deskhand.vision.marks import outlined

_MOST_CANDIDATES = 6
_CLICKED = ("button", "link", "tab", "menuitem", "icon")


@dataclass(frozen=True)
class Mend:
    run_id: str
    halted: Halted
    snapshot: Snapshot
    node: StepNode
    step: steps.RoutineStep
    part: Literal["target", "expect"] | None
    """What pointing would replace. With None, the fault is in neither."""

    @classmethod
    def of(cls, folder: Path, document: Document, screen: ScreenReader) -> "Mend":
        halted = Timeline.read(folder).halted
        if not halted or halted.routine != str(document.path.resolve()):
            raise UsageError(f"The run {folder.name} did not halt in a step of {document.path.name}.")
        if not (path := frame_path(folder, halted.frame)):
            raise UsageError(f"The screen on which {folder.name} halted is no longer in its folder.")
        alike = [each for each in document.now.walk() if each.step and each.step.describe(halted.values) == halted.text]
        alike = alike if len(alike) == 1 else [each for each in alike if each.node.line == halted.line_number]
        if len(alike) != 1 or not (step := alike[0].step):
            raise UsageError(f"The step that halted has been changed since, or mended: {halted.text}.")
        snapshot = screen.read(read_frame(path))
        seen = pointing.matches(step, snapshot, screen, halted.values)
        if getattr(step, "target", None) and seen and not (seen["found"] or halted.sent):
            return cls(folder.name, halted, snapshot, alike[0], step, "target")
        words = pointing.sought_words(step)
        if isinstance(step, steps.Checked) and len(words) == 1 and (halted.sent or isinstance(step, steps.Await)):
            return cls(folder.name, halted, snapshot, alike[0], step, "expect")
        return cls(folder.name, halted, snapshot, alike[0], step, None)

    def as_json(self) -> dict[str, Any]:
        halted, target = self.halted, pointing.target_of(self.step) if self.part == "target" else None
        return {
            "run": self.run_id, "path": self.node.path, "at": str(halted.at), "text": halted.text, "part": self.part,
            "problem": f"It {halted.problem}".removesuffix(".") + ".", "values": halted.values,
            "sought": str(target.filled(halted.values)) if target else f'"{self._words}"' * bool(self.part),
            "picture": bool(target and target.image),
            "candidates": self._candidates(target) if self.part else [],
        }  # fmt: skip

    def picture(self) -> Frame | None:
        """Return the target's picture. Of a learned one, the target and its words: the rest is mostly painted out."""
        target = pointing.target_of(self.step)
        if not (image := target and target.image) or not (legend := image.legend):
            return Frame(image.pixels) if image else None
        marked = outlined(Frame(image.pixels), [(legend.subject.grow(-1), "", "blue")])
        return marked.crop(bounds([*legend.parts, legend.subject]).intersect(image.rect))

    def repair(self, document: Document, point: Point) -> list[str]:
        """Aim the step at what is there. Return the names of the values that it no longer depends on."""
        path, step, values = self.node.path, self.step, self.halted.values
        if document.now.step(path).node.plain() != self.node.node.plain():
            raise UsageError("The step has been changed since. Open the run, and choose Mend again.")
        own = {name: values[name] for name in step.names if name in values}
        if self.part == "expect" and (words := pointing.words_at(self.snapshot, point, own)):
            changes = self._expecting(words)
        elif self.part == "target" and (aim := pointing.aim_at(self.snapshot, point, own)):
            self._require_fit(aim.found.kind, aim.target)
            assert isinstance(step, steps.Aimed | steps.Await | steps.ReadTable)
            data = document.writer.data(replace(step, target=aim.target))
            changes = [(["target"], data["target"]), *(([key], None) for key in ("near", "row", "within", "label"))]
        else:
            raise UsageError("Deskhand sees nothing there that it could find again. Point at words or at a control.")
        document.assign([([*path, *keys], value) for keys, value in changes])
        mended = document.now.step(path).step
        return [name for name in step.names if not mended or name not in mended.names]

    @property
    def _words(self) -> str:
        return "".join(template.fill(each, self.halted.values) for each in pointing.sought_words(self.step))

    def _expecting(self, words: str) -> list[tuple[list[str], Any]]:
        data: Any = self.node.node.plain()
        own = data if isinstance(self.step, steps.Await) else data.get("expect")
        key = [] if not isinstance(own, dict) else ["line" if "line" in own else "text"]
        return [(key if own is data else ["expect", *key], words)]

    def _require_fit(self, kind: str, target: Target) -> None:
        needs = {"type": INPUTS, "select": ("list", "field", "table"), "check": TOGGLES, "uncheck": TOGGLES}
        if kind not in needs.get(self.step.command, (kind,)) or (
            isinstance(self.step, steps.Read) and not target.label
        ):
            raise UsageError(f"That is {target}, which a `{self.step.command}` step cannot work on.")

    def _candidates(self, target: Target | None) -> list[Rect]:
        """Return the several matches. Or else those with like words, and then those nearest to where it was."""
        snapshot, wanted, place = self.snapshot, self._words, None
        things = [(text.text, text.rect) for text in snapshot.texts if text.kind == "text"]
        if target:
            target = target.filled(self.halted.values)
            wanted, place = target.text or target.label, self._former_place(target)
            kinds = TOGGLES if isinstance(self.step, steps.Check) else INPUTS if target.label else _CLICKED
            things = [thing for thing in things if target.text and matching.resembles(thing[0], wanted)]
            things += [(each.name, each.rect) for each in snapshot.controls if each.kind in kinds and not each.dimmed]
            # The halt's places are only guesses from the spelling if nothing is called anything like it.
            if self.halted.places and not (place and wanted and all(_unlike(name, wanted) for name, _ in things)):
                return list(self.halted.places)
        things.sort(key=lambda thing: (_unlike(thing[0], wanted), _distance(place, thing[1])))
        return [rect for _, rect in things[:_MOST_CANDIDATES]]

    def _former_place(self, target: Target) -> Point | None:
        """Return where the target would be, going by the words beside it in its picture."""
        legend = target.image and target.image.legend
        if target.image and legend and legend.neighbour:
            for corner in locate.sightings(self.snapshot.frame, target.image, legend.neighbour):
                return moved(legend.subject, corner).centre
        return target.at.centre if target.at else None


def _unlike(name: str, wanted: str) -> bool:
    return not matching.resembles(name, wanted)


def _distance(place: Point | None, rect: Rect) -> float:
    return math.dist(place, rect.centre) if place else 0
