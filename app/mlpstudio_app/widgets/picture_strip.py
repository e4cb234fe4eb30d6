"""One class's pictures in a line, in their true shades."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.arrays import Array
from mlpstudio_app.theme import pen, theme

GAP = 4


def image_of(picture: Array, pixel_range: tuple[float, float] = (0, 255)) -> QImage:
    shades = np.ascontiguousarray(np.interp(picture, pixel_range, (0, 255)).round(), np.uint8)
    form = QImage.Format.Format_RGB888 if shades.ndim == 3 else QImage.Format.Format_Grayscale8
    return QImage(shades.data, shades.shape[1], len(shades), shades.strides[0], form).copy()


class PictureStrip(QWidget):
    """Shows the last of its pictures that fit. With `places`, empty frames ask for that many, and
    a click on a picture asks for its removal."""

    removed = Signal(int)

    def __init__(self, name: str, side: int, places: int = 0) -> None:
        super().__init__(mouseTracking=bool(places))
        self.setAccessibleName(name)
        self.setFixedHeight(side)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._places = places
        self._images: list[QImage] = []
        self._pointed_at: int | None = None

    def show_images(self, images: Iterable[QImage]) -> None:
        self._images = list(images)
        self.update()

    def frames(self) -> dict[int, QRectF]:
        """By the index of the picture, or of the one to come."""
        size = self._images[0].size() if self._images else None
        height = self.height()
        width = min(height * size.width() / size.height(), 3 * height) if size else height
        room = max(int((self.width() + GAP) / (width + GAP)), 1)
        indices = range(max(len(self._images), min(self._places, room)))[-room:]
        return {at: QRectF(n * (width + GAP), 0, width, height) for n, at in enumerate(indices)}

    def _index_at(self, point: QPointF) -> int | None:
        inside = (at for at, frame in self.frames().items() if frame.contains(point))
        return next((at for at in inside if self._places and at < len(self._images)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, frame in self.frames().items():
                if at >= len(self._images):
                    painter.fillRect(frame, QColor(theme.colours.field))
                    continue
                painter.drawImage(frame, self._images[at])
                painter.setPen(pen(theme.colours.faint))
                painter.drawRect(frame.adjusted(0, 0, -1, -1))
                if at == self._pointed_at:
                    painter.setPen(pen(theme.colours.wrong, 3))
                    cross = frame.adjusted(6, 6, -6, -6)
                    painter.drawLine(cross.topLeft(), cross.bottomRight())
                    painter.drawLine(cross.topRight(), cross.bottomLeft())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed_at = self._index_at(event.position())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed_at = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is None or event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
        else:
            self.removed.emit(index)
