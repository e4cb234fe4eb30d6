"""The diagram in which each neuron shows what it computes."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram import headings
from mlpstudio_app.plots.diagram.canvas import Canvas
from mlpstudio_app.plots.diagram.layout import Column, Part
from mlpstudio_app.plots.diagram.maps import NeuronMaps
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.shading import to_image
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import number

ENLARGED = 160


class Diagram(Canvas):
    _images: list[QImage]

    def prepare(self, sample: Sample, view: Slice) -> None:
        """Follow this with `draw`."""
        self.maps = NeuronMaps(sample, view)
        self.lay_out(sample.model)

    def least_height(self) -> int:
        return 200

    def draw(self, network: Network, fine: bool = False) -> None:
        self.pixels = self.maps.pixels(self.maps.values(network, fine))
        # One image per column, with the tiles one above the other and unit 0 on top.
        self._images = [to_image(np.concatenate(each[::-1])) for each in self.pixels]
        self.show_network(network)

    def key(self) -> list[Entry]:
        colours, shown = theme.colours, len(self.edges.parts)
        entries = [
            Entry("positive", pen(colours.positive, 3)),
            Entry("negative", pen(colours.negative, 3)),
            Entry("bias", Marker.of(colours.muted)),
            *headings.key(self.network),
            Entry(self.maps.caption()),
        ]
        some = Entry(f"edges: the strongest {shown} of {self.edges.total:,}")
        return entries + [some] * (shown < self.edges.total)

    def paint_tiles(self, painter: QPainter, index: int, column: Column) -> None:
        image, (rows, columns) = self._images[index], self.pixels[index].shape[1:]
        single = column.across == 1 and not column.slim
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, single)
        if column.slim:
            _paint_strip(painter, column, image)
            return
        for unit, tile in enumerate(column.tiles):
            # A copy, because Qt's SVG writer ignores which part of an image is asked for.
            painter.drawImage(tile, image.copy(0, unit * rows, columns, rows))
        if column.across == 1:
            painter.setPen(pen(theme.colours.faint, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for tile in column.tiles:
                painter.drawRoundedRect(tile.adjusted(-0.5, -0.5, 0.5, 0.5), 3, 3)

    def facts(self, part: Part) -> tuple[list[str], QPixmap | None]:
        lines = self.names.facts(part, self.network)
        if part.kind != "neuron":
            return lines, None
        values = self.maps.values(self.network, fine=True)
        own = values[part.layer + 1][part.unit]
        if not self.maps.of_pictures:
            lines.append(
                f"output: from {number(float(own.min()), 3)} to {number(float(own.max()), 3)}"
            )
        image = to_image(self.maps.pixels(values)[part.layer + 1][part.unit])
        smoothly = Qt.TransformationMode(not self.maps.of_pictures)
        side = round(ENLARGED * theme.zoom)
        enlarged = image.scaled(side, side, Qt.AspectRatioMode.IgnoreAspectRatio, smoothly)
        return lines, QPixmap.fromImage(enlarged)


def _paint_strip(painter: QPainter, column: Column, image: QImage) -> None:
    """All of a layer's tiles in one go, since a deep stack has thousands."""
    place = QRectF(column.left, column.top, column.width, column.height)
    painter.drawImage(place, image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if column.pitch >= 6:
        levels = (column.top + unit * column.pitch for unit in range(1, column.shown))
        painter.setPen(pen(theme.colours.card))
        painter.drawLines([QLineF(place.left(), y, place.right(), y) for y in levels])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
