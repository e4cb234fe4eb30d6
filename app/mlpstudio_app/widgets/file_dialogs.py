"""Asking for a file to open or to write, in the folder used last; and writing it."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlpstudio.data.pictures.decoding import ENDINGS
from mlpstudio.files.guard import outcome
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.widgets.messages import Answer, confirm, message_box

TABLE_ENDINGS = ".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xls", ".ods", ".arff", ".tab"
TABLE_FILES = f"Tables ({' '.join(f'*{ending}' for ending in TABLE_ENDINGS)})"
PACKED_PICTURES = "*.npz *.gz *ubyte"
PICTURE_FILES = f"Pictures ({' '.join(f'*{ending}' for ending in ENDINGS)} {PACKED_PICTURES})"


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    dialog = _dialog(parent, title, [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _chosen(dialog)


def path_to_open(parent: QWidget, title: str, *kinds: str) -> Path | None:
    """Each kind reads like "Tables (*.csv *.xlsx)"."""
    dialog = _dialog(parent, title, [*kinds, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def path_to_write(parent: QWidget, title: str, stem: str, *kinds: str) -> Path | None:
    """A name that lacks the ending of any of the kinds gets that of the chosen one."""
    dialog = _dialog(parent, title, list(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def use_ending(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].split()[0].rstrip(")"))

    dialog.filterSelected.connect(use_ending)
    use_ending(kinds[0])
    safe_stem = re.sub(r"[^\w .-]+", "_", stem)
    dialog.selectFile(f"{safe_stem}.{dialog.defaultSuffix()}")
    path = _chosen(dialog)
    if path is None or path.suffix.lower() in re.findall(r"\*(\.\w+)", " ".join(kinds)):
        return path
    # The dialog takes the end of "j.smith" for an ending, so it has not seen this name.
    path = path.with_name(f"{path.name.rstrip('.')}.{dialog.defaultSuffix()}")
    question = f"{path.name} already exists. Do you want to replace it?"
    if os.path.lexists(path):
        box = message_box(parent.window(), question, Answer.Yes | Answer.No)
        box.setDefaultButton(Answer.No)
        return path if box.exec() == Answer.Yes else None
    return path


def write_chosen(
    parent: QWidget, path: Path, job: Callable[[Report], object], cancellable: bool = False
) -> None:
    """Wait for the job that writes `path`, and say whether it replaced a file."""
    done = outcome(path)
    run_job(f"Writing {path.name}…", job, cancellable)
    confirm(parent, f"{done} {path.name}")


def _dialog(parent: QWidget, title: str, kinds: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(QSettings().value("folder", "")))
    dialog.setNameFilters(kinds)
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is not None:
        QSettings().setValue("folder", str(path.parent))
    return path
