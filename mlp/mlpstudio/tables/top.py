"""Takes the titles, the header and the descriptions below it off the top of a table."""

import re

from mlpstudio.errors import StudioError
from mlpstudio.plurals import counted
from mlpstudio.tables import orange
from mlpstudio.tables.grid import MOST_TITLES, Grid, Row
from mlpstudio.tables.header import SURE_ODDS, count_descriptions, find_header, is_header, uncomment
from mlpstudio.tables.layout import Layout, filled
from mlpstudio.tables.names import column_names, fitted_header, with_groups, with_parts
from mlpstudio.tables.table import ReadOptions, name_key
from mlpstudio.tables.values import kind_of
from mlpstudio.tables.wording import quoted, quoted_rows

SAMPLE_ROWS = 200


class Top:
    """Removes from `head` all that stands above the data, and names the columns."""

    def __init__(self, head: list[Row], gaps: set[int], grid: Grid, options: ReadOptions) -> None:
        self.notes: list[str] = []
        given = options.skip_rows or 0
        if given >= len(head):
            raise StudioError(f"No rows are left after skipping {given:,}.")
        if grid.separator == " ":
            _join_comment_marks(head[given : given + MOST_TITLES], len(head[-1]))
        declared = 0 if given or options.header is False else orange.read_header(head, grid)
        layout = self.layout = Layout(head[given : given + MOST_TITLES], gaps, grid.separator)
        if grid.header or options.skip_rows is not None:
            at, has_header = 0, grid.header or is_header(layout, 0)
        else:
            at, has_header = find_header(layout)
        skip = self.skip_rows = given + at
        self.has_header = has_header if options.header is None else options.header
        if skip:
            shown = quoted_rows(head[:skip])
            self.notes.append(f"Skipped {counted(skip, 'row')} above the table: {shown}.")
        # What may come again above each page or section, and the first cells of such rows.
        self.descriptions: list[Row] = []
        self.openings = {"", *(row[0].strip().lower() for row in head[:skip][-3:])}
        header = uncomment(head[skip]) if self.has_header else []
        if header and skip:
            header = with_groups(header, head[skip - 1])
        del head[: skip + self.has_header + declared]
        is_guess = not grid.header and options.header is None and layout.width > 1
        if header and is_guess and not layout.typed and layout.odds_of_names(at) < SURE_ODDS:
            self.notes.append(
                f"Among texts, the first row is taken for column names: {quoted(filled(header))}; "
                "turn the header off if it is data."
            )
        if header and not grid.header and (count := count_descriptions(layout, at)):
            self.notes.append(
                f"Skipped {counted(count, 'row')} of units or further names: "
                f"{quoted_rows(head[:count])}."
            )
            self.descriptions = [filled(row) for row in head[:count] if not layout.count(row)[0]]
            for _ in range(count):
                header = with_parts(header, head.pop(0))
        self._name_columns(header, head[:SAMPLE_ROWS])

    def _name_columns(self, header: Row, rows: list[Row]) -> None:
        in_words = not any(kind_of(cell) == "number" for cell in header[:100])
        # What a repeated header looks like. A row of numbers may be data even where it is the same.
        self.name_keys = [name_key(cell) for cell in filled(header)] if in_words else []
        firsts = header + [cell for row in self.descriptions for cell in row[:1]]
        self.openings |= {cell.strip().lower() for cell in firsts}
        if not header:
            self.notes.append("The first row is read as data, so the columns are named by number.")
        elif not in_words:
            self.notes.append(f"The first row is read as column names: {quoted(filled(header))}.")
        if header:
            header, notes = fitted_header(header, rows, self.layout)
            self.notes += notes
        width = max(self.layout.width, len(header))
        self.named_width = max((i + 1 for i, c in enumerate(header) if c.strip()), default=width)
        self.names, renamed = column_names(header, width)
        if renamed:
            self.notes.append(f"Columns that share a name are numbered: {quoted(renamed)}.")


def _join_comment_marks(rows: list[Row], width: int) -> None:
    """Between spaces, the mark that starts a comment is no cell of its own."""
    for row in rows:
        if row[0] in ("#", "%", "//") and len(row) > 1:
            row[:2] = [f"{row[0]}  {row[1]}"]  # two spaces, as "# of" starts a name
        elif re.match(r"#\(?[^\W\d]+\b(?![/!?])", row[0]) and len(row) != width:
            row[0] = f"# {row[0][1:]}"
