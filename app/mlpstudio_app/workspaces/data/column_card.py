"""One column as a histogram, a line by row, or a dot chart."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.analysis.columns import histogram
from mlpstudio.analysis.sample import Sample
from mlpstudio.data.dataset import Schema
from mlpstudio_app.plots.histogram import HistogramPlot
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.plots.rows import all_columns, cell_text, column_values
from mlpstudio_app.plots.scatter import ScatterPlot
from mlpstudio_app.plots.target_colours import TargetColours
from mlpstudio_app.state.jobs import Background
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Chips, Choice, Option
from mlpstudio_app.widgets.text import describe
from mlpstudio_app.workspaces.data.scatter_card import row_facts


class LinePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Line chart", grid=True)
        self.line: Curve = self.add(Curve())
        self.across.describe("row", whole=True)

    def show_values(self, values: np.ndarray) -> None:
        self._values, present = values, np.flatnonzero(~np.isnan(values))
        self.line.show_line(present + 1, values[present], pen(theme.colours.accent, 1.2))
        self.show_range((1, len(values)), padded(values))

    def facts_at(self, x: float, y: float) -> list[str]:
        at, column = min(max(round(x), 1), len(self._values)), self.up.column
        return [f"Row {at:,}", f"{column.name}: {cell_text(column, self._values[at - 1])}"]


class ColumnCard(Card):
    def __init__(self, counting: Background) -> None:
        super().__init__()
        self._counting = counting
        self.choice, self._pages = Choice(), QStackedWidget()
        describe(
            self.choice, "Column", "The column to chart; clicking it in the table does the same."
        )
        self.choice.setMinimumWidth(170)
        self.title.setProperty("look", "small")
        self.histogram, self.line, self.dots = HistogramPlot(), LinePlot(), ScatterPlot("Dot chart")
        self.dots.facts = lambda at: row_facts(self._sample, at, self.choice.value)
        self.chips = Chips(
            [
                Option(
                    self.histogram, "Histogram", "How many rows have each value.", key="histogram"
                ),
                Option(self.line, "By row", "The values in the order of the rows.", key="line"),
                Option(self.dots, "Dots", "A dot for each row, grouped by class.", key="dots"),
            ]
        )
        for plot in self.chips.buttons:
            self._pages.addWidget(plot)
        self._schema: Schema | None = None
        self.header.insertWidget(0, self.choice)
        self.header.addWidget(self.chips)
        self.body.addWidget(self._pages, 1)
        self.choice.activated.connect(self._draw)
        self.chips.chosen.connect(self._draw)

    def prepare(self, sample: Sample, usual: int) -> None:
        self._sample, dataset = sample, sample.model.dataset
        self._columns = all_columns(dataset)
        if dataset.schema != self._schema:
            self._schema = dataset.schema
            self.choice.offer(Option(at, each.name) for at, each in enumerate(self._columns))
            self.choice.show_value(usual)
        self._draw()

    def turn_to(self, column: int) -> None:
        self.choice.show_value(column)
        self._draw()

    def _draw(self) -> None:
        model, index = self._sample.model, self.choice.value
        dataset, column = model.dataset, self._columns[index]
        values = column_values(dataset, index)
        missing = int(np.isnan(values).sum())
        self.title.setText(f" {missing:,} missing" if missing else "")
        self._pages.setCurrentWidget(self.chips.value)
        if self.chips.value is self.histogram:
            count = partial(histogram, model, np.arange(len(dataset)), index)
            show = partial(
                self.histogram.show_histogram, column=column, classes=dataset.class_names
            )
            self._counting.start(lambda _: count(), show)
        elif self.chips.value is self.line:
            self.line.up.describe(column)
            self.line.show_values(values)
        else:
            self._draw_dots(index)

    def _draw_dots(self, index: int) -> None:
        sample = self._sample
        dataset = sample.model.dataset
        self.dots.across.describe(self._columns[index])
        if dataset.classifies:
            self.dots.up.describe(self._columns[-1])
            heights = sample.y + 0.7 * (sample.rows / len(dataset) - 0.5)
        else:
            self.dots.up.describe("row", whole=True)
            heights = sample.rows + 1.0
        styles = TargetColours(sample).styles(tell_parts=False)
        self.dots.show_points(sample.positions(index, filled=False), heights, styles)
