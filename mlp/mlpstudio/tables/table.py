"""A table as it was understood, and the options that overrule each guess."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from mlpstudio.arrays import Array
from mlpstudio.spec import Spec

Kind = Literal["number", "category", "date", "empty"]
Role = Literal["input", "target", "ignored"]
Progress = Callable[[float], object]
Count = Annotated[int, Field(ge=0)]
Codes = Annotated[
    dict[str, tuple[float, ...]],
    BeforeValidator(lambda codes: {"*": ()} if str(codes) == "none" else codes),
]


def name_key(text: str) -> str:
    """What two spellings of a name share, whatever their case, padding and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold().split())


class ReadOptions(Spec):
    """How to read a file. None leaves a setting to be guessed."""

    sheet: str | None = None
    encoding: str | None = None
    # A space stands for any run of spaces and tabs.
    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    # Rows above the header and below the data. Empty rows do not count.
    skip_rows: Count | None = None
    skip_footer: Count | None = None
    header: bool | None = None
    day_first: bool | None = None
    # For years of two digits: whether 24-01-31 starts with one, and the earliest they can mean.
    year_first: bool | None = None
    earliest_year: Annotated[int, Field(ge=1000, le=9000)] | None = None
    kinds: dict[str, Kind] = Field(default_factory=dict)
    # For each column, the texts that are labels there although they look like missing marks.
    literal: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # For each column, or "*" for all the others, the numbers that stand for a missing value.
    missing_codes: Codes = Field(default_factory=dict)


@dataclass(frozen=True)
class Spelling:
    """How one column was read, so that a later cell of it can be read the same way."""

    decimal: Literal[".", ",", "either"] | None = None
    day_first: bool | None = None
    year_first: bool = False
    earliest_year: int = 1969
    missing_codes: tuple[float, ...] = ()
    serial_dates: bool = False  # 45322 is a spreadsheet's count of days
    has_text: bool = False  # words among its values are missing values


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, days since 1970 or indices of `categories`, and NaN for missing."""

    name: str
    kind: Kind
    values: Array
    categories: tuple[str, ...] = ()
    # The role that the file itself gives the column, as Orange's files do.
    declared_role: Role | None = None
    # What its numbers were written with, such as kg, $ or %. Several are joined by "and".
    unit: str = ""
    spelling: Spelling = Spelling()
    # Whether an option or the file itself showed its decimal mark or order of dates.
    is_settled: bool = False

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @cached_property
    def mean(self) -> float | None:
        """The mean of a column of numbers, and None for any other."""
        count = len(self.values) - self.missing
        if self.kind != "number" or not count:
            return None
        return float(np.nansum(self.values / count))  # Dividing first cannot overflow.


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    sheets: tuple[str, ...]
    options: ReadOptions
    _cells: Callable[[int, int], Iterator[list[str]]] = field(repr=False)
    path: Path | None = None
    _row_number: Callable[[list[str], str], int | None] | None = field(default=None, repr=False)

    def cells(self, start: int = 0, stop: int | None = None) -> Iterator[list[str]]:
        """The original text of the data rows from `start` to `stop`, one cell for each column."""
        first, last, _ = slice(start, stop).indices(self.rows)
        return self._cells(first, max(first, last))

    def locate(self, row: int, column: int) -> tuple[int, str]:
        """A cell's text, after the number of its row as a spreadsheet program shows the file.
        The rows of a data frame count from 1."""
        cells = next(self.cells(row, row + 1))
        text = cells[column].strip()
        if self._row_number is None:
            return row + 1, text
        above = (self.options.skip_rows or 0) + bool(self.options.header)
        return self._row_number(cells, text) or above + row + 1, text
