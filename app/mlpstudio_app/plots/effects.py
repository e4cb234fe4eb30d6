"""What each of the leading inputs does to the network's answer."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from mlpstudio.analysis.effects import Effect, Effects
from mlpstudio.analysis.input_use import InputUse, steady_ranking
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.data.dataset import Input
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import answer_lines
from mlpstudio_app.plots.items import Curve, Dots, Marker
from mlpstudio_app.plots.legend import MAX_CLASSES, Entry, class_entries
from mlpstudio_app.plots.plot import Plot, Range, padded, steady
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import raw_value

SHOWN = 4


class EffectPlot(Plot):
    """A line along a number, and a marker for each category."""

    def __init__(self) -> None:
        super().__init__("Effect of an input", grid=True)
        self.setMinimumSize(80, 70)
        self.curves: list[Curve] = []
        self.dots: Dots = self.add(Dots())

    def prepare(self, model: Model, inks: dict[int, Marker]) -> None:
        """`inks` has the marker of each answer to draw."""
        self._model, self._inks = model, inks
        self.column: Input | None = None
        self.curves += [self.add(Curve()) for _ in range(len(inks) - len(self.curves))]
        self.up.describe("", percent=model.dataset.classifies)

    def draw(self, column: Input, effect: Effect, span: Range) -> None:
        named, self.effect = column.kind == "category", effect
        self._places = places = np.arange(len(effect.values)) if named else effect.values
        heights = effect.answers[:, list(self._inks)].T
        if column is not self.column:
            self.column = column
            names = tuple(raw_value(column, code) for code in effect.values.tolist())
            self.across.describe(column.model_copy(update={"categories": names} if named else {}))
            self.dots.setVisible(named)
            for at, curve in enumerate(self.curves):
                curve.setVisible(not named and at < len(self._inks))
            which = np.arange(len(self._inks)).repeat(len(places))
            self.dots.place(which * 0, which * 0, list(self._inks.values()), which, 10)
        if named:
            self.dots.move(np.tile(places, len(heights)), heights.ravel())
        else:
            for curve, values, ink in zip(self.curves, heights, self._inks.values()):
                curve.show_line(places, values, pen(ink.fill.color(), 2))
        self.show_range((-0.5, len(places) - 0.5) if named else padded(places, 0.03), span)
        self.refresh_hover()

    def facts_at(self, x: float, y: float) -> list[str]:
        assert self.column is not None
        at = int(np.abs(self._places - x).argmin())
        place = f"{self.column.name} {raw_value(self.column, self.effect.values[at])}"
        return [place, *answer_lines(self._model, self.effect.answers[at])]


class EffectsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots, grid = [EffectPlot() for _ in range(SHOWN)], QGridLayout(self)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        for at, plot in enumerate(self.plots):
            grid.addWidget(plot, *divmod(at, 2))

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        self._use, self._effects = InputUse(sample), Effects(sample)
        self._schema, self._target = sample.model.dataset.schema, target
        self._ranking: list[int] | None = None
        self._span: Range | None = None
        classes = range(len(self._schema.classes))[:MAX_CLASSES]
        self._inks = {at: Marker.of_class(at) for at in classes[len(classes) == 2 :]}
        self._inks = self._inks or {target: Marker.of(theme.colours.positive)}
        for at, plot in enumerate(self.plots):
            plot.setVisible(at < len(self._schema.inputs))
            plot.prepare(sample.model, self._inks)

    def draw(self, network: Network, fine: bool = False) -> None:
        self._ranking = steady_ranking(self._use.shares(network), None if fine else self._ranking)
        effects = {at: self._effects.of(at, network, fine) for at in self._ranking[:SHOWN]}
        heights = np.concatenate([each.answers[:, list(self._inks)] for each in effects.values()])
        self._span = steady(heights, self._span)  # one scale, so that the effects compare
        for plot, (column, effect) in zip(self.plots, effects.items()):
            plot.draw(self._schema.inputs[column], effect, self._span)

    def key(self) -> list[Entry]:
        schema = self._schema
        what = "probability" if schema.classes else f"predicted {schema.targets[self._target]}"
        classes = class_entries(schema)[len(schema.classes) == 2 :]
        return [Entry(f"Mean {what}, if every row had this value"), *classes]
