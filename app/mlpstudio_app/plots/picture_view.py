"""Rows of pixels as images, and a place to show one."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.look import look_of
from mlpstudio_app.plots.shading import diverging, fading, in_colour, to_image
from mlpstudio_app.theme import font, pen, theme, zoomed
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.widgets.picture_strip import image_of
from mlpstudio_app.widgets.text import number

ENLARGED = 140
CAPTION_LINE = 18


def picture_of(dataset: Dataset, row: Array) -> QImage:
    """Light strokes on black take the theme's ink and paper. All else keeps its own colours."""
    picture, hand = row.reshape(dataset.schema.image_shape or ()), look_of(dataset).hand
    if picture.ndim == 2 and hand and hand.paper < 0.1:
        ink = np.interp(picture[::-1], dataset.pixel_range, (0, 1))
        return to_image(fading(ink, theme.colours.field, theme.colours.text))
    return image_of(np.nan_to_num(picture), dataset.pixel_range)


def signed_pixels(values: Array, reach: float | None = None) -> Array:
    """Shaped (height, width), in the colours of − and +; or with channels, around a mid grey."""
    with np.errstate(all="ignore"):
        shares = values / (reach or float(np.abs(values).max()) or 1)
    if values.ndim == 3:
        return in_colour(0.5 + shares / 2)
    return diverging(shares, theme.colours.field)


def signed_picture(values: Array) -> QImage:
    return to_image(signed_pixels(values)[::-1])


def enlarged(image: QImage) -> QPixmap:
    """For a hover card."""
    side = zoomed(ENLARGED)
    return QPixmap.fromImage(image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio))


def fitted(image: QImage, room: QRectF) -> QRectF:
    """The largest place in the middle of `room` that keeps the image's proportions."""
    size = QSizeF(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
    place = QRectF(room.topLeft(), size)
    place.moveCenter(room.center())
    return QRectF(place.toRect())


class PictureView(QWidget):
    """One picture, as large as fits, over a heading and up to one more line."""

    def __init__(self, name: str, lines: int = 2) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(60, 60)
        self.hover, self._lines = HoverCard(self), lines
        self.show_picture(QImage())

    def show_picture(self, image: QImage, *captions: str, values: Array | None = None) -> None:
        """The pointer reads the `values`, which are shaped like the picture."""
        self.image, self.captions, self._values = image, captions, values
        self.update()

    @property
    def place(self) -> QRectF:
        below = self._lines * zoomed(CAPTION_LINE) + 4
        return fitted(self.image, QRectF(self.rect()).adjusted(1, 1, -1, -below))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        place, line = self.place, zoomed(CAPTION_LINE)
        with QPainter(self) as painter:
            painter.drawImage(place, self.image)
            painter.setPen(pen(theme.colours.line))
            painter.drawRect(place)
            for at, text in enumerate(self.captions):
                painter.setFont(font(12, bold=not at))
                painter.setPen(QColor(theme.colours.muted if at else theme.colours.text))
                text = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideMiddle, self.width()
                )
                under = QRectF(0, place.bottom() + 4 + at * line, self.width(), line)
                painter.drawText(under, Qt.AlignmentFlag.AlignCenter, text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, point, lines = self.place, event.position(), []
        if self._values is not None and place.adjusted(0, 0, -1, -1).contains(point):
            at = (point - place.topLeft()) * self.image.width() / place.width()
            down = min(int(at.y()), self.image.height() - 1)
            values = np.atleast_1d(self._values[down, int(at.x())]).tolist()
            lines = [f"pixel_{down}_{int(at.x())}", ", ".join(number(each, 3) for each in values)]
        self.hover.tell(point.toPoint(), lines)

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.hide()

    def hideEvent(self, event: QEvent) -> None:
        self.hover.hide()
