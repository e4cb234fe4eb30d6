"""The Lessons menu. Whatever lies behind it is imported and built on first use."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu

from mlpstudio.errors import StudioError
from mlpstudio.lessons import ATTACHMENT
from mlpstudio_app.lessons import LESSON_FILES
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.state.jobs import in_turn, run_job
from mlpstudio_app.widgets.commands import Command, add_commands, literal
from mlpstudio_app.widgets.file_dialogs import path_to_open
from mlpstudio_app.widgets.messages import attempt, confirm

if TYPE_CHECKING:
    from mlpstudio.lessons.lesson import Lesson
    from mlpstudio_app.lessons.classroom import Classroom
    from mlpstudio_app.lessons.editor import Editor
    from mlpstudio_app.lessons.marks import MarksDialog


class UnsavedLesson(QObject):
    """The lesson being written, as recovery sees it. The editor is not built until it is needed."""

    changed = Signal()
    suffix, in_words = ".draft", "a lesson half written"

    def __init__(self, editor: Callable[[], "Editor"]) -> None:
        super().__init__()
        self._editor, self.changes, self.modified = editor, [self.changed], False

    def note(self, modified: bool) -> None:
        self.modified = modified
        self.changed.emit()

    def snapshot(self) -> Callable[[Path], object]:
        return self._editor().draft.copy().write

    def recover(self, copy: Path) -> None:
        self._editor().recover(copy)


class Lessons(QObject):
    def __init__(self, host: Host, menu: QMenu) -> None:
        super().__init__(host.window)
        self.host, self._window, self._menu = host, host.window, menu
        self.unsaved = UnsavedLesson(lambda: self.editor)
        self._marks: MarksDialog | None = None
        self._top = self._menu.addSeparator()
        self._while_open = add_commands(
            self._menu,
            Command("&Next step", lambda: self.classroom.move(1), "PgDown"),
            Command("&Previous step", lambda: self.classroom.move(-1), "PgUp"),
            Command("&Leave the lesson", lambda: self.classroom.leave()),
            Command("Save it as a wor&ksheet…", self._print, about="A PDF file with its pictures."),
        )
        about = "Go on with the lesson that you left, with its goals and answers."
        [self._return] = add_commands(
            self._menu,
            Command("&Return to the lesson", lambda: self.classroom.come_back(), "", about),
        )
        self._return.setEnabled(False)
        for action in self._while_open:
            action.setEnabled(False)
            action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)  # in pop-ups too
        add_commands(
            self._menu,
            None,
            Command("&Open a lesson…", self._choose),
            Command(
                "&Add this as a step",
                lambda: self.editor.add_step(),
                "Ctrl+L",
                "Make the data, network and tab on show a step of your own lesson.",
            ),
            Command("&Write a lesson…", lambda: self.editor.come_forward()),
            Command(
                "&Mark handed-in work…",
                self._mark,
                "Ctrl+Shift+M",
                "Check students' network files.",
            ),
        )
        self._menu.aboutToShow.connect(self._list_lessons, Qt.ConnectionType.SingleShotConnection)
        host.document.companions_changed.connect(self._look_at_the_file_soon)

    @cached_property
    def classroom(self) -> "Classroom":
        from mlpstudio_app.lessons.classroom import Classroom

        classroom = Classroom(self.host)
        classroom.changed.connect(self._enable)
        return classroom

    @cached_property
    def editor(self) -> "Editor":
        from mlpstudio_app.lessons.editor import Editor

        editor = Editor(self.host, self.classroom)
        editor.changed.connect(self.unsaved.note)
        return editor

    @property
    def open_lesson(self) -> "Lesson | None":
        return self.classroom.lesson if "classroom" in vars(self) else None

    @property
    def _has_a_record(self) -> bool:
        return ATTACHMENT in self.host.document.file_state.attachments

    def proposed_name(self) -> str:
        """For saving the open work."""
        with suppress(StudioError):  # a damaged record must not stand in the way of saving
            if self._has_a_record and (name := self.classroom.hand_in_name()):
                return name
        return self.host.document.name

    def _list_lessons(self) -> None:
        from mlpstudio.lessons.lesson_file import bundled_lessons

        commands = (
            Command(f"{number}. {literal(each.title)}", partial(self._start, each), "", each.about)
            for number, each in enumerate(bundled_lessons().values(), 1)
        )
        self._menu.insertActions(self._top, add_commands(self._menu, *commands))

    def _start(self, lesson: "Lesson") -> bool:
        return self.classroom.start(lesson)

    def _choose(self) -> None:
        if path := path_to_open(self._window, "Open a lesson", LESSON_FILES):
            self.host.open_file(path)

    def open(self, path: Path) -> bool:
        from mlpstudio.lessons.lesson_file import read_lesson

        return self._start(run_job(f"Opening {path.name}…", lambda _: read_lesson(path)))

    def _mark(self) -> None:
        from mlpstudio_app.lessons.marks import MarksDialog

        if self._marks is None or not self._marks.holds_marks:
            if self._marks:
                self._marks.deleteLater()
            self._marks = MarksDialog(self.host, self.open_lesson, self._show_hand_in)
        self._marks.show()
        self._marks.activateWindow()

    def _show_hand_in(self, path: Path, step: int | None) -> None:
        self.host.open_file(path)
        if self._marks and self.host.document.path == path:
            self._marks.hide()  # it would stay on top
            self.classroom.follow_the_file()
            self.classroom.come_back()
            if step is not None and self.classroom.session:
                self.classroom.session.go(step)
            confirm(self._window, "Lessons › Mark handed-in work takes you back.")

    def _print(self) -> None:
        from mlpstudio_app.lessons.worksheet import save_worksheet

        if self.open_lesson:
            save_worksheet(self._window, self.host, self.open_lesson, key=False)

    def _enable(self) -> None:
        self._return.setEnabled(self._has_a_record and self.open_lesson is None)
        for action in self._while_open:
            action.setEnabled(self.open_lesson is not None)

    def _look_at_the_file_soon(self) -> None:
        self._enable()
        if self.open_lesson or self._has_a_record:
            QTimer.singleShot(0, self, self._look_at_the_file)

    @in_turn  # or it would begin the lesson a second time while that is being opened
    def _look_at_the_file(self) -> None:
        attempt(self._window, self.classroom.follow_the_file)
