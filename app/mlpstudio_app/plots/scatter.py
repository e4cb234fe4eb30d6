"""Plain points against two axes, with an optional line to compare them with."""

from collections.abc import Callable

import numpy as np

from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array
from mlpstudio_app.plots.items import Curve, Dots, Marker, dot_size
from mlpstudio_app.plots.plot import Plot, Range, padded
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import raw_value

MAX_POINTS = 2000


class ScatterPlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.guide: Curve = self.add(Curve())
        self.dots: Dots = self.add(Dots())
        self.shown: Array = np.zeros(0, int)
        # What to say of a point, given its index in the arrays that were shown.
        self.facts: Callable[[int], list[str]] | None = None

    def show_points(
        self,
        x: Array,
        y: Array,
        styles: tuple[list[Marker], Array] | None = None,
        ranges: tuple[Range, Range] | None = None,
    ) -> None:
        """`styles` is a list of markers, with an index into it for each point."""
        self.shown = shown = spread_out(np.flatnonzero(np.isfinite(x + y)), MAX_POINTS)
        markers, which = styles or ([Marker.of(theme.colours.accent)], None)
        which = None if which is None else which[shown]
        self.dots.place(x[shown], y[shown], markers, which, min(dot_size(len(shown)), 10))
        self.show_range(*ranges or (padded(x[shown]), padded(y[shown])))

    def show_guide(self, x: Range, y: Range) -> None:
        self.guide.show_line(np.array(x), np.array(y), pen(theme.colours.training, 1.5))

    def facts_at(self, x: float, y: float) -> list[str]:
        at = self.nearest(self.dots.data["x"], self.dots.data["y"], x, y)
        if at is None:
            return []
        if self.facts:
            return self.facts(int(self.shown[at]))
        values = (
            (self.across.column, self.dots.data["x"][at]),
            (self.up.column, self.dots.data["y"][at]),
        )
        return [f"{column.name}: {raw_value(column, value)}" for column, value in values]
