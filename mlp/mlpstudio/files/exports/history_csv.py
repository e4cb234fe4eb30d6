"""The run as CSV: one line for each epoch, starting from before training."""

from collections import defaultdict
from typing import BinaryIO

from mlpstudio.files.exports.spreadsheet_text import as_text_cell, write_csv
from mlpstudio.model import Model


def write(model: Model, file: BinaryIO) -> None:
    history = model.history
    notes = defaultdict(list)
    for mark in history.marks:
        notes[mark.epoch].append(mark.text)
    parts = ("train", "validation") if history.validated else ("train",)
    figures = [f"{part}_{figure}" for part in parts for figure in ("loss", history.metric)]
    lines = [
        # Only NaN differs from itself: an undefined score is an empty cell.
        [
            epoch,
            *(v if v == v else "" for v in values),
            as_text_cell("; ".join(notes.get(epoch, ()))),
        ]
        for epoch, values in enumerate(history.table.tolist())
    ]
    write_csv(file, [["epoch", *figures, "note"], *lines])
