"""Named horizontal bars, each with its value written beside it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.focus import paint_focus
from mlpstudio_app.widgets.text import tip

LINE, TALLEST_LINE = 19, 34
MAX_BARS = 300
Align = Qt.AlignmentFlag


class Bar(NamedTuple):
    name: str
    length: float
    reading: str
    colour: str
    spread: float = 0.0  # drawn as a whisker


class Bars(QWidget):
    """It asks for a line per bar, so put it in a scroll area."""

    def __init__(self, name: str) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bars: Sequence[Bar] = ()
        self._full = 1.0

    def show_bars(self, bars: Sequence[Bar], full: float | None = None) -> None:
        """`full` is the length that fills a bar's track."""
        self.bars = bars[:MAX_BARS]
        self._full = full or max([bar.length + bar.spread for bar in self.bars] + [1e-9])
        self.setMinimumHeight(round(len(self.bars) * LINE * theme.zoom))
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.reading}" for bar in self.bars))
        self.update()

    @property
    def _line(self) -> float:
        return min(self.height() / max(len(self.bars), 1), TALLEST_LINE * theme.zoom)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under = self.bars[int(event.position().y() / self._line) :][:1]
        self.setToolTip("".join(tip(bar.name, bar.reading) for bar in under))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        colours, line = theme.colours, self._line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_focus(self, painter)
            painter.setFont(font(12))
            metrics = painter.fontMetrics()
            names = min(
                max(metrics.horizontalAdvance(b.name) for b in self.bars), self.width() // 2
            )
            readings = max(metrics.horizontalAdvance(bar.reading) for bar in self.bars)
            room, thickness = (
                self.width() - names - readings - 22,
                min(line * 0.56, 16 * theme.zoom),
            )
            for index, bar in enumerate(self.bars):
                place = QRectF(0, index * line, self.width() - 4, line)
                name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, names + 1)
                painter.setPen(QColor(colours.text))
                painter.drawText(place, Align.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
                painter.setPen(QColor(colours.muted))
                painter.drawText(place, Align.AlignVCenter | Align.AlignRight, bar.reading)
                middle, left = place.center().y(), names + 9
                start, end, beyond = (
                    room * min(max(0, (bar.length + side * bar.spread) / self._full), 1)
                    for side in (-1, 0, 1)
                )
                painter.setPen(Qt.PenStyle.NoPen)
                for ink, length in (colours.field, room), (bar.colour, end):
                    painter.setBrush(QColor(ink))
                    painter.drawRoundedRect(
                        QRectF(left, middle - thickness / 2, length, thickness), 3, 3
                    )
                if beyond > start:
                    painter.setPen(pen(colours.text, 1.2))
                    painter.drawLine(QLineF(left + start, middle, left + beyond, middle))
