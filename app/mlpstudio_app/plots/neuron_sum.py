"""The weighted curves of a network's last hidden neurons, adding up to its fit."""

import numpy as np

from mlpstudio.analysis.neuron_curves import adds_up_to_the_answer, terms
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Grid, Slice, extent
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import AnswersPlot
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.plot import steady
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.text import number, raw_value

POINTS = 120
MAX_CURVES = 64


class NeuronSumPlot(AnswersPlot):
    """Each curve is drawn from the level of the output's bias, so its distance from that line is
    what it adds."""

    count: int | None = None  # how many neurons are added up; None for all

    def __init__(self) -> None:
        super().__init__("Sum of neurons")
        self.curves: list[Curve] = [self.add(Curve()) for _ in theme.colours.classes]
        self.waiting, self.base, self.total = (self.add(Curve()) for _ in range(3))
        self.total.setZValue(3)
        self.dots.setOpacity(0.45)

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        model, self.sample = sample.model, sample
        self._grid, self._target, self.bounds = Grid(model, view, POINTS, 1), target, None
        self._across = extent(model.dataset, view.across)
        self.across.describe(model.dataset.schema.inputs[view.across])
        self._fits = adds_up_to_the_answer(model)
        self.up.describe(model.dataset.schema.targets[target] if self._fits else "the output's sum")
        self._actual = sample.y[:, target] if self._fits else np.zeros(0)
        self.place_rows(sample.positions(view.across), sample.y.reshape(len(sample.y), -1)[:, 0])
        self.dots.setVisible(self._fits)
        self.rings.hide()
        if self._fits:
            self.dots.move(self.dots.data["x"], self._actual)

    def draw(self, network: Network, fine: bool = False) -> None:
        self.network, x, colours = network, self._grid.across, theme.colours
        self.terms = terms(self.sample.model, network, self._grid.features, self._target)
        base, curves = self.terms.base, self.terms.curves[:MAX_CURVES] + self.terms.base
        everything = np.concatenate([curves.ravel(), self.terms.total(), self._actual])
        total = self.terms.total(self.count)
        span = steady(np.concatenate([everything, total]), self.bounds and self.bounds[1])
        self.show_range(self._across, span)
        added, width = curves[: self.count], 1.8 if len(curves) <= 12 else 1 / theme.zoom
        for at, curve in enumerate(self.curves):
            curve.show_lines(x, added[at :: len(self.curves)], pen(colours.of_class(at), width))
        pale = pen(translucent(colours.faint, 0.6), 1 / theme.zoom)
        self.waiting.show_lines(x, curves[len(added) :], pale)
        self.base.show_line(x[[0, -1]], np.full(2, base), pen(colours.muted, 1, dashed=True))
        self.total.show_line(x, total, pen(colours.text, 3))
        self.refresh_hover()

    def row_at(self, x: float, y: float) -> int | None:
        return super().row_at(x, y) if self._fits else None

    def facts_between(self, x: float, y: float) -> list[str]:
        at, column = int(np.abs(self._grid.across - x).argmin()), self.across.column
        heights, layer = self.terms.curves[:, at], len(self.network.layers) - 1
        unit = int(np.abs(heights[:MAX_CURVES] + self.terms.base - y).argmin())
        return [
            f"{column.name} {raw_value(column, x)}",
            f"h{layer}.{unit + 1} adds {number(heights[unit], 3)}",
            f"the bias gives {number(self.terms.base, 3)}",
            f"sum: {number(self.terms.total(self.count)[at], 3)}",
        ]

    def key(self) -> list[Entry]:
        colours, units = theme.colours, self.sample.model.network.shape[-2]
        return [
            Entry("neuron × its weight", pen(colours.of_class(0), 1.8)),
            Entry("bias", pen(colours.muted, 1, dashed=True)),
            Entry("their sum", pen(colours.text, 3)),
            *[Entry(f"the first {MAX_CURVES} neurons are drawn")] * (units > MAX_CURVES),
        ]
