"""Answers for every row of a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage

from mlpstudio.analysis.judgement import Judgement, score
from mlpstudio.arrays import Array
from mlpstudio.data.labelled import has_targets
from mlpstudio.data.pictures.asking import PictureTable, read_for
from mlpstudio.errors import StudioError
from mlpstudio.files.predictions import save_predictions
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.plurals import counted
from mlpstudio.predictor import Predictions
from mlpstudio.tables.table import ReadOptions, Table, name_key
from mlpstudio_app.plots.picture_view import picture_of
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.theme import zoomed
from mlpstudio_app.widgets.boxes import Card, holding, row
from mlpstudio_app.widgets.controls import Button, Chips, Choice, Option
from mlpstudio_app.widgets.file_dialogs import (
    PICTURE_FILES,
    TABLE_FILES,
    folder_to_open,
    path_to_open,
    path_to_write,
    write_chosen,
)
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import describe, label, tip
from mlpstudio_app.workspaces.predict.answer_card import predicted_texts, uncertainty_texts
from mlpstudio_app.workspaces.predict.judged import JudgementView

SHOWN_ROWS, OFFERED_COLUMNS = 200, 30
HINT = (
    "Open a table with the same input columns, in any order, to get an answer for every row. "
    "If it has the target too, the answers are scored."
)
PICTURE_HINT = (
    "Open or drop a picture, a folder of them or an IDX file. If they come with labels, the "
    "answers are scored."
)
THUMBNAIL = 21
VIEWS = [
    Option("scores", "Scores", "How the answers compare with the table's own."),
    Option("answers", "Answers", "The answer for each row."),
]
Answered = tuple[Predictions, Judgement | None, dict[str, list[str]]]  # a committee adds columns


def _answered(frame: Frame, table: Table) -> Answered:
    model, doubts = frame.model, {}
    if model.committee.others:
        doubts = uncertainty_texts(model, model.uncertainty(table, frame.network), SHOWN_ROWS)
    return *_judged(frame, table), doubts


def _judged(frame: Frame, table: Table) -> tuple[Predictions, Judgement | None]:
    """A table whose targets cannot be read still gets its answers."""
    predictions = frame.model.predictions(table, frame.network)
    if not has_targets(frame.model.dataset.schema, table):
        return predictions, None
    try:
        judgement = score(frame.model, table, network=frame.network)
    except StudioError as error:
        return predictions._replace(notes=[*predictions.notes, f"No scores: {error}"]), None
    return predictions._replace(notes=judgement.notes), judgement


def _thumbnail(model: Model, pixels: Array) -> QImage:
    return picture_of(model.dataset, pixels).scaledToHeight(zoomed(THUMBNAIL))


class FileCard(Card):
    filled = Signal(bool)  # whether it has a table
    picked = Signal(object)  # a picture's row of pixels

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._answering = document, document.background(self)
        self.open = Button("Open a table…", "Choose a file of rows to answer for.")
        self.open_folder = Button("Open a folder…", "Answer for every picture in a folder.")
        self.open_folder.clicked.connect(lambda: attempt(self, self._choose_folder))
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
        self.view, self.judged, self.kept = Chips(VIEWS), JudgementView(), Choice()
        self.view.chosen.connect(self._show_view)
        self.kept.setMinimumWidth(190)
        describe(self.kept, "Columns to save", "Keep every column, or only one that names the row.")
        self.header.addWidget(self.sheets)
        self.header.addWidget(self.open)
        self.header.addWidget(self.open_folder)
        self._bar = holding(row(self.view, 1, self.kept, self.save))
        self.body.addWidget(self._bar)
        self.body.addWidget(self.notes)
        self.body.addWidget(self.sheet, 1)
        self.body.addWidget(self.judged, 1)
        self.body.addWidget(self._hint, 1)
        self.sheet.selectionModel().currentRowChanged.connect(lambda at: self._pick(at.row()))
        self.open.clicked.connect(lambda: attempt(self, self._choose))
        self.save.clicked.connect(lambda: attempt(self, self._save))
        self.clear()

    def clear(self) -> None:
        self._answering.cancel()
        self._table: Table | None = None
        self._answered_by: Network | None = None
        self._of_pictures = self._document.model.dataset.schema.image_shape is not None
        self.title.setText(f"Ask about {'picture files' if self._of_pictures else 'a whole file'}")
        self.open.setText("Open a file…" if self._of_pictures else "Open a table…")
        self.open_folder.setVisible(self._of_pictures)
        self.setAcceptDrops(self._of_pictures)
        self._hint.setText(PICTURE_HINT if self._of_pictures else HINT)
        for each in self.sheet, self.judged, self.notes, self._bar, self.sheets:
            each.hide()
        self._hint.show()
        self.filled.emit(False)

    def _choose(self) -> None:
        kinds = [PICTURE_FILES] * self._of_pictures + [TABLE_FILES]
        if path := path_to_open(self, "A file to answer for", *kinds):
            self._read(path, None)

    def _choose_folder(self) -> None:
        if path := folder_to_open(self, "A folder of pictures to answer for"):
            self._read(path, None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        read = partial(self._read, Path(event.mimeData().urls()[0].toLocalFile()), None)
        QTimer.singleShot(0, self, lambda: attempt(self, read))  # once the drag has ended

    def _turn_sheet(self) -> None:
        attempt(self, partial(self._read, self._path, self.sheets.value))
        self.sheets.show_value(self._table and self._table.options.sheet)

    def _read(self, path: Path, sheet: str | None) -> None:
        frame = self._document.player.frame

        def read(report: Report) -> tuple[Table, list[list[str]], Answered]:
            table = read_for(frame.model.dataset, path, ReadOptions(sheet=sheet), report)
            return (
                table,
                list(table.cells(0, SHOWN_ROWS)),
                _answered(frame, table),
            )

        self._table, self._rows, answered = run_job(f"Reading {path.name}…", read, True)
        self._path = path
        self.filled.emit(True)
        self.sheets.offer(Option(name, name) for name in self._table.sheets)
        self.sheets.show_value(self._table.options.sheet)
        self.sheets.setVisible(len(self._table.sheets) > 1)
        self._offer_identifiers(frame.model, self._table)
        self._show(frame.model, frame.network, answered)
        self._pick(0)

    def _pick(self, line: int) -> None:
        if isinstance(self._table, PictureTable) and line >= 0:
            self.picked.emit(self._table.x[line].astype(float))

    def _offer_identifiers(self, model: Model, table: Table) -> None:
        """Columns that the network does not read come first."""
        schema = model.dataset.schema
        inputs, targets = (
            set(map(name_key, each)) for each in (schema.input_names, schema.targets)
        )
        names = [each.name for each in table.columns if name_key(each.name) not in targets]
        names.sort(key=lambda name: name_key(name) in inputs)
        only = (Option(name, f"Only {name} and the answer") for name in names[:OFFERED_COLUMNS])
        self.kept.offer([Option(None, "All columns"), *only])

    def _show_view(self) -> None:
        scored = not self.view.isHidden() and self.view.value == "scores"
        self.judged.setVisible(scored)
        self.sheet.setVisible(not scored)
        if (table := self._table) is not None:
            shown = f", the first {SHOWN_ROWS} shown" * (table.rows > SHOWN_ROWS and not scored)
            noun = "picture" if isinstance(table, PictureTable) else "row"
            self.title.setText(f"{table.name}: {counted(table.rows, noun)}{shown}")

    def outdate(self, frame: Frame) -> None:
        """Answers of other weights are greyed until they are renewed."""
        self._answering.cancel()
        for each in self.sheet, self.judged:
            each.setEnabled(frame.network is self._answered_by)

    def answer(self, frame: Frame) -> None:
        if (table := self._table) is not None and frame.network is not self._answered_by:
            self._answering.start(
                lambda _: _answered(frame, table),
                partial(self._show, frame.model, frame.network),
            )

    def _show(self, model: Model, network: Network, answered: Answered) -> None:
        assert self._table is not None
        table, ((values, probabilities, notes), judgement, doubts) = self._table, answered
        self._answered_by, targets = network, model.dataset.schema.targets
        answers: list[list[Cell]]
        if model.dataset.reproduces:
            headers = ["reconstruction"]
            answers = [[Cell("", picture=_thumbnail(model, row))] for row in values[:SHOWN_ROWS]]
        elif probabilities is None:
            headers = [f"predicted {name}" for name in targets]
            rows = predicted_texts(model, values[:SHOWN_ROWS])
            answers = [[Cell(text, bold=True) for text in row] for row in rows]
        else:
            headers = [f"predicted {targets[0]}", "probability"]
            shown_rows = probabilities[:SHOWN_ROWS]
            chances = shown_rows[range(len(shown_rows)), model.decision.choose(shown_rows)]
            pairs = zip(values[:SHOWN_ROWS].tolist(), chances)
            answers = [[Cell(str(each), bold=True), Cell(f"{p:.1%}")] for each, p in pairs]
        headers += list(doubts)
        for texts in doubts.values():
            answers = [[*row, Cell(text)] for row, text in zip(answers, texts)]
        lines = [[*added, *map(Cell, cells)] for added, cells in zip(answers, self._rows)]
        if isinstance(table, PictureTable):  # beside each name, what the network was shown
            for line, pixels in zip(lines, table.x):
                line[len(headers)] = line[len(headers)]._replace(picture=_thumbnail(model, pixels))
        self.sheet.show_rows([*headers, *(column.name for column in table.columns)], lines)
        more = [f"(Hover for {len(notes) - 3} more.)"] * (len(notes) > 3)
        self.notes.setText(" ".join(" ".join(notes[::-1][:3] + more).split()))
        self.notes.setToolTip(tip(*notes))
        self.notes.setVisible(bool(notes))
        self._hint.hide()
        self.sheet.setEnabled(True)
        self.judged.setEnabled(True)
        self.view.setVisible(judgement is not None)
        if judgement:
            self.judged.show_judgement(model, judgement)
        self._show_view()
        self._bar.show()

    def _save(self) -> None:
        table, kinds = self._table, ("CSV (*.csv)", "Workbook (*.xlsx)")
        path = path_to_write(self, "Save the answers", f"{self._path.stem} predictions", *kinds)
        if table is None or path is None:
            return
        frame = self._document.player.frame
        job = partial(
            save_predictions,
            frame.model,
            table,
            path,
            network=frame.network,
            identifier=self.kept.value,
        )
        write_chosen(self, path, job, cancellable=True)
