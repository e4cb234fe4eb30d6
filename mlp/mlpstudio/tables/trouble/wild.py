"""Finds values that stand alone, far beyond all the others, as a slipped decimal mark does.

A heavy tail reaches far too, but step by step. The steps between its largest values say how long
the last one can honestly be.
"""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.table import Column
from mlpstudio.tables.trouble.ranks import codes_of, correlation, ranks_of

FEWEST_ROWS = 10
FEW_ROWS = 20  # below this, only a sure leap counts
MOST_SHARE, MOST_VALUES = 0.01, 30  # more than this are a group of their own
TAIL = 20  # values that show how heavy the tail is
SURPRISE = 6.5  # the longest honest step, in usual steps; about one tail in 300 has a longer one
SURE_LEAP, SURE_SURPRISE = 20.0, 4.5  # a leap as long as this needs less surprise
TARGET_LEAP, INPUT_LEAP = 4.0, 10.0  # times as far out as the next value
SLIP = 25.0  # times what the inputs suggest
MOST_PREDICTORS = 20


def wild_rows(values: Array, leap: float) -> Array:
    """Of a column that may have gaps."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < FEWEST_ROWS:
        return rows[:0]
    known = values[rows]
    distances = np.abs(known - np.median(known[:: len(rows) // 2000 + 1]))
    most = int(np.clip(MOST_SHARE * len(rows), 2, MOST_VALUES))
    count = min(most + TAIL + 1, len(rows) // 2 + 3)
    furthest = distances.argpartition(-count)[-count:]
    furthest = furthest[np.argsort(-distances[furthest])]
    logs = np.log(distances[furthest][distances[furthest] > 0])
    length = int(np.clip(np.count_nonzero(distances) // 5, 6, TAIL))
    if len(rows) < FEW_ROWS:
        length, leap = 4, SURE_LEAP
    for wild in range(min(most, len(logs) - length - 1), 0, -1):
        step, tail = logs[wild - 1] - logs[wild], logs[wild : wild + length + 1]
        # Hill's estimate of the tail. The step below the k-th value is usually 1/k of it.
        usual = np.mean(tail[:-1] - tail[-1]) / np.sqrt(wild)
        surprise = SURE_SURPRISE if step > np.log(SURE_LEAP) else SURPRISE
        if step > max(np.log(leap), surprise * usual):
            return np.sort(rows[furthest[:wild]])
    return rows[:0]


def wild_inputs(values: Array) -> Array:
    """Only values that are too large: a zero among thousands often has a meaning."""
    if np.nanmax(np.abs(values), initial=0) < 5 * np.median(np.abs(values[:200])):
        return np.empty(0, np.intp)
    rows = wild_rows(values, INPUT_LEAP)
    largest = np.nanmax(np.abs(np.delete(values, rows)), initial=0) if len(rows) else 0
    rows = rows[np.abs(values[rows]) > 5 * largest]
    is_cap = len(rows) > 2 and np.ptp(values[rows]) == 0
    return rows[:0] if is_cap else rows


def wild_targets(values: Array, inputs: list[Column], sample: Array) -> Array:
    """`sample` holds some rows that have the target."""
    rows = wild_rows(values, TARGET_LEAP)
    return rows if len(rows) else _unexplained(values, inputs, sample)


def _unexplained(values: Array, inputs: list[Column], sample: Array) -> Array:
    """A heavy tail can hide a slip, which still shows beside what the row's inputs suggest."""
    top = np.array([np.nanargmax(values)])
    rows = np.append(top, sample[(values[sample] > 0) & (sample != top)])
    if len(rows) < 2 * FEW_ROWS or values[top] < SLIP * np.median(values[rows]):
        return top[:0]
    y = np.log(values[rows])
    predictors = [_predictor(column, rows, y) for column in inputs]
    predictors.sort(key=lambda x: -abs(correlation(x[1:], y[1:])))
    x = np.column_stack([np.ones(len(y)), *predictors[: min(MOST_PREDICTORS, len(y) // 10)]])
    errors = y - x @ np.linalg.lstsq(x[1:], y[1:])[0]
    # The largest of all the rows goes further than the largest of a sample.
    honest = errors[1:].max() * np.sqrt(np.log(len(values)) / np.log(len(rows)))
    return top[: int(errors[0] > max(np.log(SLIP), 2 * honest))]


def _predictor(column: Column, rows: Array, y: Array) -> Array:
    values = column.values[rows]
    if column.kind == "category":
        codes = codes_of(values)
        means: Array = (np.bincount(codes, y - y.mean()) / (np.bincount(codes) + 1))[codes]
        return means
    return np.log(values) if (values > 0).all() else ranks_of(values)


def without_giants(values: Array, rows: Array, others: list[Array]) -> list[int]:
    """A row that towers in another column too is honest, as the largest country is."""
    rest = np.nanmax(np.abs(np.delete(values, rows)))

    def is_giant(row: int) -> bool:
        leap = max(2.5, np.sqrt(abs(values[row]) / rest)) if rest else 2.5
        return any(
            np.count_nonzero(other > other[row] / leap) <= len(rows) + 1
            and np.count_nonzero(other > 0) >= FEWEST_ROWS
            for other in others
            if other[row] > 0
        )

    return [row for row in rows.tolist() if not is_giant(row)]
