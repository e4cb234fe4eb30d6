"""The base of the plots that show the data's rows together with the network's answers."""

import numpy as np

from mlpstudio.analysis.sample import Sample
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.items import Dots, Marker, dot_size
from mlpstudio_app.plots.legend import Entry, class_entries
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.text import number, raw_value

MAX_LISTED_INPUTS = 6


def answer_lines(model: Model, answers: Array) -> list[str]:
    """One row of probabilities or predicted numbers, in words."""
    if not model.dataset.classifies:
        targets = zip(model.dataset.schema.targets[:6], answers.tolist())
        return [f"predicted {name}: {number(value)}" for name, value in targets]
    names = model.dataset.class_names
    return [f"{answers[at]:.1%} for {names[at]}" for at in np.argsort(-answers)[:3].tolist()]


def row_lines(sample: Sample, index: int, network: Network) -> list[str]:
    model, y = sample.model, sample.y[index]
    schema = model.dataset.schema
    part = "validation" if sample.held_out[index] else "training"
    lines = [f"Row {sample.rows[index] + 1:,} ({part})"]
    if len(schema.inputs) <= MAX_LISTED_INPUTS:
        values = zip(schema.inputs, sample.x[index].tolist())
        lines += [f"{column.name}: {raw_value(column, value)}" for column, value in values]
    actual = [model.dataset.class_names[y]] if schema.classes else map(number, y.tolist())
    lines += [f"{name}: {value}" for name, value in zip(schema.targets[:6], actual)]
    return lines + answer_lines(model, sample.answers(network, [index])[0])


class AnswersPlot(Plot):
    sample: Sample
    network: Network

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.dots: Dots = self.add(Dots())
        self.rings: Dots = self.add(Dots())
        self.dots.setZValue(1)
        self.rings.setZValue(2)

    def place_rows(self, x: Array, y: Array, colours: list[str] | None = None) -> None:
        """Training rows are filled and validation rows hollow. `colours` gives each row its own."""
        sample, size = self.sample, dot_size(len(x))
        hollow = sample.held_out.astype(int)
        if sample.model.dataset.classifies:
            classes = range(len(sample.model.dataset.schema.classes))
            markers = [Marker.of_class(index, each) for index in classes for each in (False, True)]
            self.dots.place(x, y, markers, 2 * sample.y + hollow, size)
            self.rings.place(x, y, [Marker.ring()], None, size * 1.25 + 4)
        elif colours is None:
            self.dots.place(x, y, self._plain_markers(), hollow, size)
        else:
            inks, which = np.unique(colours, return_inverse=True)
            outline = pen(translucent(theme.colours.text, 0.3), 0.7)
            markers = [
                Marker.of(ink, symbol)._replace(outline=outline)
                for ink in inks.tolist()
                for symbol in ("o", "t1")
            ]
            self.dots.place(x, y, markers, 2 * which + hollow, size * 0.9)
        self.rings.setVisible(sample.model.dataset.classifies)

    def _plain_markers(self) -> list[Marker]:
        return [Marker.of(theme.colours.training), Marker.of(theme.colours.accent, hollow=True)]

    def draw(self, network: Network, fine: bool = False) -> None:
        """`fine` allows the time for a sharper picture."""
        self.network = network
        if self.sample.model.dataset.classifies:
            self.rings.show_only(self.sample.mistakes(network))
        self.refresh_hover()

    def row_at(self, x: float, y: float) -> int | None:
        """An index into the sample."""
        return self.nearest(self.dots.data["x"], self.dots.data["y"], x, y)

    def facts_at(self, x: float, y: float) -> list[str]:
        index = self.row_at(x, y)
        return (
            self.facts_between(x, y)
            if index is None
            else row_lines(self.sample, index, self.network)
        )

    def facts_between(self, x: float, y: float) -> list[str]:
        return []

    def key(self) -> list[Entry]:
        dataset, entries = self.sample.model.dataset, []
        markers = self._plain_markers()
        if dataset.classifies:
            entries = class_entries(dataset.schema)
            markers[1] = Marker.of(theme.colours.training, hollow=True)
        if self.sample.held_out.any():
            entries += map(Entry, ("training", "validation"), markers)
        return entries + [Entry("mistake", Marker.ring())] * dataset.classifies + self.count_entry()

    def count_entry(self) -> list[Entry]:
        shown, total = len(self.sample.rows), self.sample.total
        return [Entry(f"{shown:,} of {total:,} rows")] * (shown < total)
