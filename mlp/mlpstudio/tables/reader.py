"""Reads a file or pasted cells as a table."""

import csv
import io
from pathlib import Path

import numpy as np

from mlpstudio.errors import StudioError
from mlpstudio.tables.table import Column, Kind, Progress, ReadOptions, Table, name_key


def read_table(
    path: str | Path,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    usual: ReadOptions | None = None,
) -> Table:
    return read_text(Path(path).read_text("utf-8-sig"), Path(path).name, options, progress)


def read_text(
    text: str,
    name: str = "Pasted cells",
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    usual: ReadOptions | None = None,
) -> Table:
    options = options or ReadOptions()
    separator = max(",;\t", key=text.partition("\n")[0].count)
    names, *rows = [row for row in csv.reader(io.StringIO(text), delimiter=separator) if row]
    kinds = {name_key(name): kind for name, kind in options.kinds.items()}
    columns = tuple(
        _column(n.strip(), c, kinds.get(name_key(n))) for n, c in zip(names, zip(*rows))
    )
    return Table(name, len(rows), columns, (), (), options, lambda a, b: iter(rows[a:b]))


def parse_value(text: str, kind: Kind, options: ReadOptions | None = None) -> float:
    """One typed number or date, or NaN for a missing mark."""
    try:
        return np.nan if text.strip() in ("", "NA", "?") else float(text)
    except ValueError:
        raise StudioError(f'"{text}" is not a {kind}.') from None


def _column(name: str, cells: tuple[str, ...], kind: Kind | None) -> Column:
    try:
        if kind != "category":
            return Column(name, "number", np.array([parse_value(c, "number") for c in cells]))
    except StudioError:
        pass
    labels = tuple(sorted({cell.strip() for cell in cells} - {"", "NA", "?"}))
    index = {label: i for i, label in enumerate(labels)}
    values = np.array([index.get(cell.strip(), np.nan) for cell in cells], float)
    return Column(name, "category", values, labels)
