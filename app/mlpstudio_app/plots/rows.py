"""Rows of a data set, as a table or in words."""

from collections.abc import Callable, Mapping

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.cells import shown
from mlpstudio.data.dataset import Dataset, Input
from mlpstudio_app.plots.picture_view import picture_of
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.sheet import Cell, Sheet

PICTURE_SIDE = 20


def all_columns(dataset: Dataset) -> list[Input]:
    """The inputs, then the targets."""
    schema = dataset.schema
    kind = {"kind": "category", "categories": dataset.class_names} if schema.classes else {}
    return [*schema.inputs, *(Input.checked({"name": name, **kind}) for name in schema.targets)]


def column_values(dataset: Dataset, index: int) -> Array:
    inputs = len(dataset.schema.inputs)
    table = dataset.x if index < inputs else dataset.y.reshape(len(dataset), -1)
    return table[:, index if index < inputs else index - inputs]


def cell_text(column: Input, value: float) -> str:
    if np.isnan(value):
        return "missing"
    return (
        f"{value:.12g}" if column.kind == "number" and abs(value) >= 1e5 else shown(value, column)
    )


class RowSheet(Sheet):
    """Each row's number, its targets, any further columns, and then its inputs."""

    def show_data(
        self, dataset: Dataset, rows: Array, further: Mapping[str, Callable[[int], str]]
    ) -> None:
        """A further column is a function of the position in `rows`."""
        columns, inputs = all_columns(dataset), len(dataset.schema.inputs)
        self.rows, extras = rows, list(further.values())
        # For each column on show, its index in `all_columns`, if it has one.
        self.sources = [None, *range(inputs, len(columns)), *[None] * len(extras), *range(inputs)]
        targets, shape = len(columns) - inputs, dataset.schema.image_shape

        def cell(at: int, place: int) -> Cell:
            row, source, colours = rows[at], self.sources[place], theme.colours
            if place == 0:
                picture = shape and picture_of(dataset, dataset.x[row])
                small = picture.scaled(PICTURE_SIDE, PICTURE_SIDE) if picture else None
                return Cell(f"{row + 1:,}", colours.muted, picture=small)
            if source is None:
                return Cell(extras[place - 1 - targets](at), colours.muted)
            value = float(column_values(dataset, source)[row])
            ink = colours.faint if np.isnan(value) else ""
            return Cell(cell_text(columns[source], value), ink, bold=source >= inputs)

        # A long name would push the prediction out of sight.
        names = ["actual"] if targets == 1 and "predicted" in further else dataset.schema.targets
        headers = ["row", *names, *further, *dataset.schema.input_names]
        self.show_cells(headers, len(rows), cell)
