"""Rows that are pictures, as points of a plane with some of the pictures drawn at their places."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPixmap

from mlpstudio.analysis.pictures.codes import decode
from mlpstudio.analysis.sample import Sample
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import row_lines
from mlpstudio_app.plots.captions import Overlay
from mlpstudio_app.plots.items import Dots, dot_size
from mlpstudio_app.plots.picture_view import enlarged, fitted, picture_of
from mlpstudio_app.plots.plot import Plot, steady
from mlpstudio_app.plots.target_colours import TargetColours
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import number

CANDIDATES = 150  # rows that may get a thumbnail
APART = 1.7  # thumbnails, between the middles of two


class Thumbnails(Overlay):
    """Each row in turn gets one, unless it would crowd an earlier one."""

    def __init__(self) -> None:
        super().__init__()
        self.setZValue(3)
        self.pictures: list[tuple[QImage, str]] = []  # each with the colour of its class
        self.points: Array = np.zeros((0, 2))

    def prepare(self, sample: Sample) -> None:
        dataset = sample.model.dataset.labelled or sample.model.dataset
        self._step = len(sample.rows) // CANDIDATES + 1
        rows = sample.rows[:: self._step].tolist() if dataset.schema.image_shape else []
        self.pictures = [
            (picture_of(dataset, dataset.x[row]), theme.colours.of_class(int(dataset.y[row])))
            for row in rows
        ]

    def move(self, points: Array) -> None:
        self.points = points[:: self._step]
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.pictures:
            return
        to_pixels = painter.transform()
        area = to_pixels.mapRect(self.boundingRect())
        side = float(np.clip(min(area.width(), area.height()) / 14, 20, 40))
        places = self.points * (to_pixels.m11(), to_pixels.m22()) + (to_pixels.dx(), to_pixels.dy())
        free = np.isfinite(places.sum(axis=1))
        painter.resetTransform()
        for at, (place, (image, ink)) in enumerate(zip(places, self.pictures)):
            if free[at]:
                free &= np.abs(places - place).max(axis=1) > APART * side
                room = QRectF(0, 0, side, side)
                room.moveCenter(QPointF(*place))
                painter.drawImage(fitted(image, room), image)
                painter.setPen(pen(ink, 1.5))
                painter.drawRect(fitted(image, room))


class RowMap(Plot):
    """If it `decodes`, its axes are an autoencoder's codes, and every point has a picture."""

    sample: Sample
    network: Network
    decodes = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.dots: Dots = self.add(Dots())
        self.thumbnails: Thumbnails = self.add(Thumbnails())

    def show_sample(self, sample: Sample) -> None:
        self.sample, self.bounds, self.colours = sample, None, TargetColours(sample)
        nowhere = np.zeros(len(sample.rows))
        self.dots.place(nowhere, nowhere, *self.colours.styles(), dot_size(len(nowhere)))
        self.thumbnails.prepare(sample)

    def move_rows(self, points: Array, network: Network) -> None:
        self.network = network
        self.show_range(*map(steady, points.T, self.bounds or (None, None)))
        self.dots.move(*points.T)
        self.thumbnails.move(points)
        self.refresh_hover()

    def _row_at(self, x: float, y: float) -> int | None:
        return self.nearest(self.dots.data["x"], self.dots.data["y"], x, y)

    def facts_at(self, x: float, y: float) -> list[str]:
        places = (self.across.column.name, x), (self.up.column.name, y)
        here = ", ".join(f"{name} {number(value, 3)}" for name, value in places if name)
        if self.decodes:
            return ["Decoded from here", here]
        index = self._row_at(x, y)
        return [here] if index is None else row_lines(self.sample, index, self.network)

    def picture_at(self, x: float, y: float) -> QPixmap | None:
        model = self.sample.model
        if self.decodes:
            return enlarged(picture_of(model.dataset, decode(model, [x, y], self.network)[0]))
        if not model.dataset.schema.image_shape or (index := self._row_at(x, y)) is None:
            return None
        return enlarged(picture_of(model.dataset, self.sample.x[index]))
