"""Reads a file or pasted cells as a table."""

import io
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from mlpstudio.errors import StudioError
from mlpstudio.plurals import counted
from mlpstudio.provenance import legible
from mlpstudio.tables import limits
from mlpstudio.tables.body import Body
from mlpstudio.tables.codes import missing_codes
from mlpstudio.tables.columns import ColumnReader
from mlpstudio.tables.conventions import Conventions
from mlpstudio.tables.findings import Findings
from mlpstudio.tables.grid import Grid
from mlpstudio.tables.measures import as_measure
from mlpstudio.tables.separator import unwrap
from mlpstudio.tables.source import open_file, open_text
from mlpstudio.tables.table import Kind, Progress, ReadOptions, Spelling, Table, name_key
from mlpstudio.tables.totals import Totals
from mlpstudio.tables.values import (
    OTHER_MARK,
    USUAL_SPELLING,
    as_compact_date,
    as_date,
    as_serial_date,
    is_missing,
)
from mlpstudio.tables.wording import quoted, quoted_rows

_T = TypeVar("_T")
_OPENING_SHARE = 0.2


def read_table(
    path: str | Path,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    usual: ReadOptions | None = None,
) -> Table:
    """Read a file, guessing whatever `options` leaves open.

    `progress` gets the share that is done, and may raise to cancel. For rows to predict, `usual`
    holds the training table's options, which settle what this file leaves ambiguous.
    """
    path = Path(path)
    name = legible(path.name or str(path))
    table = _read(partial(open_file, path), name, options, progress, usual)
    return replace(table, path=path.absolute())


def read_text(
    text: str,
    name: str = "Pasted cells",
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    usual: ReadOptions | None = None,
) -> Table:
    """Read pasted cells as `read_table` reads a file."""

    def open_grid(options: ReadOptions, progress: Progress) -> Grid:
        limits.check(len(text) / 1e6, limits.MAX_FILE_MB, "MB of text")
        data = io.BytesIO(text.encode(errors="replace"))
        return open_text(io.TextIOWrapper(data, "utf-8"), len(text), options, progress)

    return _read(open_grid, name, options, progress, usual)


def parse_value(
    text: str, kind: Kind, spelling: Spelling = USUAL_SPELLING, unit: str = ""
) -> float:
    """One cell as a column of that spelling and unit holds it, and NaN for a missing value."""
    if kind == "empty" or is_missing(text):
        return math.nan
    if kind == "date":
        date = as_date(text, spelling) or as_compact_date(text)
        if date := date or (as_serial_date(text) if spelling.serial_dates else None):
            has_dots = "." in text.strip()[:3]
            return date.value(has_dots if spelling.day_first is None else spelling.day_first)
    elif kind == "number" and (measure := as_measure(text)):
        value = measure.value(OTHER_MARK.get(spelling.decimal or ".", ""), unit)
        if math.isfinite(value):
            return math.nan if value in spelling.missing_codes else value
    if spelling.has_text:
        return math.nan
    raise StudioError(f"{quoted([text])} is not a {'date' if kind == 'date' else 'number'}.")


def _read(
    open_grid: Callable[[ReadOptions, Progress], Grid],
    name: str,
    options: ReadOptions | None,
    progress: Progress | None,
    usual: ReadOptions | None,
) -> Table:
    options = options or ReadOptions()
    report = progress or (lambda share: None)
    try:
        grid = open_grid(options, lambda share: report(share * _OPENING_SHARE))
        unwrap(grid, options.separator)
        body = Body(grid, options)
        conventions = Conventions(
            options.edit(_declared(grid, options)), usual, grid.separator, grid.typed
        )
        kinds = grid.kinds | _by_position(options.kinds, body.names)
        literal = grid.literal | _by_position(options.literal, body.names)
        reader = ColumnReader(body, conventions, kinds, literal)
        reader.read(lambda share: report(_OPENING_SHARE + share * (1 - _OPENING_SHARE)))
        if not grid.header and _drop_totals(reader, options):
            reader = ColumnReader(body, conventions, kinds, literal)
            reader.read(lambda share: report(1.0))
        if not body.starts[-1]:
            raise StudioError(f"The table has no rows of data, only {quoted(body.names)}.")
    except StudioError as error:
        if type(error) is not StudioError:  # The caller's own, raised to cancel.
            raise
        raise StudioError(f"{name}: {error}") from error
    table = _finish(name, grid, reader, options)
    report(1.0)
    return table


def _declared(grid: Grid, options: ReadOptions) -> dict[str, bool]:
    return {name: value for name, value in grid.date_order.items() if options.at(name) is None}


def _drop_totals(reader: ColumnReader, options: ReadOptions) -> bool:
    body, totals = reader.body, Totals(reader)
    count, rows = totals.at_the_end() if options.skip_footer is None else 0, body.starts[-1]
    body.skip_footer += count
    if places := sorted({*totals.between(), *range(rows - count, rows)}):
        shown = quoted_rows(body.drop(places))
        body.notes.append(f"Skipped {counted(len(places), 'row')} summing up other rows: {shown}.")
    return bool(places)


def _by_position(settings: Mapping[str, _T], names: list[str]) -> dict[int, _T]:
    keyed = {name_key(name): value for name, value in settings.items()}
    return {i: keyed[key] for i, key in enumerate(map(name_key, names)) if key in keyed}


def _missing_codes(reader: ColumnReader, options: ReadOptions) -> dict[int, tuple[float, ...]]:
    numbers = {i: reader.column(i) for i, scan in enumerate(reader.scans) if scan.kind == "number"}
    if "*" in options.missing_codes:
        codes = dict.fromkeys(numbers, options.missing_codes["*"])
    else:  # Rows to predict get the codes of the training table, whatever else they hold.
        codes = {} if reader.conventions.usual else missing_codes(numbers)
    return codes | _by_position(options.missing_codes, reader.body.names)


def _finish(name: str, grid: Grid, reader: ColumnReader, options: ReadOptions) -> Table:
    body = reader.body
    findings = Findings(reader, grid.roles, _missing_codes(reader, options))
    columns = findings.columns
    notes = grid.notes + body.notes + body.tally_notes()
    while len(columns) > body.top.named_width and reader.scans[len(columns) - 1].saw_only_blanks:
        columns.pop()
    if dropped := body.width - len(columns):
        notes.append(f"Skipped {counted(dropped, 'empty column')} without a name at the right.")
    kinds = [column.kind for column in columns]
    if kinds == ["category"] and grid.is_delimited and not options.separator:
        notes.append(
            "No separator parts the rows evenly, so each is one cell; set it if there is one."
        )
    if (
        not body.top.has_header
        and body.starts[-1] < len(kinds) / 4
        and kinds[:2] == ["category", "number"]
    ):
        notes.append("Each row is read as one example; if each column is one, transpose the table.")
    spellings = [column.spelling for column in columns]
    earliest = {each.earliest_year for each in spellings} - {Spelling.earliest_year}
    resolved = {
        "sheet": grid.sheet,
        "encoding": grid.encoding,
        "separator": grid.separator if grid.is_delimited else None,
        "skip_rows": body.top.skip_rows,
        "skip_footer": body.skip_footer,
        "header": body.top.has_header,
        "kinds": options.kinds,
        "literal": findings.literal,
        "missing_codes": options.missing_codes,
        "year_first": any(each.year_first for each in spellings) or options.year_first,
        "earliest_year": min(earliest, default=options.earliest_year),
    }
    return Table(
        name,
        body.starts[-1],
        tuple(columns),
        tuple(notes + findings.notes()),
        grid.sheets,
        ReadOptions.checked(resolved | reader.conventions.resolved(reader.scans)),
        partial(body.cells, width=len(columns)),
        _row_number=grid.row_number,
    )
