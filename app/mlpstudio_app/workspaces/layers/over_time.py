"""Each layer's gradient, spreads and idle units over the recorded epochs."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout

from mlpstudio.analysis.layer_statistics import LayerCurves, LayerFigures, LayerStatistics
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio_app.plots.items import Curve, Dots, Marker
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.plot import Plot, Range
from mlpstudio_app.plots.shading import fading
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card, column
from mlpstudio_app.widgets.text import number, tip
from mlpstudio_app.workspace import Workspace
from mlpstudio_app.workspaces.layers.naming import layer_titles

MEASURING_SECONDS = 0.008  # at a time
REST_SECONDS = 0.2  # between two measurings while it trains
SMALLEST = 1e-30
MAX_NAMED = 8  # layers with a colour of their own


class Measure(NamedTuple):
    title: str
    axis: str
    about: str
    of: Callable[[LayerFigures], Array]
    log: bool = False
    share: bool = False


MEASURES = (
    Measure(
        "Gradient size",
        "root mean square",
        "A layer far below the others hardly learns.",
        lambda figures: figures.gradient,
        log=True,
    ),
    Measure(
        "Spread of weights",
        "standard deviation",
        "It grows as a layer learns, and a penalty holds it down.",
        lambda figures: figures.weight_spread,
    ),
    Measure(
        "Spread of activations",
        "each unit, over the rows",
        "Near zero, a layer gives every row the same outputs.",
        lambda figures: figures.activation_spread,
    ),
    Measure(
        "Dead or saturated units",
        "share of units",
        "ReLU units that are off for every row, or sigmoid and tanh units stuck on a flat end.",
        lambda figures: figures.dead + figures.saturated,
        share=True,
    ),
)


def layer_ink(layer: int, count: int) -> str:
    """Orange and blue mean − and +, so layers take the other colours."""
    inks = theme.colours.classes[2:]
    if layer == count - 1:
        return theme.colours.accent
    if count <= MAX_NAMED:
        return inks[layer]
    # Too many to tell apart, so the colour says how deep a layer lies.
    depth = np.array([layer / (count - 2)])
    return QColor.fromRgb(int(fading(depth, inks[0], inks[1])[0])).name()


class MeasurePlot(Plot):
    def __init__(self, measure: Measure) -> None:
        super().__init__(measure.title, grid=True)
        self.measure, self.curves = measure, list[Curve]()
        self.cursor_line: Curve = self.add(Curve())
        self.tips: Dots = self.add(Dots())
        self.across.describe("epoch", whole=True)
        self.up.describe(measure.axis, percent=measure.share, log=measure.log)

    def prepare(self, titles: list[str]) -> None:
        self._titles, count = titles, len(titles)
        self.curves += [self.add(Curve()) for _ in range(count - len(self.curves))]
        for at, curve in enumerate(self.curves):
            curve.setVisible(at < count)
        markers = [Marker.of(layer_ink(at, count)) for at in range(count)]
        self.tips.place(np.zeros(count), np.zeros(count), markers, np.arange(count), 7)

    def draw(self, measured: LayerCurves, limit: float) -> None:
        self.epochs, self.values = measured.epochs, self.measure.of(measured.figures)
        self._heights = self.values
        if self.measure.log:
            self._heights = np.log10(np.maximum(self.values, SMALLEST))
        self.show_range((0, 1.015 * limit), self._span())
        count = len(self._titles)
        for at, heights in enumerate(self._heights.T):
            stroke = pen(layer_ink(at, count), 1.8 if count <= 4 else 1)
            self.curves[at].show_line(self.epochs, heights, stroke)

    def _span(self) -> Range:
        finite = self._heights[np.isfinite(self._heights)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 1)
        if self.measure.log:
            low, high = math.floor(low - 0.01), math.ceil(high + 0.01)
        elif self.measure.share:
            low, high = 0, 1
        else:
            step = 10 ** math.floor(math.log10(max(high, SMALLEST))) / 2
            low, high = 0, math.ceil(high / step + 0.01) * step
        return low - 0.04 * (high - low), high + 0.04 * (high - low)

    def show_cursor(self, frame: Frame) -> None:
        assert self.bounds is not None
        at = int(np.abs(self.epochs - frame.epoch).argmin())
        self.tips.move(
            np.full(len(self._titles), self.epochs[at]), np.nan_to_num(self._heights[at])
        )
        self.cursor_line.setVisible(frame.rewound)
        line = np.full(2, frame.epoch), np.array(self.bounds[1])
        self.cursor_line.show_line(*line, pen(theme.colours.text, 1))
        self.refresh_hover()

    def facts_at(self, x: float, y: float) -> list[str]:
        at = int(np.abs(self.epochs - x).argmin())
        lines = [f"Epoch {self.epochs[at]:,}"]
        nearest = np.sort(np.argsort(np.abs(self._heights[at] - y))[:MAX_NAMED]).tolist()
        for title, value in ((self._titles[each], self.values[at, each]) for each in nearest):
            lines.append(f"{title}: {f'{value:.0%}' if self.measure.share else number(value, 3)}")
        return lines


class OverTimePage(Workspace):
    measured: LayerCurves | None
    _model: Model | None = None

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plots, self._key = [MeasurePlot(measure) for measure in MEASURES], Legend()
        grid = QGridLayout()
        grid.setSpacing(8)
        for at, plot in enumerate(self.plots):
            card = Card(plot.measure.title)
            card.title.setToolTip(tip(plot.measure.about))
            card.body.addWidget(plot, 1)
            grid.addWidget(card, *divmod(at, 2))
            plot.clicked.connect(lambda epoch, _: document.player.seek(max(epoch, 0)))
        self.setLayout(column((grid, 1), self._key))
        self._catching_up = QTimer(self, singleShot=True, interval=30)
        self._catching_up.timeout.connect(self.redraw)

    def prepare(self, model: Model) -> None:
        if model is not self._model:  # a new look, such as paper's, keeps what has been measured
            self._model, self._statistics = model, LayerStatistics(model.trainer)
        statistics = self._statistics
        self.measured, self._next_look = None, 0.0
        self._run: object = None
        titles = layer_titles(model.network)
        for plot in self.plots:
            plot.prepare(titles)
        key = [Entry(title, pen(layer_ink(at, len(titles)), 2)) for at, title in enumerate(titles)]
        if len(titles) > MAX_NAMED:
            key[:-1] = [Entry(f"Layers 1 to {len(titles) - 1}", list(theme.colours.classes[2:4]))]
        if statistics.rows < statistics.total_rows:
            key.append(Entry(f"on {statistics.rows:,} of {statistics.total_rows:,} training rows"))
        self._key.show_entries(key)

    def draw(self, frame: Frame) -> None:
        if frame.playing and not frame.rewound and time.perf_counter() < self._next_look:
            return
        run = frame.timeline.latest, frame.epoch_limit
        if self.measured is None or run != self._run or not self.measured.complete:
            self.measured = self._statistics.over(frame.timeline, MEASURING_SECONDS)
            self._run, self._next_look = run, time.perf_counter() + REST_SECONDS
            for plot in self.plots:
                plot.draw(self.measured, max(frame.epoch_limit, frame.end, 1))
        for plot in self.plots:
            plot.show_cursor(frame)
        if not (self.measured.complete or frame.playing):
            self._catching_up.start()
