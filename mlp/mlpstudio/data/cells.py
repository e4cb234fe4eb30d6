"""One column of raw values, coded as a data set holds it."""

import math
from collections.abc import Iterable, Sized
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import count
from numbers import Number

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Input, Origin
from mlpstudio.errors import StudioError
from mlpstudio.tables.measures import as_measure, unit_key, unit_of
from mlpstudio.tables.reader import parse_value
from mlpstudio.tables.table import Column, Spelling, name_key
from mlpstudio.tables.values import OTHER_MARK, as_compact_date

EPOCH = datetime(1970, 1, 1)
LAST_DAY = (datetime.max - EPOCH).days


class Coder:
    """A category that `column` lacks gets the next free code, and joins `categories`."""

    def __init__(self, column: Input, origin: Origin) -> None:
        self.column = column
        self.categories = list(column.categories)
        self.saw_percent = False
        self._options = Spelling(origin.decimal, origin.day_first)
        self._codes = {name: code for code, name in enumerate(column.categories)}

    @cached_property
    def _loose_codes(self) -> dict[object, int]:
        known = reversed(list(enumerate(self.column.categories)))
        return {_loosely(name, self._options): code for code, name in known}

    def from_column(self, found: Column) -> Array | None:
        """None if it takes the original text: "NA" may have been read as a gap, and "007" as 7."""
        if found.kind != self.column.kind or self._is_foreign(found.unit):
            return None
        if found.kind != "category":
            self.saw_percent = found.unit == "%"
            return found.values
        if found.missing and None in self._loose_codes:
            return None
        codes = np.append(self.from_values(found.categories), np.nan)
        values: Array = codes[np.nan_to_num(found.values, nan=-1).astype(int)]
        return values

    def from_numbers(self, values: Array) -> Array:
        """An array of numbers cannot spell words, so it gives such categories by their codes."""
        names = self.column.categories
        if not names:
            return self.from_values(values)
        if numbers := {key for key in self._loose_codes if isinstance(key, float)}:
            if len(codes := values[np.isin(values, list(set(range(len(names))) - numbers))]):
                raise StudioError(
                    f'"{self.column.name}" has no category {codes[0]:g}; give its names, or pass '
                    "rows that are coded like dataset.x to answers()."
                )
            return self.from_values(values)
        coded, strange = values.astype(float), ~np.isin(values, np.arange(len(names)))
        coded[strange] = self.from_values(values[strange])
        return coded

    def from_values(self, values: Iterable[object], rows_before: int = 0) -> Array:
        if isinstance(values, np.ndarray):
            kind = self.column.kind
            if values.dtype.kind in "fiub" and (
                kind == "number" or (kind == "date" and not (values > LAST_DAY).any())
            ):
                return values
            if values.dtype.kind == "M":
                values = values.astype("datetime64[us]")  # finer units would become integers
            values = values.tolist()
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
                raise StudioError(f"Row {row:,}: {error}") from None

        return np.fromiter(map(code, count(rows_before + 1), values), float)

    def _code(self, value: object) -> float:
        if isinstance(value, np.datetime64):
            value = value.astype("datetime64[us]").item()
        if _is_missing(value):
            return math.nan
        kind = self.column.kind
        if kind == "category":
            return self._category(value)
        if isinstance(value, date) and kind == "date":
            moment = value if isinstance(value, datetime) else datetime(*value.timetuple()[:3])
            return (moment.replace(tzinfo=None) - EPOCH) / timedelta(days=1)
        if kind == "date" and (day := as_compact_date(str(value))):
            return day.value(True)
        if kind == "number" and isinstance(value, str) and (unit := unit_of(value)):
            if self._is_foreign(unit):
                raise StudioError(
                    f'"{self.column.name}" was learned in {self.column.unit}, '
                    f'so convert "{value.strip()[:40]}" first.'
                )
            self.saw_percent |= unit == "%"
            if self.column.unit and (measure := as_measure(value)):
                return measure.number.value(OTHER_MARK[self._options.decimal or "."])
        with suppress(TypeError, ValueError, OverflowError):
            if isinstance(value, str):
                return parse_value(value, kind, self._options)
            return float(value)  # type: ignore[arg-type]
        raise StudioError(f'"{self.column.name}" needs a {kind}, not "{str(value)[:40]}".')

    def _is_foreign(self, unit: str) -> bool:
        given, own = (set(map(unit_key, each.split(" and "))) for each in (unit, self.column.unit))
        return bool(unit and self.column.unit) and not given <= own

    def _category(self, value: object) -> float:
        text = str(value).strip()
        if text not in self._codes:
            key = _loosely(text, Spelling() if isinstance(value, Number) else self._options)
            if key is None:
                return math.nan
            self._codes[text] = self._loose_codes.setdefault(key, len(self.categories))
            if self._codes[text] == len(self.categories):
                self.categories.append(text)
        return self._codes[text]


def _loosely(text: str, options: Spelling) -> object:
    """What "Red" shares with " red", and "4" with "4.0". None for a mark of a missing value."""
    try:
        number = parse_value(text, "number", options)
    except StudioError:
        return name_key(text)
    if math.isnan(number):
        return None
    return number if abs(number) < 2**53 else text  # longer codes would round to one another


def _is_missing(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA will not say whether it equals itself
        return True
    except ValueError:
        raise StudioError("Each cell must hold one value, not a list of them.") from None


def shown(value: float, column: Input) -> str:
    """A coded value as a person would write it."""
    if column.kind == "category":
        return column.categories[int(value)]
    if column.kind == "date":
        with suppress(OverflowError):
            return str(EPOCH + timedelta(seconds=round(value * 86400))).removesuffix(" 00:00:00")
    return f"{value:.6g}"
