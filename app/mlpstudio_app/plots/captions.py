"""Words and figures written on a plot."""

from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mlpstudio_app.theme import font


class Caption(NamedTuple):
    x: float
    y: float
    text: str
    colour: str


class Overlay(pg.GraphicsObject):
    """An item that covers whatever the plot shows, and so can draw in pixels anywhere on it."""

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()


class Captions(Overlay):
    """Short texts centred on points. One item draws them all, as text items are slow."""

    def __init__(self, in_cells: bool = False) -> None:
        """`in_cells` leaves out a text that is wider than one unit."""
        super().__init__()
        self._in_cells = in_cells
        self.captions: Sequence[Caption] = ()
        self.setZValue(5)

    def show_captions(self, captions: Sequence[Caption]) -> None:
        self.captions = captions
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setFont(font(11))
        metrics = painter.fontMetrics()
        for x, y, text, colour in self.captions:
            area = QRectF(0, 0, 300, 40)
            area.moveCenter(to_pixels.map(QPointF(x, y)))
            if not self._in_cells or metrics.horizontalAdvance(text) < to_pixels.m11():
                painter.setPen(QColor(colour))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
