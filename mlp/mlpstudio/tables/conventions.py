"""Settles 1,234 and 01/02/2024: by the option, the column, the rest of the file, then custom."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field

from mlpstudio.tables.date_scan import DateScan
from mlpstudio.tables.scans import NumberScan, Scan
from mlpstudio.tables.table import ReadOptions, Spelling
from mlpstudio.tables.values import OTHER_MARK


@dataclass
class Conventions:
    options: ReadOptions
    usual: ReadOptions | None
    separator: str
    typed: bool
    decimals: set[str] = field(default_factory=set)
    orders: set[bool] = field(default_factory=set)

    def learn(self, scans: Iterable[Scan]) -> None:
        scans = [scan for scan in scans if scan.found > scan.invalid_count]
        self.decimals = {m for scan in scans if isinstance(scan, NumberScan) for m in scan.proven}
        self.orders = {o for scan in scans if isinstance(scan, DateScan) for o in scan.proven}

    def thousands(self, scan: NumberScan) -> tuple[str, bool]:
        """The mark that groups digits in the column's ambiguous cells, and whether that is sure."""
        mark, sure = self._thousands(scan)
        if self.typed and mark == ".":
            return "", sure and not ("," in scan.proven and "." in scan.ambiguous)
        return mark, sure

    def _thousands(self, scan: NumberScan) -> tuple[str, bool]:
        if self.options.decimal:
            return OTHER_MARK[self.options.decimal], True
        if scan.proven:
            return (OTHER_MARK[min(scan.proven)], True) if len(scan.proven) == 1 else ("", False)
        if len(self.decimals) == 1:
            (decimal,) = self.decimals
            # A file with decimal commas may still have a column that a program wrote with points.
            return OTHER_MARK[decimal], decimal == "." or "." not in scan.ambiguous or self.typed
        if self.usual and self.usual.decimal:
            mark = OTHER_MARK[self.usual.decimal]
            return mark, mark not in scan.ambiguous
        # Beside a bare 850, 1.200 looks like a thousand and two hundred.
        if "," in scan.ambiguous:
            return ("." if self.separator in "; " and not scan.has_hundreds else ","), False
        if scan.has_hundreds and "." in scan.ambiguous and not self.typed:
            return ("." if self.separator == ";" else ","), False
        # Semicolons mostly come with decimal commas, so there a lone 1.200 is a real doubt.
        return ",", not self.decimals and self.separator != ";"

    def day_first(self, scan: DateScan) -> tuple[bool, bool]:
        """Whether the day comes first in the column's ambiguous cells, and whether that is sure."""
        if self.options.day_first is not None:
            return self.options.day_first, scan.proven <= {self.options.day_first}
        for proven in (scan.proven, self.orders):
            if len(proven) == 1:
                return min(proven), len(scan.proven) < 2
        if self.usual and self.usual.day_first is not None:
            return self.usual.day_first, not scan.proven
        if "." in scan.ambiguous[:3]:
            return True, not scan.proven
        if (steadier := scan.steadier_order()) is not None:
            return steadier, False
        return self.separator == ";" or "," in self.decimals, False

    def settle(self, scan: Scan) -> bool:
        """Whether the column's decimal mark or order of dates rests on more than custom."""
        if isinstance(scan, DateScan):
            return self.options.day_first is not None or len(scan.proven or self.orders) == 1
        proven = scan.proven if isinstance(scan, NumberScan) else set()
        return self.typed or bool(self.options.decimal) or len(proven or self.decimals) == 1

    def years(self, scan: DateScan) -> Spelling:
        """Where a year of two digits stands, and which century it is in."""
        options, usual, this_year = self.options, self.usual, datetime.date.today().year
        year_first, earliest = options.year_first, options.earliest_year
        if usual:
            year_first = usual.year_first if year_first is None else year_first
            earliest = earliest or usual.earliest_year
        elif year_first is None:
            year_first = scan.spelling.year_first or scan.starts_with_year(this_year % 100)
        years = scan.short_years
        if not (usual or earliest) and bool(year_first) == scan.spelling.year_first:
            ahead = {year for year in years if this_year % 100 + 1 < year < 69}
            # Only dates that run on from this century's are believed to lie in the future.
            if ahead and (max(years) >= 69 or ahead == years):
                earliest = this_year - 98
        return Spelling(
            year_first=bool(year_first), earliest_year=earliest or Spelling.earliest_year
        )

    def resolved(self, scans: list[Scan]) -> dict[str, object]:
        """The file's decimal mark and order of dates, where its columns show one and agree."""
        numbers = [s for s in scans if isinstance(s, NumberScan) and (s.proven or s.ambiguous)]
        marks = {OTHER_MARK.get(scan.thousands) for scan in numbers}
        orders = {
            s.day_first for s in scans if isinstance(s, DateScan) and (s.proven or s.ambiguous)
        }
        return {
            "decimal": marks.pop() if len(marks) == 1 else self.options.decimal,
            "day_first": orders.pop() if len(orders) == 1 else self.options.day_first,
        }
