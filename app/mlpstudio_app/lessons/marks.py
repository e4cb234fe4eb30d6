"""Marking a folder of handed-in network files."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from mlpstudio.files.network_file import SUFFIX
from mlpstudio.files.results import write_table
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, read_lesson
from mlpstudio.lessons.marking import Marked, Marker, handed_in, short_names
from mlpstudio.plurals import counted
from mlpstudio_app.lessons import LESSON_FILES
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column, row
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.file_dialogs import path_to_open, path_to_write, write_chosen
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import describe, label

LISTED_GOALS = 8


class MarksDialog(QDialog):
    def __init__(self, parent: QWidget, open_lesson: Lesson | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mark handed-in work")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self._lessons = list(bundled_lessons().values())
        self._marks: list[Marked] = []
        self.lesson, self.goals = Choice(), label(look="muted", wrap=True)
        describe(self.lesson, "Lesson", "The lesson whose goals are checked.")
        self.sheet, self._card = Sheet("Marks"), Card()
        self._card.body.addWidget(self.sheet, 1)
        self.other = Button("Your lesson…", "Mark against a lesson file.")
        self.files = Button("Add files…", "Choose the students' network files.")
        self.folder = Button("Add a folder…", "Mark every network file anywhere in a folder.")
        self.save = Button("Save the table…", "Write the marks as CSV.", "primary")
        top = row(label("Lesson", "muted"), (self.lesson, 1), self.other)
        bottom = row(self.files, self.folder, 1, self.save)
        self.setLayout(column(top, self.goals, (self._card, 1), bottom, spacing=8, margin=12))
        self.resize(940, 540)

        actions: dict[Button, Callable[[], object]] = {
            self.other: self._choose_lesson,
            self.files: lambda: self._choose(QFileDialog.FileMode.ExistingFiles),
            self.folder: lambda: self._choose(QFileDialog.FileMode.Directory),
            self.save: self._save,
        }
        for button, action in actions.items():
            button.clicked.connect(lambda _=False, action=action: attempt(self, action))
        self.lesson.activated.connect(
            lambda: attempt(self, lambda: self._use(self._lessons[self.lesson.value]))
        )
        self._use(
            open_lesson if open_lesson and open_lesson.goals else self._lessons[0], chosen=False
        )

    def _choose_lesson(self) -> None:
        if path := path_to_open(self, "Mark against a lesson", LESSON_FILES):
            self._use(run_job(f"Opening {path.name}…", lambda _: read_lesson(path)))

    def _use(self, lesson: Lesson, chosen: bool = True) -> None:
        self._chosen = chosen
        try:
            marker = run_job("Opening the lesson…", lambda _: Marker(lesson))
            self._marks = _marked(marker, [each.path for each in self._marks])
            self._marker = marker
            self._lessons += [] if lesson in self._lessons else [lesson]
        finally:  # after Cancel, the list goes back to the lesson that the marks belong to
            self._show_marks()

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, "Handed-in work", str(QSettings().value("folder", "")))
        dialog.setFileMode(mode)
        dialog.setNameFilters([f"Networks (*{SUFFIX})", "All files (*)"])
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        if chosen:
            self.add(map(Path, chosen))

    def add(self, paths: Iterable[Path]) -> None:
        found = run_job("Looking for files…", lambda _: handed_in(paths))
        marks = [*self._marks, *_marked(self._marker, found)]
        self._marks = list({each.path: each for each in marks}.values())
        self._show_marks()
        # The teacher's own copy of the lesson that all the files name, never a student's.
        titles = {each.other_lesson for each in self._marks}
        named = [each for each in self._lessons if {each.title} == titles]
        if named and not self._chosen:
            self._use(named[0], chosen=False)

    def _show_marks(self) -> None:
        sentences, marks = self._marker.sentences, self._marks
        self.lesson.offer(Option(at, each.title) for at, each in enumerate(self._lessons))
        self.lesson.show_value(self._lessons.index(self._marker.lesson))
        lines = [f"Step {index + 1}: {text}" for index, text in sentences.items()]
        self.goals.setText("\n".join(lines[:LISTED_GOALS] + ["…"] * (len(lines) > LISTED_GOALS)))
        headers = ["File", "Goals met", *(f"Step {index + 1}" for index in sentences)]
        names = short_names([each.path for each in marks])
        self.sheet.show_rows([], [])  # so that the columns are measured again
        self.sheet.show_rows(
            headers, [[name, *_cells(each, len(sentences))] for name, each in zip(names, marks)]
        )
        self.sheet.clearSpans()
        for place, each in enumerate(marks):
            if each.problem and len(sentences) > 1:
                self.sheet.setSpan(place, 2, 1, len(sentences))
        empty = "Add the students' network files, or drop them here"
        self._card.title.setText(counted(len(marks), "file") if marks else empty)
        self.save.setEnabled(bool(marks))

    def _save(self) -> None:
        stem = f"{self._marker.lesson.title} marks"
        if path := path_to_write(self, "Save the marks", stem, "CSV (*.csv)"):
            table, guard = self._marker.table(self._marks), self._marker.guard(self._marks)
            write_chosen(self, path, lambda _: write_table(table, path, guard))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        attempt(self, lambda: self.add(paths))


def _marked(marker: Marker, paths: list[Path]) -> list[Marked]:
    def mark(report: Report) -> list[Marked]:
        marks: list[Marked] = []
        for path in paths:
            report(len(marks) / len(paths))
            marks.append(marker.mark(path))
        return marks

    return run_job("Marking…", mark, cancellable=True)


def _cells(marked: Marked, goals: int) -> list[Cell | str]:
    colours = theme.colours
    if marked.problem:
        state = "not marked" if marked.other_lesson else "unreadable"
        return [state, Cell(marked.problem, colours.wrong), *[""] * (goals - 1)]
    verdicts = (
        Cell(f"✓ {each.detail}") if each.met else Cell(f"✗ {each.detail}", colours.wrong)
        for each in marked.verdicts.values()
    )
    return [Cell(f"{marked.met} of {goals}", bold=True), *verdicts]
