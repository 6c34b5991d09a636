"""Makes the snapshots of one desktop."""

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame
from deskhand.screen.relations import reconciled
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.detector import Detections, Detector
from deskhand.vision.magnified import at_half_size, is_magnified
from deskhand.vision.ocr import Recogniser
from deskhand.vision.yolo import Yolo


class ScreenReader:
    """Makes snapshots, working only near what has changed. What it remembers never changes an answer.

    `recogniser` is a PaddleOCR network for further scripts, and `yolo` a user's own model of controls.
    """

    def __init__(self, recogniser: Path | None = None, yolo: Path | None = None) -> None:
        if recogniser and not recogniser.is_file():
            raise UsageError(f"There is no recogniser at {recogniser}.")
        self._detector, self._at_half_size, self._recogniser = Detector(), Detector(), Recogniser(recogniser)
        self._yolo = Yolo(yolo) if yolo else None
        self._recent: list[Snapshot] = []
        """The last few, since a check compares the screen with the one before an input."""
        self._reading = threading.Lock()  # a cancelled run can leave its thread in here

    def read(self, frame: Frame) -> Snapshot:
        """Return a frame's snapshot. Blocks."""
        with self._reading:
            snapshot = next((each for each in self._recent if each.frame is frame), None)
            if not snapshot:
                found = self._detector.detect(frame)
                found = at_half_size(frame, found, self._at_half_size) if is_magnified(found) else found
                found = replace(found, controls=self._yolo.controls(frame)) if self._yolo else found
                snapshot = self.assemble(frame, reconciled(found, frame))
            self._recent = [snapshot, *(each for each in self._recent if each is not snapshot)][:3]
            return snapshot

    def assemble(self, frame: Frame, found: Detections) -> Snapshot:
        """Return the snapshot of a frame whose detections have been kept."""
        return Snapshot(frame, found, partial(self._recogniser.read, frame))

    def require_readable(self, text: str, what: str) -> None:
        """Refuse a text that could never be seen, since `gone` would then always be true."""
        if lacking := self._recogniser.lacking(text):
            raise UsageError(
                f"{what} has characters that cannot be read from a screen: {' '.join(lacking[:20])}. "
                "Name a recogniser for that script with --recogniser."
            )
