"""What the training rows could not teach a network, and which new rows it concerns."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.cells import shown
from mlpstudio.data.dataset import Dataset, Input
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.raw_rows import Coded, listed
from mlpstudio.errors import StudioError

FAR = 0.5  # beyond the training range by this share of its width
FEW_ROWS = 5


def training_notes(dataset: Dataset, rows: Array, preparation: Preparation) -> list[str]:
    notes = []
    for index, (column, levels) in enumerate(zip(dataset.schema.inputs, preparation.levels)):
        if levels and len(levels) < len(column.categories):
            values = dataset.x[rows, index]
            if (met := len(np.unique(values[~np.isnan(values)]))) > len(levels):
                notes.append(
                    f'"{column.name}" has {met:,} categories in the training rows, and only the '
                    f"{len(levels):,} commonest get an input of their own."
                )
    if dataset.classifies:
        counts = np.bincount(dataset.y[rows], minlength=len(dataset.schema.classes))
        rare = np.flatnonzero(counts < min(FEW_ROWS, counts.max() / 4))
        if len(rare):
            names = listed([str(dataset.schema.classes[index]) for index in rare])
            notes.append(f"Fewer than {FEW_ROWS} training rows are too few to learn {names} well.")
    return notes


def training_ranges(dataset: Dataset, rows: Array) -> Array:
    """Shape (inputs, 2): each input's lowest and highest value in these rows."""
    columns = (dataset.x[rows, index] for index in range(dataset.x.shape[1]))
    return np.array([(np.fmin.reduce(values), np.fmax.reduce(values)) for values in columns])


def largest_fraction(ends: Array) -> float:
    """Above this, a plain number in a column of percentages must have lost its sign."""
    return max(1.0, 5 * float(np.abs(ends).max()))


def check_percentages(coded: Coded, ranges: Array) -> None:
    """80% is read as 0.8, so a sign that only one side has would be wrong a hundredfold."""
    for index, column in enumerate(coded.columns):
        if column.kind != "number" or (index in coded.percentages) == (column.unit == "%"):
            continue
        largest = np.abs(ranges[index]).max()
        given = np.fmax.reduce(np.abs(coded.x[:, index]), initial=0)
        if column.unit == "%" and given > largest_fraction(ranges[index]):
            raise StudioError(
                f'"{column.name}" was learned as percentages, so write {given:g} as {given:g}% '
                f"or {given / 100:g}."
            )
        if column.unit != "%" and largest > 5:
            raise StudioError(
                f'"{column.name}" was learned from plain numbers up to {largest:g}, so leave out '
                "the percent signs."
            )


def novelty_notes(coded: Coded, preparation: Preparation, ranges: Array) -> list[str]:
    notes = []
    for index, (column, values) in enumerate(zip(coded.columns, coded.x.T)):
        missing, levels = np.isnan(values), preparation.levels[index]
        if missing.any():
            fill = shown(preparation.fill[index], column)
            notes.append(f'"{column.name}" is missing{_where(missing)}, so {fill} stands in.')
        if levels is None:
            notes += _far_values(column, values, *ranges[index])
        elif (unseen := ~missing & ~np.isin(values, levels)).any():
            codes = np.unique(values[unseen]).astype(int)
            notes.append(
                f'"{column.name}" holds {listed([column.categories[code] for code in codes])}'
                f"{_where(unseen)}, which the network was not trained on, so that column says "
                "nothing there."
            )
    return notes


def _far_values(column: Input, values: Array, low: float, high: float) -> list[str]:
    beyond = np.maximum(low - values, values - high)
    far = beyond > FAR * (high - low)
    if not far.any():
        return []
    return [
        f'"{column.name}" reaches {shown(values[np.nanargmax(beyond)], column)}, far outside its '
        f"training range of {shown(low, column)} to {shown(high, column)}, so the answer"
        f"{_where(far)} is a guess."
    ]


def _where(affected: Array) -> str:
    if len(affected) == 1:
        return ""
    others = np.count_nonzero(affected) - 1
    return f" in row {affected.argmax() + 1:,}" + (f" and {others:,} more" if others else "")
