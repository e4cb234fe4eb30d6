"""Makes finished columns from their scans, with a note on each doubt."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Literal

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.plurals import counted
from mlpstudio.tables import limits
from mlpstudio.tables.columns import ColumnReader
from mlpstudio.tables.date_scan import DateScan
from mlpstudio.tables.labels import spellings
from mlpstudio.tables.measures import CURRENCIES, MIXED_UNITS, PERCENT, is_time, unit_of
from mlpstudio.tables.scans import LabelScan, NumberScan, Scan
from mlpstudio.tables.table import Column, Kind, Role, Spelling
from mlpstudio.tables.values import as_compact_date, as_serial_date, is_always_missing, is_missing
from mlpstudio.tables.wording import quoted

_PLAIN_MARKS = ("", "?", "na", "n/a", "nan", "null")
_DECIMALS: dict[str, Literal[".", ",", "either"]] = {",": ".", ".": ",", "": "either"}
_RARE = 0.05
_PERCENTAGES = "percentages are read as fractions, so 50% is 0.5"

_DATE_NAME = re.compile(r"(?<![a-z])(dates?|day|datum|fecha|timestamp|dob)(?![a-z])", re.IGNORECASE)


class Findings:
    def __init__(
        self, reader: ColumnReader, roles: dict[int, Role], codes: dict[int, tuple[float, ...]]
    ) -> None:
        self._reader, self._codes = reader, codes
        self._marks = {mark for scan in reader.scans if scan.found for mark in scan.marks}
        # One sentence covers all the columns that it is true of.
        self._notes: defaultdict[str, list[str]] = defaultdict(list)
        self.literal: dict[str, tuple[str, ...]] = {}
        self.columns = [self._column(i, roles.get(i)) for i in range(len(reader.scans))]

    def notes(self) -> list[str]:
        notes = [f"In {quoted(names, 5)}, {note}." for note, names in self._notes.items()]
        if len(notes) > 50:
            notes[50:] = [f"There are {len(notes) - 50:,} more notes on single columns."]
        return notes

    def _column(self, i: int, role: Role | None) -> Column:
        reader = self._reader
        name, scan, values = reader.body.names[i], reader.scans[i], reader.column(i)
        kind: Kind = scan.kind
        categories: tuple[str, ...] = ()
        codes = self._codes.get(i, ()) if kind == "number" else ()
        notes: list[str] = []
        if reader.kinds.get(i) == "empty":
            values[:], kind = np.nan, "empty"
        elif isinstance(scan, LabelScan):
            categories = self._categories(i, scan, values, notes)
        else:
            notes = self._value_notes(scan)
            if isinstance(scan, NumberScan):
                notes += _unit_notes(scan) + _blank_codes(values, codes)
                notes += _date_notes(name, values) if i not in reader.kinds else []
                if i < 2 and scan.marks == {""} and _are_years(values):
                    notes += _fill_merged(values)
        if i not in reader.kinds and np.isnan(values).all():
            kind = "empty"
        for note in notes:
            self._notes[note].append(name)
        spelling, settled = _spelling(scan, codes), reader.conventions.settle(scan)
        unit = MIXED_UNITS if i in reader.mixed_units else _unit(scan)
        return Column(name, kind, values, categories, role, unit, spelling, settled)

    def _value_notes(self, scan: Scan) -> list[str]:
        notes = []
        conventions = self._reader.conventions
        if scan.invalid:
            cells = counted(scan.invalid_count, "cell")
            notes.append(f"{cells} without a {scan.kind} went missing: {quoted(scan.invalid)}")
        if odd := sorted(mark for mark in scan.marks if mark.lower() not in _PLAIN_MARKS):
            notes.append(f"cells holding {quoted(odd)} are read as missing")
        if isinstance(scan, NumberScan):
            if len(scan.proven) > 1:
                notes.append("some numbers have a decimal point and others a decimal comma")
            for mark, cell in scan.ambiguous.items() if not conventions.thousands(scan)[1] else ():
                meaning = "thousands" if mark == scan.thousands else "decimal"
                notes.append(
                    f'"{cell}" is ambiguous and is read with a {meaning} mark; '
                    "set the decimal mark if that is wrong"
                )
        elif isinstance(scan, DateScan):
            if len(scan.proven | ({scan.day_first} if scan.ambiguous else set())) > 1:
                notes.append("some dates start with the day and others with the month")
            if scan.serial:
                notes.append(f"{quoted([scan.serial])} is read as a spreadsheet's count of days")
            if scan.month_and_year:
                notes.append(f"{quoted([scan.month_and_year])} is read as a month and a year")
            if scan.spelling.year_first and scan.short_years:
                notes.append("dates are read with the year first; set the order if that is wrong")
            if (first := scan.spelling.earliest_year) != Spelling.earliest_year:
                notes.append(f"years of two digits are read as {first} to {first + 99}")
            if scan.ambiguous and not conventions.day_first(scan)[1]:
                notes.append(
                    f'"{scan.ambiguous}" is ambiguous and is read with the '
                    f"{'day' if scan.day_first else 'month'} first; set the order if that is wrong"
                )
        return notes

    def _categories(
        self, i: int, scan: LabelScan, values: Array, notes: list[str]
    ) -> tuple[str, ...]:
        """Drop the missing marks from the labels, and renumber `values` to match."""
        marks = [text for text in scan.codes if len(text) < 12 and is_missing(text)]
        given = self._reader.literal.get(i)
        ambiguous = [mark for mark in marks if not is_always_missing(mark)]
        if given is None:
            kept = [mark for mark in ambiguous if self._is_label(mark, scan, values)]
            if kept:
                notes.append(f"{quoted(kept)} is read as a label and not as missing")
            if lost := [mark for mark in ambiguous if mark not in kept]:
                notes.append(f"{quoted(lost)} is read as missing and not as a label")
        else:
            kept = [mark for mark in marks if mark in given]
        if ambiguous or kept:
            self.literal[self._reader.body.names[i]] = tuple(kept)
        if codes := self._reader.codes.get(i):
            notes.append(f"the values are read as categories because of {quoted(codes)}")
        if units := self._reader.mixed_units.get(i):
            notes.append(
                f"units differ, as in {quoted(units)}, so it is left out unless you choose it"
            )
        dropped = set(marks) - set(kept)
        labels = [text for text in scan.codes if text not in dropped]
        renumbered = np.full(len(scan.codes), np.nan)
        if len(labels) <= limits.MAX_CATEGORIES:
            usual = _usual_spellings(labels, given or (), scan, values, notes)
            labels = sorted(set(usual.values()))
            places = {label: place for place, label in enumerate(labels)}
            renumbered[[scan.codes[text] for text in usual]] = [places[u] for u in usual.values()]
        else:  # Identifiers stay in the file's order: sorting millions would stall other threads.
            stays = np.ones(len(scan.codes), bool)
            stays[[scan.codes[mark] for mark in dropped]] = False
            renumbered[stays] = np.arange(len(labels))
        values[:] = renumbered[values.astype(np.intp)]
        if i < 2 and given is None and "" in scan.codes:
            notes += _fill_merged(values)
        return tuple(labels)

    def _is_label(self, mark: str, scan: LabelScan, values: Array) -> bool:
        if len(scan.codes) <= limits.MAX_CATEGORIES:
            others = [text for text in scan.codes if not is_missing(text)]
            # NA beside EU is North America, and - beside + is a sign.
            codes = sum(bool(re.fullmatch("(?!NO)[A-Z]{2,5}", text)) for text in others)
            if mark in ("NA", "ND") and codes > len(others) / 2 and "YES" not in others:
                return not {"TRUE", "FALSE", "MALE"} & set(others)
            if (mark.strip("-") == "" and "+" in others) or mark in ("Na", "Nd", "Nat"):
                return True
        if mark in self._marks:
            return False
        if mark.lower() in ("n/a", "n.a.", "null"):
            return False
        return mark != "NA" or (values == scan.codes[mark]).mean() >= _RARE


def _are_years(values: Array) -> bool:
    return bool(np.isin(values[~np.isnan(values)], np.arange(1800, 2100)).all())


def _fill_merged(values: Array) -> list[str]:
    """A merged cell leaves its label in the first of its rows only."""
    rows = np.flatnonzero(~np.isnan(values))
    if not 1 < len(rows) < len(values) / 2 or rows[0] or len(np.unique(values[rows])) < len(rows):
        return []
    # Settings written beside a table stand close together, far above its end.
    if np.median(np.diff(rows)) <= 1:
        return []
    values[:] = np.repeat(values[rows], np.diff(rows, append=len(values)))
    return ["the blanks below each label repeat it, as merged cells do"]


def _usual_spellings(
    labels: list[str], literal: tuple[str, ...], scan: LabelScan, values: Array, notes: list[str]
) -> dict[str, str]:
    """For each label, the commonest way in which it is typed."""
    usual = {label: label for label in labels}
    same, apart = spellings([label for label in labels if label not in literal])
    if same:
        counts = np.bincount(values.astype(np.intp))
        for group in same:
            usual |= dict.fromkeys(group, max(group, key=lambda text: counts[scan.codes[text]]))
        notes.append(
            f"labels that differ only in case, spacing or a full stop are joined: {quoted(same[0])}"
        )
    if alike := [label for group in apart for label in group if len(label) > 1]:
        notes.append(f"labels that differ only in case are kept apart: {quoted(alike)}")
    return usual


def is_about_a_unit(note: str) -> bool:
    return ", the unit in cells such as " in note or note.endswith(f"{_PERCENTAGES}.")


def _unit(scan: Scan) -> str:
    if not isinstance(scan, NumberScan):
        return ""
    signs = CURRENCIES.intersection("".join(scan.currencies))
    units = {*map(unit_of, scan.units.values()), *signs, *"%" * scan.has_percent}
    return scan.unit or " and ".join(sorted(units))


def _spelling(scan: Scan, codes: tuple[float, ...]) -> Spelling:
    has_text = bool(scan.invalid)
    if isinstance(scan, DateScan):
        day_first = scan.day_first if scan.proven or scan.ambiguous else None
        serial = bool(scan.serial)
        return replace(scan.spelling, day_first=day_first, serial_dates=serial, has_text=has_text)
    if isinstance(scan, NumberScan):
        return Spelling(_DECIMALS[scan.thousands], missing_codes=codes, has_text=has_text)
    return Spelling()


def _date_notes(name: str, values: Array) -> list[str]:
    """Codes and amounts can look the same, so such dates stay numbers until the user says so."""
    cells = [f"{value:.12g}" for value in values[:50].tolist() if value == value]
    if cells and (
        all(map(as_compact_date, cells))
        or (_DATE_NAME.search(name) and all(map(as_serial_date, cells)))
    ):
        return [f"{cells[0]} is read as a number; if it is a date, set the column's kind to date"]
    return []


def _unit_notes(scan: NumberScan) -> list[str]:
    notes = []
    if scan.unit == PERCENT:
        notes.append("only some numbers have a percent sign, so 45% is read as 45")
    elif scan.has_percent:
        notes.append(_PERCENTAGES)
    if len(scan.currencies) > 1:
        notes.append(f"the currencies {quoted(sorted(scan.currencies))} are mixed, unconverted")
    if scan.has_flags:
        notes.append("flags and footnote marks after numbers are dropped")
    if scan.bound:
        notes.append(f"a cell such as {quoted([scan.bound])} is read as the limit that it names")
    if scan.multipliers and not scan.unit:
        notes.append("K, M and B after a number multiply it, so 1.5K is 1500")
    for unit, cell in (scan.units | (scan.multipliers if scan.unit else {})).items():
        if is_time(unit):
            notes.append("times are read as numbers, so 1:30 is 1.5 and 1:30 PM is 13.5")
        else:
            notes.append(f"the unit in cells such as {quoted([cell])} is dropped")
    if scan.units and scan.has_bare:
        notes.append("numbers without a unit are taken to have the same one as the others")
    return notes


def _blank_codes(values: Array, codes: tuple[float, ...]) -> list[str]:
    found = [code for code in codes if (values == code).any()]
    if not found:
        return []
    values[np.isin(values, found)] = np.nan
    shown = " or ".join(f"{code:.9g}" for code in found)
    return [f"{shown} is read as a code for missing; set the missing codes if it is a real value"]
