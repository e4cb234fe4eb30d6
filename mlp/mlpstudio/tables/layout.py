"""Finds the longest block of rows that fit the same columns, and the header above it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mlpstudio.tables.grid import Row, is_blank, usual_width
from mlpstudio.tables.measures import as_measure, is_unit
from mlpstudio.tables.table import Kind, name_key
from mlpstudio.tables.values import as_number, kind_of

MOST_UNIT_ROWS = 3
_MOST_FOOTERS = 200
_SURE_BLOCK = 60  # rows
_JUDGED_COLUMNS = 100
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt(ergebnis|summe)?|totaal|totale|total général|suma"
    r"|average|mean|median|mittelwert|moyenne|promedio|sd|std\.? ?dev\.?|итого|合计|合計)"
    r"( ?\(.*\))? ?:?"
)
_REMARK = re.compile(
    r"[#*©(]|```|\[\d+( rows|$)|[^\W\d][\w ]*: |(source|notes?|generated|exported|end of)\b"
)
_COMMENT = re.compile(r"(?![#%] of)((#|//|%) +\S|#[-#=*]|```)")
_MISTYPED = re.compile(r"[<>~]? ?[-+]?(?!1[/0]|1 )\d")
_UNIT = re.compile(r"[(\[].*[)\]]|units?|-?")


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


@dataclass
class Layout:
    """The first rows that are not blank, and what their columns mostly hold."""

    rows: list[Row]
    after_gap: set[int]
    separator: str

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

    @cached_property
    def _has_measurements(self) -> bool:
        return any(len({row[i] for row in self.body}) > 5 for i in self.typed)

    def find_header(self) -> tuple[int, bool]:
        """How many rows stand above the table, and whether it starts with names."""
        top = self.rows
        if not self.typed:
            least = max(min(2, self.width), (self.usual_filled + 1) // 2 + (self.usual_filled > 3))
            full = (i for i, row in enumerate(top) if len(filled(row)) >= least)
            start = next((i for i in full if not _is_comment(top[i])), 0)
            return start, self.is_header(start)
        first = self._block_start()
        above = range(min(first, len(top) - 1), -1, -1)
        # The nearest rows of names, which may be several: names, then units.
        named: list[int] = []
        for i in (i for i in above if not _is_comment(top[i]) and self._is_names(top[i])):
            is_apart = named and not self.after_gap.isdisjoint(range(i + 1, named[-1] + 1))
            if named and (is_apart or (named[0] - i > MOST_UNIT_ROWS and named[-1] > i + 1)):
                break
            named.append(i)
        named = named or [i for i in above[:4] if self._is_commented_names(top[i])]
        if named:
            near = [i for i in named[::-1] if named[0] - i <= MOST_UNIT_ROWS]
            header = max((top[i] for i in near + named[::-1]), key=self._header_score)
            return top.index(header), True
        start = next((i for i in above if self._is_title(top[i])), -1) + 1
        return min(start, len(top) - 1), len(top) == 1 and self.is_header(0)

    def _block_start(self) -> int:
        """Where the block with most rows of data begins. Details above it can pass for data."""
        start = best = lead = most = 0
        for i, row in enumerate(self.rows):
            if self._is_data(row):
                lead += 1
                if lead > most:
                    best, most = start, lead
                if lead > _SURE_BLOCK:
                    break
            elif self._starts_table(self.rows, i, self.after_gap):
                lead = 0
            elif self._is_title(row):
                lead -= 1
            if lead <= 0:
                start, lead = i + 1, 0
        return best if most else len(self.rows)

    def _starts_table(self, rows: list[Row], at: int, after_gap: set[int]) -> bool:
        """Whether a row holds names, after a gap or a title."""
        is_apart = at in after_gap or len(filled(rows[at - 1])) == 1 < self.width
        return is_apart and self._count(rows[at])[1] > 1 and self._is_names(rows[at])

    def _is_names(self, row: Row) -> bool:
        return self._names_columns(row) and self._is_wide(row)

    def _is_commented_names(self, row: Row) -> bool:
        names = uncomment(row)
        return len(names) == self.width and not self._count(names)[0] and self._is_names(row)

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
        if _is_comment(row):
            return False
        if all(re.fullmatch(r"[-=:+]+", cell) for cell in filled(row)):
            return len(self.typed) > 0 and self.width > 1
        values, words = self._count(row)
        cells = {i: cell for i in self.typed if i < len(row) and (cell := row[i].strip())}
        # A word that stands in for a number further down, or a mistyped number, belongs to data.
        below = [other for other in self.rows[-len(self.body) :] if other != row]
        may_be_typo = sum(not as_measure(cell) for cell in cells.values()) < 2
        if any(
            kind_of(cell) == "category"
            and (
                (may_be_typo and _MISTYPED.match(cell))
                or any(other[i : i + 1] == [row[i]] for other in below)
            )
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

    def count_footer(self, tail: list[Row], after_gap: set[int], names: list[str]) -> int:
        """How many rows lie below the block: remarks, a legend or another table."""
        stop = len(tail)
        for at in sorted({gap + k for gap in after_gap for k in range(3)} & {*range(1, stop)}):
            keys = [name_key(cell) for cell in filled(tail[at])]
            if keys != names and self._starts_table(tail, at, after_gap):
                stop = at
                break
        for at in range(stop - 1, max(stop - 1 - _MOST_FOOTERS, 0), -1):
            row = tail[at]
            values, words = self._count(row)
            has_values = values > 0 and len(row) == self.width
            is_apart = at in after_gap and self.typed and not has_values
            is_apart = is_apart or (words and not values and len(row) < self.width)
            if is_apart or is_rule(row) or self._is_footer(tail, at - len(tail)):
                stop = at
            elif has_values or not self.typed or self._is_data(row):
                break
        return len(tail) - stop

    def fit(self, row: Row, width: int) -> tuple[Row, str] | None:
        """A row with too many cells as the table has them, where its values show how."""
        ways = {"padded": filled(row)} if self.separator == "\t" else {}
        texts = {*range(width)} - self.typed.keys()
        if self.separator == " " and (len(texts) == 1 or width - 1 in texts):
            start, stop = max(texts), max(texts) + len(row) - width + 1
            ways["joined"] = [*row[:start], " ".join(row[start:stop]), *row[stop:]]
        if width - 1 in self.typed and kind_of(filled(row[width:])[0]) == "category":
            ways["remark"] = row[:width]
        for how, cells in ways.items():
            typed = [cells[i] for i in self.typed if i < len(cells)]
            fits = all(kind_of(cell) != "category" or as_measure(cell) for cell in typed)
            if len(cells) == width and typed and fits:
                return cells, how
        return None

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
        if not is_blank(row[self.width :]) and (fitted := self.fit(row, self.width)):
            row = row if fitted[1] == "remark" else fitted[0]
        values, words = self._count(row)
        if _is_comment(row) or row[0].strip().endswith(":") or len(row) < self.width - 1:
            return False
        return values > words and len(filled(row)) > self.usual_filled / 2

    def _is_title(self, row: Row) -> bool:
        if _is_comment(row) or row[0].strip().endswith(":"):
            return True
        values, words = self._count(row)
        if len(row) != self.width and (words or len(row) < self.width / 2):
            return True
        return not (values or self._has_usual_labels(row)) and bool(words or len(row) < self.width)

    def _names_columns(self, row: Row) -> bool:
        row = uncomment(row)
        values, words = self._count(row)
        # Among a few small whole numbers a word may be one more label, as "more" is beside 2 and 4.
        if self._has_usual_labels(row) and (values or not self._has_measurements):
            return False
        if len(row) == self.width - 1 and all(kind_of(cell) == "category" for cell in row):
            # A single cell is more often a title.
            return self.width > 2 or (row is self.rows[0] and self._is_data(self.rows[1]))
        if words and (words > values or (words == values and row is self.rows[0])):
            return len(row) >= self.width or (not values and len(row) > 1)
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
                alike = (value for value in below if value.is_integer() or len(row) == len(places))
                return not any(1000 <= value <= 4000 for value in alike)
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


def is_rule(row: Row) -> bool:
    return bool(re.match(r" *[-=*_~+]{3}", row[0])) and not "".join(row).strip("-=*_~+ ")


def _is_comment(row: Row) -> bool:
    return filled(row) == ["#"] or bool(_COMMENT.match(row[0]))


def uncomment(header: Row) -> Row:
    """NumPy and gnuplot write the names as a comment."""
    if header[0].startswith("# ") and _is_comment(header):
        return [header[0][2:], *header[1:]]
    return header
