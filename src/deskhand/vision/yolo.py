"""A user's own detection model, in place of our detector's controls. Text and windows are still ours."""

from pathlib import Path

from deskhand.core.errors import UsageError, require_extra
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.vision.detector import Box

_KINDS = {
    "check": "checkbox", "radio": "radio", "button": "button", "link": "link", "drop": "list", "select": "list",
    "combo": "list", "field": "field", "input": "field", "edit": "field", "box": "field",
}  # fmt: skip


def own_model() -> Path | None:
    """Return the user's model, where they keep one."""
    path = Path("models", "yolo_ui.pt")
    return path if path.is_file() else None


class Yolo:
    def __init__(self, path: Path) -> None:
        require_extra("yolo", f"The detection model {path}", "ultralytics")
        from ultralytics import YOLO

        if not path.is_file():  # ultralytics would take the name for one to download
            raise UsageError(f"There is no detection model at {path}.")
        try:
            self._model = YOLO(str(path))
        except Exception as error:  # torch raises a dozen kinds for a bad file
            raise UsageError(f"Cannot load the detection model {path}: {error}") from None

    def controls(self, frame: Frame) -> list[Box]:
        result = self._model(frame.pixels[:, :, ::-1].copy(), verbose=False)[0]
        found = []
        for corners, number in zip(result.boxes.xyxy.tolist(), result.boxes.cls.tolist(), strict=True):
            name = str(result.names[int(number)])
            kind = next((kind for word, kind in _KINDS.items() if word in name.lower()), "icon")
            found.append(Box(Rect.between(*map(round, corners)), kind, called=name))
        return found
