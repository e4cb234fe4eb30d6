"""A histogram, stacked by class where there are classes."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from mlpstudio.analysis.columns import Histogram
from mlpstudio.data.dataset import Input
from mlpstudio.plurals import counted
from mlpstudio_app.plots.legend import MAX_CLASSES
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.text import raw_value


class HistogramPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Histogram", grid=True)
        self.bars = self.add(pg.BarGraphItem(x=[], height=[], width=1))
        self.up.describe("rows", whole=True)

    def show_histogram(self, histogram: Histogram, column: Input, classes: list[str]) -> None:
        if histogram.labels:
            column = Input(name=column.name, kind="category", categories=histogram.labels)
        if len(classes) > MAX_CLASSES:
            histogram, classes = (
                histogram._replace(counts=histogram.counts.sum(0, keepdims=True)),
                [],
            )
        self.histogram, self._classes = histogram, classes
        edges, counts, colours = histogram.edges, histogram.counts, theme.colours
        layers, bars = np.nonzero(counts)
        tops, inset = counts.cumsum(axis=0), np.diff(edges)[bars] * 0.06
        self.bars.setOpts(
            x=None,
            width=None,
            x0=edges[bars] + inset,
            x1=edges[bars + 1] - inset,
            y0=(tops - counts)[layers, bars],
            height=counts[layers, bars],
            pen=QPen(Qt.PenStyle.NoPen),
            brushes=[
                QColor(colours.of_class(at) if classes else colours.accent)
                for at in layers.tolist()
            ],
        )
        self.across.describe(column)
        self.show_range(padded(edges, 0.02), (0, 1.05 * max(int(tops.max()), 1)))

    def facts_at(self, x: float, y: float) -> list[str]:
        edges, column = self.histogram.edges, self.across.column
        bar = int(np.searchsorted(edges, x)) - 1
        if not 0 <= bar < len(edges) - 1:
            return []
        low, high = (raw_value(column, edge) for edge in edges[bar : bar + 2].tolist())
        counts = self.histogram.counts[:, bar].tolist()
        span = column.categories[bar] if column.categories else f"{low} to {high}"
        parts = [f"{name}: {count:,}" for name, count in zip(self._classes, counts) if count]
        return [span, counted(sum(counts), "row"), *parts]
