"""Answers for every row of a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal

from mlpstudio.data.raw_rows import read_like
from mlpstudio.files.predictions import save_predictions
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.plurals import counted
from mlpstudio.predictor import Predictions
from mlpstudio.tables.table import ReadOptions, Table
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.file_dialogs import (
    TABLE_FILES,
    path_to_open,
    path_to_write,
    write_chosen,
)
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import describe, label, tip
from mlpstudio_app.workspaces.predict.answer_card import predicted_texts

SHOWN_ROWS = 200
HINT = "Open a table with the same input columns, in any order, to get an answer for every row."


class FileCard(Card):
    filled = Signal(bool)  # whether it has a table

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._answering = document, document.background()
        self.open = Button("Open a table…", "Choose a file of rows to answer for.")
        self.save = Button(
            "Save with answers…", "Write its own columns and the predictions.", "primary"
        )
        self.sheet, self.notes = Sheet("Predictions"), label(look="warning", wrap=True)
        self._hint = label(HINT, "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.sheets = Choice()
        self.sheets.setMinimumWidth(150)
        describe(self.sheets, "Sheet", "Which sheet of the workbook to answer for.")
        self.sheets.activated.connect(self._turn_sheet)
        self.header.addWidget(self.sheets)
        self.header.addWidget(self.open)
        self.header.addWidget(self.save)
        self.body.addWidget(self.notes)
        self.body.addWidget(self.sheet, 1)
        self.body.addWidget(self._hint, 1)
        self.open.clicked.connect(lambda: attempt(self, self._choose))
        self.save.clicked.connect(lambda: attempt(self, self._save))
        self.clear()

    def clear(self) -> None:
        self._answering.cancel()
        self._table: Table | None = None
        self._answered_by: Network | None = None
        self.title.setText("Ask about a whole file")
        for each in self.sheet, self.notes, self.save, self.sheets:
            each.hide()
        self._hint.show()
        self.filled.emit(False)

    def _choose(self) -> None:
        if path := path_to_open(self, "A table to answer for", TABLE_FILES):
            self._read(path, None)

    def _turn_sheet(self) -> None:
        attempt(self, partial(self._read, self._path, self.sheets.value))
        self.sheets.show_value(self._table and self._table.options.sheet)

    def _read(self, path: Path, sheet: str | None) -> None:
        frame = self._document.player.frame

        def read(report: Report) -> tuple[Table, list[list[str]], Predictions]:
            table = read_like(frame.model.dataset.schema, path, ReadOptions(sheet=sheet), report)
            return (
                table,
                list(table.cells(0, SHOWN_ROWS)),
                frame.model.predictions(table, frame.network),
            )

        self._table, self._rows, predictions = run_job(f"Reading {path.name}…", read, True)
        self._path = path
        self.filled.emit(True)
        self.sheets.offer(Option(name, name) for name in self._table.sheets)
        self.sheets.show_value(self._table.options.sheet)
        self.sheets.setVisible(len(self._table.sheets) > 1)
        self._show(frame.model, frame.network, predictions)

    def outdate(self, frame: Frame) -> None:
        """Answers of other weights are greyed until they are renewed."""
        self._answering.cancel()
        self.sheet.setEnabled(frame.network is self._answered_by)

    def answer(self, frame: Frame) -> None:
        if (table := self._table) is not None and frame.network is not self._answered_by:
            self._answering.start(
                lambda _: frame.model.predictions(table, frame.network),
                partial(self._show, frame.model, frame.network),
            )

    def _show(self, model: Model, network: Network, predictions: Predictions) -> None:
        assert self._table is not None
        table, (values, probabilities, notes) = self._table, predictions
        self._answered_by, targets = network, model.dataset.schema.targets
        answers: list[list[Cell]]
        if probabilities is None:
            headers = [f"predicted {name}" for name in targets]
            rows = predicted_texts(model, values[:SHOWN_ROWS])
            answers = [[Cell(text, bold=True) for text in row] for row in rows]
        else:
            headers = [f"predicted {targets[0]}", "probability"]
            pairs = zip(values[:SHOWN_ROWS].tolist(), probabilities)
            answers = [[Cell(str(each), bold=True), Cell(f"{p.max():.1%}")] for each, p in pairs]
        lines = [[*added, *map(Cell, cells)] for added, cells in zip(answers, self._rows)]
        self.sheet.show_rows([*headers, *(column.name for column in table.columns)], lines)
        shown = f", the first {SHOWN_ROWS} shown" * (table.rows > SHOWN_ROWS)
        self.title.setText(f"{table.name}: {counted(table.rows, 'row')}{shown}")
        more = [f"(Hover for {len(notes) - 3} more.)"] * (len(notes) > 3)
        self.notes.setText(" ".join(notes[::-1][:3] + more))
        self.notes.setToolTip(tip(*notes))
        self.notes.setVisible(bool(notes))
        self._hint.hide()
        self.sheet.setEnabled(True)
        self.sheet.show()
        self.save.show()

    def _save(self) -> None:
        table, kinds = self._table, ("CSV (*.csv)", "Workbook (*.xlsx)")
        path = path_to_write(self, "Save the answers", f"{self._path.stem} predictions", *kinds)
        if table is None or path is None:
            return
        frame = self._document.player.frame
        job = partial(save_predictions, frame.model, table, path, network=frame.network)
        write_chosen(self, path, job, cancellable=True)
