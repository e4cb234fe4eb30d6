"""Thumbnails of data sets and of activation functions, drawn from the real things."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen

from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import SOURCES, DataSettings
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio_app.plots.shading import diverging, to_image
from mlpstudio_app.theme import DARK, LIGHT, Colours, blank_pixmap, font, smooth_painter, theme
from mlpstudio_app.widgets.controls import Option

SIDE = 38
# The two inputs that show these sets best.
_AXES = {"iris": (2, 3), "wine": (0, 6)}


@cache
def _usual_dataset(key: str) -> Dataset:
    return SOURCES[key](DataSettings.checked(SOURCES[key].adjustable)).make()


@cache
def source_thumbnail(key: str, dark: bool) -> QIcon:
    """In the everyday colours, so that presenting need not draw them all again."""
    colours = DARK if dark else LIGHT
    dataset = _usual_dataset(key)
    caption = dataset.schema.name if dataset.schema.credit or len(dataset) <= 4 else ""
    if len(dataset.schema.inputs) > 2 and not caption:
        caption = f"{len(dataset.schema.inputs)} in"
    return thumbnail(dataset, colours, _AXES.get(key, (0, -1)), caption)


def thumbnail(
    dataset: Dataset, colours: Colours, axes: tuple[int, int] = (0, -1), caption: str = ""
) -> QIcon:
    pixmap = blank_pixmap(SIDE, SIDE)
    area = QRectF(3, 3, SIDE - 6, SIDE - (15 if caption else 6))
    with smooth_painter(pixmap) as painter:
        if dataset.schema.image_shape:
            picture = dataset.x[3].reshape(dataset.schema.image_shape)[::-1] / dataset.x.max()
            painter.drawImage(
                area.adjusted(4, 0, -4, 1), to_image(diverging(picture, colours.field))
            )
        else:
            _scatter(painter, area, dataset, axes, colours)
        painter.setPen(QColor(colours.muted))
        painter.setFont(font(round(10 / theme.zoom)))  # the whole picture is enlarged
        bottom = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
        painter.drawText(QRectF(0, 0, SIDE, SIDE + 1), bottom, caption)
    return QIcon(pixmap)


def _scatter(
    painter: QPainter, area: QRectF, dataset: Dataset, axes: tuple[int, int], colours: Colours
) -> None:
    rows = spread_out(np.arange(len(dataset)), 500)
    x, y = dataset.x[rows], dataset.y[rows]
    across, up = _from_0_to_1(x[:, axes[0]]), _from_0_to_1(x[:, axes[1]])
    if dataset.classifies:
        inks = [QColor(colours.of_class(label)) for label in y]
    elif x.shape[1] == 1:
        up, inks = _from_0_to_1(y[:, 0]), [QColor(colours.positive)] * len(y)
    else:
        shades = diverging(4 * _from_0_to_1(y[:, 0]) - 2, colours.field)
        inks = [QColor.fromRgba(shade) for shade in shades.tolist()]
    width = 8 if len(rows) < 10 else 2 if dataset.classifies or x.shape[1] == 1 else 3.5
    if len(rows) < 10:
        area = area.adjusted(9, 4, -9, -5)
    for right, high, ink in zip(across.tolist(), up.tolist(), inks):
        painter.setPen(QPen(ink, width, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoint(
            QPointF(area.left() + right * area.width(), area.bottom() - high * area.height())
        )


def _from_0_to_1(values: Array) -> Array:
    shares: Array = (values - values.min()) / (np.ptp(values) or 1)
    return shares


@cache
def activation_options(colours: Colours) -> tuple[Option, ...]:
    return tuple(
        Option(key, member.title, member.description(), _activation_picture(key, colours))
        for key, member in ACTIVATIONS.items()
    )


def _activation_picture(key: str, colours: Colours) -> QIcon:
    z = np.linspace(-3.2, 3.2, 41)
    # A second unit whose sum is 0 gives softmax something to compete with.
    curve = ACTIVATIONS[key]()(np.array([z, np.zeros_like(z)]))[0]
    heights = 14 - 12 * _from_0_to_1(np.append(curve, 0))
    pixmap = blank_pixmap(16, 16)
    with smooth_painter(pixmap) as painter:
        painter.setPen(QPen(QColor(colours.faint), 0.6))
        painter.drawLine(QPointF(0, heights[-1]), QPointF(16, heights[-1]))
        painter.drawLine(QPointF(8, 0), QPointF(8, 16))
        painter.setPen(QPen(QColor(colours.accent), 1.7, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline([QPointF(8 + 2.2 * x, y) for x, y in zip(z, heights)])
    return QIcon(pixmap)
