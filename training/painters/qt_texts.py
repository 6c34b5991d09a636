"""Find the lines of text that a Qt widget draws, by having it paint on a device that only takes notes."""

from dataclasses import dataclass

from PyQt5.QtCore import QPoint, QRectF
from PyQt5.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine, QRegion
from PyQt5.QtWidgets import QWidget


@dataclass
class Line:
    text: str
    baseline: float
    start: float
    end: float
    ink: QRectF
    clip: QRectF


class _Engine(QPaintEngine):
    def __init__(self) -> None:
        super().__init__(QPaintEngine.AllFeatures)
        self.lines: list[Line] = []

    def begin(self, *_) -> bool:
        return True

    end = begin

    def updateState(self, *_) -> None:
        pass

    drawPixmap = drawTiledPixmap = drawImage = drawPath = drawPolygon = updateState
    drawRects = drawLines = drawPoints = drawEllipse = updateState

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.User

    def drawTextItem(self, point, item) -> None:
        """A line comes in pieces: one for each script or underline, and again for a selection or a shadow."""
        painter, text = self.painter(), item.text()
        transform, metrics = painter.transform(), QFontMetricsF(item.font())
        tight, at = metrics.tightBoundingRect(text.strip()), transform.map(point)
        indent = metrics.horizontalAdvance(text[: len(text) - len(text.lstrip())])
        width = item.width() - indent - metrics.horizontalAdvance(text[len(text.rstrip()) :])
        ink = QRectF(at.x() + indent, at.y() + tight.y(), width, tight.height()) if text.strip() else QRectF()
        clip = transform.mapRect(painter.clipBoundingRect()) if painter.hasClipping() else QRectF(0, 0, 1e4, 1e4)
        new = Line(text, at.y(), at.x(), at.x() + item.width(), ink, clip)
        if clip.isEmpty():
            return
        for line in self.lines:
            apart = line.clip != clip and not line.clip.intersects(clip)
            gap = max(new.start - line.end, line.start - new.end)
            if abs(line.baseline - new.baseline) < 3 and gap < 2.5 and not apart:
                line.text, line.start, line.end = line.text + text, min(line.start, new.start), max(line.end, new.end)
                line.ink, line.clip = line.ink | ink, line.clip | clip
                return
        self.lines.append(new)


class _Device(QPaintDevice):
    def __init__(self, widget: QWidget) -> None:
        super().__init__()
        self.engine = _Engine()
        self.metrics = {self.PdmWidth: widget.width(), self.PdmHeight: widget.height(), self.PdmDepth: 32,
                        self.PdmDevicePixelRatio: 1, self.PdmDevicePixelRatioScaled: 0x10000}  # fmt: skip

    def paintEngine(self) -> QPaintEngine:
        return self.engine

    def metric(self, metric) -> int:
        return self.metrics.get(metric, 96)


def lines(widget: QWidget) -> list[Line]:
    """Those of the widget itself, not of its children, in its own coordinates."""
    device = _Device(widget)
    widget.render(device, QPoint(), QRegion(), QWidget.RenderFlags())
    return [line for line in device.engine.lines if line.text.strip()]
