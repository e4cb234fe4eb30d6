"""The data rows of a grid, without whatever stands around and between them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.plurals import counted
from mlpstudio.tables import limits, orange
from mlpstudio.tables.bulk import Cells, find_cells
from mlpstudio.tables.grid import Grid, Row, is_blank, split_rows
from mlpstudio.tables.layout import Layout, filled, uncomment
from mlpstudio.tables.names import ROW_NAME, column_names, with_groups, with_parts
from mlpstudio.tables.table import ReadOptions, name_key
from mlpstudio.tables.values import kind_of
from mlpstudio.tables.wording import quoted, quoted_rows

_SAMPLE_ROWS = 200
_MOST_UNIT_ROWS = 3
_SAMPLE_CELLS = 200_000
_COMMENT = re.compile(r'\n"?[^\S\n]*#(?!N/A)')
_TALLIES = {
    "empty": "Skipped {}, being empty.",
    "comment": "Skipped {} of comments.",
    "header": "Skipped {} repeating the column names.",
    "short": "Found {} with too few cells; the last columns are read as missing there.",
    "lines": "Found {} with a line break inside quotes, which is read as part of the cell.",
}


class Body:
    """The first and last blocks are kept as rows, and those between them as text."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.separator = grid.separator
        self.notes: list[str] = []
        self.tally: Counter[str] = Counter()
        # The number of data rows before each block, filled in as the blocks are first read.
        self.starts = [0]
        blocks = list(grid.blocks)
        head, gaps = self._take(blocks, 0, options.skip_rows or 0)
        if not head:
            raise StudioError("The table is empty.")
        self._read_top(head, gaps, grid, options)
        tail = self._take(blocks, -1, options.skip_footer or 0)[0]
        if not blocks:
            head, tail = [], head + tail
        footer = options.skip_footer
        if footer is None:
            footer = 0 if grid.header else self._layout.count_footer(tail)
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
        parts: list[list[Row]] = []
        gaps: set[int] = set()
        count = cells = 0
        while blocks and (count < extra + 5 or (count < _SAMPLE_ROWS and cells < _SAMPLE_CELLS)):
            parts.append([])
            for row in self._split(blocks.pop(end), self.tally):
                if is_blank(row):
                    self.tally["empty"] += 1
                    gaps.add(count)
                else:
                    limits.check_shape(0, len(row))
                    parts[-1].append(row)
                    count, cells = count + 1, cells + len(row)
        return [row for part in (parts[::-1] if end else parts) for row in part], gaps

    def _read_top(self, head: list[Row], gaps: set[int], grid: Grid, options: ReadOptions) -> None:
        """Remove the titles and the header from `head`, and name the columns."""
        skip = options.skip_rows or 0
        if skip >= len(head):
            raise StudioError(f"No rows are left after skipping {skip:,}.")
        if self.separator == " ":
            for row in head[skip : skip + _SAMPLE_ROWS]:
                if row[0] == "#" and len(row) > 1:
                    row[:2] = [f"# {row[1]}"]
        declared = orange.read_header(head, grid) if not skip and options.header is not False else 0
        layout = self._layout = Layout(head[skip : skip + _SAMPLE_ROWS], gaps)
        if grid.header or options.skip_rows is not None:
            has_header = grid.header or layout.is_header(0)
        else:
            skip, has_header = layout.find_header()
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
        for _ in range(_MOST_UNIT_ROWS if header and not grid.header else 0):
            if len(head) < 2 or not layout.is_units(head[0]):
                break
            self.notes.append(f"Skipped a row of units or further names: {quoted_rows(head[:1])}.")
            header = with_parts(header, head.pop(0))
        self._name_columns(header, head[:_SAMPLE_ROWS], layout)

    def _name_columns(self, header: Row, rows: list[Row], layout: Layout) -> None:
        in_words = not any(kind_of(cell) == "number" for cell in header[:100])
        # A row of numbers may be data even where it equals the header.
        self._header = [name_key(cell) for cell in filled(header)] if in_words else []
        self._first_name = header[0].strip().lower() if header else ""
        self.width = max(layout.width, len(header))
        last_is_used = any(row[-1].strip() for row in rows if len(row) == self.width)
        if not header:
            self.notes.append("The first row is read as data, so the columns are named by number.")
        elif len(header) == self.width - 1 and last_is_used:
            firsts = [row[0] for row in rows]
            split = self.separator == "," and all(row[-1].isdecimal() for row in rows)
            if split and firsts[0].isdecimal() and int(firsts[0][:9]) > 1:
                raise StudioError(
                    "The rows have one more cell than there are column names, as when a decimal "
                    "comma lacks its quotes; save the table with semicolons."
                )
            if len(set(firsts)) == len(firsts):
                header = [ROW_NAME, *header]
                self.notes.append("The first column has no name, and is read as names of rows.")
            else:
                self.notes.append("The rows have one more cell than there are column names.")
        elif len(header) < self.width - 1 and last_is_used:
            raise StudioError(
                f"The table has {len(header)} column names but {self.width} cells in most rows; "
                "check its separator, and that cells holding the separator are in quotes."
            )
        elif not in_words:
            self.notes.append(f"The first row is read as column names: {quoted(filled(header))}.")
        self.named_width = max(
            (i + 1 for i, c in enumerate(header) if c.strip()), default=self.width
        )
        self.names, renamed = column_names(header, self.width)
        if renamed:
            self.notes.append(f"Columns that share a name are numbered: {quoted(renamed)}.")

    def rows(self, index: int) -> list[Row]:
        """The data rows of one block, each as wide as the table."""
        is_new = index == len(self.starts) - 1
        tally = self.tally if is_new else Counter()
        block = self.blocks[index]
        rows: list[Row] = []
        width, suspects = self.width, ("", self._first_name)
        for row in self._split(block, tally) if isinstance(block, str) else block:
            if (
                len(row) != width
                or (first := row[0].strip().lower()) in suspects
                or first[0] == "#"
            ):
                if reason := self._why_skipped(row):
                    tally[reason] += 1
                    continue
                if len(row) > width and not is_blank(row[width:]):
                    raise StudioError(
                        f"Data row {self.starts[index] + len(rows) + 1:,} has {len(row)} cells "
                        f"where the table has {width} columns, so a cell that holds the separator "
                        f"may lack its quotes: {quoted([self.separator.join(row)])}."
                    )
                tally["short"] += len(row) < min(width, self.named_width)
                row = row[:width] + [""] * (width - len(row))
            rows.append(row)
        self.count_rows(index, len(rows))
        return rows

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
        counts = {key: self.tally[key] for key in _TALLIES if self.tally[key]}
        return [_TALLIES[key].format(counted(count, "row")) for key, count in counts.items()]

    def _split(self, block: str, tally: Counter[str]) -> list[Row]:
        rows = split_rows(block, self.separator)
        if len(rows) < block.count("\n"):
            tally["lines"] += sum("\n" in "".join(row) for row in rows)
        return rows

    def _why_skipped(self, row: Row) -> str:
        if is_blank(row):
            return "empty"
        if row[0].lstrip().startswith("#") and kind_of(row[0]) != "empty":
            alone = self.width > 1 and len(row) < self.width and len(filled(row)) == 1
            spaced = re.match(r"#+( |$)", row[0].lstrip())
            if alone or (spaced and (len(row) != self.width or 0 in self._layout.typed)):
                return "comment"
        if self._header and self.width > 1:
            cells = filled(row)
            if len(cells) == len(self._header) and list(map(name_key, cells)) == self._header:
                return "header"
        return ""


def _may_have_comments(block: str) -> bool:
    return "#" in block and bool(_COMMENT.search("\n" + block))
