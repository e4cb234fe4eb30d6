"""Finds the header, and the titles and footers around the data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from mlpstudio.tables.grid import Row, usual_width
from mlpstudio.tables.measures import is_unit
from mlpstudio.tables.table import Kind, name_key
from mlpstudio.tables.values import as_number, kind_of

_MOST_TITLES = 100
_MOST_FOOTERS = 30
_JUDGED_COLUMNS = 100
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt(ergebnis|summe)?|totaal|totale|total général|suma"
    r"|average|mean|median|mittelwert|moyenne|promedio|sd|std\.? ?dev\.?|итого|合计|合計)"
    r"( ?\(.*\))? ?:?"
)
_REMARK = re.compile(
    r"[#*©(]|```|\[\d+( rows|$)|[^\W\d][\w ]*: |(source|notes?|generated|exported|end of)\b"
)
_MISTYPED = re.compile(r"[<>~]? ?[-+]?(?!1[/0]|1 )\d")
_UNIT = re.compile(r"[(\[].*[)\]]|units?|-?")


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


@dataclass
class Layout:
    """The first rows that are not blank, and what their columns mostly hold."""

    rows: list[Row]
    after_gap: set[int]

    def __post_init__(self) -> None:
        uncommented = [row for row in self.rows if not _is_comment(row)] or self.rows
        self.width = usual_width(uncommented)
        fitting = [row for row in uncommented if len(row) == self.width]
        self.body = fitting[max(min(1, len(fitting) - 1), len(fitting) // 3) :][-100:]
        self.usual_filled = sorted(len(filled(row)) for row in self.body)[len(self.body) // 2]
        # The columns of numbers or dates. Words there cannot be data.
        self.typed: dict[int, Kind] = {}
        for i in range(min(self.width, _JUDGED_COLUMNS)):
            kinds = Counter(kind_of(row[i]) for row in reversed(self.body))
            del kinds["empty"]
            if kinds and (kind := kinds.most_common(1)[0][0]) != "category":
                self.typed[i] = kind

    def find_header(self) -> tuple[int, bool]:
        """How many rows stand above the table, and whether it starts with names."""
        top = self.rows[:_MOST_TITLES]
        if not self.typed:
            least = max(min(2, self.width), (self.usual_filled + 1) // 2 + (self.usual_filled > 3))
            full = (i for i, row in enumerate(top) if len(filled(row)) >= least)
            start = next((i for i in full if not _is_comment(top[i])), 0)
            return start, self.is_header(start)
        first_data = next((i for i, row in enumerate(top) if self._is_data(row)), len(top))
        # Details such as "Year, 2024" can pass for data, but then a gap parts them from the table.
        places = [i for i in range(len(top)) if i <= first_data or (i in self.after_gap and i < 20)]
        named = [i for i in places if self._names_columns(top[i]) and self._is_wide(top[i])]
        named = [i for i in named if not _is_comment(top[i])] or [
            i for i in named if i == first_data - 1 and len(uncomment(top[i])) == self.width
        ]
        if named:
            return max(named, key=lambda i: self._header_score(top[i])), True
        start = next((i for i, row in enumerate(top) if not self._is_title(row)), 0)
        return start, len(self.rows) == 1 and self.is_header(0)

    def is_header(self, at: int) -> bool:
        row = self.rows[at]
        if self.typed:
            return self._names_columns(row)
        # Among texts, names are the ones that do not come again further down.
        below = [other for other in self.rows[at + 1 :] if other != row]
        again = [
            any(other[i : i + 1] == [cell] for other in below)
            for i, cell in enumerate(row[:_JUDGED_COLUMNS])
            if cell.strip()
        ]
        return sum(again) <= len(again) / 2

    def is_units(self, row: Row) -> bool:
        """Whether a row just below the header holds units, more names or a ruled line."""
        if all(re.fullmatch(r"[-=:+]+", cell) for cell in filled(row)):
            return len(self.typed) > 0 and self.width > 1
        values, words = self._count(row)
        cells = {i: cell for i in self.typed if i < len(row) and (cell := row[i].strip())}
        # A word that stands in for a number further down, or a mistyped number, belongs to data.
        below = [other for other in self.rows[-len(self.body) :] if other != row]
        if any(
            kind_of(cell) == "category"
            and (_MISTYPED.match(cell) or any(other[i : i + 1] == [row[i]] for other in below))
            for i, cell in cells.items()
        ):
            return False
        units = sum(map(is_unit, cells.values()))
        if units > values and all(
            is_unit(cell) or cell in ("1", "-", "%") for cell in cells.values()
        ):
            return True
        if (
            values
            or not words
            or self._has_usual_labels(row)
            or not any(map(self._is_data, self.body))
        ):
            return False
        texts = [cell.strip() for i, cell in enumerate(row) if i not in self.typed]
        return all(_UNIT.fullmatch(text.lower()) for text in texts) or (
            len({row[i] for i in self.typed if i < len(row)}) > 1 and words > 1
        )

    def count_footer(self, tail: list[Row]) -> int:
        count = 0
        while count < min(_MOST_FOOTERS, len(tail) - 1) and self._is_footer(tail, -1 - count):
            count += 1
        return count

    def _is_footer(self, tail: list[Row], at: int) -> bool:
        row = tail[at]
        cells = filled(row)
        labels = [cell for cell in cells if kind_of(cell) == "category"]
        if not labels:
            return False
        text = labels[0]
        place = [cell.strip() for cell in row].index(text)
        above = [
            other[place].strip()
            for other in self.body + tail[:at][-200:]
            if other is not row and place < len(other) and len(other) == self.width
        ]
        if self.width == 1:
            return place in self.typed and bool(_REMARK.match(text.lower()))
        if _SUMMARY.fullmatch(name_key(text)):
            # "Average" is also a grade, but then it stands among labels that repeat.
            is_total = not re.match("aver|me|mi|mo|pro|s[dt]", text.lower()) or place in self.typed
            among_names = place == 0 and len(set(above)) > len(above) / 2
            among_names &= text.lower() != "sd"  # South Dakota
            return text not in above and len(labels) == 1 and (is_total or among_names)
        has_values = self._count(row)[0] > 0
        if text != cells[0] or (has_values and len(row) == self.width):
            return False
        usual_remarks = sum(bool(_REMARK.match(cell.lower())) for cell in above) > len(above) / 2
        if _REMARK.match(text.lower()) and not usual_remarks:
            return len(cells) <= 2 or len(row) != self.width
        words = len(text.split())
        if len(cells) > 1 or (words < 3 and len(row) == self.width):
            return False
        usual_words = sorted(len(cell.split()) for cell in above)[len(above) // 2] if above else 1
        return place in self.typed or words > usual_words + 2

    def _count(self, row: Row) -> tuple[int, int]:
        """How many cells in the columns of numbers or dates fit there, and how many do not."""
        kinds = [(kind_of(row[i]), kind) for i, kind in self.typed.items() if i < len(row)]
        values = sum(found == kind for found, kind in kinds)
        return values, sum(found != "empty" for found, _ in kinds) - values

    def _has_usual_labels(self, row: Row) -> bool:
        """Whether the row's cells in the columns of text all turn up in rows of data too."""
        places = [i for i, cell in enumerate(row[:_JUDGED_COLUMNS]) if i not in self.typed and cell]
        if not places or len(row) != self.width:
            return False
        others = [other for other in self.body if other != row and self._count(other)[0]]
        return all(any(other[i] == row[i] for other in others) for i in places)

    def _is_wide(self, row: Row) -> bool:
        enough = len(filled(row)) >= self.usual_filled / 2
        return enough and len(row) >= min(self.width - 1, self.usual_filled)

    def _header_score(self, row: Row) -> tuple[bool, int, bool, int]:
        names = set(filled(row))
        fits = len(filled(row)) <= self.width or len(row) == len(self.rows[-1])
        units = sum(bool(_UNIT.fullmatch(name)) or name.endswith(":") for name in names)
        named = min(len(names) - units, self.width)
        words = sum(not _UNIT.fullmatch(cell) for cell in filled(row))
        return fits or self.width > 3, named, len(row) == self.width, words

    def _is_data(self, row: Row) -> bool:
        values, words = self._count(row)
        if _is_comment(row) or row[0].strip().endswith(":") or len(row) < self.width - 1:
            return False
        return values > words and len(filled(row)) > self.usual_filled / 2

    def _is_title(self, row: Row) -> bool:
        if _is_comment(row) or row[0].strip().endswith(":"):
            return True
        values, words = self._count(row)
        return not (values or self._has_usual_labels(row)) and bool(words or len(row) < self.width)

    def _names_columns(self, row: Row) -> bool:
        if self._has_usual_labels(row):
            return False
        row = uncomment(row)
        values, words = self._count(row)
        if len(row) == self.width - 1 and all(kind_of(cell) == "category" for cell in row):
            return True
        if words and (words > values or (words == values and row is self.rows[0])):
            return not values or len(row) >= self.width
        if not values:
            # Only the first column has a name, or the others have names such as "null".
            named = [cell for cell in row if kind_of(cell) == "category"]
            return len(named) == len(row) > 1 and len(row) >= self.width
        return len(row) == self.width and self._counts_columns(row, bool(words))

    def _counts_columns(self, row: Row, has_words: bool) -> bool:
        """Whether the numbers in a row are names: 0, 1, 2, or years, or wavelengths."""
        places = [i for i, kind in self.typed.items() if kind == kind_of(row[i]) == "number"]
        others = [other for other in self.body if other is not row]
        names = [_value(row[i]) for i in places]
        below = [_value(cell) for other in others for i in places if as_number(cell := other[i])]
        if not below or not all(row[i].strip().isdecimal() for i in places):
            return False
        steps = {after - before for before, after in pairwise(names)}
        fractions = sum(not value.is_integer() for value in below) > len(below) / 3
        if all(1800 <= name <= 2100 for name in names) and 0 not in steps:
            years_below = sum(1500 <= value <= 2500 for value in below) > len(below) / 2
            if len(names) == 1:
                return not any(1000 <= value <= 4000 for value in below)
            return fractions or not years_below
        if len(steps) != 1 or min(steps) <= 0:
            return False
        if fractions or has_words:
            return len(names) > 2 or names == [0, 1] or has_words
        # Among small whole numbers, 0, 1, 2 is as likely a row as any other.
        counts_up = names[0] == 0 and steps == {1} and row not in others
        return counts_up and (len(names) > 4 or (len(names) > 2 and max(below) > names[-1]))


def _value(cell: str) -> float:
    number = as_number(cell)
    return number.value("") if number else 0.0


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"(#|//|%) +\S|##|```", row[0])) and not re.match("(#|%) of", row[0])


def uncomment(header: Row) -> Row:
    """NumPy and gnuplot write the names as a comment."""
    if header[0].startswith("# ") and _is_comment(header):
        return [header[0][2:], *header[1:]]
    return header
