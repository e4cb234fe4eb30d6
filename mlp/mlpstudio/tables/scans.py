"""Reads one column, block by block, as numbers or labels, and records the evidence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.measures import DOTTED_TIME, FOOTNOTE, as_measure, unit_key
from mlpstudio.tables.table import Kind
from mlpstudio.tables.values import (
    LONGEST_VALUE,
    OTHER_MARK,
    as_date,
    currency_of,
    is_missing,
)

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_MOST_EXAMPLES = 100
_PADDED = re.compile(r"\0 ?(0[0-9]+) ?(?=\0)")
_SYMBOLS = " $€£'\xa0\u202f"


class Scan:
    kind: ClassVar[Kind]

    def __init__(self, literal: Sequence[str] = ()) -> None:
        self.literal = set(literal)
        self.marks: set[str] = set()
        self.found = 0
        self.is_wrong_kind = False
        # Cells that are neither values nor missing marks, and the first few of them.
        self.invalid_count = 0
        self.invalid: dict[str, None] = {}

    def read(self, cells: Sequence[str]) -> Array:
        raise NotImplementedError

    @property
    def saw_only_blanks(self) -> bool:
        return self.marks == {""} and not self.found and not self.invalid

    def _reject(self, cell: str, count: int = 1) -> None:
        text = cell.strip()
        if is_missing(text) and text not in self.literal:
            if len(self.marks) < _MOST_EXAMPLES:
                self.marks.add(text)
        else:
            self.invalid_count += count
            if len(self.invalid) < _MOST_EXAMPLES:
                self.invalid[text] = None


class _Shape(NamedTuple):
    """What all cells have in common that differ only in their digits."""

    is_number: bool = False
    proven_decimal: str = ""
    ambiguous_mark: str = ""
    # The decimal marks under which dropping the symbols leaves what `float` reads rightly.
    simple_with: str = ""
    unit: str = ""
    is_multiplied: bool = False
    is_bound: bool = False


@lru_cache(maxsize=4096)
def _shape(text: str) -> _Shape:
    if not (measure := as_measure(text)):
        return _Shape()
    number = measure.number
    simple = [
        decimal
        for decimal, spelled in zip(".,", number)
        if spelled and _strip_symbols(text, decimal).removeprefix("+").strip() == spelled
    ]
    marks = number.proven_decimal, number.ambiguous_mark, "".join(simple)
    return _Shape(True, *marks, measure.unit, measure.power > 0, measure.is_bound)


def _strip_symbols(text: str, decimal: str) -> str:
    for mark in _SYMBOLS + ("," if decimal == "." else "."):
        text = text.replace(mark, "")
    return text.replace(",", ".")


class NumberScan(Scan):
    """Millions of numbers come in a handful of shapes, so only the shapes are examined."""

    kind = "number"

    def __init__(self, thousands: str, literal: Sequence[str] = (), unit: str = "") -> None:
        super().__init__(literal)
        self.thousands = thousands
        self.unit = unit  # a K that does not multiply, or PERCENT
        self.proven: set[str] = set()
        # For each mark, a cell such as 1,234 that reads both ways.
        self.ambiguous: dict[str, str] = {}
        self.has_hundreds = False
        self.has_percent = False
        self.largest_percent = 0.0  # as a fraction
        self.has_bare = False
        self.has_flags = False
        self.currencies: set[str] = set()
        # A cell for each unit and multiplier, and one for each other spelling that needs a note.
        self.units: dict[str, str] = {}
        self.multipliers: dict[str, str] = {}
        self.bound = self.padded = self.long = ""
        # Whether cells such as 04.03.21 are dates rather than times.
        self.has_dates = False
        # The last block held only numbers as Python spells them, so the next may too.
        self.is_plain = False
        self.unexamined = False

    @property
    def seen_decimal(self) -> str:
        """The decimal mark that is being read, once the column has shown it."""
        mark = OTHER_MARK.get(self.thousands, "")
        return mark if mark in self.proven or mark in self.ambiguous else ""

    def accept_unexamined(self, count: int) -> None:
        """Count cells read in bulk. They are read again if the decimal mark changes."""
        self.found += count
        self.unexamined = True
        self.has_bare |= count > 0

    def read(self, cells: Sequence[str]) -> Array:
        joined = "\0".join(cells)
        shapes = to_shapes(joined)
        known = {
            s: _shape(s) if len(s) < 4 * LONGEST_VALUE else _Shape() for s in dict.fromkeys(shapes)
        }
        self._record_spellings(known, cells, shapes)
        if DOTTED_TIME in self.units and not self.found:
            dates = [as_date(cell) for cell, shape in zip(cells, shapes) if known[shape].unit]
            self.has_dates = sum(bool(d and d.day_first is not None) for d in dates) > 0.9 * len(
                dates
            )
        if not self.found:
            self.padded = max(_PADDED.findall(f"\0{joined}\0"), key=len, default="")
        # Shapes hide the zero that gives 0,125 away.
        for mark in self.ambiguous.keys() - self.proven:
            if re.search(rf"0(?<![0-9.,]0)[{mark}][0-9]{{3}}", joined):
                self.proven.add(mark)
        one_by_one = not self.thousands or self.thousands in self.proven
        decimal = "," if self.thousands == "." else "."
        odd = {
            text
            for text, shape in known.items()
            if decimal not in shape.simple_with or (one_by_one and shape.ambiguous_mark)
        }
        plain = _strip_symbols(joined, decimal)
        texts: list[str | float] = list(cells if plain == joined else plain.split("\0"))
        self.is_plain = plain == joined and not odd
        rejected: list[str] = []
        for i in [i for i, shape in enumerate(shapes) if shape in odd] if odd else ():
            measure = as_measure(cells[i]) if known[shapes[i]].is_number else None
            texts[i] = measure.value(self.thousands, self.unit) if measure else np.nan
            if not measure:
                rejected.append(cells[i])
            elif measure.is_percent:
                share = abs(measure.number.value(self.thousands))
                self.largest_percent = max(self.largest_percent, share)
        for cell, count in Counter(rejected).items():
            self._reject(cell, count)
        self.found += len(cells) - len(rejected)
        values = np.array(texts, float)
        if (endless := np.isinf(values)).any():
            self.marks.add(cells[endless.argmax()].strip())
            values[endless] = np.nan
        return values

    def _record_spellings(
        self, known: dict[str, _Shape], cells: Sequence[str], shapes: list[str]
    ) -> None:
        for text, shape in known.items():
            if not shape.is_number:
                continue
            if shape.unit == FOOTNOTE:
                self.has_flags = True
            elif shape.is_multiplied:
                self.multipliers.setdefault(shape.unit, cells[shapes.index(text)])
            elif shape.unit and (key := unit_key(shape.unit)) not in self.units:
                self.units[key] = cells[shapes.index(text)]
            if shape.is_bound:
                self.bound = self.bound or cells[shapes.index(text)]
            elif len(text) > 15 and text.strip().isdecimal():
                self.long = self.long or cells[shapes.index(text)]
            self.has_bare |= not (shape.unit or shape.is_bound or "%" in text)
            self.currencies |= {currency_of(text)} - {""}
            if shape.proven_decimal:
                self.proven.add(shape.proven_decimal)
            if (mark := shape.ambiguous_mark) and mark not in self.ambiguous:
                self.ambiguous[mark] = cells[shapes.index(text)].strip()
            self.has_hundreds |= text.strip("- $€£") == "999"
            self.has_percent |= "%" in text


def to_shapes(joined: str) -> list[str]:
    # As bytes, because str.translate is slow on anything but ASCII.
    return joined.encode().translate(_NINES).decode().split("\0")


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
