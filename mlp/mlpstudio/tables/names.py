"""Makes the columns' names from one or two rows of header."""

import unicodedata
from collections import Counter
from itertools import accumulate

from mlpstudio.errors import StudioError
from mlpstudio.tables.grid import Row
from mlpstudio.tables.layout import Layout
from mlpstudio.tables.table import name_key

ROW_NAME = "row name"


def with_groups(header: Row, above: Row) -> Row:
    """Tell repeated names apart by the merged cells above them: Before weight, After weight."""
    if len(above) != len(header) or sum(bool(cell.strip()) for cell in above) < 2:
        return header
    groups: list[str] = list(accumulate(above, _spread))
    uses = Counter(map(name_key, header))
    return [
        f"{group} {name}" if name.strip() and uses[name_key(name)] > 1 else name or top
        for group, name, top in zip(groups, header, above)
    ]


def _spread(before: str, cell: str) -> str:
    return cell.strip() or before


def with_parts(header: Row, below: Row) -> Row:
    """A name that is merged across columns gives way to the names of its parts below it."""
    if len(below) != len(header):
        return header
    uses = Counter(name.strip() for name in header)
    if (
        all(map(str.strip, header[1:])) and max(uses.values()) > 1
    ):  # A name may also be written out above each of its parts.
        return [
            f"{name} {part}" if uses[name.strip()] > 1 else name
            for name, part in zip(header, below)
        ]
    parts = [not name.strip() and any(map(str.isalpha, part)) for name, part in zip(header, below)]
    merged = [
        part if is_part or (next_is_part and part.strip()) else name
        for name, part, is_part, next_is_part in zip(header, below, parts, [*parts[1:], False])
    ]
    return with_groups(merged, header) if any(parts) else header


def fitted_header(header: Row, rows: list[Row], layout: Layout) -> tuple[Row, list[str]]:
    """A header with more or fewer names than the rows have cells, placed above them."""
    width = max(map(len, rows), default=len(header))
    if layout.separator == " " and len(header) > width:
        note = "There are more names than columns, so the last ones are joined."
        return [*header[: width - 1], " ".join(header[width - 1 :])], [note]
    width = layout.width
    if len(header) >= width or not any(row[-1].strip() for row in rows if len(row) == width):
        return header, []
    if len(header) < width - 1:
        raise StudioError(
            f"The table has {len(header)} column names but {width} cells in most rows; "
            "check its separator, and that cells holding the separator are in quotes."
        )
    firsts, lasts = [row[0] for row in rows], [row[-1] for row in rows]
    is_split = layout.separator == "," and all(map(str.isdecimal, lasts))
    if is_split and firsts[0].isdecimal() and int(firsts[0][:9]) > 1:
        raise StudioError(
            "The rows have one more cell than there are column names, as when a decimal "
            "comma lacks its quotes; save the table with semicolons."
        )
    if len(set(firsts)) == len(firsts):
        return [ROW_NAME, *header], ["The first column has no name, and is read as names of rows."]
    is_first = len(set(firsts)) < len(set(lasts)) / 2  # A class has few values.
    note = (
        "The rows have one more cell than there are names, so the names may be shifted; "
        f"the {'first' if is_first else 'last'} column is left without one."
    )
    return [ROW_NAME] * is_first + header, [note]


def column_names(header: Row, width: int) -> tuple[list[str], list[str]]:
    """A different name for each column, and notes on those that changed."""
    names, notes = [], []
    taken: Counter[str] = Counter()
    for i in range(width):
        name = " ".join(unicodedata.normalize("NFC", header[i]).split()) if i < len(header) else ""
        name = given = name or (ROW_NAME if header and i == 0 else f"column {i + 1}")
        while taken[name_key(name)]:
            taken[name_key(given)] += 1
            name = f"{given} ({taken[name_key(given)]})"
        taken[name_key(name)] += 1
        if name != given:
            notes.append(name)
        names.append(name)
    return names, notes
