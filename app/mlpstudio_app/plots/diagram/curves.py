"""With one input, a neuron's tile holds its curve."""

from collections.abc import Sequence

import numpy as np
from pyqtgraph.functions import ndarray_from_qpolygonf
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from mlpstudio.arrays import Array
from mlpstudio_app.theme import pen, theme


def paint_curves(
    painter: QPainter, tiles: Sequence[QRectF], values: Array, first: int | None
) -> None:
    """`values` has a row for each tile, and all share one scale. The curves are plain, or from
    unit `first` on have the colours that they have in the sum of neurons."""
    values, colours = np.nan_to_num(values.astype(float), posinf=0, neginf=0), theme.colours
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    levels = 0.9 - 0.8 * (np.column_stack([values, 0 * values[:, 0]]) - low) / (high - low or 1)
    across, curve = np.linspace(0, 1, values.shape[1]), QPolygonF()
    curve.resize(values.shape[1])
    for unit, (tile, heights) in enumerate(zip(tiles, levels)):
        heights = tile.top() + tile.height() * heights
        painter.fillRect(tile, QColor(colours.field))
        painter.fillRect(QRectF(tile.left(), heights[-1], tile.width(), 1), QColor(colours.line))
        points = ndarray_from_qpolygonf(curve)
        points[:, 0], points[:, 1] = tile.left() + tile.width() * across, heights[:-1]
        ink = colours.text if first is None else colours.of_class(first + unit)
        painter.setPen(pen(ink, 2 if tile.height() > 24 else 1 / theme.zoom))
        painter.drawPolyline(curve)
