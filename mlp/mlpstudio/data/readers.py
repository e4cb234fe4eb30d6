"""What one raw value means, whether it comes from a file, a data frame, the window or an export.

Exports as Python code carry this very source, and whatever it names. So all of that may use
only the standard library.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mlpstudio.errors import StudioError
from mlpstudio.tables.labels import label_key
from mlpstudio.tables.measures import unit_key, unit_of
from mlpstudio.tables.reader import parse_value
from mlpstudio.tables.table import Spelling, name_key
from mlpstudio.tables.values import (
    OTHER_MARK,
    as_compact_date,
    as_number,
    as_serial_date,
    is_missing,
)

UNSEEN = -1
LAST_DAY = 2_932_896  # 9999-12-31


class Unreadable(StudioError):
    """The value is no number or date at all."""


@dataclass
class Reader:
    """Reads a column of plain numbers. A missing value becomes NaN."""

    name: str

    def read(self, value: object) -> float:
        try:
            if value is None or value != value:  # NaN and NaT differ from themselves
                return math.nan
        except TypeError:  # pandas' NA will not say whether it equals itself
            return math.nan
        except ValueError:
            raise StudioError("Each cell must hold one value, not a list of them.") from None
        # A date is read from its text, so that both mean the same, time zone included.
        as_text = isinstance(value, str | bytes) or "datetime" in type(value).__name__
        if as_text or not hasattr(value, "__float__"):
            return self.read_text(str(value).strip())
        return self.read_number(value)

    def read_number(self, value: object) -> float:
        try:
            if math.isfinite(number := float(value)):  # type: ignore[arg-type]
                return number
        except (TypeError, OverflowError):
            raise self.refusal("a number", value) from None
        raise StudioError(f'"{self.name}" holds an infinite value.')

    def read_text(self, text: str) -> float:
        if is_missing(text):
            return math.nan
        if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text[:80]):
            raise self.refusal("a number", text)
        return self.read_number(text)

    def refusal(self, wanted: str, value: object) -> Unreadable:
        return Unreadable(f'"{self.name}" needs {wanted}, not "{str(value)[:40]}".')


@dataclass
class NumberReader(Reader):
    """Reads numbers as the training table spelled them. 80% is 0.8, so a percent sign that
    only one side has would be wrong a hundredfold."""

    spelling: Spelling = field(default_factory=Spelling)
    unit: str = ""
    largest: float = math.inf  # above this, a plain number must have lost its percent sign
    takes_percent: bool = True

    def read_number(self, value: object) -> float:
        number = super().read_number(value)
        if number in self.spelling.missing_codes:
            return math.nan
        if abs(number) > self.largest:
            raise StudioError(
                f'"{self.name}" was learned as percentages, so write {number:g} as {number:g}% '
                f"or {number / 100:g}."
            )
        return number

    def read_text(self, text: str) -> float:
        unit = unit_of(text)
        if unit and self.unit and unit_key(unit) not in map(unit_key, self.unit.split(" and ")):
            raise StudioError(
                f'"{self.name}" was learned in {self.unit}, so convert "{text[:40]}" first.'
            )
        if unit == "%" and not self.takes_percent:
            raise StudioError(
                f'"{self.name}" was learned from plain numbers, so leave out the percent signs.'
            )
        try:
            number = parse_value(text, "number", self.spelling, self.unit)
        except ValueError:
            raise self.refusal("a number", text) from None
        return number if unit == "%" or math.isnan(number) else self.read_number(number)


@dataclass
class DateReader(Reader):
    """Reads dates as days since 1970-01-01. A time with an offset, such as +09:00, becomes UTC."""

    spelling: Spelling = field(default_factory=Spelling)
    first_serial: float = math.inf  # from here on, a number counts days as spreadsheets do

    def read_number(self, value: object) -> float:
        days = super().read_number(value)
        serial = days >= self.first_serial and as_serial_date(repr(days))
        if date := serial or as_compact_date(repr(days)):
            return date.value(True)
        if abs(days) > LAST_DAY:
            raise self.refusal("a date", value)
        return days

    def read_text(self, text: str) -> float:
        try:
            return parse_value(text, "date", self.spelling)
        except ValueError:
            raise self.refusal("a date", text) from None


@dataclass
class CategoryReader(Reader):
    """Reads a category as its code, or as UNSEEN. An exact match comes first, so Red and red can
    be two categories, and so can NA."""

    codes: dict[str, int]
    decimal: str = "."

    @cached_property
    def alike(self) -> dict[str | float, int]:
        names = sorted(self.codes, key=self.codes.__getitem__, reverse=True)  # the first one wins
        return {self.loosely(n): self.codes[n] for n in names if not is_missing(n)}

    def read_number(self, value: object) -> float:
        text = str(value).removesuffix(".0")
        return self.codes.get(text, self.alike.get(self.loosely(text, "."), UNSEEN))

    def read_text(self, text: str) -> float:
        if (name := unicodedata.normalize("NFC", text)) in self.codes:
            return self.codes[name]
        return math.nan if is_missing(text) else self.alike.get(self.loosely(text), UNSEEN)

    def loosely(self, text: str, decimal: str = "") -> str | float:
        """What "Red" shares with " red", and "4" with "4.0"."""
        if number := as_number(text):
            value = number.value(OTHER_MARK.get(decimal or self.decimal, ""))
            if abs(value) < 2**53:  # longer codes would round to one another
                return value
        return label_key(text)


def positions_of(wanted: Sequence[str], found: Iterable[object], holder: str) -> list[int]:
    """Where each wanted name is among those found, whatever its case and padding."""
    alike: dict[str, dict[int, object]] = {}
    taken = set(wanted)
    for position, name in enumerate(found):
        alike.setdefault(name_key(str(name)), {})[position] = name
    positions = {}
    for name in wanted:
        candidates = alike.get(name_key(name), {}).items()
        exact = [at for at, other in candidates if other == name]
        positions[name] = exact or [at for at, other in candidates if other not in taken]
    if missing := [name for name in wanted if not positions[name]]:
        raise StudioError(f"{holder} lacks the column{'s' * (len(missing) > 1)} {listed(missing)}.")
    for name in wanted:
        if len(positions[name]) > 1:
            raise StudioError(f'{holder} has more than one column "{name}".')
    return [positions[name][0] for name in wanted]


def listed(names: Sequence[str], limit: int = 8) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(f'"{name[:60]}"' for name in names[:limit]) + more
