"""Guesses the separator, as the one that gives the most even table."""

from mlpstudio.tables import limits
from mlpstudio.tables.aligned import Alignment
from mlpstudio.tables.grid import MOST_TITLES, Grid, is_blank, split_rows, usual_width
from mlpstudio.tables.values import kind_of

_SEPARATORS = "\t;,| "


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
    rows = split_rows(text, separator)
    is_aligned = False
    if separator == " ":
        alignment = Alignment(text)
        alignment.resplit(text, rows)
        is_aligned = bool(alignment.cuts) and "  " in text
    rows = [row for row in rows if not is_blank(row)]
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
        return (
            (0.75 if is_aligned else 0.6) * even
            + 1.3 * whole_share
            + 0.3 * has_names * (even == 1 or whole > 0)
        )
    return even + whole_share + 0.3 * has_names
