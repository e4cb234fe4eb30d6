"""A table of results, such as marks or the runs of a comparison, as a CSV file."""

from collections.abc import Iterable
from pathlib import Path

from mlpstudio.files.exports.spreadsheet_text import as_text_cell, write_csv
from mlpstudio.files.guard import Guard
from mlpstudio.provenance import legible


def write_table(rows: Iterable[Iterable[object]], path: Path, guard: Guard) -> None:
    with guard.writing(path) as file:
        write_csv(file, (map(_cell, row) for row in rows))


def _cell(value: object) -> object:
    return as_text_cell(legible(value)) if isinstance(value, str) else value
