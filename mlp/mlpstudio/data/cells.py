"""One column of raw values, coded as a data set holds it."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property
from numbers import Number

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Input, Origin
from mlpstudio.errors import StudioError
from mlpstudio.tables.reader import parse_value
from mlpstudio.tables.table import Column, ReadOptions, name_key

EPOCH = datetime(1970, 1, 1)


class Coder:
    """A category that `column` lacks gets the next free code, and joins `categories`."""

    def __init__(self, column: Input, origin: Origin) -> None:
        self.column = column
        self.categories = list(column.categories)
        self._options = origin.options()
        self._codes = {name: code for code, name in enumerate(column.categories)}

    @cached_property
    def _loose_codes(self) -> dict[object, int]:
        known = reversed(list(enumerate(self.column.categories)))
        return {_loosely(name, self._options): code for code, name in known}

    def from_column(self, found: Column) -> Array | None:
        """None if it takes the original text: "NA" may have been read as a gap, and "007" as 7."""
        if found.kind != self.column.kind:
            return None
        if found.kind != "category":
            return found.values
        if found.missing and None in self._loose_codes:
            return None
        codes = np.append(self.from_values(found.categories), np.nan)
        values: Array = codes[np.nan_to_num(found.values, nan=-1).astype(int)]
        return values

    def from_numbers(self, values: Array) -> Array:
        """An array of numbers cannot spell words, so it gives such categories by their codes."""
        names = self.column.categories
        if not names or any(isinstance(key, float) for key in self._loose_codes):
            return self.from_values(values)
        coded, strange = values.astype(float), ~np.isin(values, np.arange(len(names)))
        coded[strange] = self.from_values(values[strange])
        return coded

    def from_values(self, values: Iterable[object]) -> Array:
        if isinstance(values, np.ndarray):
            if values.dtype.kind in "fiub" and self.column.kind != "category":
                return values
            if values.dtype.kind == "M":
                values = values.astype("datetime64[us]")  # finer units would become integers
            values = values.tolist()
        known: dict[str, float] = {}

        def code(value: object) -> float:
            if not isinstance(value, str):
                return self._code(value)
            if value not in known:
                known[value] = self._code(value)
            return known[value]

        return np.fromiter(map(code, values), float)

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
        with suppress(TypeError, ValueError, OverflowError):
            if isinstance(value, str):
                return parse_value(value, kind, self._options)
            return float(value)  # type: ignore[arg-type]
        raise StudioError(f'"{self.column.name}" needs a {kind}, not "{str(value)[:40]}".')

    def _category(self, value: object) -> float:
        text = str(value).strip()
        if text not in self._codes:
            key = _loosely(text, None if isinstance(value, Number) else self._options)
            if key is None:
                return math.nan
            self._codes[text] = self._loose_codes.setdefault(key, len(self.categories))
            if self._codes[text] == len(self.categories):
                self.categories.append(text)
        return self._codes[text]


def _loosely(text: str, options: ReadOptions | None) -> object:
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
