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
from mlpstudio.tables import limits, orange
from mlpstudio.tables.aligned import Alignment
from mlpstudio.tables.bulk import Cells, find_cells
from mlpstudio.tables.footer import count_footer
from mlpstudio.tables.grid import MOST_TITLES, Grid, Row, is_blank, split_rows
from mlpstudio.tables.header import MOST_UNIT_ROWS, find_header, is_header, is_units, uncomment
from mlpstudio.tables.layout import Layout, filled, is_rule
from mlpstudio.tables.names import column_names, fitted_header, with_groups, with_parts
from mlpstudio.tables.table import ReadOptions, name_key
from mlpstudio.tables.values import kind_of
from mlpstudio.tables.wording import quoted, quoted_rows

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 200_000
_COMMENT = re.compile(r'\n"?[^\S\n]*#(?!N/A)')
_ROW_NOTES = {
    "empty": "Skipped {}, being empty.",
    "comment": "Skipped {} of comments.",
    "header": "Skipped {} repeating the column names.",
    "title": "Skipped {} with a title and no values.",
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
        self.notes: list[str] = []
        self.counts: Counter[str] = Counter()
        # The number of data rows before each block, filled in as the blocks are first read.
        self.starts = [0]
        blocks = list(grid.blocks)
        self._alignment = Alignment(blocks[0]) if blocks and self.separator == " " else None
        head, gaps = self._take(blocks, 0, options.skip_rows or 0)
        if not head:
            raise StudioError("The table is empty.")
        taken = len(head)
        self._read_top(head, gaps, grid, options)
        removed = taken - len(head)
        tail, tail_gaps = self._take(blocks, -1, options.skip_footer or 0)
        if not blocks:
            tail_gaps = {at - removed for at in gaps} | {at + len(head) for at in tail_gaps}
            head, tail = [], head + tail
        footer = options.skip_footer
        if footer is None:
            footer = 0 if grid.header else count_footer(self._layout, tail, tail_gaps, self._header)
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
        while blocks and (count < extra + 5 or (count < _SAMPLE_ROWS and cells < _SAMPLE_CELLS)):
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

    def _read_top(self, head: list[Row], gaps: set[int], grid: Grid, options: ReadOptions) -> None:
        """Remove the titles and the header from `head`, and name the columns."""
        skip = options.skip_rows or 0
        if skip >= len(head):
            raise StudioError(f"No rows are left after skipping {skip:,}.")
        if self.separator == " ":
            for row in head[skip : skip + MOST_TITLES]:
                if row[0] in ("#", "%", "//") and len(row) > 1:
                    row[:2] = [f"{row[0]} {row[1]}"]
                elif re.match(r"#[^\W\d]+\b(?![/!?])", row[0]) and len(row) != len(head[-1]):
                    row[0] = f"# {row[0][1:]}"
        declared = orange.read_header(head, grid) if not skip and options.header is not False else 0
        layout = self._layout = Layout(head[skip : skip + MOST_TITLES], gaps, self.separator)
        if grid.header or options.skip_rows is not None:
            has_header = grid.header or is_header(layout, 0)
        else:
            skip, has_header = find_header(layout)
        self.skip_rows = skip
        self.has_header = has_header if options.header is None else options.header
        if skip:
            shown = quoted_rows(head[:skip])
            self.notes.append(f"Skipped {counted(skip, 'row')} above the table: {shown}.")
        header = uncomment(head[skip]) if self.has_header else []
        above = head[skip - 1]
        del head[: skip + self.has_header + declared]
        if header and skip:
            header = with_groups(header, above)
        for _ in range(MOST_UNIT_ROWS if header and not grid.header else 0):
            if len(head) < 2 or not is_units(layout, head[0]):
                break
            self.notes.append(f"Skipped a row of units or further names: {quoted_rows(head[:1])}.")
            header = with_parts(header, head.pop(0))
        self._name_columns(header, head[:_SAMPLE_ROWS], layout)

    def _name_columns(self, header: Row, rows: list[Row], layout: Layout) -> None:
        in_words = not any(kind_of(cell) == "number" for cell in header[:100])
        # A row of numbers may be data even where it equals the header.
        self._header = [name_key(cell) for cell in filled(header)] if in_words else []
        self._first_name = header[0].strip().lower() if header else ""
        if not header:
            self.notes.append("The first row is read as data, so the columns are named by number.")
        elif not in_words:
            self.notes.append(f"The first row is read as column names: {quoted(filled(header))}.")
        if header:
            header, notes = fitted_header(header, rows, layout)
            self.notes += notes
        self.width = max(layout.width, len(header))
        self.named_width = max(
            (i + 1 for i, c in enumerate(header) if c.strip()), default=self.width
        )
        self.names, renamed = column_names(header, self.width)
        if renamed:
            self.notes.append(f"Columns that share a name are numbered: {quoted(renamed)}.")

    def rows(self, index: int) -> list[Row]:
        """The data rows of one block, each as wide as the table."""
        is_new = index == len(self.starts) - 1
        counts = self.counts if is_new else Counter()
        block = self.blocks[index]
        rows: list[Row] = []
        width, suspects = self.width, ("", self._first_name)
        for row in self._split(block, counts) if isinstance(block, str) else block:
            if (
                len(row) != width
                or not row[-1]
                or (first := row[0].strip().lower()) in suspects
                or first.startswith(("#", "---", "==="))
            ):
                if reason := self._why_skipped(row):
                    counts[reason] += 1
                    if reason == "header" and rows and width > 2 and len(filled(rows[-1])) == 1:
                        counts["title"] += bool(rows.pop())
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
            counts["short"] += len(row) < min(width, self.named_width)
            return row[:width] + [""] * (width - len(row))
        if not (fitted := self._layout.fit(row, width)):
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
        return find_cells(block, self.separator, self.width)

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
        found = {key: self.counts[key] for key in _ROW_NOTES if self.counts[key]}
        return [_ROW_NOTES[key].format(counted(count, "row")) for key, count in found.items()]

    def _split(self, block: str, counts: Counter[str]) -> list[Row]:
        rows = split_rows(block, self.separator)
        if len(rows) < block.count("\n"):
            counts["lines"] += sum("\n" in "".join(row) for row in rows)
        elif self._alignment:
            self._alignment.resplit(block, rows)
        return rows

    def _why_skipped(self, row: Row) -> str:
        if is_blank(row) or (is_rule(row) and self.width > 1):
            return "empty"
        if row[0].lstrip().startswith("#") and kind_of(row[0]) != "empty":
            alone = self.width > 1 and len(row) < self.width and len(filled(row)) == 1
            spaced = re.match(r"#+( |$)", row[0].lstrip())
            if alone or (spaced and (len(row) != self.width or 0 in self._layout.typed)):
                return "comment"
        if self.width == 1:
            return ""
        cells, header = filled(row), self._header
        if len(cells) == len(header) and all(map(str.__eq__, map(name_key, cells), header)):
            return "header"
        is_alone = len(cells) == 1 and row[0].strip() and kind_of(row[0]) == "category"
        return "title" if is_alone and 0 in self._layout.typed else ""


def _may_have_comments(block: str) -> bool:
    return "#" in block and bool(_COMMENT.search("\n" + block))
