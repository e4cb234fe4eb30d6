"""Finds what stands below a table."""

import re

from mlpstudio.tables.grid import Row, is_blank
from mlpstudio.tables.header import starts_table
from mlpstudio.tables.layout import Layout, filled, is_rule
from mlpstudio.tables.table import name_key
from mlpstudio.tables.values import kind_of

_MOST_FOOTERS = 200
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt(ergebnis|summe)?|totaal|totale|total général|suma"
    r"|average|mean|median|mittelwert|moyenne|promedio|sd|std\.? ?dev\.?|итого|合计|合計)"
    r"( ?\(.*\))? ?:?"
)
_REMARK = re.compile(
    r"[#*©(]|```|\[\d+( rows|$)|[^\W\d][\w ]*: |(source|notes?|generated|exported|end of)\b"
)


def count_footer(layout: Layout, tail: list[Row], after_gap: set[int], names: list[str]) -> int:
    """How many rows lie below the block: remarks, a legend or another table."""
    stop = len(tail)
    breaks = after_gap | {at for at, row in enumerate(tail) if is_blank(row[1:])}
    near_breaks = {at + k for at in breaks for k in range(3)} & {*range(1, stop)}
    for at in sorted(near_breaks, reverse=True):
        if [name_key(cell) for cell in filled(tail[at])] == names:
            break  # The same table goes on.
        if starts_table(layout, tail, at, after_gap) and not tail[at][0].startswith("#"):
            stop = at
    for at in range(stop - 1, max(stop - 1 - _MOST_FOOTERS, 0), -1):
        row = tail[at]
        values, words = layout.count(row)
        has_values = values > 0 and len(row) == layout.width
        is_data = has_values or not layout.typed or layout.is_data(row)
        is_lone = stop < len(tail) and len(filled(row)) == 1 < layout.usual_filled - 2
        is_jotting = is_lone or (words > values and len(row) < layout.width)
        is_apart = not is_data and (at in after_gap or is_jotting)
        if is_apart or is_rule(row) or _is_footer(layout, tail, at - len(tail)):
            stop = at
        elif is_data:
            break
    return len(tail) - stop


def _is_footer(layout: Layout, tail: list[Row], at: int) -> bool:
    row = tail[at]
    cells = filled(row)
    labels = [cell for cell in cells if kind_of(cell) == "category"]
    if not labels:
        return False
    text = labels[0]
    place = [cell.strip() for cell in row].index(text)
    above = [
        other[place].strip()
        for other in layout.body + tail[:at][-200:]
        if other is not row and place < len(other) and len(other) == layout.width
    ]
    if layout.width == 1:
        return place in layout.typed and bool(_REMARK.match(text.lower()))
    if _SUMMARY.fullmatch(name_key(text)):
        # "Average" is also a grade, but then it stands among labels that repeat.
        is_total = not re.match("aver|me|mi|mo|pro|s[dt]", text.lower()) or place in layout.typed
        among_names = place == 0 and len(set(above)) > len(above) / 2
        among_names &= text.lower() != "sd"  # South Dakota
        return text not in above and len(labels) == 1 and (is_total or among_names)
    # Between spaces, a remark may have as many words as a row has cells.
    is_labelled = layout.separator == " " and text.endswith(":")
    has_values = layout.count(row)[0] > 0 and not is_labelled
    if text != cells[0] or (has_values and len(row) == layout.width):
        return False
    usual_remarks = sum(bool(_REMARK.match(cell.lower())) for cell in above) > len(above) / 2
    if _REMARK.match(text.lower()) and not usual_remarks:
        return len(cells) <= 2 or len(row) != layout.width or is_labelled
    words = len(text.split())
    if len(cells) > 1 or (words < 3 and len(row) == layout.width):
        return False
    usual_words = sorted(len(cell.split()) for cell in above)[len(above) // 2] if above else 1
    return place in layout.typed or words > usual_words + 2
