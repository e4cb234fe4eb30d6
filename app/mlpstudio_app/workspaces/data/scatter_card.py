"""Any two columns against each other, coloured by the target."""

from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.data.dataset import Schema
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.plots.rows import all_columns, cell_text, column_values
from mlpstudio_app.plots.scatter import ScatterPlot
from mlpstudio_app.plots.target_colours import TargetColours
from mlpstudio_app.widgets.boxes import Card, row
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.text import describe, label


def row_facts(sample: Sample, index: int, *columns: int) -> list[str]:
    """A sampled row's values in these columns and in the first target."""
    dataset, at = sample.model.dataset, sample.rows[index]
    described = all_columns(dataset)
    return [f"Row {at + 1:,}"] + [
        f"{described[each].name}: {cell_text(described[each], column_values(dataset, each)[at])}"
        for each in dict.fromkeys([*columns, len(dataset.schema.inputs)])
    ]


class ScatterCard(Card):
    def __init__(self) -> None:
        super().__init__("Scatter plot")
        self.across, self.up = Choice(), Choice()
        describe(self.across, "Horizontal axis", "The column along the horizontal axis.")
        describe(self.up, "Vertical axis", "The column along the vertical axis.")
        self.plot, self._key = ScatterPlot("Scatter plot"), Legend()
        self.plot.facts = lambda at: row_facts(self._sample, at, self.across.value, self.up.value)
        self._schema: Schema | None = None
        self.body.addLayout(
            row(label("→", "muted"), (self.across, 1), label("↑", "muted"), (self.up, 1))
        )
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self._key)
        self.across.activated.connect(self._draw)
        self.up.activated.connect(self._draw)

    def prepare(self, sample: Sample) -> None:
        self._sample, dataset = sample, sample.model.dataset
        self._columns = all_columns(dataset)
        if dataset.schema != self._schema:
            self._schema, usual = dataset.schema, Slice.usual(sample.model)
            options = [Option(at, each.name) for at, each in enumerate(self._columns)]
            for choice, chosen in (self.across, usual.across), (self.up, usual.up or 1):
                choice.offer(options)
                choice.show_value(chosen)
        self._draw()

    def _draw(self) -> None:
        sample, colours = self._sample, TargetColours(self._sample)
        self.plot.across.describe(self._columns[self.across.value])
        self.plot.up.describe(self._columns[self.up.value])
        x, y = (sample.positions(choice.value, filled=False) for choice in (self.across, self.up))
        self.plot.show_points(x, y, colours.styles(tell_parts=False))
        self._key.show_entries(colours.key(len(self.plot.shown), tell_parts=False))
