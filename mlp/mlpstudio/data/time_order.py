"""Whether the rows were recorded one after another, so that new rows will be later ones."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.tables.headings import names_a_birth, names_a_calendar, names_a_time

FEWEST_MOMENTS, FEWEST_RECORDED = 5, 100
MANY_MOMENTS = 20  # a coarser clock, such as five years, says less than the rows' own order
SAMPLE = 20_000
NEAR, FAR = 1, 20  # how many rows apart a recording is compared with itself
DRIFT = 0.3  # near rows of a recording differ by less than this share of what far rows do


class TimeOrder(NamedTuple):
    by: str | None  # None: the order of the rows
    evidence: str


class Clock(NamedTuple):
    name: str
    is_date: bool


def clocks(dataset: Dataset) -> list[Clock]:
    """The columns that may say when a row was recorded, dates first."""
    schema = dataset.schema
    kinds = {each.name: each.kind for each in schema.inputs if each.kind != "category"}
    dates = {name: kind == "date" for name, kind in kinds.items()}
    dates |= {key.name: key.holds == "dates" for key in schema.split_keys}
    found = (
        Clock(name, is_date)
        for name, is_date in dates.items()
        if (not names_a_birth(name) if is_date else names_a_time(name))
    )
    return sorted(found, key=lambda clock: not clock.is_date)


def time_order(dataset: Dataset) -> TimeOrder | None:
    """Being sorted by the target, by a category or by an ordinary input is no time order."""
    rows = dataset.own_rows
    y = dataset.y.reshape(len(dataset), -1)[:rows, 0]
    weaker: TimeOrder | None = None
    for name, is_date in clocks(dataset):
        times = dataset.split_values(name)[:rows]
        present = times[~np.isnan(times)]
        moments, steps = len(np.unique(present)), np.sign(np.diff(present))
        curve = dataset.schema.input_names == [name] and not is_date  # to be fitted, not forecast
        if curve:
            return None
        if moments < FEWEST_MOMENTS or len(present) < rows / 2:
            continue
        rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        in_order = min(rises, falls) <= 0.02 * (rises + falls)
        ordered = TimeOrder(name, f'The rows are in the order of "{name}"')
        if is_date and in_order and not (dataset.classifies and _is_in_blocks(y)):
            return ordered
        # A year that runs through its values again and again, as for one country after another.
        in_rounds = names_a_calendar(name) and min(rises, falls) <= 0.2 * len(steps) < rises + falls
        if in_order and _neighbours_are_alike(y, dataset.classifies) and not _is_in_blocks(y):
            coarse = moments < MANY_MOMENTS and not falls
            weaker = weaker or ordered._replace(by=None if coarse else name)
        elif in_rounds and _neighbours_are_alike(y, dataset.classifies):
            if min(rises, falls) * 3 < max(rises, falls):
                weaker = weaker or TimeOrder(name, f'The rows follow "{name}" in several series')
        elif is_date and _neighbours_are_alike(y[_by_time(times)], dataset.classifies):
            return TimeOrder(name, f'Rows that are close in "{name}" are alike')
    if weaker is None and _is_a_recording(dataset, y):
        return TimeOrder(None, "The values drift from row to row, as in a recording")
    return weaker


def _by_time(times: Array) -> Array:
    """Ties are shuffled, since the file may be sorted by the target."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    ordered: Array = rows[np.argsort(times[rows], kind="stable")]
    return ordered


def _is_in_blocks(values: Array) -> bool:
    """Whether each value has one run of rows, and values repeat."""
    changes = np.count_nonzero(values[1:] != values[:-1])
    return bool(len(values) / 2 > changes + 1 == len(np.unique(values)))


def _unlikeness(values: Array, apart: int, labels: bool) -> float:
    """How much rows differ from those `apart` rows on."""
    if labels:
        return float(np.mean(values[apart:] != values[:-apart]))
    return float(np.mean(np.square(values[apart:] - values[:-apart])))


def _ranks(values: Array) -> Array:
    """One wild value must not decide anything."""
    return np.searchsorted(np.sort(values), values).astype(float)


def _neighbours_are_alike(y: Array, labels: bool) -> bool:
    """More than chance would make them, and enough to matter."""
    values = y if labels else _ranks(y)
    at_random = 1 - np.square(np.bincount(y) / len(y)).sum() if labels else 2 * values.var()
    return bool(_unlikeness(values, 1, labels) < at_random * (1 - max(0.1, 4 / len(y) ** 0.5)))


def _drifts(values: Array, labels: bool = False) -> bool:
    values = values if labels else _ranks(values)
    return _unlikeness(values, NEAR, labels) < DRIFT * _unlikeness(values, FAR, labels)


def _is_a_recording(dataset: Dataset, y: Array) -> bool:
    """The target and several measurements wander up and down, and no column sorts the rows."""
    labels, y = dataset.classifies, y[:SAMPLE]
    if len(y) < FEWEST_RECORDED or _is_monotone(y) or _is_in_blocks(y) or not _drifts(y, labels):
        return False
    measured = drifting = 0
    for column, values in zip(dataset.schema.inputs, np.asarray(dataset.x)[: len(y)].T):
        values = values[~np.isnan(values)]
        if len(values) < FEWEST_RECORDED or np.ptp(values) == 0 or names_a_time(column.name):
            continue
        if _is_monotone(values) or _is_in_blocks(values):
            return False
        if column.kind == "number" and _unlikeness(values, 1, labels=True) > 0.5:
            steps = np.diff(values)
            if len(np.unique(steps.round(9))) > 10:  # else it steps through a grid
                measured, drifting = measured + 1, drifting + _drifts(values)
    return drifting > 0 and drifting >= measured / 3


def _is_monotone(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
