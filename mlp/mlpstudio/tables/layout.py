"""What the columns of a table mostly hold, and how well a row fits them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from mlpstudio.tables.grid import Row, is_blank, usual_width
from mlpstudio.tables.measures import as_measure
from mlpstudio.tables.table import Kind
from mlpstudio.tables.values import as_number, kind_of, typed_number

JUDGED_COLUMNS = 100
YEAR = re.compile(r"(18|19|20)\d\d")
_TITLE_WORDS = 20
_NAME_AS_LABEL = 0.02  # how often a column is named after one of its labels
_COMMENT = re.compile(r"(?![#%] of)((#|//|%) +\S|#[-#=*]|```)")


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


@dataclass
class Layout:
    """The first rows that are not blank, and what their columns mostly hold."""

    rows: list[Row]
    after_gap: set[int]
    separator: str

    def __post_init__(self) -> None:
        uncommented = [row for row in self.rows if not is_comment(row)] or self.rows
        self.width = usual_width(uncommented)
        fitting = [row for row in uncommented if len(row) == self.width]
        self.body = fitting[max(min(1, len(fitting) - 1), len(fitting) // 3) :][-100:]
        self.usual_filled = sorted(len(filled(row)) for row in self.body)[len(self.body) // 2]
        # The columns of numbers or dates. Words there cannot be data.
        self.typed: dict[int, Kind] = {}
        # Only among other marks and units is 2019* or 10 m a number, and not a name.
        self._marked: set[int] = set()
        for i in range(min(self.width, JUDGED_COLUMNS)):
            cells = [row[i] for row in reversed(self.body)]
            if sum(map(_is_measure, cells)) > min(1, len(cells) - 1):
                self._marked.add(i)
            kinds = Counter(self.kind(i, cell) for cell in cells)
            del kinds["empty"]
            if kinds and (kind := kinds.most_common(1)[0][0]) != "category":
                self.typed[i] = kind

    def kind(self, column: int, cell: str) -> Kind:
        return "number" if column in self._marked and _is_measure(cell) else kind_of(cell)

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

    def count(self, row: Row) -> tuple[int, int]:
        """How many cells in the columns of numbers or dates fit there, and how many do not."""
        kinds = [(self.kind(i, row[i]), kind) for i, kind in self.typed.items() if i < len(row)]
        values = sum(found == kind for found, kind in kinds)
        return values, sum(found != "empty" for found, _ in kinds) - values

    def has_usual_labels(self, row: Row) -> bool:
        """Whether the row's cells in the columns of text all turn up in rows of data too."""
        places = [i for i, cell in enumerate(row[:JUDGED_COLUMNS]) if i not in self.typed and cell]
        if not places or len(row) != self.width:
            return False
        others = [other for other in self.body if other != row and self.count(other)[0]]
        return all(any(other[i] == row[i] for other in others) for i in places)

    def below(self, at: int) -> list[Row]:
        """The full rows after one, without its copies if they are as rare as a repeated header."""
        row, rows = self.rows[at], [r for r in self.rows[at + 1 :] if len(r) == self.width]
        is_rare = rows[:1] != [row] and rows.count(row) <= max(2, len(rows) / 10)
        return [other for other in rows if other != row] if is_rare else rows

    def odds_of_names(self, at: int) -> float:
        """How much likelier a row's texts are as names than as data.

        A name seldom comes again below, and data seldom brings a new label to a column whose
        labels repeat. How seldom shows in the share of labels that stand only once.
        """
        odds, below = 1.0, self.below(at)
        for i, cell in enumerate(self.rows[at][: min(self.width, JUDGED_COLUMNS)]):
            if i not in self.typed and cell.strip():
                counts = Counter(text for other in below if (text := other[i].strip()))
                if cell.strip() not in counts:
                    odds *= (counts.total() + 1) / (list(counts.values()).count(1) + 1)
                elif len(counts) > 1 or counts.total() == len(below):  # not a ticked box
                    odds *= _NAME_AS_LABEL
        return odds

    @cached_property
    def has_index(self) -> bool:
        """Whether the first column holds dates, or numbers that run one way."""
        if self.typed.get(0) != "number":
            return 0 in self.typed
        numbers = [number.value("") for row in self.body if (number := as_number(row[0]))]
        return len(set(numbers)) > 2 and sorted(numbers) in (numbers, numbers[::-1])

    def is_detail(self, row: Row) -> bool:
        """Whether a word stands in place of the index, beside no usual number: Code, 10537304."""
        key = row[0].strip()
        if not (self.has_index and key[:1].isalpha() and kind_of(key) == "category"):
            return False
        distances = (self.distance(row, i, self.body) for i in self.typed if 0 < i < len(row))
        return key.endswith(":") or all(distance > 0 for distance in distances)

    @staticmethod
    def distance(row: Row, column: int, others: list[Row]) -> float:
        """How many spans a cell lies beyond the numbers of other rows. A text lies far off."""
        number = as_number(row[column])
        values = [n.value("") for o in others if o is not row and (n := as_number(o[column]))]
        if not (number and values):
            return math.inf
        gap = max(min(values) - number.value(""), number.value("") - max(values), 0)
        return gap / (max(values) - min(values) or 1e-9)

    def is_data(self, row: Row) -> bool:
        if not is_blank(row[self.width :]) and (fitted := self.fit(row, self.width)):
            row = row if fitted[1] == "remark" else fitted[0]
        values, words = self.count(row)
        if is_comment(row) or row[0].strip().endswith(":") or len(row) < self.width - 1:
            return False
        return values > words and len(filled(row)) > self.usual_filled / 2

    def lone_place(self, row: Row) -> int | None:
        """The column of a row's only cell, where a title could stand."""
        places = [i for i, cell in enumerate(row) if cell.strip()]
        is_lone = len(places) == 1 and places[0] <= (self.usual_filled > 2)
        return places[0] if is_lone else None

    def is_section_title(self, row: Row, near: Sequence[Row] = ()) -> bool:
        """Whether a row among the data only says what follows. `near` are the rows around it."""
        cells = filled(row)
        place = self.lone_place(row)
        is_alone = place is not None
        if not (self.typed and self.width > 1 and (is_alone or self.separator == " ")):
            return False
        if place in self.typed:
            fits = self.kind(place, cells[0]) in (self.typed[place], "number", "empty")
            return not fits or self._is_stray_year(place, cells[0], near)
        if place or (len(row) == self.width and not any(map(YEAR.fullmatch, cells))):
            return False
        values = [(i, c) for i, c in enumerate(cells[:_TITLE_WORDS]) if kind_of(c) != "category"]
        has_years = bool(values) and all(self._is_stray_year(*value, near) for value in values)
        if values and not has_years and len(row) > 1:
            return False
        if any(row[0] == other[0] and self.is_data(other) for other in self.body):
            return False
        if len(row) == self.width:
            return has_years and (is_alone or self.count(row)[1] > 0)
        return has_years or (len(self.typed) > 1 and self.width > 2)

    def _is_stray_year(self, column: int, cell: str, near: Sequence[Row]) -> bool:
        """Whether a cell is a year, and the column's numbers are all far smaller or far larger."""
        if not YEAR.fullmatch(cell):
            return False
        rows = [row for row in (*near, *self.body) if column < len(row) == self.width]
        large = (row for row in rows if typed_number(row[column]) >= 1000)
        small = (row for row in rows if typed_number(row[column]) <= 4000)
        return not (any(map(self.is_data, large)) and any(map(self.is_data, small)))

    @cached_property
    def has_sections(self) -> bool:
        """Whether a title stands between two rows of data."""
        return any(
            self.is_section_title(row) and self.is_data(above) and any(map(self.is_data, below))
            for above, row, *below in zip(*(self.rows[start:] for start in range(4)))
        )

    def is_title(self, row: Row) -> bool:
        if is_comment(row) or row[0].strip().endswith(":"):
            return True
        values, words = self.count(row)
        if len(row) != self.width and (words or len(row) < self.width / 2):
            return True
        return not (values or self.has_usual_labels(row)) and bool(words or len(row) < self.width)


def _is_measure(cell: str) -> bool:
    may_be = cell.lstrip(" <>-")[:1].isdecimal() and kind_of(cell) == "category"
    return may_be and as_measure(cell) is not None


def is_rule(row: Row) -> bool:
    return bool(re.match(r" *[-=*_~+]{3}", row[0])) and not "".join(row).strip("-=*_~+ ")


def is_comment(row: Row) -> bool:
    return filled(row) == ["#"] or bool(_COMMENT.match(row[0]))
