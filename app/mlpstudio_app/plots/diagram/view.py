"""The diagram as a widget: it draws a network, and tells what the pointer is on."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.edges import Edges
from mlpstudio_app.plots.diagram.layout import NARROWEST_GAP, Column, Layout, Part
from mlpstudio_app.plots.diagram.maps import NeuronMaps
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.shading import to_image
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.widgets.text import number

HEADING = 38
ENLARGED = 160
Align = Qt.AlignmentFlag


class Diagram(QWidget):
    picked = Signal(object)  # a Part
    network: Network

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Network diagram")
        self.hover = HoverCard(self)
        self.selected: list[Part] = []
        self.hovered: Part | None = None
        self._pointer = QPointF()
        self._images: list[QImage] = []

    def prepare(self, sample: Sample, view: Slice) -> None:
        """Follow this with `draw`."""
        self.model, self.names = sample.model, Names(sample.model)
        self.maps = NeuronMaps(sample, view)
        self.hovered, self._images = None, []
        self.setMinimumSize(len(self.model.network.shape) * (NARROWEST_GAP + 22) + 40, 200)
        self._arrange()

    def _arrange(self) -> None:
        shape, heading = self.model.network.shape, HEADING * theme.zoom
        area = QRectF(self.rect()).adjusted(0, heading, 0, -8)
        largest = np.clip(min(self.height() / 9.5, self.width() / 9), 36, 84)
        image = self.model.dataset.schema.image_shape
        trial = Layout(shape, area, largest, image).columns
        metrics = QFontMetrics(font(12))
        margins = [
            min(max(map(metrics.horizontalAdvance, names)), self.width() * 0.19) + 12
            if column.across == 1
            else 8
            for column, names in ((trial[0], self.names.inputs), (trial[-1], self.names.outputs))
        ]
        self.places = Layout(shape, area.adjusted(margins[0], 0, -margins[1], 0), largest, image)

    def draw(self, network: Network, fine: bool = False) -> None:
        self.network, self.edges = network, Edges.of(network)
        self.pixels = self.maps.pixels(self.maps.values(network, fine))
        # One image per column, with the tiles one above the other and unit 0 on top.
        self._images = [to_image(np.concatenate(each[::-1])) for each in self.pixels]
        self._tell()
        self.update()

    def select(self, parts: list[Part]) -> None:
        self.selected = parts
        self.update()

    def key(self) -> list[Entry]:
        colours, shown = theme.colours, len(self.edges.parts)
        entries = [
            Entry("positive", pen(colours.positive, 3)),
            Entry("negative", pen(colours.negative, 3)),
            Entry("bias", Marker.of(colours.muted)),
            Entry(self.maps.caption()),
        ]
        some = Entry(f"edges: the strongest {shown} of {self.edges.total:,}")
        return entries + [some] * (shown < self.edges.total)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._images:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_edges(painter)
            for index, column in enumerate(self.places.columns):
                self.paint_tiles(painter, index, column)
                self._paint_heading(painter, index, column)
                if index:
                    self._paint_biases(painter, column, self.network.layers[index - 1].biases)
            self._paint_names(painter)
            for part in filter(None, [*self.selected, self.hovered]):
                self._paint_highlight(painter, part)

    def paint_edges(self, painter: QPainter) -> None:
        focus = self.hovered
        if focus is None or focus.kind != "neuron":
            self.edges.paint(painter, self.places)
            return
        self.edges.paint(painter, self.places, 0.22)
        own = [
            (edge, share)
            for edge, share in zip(self.edges.parts, self.edges.strengths)
            if (focus.layer, focus.unit) in ((edge.layer, edge.unit), (edge.layer - 1, edge.source))
        ]
        Edges([edge for edge, _ in own], [share for _, share in own], 0).paint(painter, self.places)

    def paint_tiles(self, painter: QPainter, index: int, column: Column) -> None:
        image, (rows, columns) = self._images[index], self.pixels[index].shape[1:]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, column.across == 1)
        for unit, tile in enumerate(column.tiles):
            painter.drawImage(tile, image, QRectF(0, unit * rows, columns, rows))
        if column.across == 1:
            painter.setPen(pen(theme.colours.faint, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for tile in column.tiles:
                painter.drawRoundedRect(tile.adjusted(-0.5, -0.5, 0.5, 0.5), 3, 3)

    def _paint_biases(self, painter: QPainter, column: Column, biases: Array) -> None:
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

    def _paint_heading(self, painter: QPainter, index: int, column: Column) -> None:
        layers = self.network.layers
        if index == 0:
            title, detail = "Inputs", f"{column.units:,}"
        else:
            title = "Output" if index == len(layers) else f"Layer {index}"
            detail = f"{column.units:,} {layers[index - 1].activation.title}"
        if column.shown < column.units:
            title = f"First {column.shown}"
        for line, text in enumerate((title, detail)):
            painter.setFont(font(11, bold=not line))
            painter.setPen(QColor(theme.colours.muted if line else theme.colours.text))
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(max(column.left + (column.width - width) / 2, 0), self.width() - width)
            painter.drawText(QPointF(left, (13 + 14 * line) * theme.zoom), text)

    def _paint_names(self, painter: QPainter) -> None:
        painter.setFont(font(12))
        painter.setPen(QColor(theme.colours.text))
        first, last = self.places.columns[0], self.places.columns[-1]
        right = last.left + last.width + 7
        for column, names, left, width, align in (
            (first, self.names.inputs, 0, first.left - 7, Align.AlignRight),
            (last, self.names.outputs, right, self.width() - right, Align.AlignLeft),
        ):
            for tile, name in zip(column.tiles if column.across == 1 else (), names):
                lines = 2 if column.pitch > 32 * theme.zoom and " " in name else 1
                room = round(width * (1.6 if lines == 2 else 1))
                text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
                place = QRectF(left, tile.center().y() - column.pitch / 2, width, column.pitch)
                flags = align | Align.AlignVCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(place, flags, text)

    def _paint_highlight(self, painter: QPainter, part: Part) -> None:
        if part.layer + 1 >= len(self.places.columns):
            return
        before, column = self.places.columns[part.layer], self.places.columns[part.layer + 1]
        if part.unit >= column.shown or (part.kind == "weight" and part.source >= before.shown):
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(theme.colours.accent, 2.5))
        if part.kind == "weight":
            painter.drawPath(self.places.path(part))
        elif part.kind == "bias":
            painter.drawEllipse(column.bias_at(part.unit), 8, 8)
        else:
            painter.drawRoundedRect(column.tiles[part.unit].adjusted(-1, -1, 1, 1), 4, 4)

    def _tell(self) -> None:
        part = self.hovered
        lines, picture = self.facts(part) if part else ([], None)
        self.hover.tell(self._pointer.toPoint(), lines, picture)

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

    def _hover_over(self, part: Part | None) -> None:
        if part != self.hovered:
            self.hovered = part
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if part else Qt.CursorShape.ArrowCursor
            )
            self.update()
        self._tell()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._images:
            self._pointer = event.position()
            self._hover_over(self.places.part_at(self._pointer, self.edges.parts))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._images and event.button() == Qt.MouseButton.LeftButton:
            part = self.places.part_at(event.position(), self.edges.parts)
            self._hover_over(None)
            if part is not None:
                self.picked.emit(part)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover_over(None)

    def hideEvent(self, event: QEvent) -> None:
        self._hover_over(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if hasattr(self, "model"):
            self._arrange()
