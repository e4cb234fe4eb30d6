"""Finds the longest block of data rows, and the names above it."""

import re
from functools import partial
from itertools import pairwise, takewhile

from mlpstudio.tables.grid import Row
from mlpstudio.tables.layout import Layout, filled, is_comment
from mlpstudio.tables.measures import as_measure, is_unit
from mlpstudio.tables.values import as_number, kind_of, typed_number

SURE_ODDS = 10
_LEAST_ODDS = 0.1  # Most tables have a header.
_DESCRIPTION_ODDS = 3000
_NEAR = 3  # rows
_MOST_DESCRIPTIONS = 12
_SURE_BLOCK = 60  # rows
_MISTYPED = re.compile(r"[<>~]? ?[-+]?(?!1[/0]|1 )\d")
_UNIT = re.compile(r"[(\[].*[)\]]|units?|[-%]?")


def find_header(layout: Layout) -> tuple[int, bool]:
    """How many rows stand above the table, and whether it starts with names."""
    top = layout.rows
    if not layout.typed:
        least = max(
            min(2, layout.width), (layout.usual_filled + 1) // 2 + (layout.usual_filled > 3)
        )
        full = (i for i, row in enumerate(top) if len(filled(row)) >= least)
        start = next((i for i in full if not is_comment(top[i])), 0)
        return start, is_header(layout, start)
    first = longest_block(layout)[0]
    above = range(min(first, len(top) - 1), -1, -1)
    named = _rows_of_names(layout, above)
    named = named or [i for i in above[:4] if _is_commented_names(layout, top[i])]
    if named:
        near = [i for i in named[::-1] if named[0] - i <= _NEAR]
        header = max((top[i] for i in near + named[::-1]), key=partial(_header_score, layout))
        return top.index(header), True
    start = next((i for i in above if layout.is_title(top[i])), -1) + 1
    return min(start, len(top) - 1), len(top) == 1 and is_header(layout, 0)


def _rows_of_names(layout: Layout, above: range) -> list[int]:
    """The nearest ones, which may be several: names, then codes, then units."""
    named: list[int] = []
    for i in above:
        row = layout.rows[i]
        is_names = not is_comment(row) and _is_names(layout, row)
        is_far = named and named[0] - i > _NEAR
        goes_on = is_names or (len(row) == layout.width and layout.is_detail(row))
        if named and (i + 1 in layout.after_gap or (is_far and not goes_on)):
            break
        named += [i] * is_names
    return named


def longest_block(layout: Layout) -> tuple[int, int]:
    """Where the block with most rows of data begins, and how many it has, up to a sure number.
    Details above it can pass for data."""
    start = best = lead = most = 0
    for i, row in enumerate(layout.rows):
        if layout.is_data(row):
            lead += 1
            if lead > most:
                best, most = start, lead
            if lead > _SURE_BLOCK:
                break
        elif starts_table(layout, layout.rows, i, layout.after_gap):
            lead = 0
        elif layout.is_title(row):
            lead -= 1
        if lead <= 0:
            start, lead = i + 1, 0
    return best if most else len(layout.rows), most


def starts_table(layout: Layout, rows: list[Row], at: int, after_gap: set[int]) -> bool:
    """Whether a row holds names, after a gap or a title."""
    is_apart = at in after_gap or len(filled(rows[at - 1])) == 1 < layout.width
    if not (is_apart and layout.count(rows[at])[1] > 1):
        return False
    cells = filled(rows[at])
    return len(set(cells)) > 0.7 * len(cells) and _is_names(layout, rows[at])


def _is_names(layout: Layout, row: Row) -> bool:
    if not (_names_columns(layout, row) and _is_wide(layout, row)):
        return False
    is_odd = len(filled(row)) == 1 or layout.count(row)[0] > 0
    return not (is_odd and layout.is_section_title(row) and layout.has_sections)


def _is_commented_names(layout: Layout, row: Row) -> bool:
    names = uncomment(row)
    return len(names) == layout.width and not layout.count(names)[0] and _is_names(layout, row)


def is_header(layout: Layout, at: int) -> bool:
    if layout.typed:
        return _names_columns(layout, layout.rows[at])
    return layout.odds_of_names(at) > _LEAST_ODDS


def count_descriptions(layout: Layout, header: int) -> int:
    """How many rows below the header hold units, questions, details or a ruled line."""
    places = range(header + 1, min(header + 1 + _MOST_DESCRIPTIONS, len(layout.rows) - 1))
    return sum(1 for _ in takewhile(partial(_is_description, layout), places))


def _is_description(layout: Layout, at: int) -> bool:
    row = layout.rows[at]
    if is_comment(row) or (len(row) == 1 and layout.is_section_title(row)):
        return False
    if all(re.fullmatch(r"[-=:+]+", cell) for cell in filled(row)):
        return len(layout.typed) > 0 and layout.width > 1
    below = layout.below(at)
    cells = {i: cell for i in layout.typed if i < len(row) and (cell := row[i].strip())}
    strange = {i: cell for i, cell in cells.items() if layout.kind(i, cell) == "category"}
    # A word that stands in for a number further down belongs to data.
    body = [other for other in layout.body[-len(below) :] if other != row]
    if any(other[i] == row[i] for i in strange for other in body):
        return False
    if layout.width > 1 and layout.is_detail(row):
        return True
    values, words = layout.count(row)
    is_full = len(filled(row)) > layout.usual_filled / 2
    may_be_typo = is_full and sum(not as_measure(cell) for cell in cells.values()) < 2
    if may_be_typo and any(map(_MISTYPED.match, strange.values())):
        return False
    units = sum(map(is_unit, cells.values()))
    if units > values and all(is_unit(cell) or cell in ("1", "-", "%") for cell in cells.values()):
        return True
    if values or layout.has_usual_labels(row):
        return False
    if layout.odds_of_names(at) > (SURE_ODDS if words else _DESCRIPTION_ODDS):
        return True
    if not words or not any(map(layout.is_data, layout.body)):
        return False
    texts = [cell.strip() for i, cell in enumerate(row) if i not in layout.typed]
    return all(_UNIT.fullmatch(text.lower()) for text in texts) or len({*strange.values()}) > 1


def _is_wide(layout: Layout, row: Row) -> bool:
    enough = len(filled(row)) >= layout.usual_filled / 2
    return enough and len(row) >= min(layout.width - 1, layout.usual_filled)


def _header_score(layout: Layout, row: Row) -> tuple[bool, int, bool, int, bool]:
    names = set(filled(row))
    fits = len(filled(row)) <= layout.width or len(row) == len(layout.rows[-1])
    units = sum(bool(_UNIT.fullmatch(name)) or name.endswith(":") for name in names)
    named = min(len(names) - units, layout.width)
    words = sum(kind_of(cell) == "category" and not _UNIT.fullmatch(cell) for cell in filled(row))
    # A title may hold a comma, but then a space follows it.
    is_prose = row[-1].startswith(" ") > layout.body[-1][-1].startswith(" ")
    is_prose &= any(" " in name for name in names)
    return fits or layout.width > 3, named, len(row) == layout.width, words, not is_prose


def _names_columns(layout: Layout, row: Row) -> bool:
    row = uncomment(row)
    values, words = layout.count(row)
    # Among a few small whole numbers a word may be one more label, as "more" is beside 2 and 4.
    are_few = (len({other[i] for other in layout.body}) <= 5 for i in layout.typed)
    if layout.has_usual_labels(row) and (values or all(are_few)):
        return False
    if len(row) == layout.width - 1 and all(kind_of(cell) == "category" for cell in row):
        # A single cell is more often a title.
        return layout.width > 2 or (row is layout.rows[0] and layout.is_data(layout.rows[1]))
    if words and (words > values or (words == values and row is layout.rows[0])):
        return len(row) >= layout.width or (not values and len(row) > 1)
    if not values:
        # Only the first column has a name, or the others have names such as "null".
        named = [cell for cell in row if kind_of(cell) == "category"]
        return len(named) == len(row) > 1 and len(row) >= layout.width
    return len(row) == layout.width and _counts_columns(layout, row, bool(words))


def _counts_columns(layout: Layout, row: Row, has_words: bool) -> bool:
    """Whether the numbers in a row are names: 0, 1, 2, or years, wavelengths or codes."""
    places = [i for i, kind in layout.typed.items() if kind == kind_of(row[i]) == "number"]
    others = [other for other in layout.body if other is not row]
    names = [typed_number(row[i]) for i in places]
    below = [typed_number(cell) for other in others for i in places if as_number(cell := other[i])]
    steps = {after - before for before, after in pairwise(names)}
    has_corner = not row[0].strip() and all(other[0].strip() for other in others)
    if has_corner and len(names) > 4 and min(steps) > 0:
        return True
    if _lies_apart(layout, row, places):
        return True
    if not below or not all(row[i].strip().isdecimal() for i in places):
        return False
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


def _lies_apart(layout: Layout, row: Row, places: list[int]) -> bool:
    """Whether nearly all of a row's numbers lie far from those that follow, as codes do."""
    at = layout.rows.index(row)
    below = layout.below(at)[:100]
    if len(places) < 3 or len(below) < 10 or len({row[i] for i in places}) <= len(places) / 2:
        return False
    return sum(layout.distance(row, i, below) > 3 for i in places) >= 0.8 * len(places)


def uncomment(header: Row) -> Row:
    """NumPy and gnuplot write the names as a comment."""
    if header[0].startswith("# ") and is_comment(header):
        return [header[0][2:], *header[1:]]
    return header
