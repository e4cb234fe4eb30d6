"""The numbers inside the neurons."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from mlpstudio.analysis.backprop.formula import USUAL_DIGITS
from mlpstudio.arrays import Array
from mlpstudio_app.plots.diagram.layout import LayerColumn
from mlpstudio_app.theme import font, theme, translucent, zoomed
from mlpstudio_app.widgets.typesetting.figures import figure

Align = Qt.AlignmentFlag


class Reading(NamedTuple):
    letter: str
    values: Array  # one per unit
    ink: str
    opacity: float = 1.0
    tinted: bool = True


def shares_of(amounts: Array) -> Array:
    """Each size against the largest, from 0 to 1, whatever has overflowed."""
    sizes = np.abs(np.nan_to_num(amounts)).astype(float)
    shares: Array = sizes / (sizes.max(initial=0) or 1)
    return shares


def paint_readings(painter: QPainter, column: LayerColumn, readings: list[Reading]) -> None:
    """A roomy neuron shows two readings, a small one the newest, and one in a block a tint."""
    if not readings:
        return
    newest, block = readings[-1], column.across > 1
    painter.setPen(Qt.PenStyle.NoPen)
    if newest.tinted:
        for tile, share in zip(column.tiles, shares_of(newest.values).tolist()):
            painter.setBrush(
                translucent(newest.ink, share * newest.opacity * (1 if block else 0.2))
            )
            painter.drawRoundedRect(tile, column.side / 6, column.side / 6)
    if block:
        return
    lettered = column.side >= 34 * theme.zoom and column.width >= 56 * theme.zoom
    if not lettered:
        readings = readings[:1] if not newest.opacity else [newest]
    height = min(column.side / len(readings), 26 * theme.zoom)
    # A narrow neuron rounds further, unless the user has asked for more digits.
    roomy = column.width >= (84 if theme.digits <= USUAL_DIGITS else 56) * theme.zoom
    lines = [
        [
            f"{each.letter}=" * lettered + (figure if roomy else _brief)(value)
            for value in each.values[: column.shown].tolist()
        ]
        for each in readings
    ]
    metrics = QFontMetricsF(font(15, bold=True))
    widest = max(metrics.horizontalAdvance(text) for texts in lines for text in texts)
    size = min(
        zoomed(15) * min((column.width - 6) / widest, 1), (0.7 if lettered else 0.82) * height
    )
    for line, (reading, texts) in enumerate(zip(readings, lines)):
        type_ = font(15, bold=reading is newest)
        type_.setPixelSize(max(int(size), 7))
        painter.setFont(type_)
        painter.setPen(QColor(reading.ink))
        painter.setOpacity(reading.opacity)
        for tile, text in zip(column.tiles, texts):
            top = tile.center().y() + (line - len(readings) / 2) * height * 0.9
            painter.drawText(
                QRectF(tile.left(), top, tile.width(), height * 0.9), Align.AlignCenter, text
            )
    painter.setOpacity(1)


def paint_sketch(painter: QPainter, column: LayerColumn, readings: list[Reading]) -> None:
    """Only a tint for each neuron, which is many times quicker."""
    ink = readings[-1].ink if readings else theme.colours.muted
    shares = shares_of(readings[-1].values) if readings else np.zeros(column.shown)
    for tile, share in zip(column.tiles, shares.tolist()):
        painter.fillRect(tile.toRect(), translucent(ink, 0.1 + 0.6 * share))


def _brief(value: float) -> str:
    """Fewer digits than the formulas have, for a narrow neuron."""
    if 0 < abs(value) < 0.001:
        mantissa, _, power = f"{value:.0e}".partition("e")
        return f"{mantissa}e{int(power)}".replace("-", "−")
    return figure(round(value, 3) if abs(value) < 1 else value, 3 if abs(value) < 1e6 else 1)
