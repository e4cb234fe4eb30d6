"""How well a network fits: along its only input, or predicted against actual."""

import numpy as np

from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Grid, Slice, answer_at, extent
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import AnswersPlot, answer_lines
from mlpstudio_app.plots.items import CURVE_POINTS, Curve
from mlpstudio_app.plots.legend import MAX_CLASSES, Entry
from mlpstudio_app.plots.plot import padded
from mlpstudio_app.plots.target_colours import TargetColours
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import raw_value


class CurvePlot(AnswersPlot):
    """The fitted curve, or each class's probability."""

    def __init__(self) -> None:
        super().__init__("Fitted curve")
        self.curves: list[Curve] = [self.add(Curve()) for _ in range(MAX_CLASSES)]
        for curve in self.curves:
            curve.setZValue(3)

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        self.sample, self.view, dataset = sample, view, sample.model.dataset
        self._grid = Grid(sample.model, view, CURVE_POINTS, 1)
        self.across.describe(dataset.schema.inputs[view.across])
        if dataset.classifies:
            classes = range(len(dataset.schema.classes))[:MAX_CLASSES]
            self._inks = {index: theme.colours.of_class(index) for index in classes}
            heights, span = -0.05 - 0.15 * sample.y / len(dataset.schema.classes), (-0.22, 1.04)
            self.up.describe("probability", percent=True)
        else:
            self._inks = {target: theme.colours.positive}
            heights, span = sample.y[:, target], padded(sample.y[:, target], 0.1)
            self.up.describe(dataset.schema.targets[target])
        for index, curve in enumerate(self.curves):
            curve.setVisible(index < len(self._inks))
        colours = TargetColours(sample) if dataset.classifies else None
        self.place_rows(sample.positions(view.across), heights, colours)
        self.show_range(extent(dataset, view.across), span)

    def draw(self, network: Network, fine: bool = False) -> None:
        assert self.bounds is not None
        low, high = self.bounds[1]
        answers = self._grid.answers(network)[0].clip(2 * low - high, 2 * high - low)
        for curve, (index, ink) in zip(self.curves, self._inks.items()):
            curve.show_line(self._grid.across, answers[:, index], pen(ink, 2.6))
        super().draw(network)

    def facts_between(self, x: float, y: float) -> list[str]:
        model, column = self.sample.model, self.across.column
        answers = answer_at(model, self.network, self.view, x, y)
        return [f"{column.name} {raw_value(column, x)}", *answer_lines(model, answers)]

    def key(self) -> list[Entry]:
        fitted = [Entry("network", pen(theme.colours.positive, 2.6))]
        return fitted * (not self.sample.model.dataset.classifies) + super().key()


class AgreementPlot(AnswersPlot):
    """Predicted against actual. A perfect network puts every row on the diagonal."""

    def __init__(self) -> None:
        super().__init__("Predicted against actual")
        self._diagonal: Curve = self.add(Curve())

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        self.sample, self.target = sample, target
        name, actual = sample.model.dataset.schema.targets[target], sample.y[:, target]
        self.across.describe(f"actual {name}")
        self.up.describe(f"predicted {name}")
        span = padded(actual, 0.1)
        self._diagonal.show_line(np.array(span), np.array(span), pen(theme.colours.positive, 1.5))
        self.place_rows(actual, actual)
        self.show_range(span, span)

    def draw(self, network: Network, fine: bool = False) -> None:
        assert self.bounds is not None
        # Rows beyond the axis wait at its edge instead of vanishing.
        predicted = self.sample.answers(network)[:, self.target].clip(*self.bounds[1])
        self.dots.move(self.sample.y[:, self.target], predicted)
        super().draw(network)

    def key(self) -> list[Entry]:
        return [Entry("perfect", pen(theme.colours.positive, 1.5)), *super().key()]
