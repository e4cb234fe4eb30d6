"""How the values of each column are distributed."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.model import Model

MAX_BARS = 40


class Histogram(NamedTuple):
    edges: Array  # one more than there are bars; a category's bar k is centred on k
    counts: Array  # (classes, bars), or (1, bars) for regression
    labels: tuple[str, ...]  # each bar's category; empty for numbers and dates
    missing: int


def histogram(model: Model, rows: Array, column: int) -> Histogram:
    """Columns count through the inputs and on through the targets. Dates are days since 1970."""
    dataset, inputs = model.dataset, model.dataset.schema.inputs
    names: tuple[str, ...] = ()
    if column < len(inputs):
        values, names = dataset.x[rows, column], inputs[column].categories
    elif dataset.classifies:
        values, names = dataset.y[rows], tuple(dataset.class_names)
    else:
        values = dataset.y[rows, column - len(inputs)]
    present = ~np.isnan(values)
    values = values[present]
    if names:
        bars, names = _category_bars(values.astype(int), names)
        edges = np.arange(len(names) + 1) - 0.5
    else:
        edges = _edges(values)
        bars = np.searchsorted(edges[1:-1], values, side="right")
    shape = (len(dataset.schema.classes) or 1, len(edges) - 1)
    if dataset.classifies:
        bars += dataset.y[rows[present]].astype(np.int64) * shape[1]
    counts = np.bincount(bars, minlength=shape[0] * shape[1]).reshape(shape)
    return Histogram(edges, counts, names, len(rows) - len(values))


def histogram_of(values: Array) -> Histogram:
    """Of any numbers, such as residuals."""
    finite = values[np.isfinite(values)]
    counts, edges = np.histogram(finite, _edges(finite))
    return Histogram(edges, counts[None], (), len(values) - len(finite))


def class_balance(model: Model, rows: Array) -> Array:
    """How many of the rows each class has, in the order of `schema.classes`."""
    dataset = model.dataset.labelled or model.dataset
    return np.bincount(dataset.y[rows], minlength=len(dataset.schema.classes))


def _category_bars(codes: Array, names: tuple[str, ...]) -> tuple[Array, tuple[str, ...]]:
    if len(names) <= MAX_BARS:
        return codes, names
    commonest = np.argsort(-np.bincount(codes, minlength=len(names)), kind="stable")[: MAX_BARS - 1]
    bar_of = np.full(len(names), len(commonest))
    bar_of[commonest] = np.arange(len(commonest))
    others = f"({len(names) - len(commonest):,} others)"
    return bar_of[codes], (*(names[code] for code in commonest), others)


def _edges(values: Array) -> Array:
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    if low == high:
        return np.array([low - 0.5, high + 0.5])
    bars = int(np.clip(2 * np.cbrt(len(values)), 5, MAX_BARS))
    if (values == values.round()).all():
        # Every bar spans equally many whole numbers, or the picture would show a false comb.
        width = 1 if high - low < MAX_BARS else np.ceil((high - low + 1) / bars)
        edges: Array = low - 0.5 + width * np.arange((high - low) // width + 2)
        return edges
    return np.linspace(low, high, bars + 1)
