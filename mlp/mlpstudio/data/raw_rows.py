"""Rows as people have them, matched to a data set's columns and coded as its `x` is."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.cells import Coder
from mlpstudio.data.dataset import CodedRows, Input, Schema
from mlpstudio.data.readers import listed, positions_of
from mlpstudio.errors import StudioError
from mlpstudio.tables.findings import is_about_a_unit
from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import Progress, ReadOptions, Table, name_key

CHUNK_ROWS = 10_000


class Coded(NamedTuple):
    x: Array
    columns: tuple[Input, ...]  # with any new categories after the known ones
    notes: list[str]


def read_like(
    schema: Schema,
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Table:
    """Read a table, and settle what its own cells leave open as the training table did."""
    given = options or ReadOptions()
    table = _read_sheet_like(schema, path, given, progress)
    if given.sheet is None and schema.origin.header and not _has_inputs(schema, table):
        for sheet in (each for each in table.sheets if each != table.options.sheet):
            with suppress(StudioError):  # a cover or a chart
                other = _read_sheet_like(schema, path, given.edit({"sheet": sheet}), None)
                if _has_inputs(schema, other):
                    return other
    return table


def _has_inputs(schema: Schema, table: Table) -> bool:
    found = {name_key(column.name) for column in table.columns}
    return found.issuperset(map(name_key, schema.input_names))


def _read_sheet_like(
    schema: Schema, path: str | PathLike[str], given: ReadOptions, progress: Progress | None
) -> Table:
    def read(header: bool | None) -> Table:
        chosen = given.edit({"header": header})
        return read_table(Path(path), chosen, progress, usual=schema.origin.options())

    try:
        table = read(given.header)
    except StudioError:
        if schema.origin.header or given.header is not None:
            raise
        return read(False)  # a lone row of words looks like a header with nothing below it
    if given.header is None and (header := _has_header(schema, table)) != table.options.header:
        return read(header)
    return table


def _has_header(schema: Schema, table: Table) -> bool | None:
    """Knowing the columns' names and categories beats the reader's guess."""
    guess = table.options.header
    first_row = [column.name for column in table.columns] if guess else next(table.cells(), [])
    keys = set(map(name_key, first_row))
    if not keys.isdisjoint(name_key(name) for name in schema.input_names if _is_word(name)):
        return True
    if guess and keys.isdisjoint(map(name_key, schema.input_names)):
        return keys.isdisjoint(name_key(n) for column in schema.inputs for n in column.categories)
    return guess or keys.issuperset(map(name_key, schema.input_names))


def _is_word(name: str) -> bool:
    return any(map(str.isalpha, name))


def code_rows(schema: Schema, rows: Any, ranges: Array | None = None) -> Coded:
    """`rows` is a table or its path, a data frame, a dict of values or of columns, a list of
    dicts, or values in the order of the inputs: one row, or a list of rows. `ranges` holds each
    input's lowest and highest training value."""
    if isinstance(rows, CodedRows) and rows.shape[-1:] == (len(schema.inputs),):
        return Coded(np.asarray(rows).reshape(-1, len(schema.inputs)), schema.inputs, [])
    if isinstance(rows, str | PathLike):
        rows = read_like(schema, rows)
    if isinstance(rows, Table):
        return code_table(schema, rows, schema.inputs, ranges)
    if isinstance(rows, Iterable) and not hasattr(rows, "__getitem__"):
        rows = list(rows)
    if hasattr(rows, "columns") or hasattr(rows, "keys"):
        columns = _named_columns(schema, rows)
    elif isinstance(rows, list | tuple) and rows and all(isinstance(r, Mapping) for r in rows):
        columns = _record_columns(schema, rows)
    else:
        columns = _ordered_columns(schema, rows)
    if len({len(values) for values in columns}) > 1:
        raise StudioError("The columns must all hold the same number of values.")
    coders = _coders(schema, schema.inputs, ranges)
    numeric = isinstance(rows, np.ndarray) and rows.dtype.kind in "fiu"
    coded = map(Coder.from_numbers if numeric else Coder.from_values, coders, columns)
    return _assembled(len(columns[0]), coders, coded, [])


def code_table(
    schema: Schema,
    table: Table,
    wanted: Sequence[Input],
    ranges: Array | None,
    trusted: bool = False,
) -> Coded:
    """A `trusted` table is read as a training table is: see `Coder.follow`."""
    names, notes = [column.name for column in wanted], list(table.notes)
    found = [column.name for column in table.columns]
    unnamed = table.options.header is False
    if unnamed or (not schema.origin.header and not set(found) & set(names)):
        positions = _by_position(schema, names, len(found), whole_table=True)
        if positions is None:
            raise StudioError(
                f"With no names to match, the {len(found)} columns of {table.name} cannot be told "
                f"apart; it needs these {len(names)}: {listed(names)}."
            )
        notes.append("With no names to match, the columns are taken in their training order.")
    else:
        positions = positions_of(names, found, table.name)
    if all(column.unit or not table.columns[at].unit for column, at in zip(wanted, positions)):
        # Each unit is checked against the training table's, so there is nothing to warn of.
        notes = [note for note in notes if not is_about_a_unit(note)]
    coders = _coders(schema, wanted, ranges)
    for coder, at in zip(coders, positions):
        coder.follow(table.columns[at], trusted)
    coded = [coder.from_column(table.columns[at]) for coder, at in zip(coders, positions)]
    spelled = {index: np.empty(table.rows) for index, values in enumerate(coded) if values is None}
    for start in range(0, table.rows if spelled else 0, CHUNK_ROWS):
        cells = list(table.cells(start, start + CHUNK_ROWS))
        for index, values in spelled.items():
            texts = (row[positions[index]] for row in cells)
            values[start : start + CHUNK_ROWS] = coders[index].from_values(texts, start)
    columns = (spelled[index] if values is None else values for index, values in enumerate(coded))
    return _assembled(table.rows, coders, columns, notes)


def _coders(schema: Schema, columns: Sequence[Input], ranges: Array | None) -> list[Coder]:
    ends = [()] * len(columns) if ranges is None else ranges.tolist()
    return [Coder(column, schema.origin, each) for column, each in zip(columns, ends)]


def _assembled(rows: int, coders: list[Coder], coded: Iterable[Array], notes: list[str]) -> Coded:
    x = np.empty((rows, len(coders)))
    for index, values in enumerate(coded):
        x[:, index] = values
        coders[index].check_words(x[:, index])
    return Coded(x, tuple(coder.extended_column() for coder in coders), notes)


def _by_position(
    schema: Schema, wanted: list[str], count: int, whole_table: bool = False
) -> list[int] | None:
    """`count` values are the wanted ones, or the training table's with or without its targets."""
    everything = list(schema.origin.columns or (*schema.input_names, *schema.targets))
    layouts = [everything] * whole_table
    layouts += [[name for name in everything if name not in schema.targets]]
    layouts += [[name for name in everything if name in set(wanted)]]
    for layout in layouts:
        places = {name: position for position, name in enumerate(layout)}
        if len(layout) == count and places.keys() >= set(wanted):
            return [places[name] for name in wanted]
    return None


def _named_columns(schema: Schema, rows: Any) -> list[Any]:
    names = list(rows.columns if hasattr(rows, "columns") else rows.keys())
    numbered = names and names == list(range(len(names))) and "0" not in schema.input_names
    if numbered and not isinstance(rows, Mapping):  # a data frame that was given no names
        return _ordered_columns(schema, np.asarray(rows))
    columns = (rows[names[at]] for at in positions_of(schema.input_names, names, "The input"))
    return [_as_column(values) for values in columns]


def _as_column(values: Any) -> Any:
    if isinstance(values, list | tuple):
        return values
    return np.asarray(values) if np.ndim(values) else [values]


def _record_columns(schema: Schema, records: Sequence[Mapping[Any, object]]) -> list[Any]:
    keys_of: dict[tuple[object, ...], list[object]] = {}
    rows = []
    for number, record in enumerate(records, 1):
        keys = tuple(record)
        if keys not in keys_of:
            keys_of[keys] = [
                keys[at] for at in positions_of(schema.input_names, keys, f"Row {number}")
            ]
        rows.append([record[key] for key in keys_of[keys]])
    return list(zip(*rows))


def _ordered_columns(schema: Schema, rows: Any) -> list[Any]:
    names = schema.input_names
    try:
        plain = isinstance(rows, np.ndarray) or all(c.kind == "number" for c in schema.inputs)
        cells = np.asarray(rows, None if plain else object)
        if cells.dtype.kind == "U":  # keep numbers from becoming text with a decimal point
            cells = np.asarray(rows, object)
    except ValueError:
        raise StudioError("The rows must all hold the same number of values.") from None
    if cells.ndim < 2:
        if cells.dtype == object and any(np.ndim(cell) for cell in cells.flat):
            raise StudioError("The rows must all hold the same number of values.")
        cells = cells.reshape((-1, len(names)) if len(names) == 1 or not cells.size else (1, -1))
    count = cells.shape[-1]
    positions = range(count) if count == len(names) else _by_position(schema, names, count)
    if positions is None or cells.ndim > 2:
        raise StudioError(f"Each row needs {len(names)} values ({listed(names)}), not {count}.")
    return [cells[:, position] for position in positions]
