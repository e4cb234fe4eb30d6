"""The run as a line to drag along, with its marks and its best epoch."""

from bisect import bisect_left, bisect_right

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio_app.state.player import Player
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.widgets.text import describe, number

MAX_MARKS = 80
SNAP_PIXELS = 4


class TimelineBar(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player, self.hover = player, HoverCard(self)
        describe(self, "Timeline", "Drag, or use the arrow keys, to look back at any epoch.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)
        self.setMinimumSize(80, 22)
        player.frame_ready.connect(self.update)

    def shift(self, places: int) -> None:
        """Move to an earlier or later recorded epoch."""
        frame = self._player.frame
        epochs = frame.timeline.epochs
        if places < 0:
            self._player.seek(epochs[max(bisect_left(epochs, frame.epoch) + places, 0)])
        else:
            place = bisect_right(epochs, frame.epoch) + places - 1
            self._player.seek(epochs[place] if place < len(epochs) else None)

    def pixel_at(self, epoch: float) -> QPointF:
        frame, margin = self._player.frame, 9 * theme.zoom
        share = epoch / max(frame.epoch_limit, frame.end, 1)
        return QPointF(margin + share * (self.width() - 2 * margin), self.height() / 2 + 2)

    def _epoch_at(self, x: float) -> float:
        """The best epoch draws the pointer to it, since one pixel may span many."""
        best, start = self._player.frame.best_epoch, self.pixel_at(0).x()
        epoch = max((x - start) / (self.pixel_at(1).x() - start), 0)
        near = abs(x - self.pixel_at(best).x()) <= SNAP_PIXELS
        return best if near and epoch < self._player.frame.end else epoch

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, colours, zoom = self._player.frame, theme.colours, theme.zoom
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for epoch, colour in (
                (max(frame.epoch_limit, 1), colours.line),
                (frame.end, colours.faint),
                (frame.epoch, colours.accent),
            ):
                painter.setPen(pen(colour, 4))
                painter.drawLine(self.pixel_at(0), self.pixel_at(epoch))
            painter.setPen(pen(colours.muted, 1.3))
            for mark in frame.marks[-MAX_MARKS:]:
                at = self.pixel_at(mark.epoch)
                painter.drawLine(QLineF(at.x(), at.y() - 6, at.x(), at.y() + 6))
            painter.setPen(pen(colours.card, 1.5))
            painter.setBrush(QColor(colours.text if self.hasFocus() else colours.accent))
            painter.drawEllipse(self.pixel_at(frame.epoch), 7 * zoom, 7 * zoom)
            if frame.best_epoch < int(frame.end):
                at, corners = self.pixel_at(frame.best_epoch), ((0, -5), (4, 0), (0, 5), (-4, 0))
                painter.setPen(pen(colours.card, 1))
                painter.setBrush(QColor(colours.text))
                painter.drawPolygon([at + QPointF(*corner) * zoom for corner in corners])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.hover.hide()
            self._player.seek(self._epoch_at(x))
            return
        frame = self._player.frame
        epoch = frame.timeline.nearest(self._epoch_at(x))
        part = "validation" if frame.model.history.validated else "training"
        lines = [f"Epoch {epoch:,}" + " (the best)" * (epoch == frame.best_epoch)]
        lines.append(f"{part} loss {number(frame.curves[epoch, -2])}")
        near = [m for m in frame.marks if abs(self.pixel_at(m.epoch).x() - x) <= SNAP_PIXELS]
        lines += [f"at epoch {mark.epoch:,}: {mark.text}" for mark in near[-3:]]
        self.hover.tell(QPoint(round(x), -52 - 17 * len(lines)), lines)

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, page = Qt.Key, max(len(self._player.frame.timeline.epochs) // 10, 1)
        moves: dict[int, int] = {
            keys.Key_Left: -1,
            keys.Key_Right: 1,
            keys.Key_PageDown: -page,
            keys.Key_PageUp: page,
        }
        if event.key() in moves:
            self.shift(moves[event.key()])
        elif event.key() in (keys.Key_Home, keys.Key_End):
            self._player.seek(0 if event.key() == keys.Key_Home else None)
        else:
            super().keyPressEvent(event)
