"""Reads one column as dates, and records what shows their order and century."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.scans import Scan, to_shapes
from mlpstudio.tables.table import Spelling
from mlpstudio.tables.values import (
    THREE_PAIRS,
    USUAL_SPELLING,
    as_compact_date,
    as_date,
    as_serial_date,
)

_ISO_SHAPES = {"9999-99-99", "9999-99-99 99:99:99", "9999-99-99T99:99:99", "9999-99-99 99:99", ""}
_MONTH_AND_PAIR = re.compile(r"\D+-[0-3]\d")


class DateScan(Scan):
    kind = "date"

    def __init__(
        self, day_first: bool, literal: Sequence[str] = (), spelling: Spelling = USUAL_SPELLING
    ) -> None:
        super().__init__(literal)
        self.day_first = day_first
        self.spelling = spelling  # of years with two digits
        self.proven: set[bool] = set()
        # A cell such as 01/02/2024 that reads both ways.
        self.ambiguous = ""
        # A cell such as Jan-24, which could also be a day.
        self.month_and_year = ""
        # A cell such as 45322, as a spreadsheet counts days.
        self.serial = ""
        self.short_years: set[int] = set()
        self._first_dates: list[tuple[float | None, float | None]] = []
        # The parts of the first different cells such as 24-01-31.
        self._parts: list[tuple[int, int, int]] = []

    def steadier_order(self) -> bool | None:
        """Whether the day comes first, if only that order gives a series without long leaps."""
        orders = [np.unique(days) for days in np.array(self._first_dates, float).T]
        if not orders or len(orders[0]) < 5 or np.isnan(orders).any():
            return None
        leaps = [np.diff(days).max() / np.median(np.diff(days)) for days in orders]
        if max(leaps) > 5 * min(leaps):
            return bool(leaps[0] < leaps[1])
        # Days in a row, read the other way, are months: believed only on the first of each.
        spans = [np.ptp(days) for days in orders]
        months = orders[int(np.argmax(spans))].astype("datetime64[D]")
        are_firsts = (months == months.astype("datetime64[M]")).all()
        return bool(spans[0] < spans[1]) if max(spans) > 5 * min(spans) and not are_firsts else None

    def starts_with_year(self, this_year: int) -> bool:
        """Whether the last part changes as a day does, and the first as a year does."""
        if len(self._parts) < 3:
            return False
        parts = np.array(self._parts)
        first, middle, last = parts.T
        changes = np.count_nonzero(np.diff(parts, axis=0), axis=0)
        is_valid = middle.max() <= 12 and 0 < last.min() <= last.max() <= 31
        is_recent = 12 < first.min() <= first.max() <= this_year
        varies = len(set(last)) > 2 * len(set(first)) and changes[2] > changes[1]
        return bool(is_valid and (first.max() > 31 or (is_recent and varies)))

    def read(self, cells: Sequence[str]) -> Array:
        if set(to_shapes("\0".join(cells))) <= _ISO_SHAPES:
            with suppress(ValueError):
                return self._read_iso(cells)
        days = {}
        for cell, count in Counter(cells).items():
            date = as_date(cell, self.spelling) or as_compact_date(cell)
            if not date and (date := as_serial_date(cell)):
                self.serial = self.serial or cell.strip()
            if not date:
                self._reject(cell, count)
            elif None in date[:2]:
                self.proven.add(date.month_first is None)
            elif date.day_first != date.month_first:
                self.ambiguous = self.ambiguous or cell.strip()
            if date and not self.month_and_year and _MONTH_AND_PAIR.fullmatch(cell.strip()):
                self.month_and_year = cell
            if date and len(self._first_dates) < 5000:
                self._first_dates.append(date[:2])
            if date and date.short_year is not None:
                self.short_years.add(date.short_year)
                if len(self._parts) < 1000 and (pairs := THREE_PAIRS.match(cell.strip())):
                    self._parts.append((int(pairs[1]), int(pairs[3]), int(pairs[4])))
            self.found += count if date else 0
            days[cell] = date.value(self.day_first) if date else np.nan
        return np.array([days[cell] for cell in cells], float)

    def _read_iso(self, cells: Sequence[str]) -> Array:
        moments = np.array(cells, "datetime64[s]")
        days, seconds = np.divmod(moments.view(np.int64), 86400)
        missing = np.isnat(moments)
        self.found += len(cells) - int(missing.sum())
        return np.where(missing, np.nan, days + seconds / 86400)
