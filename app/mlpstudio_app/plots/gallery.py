"""Rows that are pictures, each with a word under it."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.arrays import Array
from mlpstudio_app.plots.shading import fading, to_image
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.hover import HoverCard

MAX_PICTURES = 120


def picture_of(row: Array, shape: tuple[int, int], brightest: float) -> QImage:
    ink = row.reshape(shape)[::-1] / (brightest or 1)
    return to_image(fading(ink, theme.colours.field, theme.colours.text))


class Gallery(QWidget):
    """Shows as many of its pictures as fit."""

    picked = Signal(int)

    def __init__(self, facts: Callable[[int], list[str]], choosing: bool = False) -> None:
        """A ring marks a mistake, or with `choosing` the chosen picture."""
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Pictures")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 110)
        self.hover, self._facts = HoverCard(self), facts
        self._choosing = choosing
        self._images: list[QImage] = []
        self.captions: Sequence[str] = ()
        self.ringed: Sequence[bool] = ()

    def show_pictures(self, rows: Array, shape: tuple[int, int]) -> None:
        brightest = float(np.nanmax(rows, initial=0))
        self._images = [picture_of(row, shape, brightest) for row in rows[:MAX_PICTURES]]
        self.update()

    def show_captions(self, captions: Sequence[str], ringed: Sequence[bool]) -> None:
        if (captions, ringed) != (self.captions, self.ringed):
            self.captions, self.ringed = captions, ringed
            self.update()

    def _cells(self) -> list[QRectF]:
        side = max(40 * theme.zoom, (self.width() * self.height() / MAX_PICTURES) ** 0.5)
        columns = max(int(self.width() / side), 1)
        lines = max(int(self.height() / (side + 12 * theme.zoom)), 1)
        width, height = self.width() / columns, self.height() / lines
        return [
            QRectF(at % columns * width, at // columns * height, width, height)
            for at in range(min(columns * lines, len(self._images)))
        ]

    def _index_at(self, point: QPointF) -> int | None:
        return next((at for at, cell in enumerate(self._cells()) if cell.contains(point)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.colours, 16 * theme.zoom
        ring = colours.accent if self._choosing else colours.wrong
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(12, bold=True))
            for cell, image, text, ringed in zip(
                self._cells(), self._images, self.captions, self.ringed
            ):
                side = round(min(cell.width() - 8, cell.height() - line - 4))
                place = QRectF(
                    round(cell.center().x() - side / 2), round(cell.top() + 3), side, side
                )
                painter.drawImage(place, image)
                painter.setPen(QColor(ring if ringed else colours.muted))
                under = QRectF(cell.left(), place.bottom() + 1, cell.width(), line)
                painter.drawText(under, Qt.AlignmentFlag.AlignCenter, text)
                if ringed:
                    painter.setPen(pen(ring, 2))
                    painter.drawRoundedRect(place.adjusted(-1, -1, 1, 1), 4, 4)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        self.hover.tell(event.position().toPoint(), [] if index is None else self._facts(index))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event.position())) is not None:
            self.picked.emit(index)

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.hide()

    def hideEvent(self, event: QEvent) -> None:
        self.hover.hide()
