"""What is drawn around the neurons: headings, names, biases, highlights and tags."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mlpstudio.analysis.parts import Part
from mlpstudio.arrays import Array
from mlpstudio_app.plots.diagram.layout import LayerColumn, Layout
from mlpstudio_app.theme import font, pen, theme

Align = Qt.AlignmentFlag


def paint_biases(painter: QPainter, column: LayerColumn, biases: Array) -> None:
    colours, shown = theme.colours, np.nan_to_num(biases[: column.shown])
    sizes = np.sqrt(np.abs(shown) / max(np.abs(shown).max(), 1.5))
    inks = [QColor(each) for each in (colours.faint, colours.positive, colours.negative)]
    painter.setPen(pen(colours.card, 1))
    for unit, (size, sign) in enumerate(zip(sizes.tolist(), np.sign(shown).tolist())):
        at, ink = column.bias_at(unit), inks[int(sign)]
        if column.across == 1:
            radius = min(column.side / 34, 1.4) * (3 + 3.5 * size)
            painter.setBrush(ink)
            painter.drawEllipse(at, radius, radius)
        else:
            half = 1 + 1.5 * size
            painter.fillRect(QRectF(at.x() - half, at.y() - half, 2 * half, 2 * half), ink)


def paint_title(painter: QPainter, lines: Sequence[str], middle: float, room: float) -> None:
    for line, text in enumerate(lines):
        painter.setFont(font(11, bold=not line))
        painter.setPen(QColor(theme.colours.muted if line else theme.colours.text))
        width = painter.fontMetrics().horizontalAdvance(text)
        left = min(max(middle - width / 2, 0), room - width)
        painter.drawText(QPointF(left, (13 + 14 * line) * theme.zoom), text)


def paint_names(painter: QPainter, column: LayerColumn, names: Sequence[str], edge: float) -> None:
    """Between the column and `edge`, which may lie on either side of it."""
    painter.setFont(font(12))
    painter.setPen(QColor(theme.colours.text))
    if edge < column.left:
        left, width, align = edge, column.left - 7 - edge, Align.AlignRight
    else:
        left = column.left + column.width + 7
        width, align = edge - left, Align.AlignLeft
    for tile, name in zip(column.tiles if column.across == 1 else (), names):
        name = name.replace("_", "_\u200b")  # a line may break there
        lines = 2 if column.pitch > 32 * theme.zoom and {" ", "_"} & set(name) else 1
        room = round(width * (1.6 if lines == 2 else 1))
        text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
        place = QRectF(left, tile.center().y() - column.pitch / 2, width, column.pitch)
        painter.drawText(place, align | Align.AlignVCenter | Qt.TextFlag.TextWordWrap, text)


def paint_highlight(
    painter: QPainter, places: Layout, part: Part, colour: str, width: float = 2.5
) -> None:
    if not places.shows(part):
        return
    column = places.columns[part.layer + 1]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(colour, width))
    if part.kind == "weight":
        painter.drawPath(places.path(part))
    elif part.kind != "neuron":
        painter.drawEllipse(column.bias_at(part.unit), 8, 8)
    else:
        painter.drawRoundedRect(column.tile(part.unit).adjusted(-1, -1, 1, 1), 4, 4)


def paint_tag(
    painter: QPainter, places: Layout, part: Part, text: str, colour: str, may_cover: bool
) -> None:
    """A few words on a weight's edge, or beside a bias. Unless they `may_cover` the neurons, they
    are left out where the columns stand too close."""
    if not places.shows(part):
        return
    painter.setFont(font(12, bold=True))
    metrics = painter.fontMetrics()
    place = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 4)
    before, after = places.columns[part.layer : part.layer + 2]
    if place.width() > after.left - before.left - before.width + 8 and not may_cover:
        return
    if part.kind == "weight":
        x, y = places.along([part], np.array([0.5]))
        place.moveCenter(QPointF(x[0, 0], y[0, 0]))
    else:
        bias = places.columns[part.layer + 1].bias_at(part.unit)
        place.moveCenter(bias - QPointF(place.width() / 2 + 10, 0))
    painter.setPen(pen(colour, 1.5))
    painter.setBrush(QColor(theme.colours.card))
    painter.drawRoundedRect(place, 6, 6)
    painter.drawText(place, Align.AlignCenter, text)
