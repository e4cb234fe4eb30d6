"""Every layer's activations and gradients as histograms, side by side from inputs to output."""

import numpy as np

from mlpstudio.analysis.layer_histograms import BINS, Histograms, LayerValues, histograms
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Input
from mlpstudio.model import Model
from mlpstudio_app.plots.items import Picture
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.plots.shading import fading
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import ElidedLabel, number
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.layers.naming import layer_details

PICTURE_WIDTH = 900
WIDEST = 160  # of one histogram, in the picture's pixels


class HistogramsPlot(Plot):
    """Each layer's bars are centred on its number, and its longest bar has the full width."""

    shown: Histograms

    def __init__(self, name: str) -> None:
        super().__init__(name, grid=True)
        self.picture: Picture = self.add(Picture(smooth=False))
        self.up.setZValue(0)  # the grid lies over the picture

    def prepare(self, titles: list[str], axis: str, log: bool, ink: str) -> None:
        self._titles, self._ink = titles, ink
        names = "", *map(str, range(1, len(titles))), "output"
        self.across.describe(Input(name="layer", kind="category", categories=names))
        self.up.describe(f"size of {axis}" if log else axis, log=log)

    def draw(self, layers: list[Array]) -> None:
        self.shown = shown = histograms(layers, self.up.log)
        cell = PICTURE_WIDTH // len(layers)
        longest = np.maximum(shown.shares.max(axis=1, keepdims=True), 1e-12)
        halves = shown.shares / longest * min(0.45 * cell, WIDEST / 2)
        halves[shown.shares > 0] += 0.3  # so that one stray value shows
        from_middle = np.abs(np.arange(cell) - (cell - 1) / 2)
        cover = (halves.T[:, :, None] - from_middle + 0.5) * (halves.T[:, :, None] > 0)
        pixels = fading(cover.reshape(BINS, -1), theme.colours.card, self._ink)
        across, up = (0.5, len(layers) + 0.5), (shown.edges[0], shown.edges[-1])
        self.picture.show_pixels(pixels, across, up)
        self.show_range(across, up)
        self.refresh_hover()

    def facts_at(self, x: float, y: float) -> list[str]:
        shown, layer = self.shown, min(max(round(x), 1), len(self._titles)) - 1
        bar = int(np.searchsorted(shown.edges[1:-1], y))
        ends = 10 ** shown.edges[bar : bar + 2] if self.up.log else shown.edges[bar : bar + 2]
        low, high = (number(end, 3) for end in ends.tolist())
        return [
            self._titles[layer],
            f"{shown.shares[layer, bar]:.1%} from {low} to {high}" + " in size" * self.up.log,
            *[f"{shown.zeros[layer]:.0%} exactly 0"] * bool(shown.zeros[layer]),
            f"typical size: {number(shown.sizes[layer], 3)}",
        ]


class HistogramsCard(Card):
    def __init__(self, title: str, axis: str, log: bool) -> None:
        super().__init__(title)
        self.plot, self.note, self._axis = HistogramsPlot(title), ElidedLabel("muted"), axis
        self.log = Button("Log scale", "Plot the values' sizes, by powers of ten.", "chip")
        self.log.setChecked(log)
        self.header.addWidget(self.note, 5)
        self.header.addWidget(self.log)
        self.body.addWidget(self.plot, 1)

    def prepare(self, titles: list[str], ink: str) -> None:
        self.plot.prepare(titles, self._axis, self.log.isChecked(), ink)

    def draw(self, layers: list[Array]) -> None:
        self.plot.draw(layers)
        sizes = [number(size, 2) for size in self.plot.shown.sizes[:-1].tolist()]
        ends = [f"{sizes[n - 1]} in layer {n}" for n in sorted({1, len(sizes)}) if sizes]
        self.note.setText(f"Typical size: {', '.join(ends)}" if ends else "")


class HistogramsPage(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.activations = HistogramsCard("Activations", "activation", log=False)
        self.gradients = HistogramsCard("Gradients", "∂L/∂z", log=True)
        self._key = Legend()
        self.setLayout(column((self.activations, 1), (self.gradients, 1), self._key, spacing=8))
        for card in self.activations, self.gradients:
            card.log.toggled.connect(self.start_afresh)

    def selectors(self) -> Selectors:
        yield "log_activations", self.activations.log
        yield "log_gradients", self.gradients.log

    def prepare(self, model: Model) -> None:
        self._values = values = LayerValues(model.trainer)
        self.activations.prepare(layer_details(model.network), theme.colours.accent)
        self.gradients.prepare(layer_details(model.network), theme.colours.classes[2])
        rows = f"{values.rows:,} of {values.total_rows:,} training rows"
        about = f"Wide where values are common, over every unit and {rows}."
        self._key.show_entries([Entry(about), Entry("The end bars hold what lies beyond them.")])

    def draw(self, frame: Frame) -> None:
        activations, gradients = self._values.of(frame.network)
        self.activations.draw(activations)
        self.gradients.draw(gradients)
