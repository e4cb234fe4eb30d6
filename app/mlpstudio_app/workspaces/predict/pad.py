"""A square to draw a digit on, beside the picture that the network gets from it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.arrays import Array
from mlpstudio.data.strokes import picture_from
from mlpstudio_app.plots.gallery import picture_of
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.controls import Button


class Pad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.clear = Button("Clear", "Wipe the pad.")
        self.clear.setParent(self)
        self.clear.clicked.connect(self._wipe)
        self.prepare((1, 1), 1)

    def prepare(self, shape: tuple[int, int], brightest: float) -> None:
        self._shape, self._brightest = shape, brightest
        self.show_values(np.zeros(shape).ravel())

    def show_values(self, values: Array) -> None:
        self.values = values
        self._strokes: list[list[tuple[float, float]]] = []  # in shares of the square's side
        self.update()

    def _wipe(self) -> None:
        self.prepare(self._shape, self._brightest)
        self.drawn.emit()

    @property
    def square(self) -> QRectF:
        side = min(self.height() - 4, self.width() * 0.68)
        return QRectF(0, 2, side, side)

    @property
    def _seen(self) -> QRectF:
        left = self.square.right() + 14
        side = min(self.width() - left - 4, self.square.height() * 0.55)
        return QRectF(left, 2, side, side)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.clear.adjustSize()
        self.clear.move(round(self._seen.left()), round(self.square.bottom() - self.clear.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.square.contains(event.position()):
            self._strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._strokes and self.square.contains(event.position()):
            point = (event.position() - self.square.topLeft()) / self.square.width()
            self._strokes[-1].append((point.x(), point.y()))
            self.values = picture_from(self._strokes, self._shape) * self._brightest
            self.update()
            self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, square, seen = theme.colours, self.square, self._seen
        with QPainter(self) as painter:
            painter.drawImage(seen, picture_of(self.values, self._shape, self._brightest))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(square, 10, 10)
            painter.setPen(QColor(colours.muted))
            painter.setFont(font(11))
            painter.drawText(seen.translated(0, seen.height() + 4), "what the network sees")
            if not self._strokes:
                painter.setFont(font(14))
                painter.drawText(square, Qt.AlignmentFlag.AlignCenter, "Draw a digit here")
            painter.setClipRect(square)
            ink = pen(colours.text, square.width() / 16 / theme.zoom)
            ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(ink)
            for stroke in self._strokes:
                points = [square.topLeft() + QPointF(*each) * square.width() for each in stroke]
                painter.drawPoint(points[0])
                painter.drawPolyline(points)
