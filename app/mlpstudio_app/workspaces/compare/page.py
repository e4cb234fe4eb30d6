"""One kind of comparison: its form, its progress, what the results say, and their views."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QProgressBar, QWidget

from mlpstudio.comparison import Comparison, plan_comparison
from mlpstudio.comparison.tables import run_rows
from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard
from mlpstudio.files.results import write_table
from mlpstudio.plurals import counted
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.file_dialogs import path_to_write, write_chosen
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import explain, label, tip
from mlpstudio_app.workspaces.compare.folds_view import FoldsView
from mlpstudio_app.workspaces.compare.form import Form
from mlpstudio_app.workspaces.compare.questions import Question, listed, questions
from mlpstudio_app.workspaces.compare.session import Session
from mlpstudio_app.workspaces.compare.staleness import staleness
from mlpstudio_app.workspaces.compare.variants_view import VariantsView

MAX_NOTES = 3
READING_MS = 200
CENTRE = Qt.AlignmentFlag.AlignCenter


def panel(*parts: QWidget) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    frame.setLayout(column(*parts, spacing=5, margin=10))
    return frame


def say(where: QLabel, text: str) -> None:
    where.setText(text)
    where.setVisible(bool(text))


class Page(QWidget):
    def __init__(
        self,
        session: Session,
        form: Form,
        view: Callable[[], VariantsView | FoldsView],
        hint: str,
    ) -> None:
        """The `view` is built while the user reads the page, so that no click waits for it."""
        super().__init__()
        self.session, self.form, self._document = session, form, session.document
        self._build_view = view
        self.view: VariantsView | FoldsView | None = None
        self.questions: list[Question] = []
        self.question_buttons: list[Button] = []
        self._refusal = ""
        self.warning, self.verdict = label("", "warning", True), label("", "title", True)
        self.notes, self.status = label("", "small", True), label("", "small")
        self.bar = QProgressBar(maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.cancel = Button("Cancel", "Stop now, and keep the runs that have finished.", "link")
        self.resume = Button("Finish", "Train the runs that have no result yet.", "link")
        self.export = Button("Export CSV…", "Save one row for each finished run.", "link")
        self.clear = Button("Clear", "Remove these results; Undo brings them back.", "link")
        actions = self.cancel, self.resume, self.export, self.clear
        self._progress = holding(row(self.status, (self.bar, 100), 1, *actions))
        self._question_grid = QGridLayout()
        self._question_grid.setSpacing(8)
        hint_label = label(hint, "muted", True)
        hint_label.setAlignment(CENTRE)
        self._empty = panel(
            holding(column(2, hint_label, row(1, (self._question_grid, 6), 1), 3, spacing=16))
        )
        top = panel(form, self.warning, self.verdict, self.notes, self._progress)
        self._column = column(top, (self._empty, 1), spacing=8)
        self.setLayout(self._column)
        form.submitted.connect(self.start)
        self.cancel.clicked.connect(session.cancel)
        self.resume.clicked.connect(lambda: attempt(self, session.resume))
        self.export.clicked.connect(lambda: attempt(self, self._export))
        self.clear.clicked.connect(session.clear)
        session.changed.connect(self.refresh)
        session.progressed.connect(self._show_progress)
        self._document.project_changed.connect(self._follow_design)

    def start(self) -> None:
        try:
            self._refusal = ""
            self.session.start(
                partial(plan_comparison, self._document.model, **self.form.choices())
            )
        except StudioError as error:
            self._refusal = str(error)
            self._show_warning()

    def ask(self, index: int) -> None:
        vary = self.questions[index].vary
        self.form.show_choices({key: listed(values) for key, values in vary.items()}, None)
        self.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_design()
        self.refresh()
        QTimer.singleShot(READING_MS, self, self._built_view)

    def _follow_design(self) -> None:
        if not self.isVisible():
            return
        model, self._refusal = self._document.model, ""
        shown = self.session.comparison
        self.form.follow(model, keep=shown is not None and not staleness(shown, model))
        self._show_warning()
        self.questions = questions(model, self.form.searching) if self.form.rows else []
        while (at := len(self.question_buttons)) < len(self.questions):
            button = Button("", "")
            button.setMinimumHeight(44)
            button.clicked.connect(lambda _=False, at=at: self.ask(at))
            self._question_grid.addWidget(button, *divmod(at, 2))
            self.question_buttons.append(button)
        for at, button in enumerate(self.question_buttons):
            button.setVisible(at < len(self.questions))
        for button, question in zip(self.question_buttons, self.questions):
            button.setText(question.text)
            button.setAccessibleName(question.text)
            explain(button, question.about)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        comparison = self.session.comparison
        self._show_warning()
        self._show_progress()
        self._empty.setVisible(comparison is None)
        if comparison is not None:
            self._built_view().show_comparison(comparison)
        if self.view is not None:
            self.view.setVisible(comparison is not None)
        self._show_sentences(comparison)

    def _built_view(self) -> VariantsView | FoldsView:
        if self.view is None:
            self.view = self._build_view()
            self.view.hide()
            self._column.addWidget(self.view, 1)
            self.view.ensurePolished()
        return self.view

    def _show_sentences(self, comparison: Comparison | None) -> None:
        """A verdict waits for the last run: one read halfway would mostly be luck."""
        verdict, notes = "", []
        if comparison is not None and self.session.runner is None:
            verdict, notes = comparison.verdict(), comparison.notes()
            if winner := comparison.winner():
                if self.form.searching:
                    verdict, notes = winner.sentence, [verdict, *notes]
                elif not winner.optimistic:
                    notes.append(winner.sentence)
        elif comparison is not None:
            verdict, notes = "Training…", comparison.rows.warnings()
        say(self.verdict, verdict)
        more = f" Point here for {len(notes) - MAX_NOTES} more." * (len(notes) > MAX_NOTES)
        say(self.notes, " ".join(notes[:MAX_NOTES]) + more)
        self.notes.setToolTip(tip(*notes))

    def _show_warning(self) -> None:
        comparison = self.session.comparison
        age = staleness(comparison, self._document.model) if comparison else self.session.problem
        say(self.warning, self._refusal or age)

    def _show_progress(self) -> None:
        if not self.isVisible():
            return
        comparison, runner = self.session.comparison, self.session.runner
        self._progress.setVisible(bool(comparison or self.session.problem))
        self.bar.setVisible(runner is not None)
        self.cancel.setVisible(runner is not None)
        self.clear.setVisible(runner is None)
        self.resume.setVisible(runner is None and bool(comparison and not comparison.finished))
        self.export.setVisible(runner is None and bool(comparison and comparison.results))
        text = _extent(comparison) if comparison else ""
        if runner is not None:
            self.bar.setValue(round(1000 * runner.progress))
            if (left := runner.seconds_left) is not None:
                wait = f"{max(left, 1):.0f} s" if left < 100 else f"{left / 60:,.0f} min"
                text += f", about {wait} left"
            self.status.setMinimumWidth(max(self.status.minimumWidth(), self.status.width()))
        else:
            self.status.setMinimumWidth(0)
        self.status.setText(text)

    def _export(self) -> None:
        comparison, stem = self.session.comparison, f"{self._document.name} comparison"
        path = path_to_write(self, "Export the runs", stem, "CSV (*.csv)")
        if path is not None and comparison is not None:
            rows, guard = list(run_rows(comparison)), Guard(comparison.rows.dataset.schema)
            write_chosen(self, path, lambda _: write_table(rows, path, guard))


def _extent(comparison: Comparison) -> str:
    plan = comparison.plan
    counts = (len(plan.variants), "variant"), (plan.folds or 1, "fold"), (plan.seeds, "seed")
    factors = " × ".join(counted(*each) for each in counts if each[0] > 1)
    done = "" if comparison.finished else f"{len(comparison.results):,} of "
    return f"{factors}: " * bool(factors) + done + counted(plan.runs, "run")
