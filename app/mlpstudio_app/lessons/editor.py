"""Writing a lesson: its steps on the left, and the chosen step's fields on the right."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QMenu

from mlpstudio.lessons.draft import Draft, DraftStep
from mlpstudio.lessons.lesson import Lesson, seeded_weights
from mlpstudio.lessons.lesson_file import read_lesson, write_lesson
from mlpstudio.lessons.progress import Attempt
from mlpstudio.plurals import counted
from mlpstudio_app.lessons import LESSON_FILES
from mlpstudio_app.lessons.classroom import Classroom
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.lessons.step_form import StepForm
from mlpstudio_app.lessons.worksheet import save_worksheet
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.state.work import FileState
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.commands import Command, add_commands
from mlpstudio_app.widgets.controls import Button, Check
from mlpstudio_app.widgets.file_dialogs import path_to_open, path_to_write, write_chosen
from mlpstudio_app.widgets.messages import Answer, attempt, message_box
from mlpstudio_app.widgets.text import describe, label, shortened

HOW_TO_BEGIN = "Set up the data, network and tab in the main window, then add that as a step."


class Editor(QDialog):
    """Closing it only hides it: the draft stays until the program ends."""

    changed = Signal(bool)  # whether there is anything unsaved

    def __init__(self, host: Host, classroom: Classroom) -> None:
        super().__init__(host.window)
        self.setWindowTitle("Write a lesson[*]")
        self._host, self._classroom, self.draft = host, classroom, Draft()
        self._removed: list[tuple[int, DraftStep]] = []
        self.title, self.steps, self.form = QLineEdit(maxLength=80), QListWidget(), StepForm()
        describe(self.title, "Title of the lesson", "What the lesson is called.")
        describe(self.steps, "Steps", "The steps, in order.")
        self.steps.setFixedWidth(220)
        self.by_name = Check("Vary the seed by name")
        about = "Each student gets random starting weights, and so numbers, of their own."
        describe(self.by_name, self.by_name.text(), about)
        self.note = label(look="warning", wrap=True)
        button = self._button
        self.add = button(self.add_step, "Add this as a step", "Add what the main window shows.")
        self.add.setShortcut("Ctrl+L")
        about = "Give the chosen step what the main window shows now. Its texts stay."
        self.retake = button(self._retake, "Use this for the chosen step", about)
        self.up = button(lambda: self._move(-1), "Move up", "Move the step up.", "quiet", "up")
        self.down = button(lambda: self._move(1), "Move down", "Move it down.", "quiet", "down")
        self.remove = button(self._remove, "Remove", "Remove this step.", "quiet", "remove")
        self.restore = button(self._restore, "Put back", "Put the removed step back.", "link")
        self.new = button(self._new, "New", "Begin another lesson.")
        self.load = button(self._open, "Open…", "Edit a lesson file.")
        self.copy = button(self._copy, "Edit the open lesson", "Start from the lesson on show.")
        self.preview = button(self._preview, "Preview", "Play the lesson from this step.")
        self.save = button(self._save, "Save…", "Write the lesson with its answers.", "primary")
        self.hand_out = Button("Hand out", "A copy without answers, a worksheet or an answer key.")
        self.hand_out.setMenu(self._hand_out_menu())
        tools = row(self.up, self.down, self.remove, 1, self.restore)
        left = column(self.title, self.by_name, (self.steps, 1), tools, self.add, self.retake)
        files = row(self.new, self.load, self.copy, 1, self.preview, self.hand_out, self.save)
        self.setLayout(column((row(left, (self.form, 1)), 1), self.note, files, margin=12))
        self.resize(800, 520)

        self.title.textEdited.connect(self._note_edit)
        self.by_name.clicked.connect(self._note_edit)
        self.form.solve.clicked.connect(lambda: attempt(self, self._take_solution))
        self.form.edited.connect(self._note_edit)
        self.steps.currentRowChanged.connect(self._show_step)
        host.window.installEventFilter(self)
        theme.changed.connect(self._dress)
        self._dress()
        self._take(self.draft)

    def _dress(self) -> None:
        colours = theme.colours
        self.setStyleSheet(f"""
            QDialog > QLineEdit, QTabWidget QLineEdit, QListWidget, QTreeWidget, QPlainTextEdit {{
                background: {colours.card}; border: none; border-radius: 6px; }}
            QListWidget::item, QTreeWidget::item {{ padding: 2px; color: {colours.text}; }}
            QListWidget::item:selected, QTreeWidget::item:selected {{
                background: {colours.accent_soft}; }}
        """)

    def _button(
        self, action: Callable[[], object], text: str, about: str, look: str = "", picture: str = ""
    ) -> Button:
        button = Button(text, about, look, picture)
        button.clicked.connect(lambda: attempt(self, action))
        return button

    def _hand_out_menu(self) -> QMenu:
        def print_it(key: bool) -> None:
            save_worksheet(self, self._host, self._lesson(), key)

        menu, about = QMenu(self), "A lesson file in which no answer can be looked up."
        add_commands(
            menu,
            Command("Copy without answers…", self._save_for_students, about=about),
            Command("Worksheet…", lambda: print_it(False), about="A PDF file with the pictures."),
            Command("Answer key…", lambda: print_it(True), about="The same, with the answers."),
        )
        return menu

    def come_forward(self) -> None:
        self.copy.setVisible(self._classroom.lesson is not None)
        self.show()
        self.raise_()
        self.activateWindow()

    def _capture(self) -> DraftStep:
        frame, tabs = self._host.document.player.frame, self._host.tabs
        state = frame.model, frame.network.parameters
        view = tabs.current_title, tabs.current.on_show()
        return run_job("Adding the step…", lambda _: self.draft.capture(*state, *view))

    def _retake(self) -> None:
        place = self.steps.currentRow()
        self.draft.steps[place].retake(self._capture())
        self._list_steps(place)
        self._note_edit()

    def _take_solution(self) -> None:
        place, frame = self.steps.currentRow(), self._host.document.player.frame
        shown = Attempt(frame.model.project, frame.network.parameters, frame.epoch)
        self.form.finish_typing()
        run_job("Playing the solution…", lambda _: self.draft.solve(place, shown))
        self._show_step(place)
        self._note_edit()

    def add_step(self) -> None:
        self.draft.check_room()
        self._insert(len(self.draft.steps), self._capture())
        self.come_forward()
        self.form.setCurrentIndex(0)
        self.form.title.setFocus()
        self.form.title.selectAll()

    def _insert(self, place: int, step: DraftStep) -> None:
        self.draft.steps.insert(place, step)
        self._list_steps(min(place, len(self.draft.steps) - 1))
        self._note_edit()

    def _move(self, places: int) -> None:
        place = self.steps.currentRow()
        self._insert(place + places, self.draft.steps.pop(place))

    def _remove(self) -> None:
        place = self.steps.currentRow()
        self._removed.append((place, self.draft.steps.pop(place)))
        self._list_steps(min(place, len(self.draft.steps) - 1))
        self._note_edit()

    def _restore(self) -> None:
        self._insert(*self._removed.pop())

    def _take(self, draft: Draft) -> None:
        self.draft, self._removed = draft, []
        self.title.setText(draft.title)
        self.by_name.setChecked(draft.seed_by_name)
        self._list_steps(0)
        self._note_edit()
        self._set_modified(False)

    def recover(self, copy: Path) -> None:
        self._take(Draft.read(copy))
        self._set_modified(True)
        self.come_forward()

    def _set_modified(self, modified: bool) -> None:
        self.setWindowModified(modified)
        self.changed.emit(modified)

    def _list_steps(self, chosen: int) -> None:
        with QSignalBlocker(self.steps):
            self.steps.clear()
            self.steps.addItems([""] * len(self.draft.steps))
            self.steps.setCurrentRow(chosen)
        self._show_step(self.steps.currentRow())

    def _show_step(self, place: int) -> None:
        self.form.show_step(self.draft.steps[place] if place >= 0 else None)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(0 <= place < len(self.draft.steps) - 1)
        for button in self.remove, self.retake, self.preview, self.hand_out, self.save:
            button.setEnabled(place >= 0)

    def _note_edit(self) -> None:
        self.draft.title, self.draft.seed_by_name = self.title.text(), self.by_name.isChecked()
        self._set_modified(bool(self.draft.steps))
        for place, step in enumerate(self.draft.steps):
            self.steps.item(place).setText(f"{place + 1}. {step.values['title']}")
        self.restore.setVisible(bool(self._removed))
        tables = [
            f"{shortened(table.columns.name, 40)} ({counted(len(table.x), 'row')})"
            for table in self.draft.carried_tables.values()
        ]
        warning = (
            f"The file carries your data, which anyone who gets it can read: {', '.join(tables)}."
        )
        self.note.setText(warning if tables else "" if self.draft.steps else HOW_TO_BEGIN)
        self.note.setVisible(bool(self.note.text()))

    def _lesson(self) -> Lesson:
        self.form.finish_typing()
        return run_job("Checking the lesson…", lambda _: self.draft.lesson())

    def _preview(self) -> None:
        lesson, place = self._lesson(), self.steps.currentRow()
        if self._classroom.start(lesson, place, self._holds_the_open_work(lesson), named=False):
            self.hide()
            self._classroom.panel.remark("Lessons › Write a lesson takes you back.")

    def _holds_the_open_work(self, lesson: Lesson) -> bool:
        """An untrained design that is one of the steps is not lost by a preview."""
        document = self._host.document
        model, frame = document.model, document.player.frame
        if frame.end or document.file_state != FileState() or not model.project.data.source:
            return False
        return np.array_equal(frame.network.parameters, seeded_weights(model)) and any(
            lesson.stage(place).project == model.project for place in range(len(lesson.steps))
        )

    def _save(self) -> None:
        lesson = self._lesson()
        if path := path_to_write(self, "Save the lesson", lesson.title, LESSON_FILES):
            write_chosen(self, path, lambda _: write_lesson(lesson, path))
            self._set_modified(False)

    def _save_for_students(self) -> None:
        lesson = self._lesson().without_answers()
        stem = f"{lesson.title} for students"
        if path := path_to_write(self, "Save a copy without answers", stem, LESSON_FILES):
            write_chosen(self, path, lambda _: write_lesson(lesson, path))

    def _new(self) -> None:
        if self._may_discard():
            self._take(Draft())

    def _open(self) -> None:
        if self._may_discard() and (path := path_to_open(self, "Edit a lesson", LESSON_FILES)):
            self._take(Draft.of(run_job(f"Opening {path.name}…", lambda _: read_lesson(path))))

    def _copy(self) -> None:
        if (lesson := self._classroom.lesson) and self._may_discard():
            self._take(Draft.of(lesson))

    def _may_discard(self) -> bool:
        if not self.isWindowModified():
            return True
        self.come_forward()
        question = f"Save the lesson {self.draft.title}?"
        box = message_box(self, question, Answer.Save | Answer.Discard | Answer.Cancel)
        box.setDefaultButton(Answer.Save)
        answer = box.exec()
        if answer == Answer.Save:
            attempt(self, self._save)
        return answer == Answer.Discard or not self.isWindowModified()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        closing = event.type() == QEvent.Type.Close and watched is self.parent()
        if closing and not self._may_discard():
            event.ignore()
            return True
        return False
