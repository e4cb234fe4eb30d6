"""A confusion matrix whose cells can be chosen by mouse or arrow keys."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QFontMetrics,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.arrays import Array
from mlpstudio.plurals import counted
from mlpstudio_app.plots.shading import fading, to_image
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.focus import paint_focus
from mlpstudio_app.widgets.hover import HoverCard

SPOKEN_CELLS = 12
Align, Key = Qt.AlignmentFlag, Qt.Key
MOVES = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}


class ConfusionMatrix(QWidget):
    picked = Signal(int, int)  # the actual class and the predicted one

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Confusion matrix")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.hover = HoverCard(self)
        self.counts: Array = np.zeros((0, 0), int)
        self.names: Sequence[str] = ()
        self.selected: tuple[int, int] | None = None
        self._image = QImage()

    def show_counts(self, counts: Array, class_names: Sequence[str]) -> None:
        """`counts[actual, predicted]`. A cell is shaded by its share of the actual class."""
        self.counts, self.names, colours = counts, class_names, theme.colours
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        pixels = fading(np.sqrt(shares), colours.field, colours.wrong, 0.65)
        np.fill_diagonal(pixels, fading(shares.diagonal(), colours.field, colours.accent, 0.45))
        self._image = to_image(pixels[::-1])
        self.setAccessibleDescription(self._in_words())
        self.update()

    def _in_words(self) -> str:
        """For a screen reader: the total, then the fullest cells."""
        counts = self.counts
        filled = np.flatnonzero(counts)
        fullest = filled[np.argsort(-counts.flat[filled], kind="stable")[:SPOKEN_CELLS]]
        cells = (", ".join(self._about(divmod(at, len(counts)))) for at in fullest.tolist())
        total = f"{counts.trace():,} of {counted(int(counts.sum()), 'row')} right"
        return ". ".join([total, *cells, "Arrow keys go from cell to cell."])

    def _about(self, cell: tuple[int, int]) -> list[str]:
        count, total = int(self.counts[cell]), max(self.counts[cell[0]].sum(), 1)
        return [
            f"{counted(count, 'row')}, {count / total:.0%} of their class",
            f"actual: {self.names[cell[0]]}",
            f"predicted: {self.names[cell[1]]}",
        ]

    def _area(self) -> QRectF:
        metrics = QFontMetrics(font(11))
        line = metrics.height() + 3
        widest = max(map(metrics.horizontalAdvance, self.names[:40]), default=0)
        left = line + min(widest + 7, self.width() * 0.3)
        return QRectF(self.rect()).adjusted(left, 3, -3, -2 * line)

    def cell(self, actual: int, predicted: int) -> QRectF:
        area = self._area()
        size = area.size() / len(self.names)
        return QRectF(
            area.topLeft() + QPointF(predicted * size.width(), actual * size.height()), size
        )

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        if not self.names or not self._area().adjusted(0, 0, -1, -1).contains(point):
            return None
        first = self.cell(0, 0)
        offset = point - first.topLeft()
        return int(offset.y() / first.height()), int(offset.x() / first.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.names:
            return
        area, first = self._area(), self.cell(0, 0)
        with QPainter(self) as painter:
            painter.drawImage(area, self._image)
            if first.height() >= 11:
                self._paint_counts(painter, first)
                self._paint_names(painter, area, first)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_focus(self, painter)
            if self.selected is not None:
                painter.setPen(pen(theme.colours.text, 2))
                painter.drawRoundedRect(self.cell(*self.selected), 3, 3)
            painter.setFont(font(12))
            painter.setPen(QColor(theme.colours.muted))
            under = QRectF(area.left(), 0, area.width(), self.height())
            painter.drawText(under, Align.AlignHCenter | Align.AlignBottom, "predicted")
            painter.rotate(-90)
            painter.drawText(
                QRectF(-area.bottom(), -1, area.height(), 40), Align.AlignHCenter, "actual"
            )

    def _paint_counts(self, painter: QPainter, first: QRectF) -> None:
        digits = len(f"{self.counts.max():,}")
        size = min(first.height() * 0.66, 1.35 * first.width() / digits, 18 * theme.zoom)
        painter.setFont(font(max(round(size / theme.zoom), 6)))
        for (actual, predicted), count in np.ndenumerate(self.counts):
            cell = first.translated(predicted * first.width(), actual * first.height())
            painter.setPen(pen(theme.colours.card, 2 if len(self.names) < 6 else 1))
            painter.drawRect(cell)
            painter.setPen(QColor(theme.colours.text if count else theme.colours.faint))
            if count or len(self.names) < 6:
                painter.drawText(cell, Align.AlignCenter, f"{count:,}")

    def _paint_names(self, painter: QPainter, area: QRectF, first: QRectF) -> None:
        painter.setFont(font(11))
        painter.setPen(QColor(theme.colours.muted))
        line = painter.fontMetrics().height() + 2
        for index, name in enumerate(self.names):
            beside = QRectF(
                line, area.top() + index * first.height(), area.left() - line - 5, first.height()
            )
            under = QRectF(
                area.left() + index * first.width(), area.bottom() + 2, first.width(), line
            )
            for place, align in (beside, Align.AlignRight), (under, Align.AlignHCenter):
                text = painter.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideMiddle, round(place.width())
                )
                painter.drawText(place, align | Align.AlignVCenter, text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.hover.tell(event.position().toPoint(), self._about(cell) if cell else [])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.picked.emit(*cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.names and (move := MOVES.get(Key(event.key()))):
            cell = np.add(self.selected, move) if self.selected else np.zeros(2, int)
            actual, predicted = cell.clip(0, len(self.names) - 1).tolist()
            self.picked.emit(actual, predicted)
            words = ", ".join(self._about((actual, predicted)))
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.hide()

    def hideEvent(self, event: QEvent) -> None:
        self.hover.hide()
