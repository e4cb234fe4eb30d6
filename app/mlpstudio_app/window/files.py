"""Opening and saving network files, the recent ones, and asking before work is lost."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from mlpstudio.files.network_file import SUFFIX
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.file_dialogs import path_to_open, path_to_write
from mlpstudio_app.widgets.messages import Answer, attempt, message_box
from mlpstudio_app.window.commands import Command, add_commands, literal

NETWORK_FILES = f"Networks (*{SUFFIX})"
MAX_RECENT = 8


class Files:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document

    def choose_and_open(self) -> None:
        if path := path_to_open(self._window, "Open a network", NETWORK_FILES):
            self.open(path)

    def open(self, path: Path) -> None:
        if attempt(self._window, lambda: self._document.open(path, self.may_discard)):
            self._remember(path)

    def save(self) -> bool:
        path = self._document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = path_to_write(self._window, "Save the network", self._document.name, NETWORK_FILES)
        return path is not None and self._write(path)

    def may_discard(self) -> bool:
        """True once the open work is saved, or the user has let it go."""
        if not self._document.modified:
            return True
        self._document.player.pause()
        question = f"Save the changes to {self._document.name}?"
        box = message_box(self._window, question, Answer.Save | Answer.Discard | Answer.Cancel)
        box.setDefaultButton(Answer.Save)
        answer = box.exec()
        return self.save() if answer == Answer.Save else answer == Answer.Discard

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in map(Path, _recent()):
            add_commands(menu, Command(literal(path.name), partial(self.open, path), "", str(path)))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _write(self, path: Path) -> bool:
        saved = attempt(self._window, lambda: self._document.save(path))
        if saved:
            self._remember(path)
        return saved

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([str(path.resolve()), *_recent()])
        QSettings().setValue("recent", list(paths)[:MAX_RECENT])


def _recent() -> list[str]:
    paths = QSettings().value("recent", [], list)
    return paths if isinstance(paths, list) else []
