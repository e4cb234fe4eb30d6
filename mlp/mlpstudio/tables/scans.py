"""Reads one column, block by block, as numbers, dates or labels, and records the evidence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.measures import CURRENCIES, FOOTNOTE, as_measure, unit_key
from mlpstudio.tables.table import Kind
from mlpstudio.tables.values import (
    LONGEST_VALUE,
    OTHER_MARK,
    as_compact_date,
    as_date,
    as_serial_date,
    is_missing,
)

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_ISO_SHAPES = {"9999-99-99", "9999-99-99 99:99:99", "9999-99-99T99:99:99", "9999-99-99 99:99", ""}
_MOST_EXAMPLES = 100
_MONTH_AND_PAIR = re.compile(r"\D+-[0-3]\d")
_THREE_PAIRS = re.compile(r"(\d\d)([-/.])\d\d\2(\d\d)\b")
_DRESS = " $€£'\xa0\u202f"


class Scan:
    kind: ClassVar[Kind]

    def __init__(self, literal: Sequence[str] = ()) -> None:
        self.literal = set(literal)
        self.marks: set[str] = set()
        self.found = 0
        self.is_lost = False
        # Cells that are neither values nor missing marks, and the first few of them.
        self.stray_count = 0
        self.strays: dict[str, None] = {}

    def read(self, cells: Sequence[str]) -> Array:
        raise NotImplementedError

    @property
    def saw_only_blanks(self) -> bool:
        return self.marks == {""} and not self.found and not self.strays

    def _reject(self, cell: str, count: int = 1) -> None:
        text = cell.strip()
        if is_missing(text) and text not in self.literal:
            if len(self.marks) < _MOST_EXAMPLES:
                self.marks.add(text)
        else:
            self.stray_count += count
            if len(self.strays) < _MOST_EXAMPLES:
                self.strays[text] = None


class _Shape(NamedTuple):
    """What all cells have in common that differ only in their digits."""

    is_number: bool = False
    proven_decimal: str = ""
    doubtful_mark: str = ""
    # The decimal marks under which dropping the dress leaves what `float` reads rightly.
    simple_with: str = ""
    unit: str = ""


@lru_cache(maxsize=4096)
def _shape(text: str) -> _Shape:
    if not (measure := as_measure(text)):
        return _Shape()
    number, unit = measure
    simple = [
        decimal
        for decimal, spelled in zip(".,", number)
        if spelled and _undress(text, decimal).removeprefix("+").strip() == spelled
    ]
    return _Shape(True, number.proven_decimal, number.doubtful_mark, "".join(simple), unit)


def _undress(text: str, decimal: str) -> str:
    for mark in _DRESS + ("," if decimal == "." else "."):
        text = text.replace(mark, "")
    return text.replace(",", ".")


class NumberScan(Scan):
    """Millions of numbers come in a handful of shapes, so only the shapes are examined."""

    kind = "number"

    def __init__(self, thousands: str, literal: Sequence[str] = ()) -> None:
        super().__init__(literal)
        self.thousands = thousands
        self.proven: set[str] = set()
        # For each mark, a cell such as 1,234 that reads both ways.
        self.doubtful: dict[str, str] = {}
        self.has_hundreds = False
        self.has_percent = False
        self.has_bare = False
        self.currencies: set[str] = set()
        # A cell for each unit, and one with a footnote mark.
        self.units: dict[str, str] = {}
        self.footnoted = ""
        # The last block held only numbers as Python spells them, so the next may too.
        self.is_plain = False
        self.unexamined = False

    @property
    def seen_decimal(self) -> str:
        """The decimal mark that is being read, once the column has shown it."""
        mark = OTHER_MARK.get(self.thousands, "")
        return mark if mark in self.proven or mark in self.doubtful else ""

    def accept_unexamined(self, count: int) -> None:
        """Count cells read in bulk. They are read again if the decimal mark changes."""
        self.found += count
        self.unexamined = True
        self.has_bare |= count > 0

    def read(self, cells: Sequence[str]) -> Array:
        joined = "\0".join(cells)
        shapes = _to_shapes(joined)
        known = {
            s: _shape(s) if len(s) < 4 * LONGEST_VALUE else _Shape() for s in dict.fromkeys(shapes)
        }
        self._weigh(known, cells, shapes)
        # Shapes hide the zero that gives 0,125 away.
        for mark in self.doubtful.keys() - self.proven:
            if re.search(rf"0(?<![0-9.,]0)[{mark}][0-9]{{3}}", joined):
                self.proven.add(mark)
        one_by_one = not self.thousands or self.thousands in self.proven
        decimal = "," if self.thousands == "." else "."
        odd = {
            text
            for text, shape in known.items()
            if decimal not in shape.simple_with or (one_by_one and shape.doubtful_mark)
        }
        plain = _undress(joined, decimal)
        texts: list[str | float] = list(cells if plain == joined else plain.split("\0"))
        self.is_plain = plain == joined and not odd
        rejected: list[str] = []
        for i in [i for i, shape in enumerate(shapes) if shape in odd] if odd else ():
            measure = as_measure(cells[i]) if known[shapes[i]].is_number else None
            texts[i] = measure.number.value(self.thousands) if measure else np.nan
            if not measure:
                rejected.append(cells[i])
        for cell, count in Counter(rejected).items():
            self._reject(cell, count)
        self.found += len(cells) - len(rejected)
        values = np.array(texts, float)
        if (endless := np.isinf(values)).any():
            self.marks.add(cells[endless.argmax()].strip())
            values[endless] = np.nan
        return values

    def _weigh(self, known: dict[str, _Shape], cells: Sequence[str], shapes: list[str]) -> None:
        for text, shape in known.items():
            if not shape.is_number:
                continue
            if shape.unit == FOOTNOTE:
                self.footnoted = self.footnoted or cells[shapes.index(text)]
            elif shape.unit and (key := unit_key(shape.unit)) not in self.units:
                self.units[key] = cells[shapes.index(text)]
            self.has_bare |= not shape.unit and "%" not in text
            self.currencies |= CURRENCIES.intersection(text)
            if shape.proven_decimal:
                self.proven.add(shape.proven_decimal)
            if (mark := shape.doubtful_mark) and mark not in self.doubtful:
                self.doubtful[mark] = cells[shapes.index(text)].strip()
            self.has_hundreds |= text.strip("- $€£") == "999"
            self.has_percent |= "%" in text


def _to_shapes(joined: str) -> list[str]:
    # As bytes, because str.translate is slow on anything but ASCII.
    return joined.encode().translate(_NINES).decode().split("\0")


class DateScan(Scan):
    kind = "date"

    def __init__(self, day_first: bool, literal: Sequence[str] = ()) -> None:
        super().__init__(literal)
        self.day_first = day_first
        self.proven: set[bool] = set()
        # A cell such as 01/02/2024 that reads both ways.
        self.doubtful = ""
        # A cell such as Jan-24, which could also be a day.
        self.month_and_year = ""
        # A cell such as 45322, as a spreadsheet counts days.
        self.serial = ""
        # The outer parts of cells such as 24-01-31.
        self._firsts: set[int] = set()
        self._lasts: set[int] = set()

    @property
    def may_start_with_year(self) -> bool:
        """Whether the part that was read as the year changes as a day does, and not the first."""
        if len(self._lasts) <= 2 * len(self._firsts):
            return False
        return min(self._firsts) > 12 and 0 < min(self._lasts) <= max(self._lasts) <= 31

    def read(self, cells: Sequence[str]) -> Array:
        if set(_to_shapes("\0".join(cells))) <= _ISO_SHAPES:
            with suppress(ValueError):
                return self._read_iso(cells)
        days = {}
        for cell, count in Counter(cells).items():
            date = as_date(cell) or as_compact_date(cell)
            if not date and (date := as_serial_date(cell)):
                self.serial = self.serial or cell.strip()
            if not date:
                self._reject(cell, count)
            elif None in date:
                self.proven.add(date.month_first is None)
            elif date.day_first != date.month_first:
                self.doubtful = self.doubtful or cell.strip()
            if date and not self.month_and_year and _MONTH_AND_PAIR.fullmatch(cell.strip()):
                self.month_and_year = cell
            if date and (pairs := _THREE_PAIRS.match(cell.strip())):
                self._firsts.add(int(pairs[1]))
                self._lasts.add(int(pairs[3]))
            self.found += count if date else 0
            days[cell] = date.value(self.day_first) if date else np.nan
        return np.array([days[cell] for cell in cells], float)

    def _read_iso(self, cells: Sequence[str]) -> Array:
        moments = np.array(cells, "datetime64[s]")
        days, seconds = np.divmod(moments.view(np.int64), 86400)
        missing = np.isnat(moments)
        self.found += len(cells) - int(missing.sum())
        return np.where(missing, np.nan, days + seconds / 86400)


class LabelScan(Scan):
    kind = "category"

    def __init__(self) -> None:
        super().__init__()
        self.codes: dict[str, int] = {}

    def read(self, cells: Sequence[str]) -> Array:
        codes = self.codes
        known = {
            cell: codes.setdefault(unicodedata.normalize("NFC", cell.strip()), len(codes))
            for cell in dict.fromkeys(cells)
        }
        return np.fromiter(map(known.__getitem__, cells), float, len(cells))
