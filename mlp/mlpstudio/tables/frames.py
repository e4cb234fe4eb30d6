"""A data frame or arrays as the table that they would be if saved as CSV.

Columns of numbers are taken as they are. The others go through the table reader, so that dates,
missing marks and spellings mean the same as in a file.
"""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.tables.codes import missing_codes
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import Column, ReadOptions, Table, name_key
from mlpstudio.tables.totals import may_hold_totals

NamedValues = list[tuple[str, Array]]
_LAYOUT = {"separator": ",", "header": True, "skip_rows": 0}


def named_values(data: Any, letter: str = "x") -> NamedValues:
    """The columns of a data frame, a dict of columns, a list of dicts, a series or an array.
    Those without a name are called after `letter`."""
    pairs: Iterable[tuple[object, Any]]
    if isinstance(data, Mapping) or (hasattr(data, "columns") and hasattr(data, "items")):
        pairs = data.items()
    elif hasattr(data, "columns"):  # polars, or Arrow, whose `columns` are the values
        pairs = ((name, data[name]) for name in getattr(data, "column_names", data.columns))
    elif fields := getattr(getattr(data, "dtype", None), "names", None):
        pairs = ((name, data[name]) for name in fields)
    elif isinstance(data, Sequence) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        pairs = ((name, [row.get(name) for row in data]) for name in names)
    elif (values := _array(data)).ndim == 1 or values.shape[1:] == (1,):
        pairs = [(getattr(data, "name", None) or letter, values.ravel())]
    elif values.ndim == 2:
        columns = np.ascontiguousarray(values.T)
        pairs = ((f"{letter}{number}", each) for number, each in enumerate(columns, 1))
    else:
        raise StudioError(
            f"The data should be a name, a path, a data frame or rows of values, not this "
            f"{type(data).__name__}."
        )
    return [(str(name), _array(values)) for name, values in pairs]


def _array(values: Any) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise StudioError("The rows must all hold the same number of values.") from None
    # In a list of words and numbers, NumPy would turn the numbers into words.
    return np.asarray(values, object) if array.dtype.kind == "U" else array


def table_of(named: NamedValues, name: str = "data", options: ReadOptions | None = None) -> Table:
    _check_lengths([values for _, values in named])
    options = (options or ReadOptions()).edit(_LAYOUT)
    # As in a file, names are tidied and empty rows are skipped.
    table = _read(
        [title for title, _ in named], [[0]] * len(named), name, ReadOptions().edit(_LAYOUT)
    )
    filled = np.logical_or.reduce([~_missing(values) for _, values in named])
    kept = slice(None) if filled.all() else filled
    given = {column.name: values[kept] for column, (_, values) in zip(table.columns, named)}

    numbers = _plain_numbers(given, options)
    texts = {title: _texts(values) for title, values in given.items() if title not in numbers}
    if options.skip_footer or may_hold_totals(list(numbers.values()), list(texts.values())):
        return _read(given, map(_texts, given.values()), name, options)
    rows = np.arange(np.count_nonzero(filled))
    if texts:
        # Numbering the rows shows which of them the reader drops, such as a repeated header.
        unused = "n" * (max(map(len, texts)) + 1)
        table = _read(
            [unused, *texts],
            [rows.tolist(), *texts.values()],
            name,
            options.edit({"skip_footer": 0}),
        )
        rows = table.columns[0].values.astype(np.intp)
    read = dict(zip(texts, table.columns[1:]))

    def cells(start: int, stop: int) -> Iterator[list[str]]:
        return map(list, zip(*(_texts(values[rows[start:stop]]) for values in given.values())))

    columns = (read.get(title) or _numbers(title, numbers[title][rows]) for title in given)
    return replace(table, rows=len(rows), columns=tuple(columns), _cells=cells)


def _check_lengths(columns: list[Array]) -> None:
    shapes = {values.shape for values in columns}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        counts = " and ".join(sorted({f"{values.size:,}" for values in columns}))
        raise StudioError(f"Each column must hold one value for every row, but they hold {counts}.")
    if all(_missing(values).all() for values in columns):
        raise StudioError("The data has no rows.")


def _plain_numbers(columns: dict[str, Array], options: ReadOptions) -> dict[str, Array]:
    """The number columns in which the reader would change nothing, as it would a code like -999."""
    overruled = {name_key(title) for title in (*options.kinds, *options.missing_codes)}
    numbers = {
        title: values.astype(float, copy=False)
        for title, values in columns.items()
        if values.dtype.kind in "fiu" and name_key(title) not in overruled
    }
    codes = missing_codes(dict(enumerate(numbers.values())))
    for_all = options.missing_codes.get("*")
    return {
        title: values
        for at, (title, values) in enumerate(numbers.items())
        if not (np.isin(values, for_all).any() if for_all else codes.get(at))
    }


def _numbers(name: str, values: Array) -> Column:
    return Column(name, "empty" if np.isnan(values).all() else "number", values)


def _missing(values: Array) -> Array:
    if values.dtype != object:
        gaps: Array = values != values
        return gaps
    return np.array([_is_gap(each) for each in values.tolist()], bool)


def _is_gap(value: object) -> bool:
    # pandas' NA will not say whether it equals itself.
    return not isinstance(value, str) and str(value) in ("None", "nan", "NaT", "<NA>")


def _texts(values: Array) -> list[str]:
    if values.dtype.kind in "Mm":
        values = values.astype(f"{values.dtype.kind}8[us]")  # finer units would become integers
    return [
        "" if gap else str(each) for each, gap in zip(values.tolist(), _missing(values).tolist())
    ]


def _read(
    titles: Iterable[str], columns: Iterable[Iterable[object]], name: str, options: ReadOptions
) -> Table:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(chain([titles], zip(*columns)))
    return replace(read_text(text.getvalue(), name, options), _row_number=None)
