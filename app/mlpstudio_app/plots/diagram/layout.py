"""Where each neuron and edge lies. LayerColumn 0 is the inputs, so layer k is column k + 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from mlpstudio.analysis.parts import Part
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import PictureShape

MAX_TILES = 256  # per layer; a wider one shows its first units
SMALLEST_TILE = 17  # a layer that would need smaller tiles becomes a block of several columns
NARROWEST_GAP = 44
SLIMMEST_PITCH = 12  # from one layer to the next, when a deep stack is drawn as strips


class Style(NamedTuple):
    largest: float  # tile
    smallest: float
    spacing: float  # the most from one tile to the next, in tiles
    tile_width: float  # tiles in a single file are widened to this, as far as there is room
    bar_width: float  # if not 0, the inputs are bars
    pictures: dict[int, PictureShape]  # the columns that are laid out as a picture
    slim: bool  # the hidden layers are strips


@dataclass
class LayerColumn:
    units: int
    across: int  # tiles per row
    side: float
    pitch: float
    left: float = 0
    top: float = 0
    stretch: float = 0  # how much wider than tall its tiles are
    slim: bool = False  # one strip, whose tiles touch

    @classmethod
    def strip(cls, units: int, height: float, width: int) -> "LayerColumn":
        pitch = min(height / min(units, MAX_TILES), 1.5 * width + 6)
        return cls(units, 1, pitch, pitch, stretch=width - pitch, slim=True)

    @classmethod
    def fitting(cls, units: int, height: float, widest: float, style: Style) -> "LayerColumn":
        largest = min(style.largest, widest)
        pitch = min(height / units, largest * style.spacing)
        if pitch >= style.smallest + 4:
            gap = max(4, pitch / 6) if pitch >= SMALLEST_TILE + 4 else 2
            return cls(units, 1, int(min(largest, pitch - gap)), pitch)
        shown = min(units, MAX_TILES)
        pitches = {
            across: int(min(height / math.ceil(shown / across), widest / across, largest * 0.62))
            for across in range(2, 13)
        }
        across = max(pitches, key=pitches.__getitem__)
        return cls(units, across, max(pitches[across] - 2, 3), max(pitches[across], 4))

    @property
    def shown(self) -> int:
        return min(self.units, MAX_TILES)

    @property
    def width(self) -> float:
        return (self.across - 1) * self.pitch + self.side + self.stretch

    @property
    def height(self) -> float:
        return (math.ceil(self.shown / self.across) - 1) * self.pitch + self.side

    @property
    def middle(self) -> float:
        return self.left + self.width / 2

    @cached_property
    def tiles(self) -> list[QRectF]:
        places = (divmod(unit, self.across) for unit in range(self.shown))
        return [
            QRectF(
                self.left + at * self.pitch,
                round(self.top + line * self.pitch),
                self.side + self.stretch,
                self.side,
            )
            for line, at in places
        ]

    def tile(self, unit: int) -> QRectF:
        return self.tiles[unit]

    def level(self, unit: int) -> float:
        """The height at which a unit's edges meet the column."""
        line, at = divmod(unit, self.across)
        return self.top + line * self.pitch + self.side * (at + 0.5) / self.across

    def bias_at(self, unit: int) -> QPointF:
        inset = 0 if self.across == 1 else 2.5
        return self.tile(unit).bottomLeft() + QPointF(inset, -inset)

    def unit_at(self, point: QPointF) -> int | None:
        tiles = enumerate(self.tiles)
        return next((at for at, tile in tiles if tile.adjusted(-1, -1, 1, 1).contains(point)), None)


@dataclass
class PictureColumn(LayerColumn):
    """Each tile is a pixel. A colour pixel's three units share theirs."""

    channels: int = 1

    @classmethod
    def of(cls, shape: PictureShape, height: float, widest: float) -> "PictureColumn":
        pitch = min(height / shape[0], widest / shape[1])
        pitch = int(pitch) if pitch >= 2 else pitch
        return cls(math.prod(shape), shape[1], pitch, pitch, channels=math.prod(shape[2:]))

    @property
    def shown(self) -> int:
        return self.units

    @property
    def height(self) -> float:
        return self.units // (self.channels * self.across) * self.pitch

    @property
    def place(self) -> QRectF:
        return QRectF(self.left, self.top, self.width, self.height)

    def tile(self, unit: int) -> QRectF:
        line, at = divmod(unit // self.channels, self.across)
        return QRectF(
            self.left + at * self.pitch, self.top + line * self.pitch, self.side, self.side
        )

    def level(self, unit: int) -> float:
        return super().level(unit // self.channels)

    def unit_at(self, point: QPointF) -> int | None:
        at = (point - self.place.topLeft()) / self.pitch
        unit = (math.floor(at.y()) * self.across + math.floor(at.x())) * self.channels
        return unit if 0 <= at.x() < self.across and 0 <= unit < self.units else None


class Layout:
    def __init__(self, shape: Sequence[int], area: QRectF, style: Style) -> None:
        """The columns span `area`."""
        self.slim = style.slim
        widest = 48 if self.slim else max(area.width() / len(shape) * 0.62, 40)
        self.columns = [LayerColumn.fitting(units, area.height(), widest, style) for units in shape]
        for column in self.columns:
            if column.across == 1:
                column.stretch = max(int(min(style.tile_width, widest)) - column.side, 0)
        for index, picture in style.pictures.items():
            self.columns[index] = PictureColumn.of(picture, area.height(), max(1.3 * widest, 56))
        if bar := style.bar_width:
            step = min(area.height() / shape[0], bar * style.spacing / 2)
            side = int(min(step - 4, bar / 2))
            self.columns[0] = LayerColumn(shape[0], 1, side, step, stretch=bar - side)
        margin = 0.0  # more room for the edges at both ends of a stack of strips
        if self.slim:
            margin = NARROWEST_GAP / 3
            room = area.width() - self.columns[0].width - self.columns[-1].width - 2 * margin
            width = max(int(0.6 * room / (len(shape) - 1)), 3)
            self.columns[1:-1] = [
                LayerColumn.strip(each, area.height(), width) for each in shape[1:-1]
            ]
        self.narrow = self.slim and self.columns[1].width < SMALLEST_TILE  # for pictures
        taken = sum(column.width for column in self.columns) + 2 * margin
        gap, left = (area.width() - taken) / (len(shape) - 1), area.left()
        for index, column in enumerate(self.columns):
            left += margin * (index in (1, len(shape) - 1))
            column.left, column.top = round(left), round(area.center().y() - column.height / 2)
            left += column.width + gap
        self._paths: dict[Part, QPainterPath] = {}

    def shows(self, part: Part) -> bool:
        if part.layer + 1 >= len(self.columns) or part.unit >= self.columns[part.layer + 1].shown:
            return False
        return part.kind != "weight" or part.source < self.columns[part.layer].shown

    def ends(self, edge: Part) -> tuple[float, float, float, float]:
        before, after = self.columns[edge.layer : edge.layer + 2]
        inset = 0 if self.slim else 2
        start = before.left + before.width + inset, before.level(edge.source)
        return *start, after.left - inset, after.level(edge.unit)

    def path(self, edge: Part) -> QPainterPath:
        if edge not in self._paths:
            x0, y0, x1, y1 = self.ends(edge)
            self._paths[edge] = path = QPainterPath(QPointF(x0, y0))
            path.cubicTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1)
        return self._paths[edge]

    def along(self, edges: Sequence[Part], shares: Array) -> tuple[Array, Array]:
        """Points on the edges, shaped (edges, shares). A share runs from 0 at the source to 1."""
        x0, y0, x1, y1 = np.array([self.ends(edge) for edge in edges]).reshape(-1, 4).T[:, :, None]
        rightward = shares**3 + 1.5 * shares * (1 - shares)
        return x0 + (x1 - x0) * rightward, y0 + (y1 - y0) * shares**2 * (3 - 2 * shares)

    def part_at(self, point: QPointF, edges: Sequence[Part]) -> Part | None:
        for layer, column in enumerate(self.columns, -1):
            if not column.left - 8 <= point.x() <= column.left + column.width + 1:
                continue
            has_biases = layer >= 0 and column.across == 1 and not column.slim
            for unit in range(column.shown * has_biases):
                if (column.bias_at(unit) - point).manhattanLength() < 9:
                    return Part("bias", layer, unit)
            if (found := column.unit_at(point)) is not None:
                return Part("neuron", layer, found)
        x, y = self.along(edges, np.linspace(0, 1, 120))
        distance = np.hypot(x - point.x(), y - point.y()).min(axis=1)
        return edges[distance.argmin()] if edges and distance.min() < 6 else None
