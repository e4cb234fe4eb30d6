"""Knows a printed report, whose small tables would be read as one."""

from collections import Counter
from itertools import groupby, pairwise

from mlpstudio.errors import StudioError
from mlpstudio.tables.grid import Row, usual_width
from mlpstudio.tables.layout import is_comment
from mlpstudio.tables.values import kind_of

_LONGEST_REPORT = 20_000  # cells
_FEWEST_ROWS = 10  # A run of numbers this long is worth opening, whatever stands around it.


def refuse_report(rows: list[Row], separator: str) -> None:
    """Refuse short runs of numbers whose widths take turns, or where no width prevails."""
    if sum(map(len, rows)) > _LONGEST_REPORT:
        return
    is_printed = separator == " " or usual_width(rows) == 1
    if is_printed:
        rows = [" ".join(row).split() for row in rows]
    counts = [sum(kind_of(cell) == "number" for cell in row) for row in rows if not is_comment(row)]
    runs = [list(run) for has_numbers, run in groupby(counts, bool) if has_numbers]
    # One line with a number or two is prose.
    tables = [run for run in runs if len(run) > 1 or run[0] > 2]
    widths = [max(run) for run in tables]
    if max(map(len, tables), default=0) >= _FEWEST_ROWS or sum(map(len, runs)) < len(counts) / 4:
        return
    uses = Counter(count for count in counts if count > 1)
    prevails = max(uses.values(), default=0) > uses.total() * 2 / 3
    take_turns = is_printed and sum(a != b for a, b in pairwise(widths)) > 4
    # Settings have one number each, or now and then two.
    are_several = sum(max(run) > 2 or run.count(2) > 1 for run in tables) > 1
    are_unlike = len(set(widths)) > (1 if is_printed else 2)
    if take_turns or (are_several and are_unlike and not prevails):
        raise StudioError(
            "This is a report with several small tables that have different columns; "
            "paste the one that you want, or save it in a file of its own."
        )
