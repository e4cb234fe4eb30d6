"""Asking for a file to open or to write. Both start in the folder used last."""

import re
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

TABLE_ENDINGS = ".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xls", ".ods", ".arff", ".tab"
TABLE_FILES = f"Tables ({' '.join(f'*{ending}' for ending in TABLE_ENDINGS)})"


def path_to_open(parent: QWidget, title: str, *kinds: str) -> Path | None:
    """Each kind reads like "Tables (*.csv *.xlsx)"."""
    dialog = _dialog(parent, title, [*kinds, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def path_to_write(parent: QWidget, title: str, stem: str, *kinds: str) -> Path | None:
    """A name typed without an ending gets that of the chosen kind."""
    dialog = _dialog(parent, title, list(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def use_ending(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].split()[0].rstrip(")"))

    dialog.filterSelected.connect(use_ending)
    use_ending(kinds[0])
    safe_stem = re.sub(r"[^\w .-]+", "_", stem)
    dialog.selectFile(f"{safe_stem}.{dialog.defaultSuffix()}")
    return _chosen(dialog)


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
