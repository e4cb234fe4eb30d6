"""Every weight and bias of a small network, printed on the diagram."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from mlpstudio.analysis.parts import Part
from mlpstudio_app.plots.diagram.layout import Layout
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.typesetting.figures import figure

MAX_WEIGHTS = 64
# Where along its edge a label may go, the best first.
SHARES = np.array(sorted(np.linspace(0.1, 0.9, 33), key=lambda share: abs(share - 0.55)))


class WeightLabels:
    """The labels keep their places while the numbers change."""

    def __init__(self, places: Layout, edges: Sequence[Part]) -> None:
        for size in 13, 12, 11, 10, 9:
            self._size = size
            if any(self._arrange(places, sorted(edges), packed) for packed in (False, True)):
                break

    def _arrange(self, places: Layout, edges: list[Part], packed: bool) -> bool:
        """Whether no label covers another. `packed` fills each gap from its sides inwards."""
        metrics = QFontMetrics(font(self._size))
        width, height = metrics.horizontalAdvance("−0." + "0" * theme.digits) + 4, metrics.height()
        self.centres: dict[Part, QPointF] = {}
        for layer, column in enumerate(places.columns[1:]):
            for unit, tile in enumerate(column.tiles):
                below = column.pitch - column.side >= height
                level = tile.bottom() + (height / 2 + 1 if below else -height / 2)
                self.centres[Part("bias", layer, unit)] = QPointF(column.middle + 4, level)
        tiles = [tile for column in places.columns for tile in column.tiles]
        # Each obstacle's centre, and how near to it a label's centre may come.
        taken: list[tuple[float, ...]]
        taken = [(at.x(), at.y(), width, height) for at in self.centres.values()]
        for tile in tiles:
            reach = (tile.width() + width) / 2, (tile.height() + height) / 2
            taken.append((tile.center().x(), tile.center().y(), *reach))
        clear, shares = True, SHARES[::-1] if packed else SHARES
        all_xs, all_ys = (each[:, :, None] for each in places.along(edges, shares))
        for edge, xs, ys in zip(edges, all_xs[:, :, 0], all_ys[:, :, 0]):
            # A label that lies on other edges too could be taken for theirs.
            under = (np.abs(xs - all_xs) < width / 2) & (np.abs(ys - all_ys) < height / 2)
            x, y, wide, tall = np.array(taken).T[:, :, None]
            overlap = ((wide - np.abs(xs - x)).clip(0) * (tall - np.abs(ys - y)).clip(0)).sum(0)
            best = int(np.argmin(overlap + under.any(axis=1).sum(axis=0) / 100 * (not packed)))
            clear &= not overlap[best]
            self.centres[edge] = QPointF(xs[best], ys[best])
            taken.append((xs[best], ys[best], width, height))
        return clear

    def paint(self, painter: QPainter, values: Sequence[float]) -> None:
        """`values` are in the order of `centres`."""
        painter.setFont(font(self._size))
        metrics, colours = painter.fontMetrics(), theme.colours
        painter.setBrush(QColor(colours.card))
        for (part, centre), value in zip(self.centres.items(), values):
            text = figure(value)
            place = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height() - 1)
            place.moveCenter(centre)
            sign = colours.negative if value < 0 else colours.positive
            painter.setPen(pen(sign if part.kind == "weight" else colours.faint, 1 / theme.zoom))
            painter.drawRoundedRect(place, 3, 3)
            painter.setPen(QColor(colours.text))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def part_at(self, point: QPointF) -> Part | None:
        for part, centre in self.centres.items():
            offset = (centre - point) / theme.zoom
            if abs(offset.x()) < 1.4 * self._size and abs(offset.y()) < 0.6 * self._size:
                return part
        return None
