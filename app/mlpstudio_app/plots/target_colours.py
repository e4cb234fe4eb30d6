"""How rows are marked by their target: a marker for each class, or a shade for a number."""

import numpy as np
from PySide6.QtGui import QColor

from mlpstudio.analysis.sample import Sample
from mlpstudio.arrays import Array
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry, class_entries
from mlpstudio_app.plots.shading import diverging
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.text import number

SHADES = 10  # on each side of the middle


class TargetColours:
    """With `tell_parts`, validation rows are hollow, or triangles where the fill is a shade."""

    def __init__(self, sample: Sample, target: int = 0) -> None:
        dataset = sample.model.dataset.labelled or sample.model.dataset
        self._sample, self._schema = sample, dataset.schema
        self._name = self._schema.targets[target]
        self._values = dataset.y[sample.rows].reshape(len(sample.rows), -1)[:, target]
        self._lowest, self._highest = np.quantile(self._values, [0.01, 0.99]).tolist()

    def scaled(self, values: Array) -> Array:
        """From −1 to 1 over the target's usual range."""
        shares: Array = 2 * (values - self._lowest) / (self._highest - self._lowest or 1) - 1
        return shares

    def styles(self, tell_parts: bool = True) -> tuple[list[Marker], Array]:
        held_out = self._sample.held_out & tell_parts
        if self._schema.classes:
            found, which = np.unique(self._values, return_inverse=True)
            markers = [Marker.of_class(at, each) for at in found.tolist() for each in (False, True)]
            return markers, 2 * which + held_out
        inks = diverging(np.linspace(-1, 1, 2 * SHADES + 1), theme.colours.card).tolist()
        outline = pen(translucent(theme.colours.text, 0.3), 0.7)
        markers = [
            Marker.of(QColor.fromRgb(ink).name(), symbol)._replace(outline=outline)
            for ink in inks
            for symbol in ("o", "t1")
        ]
        which = np.round(SHADES * (self.scaled(self._values).clip(-1, 1) + 1)).astype(int)
        return markers, 2 * which + held_out

    def key(self, shown: int, tell_parts: bool = True) -> list[Entry]:
        colours = theme.colours
        if self._schema.classes:
            entries = class_entries(self._schema)
            held_out = Marker.of(colours.training, hollow=True)
        else:
            span = f"{self._name}: {number(self._lowest, 3)} to {number(self._highest, 3)}"
            entries = [Entry(span, [colours.negative, colours.card, colours.positive])]
            held_out = Marker.of(colours.training, "t1")
        if tell_parts and self._sample.held_out.any():
            entries += Entry("training", Marker.of(colours.training)), Entry("validation", held_out)
        return entries + count_entries(self._sample, shown)


def count_entries(sample: Sample, shown: int) -> list[Entry]:
    return [Entry(f"{shown:,} of {sample.total:,} rows")] * (shown < sample.total)
