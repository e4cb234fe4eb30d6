"""Reads every column, and reads again those whose first guess a later row disproves."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables import limits
from mlpstudio.tables.body import Body
from mlpstudio.tables.conventions import Conventions
from mlpstudio.tables.date_scan import DateScan
from mlpstudio.tables.measures import PERCENT
from mlpstudio.tables.scans import LabelScan, NumberScan, Scan
from mlpstudio.tables.table import Kind, Progress
from mlpstudio.tables.text_count import check_text_count
from mlpstudio.tables.values import as_date, is_always_missing

_CODE = re.compile(r"\d+[-/ ]?[^\W\d]{1,4}|[^\W\d]{1,3}-?\d+|\d+-\d+|[A-Z][A-Z./\d -]*\d")
_FEW = 10  # As categories, more different values than this would be of little use.
_MOST_PASSES = 6


class ColumnReader:
    def __init__(
        self,
        body: Body,
        conventions: Conventions,
        kinds: dict[int, Kind],
        literal: dict[int, tuple[str, ...]],
    ) -> None:
        self.body, self.conventions, self.kinds, self.literal = body, conventions, kinds, literal
        self.scans = [self._start(i, kinds.get(i, "number")) for i in range(body.width)]
        self.values = np.empty((body.width, body.most_rows))
        # For columns that are mostly numbers, the cells that made them categories.
        self.codes: dict[int, list[str]] = {}
        self.mixed_units: dict[int, list[str]] = {}

    def read(self, progress: Progress) -> None:
        pending = list(range(self.body.width))
        for done in range(_MOST_PASSES):
            for index in range(len(self.body.blocks)):
                # Each pass takes most of what is left, as another is seldom needed.
                progress(1 - 0.2**done * (1 - 0.8 * index / len(self.body.blocks)))
                if not (self._read_tidy(index, pending) or (not done and self._read_plain(index))):
                    self._read_block(index, pending, first_pass=not done)
                if not index:
                    check_text_count(
                        self.body, self.scans, pending, partial(progress, 1 - 0.2**done)
                    )
                texts = sum(len(scan.codes) for scan in self.scans if isinstance(scan, LabelScan))
                limits.check_texts(texts)
            self.conventions.learn(self.scans)
            better = {i: scan for i in range(self.body.width) if (scan := self._better(i))}
            if not better or done == _MOST_PASSES - 1:
                return
            pending = list(better)
            for i, scan in better.items():
                self.scans[i] = scan

    def column(self, i: int) -> Array:
        return self.values[i, : self.body.starts[-1]]

    def _start(self, i: int, kind: Kind) -> Scan:
        literal = self.literal.get(i, ())
        scan: Scan = LabelScan()
        if kind == "number":
            scan = NumberScan(self.conventions.thousands(NumberScan(""))[0], literal)
        elif kind == "date":
            unread, conventions = DateScan(False), self.conventions
            scan = DateScan(conventions.day_first(unread)[0], literal, conventions.years(unread))
        return scan

    def _read_tidy(self, index: int, pending: list[int]) -> bool:
        """Read a block's bare numbers in bulk, and leave only the other cells to the scans."""
        numeric = {i: s for i, s in enumerate(self.scans) if isinstance(s, NumberScan)}
        if not (index and numeric and (cells := self.body.tidy_cells(index))):
            return False
        decimals = [s.seen_decimal if isinstance(s, NumberScan) else "" for s in self.scans]
        values = cells.bare_numbers(decimals)
        left = np.isnan(values)
        # A row without a number may be empty or a header, which `Body.rows` knows how to skip.
        if left.all(axis=1).any():
            return False
        self.body.count_rows(index, len(values))
        start, stop = self.body.starts[index : index + 2]
        for i, unsure in numeric.items():
            if decimals[i] and decimals[i] not in unsure.proven:
                # So far all were like 1,234. The scan must see any cell that settles the doubt.
                size = np.abs(values[:, i])
                left[:, i] |= ~cells.has_three_after(i, decimals[i]) | (size < 1) | (size >= 1000)
        found = (len(values) - left.sum(axis=0)).tolist()
        filled = left & (cells.ends > cells.starts)
        for i in pending:
            if not (scan := numeric.get(i)):
                self._read_cells(i, start, cells.texts(i))
            elif not self._is_wrong_kind(i):
                scan.accept_unexamined(found[i])
                self.values[i, start:stop] = values[:, i]
                if found[i] < len(values):
                    rows = np.flatnonzero((filled if "" in scan.marks else left)[:, i])
                    if len(rows):
                        self.values[i, start + rows] = scan.read(cells.texts(i, rows))
        return True

    def _read_plain(self, index: int) -> bool:
        plain = [
            isinstance(s, NumberScan) and s.is_plain and s.thousands == "," for s in self.scans
        ]
        columns = self.body.plain_columns(index, plain)
        for i, column in enumerate(columns or ()):
            scan, start = self.scans[i], self.body.starts[index]
            if isinstance(scan, NumberScan) and plain[i]:
                scan.accept_unexamined(len(column))
                self.values[i, start : start + len(column)] = column
            else:
                self._read_cells(i, start, column.tolist())
        return columns is not None

    def _read_block(self, index: int, pending: list[int], first_pass: bool) -> None:
        flat = [cell for row in self.body.rows(index) for cell in row]
        cells = {i: flat[i :: self.body.width] for i in pending if flat}
        start = self.body.starts[index]
        for i, column in cells.items():
            self._read_cells(i, start, column)
        if first_pass and not start:
            self._correct_early(cells)

    def _read_cells(self, i: int, start: int, cells: list[str]) -> None:
        if start and self._is_wrong_kind(i):
            return
        values = self.scans[i].read(cells)
        while not start and self._is_wrong_kind(i):
            self.scans[i] = self._start(i, self._next_kind(i))
            values = self.scans[i].read(cells)
        self.values[i, start : start + len(cells)] = values

    def _correct_early(self, cells: dict[int, list[str]]) -> None:
        """The first block shows most conventions, and is cheaper to read again than the file."""
        self.conventions.learn(self.scans)
        for i, column in cells.items():
            scan = self.scans[i]
            if respelled := self._respelled(i):
                self.scans[i] = respelled
                self.values[i, : len(column)] = respelled.read(column)
            elif isinstance(scan, NumberScan):
                scan.thousands = self.conventions.thousands(scan)[0]

    def _is_wrong_kind(self, i: int) -> bool:
        """Whether most cells so far are not of the kind that is being read."""
        scan = self.scans[i]
        has_dates = isinstance(scan, NumberScan) and scan.has_dates
        if (has_dates or scan.invalid_count > scan.found) and i not in self.kinds:
            scan.is_wrong_kind = True
        return scan.is_wrong_kind

    def _next_kind(self, i: int) -> Kind:
        scan = self.scans[i]
        dates = sum(as_date(text) is not None for text in scan.invalid)
        if isinstance(scan, NumberScan) and (scan.has_dates or dates > len(scan.invalid) / 2):
            return "date"
        return "category"

    def _better(self, i: int) -> Scan | None:
        """A fresh scan, if the one that read the column turned out wrong."""
        scan = self.scans[i]
        if scan.is_wrong_kind:
            return self._start(i, self._next_kind(i))
        if i not in self.kinds and scan.kind != "category":
            if isinstance(scan, NumberScan) and (mixed := _mixed_units(scan)):
                self.mixed_units[i] = mixed
                return LabelScan()
            if scan.invalid and not self._are_typos(scan, self.column(i)):
                self.codes[i] = list(scan.invalid)
                return LabelScan()
            if isinstance(scan, NumberScan) and (code := _numeric_code(scan, self.column(i))):
                self.codes[i] = [code] if scan.has_bare else []
                return LabelScan()
            if not scan.found and _count_ambiguous(list(scan.marks)) > 1:
                return LabelScan()
        return self._respelled(i)

    def _respelled(self, i: int) -> Scan | None:
        scan = self.scans[i]
        if isinstance(scan, NumberScan):
            mark = self.conventions.thousands(scan)[0]
            changed = {mark, scan.thousands} if mark != scan.thousands else set()
            is_alone = not (scan.has_bare or scan.currencies) and list(scan.multipliers) == ["K"]
            unit = "K" if is_alone else ""  # It may be kelvin.
            if scan.has_percent and scan.has_bare and self._lacks_percent_signs(i, scan):
                unit = PERCENT
            if (
                changed & set(scan.ambiguous)
                or ("." in changed and scan.unexamined)
                or unit != scan.unit
            ):
                return NumberScan(mark, list(scan.literal), unit)
        elif isinstance(scan, DateScan):
            day_first, years = self.conventions.day_first(scan)[0], self.conventions.years(scan)
            reordered = scan.ambiguous and day_first != scan.day_first
            if reordered or (scan.short_years and years != scan.spelling):
                return DateScan(day_first, list(scan.literal), years)
        return None

    def _lacks_percent_signs(self, i: int, scan: NumberScan) -> bool:
        """Whether the bare numbers among percentages are far too large to be fractions."""
        largest = np.fmax.reduce(np.abs(self.column(i)))
        return scan.unit == PERCENT or bool(largest > max(1, 2 * scan.largest_percent))

    @staticmethod
    def _are_typos(scan: Scan, values: Array) -> bool:
        """Whether the texts in a column of values are slips of the pen, and not codes like 2A."""
        if scan.literal & set(scan.invalid):
            return False
        values = values[~np.isnan(values)]
        distinct = len(np.unique(values[:10_000]))
        varied = distinct > _FEW
        if scan.invalid_count > max(scan.found > 2, scan.found / (2 if varied else 10)):
            return False
        if scan.kind == "date" or (values != np.floor(values)).any():
            return True
        if any(_CODE.fullmatch(text) for text in scan.invalid):
            return varied and scan.invalid_count == 1
        # Beside 1, 2 and 3, "more" is one more label.
        return distinct > min(_FEW, len(values) * 0.7)


def _mixed_units(scan: NumberScan) -> list[str]:
    """The units or currencies of a column that has several, as nothing is converted."""
    found = [*scan.units.values()], sorted(scan.currencies) + ["%"] * scan.has_percent
    return next((each for each in found if len(each) > 1), [])


def _numeric_code(scan: NumberScan, values: Array) -> str:
    """A cell that reads as a number but is a label here, such as 007, 3+, <=50K or 2B."""
    marked = scan.bound or next(iter(scan.multipliers.values()), "")
    if not (marked or scan.padded or scan.long):
        return ""
    values = values[~np.isnan(values)]
    distinct = len(np.unique(values[:10_000]))
    are_few = distinct <= _FEW
    has_fractions = bool(scan.proven or scan.ambiguous)
    if scan.bound and not scan.has_bare and are_few:
        return scan.bound
    if has_fractions or scan.currencies:
        return ""
    if scan.long and (are_few or np.abs(values).min() >= 1e15):
        return scan.long  # A float would round it.
    if (
        len(scan.padded) > 2 and are_few and 1 < distinct < len(values)
    ):  # Months and days have two digits.
        return scan.padded
    return marked if are_few or (scan.multipliers and scan.invalid) else ""


def _count_ambiguous(marks: Sequence[str]) -> int:
    return sum(not is_always_missing(mark) for mark in marks)
