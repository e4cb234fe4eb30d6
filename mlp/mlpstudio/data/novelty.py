"""What the training rows could not teach a network, and which new rows it concerns."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.cells import shown
from mlpstudio.data.dataset import Dataset, Input
from mlpstudio.data.numbers import FAR
from mlpstudio.data.preparation import CHUNK_VALUES, Preparation
from mlpstudio.data.raw_rows import Coded
from mlpstudio.data.readers import listed

FEW_ROWS = 5


def training_notes(dataset: Dataset, rows: Array, preparation: Preparation) -> list[str]:
    notes = []
    for index, (column, levels) in enumerate(zip(dataset.schema.inputs, preparation.levels)):
        if levels is not None and len(levels) < len(column.categories):
            values = dataset.x[rows, index]
            if (met := len(np.unique(values[~np.isnan(values)]))) > len(levels):
                notes.append(
                    f'"{column.name}" has {met:,} categories in the training rows, and all but the '
                    f"{len(levels):,} commonest are pooled as one."
                )
    if preparation.targets and preparation.targets.log_shift is not None:
        notes.append(
            "The target is learned as its logarithm, so the loss measures relative errors. "
            "Answers and R² are in the target's own units."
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
    step = max(CHUNK_VALUES // dataset.x.shape[1], 1)
    chunks = (dataset.x[rows[start : start + step]] for start in range(0, len(rows), step))
    lows, highs = zip(*((np.fmin.reduce(chunk), np.fmax.reduce(chunk)) for chunk in chunks))
    return np.column_stack([np.fmin.reduce(lows), np.fmax.reduce(highs)])


def novelty_notes(coded: Coded, preparation: Preparation, ranges: Array) -> list[str]:
    notes = []
    within = (coded.x >= ranges[:, 0]).all(axis=0) & (coded.x <= ranges[:, 1]).all(axis=0)
    are_numbers = np.array([levels is None for levels in preparation.levels])
    for index in np.flatnonzero(~(within & are_numbers)).tolist():
        column, values = coded.columns[index], coded.x[:, index]
        missing, levels = np.isnan(values), preparation.levels[index]
        if missing.any():
            treatment = f"so {shown(preparation.fill[index], column)} stands in"
            if index in (preparation.gaps or ()):
                treatment = "as it was in some training rows"
            elif preparation.gaps is not None and levels is not None:
                treatment = "so it counts as any other rare category"
            notes.append(f'"{column.name}" is missing{_where(missing)}, {treatment}.')
        if levels is None:
            notes += _far_values(column, values, *ranges[index])
        elif (unseen := ~missing & ~np.isin(values, levels)).any():
            codes = np.unique(values[unseen]).astype(int)
            notes.append(
                f'"{column.name}" holds {listed([column.categories[code] for code in codes])}'
                f"{_where(unseen)}, which the network was not trained on, or too seldom, so "
                "it counts as any other rare category."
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
