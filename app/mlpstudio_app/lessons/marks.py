"""Marking a folder of handed-in network files."""

import html
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QSettings
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QTextEdit

from mlpstudio.files.network_file import SUFFIX
from mlpstudio.files.results import write_table
from mlpstudio.lessons.judging import Answer
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, read_lesson
from mlpstudio.lessons.marking import Marked, Marker
from mlpstudio.lessons.marks import Marks, handed_in
from mlpstudio.lessons.text import plain
from mlpstudio.plurals import counted
from mlpstudio_app.lessons import LESSON_FILES
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.lessons.prose import bold, rich_text
from mlpstudio_app.lessons.worksheet import save_worksheet
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.boxes import Card, column, row
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.file_dialogs import path_to_open, path_to_write, write_chosen
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import describe, label

WIDEST_ANSWER, WIDEST_TOTAL = 150, 88
HOW_TO_READ = "Click a cell to read it in full. Double-click it to open that student's file there."


class MarksColumn(NamedTuple):
    header: str
    asked: str = ""
    step: int | None = None


class MarksDialog(QDialog):
    """Closing it only hides it, and its marks wait for the teacher's return."""

    def __init__(
        self, host: Host, lesson: Lesson | None, show: Callable[[Path, int | None], None]
    ) -> None:
        """`lesson` is the open one, and `show` opens a student's file at a step."""
        super().__init__(host.window)
        self.setWindowTitle("Mark handed-in work")
        self.setAcceptDrops(True)
        self._host, self._show = host, show
        self._lessons, self._chosen = list(bundled_lessons().values()), False
        self._columns: list[MarksColumn] = []
        self.lesson, self.sheet, self._card = Choice(), Sheet("Marks"), Card()
        describe(self.lesson, "Lesson", "The lesson whose goals and answers are checked.")
        self.reading = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.reading.setStyleSheet("QTextEdit { border-radius: 8px; background: palette(base); }")
        self.reading.setAccessibleName("The chosen cell in full")
        self.reading.setFixedHeight(zoomed(84))
        self._card.body.addWidget(self.sheet, 1)
        self.other = Button("Your lesson…", "Mark against a lesson file.")
        self.key = Button("Answer key…", "Save the lesson with its answers as a PDF file.")
        self.files = Button("Add files…", "Choose the students' network files.")
        self.folder = Button("Add a folder…", "Mark every network file anywhere in a folder.")
        self.clear = Button("Clear", "Empty the table, to mark other files.")
        self.save = Button("Save the table…", "Write the marks as CSV.", "primary")
        top = row(label("Lesson", "muted"), (self.lesson, 1), self.other, self.key)
        bottom = row(self.files, self.folder, self.clear, 1, self.save)
        self.setLayout(column(top, (self._card, 1), self.reading, bottom, spacing=8, margin=12))
        self.resize(min(zoomed(1120), host.window.width() - 40), zoomed(520))

        actions: dict[Button, Callable[[], object]] = {
            self.other: self._choose_lesson,
            self.key: lambda: save_worksheet(self, host, self._marks.marker.lesson, key=True),
            self.files: lambda: self._choose(QFileDialog.FileMode.ExistingFiles),
            self.folder: lambda: self._choose(QFileDialog.FileMode.Directory),
            self.clear: self._clear,
            self.save: self._save,
        }
        for button, action in actions.items():
            button.clicked.connect(lambda _=False, action=action: attempt(self, action))
        self.lesson.activated.connect(
            lambda: attempt(self, lambda: self._use(self._lessons[self.lesson.value]))
        )
        self.sheet.selectionModel().currentChanged.connect(self._read)
        self.sheet.activated.connect(self._open)
        first = lesson if lesson and Marker.can_mark(lesson) else self._lessons[0]
        self._marks = Marks(run_job("Opening the lesson…", lambda _: Marker(first)))
        self._show_marks()

    @property
    def holds_marks(self) -> bool:
        return bool(self._marks.rows)

    def _clear(self) -> None:
        self._marks, self._chosen = Marks(self._marks.marker), False
        self._show_marks()

    def _choose_lesson(self) -> None:
        if path := path_to_open(self, "Mark against a lesson", LESSON_FILES):
            self._use(run_job(f"Opening {path.name}…", lambda _: read_lesson(path)))

    def _use(self, lesson: Lesson, chosen: bool = True) -> None:
        self._chosen, paths = chosen, [each.path for each in self._marks.rows]
        try:
            self._marks = run_job(
                "Marking…", lambda report: Marks(Marker(lesson)).adding(paths, report), True
            )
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
        marks = self._marks
        self._marks = run_job(
            "Marking…", lambda report: marks.adding(handed_in(paths), report), True
        )
        self._show_marks()
        # The teacher's own copy of the lesson that all the files name, never a student's.
        read = (each for each in self._marks.rows if each.other_lesson or not each.problem)
        titles = {each.other_lesson for each in read}
        named = [each for each in self._lessons if {each.title} == titles]
        if named and not self._chosen:
            self._use(named[0], chosen=False)

    def _show_marks(self) -> None:
        marks, marker = self._marks, self._marks.marker
        self._lessons += [] if marker.lesson in self._lessons else [marker.lesson]
        self.lesson.offer(Option(at, each.title) for at, each in enumerate(self._lessons))
        self.lesson.show_value(self._lessons.index(marker.lesson))
        alike = any(marks.identical)
        self._columns = list(_columns(marker, alike))
        headers = [each.header for each in self._columns]
        rows = [
            [Cell(each.student, bold=True), Cell(name), *_cells(marker, each, same, alike)]
            for each, name, same in zip(marks.rows, marks.names, marks.identical)
        ]
        self.sheet.show_rows([], [])  # so that the columns are measured again
        self.sheet.show_rows(headers, [cells + [Cell("")] * len(headers) for cells in rows])
        last_total = 1 + bool(marker.sentences) + bool(marker.scored)
        for place in range(1, len(headers)):
            width = min(
                self.sheet.columnWidth(place),
                zoomed(WIDEST_ANSWER if place == 1 or place > last_total else WIDEST_TOTAL),
            )
            self.sheet.setColumnWidth(place, width)
        self.sheet.clearSpans()
        for place, each in enumerate(marks.rows):
            if each.problem and len(headers) > 4:
                self.sheet.setSpan(place, 3, 1, len(headers) - 3)
        empty = "Add the students' network files, or drop them here"
        self._card.title.setText(counted(len(rows), "file") if rows else empty)
        asked = (f"**{each.header}:** {each.asked}" for each in self._columns if each.asked)
        self._spell_out(HOW_TO_READ if rows else "\n".join(asked))
        for button in self.clear, self.save:
            button.setEnabled(bool(rows))

    def _read(self, cell: QModelIndex) -> None:
        if cell.isValid():
            asked = self._columns[cell.column()].asked
            self._spell_out(bold(asked), self.sheet.text_at(cell.row(), cell.column()))

    def _spell_out(self, teachers: str, students: str = "") -> None:
        ink, sharpness = theme.colours.text, self.devicePixelRatioF()
        words = f"<p style='white-space:pre-wrap; margin:0'>{html.escape(students)}</p>"
        asked = rich_text(teachers, zoomed(13), ink, sharpness, self.reading.width())
        self.reading.setHtml(asked + words * bool(students))

    def _open(self, cell: QModelIndex) -> None:
        path, step = self._marks.rows[cell.row()].path, self._columns[cell.column()].step
        attempt(self, lambda: self._show(path, step))

    def _save(self) -> None:
        marks = self._marks
        stem = f"{marks.marker.lesson.title} marks"
        if path := path_to_write(self, "Save the marks", stem, "CSV (*.csv)"):
            write_chosen(self, path, lambda _: write_table(marks.table(), path, marks.guard()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        attempt(self, lambda: self.add(paths))


def _columns(marker: Marker, any_identical: bool) -> Iterator[MarksColumn]:
    totals = ["Goals"] * bool(marker.sentences) + ["Answers"] * bool(marker.scored)
    for header in "Student", "File", *totals, *["Identical"] * any_identical:
        yield MarksColumn(header)
    for index in range(len(marker.lesson.steps)):
        if index in marker.questions:
            yield MarksColumn(f"Question {index + 1}", marker.questions[index].text, index)
        if index in marker.sentences:
            yield MarksColumn(f"Goal {index + 1}", marker.sentences[index], index)


def _cells(marker: Marker, marked: Marked, same: str, any_identical: bool) -> Iterator[Cell]:
    if marked.problem:
        yield Cell("not marked" if marked.other_lesson or marked.edition else "unreadable")
        yield Cell(marked.problem, theme.colours.wrong)
        return
    for earned, possible in (marked.met, len(marker.sentences)), (marked.right, marker.scored):
        if possible:
            yield Cell(f"{earned} of {possible}", bold=True)
    if any_identical:
        yield Cell(same, theme.colours.warning)
    for index in range(len(marker.lesson.steps)):
        if index in marker.questions:
            yield _answer(marked.answers.get(index))
        if verdict := marked.verdicts.get(index):
            yield _judged(verdict.met, verdict.detail)


def _answer(answer: Answer | None) -> Cell:
    if answer is None:
        return Cell("no answer", theme.colours.muted)
    if answer.right is None:
        return Cell(answer.text)
    expected = f" (right: {plain(answer.expected)})" * (not answer.right)
    return _judged(answer.right, plain(answer.text) + expected)


def _judged(right: bool, text: str) -> Cell:
    return Cell(f"✓ {text}") if right else Cell(f"✗ {text}", theme.colours.wrong)
