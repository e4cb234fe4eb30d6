"""Opening, saving and exporting, the recent files, and asking before work is lost."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from mlpstudio.data.pictures.collection import Pictures
from mlpstudio.data.pictures.intake import refuse_one_picture
from mlpstudio.data.pictures.pixel_table import Choice, pictures_in
from mlpstudio.data.pictures.reading import Source, find_pictures
from mlpstudio.errors import StudioError
from mlpstudio.files.exports import FORMATS, export
from mlpstudio.files.exports.carried_text import privacy_notes
from mlpstudio.files.guard import ChangedOnDisk, outcome
from mlpstudio.files.network_file import SUFFIX, is_network_file
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.tables.reader import read_table, read_text
from mlpstudio.tables.table import ReadOptions, Table
from mlpstudio_app.importing.draft import Draft
from mlpstudio_app.importing.drawing import draw_data_set
from mlpstudio_app.importing.picture_preview import preview_pictures
from mlpstudio_app.importing.preview import Reader, preview_draft, preview_table
from mlpstudio_app.importing.reopening import change_columns
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import Cancelled, Report, run_job
from mlpstudio_app.widgets.commands import Command, add_commands, literal
from mlpstudio_app.widgets.file_dialogs import (
    PACKED_PICTURES,
    TABLE_ENDINGS,
    TABLE_FILES,
    folder_to_open,
    path_to_open,
    path_to_write,
    write_chosen,
)
from mlpstudio_app.widgets.messages import Answer, attempt, confirm, message_box, tell

NETWORK_FILES = f"Networks (*{SUFFIX})"
MAX_RECENT = 8


class Files:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        document.may_discard = self._offer_to_save
        document.columns_wanted.connect(
            lambda: attempt(window, partial(change_columns, window, document))
        )
        self.proposed_name: Callable[[], str] = lambda: document.name
        self.turn_to: Callable[[str], object] = lambda tab: None
        # By ending. Each says whether it opened the file. Any other file is taken for a table.
        self.openers: dict[str, Callable[[Path], bool]] = {SUFFIX: self._open_network}

    def choose_and_open(self) -> None:
        endings = " ".join(f"*{ending}" for ending in (*self.openers, *TABLE_ENDINGS))
        kinds = (
            f"Networks, data and lessons ({endings} {PACKED_PICTURES})",
            NETWORK_FILES,
            TABLE_FILES,
        )
        if path := path_to_open(self._window, "Open", *kinds):
            self.open(path)

    def choose_table(self) -> None:
        if path := path_to_open(self._window, "Open a table", TABLE_FILES):
            self.open(path)

    def choose_folder(self) -> None:
        if path := folder_to_open(self._window, "A folder with one folder for each class"):
            self.open(path)

    def draw(self) -> None:
        if draw_data_set(self._window, self._document):
            self.turn_to("Predict")

    def open(self, path: Path) -> None:
        def open_and_remember() -> None:
            if self.openers.get(path.suffix.lower(), self._open_table)(path):
                self._remember(path)
                if self._document.player.playing:  # after "Open and train"
                    self.turn_to("Train")

        attempt(self._window, open_and_remember)

    def paste(self) -> None:
        copied = QApplication.clipboard().mimeData()
        if copied and copied.hasUrls() and copied.urls()[0].isLocalFile():
            self.open(Path(copied.urls()[0].toLocalFile()))
        elif copied and copied.text().strip():
            self._preview(partial(read_text, copied.text(), "Pasted cells"))
        else:
            raise StudioError("There is nothing to paste. Copy some cells in a spreadsheet first.")

    def _open_network(self, path: Path) -> bool:
        self._document.open(path, self.may_discard)
        return True

    def _open_table(self, path: Path) -> bool:
        if is_network_file(path):
            return self._open_network(path)
        refuse_one_picture(path)
        read = partial(read_table, path)
        job = partial(find_pictures, path, choice=Choice())
        found = run_job(f"Reading {path.name}…", job, cancellable=True)
        return self._preview_pictures(found, read) if found else self._preview(read)

    def _preview(self, read: Reader) -> bool:
        def read_once(report: Report) -> Pictures | Table:
            return pictures_in(table := read(ReadOptions(), report), Choice()) or table

        self._document.player.pause()
        found = run_job("Reading the table…", read_once, cancellable=True)
        if isinstance(found, Table):
            return preview_draft(self._window, self._document, read, lambda _: Draft(found))
        return self._preview_pictures(found, read)

    def _preview_pictures(self, source: Source, read: Reader) -> bool:
        is_table = isinstance(source, Pictures) and source.pixel_names
        as_table = partial(preview_table, self._window, self._document, read) if is_table else None
        return preview_pictures(self._window, self._document, source, as_table)

    def export(self, kind: str) -> None:
        form = FORMATS[kind]
        stem = self._document.name + (f" {kind}" if form.suffix == ".csv" else " network")
        stem = re.sub(r"\W+", "_", stem) if form.suffix == ".py" else stem  # for importing
        if path := path_to_write(self._window, "Export", stem, f"{form.title} (*{form.suffix})"):
            contents = self._document.snapshot()
            notes: list[str] = []

            def write(_: object) -> None:
                export(model := contents.model(), kind, path)
                notes.extend(privacy_notes(model, kind))

            write_chosen(self._window, path, write)
            if notes:
                tell(self._window, "\n\n".join(notes))

    def save(self) -> bool:
        path = self._document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = path_to_write(self._window, "Save the network", self.proposed_name(), NETWORK_FILES)
        return path is not None and self._write(path)

    def may_discard(self) -> bool:
        """True once the open work is saved, or the user has let it go."""
        return self._offer_to_save() and self._document.may_drop_the_rest()

    def _offer_to_save(self) -> bool:
        if not self._document.modified:
            return True
        self._document.player.pause()
        question = f"Save the changes to {self._document.name}?"
        if ATTACHMENT in self._document.file_state.attachments and not self._document.path:
            question = "Save your work on the lesson?"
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
        return attempt(self._window, partial(self._write_or_ask, path))

    def _write_or_ask(self, path: Path) -> None:
        done = "Saved" if path == self._document.path else outcome(path)
        try:
            self._document.save(path)
        except ChangedOnDisk:
            answer = self._ask_about_changed(path)
            if answer == Answer.Save and self.save_as():
                return
            if answer != Answer.Discard:
                raise Cancelled from None
            self._document.save(path, overwrite_changes=True)
            done = "Replaced"
        confirm(self._window, f"{done} {path.name}")
        self._remember(path)

    def _ask_about_changed(self, path: Path) -> int:
        question = (
            f"{path.name} has changed on disk since this window opened or saved it. "
            "Replacing it loses those changes."
        )
        box = message_box(self._window, question, Answer.Save | Answer.Discard | Answer.Cancel)
        for button, text in (Answer.Save, "Save as another file…"), (Answer.Discard, "Replace"):
            box.button(button).setText(text)
        box.setDefaultButton(Answer.Save)
        return box.exec()

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([str(path.resolve()), *_recent()])
        QSettings().setValue("recent", list(paths)[:MAX_RECENT])


def _recent() -> list[str]:
    paths = QSettings().value("recent", [], list)
    return paths if isinstance(paths, list) else []
