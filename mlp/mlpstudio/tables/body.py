"""The data rows of a grid, without whatever stands around and between them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.plurals import counted
from mlpstudio.tables import limits
from mlpstudio.tables.aligned import Alignment
from mlpstudio.tables.bulk import Cells, find_cells
from mlpstudio.tables.footer import count_footer
from mlpstudio.tables.grid import Grid, Row, is_blank, split_rows
from mlpstudio.tables.layout import YEAR, filled, is_rule
from mlpstudio.tables.printout import refuse_report
from mlpstudio.tables.table import ReadOptions, name_key
from mlpstudio.tables.top import SAMPLE_ROWS, Top
from mlpstudio.tables.values import kind_of
from mlpstudio.tables.wording import quoted, quoted_rows

_SAMPLE_CELLS = 200_000
_COMMENT = re.compile(r'\n"?[^\S\n]*#(?!N/A)')
_TITLE = re.compile(rf"[^\W\d]{{2}}|^ *{YEAR.pattern}(/\d+)? *$")
_ROW_NOTES = {
    "empty": "Skipped {}, being empty.",
    "comment": "Skipped {} of comments.",
    "header": "Skipped {} repeating the column names.",
    "title": "Skipped {} with a title and no values: {}; to learn from titles, give them a column.",
    "lone": "Kept {} with only one cell filled: {}; delete any that is a title and not data.",
    "padded": "Found {} with doubled tabs, which are read as single ones.",
    "joined": "Found {} with more words than columns, which are joined in the last text.",
    "remark": "Found {} with a remark after the last column, which is left out.",
    "ditto": "Found {} with ditto marks, which repeat the cell above.",
    "short": "Found {} with too few cells; the last columns are read as missing there.",
    "lines": "Found {} with a line break inside quotes, which is read as part of the cell.",
}


class Body:
    """The first and last blocks are kept as rows, and those between them as text."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.separator = grid.separator
        self.counts: Counter[str] = Counter()
        self._quoted: dict[str, list[Row]] = {"title": [], "lone": []}
        # The number of data rows before each block, filled in as the blocks are first read.
        self.starts = [0]
        blocks = list(grid.blocks)
        self._alignment = Alignment(blocks[0]) if blocks and self.separator == " " else None
        head, gaps = self._take(blocks, 0, options.skip_rows or 0)
        if not head:
            raise StudioError("The table is empty.")
        if not (blocks or grid.header) and options.skip_rows is options.skip_footer is None:
            refuse_report(head, self.separator)
        taken = len(head)
        top = self.top = Top(head, gaps, grid, options)
        self.names, self.notes, self.width = top.names, top.notes, len(top.names)
        removed = taken - len(head)
        tail, tail_gaps = self._take(blocks, -1, options.skip_footer or 0)
        if not blocks:
            tail_gaps = {at - removed for at in gaps} | {at + len(head) for at in tail_gaps}
            head, tail = [], head + tail
        footer = options.skip_footer
        if footer is None:
            footer = 0 if grid.header else count_footer(top.layout, tail, tail_gaps, top.name_keys)
        self.skip_footer = footer
        if footer:
            shown = quoted_rows(tail[-footer:])
            self.notes.append(f"Skipped {counted(footer, 'row')} below the table: {shown}.")
            del tail[-footer:]
        parts: list[str | list[Row]] = [head, *blocks, tail]
        self.blocks = [part for part in parts if part]
        self.most_rows = len(head) + len(tail) + sum(block.count("\n") for block in blocks)
        limits.check_shape(self.most_rows, self.width)

    def _take(self, blocks: list[str], end: int, extra: int) -> tuple[list[Row], set[int]]:
        """Remove blocks from one end, for their rows and the places where blank rows were."""
        taken: list[Row] = []
        count = cells = 0
        while blocks and (count < extra + 5 or (count < SAMPLE_ROWS and cells < _SAMPLE_CELLS)):
            part = self._split(blocks.pop(end), self.counts)
            taken = part + taken if end else taken + part
            widths = [len(row) for row in part if not is_blank(row)]
            limits.check_shape(0, max(widths, default=0))
            count, cells = count + len(widths), cells + sum(widths)
            self.counts["empty"] += len(part) - len(widths)
            # One blank row stands for a run of them, which may be very long.
            taken = [
                row for blank, run in groupby(taken, is_blank) for row in ([[]] if blank else run)
            ]
        blanks = [at for at, row in enumerate(taken) if not row]
        return [row for row in taken if row], {at - before for before, at in enumerate(blanks)}

    def rows(self, index: int) -> list[Row]:
        """The data rows of one block, each as wide as the table."""
        is_new = index == len(self.starts) - 1
        counts = self.counts if is_new else Counter()
        block = self.blocks[index]
        found = self._split(block, counts) if isinstance(block, str) else block
        width, suspects = self.width, self.top.openings
        if not is_new and isinstance(block, str) and '"' not in block:
            none_skipped = len(found) == self.starts[index + 1] - self.starts[index]
            if none_skipped and {*map(len, found)} == {width}:
                return found
        # Between spaces, a title may have as many words as a row has cells.
        doubts_all = self.separator == " " and self.top.layout.has_sections
        rows: list[Row] = []
        for at, row in enumerate(found):
            if (
                len(row) != width
                or doubts_all
                or not (row[-1] or "".join(row[2:]).strip())
                or (first := row[0].strip().lower()) in suspects
                or first.startswith(("#", "---", "==="))
            ):
                oddity = self._oddity(found, at)
                counts[oddity] += 1
                if is_new and oddity in self._quoted and counts[oddity] < 5:
                    self._quoted[oddity].append(row)
                if oddity not in ("", "lone"):
                    continue
                row = self._fitted(row, self.starts[index] + len(rows) + 1, counts)
            if '"' in row and rows:
                row = [above if cell == '"' else cell for cell, above in zip(row, rows[-1])]
                counts["ditto"] += 1
            rows.append(row)
        self.count_rows(index, len(rows))
        return rows

    def _fitted(self, row: Row, number: int, counts: Counter[str]) -> Row:
        width = self.width
        if len(row) <= width or is_blank(row[width:]):
            counts["short"] += 1 < len(row) < min(width, self.top.named_width)
            return row[:width] + [""] * (width - len(row))
        if not (fitted := self.top.layout.fit(row, width)):
            raise StudioError(
                f"Data row {number:,} has {len(row)} cells where the table has {width} columns, "
                "so a cell that holds the separator may lack its quotes: "
                f"{quoted([self.separator.join(row)])}."
            )
        counts[fitted[1]] += 1
        return fitted[0]

    def tidy_cells(self, index: int) -> Cells | None:
        """A block's cells, unless it needs `rows`. Empty rows and headers may be among them."""
        block = self.blocks[index]
        if not isinstance(block, str) or _may_have_comments(block):
            return None
        cells = find_cells(block, self.separator, self.width)
        ends_blank = cells and (cells.ends[:, -1] == cells.starts[:, -1]).any()
        return None if ends_blank and self._has_lone_year(block) else cells

    def count_rows(self, index: int, count: int) -> None:
        if index == len(self.starts) - 1:
            self.starts.append(self.starts[-1] + count)

    def plain_columns(self, index: int, numeric: list[bool]) -> list[Array] | None:
        """The next block in one step, if its `numeric` columns are as Python spells numbers.

        This serves where `tidy_cells` does not: exponents, padding and runs of spaces.
        """
        block = self.blocks[index]
        if not isinstance(block, str) or not any(numeric) or block.isspace():
            return None
        # NumPy has other rules for odd quotes, and would take a comment for a text.
        if not all(numeric) and ('"' in block or _may_have_comments(block)):
            return None
        if sum(numeric) == 1 and self.separator != " " and self._has_lone_year(block):
            return None
        lines = block[:-1].split("\n")
        try:
            records = np.loadtxt(
                (line for line in lines),  # Other threads get their turn inside a generator.
                np.dtype([("", float if is_number else object) for is_number in numeric]),
                delimiter=None if self.separator == " " else self.separator,
                comments=None,
                quotechar='"',
                ndmin=1,
            )
        except (ValueError, TypeError):
            return None
        columns = [records[name] for name in records.dtype.names or ()]
        numbers = [column for column, is_number in zip(columns, numeric) if is_number]
        if len(records) != len(lines) or not np.isfinite(numbers).all():
            return None
        self.count_rows(index, len(lines))
        return columns

    def drop(self, places: list[int]) -> list[Row]:
        """Remove the data rows at these ascending places, once every block has been read."""
        dropped = []
        for at in reversed(places):
            index = bisect_right(self.starts, at) - 1
            rows = self.blocks[index] = self.rows(index)
            dropped.append(rows.pop(at - self.starts[index]))
            self.starts[index + 1 :] = [start - 1 for start in self.starts[index + 1 :]]
        return dropped[::-1]

    def cells(self, start: int, stop: int, width: int) -> Iterator[Row]:
        first = bisect_right(self.starts, start) - 1
        rows = (row[:width] for i in range(first, len(self.blocks)) for row in self.rows(i))
        return islice(rows, start - self.starts[first], stop - self.starts[first])

    def tally_notes(self) -> list[str]:
        return [
            note.format(counted(self.counts[key], "row"), quoted_rows(self._quoted.get(key, ())))
            for key, note in _ROW_NOTES.items()
            if self.counts[key]
        ]

    def _split(self, block: str, counts: Counter[str]) -> list[Row]:
        rows = split_rows(block, self.separator)
        if len(rows) < block.count("\n"):
            counts["lines"] += sum("\n" in "".join(row) for row in rows)
        elif self._alignment:
            self._alignment.resplit(block, rows)
        return rows

    def _oddity(self, rows: list[Row], at: int) -> str:
        """Why a row is skipped, or "lone" for one that stays although it may be a title."""
        row, layout = rows[at], self.top.layout
        if is_blank(row) or (is_rule(row) and self.width > 1):
            return "empty"
        if row[0].lstrip().startswith("#") and kind_of(row[0]) != "empty":
            alone = self.width > 1 and len(row) < self.width and len(filled(row)) == 1
            spaced = self.separator == " " and len(row) != self.width
            spaced |= bool(re.match(r"#+( |$)", row[0].lstrip()))
            if alone or (spaced and (len(row) != self.width or 0 in layout.typed)):
                return "comment"
        if self.width == 1:
            return ""
        place = layout.lone_place(row)
        may_be_title = place is not None and _TITLE.search(row[place])
        is_value = place in layout.typed and kind_of(row[place]) == layout.typed[place]
        if is_value and len(row) == self.width and not may_be_title:
            return ""  # A plain number or date beside empty cells is only a gap in the data.
        if self._is_header(row) or filled(row) in self.top.descriptions:
            return "header"
        values, words = layout.count(row)
        if words > 1 and sorted(map(name_key, filled(row))) == sorted(self.top.name_keys):
            raise StudioError(
                f"The column names come again in another order, {quoted_rows([row])}; "
                "give every part of the table the same order."
            )
        is_lone = place is not None and (self.width > 2 or len(row) == 1)
        below = (other for other in rows[at + 1 : at + 4] if not is_blank(other))
        if (is_lone or words > values) and self._is_header(next(below, [])):
            return "title"
        heads_nothing = row is self.blocks[-1][-1] and not words
        if not heads_nothing and layout.is_section_title(row, rows[max(at - 9, 0) : at + 9]):
            return "title"
        return "lone" if (may_be_title and layout.usual_filled > 1) or len(row) == 1 else ""

    def _is_header(self, row: Row) -> bool:
        cells, names = filled(row), self.top.name_keys
        return len(cells) == len(names) > 0 and all(map(str.__eq__, map(name_key, cells), names))

    def _has_lone_year(self, block: str) -> bool:
        mark = re.escape(self.separator)
        return bool(re.search(f'\n{mark}?"?{YEAR.pattern}"?{mark}+\n', "\n" + block))


def _may_have_comments(block: str) -> bool:
    return "#" in block and bool(_COMMENT.search("\n" + block))
