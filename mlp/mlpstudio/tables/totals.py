"""Finds rows of totals by their arithmetic, as many have no label or an unforeseen one."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.columns import ColumnReader
from mlpstudio.tables.grid import Row
from mlpstudio.tables.scans import LabelScan

_MOST_SUMMARIES = 8
_FEWEST_ROWS = 4
_MOST_SUBTOTALS = 2000
_JUDGED_COLUMNS = 100
_TOTAL = re.compile(r"\b((sub-?)?totals?|(zwischen)?summe|gesamt|insgesamt)\b", re.IGNORECASE)
_STATISTICS: dict[str, tuple[Callable[[Array], object], ...]] = {
    r"total|sum|gesamt|all\b|overall": (np.sum,),
    r"total": (np.mean,),  # A row of totals gives the mean for rates and prices.
    r"av(era)?g|mean|mittel|durchschnitt|moyenne|promedio|m[eé]dia\b|overall": (np.mean,),
    r"median": (np.median,),
    r"min(imum)?\b|lowest": (np.min,),
    r"max(imum)?\b|highest": (np.max,),
    r"range": (np.ptp,),
    r"count|n$": (len,),
    r"s\.?d\b|std|st\.? ?dev|standard dev": (np.std, partial(np.std, ddof=1)),
    r"var(iance)?\b": (np.var, partial(np.var, ddof=1)),
}


class Totals:
    def __init__(self, reader: ColumnReader) -> None:
        self._reader = reader
        self._rows = reader.body.starts[-1]
        judged = range(min(reader.body.width, _JUDGED_COLUMNS))
        self._numeric = {i: reader.column(i) for i in judged if reader.scans[i].kind == "number"}

    def at_the_end(self) -> int:
        """How many of the last rows only sum up the rows above them."""
        body, rows = self._reader.body, self._rows
        most = min(_MOST_SUMMARIES, rows - _FEWEST_ROWS)
        if most < 1 or not self._numeric:
            return 0
        last = list(body.cells(rows - most, rows, body.width))
        for count in range(most, 0, -1):
            alone = count == 1 and not body.skip_footer
            if all(
                self._sums_up(last[-k], rows - k, rows - count, alone) for k in range(1, count + 1)
            ):
                return count
        return 0

    def between(self) -> list[int]:
        """The rows called a total that add up their group, or all the other rows."""
        called = np.zeros(self._rows, bool)
        for i, scan in enumerate(self._reader.scans[:3]):
            if isinstance(scan, LabelScan) and len(scan.codes) <= 50 * _MOST_SUBTOTALS:
                codes = [code for text, code in scan.codes.items() if _TOTAL.search(text)]
                called |= np.isin(self._reader.column(i), codes)
        places: list[int] = np.flatnonzero(called).tolist()
        if len(places) > _MOST_SUBTOTALS:
            return []
        for at, before, after in zip(places, [-1, *places], [*places[1:], self._rows]):
            groups = (slice(before + 1, at), slice(at + 1, after), ~called)
            if not any(self._adds_up(at, group) for group in groups):
                return []
        # Men, women and their total are three kinds of row, all meant as data.
        return places if self._rows >= 4 * len(places) else []

    def _adds_up(self, at: int, group: slice | Array) -> bool:
        filled = [values for values in self._numeric.values() if not np.isnan(values[at])]
        sums = sum(_is_statistic(values[at], values[group], np.sum) for values in filled)
        return sums >= max(1, len(filled) / 2)

    def _is_new(self, i: int, at: int, stop: int) -> bool:
        values = self._reader.column(i)
        return np.isnan(values[at]) if i in self._numeric else values[at] not in values[:stop]

    def _sums_up(self, row: Row, at: int, stop: int, alone: bool) -> bool:
        filled = {i: values for i, values in self._numeric.items() if not np.isnan(values[at])}
        if not filled:
            return False
        # "Average" is also a grade, but then it has turned up before.
        words = (cell for i, cell in enumerate(row[:_JUDGED_COLUMNS]) if self._is_new(i, at, stop))
        label = " ".join(words).strip().lower()
        named = [
            f for word, fs in _STATISTICS.items() if re.search(rf"\b({word})", label) for f in fs
        ]
        if alone:  # Max is also the pupil with the best marks.
            named = [f for f in named if f not in (np.min, np.max, len)]
        if named:
            return all(
                any(_is_statistic(values[at], values[:stop], f) for f in named)
                for values in filled.values()
            )
        # Without such a label, a match must be too exact to be chance.
        has_gaps = any(not cell.strip() for cell in row)
        digits = [_digits(values[at]) for values in filled.values()]
        may_be_sum = has_gaps or len(filled) > 1 or max(digits) > 2
        # The centre point of an experiment is a mean too, but a round one.
        may_be_mean = max(digits) > (3 if has_gaps else 5)
        # Blank but for the number of rows, where that is not just the next in a numbering.
        is_count = stop > 20 and len(filled) < len(row) / 2
        if is_count and all(v[at] == stop != v[at - 1] + 1 for v in filled.values()):
            return True
        return all(
            (may_be_sum and _is_sum(values[at], values[:stop]))
            or (may_be_mean and _is_mean(values[at], values[:stop]))
            for values in filled.values()
        )


def may_hold_totals(numbers: list[Array], texts: list[list[str]]) -> bool:
    """A quick look at columns that have not been read yet. It errs towards yes."""
    last_words = " ".join(column[-1] for column in texts).lower()
    return (
        any(re.search(rf"\b({word})", last_words) for word in _STATISTICS)
        or any(_TOTAL.search(" ".join(set(column))) for column in texts[:3])
        or any(
            _is_sum(column[-1], column[:-1]) or _is_mean(column[-1], column[:-1])
            for column in numbers[:_JUDGED_COLUMNS]
            if len(column) > _FEWEST_ROWS
        )
    )


def _is_sum(value: float, above: Array) -> bool:
    return _is_statistic(value, above, np.sum) and abs(value) / 2 > np.nanmax(np.abs(above))


def _is_mean(value: float, above: Array) -> bool:
    return _is_statistic(value, above, np.mean) and value not in above


def _decimals(value: float) -> int:
    return len(np.format_float_positional(value).partition(".")[2])


def _digits(value: float) -> int:
    return len(np.format_float_positional(value).replace(".", "").strip("-0"))


def _is_statistic(value: float, values: Array, statistic: Callable[[Array], object]) -> bool:
    """Whether `value` is the statistic, rounded to the digits that it shows."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return len(values) == 1 and bool(values[0] == value)
    with np.errstate(all="ignore"):
        gap = np.abs(np.asarray(statistic(values)) - value)
    return bool(gap <= 0.51 * 10.0 ** -_decimals(value) + 1e-9 * abs(value))
