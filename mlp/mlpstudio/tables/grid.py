"""Text cut into blocks, and blocks split into cells.

A block takes a few milliseconds to work through, so other threads run between blocks.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from mlpstudio.tables import limits
from mlpstudio.tables.table import Kind, Role
from mlpstudio.tables.values import kind_of

Row = list[str]

BLOCK_LENGTH = 1 << 17
# Work is done column by column, which is slow on fewer rows than this.
_FEWEST_LINES = 32
_LONGEST_BLOCK = 1 << 22
_QUOTED = r'"((?:[^"]++|"")*+)"'
_WORD = re.compile(rf"{_QUOTED}(?=[ \t\n])|([^ \t\n]+)|\n")
_SEPARATORS = "\t;,| "
_STARTS_AS_NUMBER = re.compile(r"[-+ ]*\.?\d")
MOST_TITLES = 1000


@dataclass
class Grid:
    """Delimited text, which every format is turned into, and what the format itself declares."""

    blocks: list[str]
    separator: str
    notes: list[str] = field(default_factory=list)
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    is_delimited: bool = False
    # The file holds real numbers and not only their text, so 1.234 cannot mean 1234.
    typed: bool = False
    may_be_orange: bool = False
    header: bool | None = None
    kinds: dict[int, Kind] = field(default_factory=dict)
    roles: dict[int, Role] = field(default_factory=dict)
    literal: dict[int, tuple[str, ...]] = field(default_factory=dict)
    date_order: dict[str, bool] = field(default_factory=dict)  # day_first and year_first


def cut_blocks(stream: io.TextIOBase) -> Iterator[str]:
    """Whole lines, cut outside quotes. The stream has already made every line end a \\n."""
    while first := stream.read(BLOCK_LENGTH):
        pieces = [first]
        lines, quotes, length, patience = first.count("\n"), first.count('"'), 0, BLOCK_LENGTH
        line_length = len(first) - first.rfind("\n")
        while line := stream.readline(limits.MAX_ROW_LENGTH + 1):
            limits.check(line_length + len(line), limits.MAX_ROW_LENGTH, "characters in a row")
            pieces.append(line)
            lines, quotes, length = lines + 1, quotes + line.count('"'), length + len(line)
            line_length = 0
            if lines >= _FEWEST_LINES or length > _LONGEST_BLOCK:
                patience -= len(line)  # A stray quote, as in 5", never closes.
                if quotes % 2 == 0 or patience < 0:
                    break
        block = "".join(pieces).replace("\0", "").replace("\ufeff", "").replace("\x1a", "")
        yield block if block.endswith("\n") else block + "\n"


def join_blocks(rows: Iterable[Row], width: int) -> Iterator[str]:
    """Rows as blocks of tab-separated text."""
    rows = iter(rows)
    while batch := list(islice(rows, max(_FEWEST_LINES, 16_000 // max(width, 1)))):
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(batch)
        yield text.getvalue().replace("\0", "").replace("\r", "")


def split_rows(block: str, separator: str) -> list[Row]:
    # split() would also part 1 234 at its no-break space.
    is_unquoted = '"' not in block or _has_dittos(block, separator)
    if is_unquoted and (separator != " " or block.isascii()):
        mark = None if separator == " " else separator
        return [line.split(mark) for line in block[:-1].split("\n")]
    if separator == " ":
        return _split_words(block)
    if f'{separator} "' not in block:
        try:
            reader = csv.reader(io.StringIO(block), delimiter=separator, strict=True)
            return [row for row in reader]  # noqa: C416  list() would hold the GIL throughout.
        except (csv.Error, ValueError):
            pass
    return _split_loosely(block, separator)


def _has_dittos(block: str, separator: str) -> bool:
    """Whether every quote is a cell by itself, in lines that are whole rows as they stand."""
    mark, start = None if separator == " " else separator, block.index('"')
    if block[start + 1] not in (separator, "\n"):
        return False
    rows = [line.split(mark) for line in block[:-1].split("\n")]
    quoted = [row for row in rows if '"' in "".join(row)]
    are_alone = sum(row.count('"') for row in quoted) == block.count('"')
    return are_alone and set(map(len, quoted)) == {usual_width(rows)}


def _split_loosely(block: str, separator: str) -> list[Row]:
    """Allows padding around quotes. A quote that does not close its cell is plain text.

    The csv module would let such a quote swallow the rows below it.
    """
    end = re.escape(separator) + r"\n"
    rows: list[Row] = []
    row: Row = []
    for match in re.finditer(rf"(?: *+{_QUOTED} *+|([^{end}]*+))([{end}])", block):
        inside, bare, mark = match.groups()
        row.append(bare if inside is None else inside.replace('""', '"'))
        if mark == "\n":
            rows.append(row)
            row = []
    return rows


def _split_words(block: str) -> list[Row]:
    rows: list[Row] = [[]]
    for match in _WORD.finditer(block):
        if match[0] == "\n":
            rows.append([])
        else:
            rows[-1].append(match[2] or match[1].replace('""', '"'))
    return rows[:-1]


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def usual_width(rows: list[Row]) -> int:
    """The number of cells in most rows. Titles are narrow and wordy, so they count for less."""
    weights: Counter[int] = Counter()
    for row in rows:
        has_number = any(map(_STARTS_AS_NUMBER.match, row[:2] + row[-1:]))
        weights[len(row)] += min(len(row), 3) * (1 + has_number)
    return max(weights, key=lambda n: (weights[n], n), default=0)


def guess_separator(block: str) -> str:
    """The separator that gives rows of one width, and leaves most numbers and dates whole."""
    lines = [line for line in block.split("\n", MOST_TITLES)[:-1] if line.strip(_SEPARATORS)]
    lines = [line for line in lines if not line.startswith("# ")] or lines
    if not lines:
        return max(_SEPARATORS, key=block.count)
    # The top may be all titles, so most lines are taken from further down.
    count = min(max(20_000 * len(lines) // sum(map(len, lines)), 3), 120)
    sample = lines if len(lines) <= count else lines[: count // 6 + 1] + lines[count // 6 - count :]
    text = "\n".join(sample) + "\n"
    for separator in _SEPARATORS[:-1]:
        if '"' not in text:
            limits.check_shape(0, min(line.count(separator) for line in sample[-2:]) + 1)
    best = max(_SEPARATORS, key=lambda separator: _score(text, separator))
    # One name above 1,5 and 2,25 heads a single column.
    name, *cells = map(kind_of, sample)
    if name == "category" and cells and "category" not in cells and best not in sample[0]:
        return _SEPARATORS[0]
    return best


def unwrap(grid: Grid, wanted: str | None) -> None:
    """A spreadsheet that opens a CSV file with the wrong separator puts each row in one cell."""
    first = grid.blocks[0] if grid.blocks else ""
    top = first[: first.rfind("\n", 0, 20_000) + 1]
    rows = [row for row in split_rows(top, grid.separator) if not is_blank(row)][:50]
    if grid.header or len(rows) < 2 or any(len(row) > 1 for row in rows):
        return
    text = "".join(row[0] + "\n" for row in rows)
    inner = guess_separator(text)
    widths = {len(row) for row in split_rows(text, inner)}
    if inner == " " or wanted not in (None, inner) or len(widths) > 1 or widths == {1}:
        return
    if kind_of(rows[0][0]) == "category":
        grid.blocks = [
            "".join(grid.separator.join(row) + "\n" for row in split_rows(block, grid.separator))
            for block in grid.blocks
        ]
        grid.separator = inner
        grid.notes.append("Each row stood in a single cell, and is split into columns.")


def _score(text: str, separator: str) -> float:
    rows = [row for row in split_rows(text, separator) if not is_blank(row)]
    width = usual_width(rows)
    if width <= 1:
        return 0.7
    fitting = [row[:200] for row in rows if len(row) == width]
    cells = [cell for row in fitting for cell in row if cell]
    whole = sum(len(cell) + 1 for cell in cells if kind_of(cell) in ("number", "date"))
    whole_share = whole / max(1, sum(len(cell) + 1 for cell in cells))
    has_names = all(kind_of(cell) in ("category", "empty") for cell in fitting[0])
    even = len(fitting) / len(rows)
    # A tab is hardly ever part of a cell.
    if sum("\t" in "".join(map(str.strip, row)) for row in fitting) > len(fitting) / 2:
        return 0.5 * even
    if separator == " ":  # Spaces turn up in any text, so they need more to show for it.
        return 0.6 * even + 1.3 * whole_share + 0.3 * has_names * (even == 1 or whole > 0)
    return even + whole_share + 0.3 * has_names
