"""A table's inputs in the diagram: one for each column, however many features it becomes, from
the most used down."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mlpstudio.analysis.input_use import InputUse, steady_ranking
from mlpstudio.analysis.parts import Part
from mlpstudio.analysis.sample import Sample
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import MAX_TILES, LayerColumn
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.theme import font, theme, translucent

PITCH = 23  # the least height for one name
MAX_SHOWN = 24
MAX_LISTED_FEATURES = 4


class ColumnInputs:
    """The diagram's parts count these inputs by their place from the top. An edge stands for the
    column's strongest weight into that neuron."""

    def __init__(self, sample: Sample) -> None:
        self.all_names = sample.model.dataset.schema.input_names
        self._use, self._spreads = InputUse(sample), sample.features.std(axis=0)
        self._names = Names(sample.model)
        self._ranking: list[int] | None = None
        self.count = len(self.all_names)  # on show

    def fit(self, height: float) -> None:
        room = int(np.clip(height / (PITCH * theme.zoom), 3, MAX_SHOWN))
        self.count = min(len(self.all_names), room)

    def follow(self, network: Network, exactly: bool) -> None:
        self.shares = self._use.shares(network)
        self._ranking = steady_ranking(self.shares, None if exactly else self._ranking)

    @property
    def shown(self) -> list[int]:
        return (self._ranking or list(range(len(self.all_names))))[: self.count]

    @property
    def names(self) -> list[str]:
        return [self.all_names[column] for column in self.shown]

    @property
    def shown_shares(self) -> Array:
        return self.shares[self.shown]

    def weights(self, network: Network) -> Array:
        """Shape (inputs on show, units)."""
        weights = network.layers[0].weights[:, :MAX_TILES]
        self._sources = np.zeros((self.count, weights.shape[1]), int)
        for sources, column in zip(self._sources, self.shown):
            if len(features := self._features_of(column)):
                pulls = np.abs(weights[features]) * self._spreads[features, None]
                sources[:] = features[pulls.argmax(axis=0)]
        return np.take_along_axis(weights, self._sources, axis=0)

    def in_network(self, part: Part) -> Part:
        if part.kind == "weight" and part.layer == 0:
            return part._replace(source=int(self._sources[part.source, part.unit]))
        return part

    def in_diagram(self, part: Part) -> Part:
        if part.kind == "weight" and part.layer == 0:
            places = [*self.shown, column := int(self._use.column_of[part.source])]
            return part._replace(source=places.index(column))
        return part

    def facts(self, place: int) -> list[str]:
        column = self.shown[place]
        lines = [self.all_names[column], f"{self.shares[column]:.1%} of what moves the answers"]
        features = [self._names.inputs[at] for at in self._features_of(column).tolist()]
        if len(features) > 1:
            more = ["…"] * (len(features) > MAX_LISTED_FEATURES)
            lines += [f"It enters as {len(features):,} inputs:", *features[:MAX_LISTED_FEATURES]]
            lines += more
        return lines

    def paint(self, painter: QPainter, column: LayerColumn) -> None:
        """Each tile is a bar as long as the column's use."""
        shares, colours = self.shown_shares.tolist(), theme.colours
        painter.setFont(font(11))
        for tile, share in zip(column.tiles, shares):
            bar = QRectF(tile.topLeft(), tile.size())
            bar.setWidth(tile.width() * share / (max(shares) or 1))
            painter.setPen(Qt.PenStyle.NoPen)
            for place, ink in (
                (tile, QColor(colours.field)),
                (bar, translucent(colours.accent, 0.4)),
            ):
                painter.setBrush(ink)
                painter.drawRoundedRect(place, 3, 3)
            painter.setPen(QColor(colours.text))
            painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, f"{share:.0%}")

    def _features_of(self, column: int) -> Array:
        return np.flatnonzero(self._use.column_of == column)
