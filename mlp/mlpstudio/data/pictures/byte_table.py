"""The usual table of pixels, which holds nothing but bytes, read in an eighth of the time and
memory that the table reader needs. Whatever is not that plain is left to the table reader."""

import csv
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from mlpstudio.data.pictures.packed import unpacked
from mlpstudio.data.pictures.pixel_table import FEWEST_PIXELS
from mlpstudio.provenance import legible
from mlpstudio.tables import limits
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import Column, Progress, ReadOptions, Table


def read_byte_table(path: Path, progress: Progress) -> Table | None:
    with unpacked(path) as file:

        def lines() -> Iterator[str]:
            done, size = 0, path.stat().st_size
            for line in iter(partial(file.readline, limits.MAX_ROW_LENGTH), b""):
                done += len(line)
                progress(min(done / size, 0.99))
                if done > limits.MAX_FILE_MB * 10**6 or len(line) < FEWEST_PIXELS:
                    if line.isspace() and not file.read(1):
                        return
                    raise ValueError
                yield line.removeprefix(BOM_UTF8).decode()

        try:
            first, second = next(rest := lines(), ""), next(rest, "")
            separator = max(",;\t ", key=second.count)
            if second.count(separator) < FEWEST_PIXELS - 1:
                return None
            cells = next(csv.reader([first], delimiter=separator))
            counting = all(cell == str(at) for at, cell in enumerate(cells))  # as pandas writes
            header = counting or bool(re.search(r"[^\d\s,;]", first))
            with warnings.catch_warnings(action="error"):  # older NumPy would round 0.5 down
                rows = chain([first] * (not header), [second], rest)
                values = np.loadtxt(rows, np.uint8, None, separator.strip(" ") or None, ndmin=2)
        except (ValueError, DeprecationWarning, csv.Error):
            return None
    # The table reader names the columns, so that they match however a later file is read.
    name, options = legible(path.name), ReadOptions(header=header, separator=separator)
    top = read_text(first + second, name, options)
    if len(top.columns) != values.shape[1]:
        return None
    by_column = np.ascontiguousarray(values.T)
    columns = tuple(Column(one.name, "number", each) for one, each in zip(top.columns, by_column))

    def cells_of(start: int, stop: int) -> Iterator[list[str]]:
        return (list(map(str, row.tolist())) for row in by_column.T[start:stop])

    return Table(name, len(values), columns, (), (), top.options, cells_of, path.absolute())
