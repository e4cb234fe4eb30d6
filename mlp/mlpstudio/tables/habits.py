"""Settles 1,234 and 01/02/2024: by the option, the column, the rest of the file, then custom."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mlpstudio.tables.scans import DateScan, NumberScan, Scan
from mlpstudio.tables.table import ReadOptions
from mlpstudio.tables.values import OTHER_MARK


@dataclass
class Habits:
    options: ReadOptions
    usual: ReadOptions
    separator: str
    typed: bool
    decimals: set[str] = field(default_factory=set)
    orders: set[bool] = field(default_factory=set)

    def learn(self, scans: Iterable[Scan]) -> None:
        scans = [scan for scan in scans if scan.found > scan.stray_count]
        self.decimals = {m for scan in scans if isinstance(scan, NumberScan) for m in scan.proven}
        self.orders = {o for scan in scans if isinstance(scan, DateScan) for o in scan.proven}

    def thousands(self, scan: NumberScan) -> tuple[str, bool]:
        """The mark that groups digits in the column's doubtful cells, and whether that is sure."""
        mark, sure = self._thousands(scan)
        if self.typed and mark == ".":
            return "", sure and not ("," in scan.proven and "." in scan.doubtful)
        return mark, sure

    def _thousands(self, scan: NumberScan) -> tuple[str, bool]:
        if self.options.decimal:
            return OTHER_MARK[self.options.decimal], True
        if scan.proven:
            return (OTHER_MARK[min(scan.proven)], True) if len(scan.proven) == 1 else ("", False)
        if len(self.decimals) == 1:
            (decimal,) = self.decimals
            # A file with decimal commas may still have a column that a program wrote with points.
            return OTHER_MARK[decimal], decimal == "." or "." not in scan.doubtful or self.typed
        if self.usual.decimal:
            mark = OTHER_MARK[self.usual.decimal]
            return mark, mark not in scan.doubtful
        # Beside a bare 850, 1.200 looks like a thousand and two hundred.
        if "," in scan.doubtful:
            return ("." if self.separator in "; " and not scan.has_hundreds else ","), False
        if scan.has_hundreds and "." in scan.doubtful and not self.typed:
            return ("." if self.separator == ";" else ","), False
        # Semicolons mostly come with decimal commas, so there a lone 1.200 is a real doubt.
        return ",", not self.decimals and self.separator != ";"

    def day_first(self, scan: DateScan) -> tuple[bool, bool]:
        """Whether the day comes first in the column's doubtful cells, and whether that is sure."""
        if self.options.day_first is not None:
            return self.options.day_first, scan.proven <= {self.options.day_first}
        for proven in (scan.proven, self.orders):
            if len(proven) == 1:
                return min(proven), len(scan.proven) < 2
        if self.usual.day_first is not None:
            return self.usual.day_first, not scan.proven
        if "." in scan.doubtful[:3]:
            return True, not scan.proven
        return self.separator == ";" or "," in self.decimals, False

    def resolved(self, scans: list[Scan]) -> dict[str, object]:
        """The file's decimal mark and order of dates, where its columns show one and agree."""
        numbers = [s for s in scans if isinstance(s, NumberScan) and (s.proven or s.doubtful)]
        marks = {OTHER_MARK.get(scan.thousands) for scan in numbers}
        orders = {
            s.day_first for s in scans if isinstance(s, DateScan) and (s.proven or s.doubtful)
        }
        return {
            "decimal": marks.pop() if len(marks) == 1 else self.options.decimal,
            "day_first": orders.pop() if len(orders) == 1 else self.options.day_first,
        }
