"""A key that flows over a line or two under a plot."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QIcon,
    QLinearGradient,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.data.dataset import Schema
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.theme import blank_pixmap, font, smooth_painter, theme
from mlpstudio_app.widgets.text import class_titles, shortened, tip

MAX_CLASSES = 12
GAP = 11


class Entry(NamedTuple):
    text: str
    sign: Marker | QPen | list[str] | None = None  # a list of colours is a gradient


def class_entries(schema: Schema) -> list[Entry]:
    names = class_titles(schema)
    entries = [Entry(name, Marker.of_class(at)) for at, name in enumerate(names[:MAX_CLASSES])]
    hidden = len(names) - len(entries)
    return entries + [Entry(f"and {hidden:,} more")] * (hidden > 0)


def marker_icon(class_index: int) -> QIcon:
    pixmap = blank_pixmap(16, 16)
    with smooth_painter(pixmap) as painter:
        _draw_sign(painter, Entry("", Marker.of_class(class_index)), QRectF(0, 0, 16, 16))
    return QIcon(pixmap)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Iterable[Entry]) -> None:
        entries = list(entries)
        if entries != self.entries:
            self.entries = entries
            self.setToolTip(tip(*(entry.text for entry in entries)))
            self._fit_height()
            self.update()

    def _fit_height(self) -> None:
        """A splitter does not pass on a height that depends on the width."""
        places = self._flow(max(self.width(), 200))
        self.setFixedHeight(round(max((place.bottom() for _, _, place in places), default=0)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _flow(self, width: int) -> Iterator[tuple[Entry, QRectF, QRectF]]:
        """Each entry with the places of its sign and its text."""
        metrics, left, top = QFontMetrics(font(11)), 0.0, 0.0
        height = metrics.height() + 3
        for text, sign in self.entries:
            text = text if sign is None else shortened(text, 28)
            room = {Marker: 14, QPen: 20, list: 48}.get(type(sign), 0) * theme.zoom
            length = metrics.horizontalAdvance(text) + 1
            if left and left + room + length > width:
                left, top = 0, top + height
            places = QRectF(left, top, room - 4, height), QRectF(left + room, top, length, height)
            yield Entry(text, sign), *places
            left += room + length + GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(11))
            for entry, sign_place, text_place in self._flow(self.width()):
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(text_place, Qt.AlignmentFlag.AlignVCenter, entry.text)
                _draw_sign(painter, entry, sign_place)


def _draw_sign(painter: QPainter, entry: Entry, place: QRectF) -> None:
    sign, middle = entry.sign, place.center()
    if isinstance(sign, Marker):
        painter.save()
        painter.translate(middle.x() + 0.5, middle.y())
        drawSymbol(painter, sign.symbol, 9 * theme.zoom, sign.outline, sign.fill)
        painter.restore()
    elif isinstance(sign, QPen):
        painter.setPen(sign)
        painter.drawLine(QLineF(place.left() + 2, middle.y(), place.right() - 1, middle.y()))
    elif sign:
        gradient = QLinearGradient(place.topLeft(), place.topRight())
        for index, colour in enumerate(sign):
            gradient.setColorAt(index / (len(sign) - 1), QColor(colour))
        painter.fillRect(place.adjusted(0, 4, 0, -4), gradient)
