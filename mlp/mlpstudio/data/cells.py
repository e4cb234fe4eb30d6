"""One column of raw values, coded as a data set holds it. `readers` decides what each means."""

import math
from collections.abc import Iterable, Sized
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from itertools import count
from typing import Literal

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Input, Origin
from mlpstudio.data.readers import (
    LAST_DAY,
    UNSEEN,
    CategoryReader,
    DateReader,
    NumberReader,
    Unreadable,
)
from mlpstudio.errors import StudioError
from mlpstudio.tables.measures import PERCENT
from mlpstudio.tables.table import Column, Spelling
from mlpstudio.tables.values import SERIAL_OF_1970

EPOCH = datetime(1970, 1, 1)
ColumnReader = NumberReader | DateReader | CategoryReader


def reader_for(column: Input, origin: Origin, ends: Iterable[float] = ()) -> ColumnReader:
    """`ends` are the lowest and highest training values, by which percent signs are checked."""
    spelling = _completed(column.spelling, origin.decimal, origin.day_first)
    if column.kind == "category":
        codes = {name: code for code, name in enumerate(column.categories)}
        return CategoryReader(column.name, codes, spelling.decimal or ".")
    if column.kind == "date":
        if not spelling.serial_dates:
            return DateReader(column.name, spelling)
        # A data frame of such a table holds its serials, some 70 years above the days since 1970.
        earliest = min(np.nan_to_num(list(ends)), default=0.0) + SERIAL_OF_1970
        return DateReader(column.name, spelling, round(float(earliest) - 2000, -3))
    size = max(map(abs, ends), default=math.nan)
    if column.unit == "%" and not math.isnan(size):
        # Rounded, since an export carries it, and the largest value is one row's own.
        return NumberReader(column.name, spelling, "%", max(1.0, float(f"{5 * size:.1g}")))
    takes_percent = column.unit == PERCENT or not size > 5
    return NumberReader(column.name, spelling, column.unit, takes_percent=takes_percent)


@cache
def _completed(
    own: Spelling, decimal: Literal[".", ","] | None, day_first: bool | None
) -> Spelling:
    """What a column left open is as in the rest of its table."""
    day_first = day_first if own.day_first is None else own.day_first
    return replace(own, decimal=own.decimal or decimal, day_first=day_first)


class Coder:
    """Reads many values at once. A category that the column lacks gets the next free code, and
    joins `categories`."""

    def __init__(self, column: Input, origin: Origin, ends: Iterable[float] = ()) -> None:
        self.column, self.reader = column, reader_for(column, origin, ends)
        self.categories = list(column.categories)
        self._new_codes: dict[str | float, int] = {}
        self._words, self._first_word = 0, ""

    def check_words(self, values: Array) -> None:
        """A stray word among numbers or dates is a missing value. With more, it is the wrong
        column or the wrong spelling."""
        if self._words and 2 * self._words >= np.count_nonzero(~np.isnan(values)):
            raise StudioError(self._first_word)

    def extended_column(self) -> Input:
        if not self._new_codes:
            return self.column
        return self.column.model_copy(update={"categories": tuple(self.categories)})

    def follow(self, found: Column, trusted: bool) -> None:
        """A file may have a decimal mark and an order of dates of its own. One that is `trusted`
        is read as a training table is, with its own slips and codes for missing."""
        if isinstance(self.reader, CategoryReader):
            return
        own, theirs = self.reader.spelling, found.spelling
        if found.is_settled:
            day_first = own.day_first if theirs.day_first is None else theirs.day_first
            own = replace(own, decimal=theirs.decimal or own.decimal, day_first=day_first)
        if trusted and found.kind == self.column.kind:
            codes = tuple({*own.missing_codes, *theirs.missing_codes})
            own = replace(own, has_text=own.has_text or theirs.has_text, missing_codes=codes)
        self.reader.spelling = own

    def from_column(self, found: Column) -> Array | None:
        """None if it takes the original text: "NA" may have been read as a gap, and "007" as 7."""
        reader = self.reader
        if found.kind != self.column.kind:
            return None
        if isinstance(reader, CategoryReader):
            if len(reader.alike) < len(reader.codes):  # some differ by case, or look missing
                return None
            codes = np.append(self.from_values(found.categories), np.nan)
            values: Array = codes[np.nan_to_num(found.values, nan=-1).astype(int)]
            return values
        if found.unit not in ("", self.column.unit) or not _agree(found.spelling, reader.spelling):
            return None
        if isinstance(reader, DateReader):
            return found.values
        return None if self._needs_a_look(found.values).any() else found.values

    def from_numbers(self, values: Array) -> Array:
        """An array of numbers cannot spell words, so it gives such categories by their codes."""
        if not isinstance(self.reader, CategoryReader):
            return self.from_values(values)
        codes = range(len(self.column.categories))
        if numbers := {key for key in self.reader.alike if isinstance(key, float)}:
            if len(wrong := values[np.isin(values, list(set(codes) - numbers))]):
                raise StudioError(
                    f'"{self.column.name}" has no category {wrong[0]:g}; give its names, or pass '
                    "rows that are coded like dataset.x to answers()."
                )
            return self.from_values(values)
        coded, strange = values.astype(float), ~np.isin(values, codes)
        coded[strange] = self.from_values(values[strange])
        return coded

    def from_values(self, values: Iterable[object], rows_before: int = 0) -> Array:
        if isinstance(values, np.ndarray):
            if values.dtype.kind == "M" and self.column.kind == "date":
                days: Array = (values - np.datetime64(0, "D")) / np.timedelta64(1, "D")
                return days
            if values.dtype.kind in "fiub" and not self._needs_a_look(values).any():
                return values
            values = list(values) if values.dtype.kind == "M" else values.tolist()
        known: dict[str, float] = {}

        def code(row: int, value: object) -> float:
            try:
                if not isinstance(value, str):
                    return self._code(value)
                if value not in known:
                    known[value] = self._code(value)
                return known[value]
            except StudioError as error:
                if isinstance(values, Sized) and len(values) == 1:
                    raise
                sentence = f"Row {row:,}: {error}"
                if not (isinstance(error, Unreadable) and isinstance(value, str)):
                    raise StudioError(sentence) from None
                self._words, self._first_word = self._words + 1, self._first_word or sentence
                return math.nan

        return np.fromiter(map(code, count(rows_before + 1), values), float)

    def _needs_a_look(self, numbers: Array) -> Array:
        """Which numbers the reader might change or refuse. The others stand for themselves."""
        reader = self.reader
        if isinstance(reader, CategoryReader) or reader.spelling.serial_dates:
            return np.ones(len(numbers), bool)
        largest = LAST_DAY if isinstance(reader, DateReader) else reader.largest
        odd: Array = np.isinf(numbers) if math.isinf(largest) else np.abs(numbers) > largest
        for missing_code in reader.spelling.missing_codes:
            odd |= numbers == missing_code
        return odd

    def _code(self, value: object) -> float:
        code = self.reader.read(value)
        if code == UNSEEN and isinstance(self.reader, CategoryReader):
            text = str(value).strip()
            code = self._new_codes.setdefault(self.reader.loosely(text), len(self.categories))
            if code == len(self.categories):
                self.categories.append(text)
        return code


def _agree(found: Spelling, own: Spelling) -> bool:
    """Whether a column that was read by `found` holds what `own` would have given."""
    return (
        found.decimal in (None, own.decimal or ".")
        and found.day_first in (None, own.day_first)
        and (found.year_first, found.earliest_year) == (own.year_first, own.earliest_year)
        and set(found.missing_codes) <= set(own.missing_codes)
        and found.serial_dates <= own.serial_dates
        and found.has_text <= own.has_text
    )


def shown(value: float, column: Input) -> str:
    """A coded value as a person would write it."""
    if column.kind == "category":
        return column.categories[int(value)]
    if column.kind == "date":
        with suppress(OverflowError):
            return str(EPOCH + timedelta(seconds=round(value * 86400))).removesuffix(" 00:00:00")
    return f"{value:.15g}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
