"""A data frame or arrays as the table that they would be if saved as CSV.

Columns of numbers are taken as they are. The others go through the table reader, so that dates,
missing marks and spellings mean the same as in a file.
"""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import Column, ReadOptions, Table

NamedValues = list[tuple[str, Array]]
_LAYOUT = {"separator": ",", "header": True, "skip_rows": 0, "skip_footer": 0}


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
    elif (values := _array(data)).ndim == 1:
        pairs = [(getattr(data, "name", None) or letter, values)]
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
    shapes = {values.shape for _, values in named}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        counts = " and ".join(sorted({f"{values.size:,}" for _, values in named}))
        raise StudioError(f"Each column must hold one value for every row, but they hold {counts}.")
    if not named or not len(named[0][1]):
        raise StudioError("The data has no rows.")
    options = (options or ReadOptions()).edit(_LAYOUT)
    header = _read(
        [[title for title, _ in named], [0] * len(named)], name, ReadOptions().edit(_LAYOUT)
    )
    values = {column.name: each for column, (_, each) in zip(header.columns, named)}
    # The reader skips empty rows.
    filled = np.logical_or.reduce([~_missing(each) for each in values.values()])
    if not filled.all():
        values = {title: each[filled] for title, each in values.items()}

    as_text = {
        title for title in values if values[title].dtype.kind not in "fiu" or title in options.kinds
    }
    worded = {title: _texts(each) for title, each in values.items() if title in as_text}
    rows, table = np.arange(np.count_nonzero(filled)), header
    if worded:
        # Numbering the rows shows which of them the reader drops, such as a repeated header.
        numbered = zip(rows.tolist(), *worded.values())
        unused_name = "n" * (max(map(len, worded)) + 1)
        table = _read([[unused_name, *worded], *numbered], name, options)
        rows = table.columns[0].values.astype(np.intp)
    read = dict(zip(worded, table.columns[1:]))

    def cells(start: int, stop: int) -> Iterator[list[str]]:
        return map(list, zip(*(_texts(each[rows[start:stop]]) for each in values.values())))

    columns = (read.get(title) or _numbers(title, each[rows]) for title, each in values.items())
    return replace(table, rows=len(rows), columns=tuple(columns), _cells=cells)


def _numbers(name: str, values: Array) -> Column:
    return Column(
        name, "empty" if np.isnan(values).all() else "number", values.astype(float, copy=False)
    )


def _missing(values: Array) -> Array:
    if values.dtype != object:
        gaps: Array = values != values
        return gaps
    # pandas' NA will not say whether it equals itself.
    return np.array(
        [
            each is None or ((each == each) is not True and str(each) in ("nan", "NaT", "<NA>"))
            for each in values.tolist()
        ],
        bool,
    )


def _texts(values: Array) -> list[str]:
    if values.dtype.kind == "M":
        values = values.astype("datetime64[us]")  # finer units would become integers
    return [
        "" if gap else str(each) for each, gap in zip(values.tolist(), _missing(values).tolist())
    ]


def _read(rows: Iterable[Iterable[object]], name: str, options: ReadOptions) -> Table:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return read_text(text.getvalue(), name, options)
